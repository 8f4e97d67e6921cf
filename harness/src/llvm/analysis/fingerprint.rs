use std::slice;

use crate::llvm::{Ctx, Func, Inst, Owned, Val};

pointer_types! {
    /// A copy of every field that an analysis of a function can read: those of its instructions,
    /// of the constants, globals and metadata that they lead to, and of the module's target.
    /// Of a constant global's initialiser, a table, it has only the identity.
    pub struct Fingerprint;
    /// Notices that a value of a fingerprint was deleted or replaced, which the fields may not
    /// show: a new instruction often gets the address of an erased one. Free it before the context.
    pub struct Tripwire;
    struct Words;
}

shim! { Ctx:
    /// An empty one.
    pub fn new_fingerprint(self) -> Owned<Fingerprint>;
}

shim! { Fingerprint:
    /// Of a function that is in a module, valid or not.
    pub fn take_function(self, function: Func);
    /// Of its blocks and edges alone.
    pub fn take_graph(self, function: Func);
    /// Of a graph: a block has no terminator, or two, or leads out of the function.
    pub fn has_a_broken_block(self) -> bool;
    pub fn take_constant(self, constant: Val);
    /// Takes in the contents too, and those of each table that they lead to.
    pub fn take_table(self, initializer: Val);
    /// Those that it left out, except arrays of plain numbers.
    pub fn tables(self) -> Vec<Val>;
    /// A constant with no global in it cannot change.
    pub fn has_a_global(self) -> bool;
    /// An instruction outside the function that uses one of its values.
    pub fn stray_user(self) -> Option<Inst>;
    /// Of a fingerprint that was taken since the last edit.
    pub fn tripwire(self) -> Owned<Tripwire>;
    fn first_word(self) -> Words;
    fn word_count(self) -> usize;
    fn words_before_end(self) -> usize;
    fn delete(self);
}

shim! { Tripwire:
    pub fn is_tripped(self) -> bool;
    fn delete(self);
}

freed_by_delete!(Fingerprint, Tripwire);

impl Fingerprint {
    pub fn matches(self, other: Fingerprint) -> bool {
        self.words() == other.words()
    }

    /// Whether all of `older`, but for a `ret` at its end, is still there and comes first.
    pub fn continues(self, older: Fingerprint) -> bool {
        self.words().starts_with(&older.words()[..older.words_before_end()])
    }

    fn words(&self) -> &[usize] {
        // SAFETY: the words stay in place until the fingerprint is taken again, which no caller does.
        unsafe { slice::from_raw_parts(self.first_word().0.as_ptr().cast(), self.word_count()) }
    }
}
