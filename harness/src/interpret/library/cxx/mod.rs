//! The Itanium C++ ABI, and the parts of libstdc++ that its headers leave external.

mod exceptions;
mod guards;
mod hierarchy;
mod standard;
mod string;
mod string_methods;
mod tables;
mod type_info;

pub use self::exceptions::Exceptions;
pub use self::hierarchy::catches;
pub use self::standard::{VirtualFunction, virtual_functions};
pub use self::tables::{size_of_table, write_table};
use super::Handler;

pub fn find(name: &str) -> Option<Handler> {
    let finders =
        [exceptions::find, guards::find, hierarchy::find, standard::find, string_methods::find];
    finders.iter().find_map(|find| find(name))
}
