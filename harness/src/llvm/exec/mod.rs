//! Running machine code: the ORC JIT, calls in both directions, and C++ exceptions.

pub mod c_library;
mod call;
mod data;
mod edit;
mod engine;
mod exception;
mod page;

pub use self::call::{
    Address, Host, Word, dispatcher, enter, process_symbol, stand_in, ticker, trap,
};
pub use self::data::{Plain, SharedLoan, bytes_of, writable_bytes_of};
pub use self::engine::{Code, Engine};
pub use self::exception::{Exception, free_lost_exceptions};
pub use self::page::FencedPage;
