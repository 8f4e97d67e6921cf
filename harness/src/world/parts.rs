use std::any::Any;
use std::cell::RefCell;
use std::rc::Rc;

use super::{IrWorld, LocalEdit};
use crate::llvm::Func;

/// State that a layer above keeps in a world, which frees it before the IR.
pub(crate) trait Part: Any {
    /// The world is about to leave its [`Revision`](super::Revision).
    fn before_change(&self, _: &IrWorld) {}

    /// From now on, an opaque struct may get a body unseen.
    fn context_was_lent(&self, _: &IrWorld) {}

    fn before_local_edit(&self, _: &IrWorld, _: Func, _: LocalEdit) {}

    fn after_local_edit(&self, _: &IrWorld, _: Func, _: LocalEdit) {}
}

#[derive(Default)]
pub(super) struct Parts(RefCell<Vec<Rc<dyn Part>>>);

impl Parts {
    /// `visit` may add a part.
    pub fn each(&self, mut visit: impl FnMut(&dyn Part)) {
        let count = self.0.borrow().len();
        for index in 0..count {
            let part = self.0.borrow()[index].clone();
            visit(&*part);
        }
    }

    pub fn free(&mut self) {
        self.0.get_mut().clear();
    }
}

impl IrWorld {
    /// The world's one `P`, made on first use. A clone must not outlive the borrow of the world.
    #[track_caller]
    pub(crate) fn part<P: Part + Default>(&self) -> Rc<P> {
        let mut parts = self.state().parts.0.borrow_mut();
        let known = parts.iter().find(|part| (&***part as &dyn Any).is::<P>());
        let known = known.and_then(|part| (part.clone() as Rc<dyn Any>).downcast().ok());
        known.unwrap_or_else(|| {
            let part = Rc::new(P::default());
            parts.push(part.clone());
            part
        })
    }
}
