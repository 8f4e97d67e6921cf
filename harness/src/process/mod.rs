//! Worker processes, in which a crash, an exit, a hang or a runaway ends one job and no more.
//!
//! A worker is a fork of its supervisor. The two talk over a socket, and share a record in which
//! the worker says what it is doing. So the supervisor can keep the time, and can name the pass
//! when the worker is no longer there to ask.
//!
//! `#[ir_test]`, [`Fuzz`](crate::runner::Fuzz) and the lit runner use workers by themselves.
//! [`Workers`] is for a program of your own.

pub(crate) mod activity;
mod backtrace;
mod channel;
mod death;
mod launcher;
mod llvm_options;
mod output;
mod reproducer;
#[cfg(feature = "lit")]
mod server;
mod settings;
mod watchdog;
mod worker;
mod workers;

pub use self::channel::Message;
pub(crate) use self::channel::{Channel, decode, encode, message_of_fields};
pub(crate) use self::death::{Cause, Death};
pub(crate) use self::launcher::{Ending, run_test};
pub(crate) use self::llvm_options::{
    add_options, check_llvm_options, llvm_options, set_known_options, with_unset_options,
};
pub(crate) use self::output::Recording;
pub(crate) use self::reproducer::Reproducer;
pub use self::settings::Settings;
pub(crate) use self::watchdog::Limits;
pub use self::workers::{Job, Workers};
pub(crate) use self::workers::{Pool, is_in_process};
#[cfg(feature = "lit")]
pub(crate) use self::{channel::message_of_variants, server::Server};
