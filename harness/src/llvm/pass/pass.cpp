#include "shim.h"

#include "llvm/Analysis/AliasAnalysis.h"
#include "llvm/IR/DiagnosticInfo.h"
#include "llvm/IR/Module.h"
#include "llvm/Passes/PassBuilder.h"
#include "llvm/Passes/StandardInstrumentations.h"
#if LLVM_AT_LEAST(22)
#include "llvm/Plugins/PassPlugin.h"
#else
#include "llvm/Passes/PassPlugin.h"
#endif

using namespace llvm;

struct PipelineManager;

namespace rust {
using Listener = const struct Observer *;
using Machine = TargetMachine *;
using Manager = PipelineManager *;
using Plugin = PassPluginLibraryInfo *;
using PluginEntry = PassPluginLibraryInfo (*)();
} // namespace rust

SHIM bool irh_goes_on(rust::Listener);
SHIM void irh_before_pass(rust::Listener, rust::str Name, rust::Level,
                          const Function *const *Functions, size_t Count,
                          FunctionAnalysisManager *);
SHIM void irh_after_pass(rust::Listener, bool ClaimsChange);
SHIM void irh_remark(rust::Listener, bool Passed, bool Missed, const rust::str *Texts);
SHIM bool irh_find_rust_pass(rust::Listener, rust::str Name, bool OnFunctions, uint32_t *Index);
SHIM void irh_run_rust_pass(rust::Listener, uint32_t Index, Function *);

struct RustPass : PassInfoMixin<RustPass> {
  rust::Listener Listener;
  uint32_t Index;

  template <class Unit, class Analyses> PreservedAnalyses run(Unit &IR, Analyses &) {
    if constexpr (std::is_same_v<Unit, Function>)
      irh_run_rust_pass(Listener, Index, &IR);
    else
      irh_run_rust_pass(Listener, Index, nullptr);
    return PreservedAnalyses::none();
  }
  static bool isRequired() { return true; }
};

template <class Passes>
static void acceptRustPasses(PassBuilder &Builder, rust::Listener Listener) {
  Builder.registerPipelineParsingCallback(
      [=](StringRef Name, Passes &Into, ArrayRef<PassBuilder::PipelineElement>) {
        RustPass Pass{{}, Listener, 0};
        bool OnFunctions = std::is_same_v<Passes, FunctionPassManager>;
        if (!irh_find_rust_pass(Listener, lend(Name), OnFunctions, &Pass.Index))
          return false;
        Into.addPass(std::move(Pass));
        return true;
      });
}

struct RemarkCollector : DiagnosticHandler {
  rust::Listener Listener;
  std::unique_ptr<DiagnosticHandler> Previous;

  bool handleDiagnostics(const DiagnosticInfo &Info) override {
    auto *Remark = dyn_cast<DiagnosticInfoOptimizationBase>(&Info);
    if (!Remark || Info.getSeverity() != DS_Remark)
      return Previous->handleDiagnostics(Info);
    std::string Message = Remark->getMsg();
    rust::str Texts[] = {lend(Remark->getPassName()), lend(Remark->getRemarkName()),
                         lend(Remark->getFunction().getName()), lend(Message)};
    irh_remark(Listener, Remark->isPassed(), Remark->isMissed(), Texts);
    return true;
  }
  bool isAnalysisRemarkEnabled(StringRef) const override { return true; }
  bool isMissedOptRemarkEnabled(StringRef) const override { return true; }
  bool isPassedOptRemarkEnabled(StringRef) const override { return true; }
  bool isAnyRemarkEnabled() const override { return true; }
};

// The level of a pass, and the functions that it runs on.
static std::pair<rust::Level, SmallVector<const Function *>> unitOf(Any &IR) {
  if (auto *L = any_cast<const Loop *>(&IR))
    return {rust::Level::Loop, {(*L)->getHeader()->getParent()}};
  if (auto *F = any_cast<const Function *>(&IR))
    return {rust::Level::Function, {*F}};
  SmallVector<const Function *> Functions;
  auto *Component = any_cast<const LazyCallGraph::SCC *>(&IR);
  if (Component)
    for (LazyCallGraph::Node &Node : **Component)
      Functions.push_back(&Node.getFunction());
  return {Component ? rust::Level::Component : rust::Level::Module, Functions};
}

// The order of the members is the one that their destructors need.
struct PipelineManager {
  Module &M;
  rust::Listener Listener;
  LoopAnalysisManager Loops;
  FunctionAnalysisManager Functions;
  CGSCCAnalysisManager Components;
  ModuleAnalysisManager Modules;
  PassInstrumentationCallbacks Callbacks;
  StandardInstrumentations Standard;
  PassBuilder Builder;
  ModulePassManager Passes;

