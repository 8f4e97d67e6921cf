use std::any::Any;
use std::cell::RefCell;
use std::rc::Rc;

use super::IrWorld;

/// State that a layer above keeps in a world, which frees it before the IR.
pub(crate) trait Part: Any + Default {
    const STAGE: Stage;
}

/// Parts are freed in this order.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Stage {
    Analyses,
    Other,
}

#[derive(Default)]
pub(super) struct Parts(RefCell<Vec<(Stage, Rc<dyn Any>)>>);

impl Parts {
    pub fn free(&mut self) {
        let parts = self.0.get_mut();
        parts.sort_by_key(|(stage, _)| *stage);
        parts.drain(..).for_each(drop);
    }
}

impl IrWorld {
    /// The world's one `P`, made on first use. A clone must not outlive the borrow of the world.
    #[track_caller]
    pub(crate) fn part<P: Part>(&self) -> Rc<P> {
        let mut parts = self.state().parts.0.borrow_mut();
        let position = parts.iter().position(|(_, part)| part.is::<P>()).unwrap_or_else(|| {
            parts.push((P::STAGE, Rc::new(P::default())));
            parts.len() - 1
        });
        parts[position].1.clone().downcast().expect("the part was found by its type")
    }
}
