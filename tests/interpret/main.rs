//! The interpreter, as a user sees it.

mod runs;
mod shapes;
