use std::fmt;

use super::statement::Body;

/// One function from [`shapes`](super::shapes): `i32 @shape(i32 %x, i32 %y, ptr %memory)`.
///
/// It prints as one line of text, which parses back to the same shape in every later release.
///
/// ```
/// # use ir_harness::prelude::*;
/// # let world = &IrWorld::new();
/// let shape = shapes().sample(1);
/// let again: Shape = shape.to_string().parse()?;
/// let f = again.build(world);
/// assert_eq!(f, world.function("shape")?);
/// # Ok::<(), Error>(())
/// ```
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Shape {
    pub(super) body: Body,
    pub(super) uses_funclets: bool,
}

impl fmt::Debug for Shape {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        write!(formatter, "\"{self}\".parse::<Shape>()?")
    }
}
