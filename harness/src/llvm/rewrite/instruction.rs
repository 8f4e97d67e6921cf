//! Copying an instruction, and changing what modifies it.

use crate::llvm::emit::{Flags, Predicate};
use crate::llvm::sys::core::*;
use crate::llvm::{Inst, Opcode, Val};

c_api! { Inst:
    /// The copy is in no block.
    pub fn duplicate(self) -> Inst = LLVMInstructionClone;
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
    fn clear_flags(self);
}

impl Inst {
    /// Of a call site.
    pub fn call_arguments(self) -> Vec<Val> {
        self.operands().take(self.argument_count() as usize).collect()
    }

    /// Each flag that it has. `inbounds` stands for the `nusw` that it implies.
    pub fn carried_flags(self) -> impl Iterator<Item = Flags> {
        let (bits, is_gep) = (self.operator_flags(), self.opcode() == Opcode::LLVMGetElementPtr);
        let has = move |flag| {
            Flags::EACH.iter().position(|it| *it == flag).is_some_and(|bit| bits >> bit & 1 == 1)
        };
        Flags::EACH.into_iter().filter(move |flag| match *flag {
            _ if bits == 0 => false,
            Flags::NUSW => is_gep && has(Flags::NSW) && !has(Flags::INBOUNDS),
            Flags::NSW if is_gep => false,
            flag => has(flag) && self.takes_flags(flag),
        })
    }

    /// Sets or clears one flag, if the instruction can have it.
    pub fn toggle_flag(self, flag: Flags) {
        let old = self.carried_flags().fold(Flags::NONE, |all, flag| all | flag);
        self.clear_flags();
        self.with_flags(if old.has(flag) { old.without(flag) } else { old | flag });
    }
}

impl Flags {
    /// One for each word of LLVM's text. All but the last are in the order of the bits of
    /// [`operator_flags`](Val::operator_flags).
    pub const EACH: [Flags; 17] = [
        Flags::NUW,
        Flags::NSW,
        Flags::EXACT,
        Flags::DISJOINT,
        Flags::NNEG,
        Flags::SAMESIGN,
        Flags::INBOUNDS,
        Flags::NNAN,
        Flags::NINF,
        Flags::NSZ,
        Flags::ARCP,
        Flags::CONTRACT,
        Flags::AFN,
        Flags::REASSOC,
        Flags::VOLATILE,
        Flags::WEAK,
        Flags::NUSW,
    ];
}
