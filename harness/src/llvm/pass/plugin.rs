use std::ffi::{CStr, CString, c_int, c_void};
use std::ptr::NonNull;
use std::sync::{Mutex, PoisonError};

use crate::llvm::Owned;
use crate::llvm::process::run_destructors_at_exit;

pointer_types! {
    /// An `llvm::PassPluginLibraryInfo`. Its library stays loaded until the process ends.
    pub struct Plugin;
    /// A library's `llvmGetPassPluginInfo`.
    struct PluginEntry;
}

shim! { PluginEntry:
    fn call(self) -> Owned<Plugin>;
}

shim! { Plugin:
    /// Whether it was built for this LLVM's interface.
    fn fits(self) -> bool;
    fn delete(self);
}

impl Plugin {
    /// LLVM's own loader makes each plugin's symbols global, so that of two classes with one name
    /// the first does the work of both. Here a plugin sees the `earlier` ones only if it needs to.
    pub fn load(path: &str, earlier: &[&str]) -> Result<Owned<Plugin>, String> {
        // A plugin's constructors add to LLVM's table of options, which has no lock.
        static LOADING: Mutex<()> = Mutex::new(());
        let _turn = LOADING.lock().unwrap_or_else(PoisonError::into_inner);
        let library = open(path, libc::RTLD_NOW).or_else(|_| {
            for path in earlier {
                open(path, libc::RTLD_LAZY | libc::RTLD_GLOBAL)?;
            }
            open(path, libc::RTLD_LAZY)
        })?;
        run_destructors_at_exit();
        // SAFETY: the library is open, and the name ends in NUL.
        let entry = unsafe { libc::dlsym(library.as_ptr(), c"llvmGetPassPluginInfo".as_ptr()) };
        let plugin = PluginEntry(NonNull::new(entry).ok_or("it has no entry point")?).call();
        if plugin.fits() { Ok(plugin) } else { Err("it is for another version of LLVM".to_owned()) }
    }
}

fn open(path: &str, flags: c_int) -> Result<NonNull<c_void>, String> {
    let path = CString::new(path).map_err(|error| error.to_string())?;
    // SAFETY: the path ends in NUL, and a failure leaves a message. The library is the user's to trust.
    unsafe {
        NonNull::new(libc::dlopen(path.as_ptr(), flags))
            .ok_or_else(|| CStr::from_ptr(libc::dlerror()).to_string_lossy().into_owned())
    }
}

freed_by_delete!(Plugin);
