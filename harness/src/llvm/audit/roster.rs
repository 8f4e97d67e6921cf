use crate::llvm::{Block, Ctx, Func, Inst, Owned, Ty, Val};

pointer_types! {
    /// Remembers instructions, and notices what becomes of them. Free it before the context.
    pub struct Roster;
    /// What a roster knows of one instruction.
    pub struct Member;
}

shim! { Ctx:
    pub fn new_roster(self) -> Owned<Roster>;
}

shim! { Roster:
    pub fn add(self, function: Func);
    pub fn members(self) -> Vec<Member>;
    /// One that has not been deleted, and is in no function.
    pub fn first_detached(self) -> Option<Inst>;
    fn delete(self);
}

shim! { Member:
    /// The instruction, unless it was deleted.
    pub fn survivor(self) -> Option<Inst>;
    /// It may have been freed: only compare it.
    pub fn former_block(self) -> Block;
    /// What took over its uses. It may have been freed: only compare it.
    pub fn replacement(self) -> Option<Val>;
    pub fn had_location(self) -> bool;
    pub fn result_type(self) -> Ty;
    /// As [`Inst::operation_number`] was.
    pub fn operation(self) -> u32;
}

shim! { Inst:
    /// The opcode, as C++ numbers it.
    pub fn operation_number(self) -> u32;
}

freed_by_delete!(Roster);
