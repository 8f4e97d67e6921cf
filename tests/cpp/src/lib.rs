//! Calls into a user's C++. They need a build script, and so a package of their own.
#![cfg(test)]

#[path = "../../common/mod.rs"]
mod common;

mod analyses;
mod calls;
mod manual;
mod objects;

ir_harness::include_cpp!(probes);
