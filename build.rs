//! Makes a test module of each Rust example in the manual, for `tests/manual.rs`.

use std::fmt::Write;
use std::path::{Path, PathBuf};
use std::{env, fs};

fn main() {
    println!("cargo::rerun-if-changed=README.md");
    println!("cargo::rerun-if-changed=docs");
    let pages = fs::read_dir("docs").unwrap().map(|entry| entry.unwrap().path());
    let mut pages: Vec<PathBuf> =
        pages.filter(|page| page.extension().is_some_and(|it| it == "md")).collect();
    pages.sort();
    pages.push("README.md".into());

    let mut modules = String::new();
    for page in pages {
        let name = page.file_stem().unwrap().to_string_lossy().to_lowercase().replace('-', "_");
        let text = fs::read_to_string(&page).unwrap();
        let mut lines = text.lines().zip(1..);
        while let Some((_, number)) = lines.find(|(line, _)| *line == "```rust") {
            let code: Vec<&str> =
                lines.by_ref().map(|(line, _)| line).take_while(|line| *line != "```").collect();
            let prelude = if code.contains(&"use ir_harness::prelude::*;") {
                ""
            } else {
                "use ir_harness::prelude::*;"
            };
            writeln!(modules, "mod {name}_line_{number} {{\n{prelude}\n{}\n}}", code.join("\n"))
                .unwrap();
        }
    }
    fs::write(Path::new(&env::var_os("OUT_DIR").unwrap()).join("manual.rs"), modules).unwrap();
}
