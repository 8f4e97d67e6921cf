use super::Val;
use crate::llvm::Owned;
use crate::llvm::ffi::Free;

pointer_types! {
    /// An `llvm::WeakVH`, which notices when its value is deleted. Free it before the context.
    pub struct Watch;
}

shim! { Val:
    pub fn watch(self) -> Owned<Watch>;
}

shim! { Watch:
    /// The value, unless it was deleted.
    pub fn get(self) -> Option<Val>;
    fn delete(self);
}

impl Free for Watch {
    fn free(self) {
        self.delete();
    }
}
