//! The C and C++ libraries. Each file has a `find` for its own functions, by name.

mod exceptions;
mod heap;

pub use self::exceptions::catches;
use super::{Call, Host, Machine, Reply, Step};

/// The module may declare the function with any type, so a handler checks what it uses.
pub type Handler = fn(&mut Machine, &mut dyn Host, &Call) -> Step<Reply>;

/// What the libraries keep during a run.
#[derive(Default)]
pub struct State {
    pub exceptions: exceptions::State,
}

pub fn find(name: &str) -> Option<Handler> {
    [exceptions::find, heap::find].iter().find_map(|find| find(name))
}
