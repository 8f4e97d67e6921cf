// How values cross between Rust and the shim. `ffi.rs` is the other half.
#pragma once

#include "llvm/ADT/ArrayRef.h"
#include "llvm/ADT/SmallString.h"
#include "llvm/Config/llvm-config.h"
#include "llvm/Support/raw_ostream.h"

#define SHIM extern "C"
#define LLVM_AT_LEAST(major) (LLVM_VERSION_MAJOR >= (major))
#define CHECK_SIGNATURE(name, ...)                                                                 \
  static_assert(std::is_same_v<decltype(name), __VA_ARGS__>,                                       \
                #name " differs from its declaration in Rust")

namespace llvm {
class BasicBlock;
class Function;
class Instruction;
class LLVMContext;
class Module;
class Type;
class Value;
} // namespace llvm

// Each Rust type that a `shim!` block names has an alias of that name here, or in the C++ file
// that introduces it.
namespace rust {
using u8 = uint8_t;
using u32 = uint32_t;
using u64 = uint64_t;
using i32 = int32_t;
using i64 = int64_t;
using usize = size_t;
using Block = llvm::BasicBlock *;
using Ctx = llvm::LLVMContext *;
using Func = llvm::Function *;
using Inst = llvm::Instruction *;
using Mod = llvm::Module *;
using Ty = llvm::Type *;
using Val = llvm::Value *;

// Null is `None`.
template <class Pointer> using Option = Pointer;
// Returned to Rust, which frees it.
template <class Pointer> using Owned = Pointer;

template <class T> struct Slice {
  const T *Data;
  size_t Size;
  llvm::ArrayRef<T> ref() const { return {Data, Size}; }
};

struct str {
  const char *Data;
  size_t Size;
  llvm::StringRef ref() const { return {Data, Size}; }
};

// Buffers that Rust owns: make one with `text`, `printed` or `list`, and return it.
struct Buffer;
using String = Buffer *;
using ErrorSlot = String *;
template <class Pointer> struct List;
template <class Pointer> using Vec = List<Pointer> *;
} // namespace rust

SHIM rust::String irh_new_string(const char *Data, size_t Size);
SHIM void *irh_new_list(const void *Data, size_t Size);

inline rust::String text(llvm::StringRef Text) { return irh_new_string(Text.data(), Text.size()); }

inline rust::str lend(llvm::StringRef Text) { return {Text.data(), Text.size()}; }

template <class Printer> rust::String printed(Printer Print) {
  llvm::SmallString<256> Text;
  llvm::raw_svector_ostream Out(Text);
  Print(Out);
  return text(Text);
}

template <class Pointer, class Range> rust::Vec<Pointer> list(Range &&Items) {
  llvm::SmallVector<Pointer, 32> Copy;
  for (Pointer Item : Items)
    Copy.push_back(Item);
  return static_cast<rust::Vec<Pointer>>(irh_new_list(Copy.data(), Copy.size()));
}
