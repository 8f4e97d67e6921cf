#[path = "../common/mod.rs"]
mod common;

mod normal_form;
