//! The Rust examples of the README and of `docs/`, which `build.rs` collects.

include!(concat!(env!("OUT_DIR"), "/manual.rs"));
