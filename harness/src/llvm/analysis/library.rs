use std::cell::RefCell;
use std::rc::Rc;

use super::Address;
use crate::llvm::{Func, Mod, Owned};

pointer_types! {
    /// An `llvm::TargetLibraryInfoImpl`: the library functions of a triple.
    struct Catalogue;
    /// A function's `llvm::TargetLibraryInfo` and `llvm::AssumptionCache`.
    pub struct Facts;
}

shim! { Mod:
    fn catalogue(self) -> Owned<Catalogue>;
}

shim! { Catalogue:
    fn facts(self, function: Func) -> Owned<Facts>;
    fn has(self, function: Func) -> bool;
    fn delete(self);
}

shim! { Facts:
    pub fn library_info(self) -> Address;
    pub fn assumption_cache(self) -> Address;
    /// The next question looks for them again.
    pub fn forget_assumptions(self);
    fn delete(self);
}

freed_by_delete!(Catalogue, Facts);

/// What a function's calls of library functions and of `llvm.assume` tell.
pub struct Library {
    pub facts: Owned<Facts>,
    _catalogue: Rc<Owned<Catalogue>>,
}

impl Library {
    /// Of a function that is in a module.
    pub fn of(function: Func) -> Library {
        let catalogue = shared_catalogue(function.module().expect("the function is in a module"));
        Library { facts: catalogue.facts(function), _catalogue: catalogue }
    }

    /// Whether LLVM takes a function, which is in a module, for one of the library's.
    pub fn has(function: Func) -> bool {
        shared_catalogue(function.module().expect("the function is in a module")).has(function)
    }
}

/// Each thread keeps one for each triple, as they are slow to make.
fn shared_catalogue(module: Mod) -> Rc<Owned<Catalogue>> {
    thread_local! {
        static CATALOGUES: RefCell<Vec<(String, Rc<Owned<Catalogue>>)>> = const { RefCell::new(Vec::new()) };
    }
    let triple = module.triple();
    CATALOGUES.with_borrow_mut(|all| {
        let position = all.iter().position(|(known, _)| *known == triple).unwrap_or_else(|| {
            all.push((triple, Rc::new(module.catalogue())));
            all.len() - 1
        });
        all[position].1.clone()
    })
}
