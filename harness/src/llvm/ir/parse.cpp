#include "shim.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/AsmParser/LLParser.h"
#include "llvm/AsmParser/SlotMapping.h"
#include "llvm/Bitcode/BitcodeReader.h"
#include "llvm/IR/AutoUpgrade.h"
#include "llvm/IR/DebugInfo.h"
#include "llvm/IR/Module.h"
#include "llvm/Support/MemoryBuffer.h"
#include "llvm/Support/SourceMgr.h"

using namespace llvm;

namespace rust {
using LayoutChooser = const struct TargetOverride *;
using LayoutChoice = std::optional<std::string> *;
} // namespace rust

SHIM void irh_choose_layout(rust::LayoutChooser, rust::str Triple, rust::str Written,
                            rust::LayoutChoice);

SHIM void irh_LayoutChoice_set(rust::LayoutChoice Choice, rust::str Layout) {
  *Choice = Layout.ref().str();
}

static auto layoutCallback(rust::LayoutChooser Chooser) {
  return [=](StringRef Triple, StringRef Written) {
    std::optional<std::string> Choice;
    irh_choose_layout(Chooser, lend(Triple), lend(Written), &Choice);
    return Choice;
  };
}

// Leaves out the debug-info upgrade, which is fatal on IR that does not verify.
SHIM rust::String irh_Mod_parse_text(Module *M, rust::str Name, rust::Slice<uint8_t> Text,
                                     rust::Slice<Type *> Structs, rust::LayoutChooser Chooser) {
  // The parser takes names from outside only to read a lone type, and the token after it.
  StringRef Preamble = "i1 = ";
  std::string Buffer = (Preamble + toStringRef(Text.ref())).str();
  SourceMgr Sources;
  Sources.AddNewSourceBuffer(
      MemoryBuffer::getMemBuffer(StringRef(Buffer).drop_front(Preamble.size()), Name.ref()), {});
  SMDiagnostic Error;
  LLParser Parser(Buffer, Sources, Error, M, nullptr, M->getContext());
  SlotMapping Known;
  for (Type *Struct : Structs.ref())
    Known.NamedTypes[Struct->getStructName()] = Struct;
  Type *Lone;
  unsigned Read;
  Parser.parseTypeAtBeginning(Lone, Read, &Known);
  if (!Parser.Run(/*UpgradeDebugInfo=*/false, layoutCallback(Chooser)))
    return nullptr;
  return printed([&](raw_ostream &Out) { Error.print(nullptr, Out, /*ShowColors=*/false); });
}

SHIM rust::Vec<Type *> irh_Ctx_structs_named_in(LLVMContext *Context, rust::Slice<uint8_t> Text,
                                               bool OnlyDefined) {
  SourceMgr Sources;
  Sources.AddNewSourceBuffer(MemoryBuffer::getMemBufferCopy(toStringRef(Text.ref())), {});
  SMDiagnostic Error;
  LLLexer Lexer(Sources.getMemoryBuffer(1)->getBuffer(), Sources, Error, *Context);
  SmallVector<Type *> Structs;
  Type *Latest = nullptr;
  while (Lexer.Lex() != lltok::Eof) {
    if (Lexer.getKind() == lltok::LocalVar)
      Latest = StructType::getTypeByName(*Context, Lexer.getStrVal());
    if (Latest && Lexer.getKind() == (OnlyDefined ? lltok::kw_type : lltok::LocalVar))
      Structs.push_back(Latest);
    if (Lexer.getKind() != lltok::LocalVar && Lexer.getKind() != lltok::equal)
      Latest = nullptr;
  }
  return list<Type *>(Structs);
}

SHIM Module *irh_Ctx_parse_bitcode(LLVMContext *Context, rust::str Name, rust::Slice<uint8_t> Bytes,
                                   rust::LayoutChooser Chooser, rust::ErrorSlot Error) {
  MemoryBufferRef Buffer(toStringRef(Bytes.ref()), Name.ref());
  auto Parsed = parseBitcodeFile(Buffer, *Context, ParserCallbacks(layoutCallback(Chooser)));
  if (Parsed)
    return Parsed->release();
  *Error = text((Name.ref() + ": error: invalid bitcode: " + toString(Parsed.takeError())).str());
  return nullptr;
}

SHIM void irh_Mod_upgrade_debug_info(Module *M) { UpgradeDebugInfo(*M); }

SHIM bool irh_Mod_has_current_debug_info(Module *M) {
  return getDebugMetadataVersionFromModule(*M) == DEBUG_METADATA_VERSION;
}
