use crate::llvm::sys::core::*;
use crate::llvm::{Block, Func, Inst, Opcode, Ty, Val};

pointer_types! {
    /// A `landingpad`.
    pub struct LandingPad;
    /// A `cleanuppad`, `catchpad` or `catchswitch`.
    pub struct ScopePad;
}

/// What a landing pad asks the unwinder for.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Clause {
    /// Exceptions that match this type info.
    Catch(Val),
    CatchAll,
    /// Exceptions that match none of a list of types.
    Filter,
    /// A filter whose list is empty.
    FilterAll,
}

c_api! { LandingPad:
    pub fn is_cleanup(self) -> bool = LLVMIsCleanup;
    fn clause_count(self) -> u32 = LLVMGetNumClauses;
    fn clause_value(self, index: u32) -> Val = LLVMGetClause;
}

c_api! { Inst:
    /// Of an `invoke`, `cleanupret` or `catchswitch`. `None` is the caller.
    pub fn unwind_destination(self) -> Option<Block> = LLVMGetUnwindDest;
}

c_api! { Val:
    fn is_zero_constant(self) -> bool = LLVMIsNull;
}

c_api! { Ty:
    fn length_of_array(self) -> u64 = LLVMGetArrayLength2;
}

impl LandingPad {
    /// `inst` is a `landingpad`.
    pub fn of(inst: Inst) -> LandingPad {
        LandingPad(inst.0)
    }

    pub fn inst(self) -> Inst {
        Inst(self.0)
    }

    /// The type of the result's second field, if it has one.
    pub fn selector_type(self) -> Option<Ty> {
        self.inst().ty().part_at(&[1])
    }

    /// The code generator takes each element for a global, and reads past the end of a `null`.
    /// A list of nothing but those has no elements in memory.
    pub fn has_null_in_filter(self) -> bool {
        let clauses = (0..self.clause_count()).map(|index| self.clause_value(index));
        let mut filters = clauses.filter(|it| !it.ty().is_ptr() && !it.is_zero_constant());
        filters.any(|list| list.constituents().into_iter().any(Val::is_zero_constant))
    }

    pub fn clauses(self) -> impl Iterator<Item = Clause> {
        (0..self.clause_count()).map(move |index| {
            let value = self.clause_value(index);
            match value.ty() {
                ty if ty.is_ptr() && value.is_zero_constant() => Clause::CatchAll,
                ty if ty.is_ptr() => Clause::Catch(value),
                list if list.length_of_array() == 0 => Clause::FilterAll,
                _ => Clause::Filter,
            }
        })
    }
}

impl Func {
    pub fn landing_pads(self) -> impl Iterator<Item = LandingPad> {
        let starts = self.blocks().map(Block::after_phis);
        starts.filter(|inst| matches!(inst.opcode(), Opcode::LLVMLandingPad)).map(LandingPad::of)
    }
}

impl ScopePad {
    /// `inst` is one of the three.
    pub fn of(inst: Inst) -> ScopePad {
        ScopePad(inst.0)
    }

    /// The pad that a `cleanupret` or `catchret` ends.
    pub fn ended_by(end: Inst) -> ScopePad {
        ScopePad(end.operand(0).0)
    }

    /// The pad that starts a block, if it is not a landing pad.
    pub fn starting(block: Block) -> Option<ScopePad> {
        use Opcode::*;
        let first = block.after_phis();
        matches!(first.opcode(), LLVMCleanupPad | LLVMCatchPad | LLVMCatchSwitch)
            .then_some(ScopePad(first.0))
    }

    pub fn inst(self) -> Inst {
        Inst(self.0)
    }

    /// What it is `within`.
    pub fn parent(self) -> Option<ScopePad> {
        let inst = self.inst();
        let is_switch = inst.opcode() == Opcode::LLVMCatchSwitch;
        inst.operand(if is_switch { 0 } else { inst.operand_count() - 1 })
            .as_inst()
            .map(ScopePad::of)
    }

    /// The `catchswitch` of a `catchpad`.
    pub fn switch(self) -> Option<Inst> {
        if self.inst().opcode() == Opcode::LLVMCatchPad {
            self.parent().map(ScopePad::inst)
        } else {
            None
        }
    }

    /// Of a `catchpad`: its first argument, which is a type or a filter function, is null.
    pub fn names_no_type(self) -> bool {
        self.inst().operand_count() > 1 && self.inst().operand(0).is_zero_constant()
    }
}
