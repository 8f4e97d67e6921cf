//! Running machine code: the ORC JIT, calls in both directions, and C++ exceptions.

pub mod c_library;
mod call;
mod data;
mod edit;
mod engine;
mod exception;
mod kind;
mod page;
mod shelf;
mod streams;
mod unchecked;

pub use self::call::{
    Address, Host, Interruption, Word, dispatcher, enter, process_symbol, stand_in, ticker, trap,
};
pub use self::data::{Lent, Plain, items_from, read_memory, read_string, write_memory};
pub use self::engine::{Code, Engine};
pub use self::exception::{Exception, free_lost_exceptions};
pub use self::kind::{Kind, Signature, all_stand_for, listed};
pub use self::page::FencedPage;
pub use self::shelf::Shelf;
pub use self::streams::Streams;
pub use self::unchecked::UncheckedFunction;
