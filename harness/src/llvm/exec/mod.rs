//! Running machine code: the ORC JIT, calls in both directions, and C++ exceptions.

mod call;
mod edit;
mod engine;
mod exception;

pub use self::call::{
    Address, Host, Word, dispatcher, enter, process_symbol, stand_in, ticker, trap,
};
pub use self::engine::{Code, Engine};
pub use self::exception::{Exception, free_lost_exceptions};
