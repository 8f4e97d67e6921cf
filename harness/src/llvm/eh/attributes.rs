//! The attributes that limit what a call can do.
//!
//! The *limits on effects* are `memory`, `speculatable`, `nosync`, `nofree`, `norecurse`,
//! `nocallback` and `willreturn`, and a call's `!tbaa`, `!alias.scope` and `!noalias`.

use super::CallSite;
use crate::llvm::{Func, Mod};

shim! { Func:
    pub fn limits_effects(self) -> bool;
    pub fn forget_effect_limits(self);
    pub fn forget_nounwind(self);
}

shim! { CallSite:
    /// By itself, whatever its callee says.
    pub fn limits_effects(self) -> bool;
    pub fn forget_effect_limits(self);
    pub fn forget_nounwind(self);
}

shim! { Mod:
    /// Those that LLVM knows, by name and type, as part of the C or C++ library.
    pub fn library_functions(self, among: &[Func]) -> Vec<Func>;
}
