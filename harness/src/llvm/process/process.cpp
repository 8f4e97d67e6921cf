#include "shim.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Bitcode/BitcodeReader.h"
#include "llvm/Demangle/Demangle.h"
#include "llvm/IR/LLVMContext.h"
#include "llvm/IR/LLVMRemarkStreamer.h"
#include "llvm/IR/Module.h"
#include "llvm/Support/CommandLine.h"
#include "llvm/Support/ToolOutputFile.h"

#include <cstdio>

using namespace llvm;

struct RemarkFile {
#if LLVM_AT_LEAST(22)
  LLVMRemarkFileHandle Handle;
#else
  std::unique_ptr<ToolOutputFile> Handle;
#endif
};

namespace rust {
using RemarkFile = ::RemarkFile *;
} // namespace rust

// Given a stream for its complaints, the parser returns instead of ending the process.
SHIM rust::String irh_parse_options(int32_t Count, const char *const *Words) {
  std::string Complaints;
  raw_string_ostream Out(Complaints);
  return cl::ParseCommandLineOptions(Count, Words, "", &Out) ? nullptr : text(Complaints);
}

SHIM bool irh_is_option(rust::str Name) { return cl::getRegisteredOptions().count(Name.ref()); }

SHIM rust::String irh_demangle(rust::str Symbol) { return text(demangle(Symbol.ref().str())); }

SHIM void irh_buffer_errors() { errs().SetBufferSize(1 << 16); }

SHIM void irh_unbuffer_output() {
  outs().SetUnbuffered();
  std::setvbuf(stdout, nullptr, _IOLBF, 0);
}

SHIM void irh_flush_outputs() {
  errs().flush();
  outs().flush();
  std::fflush(nullptr);
}

// Each is null unless its runtime is in the program.
SHIM __attribute__((weak)) void __lsan_register_root_region(const void *, size_t);
SHIM __attribute__((weak)) int __lsan_do_recoverable_leak_check();
SHIM __attribute__((weak)) int __llvm_profile_write_file();
SHIM __attribute__((weak)) void __gcov_exit();

SHIM bool irh_checks_leaks() { return __lsan_register_root_region; }

SHIM bool irh_finds_leaks() { return __lsan_do_recoverable_leak_check(); }

SHIM bool irh_measures_coverage() { return __llvm_profile_write_file || __gcov_exit; }

SHIM void irh_add_leak_root(const void *Start, size_t Bytes) {
  __lsan_register_root_region(Start, Bytes);
}

SHIM rust::String irh_built_targets() {
  return text(
#define LLVM_TARGET(Name) #Name " "
#include "llvm/Config/Targets.def"
  );
}

SHIM void irh_Ctx_merge_debug_types(LLVMContext *Context) { Context->enableDebugTypeODRUniquing(); }

SHIM void irh_Ctx_print_diagnostics(LLVMContext *Context) {
  Context->setDiagnosticHandlerCallBack(nullptr);
}

SHIM RemarkFile *irh_Ctx_open_remarks(LLVMContext *Context, rust::str Path, rust::str Filter,
                                      bool WithHotness, rust::ErrorSlot Error) {
  auto File = setupLLVMOptimizationRemarks(*Context, Path.ref(), Filter.ref(), "yaml", WithHotness);
  if (!File)
    return *Error = text(toString(File.takeError())), nullptr;
  if (*File)
    (*File)->keep();
  return new RemarkFile{std::move(*File)};
}

SHIM void irh_RemarkFile_delete(RemarkFile *File) { delete File; }

SHIM bool irh_is_one_plain_module(rust::Slice<uint8_t> Bitcode) {
  auto Info = expectedToOptional(getBitcodeLTOInfo({toStringRef(Bitcode.ref()), ""}));
  return Info && !Info->HasSummary;
}

SHIM void irh_Mod_remove_unused_debug_intrinsics([[maybe_unused]] Module *M) {
#if LLVM_AT_LEAST(19)
  M->removeDebugIntrinsicDeclarations();
#endif
}

SHIM void irh_Mod_print_to_output(Module *M) {
  errs().flush();
  M->print(outs(), nullptr);
  outs().flush();
}
