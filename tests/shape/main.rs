//! Shapes, and the properties that they check.

#[path = "../common/mod.rs"]
mod common;

mod analyses;
mod eh_cleanup;
mod failures;
mod generator;
mod stored;
mod stray_effects;
mod wrong_transforms;
