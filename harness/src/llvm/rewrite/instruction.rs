//! Copying an instruction, and changing what modifies it.

use crate::llvm::emit::{Flags, Predicate};
use crate::llvm::sys::core::*;
use crate::llvm::{Inst, Ty, Val};

c_api! { Inst:
    /// The copy is in no block.
    pub fn duplicate(self) -> Inst = LLVMInstructionClone;
    /// Of a call site.
    pub fn called_signature(self) -> Ty = LLVMGetCalledFunctionType;
    fn given_argument_count(self) -> u32 = LLVMGetNumArgOperands;
    fn says_nsw(self) -> bool = LLVMGetNSW;
    fn says_nuw(self) -> bool = LLVMGetNUW;
    fn says_exact(self) -> bool = LLVMGetExact;
    fn says_disjoint(self) -> bool = LLVMGetIsDisjoint;
    fn says_nneg(self) -> bool = LLVMGetNNeg;
    fn says_volatile(self) -> bool = LLVMGetVolatile;
    fn says_inbounds(self) -> bool = LLVMIsInBounds;
    fn says_weak(self) -> bool = LLVMGetWeak;
}

c_api! { Val:
    /// Of a global variable, an `alloca` or an access. A variable that states none has zero.
    pub fn stated_alignment(self) -> u32 = LLVMGetAlignment;
}

shim! { Inst:
    /// Of an `icmp` or `fcmp`.
    pub fn tested_predicate(self) -> Predicate;
    /// Of an `icmp` or `fcmp`, given a predicate of its kind.
    pub fn test_predicate(self, predicate: Predicate);
    /// False where LLVM asks for a certain kind of value, such as an immediate.
    pub fn takes_any_operand_at(self, index: u32) -> bool;
    pub fn has_side_effects(self) -> bool;
    pub fn is_exception_pad(self) -> bool;
    pub fn marks_lifetime(self) -> bool;
    /// Of an `alloca`: the bytes that it reserves, or zero if that is not a constant.
    pub fn reserved_bytes(self) -> u64;
    /// Attaches a tuple of constants, as in `!range`.
    pub fn attach_constants(self, kind: &str, constants: &[Val]);
    /// The source location counts as one.
    pub fn attachment_count(self) -> u32;
    /// `index` is below `attachment_count`. Earlier ones keep their numbers.
    pub fn remove_attachment(self, index: u32);
    /// Whether records such as `#dbg_value` stand before it.
    pub fn follows_debug_records(self) -> bool;
    pub fn remove_debug_records(self);
    /// Differs between two instructions of one opcode whose poison or fast-math flags differ.
    pub fn flags_digest(self) -> u32;
    fn clear_flags(self);
    fn says_gep_wrap(self, unsigned: bool) -> bool;
    fn says_same_sign(self) -> bool;
}

impl Inst {
    /// Of a call site.
    pub fn call_arguments(self) -> Vec<Val> {
        self.operands().take(self.given_argument_count() as usize).collect()
    }

    /// Whether it has this one flag.
    pub fn carries(self, flag: Flags) -> bool {
        let is_gep = self.takes_flags(Flags::INBOUNDS);
        self.takes_flags(flag)
            && match flag {
                Flags::NUW | Flags::NUSW if is_gep => self.says_gep_wrap(flag == Flags::NUW),
                Flags::NSW => self.says_nsw(),
                Flags::NUW => self.says_nuw(),
                Flags::EXACT => self.says_exact(),
                Flags::DISJOINT => self.says_disjoint(),
                Flags::NNEG => self.says_nneg(),
                Flags::SAMESIGN => self.says_same_sign(),
                Flags::INBOUNDS => self.says_inbounds(),
                Flags::VOLATILE => self.says_volatile(),
                Flags::WEAK => self.says_weak(),
                _ => self.fast_math_flags().has(flag),
            }
    }

    /// Each flag that it has.
    pub fn carried_flags(self) -> impl Iterator<Item = Flags> {
        Flags::EACH.into_iter().filter(move |flag| self.carries(*flag))
    }

    /// Sets or clears one flag, if the instruction can have it.
    pub fn toggle_flag(self, flag: Flags) {
        let old = self.carried_flags().fold(Flags::NONE, |all, flag| all | flag);
        self.clear_flags();
        self.with_flags(if old.has(flag) { old.without(flag) } else { old | flag });
    }
}

impl Flags {
    /// The flags that one word of LLVM's text stands for, except `fast`.
    pub const EACH: [Flags; 17] = [
        Flags::REASSOC,
        Flags::NNAN,
        Flags::NINF,
        Flags::NSZ,
        Flags::ARCP,
        Flags::CONTRACT,
        Flags::AFN,
        Flags::NSW,
        Flags::NUW,
        Flags::EXACT,
        Flags::DISJOINT,
        Flags::NNEG,
        Flags::SAMESIGN,
        Flags::INBOUNDS,
        Flags::NUSW,
        Flags::VOLATILE,
        Flags::WEAK,
    ];
}
