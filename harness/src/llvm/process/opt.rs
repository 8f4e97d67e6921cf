//! What `opt` and LLVM's other tools do around their work.

use std::env;
use std::ffi::{OsStr, c_void};

use crate::llvm::ffi::{ErrorSlot, FromC, RawSlice, ToC, fallible};
use crate::llvm::{Ctx, Mod, Owned, Source};

unsafe extern "C" {
    safe fn irh_built_targets() -> *mut c_void;
    safe fn irh_is_one_plain_module(bitcode: RawSlice) -> bool;
}

pointer_types! {
    /// Where a context writes its remarks. It is complete once it is freed.
    pub struct RemarkFile;
}

shim! { RemarkFile:
    fn delete(self);
}

freed_by_delete!(RemarkFile);

shim! { Ctx:
    /// By their identifiers, as `opt` does.
    pub fn merge_debug_types(self);
    /// Prints each as it arises. An error then ends the process with status 1.
    pub fn print_diagnostics(self);
    fn open_remarks(self, path: &str, filter: &str, with_hotness: bool, error: ErrorSlot) -> Option<Owned<RemarkFile>>;
}

shim! { Mod:
    /// To LLVM's standard output, after what waits for standard error.
    pub fn print_to_output(self);
    /// The declarations of those that debug records have replaced.
    pub fn remove_unused_debug_intrinsics(self);
}

/// `opt`'s flags for remarks. An empty path or filter is none.
#[derive(Default)]
pub struct RemarkFlags<'a> {
    pub path: &'a str,
    pub filter: &'a str,
    pub with_hotness: bool,
}

impl RemarkFlags<'_> {
    /// The result must be freed before the context, and after its last remark.
    pub fn apply_to(&self, context: Ctx) -> Result<Owned<RemarkFile>, String> {
        fallible(|error| context.open_remarks(self.path, self.filter, self.with_hotness, error))
    }
}

impl Source<'_> {
    /// Whether it may hold a summary for link-time optimisation, which parsing drops.
    pub fn may_have_summary(&self) -> bool {
        match self.is_bitcode() {
            true => !irh_is_one_plain_module(self.bytes.to_c()),
            false => String::from_utf8_lossy(self.bytes).contains('^'),
        }
    }
}

/// Sets or removes a variable of the environment, in a forked process that has started no thread.
pub fn set_variable(name: &OsStr, value: Option<&str>) {
    // SAFETY: there is no other thread to read the environment.
    unsafe { value.map_or_else(|| env::remove_var(name), |value| env::set_var(name, value)) }
}

/// As `llvm-config --targets-built` prints them.
pub fn built_targets() -> String {
    // SAFETY: the shim returns a string.
    unsafe { String::from_c(irh_built_targets()) }
}
