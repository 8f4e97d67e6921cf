use std::sync::{Mutex, PoisonError};

use crate::llvm::ffi::{ErrorSlot, fallible};
use crate::llvm::{Ctx, Owned};

pointer_types! {
    /// An `llvm::PassPlugin`. Its library stays loaded until the process ends.
    pub struct Plugin;
}

shim! { Ctx:
    fn open_plugin(self, path: &str, error: ErrorSlot) -> Option<Owned<Plugin>>;
}

shim! { Plugin:
    fn delete(self);
}

impl Ctx {
    pub fn load_plugin(self, path: &str) -> Result<Owned<Plugin>, String> {
        // A plugin's constructors add to LLVM's table of options, which has no lock.
        static LOADING: Mutex<()> = Mutex::new(());
        let _turn = LOADING.lock().unwrap_or_else(PoisonError::into_inner);
        fallible(|error| self.open_plugin(path, error))
    }
}

freed_by_delete!(Plugin);
