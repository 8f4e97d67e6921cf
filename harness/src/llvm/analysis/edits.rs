//! What it takes to follow one edit without looking at the whole function.

use std::iter::successors;

use inkwell::AtomicOrdering;

use crate::llvm::sys::LLVMAtomicOrdering;
use crate::llvm::sys::core::*;
use crate::llvm::{Inst, Mod, Ty, Val};

pointer_types! {
    /// An `llvm::Use`.
    struct Operand;
}

c_api! { Val:
    fn first_operand_use(self) -> Option<Operand> = LLVMGetFirstUse;
    fn following_variable(self) -> Option<Val> = LLVMGetNextGlobal;
}

c_api! { Mod:
    fn leading_variable(self) -> Option<Val> = LLVMGetFirstGlobal;
}

c_api! { Operand:
    fn next(self) -> Option<Operand> = LLVMGetNextUse;
    fn user(self) -> Val = LLVMGetUser;
}

shim! { Operand:
    fn index(self) -> u32;
}

shim! { Inst:
    /// Whether LLVM proves that the program has undefined behaviour if this gives poison.
    pub fn must_not_be_poison(self) -> bool;
    pub fn is_volatile_access(self) -> bool;
    /// Both are in blocks, and they differ.
    pub fn move_before(self, next: Inst);
    fn change_ordering(self, number: u32);
}

impl Inst {
    pub fn atomic_ordering(self) -> AtomicOrdering {
        use AtomicOrdering::*;
        let number = self.ordering_number();
        [NotAtomic, Unordered, Monotonic, Acquire, Release, AcquireRelease, SequentiallyConsistent]
            .into_iter()
            .find(|ordering| number_of(*ordering) == number)
            .expect("LLVM has no other ordering")
    }

    /// Of an access or a fence, given an ordering that it can have.
    pub fn set_atomic_ordering(self, ordering: AtomicOrdering) {
        self.change_ordering(number_of(ordering));
    }
}

/// LLVM's numbers have a gap, which inkwell's do not.
fn number_of(ordering: AtomicOrdering) -> u32 {
    let ordering: LLVMAtomicOrdering = ordering.into();
    ordering as u32
}

impl Val {
    /// Each instruction that uses it, with the operand's index.
    pub fn uses_by_instructions(self) -> impl Iterator<Item = (Inst, u32)> {
        successors(self.first_operand_use(), |operand| operand.next())
            .filter_map(|operand| Some((operand.user().as_inst()?, operand.index())))
    }
}

impl Mod {
    /// The types of those of its variables that are, or hold, an opaque struct.
    pub fn unsized_variable_types(self) -> Vec<Ty> {
        let variables = successors(self.leading_variable(), |it| it.following_variable());
        variables.map(Val::content_type).filter(|ty| !ty.has_size()).collect()
    }
}
