//! The C and C++ libraries, as glibc and libstdc++ have them. Each file has a `find` for its own
//! functions, by name.

mod bytes;
mod call;
mod characters;
mod cxx;
mod errno;
mod format;
mod globals;
mod heap;
mod mathematics;
mod numbers;
mod output;
mod process;
mod sort;
mod strings;
mod threads;

use rustc_hash::FxHashMap;

pub use self::cxx::{VirtualFunction, catches, virtual_functions};
pub use self::globals::{initialize_global, size_of_global};
pub use self::output::Output;
pub use self::process::suits_main;
use super::{Call, Host, Machine, Pointer, Reply, Step};

/// The module may declare the function with any type, so a handler checks what it uses.
pub type Handler = fn(&mut Machine, &mut dyn Host, &Call) -> Step<Reply>;

/// What the libraries keep during a run.
#[derive(Default)]
pub struct State {
    pub exceptions: cxx::Exceptions,
    pub output: Output,
    errno: errno::Errno,
    tables: characters::Tables,
    at_exit: process::AtExit,
    random: numbers::Random,
    threads: threads::Threads,
    /// The virtual tables and the texts that were made so far, by name.
    constants: FxHashMap<String, Pointer>,
    /// Where `strtok` goes on.
    next_token: Option<Pointer>,
}

pub fn find(name: &str) -> Option<Handler> {
    let finders = [
        characters::find,
        cxx::find,
        errno::find,
        heap::find,
        mathematics::find,
        numbers::find,
        output::find,
        process::find,
        sort::find,
        strings::find,
        threads::find,
    ];
    finders.iter().find_map(|find| find(name))
}
