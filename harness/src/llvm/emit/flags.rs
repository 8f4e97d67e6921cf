//! What modifies an instruction.

use std::ops::BitOr;

pub use crate::llvm::sys::LLVMAtomicOrdering as Ordering;
pub use crate::llvm::sys::LLVMTailCallKind as Tail;
use crate::llvm::sys::core::*;
use crate::llvm::{Inst, LLVM_MAJOR, Opcode};

/// The condition of an `fcmp` or `icmp`, numbered as in `llvm::CmpInst`.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
#[repr(u32)]
#[allow(missing_docs, reason = "LLVM's own names")]
pub enum Predicate {
    FFalse,
    FOeq,
    FOgt,
    FOge,
    FOlt,
    FOle,
    FOne,
    FOrd,
    FUno,
    FUeq,
    FUgt,
    FUge,
    FUlt,
    FUle,
    FUne,
    FTrue,
    Eq = 32,
    Ne,
    Ugt,
    Uge,
    Ult,
    Ule,
    Sgt,
    Sge,
    Slt,
    Sle,
}

plain_types!(Ordering, Predicate);

/// A set of instruction flags. The low bits are the C API's fast-math flags.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub struct Flags(u32);

#[allow(missing_docs, reason = "LLVM's own names")]
impl Flags {
    pub const NONE: Flags = Flags(0);
    pub const REASSOC: Flags = Flags(1);
    pub const NNAN: Flags = Flags(1 << 1);
    pub const NINF: Flags = Flags(1 << 2);
    pub const NSZ: Flags = Flags(1 << 3);
    pub const ARCP: Flags = Flags(1 << 4);
    pub const CONTRACT: Flags = Flags(1 << 5);
    pub const AFN: Flags = Flags(1 << 6);
    pub const FAST: Flags = Flags((1 << 7) - 1);
    pub const NSW: Flags = Flags(1 << 7);
    pub const NUW: Flags = Flags(1 << 8);
    pub const EXACT: Flags = Flags(1 << 9);
    pub const DISJOINT: Flags = Flags(1 << 10);
    pub const NNEG: Flags = Flags(1 << 11);
    pub const SAMESIGN: Flags = Flags(1 << 12);
    pub const INBOUNDS: Flags = Flags(1 << 13);
    pub const NUSW: Flags = Flags(1 << 14);
    pub const VOLATILE: Flags = Flags(1 << 15);
    pub const WEAK: Flags = Flags(1 << 16);

    pub fn without(self, flags: Flags) -> Flags {
        Flags(self.0 & !flags.0)
    }

    /// Whether any of `flags` is in the set.
    #[inline(always)]
    pub fn has(self, flags: Flags) -> bool {
        self.0 & flags.0 != 0
    }
}

impl BitOr for Flags {
    type Output = Flags;

    #[inline(always)]
    fn bitor(self, other: Flags) -> Flags {
        Flags(self.0 | other.0)
    }
}

c_api! { Inst:
    /// Of a `call`.
    pub fn set_tail(self, kind: Tail) = LLVMSetTailCallKind;
    /// Of a load or store.
    pub fn set_ordering(self, ordering: Ordering) = LLVMSetOrdering;
    fn add_nsw(self, on: bool) = LLVMSetNSW;
    fn add_nuw(self, on: bool) = LLVMSetNUW;
    fn add_exact(self, on: bool) = LLVMSetExact;
    fn add_disjoint(self, on: bool) = LLVMSetIsDisjoint;
    fn add_nneg(self, on: bool) = LLVMSetNNeg;
    fn add_volatile(self, on: bool) = LLVMSetVolatile;
    fn add_weak(self, on: bool) = LLVMSetWeak;
    fn takes_fast_math(self) -> bool = LLVMCanValueUseFastMathFlags;
    fn fast_math_bits(self) -> u32 = LLVMGetFastMathFlags;
    fn add_fast_math(self, flags: u32) = LLVMSetFastMathFlags;
}

shim! { Inst:
    fn add_gep_flags(self, inbounds: bool, nusw: bool, nuw: bool);
    fn add_same_sign(self);
}

impl Inst {
    /// Those flags that the instruction can have in this version of LLVM.
    fn possible_flags(self) -> Flags {
        use Opcode::*;
        match self.opcode() {
            LLVMAdd | LLVMSub | LLVMMul | LLVMShl => Flags::NSW | Flags::NUW,
            LLVMTrunc if LLVM_MAJOR >= 19 => Flags::NSW | Flags::NUW,
            LLVMUDiv | LLVMSDiv | LLVMLShr | LLVMAShr => Flags::EXACT,
            LLVMOr => Flags::DISJOINT,
            LLVMZExt => Flags::NNEG,
            LLVMUIToFP if LLVM_MAJOR >= 19 => Flags::NNEG,
            LLVMICmp if LLVM_MAJOR >= 20 => Flags::SAMESIGN,
            LLVMGetElementPtr if LLVM_MAJOR >= 19 => Flags::INBOUNDS | Flags::NUSW | Flags::NUW,
            LLVMGetElementPtr => Flags::INBOUNDS,
            LLVMLoad | LLVMStore | LLVMAtomicRMW => Flags::VOLATILE,
            LLVMAtomicCmpXchg => Flags::VOLATILE | Flags::WEAK,
            _ if self.takes_fast_math() => Flags::FAST,
            _ => Flags::NONE,
        }
    }

    #[inline(always)]
    pub fn fast_math_flags(self) -> Flags {
        if self.takes_fast_math() { Flags(self.fast_math_bits()) } else { Flags::NONE }
    }

    /// Whether [`with_flags`](Inst::with_flags) would leave none of them out.
    pub fn takes_flags(self, flags: Flags) -> bool {
        flags.0 & !self.possible_flags().0 == 0
    }

    /// Gives a new instruction those of the flags that it can have.
    pub fn with_flags(self, flags: Flags) -> Inst {
        type Setter = fn(Inst, bool);
        const SETTERS: [(Flags, Setter); 8] = [
            (Flags::NSW, Inst::add_nsw),
            (Flags::NUW, Inst::add_nuw),
            (Flags::EXACT, Inst::add_exact),
            (Flags::DISJOINT, Inst::add_disjoint),
            (Flags::NNEG, Inst::add_nneg),
            (Flags::SAMESIGN, |inst, _| inst.add_same_sign()),
            (Flags::VOLATILE, Inst::add_volatile),
            (Flags::WEAK, Inst::add_weak),
        ];
        let flags = Flags(flags.0 & self.possible_flags().0);
        if flags.0 == 0 {
            return self;
        }
        if flags.has(Flags::FAST) {
            self.add_fast_math(flags.0);
        } else if self.opcode() == Opcode::LLVMGetElementPtr {
            let has = |flag| flags.has(flag);
            self.add_gep_flags(has(Flags::INBOUNDS), has(Flags::NUSW), has(Flags::NUW));
        } else {
            for (flag, set) in SETTERS {
                if flags.has(flag) {
                    set(self, true);
                }
            }
        }
        self
    }
}
