//! Running passes, and what happens when one goes wrong.

#[path = "../common/mod.rs"]
mod common;

mod crashes;
mod plugins;
mod running;
