//! Programs: any module as a test case, with a generator, a mutator and a reducer.

#[cfg(feature = "lit")]
mod corpus;
mod generate;
mod mutant;
mod mutate;
#[expect(clippy::module_inception, reason = "one noun a file")]
mod program;
mod reduce;
mod signature;

#[cfg(feature = "lit")]
pub use self::corpus::{Corpus, corpus};
pub use self::generate::{Programs, programs};
pub use self::program::Program;
pub use self::reduce::Reduction;
