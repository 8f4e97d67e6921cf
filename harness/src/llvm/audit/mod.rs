//! What it takes to see whether a pass keeps its promises.

mod cached;
mod debug;
mod heap;
mod roster;

pub use self::cached::{Access, CachedAnalyses, MemorySsa, Relation};
pub use self::debug::{Binding, Describer};
pub use self::heap::ScrambledHeap;
pub use self::roster::Roster;
