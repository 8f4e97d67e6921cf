//! The interpreter, as a user sees it.

#[macro_use]
mod boundary;
#[path = "../common/mod.rs"]
mod common;
mod exceptions;
mod layouts;
mod operations;
mod poison;
mod programs;
mod runs;
mod shapes;
mod undefined;
