use super::Val;
use crate::llvm::Owned;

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

freed_by_delete!(Watch);
