//! Whole modules as test cases, to fuzz a pass with.
//!
//! [`programs`] generates them, and [`corpus`] mutates your own files. Either is a proptest strategy,
//! for a parameter of an `#[ir_test]` or for [`Fuzz`](crate::runner::Fuzz). A case that fails is
//! reduced for you, and [`Program::reduce`] reduces one that you found elsewhere.

mod breeder;
mod corpus;
mod dead;
mod effect;
mod generate;
mod mutant;
mod mutate;
mod parents;
#[expect(clippy::module_inception, reason = "one noun a file")]
mod program;
mod reduce;
mod signature;

pub(crate) use self::breeder::{Breeder, Parent, Recipe};
pub use self::corpus::{Corpus, corpus};
pub use self::generate::{Programs, programs};
pub(crate) use self::parents::{Lesson, Parents, lesson};
pub use self::program::Program;
pub use self::reduce::Reduction;
pub(crate) use self::reduce::{Reducible, cut_pipeline};
