// Between what cxx carries and what an analysis takes and returns. A conversion that could lose
// something does not compile, and that is how a wrong declaration is found.
//
// For each kind of element, `take` makes an argument and `give` makes a result.
#pragma once

#include "rust/cxx.h"

#include "llvm/Analysis/LoopInfo.h"
#include "llvm/Analysis/ScalarEvolutionExpressions.h"
#include "llvm/IR/Instructions.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/IR/Operator.h"
#include "llvm/Support/raw_ostream.h"

#include <cxxabi.h>
#include <limits>

// cxx makes each call through this, and hands the text to Rust as an error.
namespace rust::behavior {
template <class Try, class Fail> static void trycatch(Try &&Call, Fail &&Failed) noexcept {
#ifdef __cpp_exceptions
  auto Thrown = [] {
    const char *Mangled = abi::__cxa_current_exception_type()->name();
    std::unique_ptr<char, void (*)(void *)> Name(abi::__cxa_demangle(Mangled, 0, 0, 0), free);
    return "`" + std::string(Name ? Name.get() : Mangled) + "`";
  };
  try {
    Call();
  } catch (const std::exception &Exception) {
    Failed(Thrown() + ": " + Exception.what());
  } catch (...) {
    Failed(Thrown());
  }
#else
  Call();
#endif
}
} // namespace rust::behavior

namespace ir_harness {

template <class From, class To> constexpr bool isLossless() {
  if constexpr (std::is_enum_v<From>)
    return isLossless<std::underlying_type_t<From>, To>();
  else if constexpr (std::is_enum_v<To>)
    return isLossless<From, std::underlying_type_t<To>>();
  else if constexpr (std::is_arithmetic_v<From> && std::is_arithmetic_v<To>)
    return std::is_integral_v<From> == std::is_integral_v<To> &&
           std::is_signed_v<From> <= std::is_signed_v<To> &&
           std::numeric_limits<From>::digits <= std::numeric_limits<To>::digits;
  else
    return false;
}

template <class T> struct Number {
  T Given;
  template <class To, std::enable_if_t<isLossless<T, To>(), int> = 0> operator To() const {
    return To(Given);
  }

  static T element(T Given) { return Given; }
  static Number take(T Given) { return {Given}; }
  template <class, class From> static T give(From Result) {
    static_assert(isLossless<From, T>(), "the declared number cannot hold what the C++ returns");
    return T(Result);
  }
};

struct Text {
  llvm::StringRef Given;
  operator llvm::StringRef() const { return Given; }
  operator std::string_view() const { return Given; }
  operator std::string() const { return Given.str(); }

  static Text take(rust::Str Given) { return {{Given.data(), Given.size()}}; }
  template <class Carried, class From> static Carried give(const From &Result) {
    if constexpr (std::is_pointer_v<From>)
      if (!Result)
        return {{}, true};
    llvm::StringRef Bytes = Result;
    return {rust::String::lossy(Bytes.empty() ? "" : Bytes.data(), Bytes.size()), false};
  }
};

template <class T> struct Nullable {
  T *Given;
  operator T *() const { return Given; }
  template <class To, std::enable_if_t<std::is_same_v<To, bool>, int> = 0>
  operator To() const = delete;
};

// It crosses as the address of its `Base`.
template <class T, class Base = T> struct Pointer : Nullable<T> {
  operator T &() const { return *this->Given; }

  static T *element(size_t Address) { return static_cast<T *>(reinterpret_cast<Base *>(Address)); }
  static bool isa(size_t Address) { return llvm::isa<T>(reinterpret_cast<Base *>(Address)); }
  static Pointer take(size_t Address) { return {{element(Address)}}; }
  static Nullable<T> takeNullable(size_t Address) { return {element(Address)}; }
  template <class Carried> static Carried give(const T *Result) {
    return Carried(static_cast<const Base *>(Result));
  }
  template <class Carried> static Carried give(const T &Result) { return give<Carried>(&Result); }
};

template <class T> struct List {
  llvm::SmallVector<T> Given;
  // `const Loop *` may stand for `Loop *`.
  template <class To, std::enable_if_t<std::is_convertible_v<const T *, const To *>, int> = 0>
  operator llvm::ArrayRef<To>() const {
    return {Given.data(), Given.size()};
  }
  template <class To, std::enable_if_t<std::is_convertible_v<const T *, const To *>, int> = 0>
  operator std::vector<To>() const {
    return {Given.begin(), Given.end()};
  }
  operator const llvm::SmallVectorImpl<T> &() const { return Given; }
};

template <class Kind, class Slice> auto takeList(Slice Given) {
  List<decltype(Kind::element(Given[0]))> Elements;
  for (auto Each : Given)
    Elements.Given.push_back(Kind::element(Each));
  return Elements;
}

// A list of one element or none, from a `std::optional` or a pointer.
template <class Vec, class Kind, class Optional> Vec giveOptional(const Optional &Result) {
  Vec Elements;
  if constexpr (std::is_same_v<Kind, Text> && std::is_convertible_v<Optional, const char *>)
    Elements.push_back(Kind::template give<typename Vec::value_type>(Result));
  else if (Result)
    Elements.push_back(Kind::template give<typename Vec::value_type>(*Result));
  return Elements;
}

template <class Vec, class Kind, class Range> Vec giveList(Range &&Result) {
  Vec Elements;
  for (auto &&Each : Result)
    Elements.push_back(Kind::template give<typename Vec::value_type>(Each));
  return Elements;
}

// The object is made in its place, so its class need not be movable.
template <class Owner, class Call> Owner giveObject(Call Make) {
  using Class = typename Owner::element_type;
  if constexpr (std::is_same_v<std::decay_t<decltype(Make())>, Class>) {
    return Owner(new Class(Make()));
  } else {
    static_assert(std::is_convertible_v<decltype(Make()), Owner>,
                  "the C++ must return the declared class, or a std::unique_ptr of it");
    return Make();
  }
}

} // namespace ir_harness
