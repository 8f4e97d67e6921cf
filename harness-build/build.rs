//! Hands the library the `llvm-config` that llvm-sys found, which only a build script is told.

use std::env;

fn main() {
    println!("cargo::rerun-if-changed=build.rs");
    let found: Vec<(u32, String)> = (18..=22)
        .filter_map(|major| Some((major, env::var(format!("DEP_LLVM_{major}_CONFIG_PATH")).ok()?)))
        .collect();
    if let [(major, llvm_config)] = &found[..] {
        println!("cargo::rustc-env=IR_HARNESS_LLVM_MAJOR={major}");
        println!("cargo::rustc-env=IR_HARNESS_LLVM_CONFIG={llvm_config}");
    }
}
