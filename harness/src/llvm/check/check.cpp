#include "shim.h"

#include "llvm/FileCheck/FileCheck.h"
#include "llvm/IR/DerivedTypes.h"
#include "llvm/IR/TypeFinder.h"
#include "llvm/Support/MemoryBuffer.h"
#include "llvm/Support/SourceMgr.h"

using namespace llvm;

namespace rust {
using MessageListener = void *;
using RawSlice = str;
struct Switches {
  bool AllowUnusedPrefixes, AllowDagOverlap, EnableVarScope, IgnoreCase, MatchFullLines,
      StrictWhitespace;
};
} // namespace rust

using Texts = rust::Slice<rust::str>;

static std::vector<StringRef> refs(Texts List) {
  std::vector<StringRef> Refs;
  for (rust::str Text : List.ref())
    Refs.push_back(Text.ref());
  return Refs;
}

// The engine reads only canonical text that its `SourceMgr` owns.
static StringRef addFile(FileCheck &Engine, SourceMgr &Sources, rust::str Name, rust::str Text) {
  SmallString<0> Storage;
  StringRef Canonical =
      Engine.CanonicalizeFile(*MemoryBuffer::getMemBufferCopy(Text.ref()), Storage);
  unsigned File =
      Sources.AddNewSourceBuffer(MemoryBuffer::getMemBufferCopy(Canonical, Name.ref()), {});
  return Sources.getMemoryBuffer(File)->getBuffer();
}

SHIM void irh_filecheck_message(rust::MessageListener, rust::str Message);

static void tell(const SMDiagnostic &Message, rust::MessageListener Listener) {
  SmallString<256> Text;
  raw_svector_ostream Out(Text);
  Message.print(nullptr, Out, /*ShowColors=*/false);
  irh_filecheck_message(Listener, lend(Text));
}

// `Files` is the name and text of the patterns, then those of the input.
SHIM bool irh_Switches_run(rust::Switches Switches, Texts Prefixes, Texts CommentPrefixes,
                           Texts ImplicitNots, Texts Definitions, Texts Files,
                           rust::MessageListener Listener) {
  FileCheckRequest Request;
  Request.CheckPrefixes = refs(Prefixes);
  Request.CommentPrefixes = refs(CommentPrefixes);
  Request.ImplicitCheckNot = refs(ImplicitNots);
  Request.GlobalDefines = refs(Definitions);
  Request.AllowUnusedPrefixes = Switches.AllowUnusedPrefixes;
  Request.AllowDeprecatedDagOverlap = Switches.AllowDagOverlap;
  Request.EnableVarScope = Switches.EnableVarScope;
  Request.IgnoreCase = Switches.IgnoreCase;
  Request.MatchFullLines = Switches.MatchFullLines;
  Request.NoCanonicalizeWhiteSpace = Switches.StrictWhitespace;

  SourceMgr Sources;
  Sources.setDiagHandler(tell, Listener);
  FileCheck Engine(Request);
  std::vector<FileCheckDiag> Findings;
  bool Matched =
      Engine.ValidateCheckPrefixes() &&
      !Engine.readCheckFile(Sources, addFile(Engine, Sources, Files.Data[0], Files.Data[1])) &&
      Engine.checkInput(Sources, addFile(Engine, Sources, Files.Data[2], Files.Data[3]), &Findings);
  // The engine prints these, such as an undefined variable, past its handler.
  for (const FileCheckDiag &Finding : Findings)
    if (!Finding.Note.empty() && (Finding.MatchTy == FileCheckDiag::MatchNoneForInvalidPattern ||
                                  Finding.MatchTy == FileCheckDiag::MatchFoundErrorNote))
      Sources.PrintMessage(Finding.CheckLoc, SourceMgr::DK_Error, Finding.Note);
  return Matched;
}

SHIM rust::Vec<Type *> irh_Mod_unnamed_structs(Module *M) {
  TypeFinder Structs;
  Structs.run(*M, /*onlyNamed=*/false);
  return list<Type *>(make_filter_range(
      Structs, [](StructType *Struct) { return !Struct->isLiteral() && !Struct->hasName(); }));
}

SHIM void irh_Ty_set_struct_name(Type *Struct, rust::str Name) {
  cast<StructType>(Struct)->setName(Name.ref());
}