  PipelineManager(Module &M, TargetMachine *Machine, rust::Listener Listener)
      : M(M), Listener(Listener), Standard(M.getContext(), /*DebugLogging=*/false),
        Builder(Machine, PipelineTuningOptions(), std::nullopt, &Callbacks) {}
};

SHIM PipelineManager *irh_Mod_new_manager(Module *M, TargetMachine *Machine,
                                          rust::Listener Listener) {
  auto *Manager = new PipelineManager(*M, Machine, Listener);
  acceptRustPasses<ModulePassManager>(Manager->Builder, Listener);
  acceptRustPasses<FunctionPassManager>(Manager->Builder, Listener);
  PassInstrumentationCallbacks &Callbacks = Manager->Callbacks;
  Manager->Standard.registerCallbacks(Callbacks, &Manager->Modules);
  Callbacks.registerShouldRunOptionalPassCallback(
      [=](StringRef, Any) { return irh_goes_on(Listener); });
  Callbacks.registerBeforeNonSkippedPassCallback([=](StringRef Name, Any IR) {
    auto [Level, Functions] = unitOf(IR);
    // Only through this proxy does a module pass invalidate what a listener computes on functions.
    if (auto *Whole = llvm::any_cast<const Module *>(&IR))
      Manager->Modules.getResult<FunctionAnalysisManagerModuleProxy>(const_cast<Module &>(**Whole));
    irh_before_pass(Listener, lend(Name), Level, Functions.data(), Functions.size(),
                    &Manager->Functions);
  });
  Callbacks.registerAfterPassCallback([=](StringRef, Any, const PreservedAnalyses &Kept) {
    irh_after_pass(Listener, !Kept.areAllPreserved());
  });
  Callbacks.registerAfterPassInvalidatedCallback(
      [=](StringRef, const PreservedAnalyses &) { irh_after_pass(Listener, true); });
  return Manager;
}

SHIM void irh_Manager_add_plugin(PipelineManager *Manager, rust::Plugin Plugin) {
  if (Plugin->RegisterPassBuilderCallbacks)
    Plugin->RegisterPassBuilderCallbacks(Manager->Builder);
}

SHIM rust::String irh_Manager_set_alias_pipeline(PipelineManager *Manager, rust::str Text) {
  AAManager Aliasing;
  if (Error Complaint = Manager->Builder.parseAAPipeline(Aliasing, Text.ref()))
    return text(toString(std::move(Complaint)));
  Manager->Functions.registerPass([&] { return std::move(Aliasing); });
  return nullptr;
}

SHIM void irh_Manager_register_analyses(PipelineManager *Manager) {
  PassBuilder &Builder = Manager->Builder;
  Builder.registerModuleAnalyses(Manager->Modules);
  Builder.registerCGSCCAnalyses(Manager->Components);
  Builder.registerFunctionAnalyses(Manager->Functions);
  Builder.registerLoopAnalyses(Manager->Loops);
  Builder.crossRegisterProxies(Manager->Loops, Manager->Functions, Manager->Components,
                               Manager->Modules);
}

SHIM rust::String irh_Manager_parse(PipelineManager *Manager, rust::str Text) {
  Manager->Passes = ModulePassManager();
  Error Complaint = Manager->Builder.parsePassPipeline(Manager->Passes, Text.ref());
  return Complaint ? text(toString(std::move(Complaint))) : nullptr;
}

SHIM void irh_Manager_run(PipelineManager *Manager, bool WantsRemarks) {
  LLVMContext &Context = Manager->M.getContext();
  RemarkCollector *Collector = WantsRemarks ? new RemarkCollector : nullptr;
  if (Collector) {
    Collector->Listener = Manager->Listener;
    Collector->Previous = Context.getDiagnosticHandler();
    Context.setDiagnosticHandler(std::unique_ptr<DiagnosticHandler>(Collector), true);
  }
  Manager->Passes.run(Manager->M, Manager->Modules);
  if (Collector)
    Context.setDiagnosticHandler(std::move(Collector->Previous), /*RespectFilters=*/true);
}

SHIM void irh_Manager_delete(PipelineManager *Manager) { delete Manager; }

SHIM rust::Plugin irh_PluginEntry_call(rust::PluginEntry Entry) {
  return new PassPluginLibraryInfo(Entry());
}

SHIM bool irh_Plugin_fits(rust::Plugin Plugin) {
  return Plugin->APIVersion == LLVM_PLUGIN_API_VERSION;
}

SHIM void irh_Plugin_delete(rust::Plugin Plugin) { delete Plugin; }
