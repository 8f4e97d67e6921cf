//! Running passes, and what happens when one goes wrong.

#[path = "../../examples/plugin_pass/build_plugin.rs"]
mod build_plugin;
#[path = "../common/mod.rs"]
mod common;

mod checking;
mod crashes;
mod plugins;
mod promises;
mod running;
