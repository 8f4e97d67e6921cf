//! Whatever a pass does, its own test fails and the run goes on.

#[path = "../common/mod.rs"]
mod common;

mod faults;
mod kept;
mod plugins;
mod properties;
mod run;
mod saved;
mod victims;
