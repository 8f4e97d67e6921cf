use super::query::Query;
use super::subject::Subject;
use crate::error::Blame;
use crate::llvm::pass::Extent;
use crate::llvm::{Owned, Val};
use crate::world::{AsFunction, AsValue, label};
use crate::{IrWorld, Result};

/// The alias analysis of a function: the one that `opt` gives a pass by default. It stays
/// good across edits and passes.
#[derive(Clone, Copy)]
pub struct Aliases<'w> {
    subject: Subject<'w>,
}

/// How two pieces of memory overlap, within one iteration of any loop around them.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Alias {
    /// They never do.
    No,
    /// LLVM cannot tell.
    May,
    /// They do, from different addresses.
    Partial,
    /// They start at the same address.
    Must,
}

/// What an instruction may do to a piece of memory.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct ModRef {
    /// It may read it.
    pub reads: bool,
    /// It may write it.
    pub writes: bool,
}

impl IrWorld {
    /// The alias analysis of a function.
    ///
    /// ```
    /// # use ir_harness::prelude::*;
    /// # let world = &IrWorld::new();
    /// let f = ir!(world, fn f(p: ptr, q: ptr) { let local = alloca(i32); });
    /// assert_eq!(world.aliases(f).of_pointers(f.p, f.q), Alias::May);
    /// assert_eq!(world.aliases(f).of_pointers(f.p, f.local), Alias::No);
    /// ```
    #[track_caller]
    pub fn aliases(&self, function: impl AsFunction) -> Aliases<'_> {
        Aliases { subject: Subject::new(self, &function).or_panic() }
    }
}

impl Aliases<'_> {
    /// Compares all the memory that can be reached through two pointers, at any offset.
    #[track_caller]
    pub fn of_pointers(self, first: impl AsValue, second: impl AsValue) -> Alias {
        self.compare(|query| {
            Ok([query.pointer(&first)?.extent_around(), query.pointer(&second)?.extent_around()])
        })
    }

    /// Compares two runs of bytes, each given as a pointer and a size.
    #[track_caller]
    pub fn of_bytes(self, first: (impl AsValue, u32), second: (impl AsValue, u32)) -> Alias {
        self.compare(|query| {
            Ok([
                query.pointer(&first.0)?.extent_of_size(first.1.into()),
                query.pointer(&second.0)?.extent_of_size(second.1.into()),
            ])
        })
    }

    /// Compares what two loads, stores or atomic instructions touch, using their metadata too.
    #[track_caller]
    pub fn of_accesses(self, first: impl AsValue, second: impl AsValue) -> Alias {
        self.compare(|query| Ok([query.accessed(&first)?, query.accessed(&second)?]))
    }

    /// What an instruction, such as a call, may do to the memory that a pointer can reach.
    #[track_caller]
    pub fn mod_ref(self, instruction: impl AsValue, pointer: impl AsValue) -> ModRef {
        let bits = self.subject.ask_shallow(|query| {
            let extent = query.pointer(&pointer)?.extent_around();
            Ok(query.session.aliases().mod_ref(query.instruction(&instruction)?, *extent))
        });
        let bits = bits.or_panic();
        ModRef { reads: bits & 1 != 0, writes: bits & 2 != 0 }
    }

    #[track_caller]
    fn compare(self, extents: impl FnOnce(&Query) -> Result<[Owned<Extent>; 2]>) -> Alias {
        let code = self.subject.ask_shallow(|query| {
            let [first, second] = extents(query)?;
            Ok(query.session.aliases().alias(*first, *second))
        });
        [Alias::No, Alias::May, Alias::Partial, Alias::Must][code.or_panic() as usize]
    }
}

impl Query<'_, '_> {
    fn pointer(&self, pointer: &dyn AsValue) -> Result<Val> {
        let pointer = self.value(pointer)?;
        if !pointer.ty().is_ptr() {
            bail!(
                "{} is not a pointer: its type is `{}`\nto compare loads and stores, use `of_accesses`",
                label(pointer),
                pointer.ty()
            );
        }
        Ok(pointer)
    }

    fn accessed(&self, access: &impl AsValue) -> Result<Owned<Extent>> {
        let access = self.instruction(access)?;
        match access.accessed_extent() {
            Some(extent) => Ok(extent),
            None => bail!(
                "{} is not a load, a store or an atomic access\nuse `of_pointers` for addresses, and `mod_ref` for calls",
                label(*access)
            ),
        }
    }
}
