//! The interpreter, as a user sees it.

#[macro_use]
mod boundary;
mod analyses;
#[path = "../common/mod.rs"]
mod common;
mod exceptions;
mod folding;
mod layouts;
mod library;
mod operations;
mod poison;
mod programs;
mod runs;
mod shapes;
mod undefined;
