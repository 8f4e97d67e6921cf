use std::cell::RefCell;
use std::rc::Rc;

use crate::llvm::pass::PassStart;
use crate::world::Part;
use crate::{IrWorld, Result};

/// Looks at the IR around each pass of the pipelines that a world runs. No method may unwind.
pub(crate) trait Inspector {
    fn before(&self, pass: &PassStart, is_llvms: bool);

    /// A pass on the module or on a function has been verified by now. An error stops the pipeline.
    fn after(&self, name: &str, claims_change: bool) -> Result;

    /// Whether the input is someone's own test, which `instcombine` is meant to finish in one sweep.
    fn expects_fixpoint(&self) -> bool;
}

#[derive(Default)]
pub(super) struct Inspection(pub RefCell<Option<Rc<dyn Inspector>>>);

impl Part for Inspection {}

impl IrWorld {
    /// An abandoned world keeps the inspector, so that nothing frees what it watches.
    pub(crate) fn inspecting<T>(&self, inspector: Rc<dyn Inspector>, run: impl FnOnce() -> T) -> T {
        struct Restore<'w>(&'w IrWorld, Option<Rc<dyn Inspector>>);
        impl Drop for Restore<'_> {
            fn drop(&mut self) {
                if self.0.check_usable().is_ok() {
                    self.0.part::<Inspection>().0.replace(self.1.take());
                }
            }
        }
        let _restore = Restore(self, self.part::<Inspection>().0.replace(Some(inspector)));
        run()
    }
}
