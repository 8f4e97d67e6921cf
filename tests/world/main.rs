//! The world: loading, handles, look-up, edits, the builder and teardown.

#[path = "../common/mod.rs"]
mod common;

mod builder;
mod edits;
mod handles;
mod linking;
mod loading;
mod scale;
mod teardown;
