//! A walk over only those instructions that matter to how a function is left.

use crate::llvm::{Func, Inst};

shim_enum! {
    pub enum Site {
        /// The walk skips it.
        Other,
        Call,
        Invoke,
        StaticAlloca,
        Return,
        Resume,
        LandingPad,
        CleanupPad,
        CleanupReturn,
        CatchSwitch,
    }
}

shim! { Func:
    /// Of a function with a body.
    pub fn first_site(self) -> Option<Inst>;
    /// Of a function with a body: its first instruction that is neither an `alloca` nor debug information.
    pub fn after_allocas(self) -> Inst;
}

shim! { Inst:
    pub fn site(self) -> Site;
    /// Starts to bring it into the processor's cache.
    pub fn prefetch(self);
    /// In the order of the function's text.
    pub fn next_site(self) -> Option<Inst>;
}
