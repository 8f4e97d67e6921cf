use rustc_hash::FxHashSet;

use super::IrWorld;
use crate::llvm::{Source, Ty};

impl IrWorld {
    /// Runs a parse. If that fails, the names of the structs that the text brought are free again.
    ///
    /// A context keeps every struct, and would rename the next one of the same name.
    pub(super) fn freeing_names_on_failure<T>(
        &self,
        source: Source,
        parse: impl FnOnce() -> crate::Result<T>,
    ) -> crate::Result<T> {
        let named = || source.structs_named(self.ctx());
        let may_have_structs = self.has_lent_context() || self.state().owner.raw_module().is_some();
        let earlier = if may_have_structs { named() } else { Vec::new() };
        parse().inspect_err(|_| {
            if self.check_usable().is_ok() {
                let earlier: FxHashSet<Ty> = earlier.into_iter().collect();
                named()
                    .iter()
                    .filter(|ty| !earlier.contains(ty))
                    .for_each(|ty| ty.set_struct_name(""));
            }
        })
    }
}
