//! Compiles the C++ shim against the LLVM that inkwell links with.

mod signatures;

use std::ffi::OsStr;
use std::path::{Path, PathBuf};
use std::process::{Command, exit};
use std::{env, fs};

const SUPPORTED_VERSIONS: [u32; 5] = [18, 19, 20, 21, 22];
const BOUNDARY: &str = "src/llvm";
const USE_PASS_HEADERS: [&str; 3] = ["analysis", "audit", "pass"];

fn main() {
    if let Err(message) = build() {
        for line in message.lines() {
            println!("cargo::error={line}");
        }
        exit(0);
    }
}

fn build() -> Result<(), String> {
    println!("cargo::rerun-if-changed={BOUNDARY}");
    let version = selected_version()?;
    println!("cargo::rustc-env=IR_HARNESS_LLVM_MAJOR={version}");
    if env::var_os("DOCS_RS").is_some() {
        println!("cargo::rustc-env=IR_HARNESS_LLVM_BIN_DIR=");
        return Ok(());
    }
    let llvm_config = env::var(format!("DEP_LLVM_{version}_CONFIG_PATH")).map_err(|_| {
        format!(
            "ir-harness found no LLVM {version}\n\
             on Debian or Ubuntu: apt-get install llvm-{version}-dev\n\
             elsewhere: set LLVM_SYS_{version}1_PREFIX to the folder that holds bin/llvm-config\n\
             for another LLVM: set default-features = false and enable one of llvm18-1 to llvm22-1"
        )
    })?;
    compile_shim(&llvm_config)
}

fn selected_version() -> Result<u32, String> {
    let is_selected =
        |version: &u32| env::var_os(format!("CARGO_FEATURE_LLVM{version}_1")).is_some();
    let selected: Vec<u32> = SUPPORTED_VERSIONS.into_iter().filter(is_selected).collect();
    match selected[..] {
        [version] => Ok(version),
        _ => Err(format!(
            "ir-harness needs exactly one of the features llvm18-1 to llvm22-1, but the versions selected are {selected:?}\n\
             llvm22-1 is the default: to choose another, also set default-features = false"
        )),
    }
}

fn compile_shim(llvm_config: &str) -> Result<(), String> {
    let ask = |question: &str| match Command::new(llvm_config).arg(question).output() {
        Ok(answer) => Ok(String::from_utf8_lossy(&answer.stdout).trim().to_owned()),
        Err(error) => Err(format!("cannot run {llvm_config}: {error}")),
    };
    println!("cargo::rustc-env=IR_HARNESS_LLVM_BIN_DIR={}", ask("--bindir")?);
    let cxxflags = ask("--cxxflags")?;
    let abi_flags = cxxflags
        .split_whitespace()
        .filter(|flag| ["-D", "-std", "-f"].iter().any(|prefix| flag.starts_with(prefix)));
    let mut build = cc::Build::new();
    // LLVM's headers are mostly inline code, which is slow unoptimised, whatever the profile.
    build.cpp(true).opt_level(2).debug(false).warnings(false).flags(abi_flags);
    build.flag("-isystem").flag(ask("--includedir")?);
    build.include(".").include(BOUNDARY).files(translation_units());
    build.try_compile("ir_harness_shim").map_err(|error| {
        format!(
            "ir-harness could not compile its C++ shim\n\
             it needs a C++17 compiler: apt-get install g++, or set CXX to yours\n\
             {error}"
        )
    })
}

/// Two units, of about equal cost. Parsing LLVM's headers is most of the work, so more units would
/// repeat it, and one would leave a core idle while the library waits.
fn translation_units() -> [PathBuf; 2] {
    let folders = entries(Path::new(BOUNDARY)).into_iter().filter(|path| path.is_dir());
    let (with_passes, others): (Vec<_>, Vec<_>) =
        folders.partition(|folder| USE_PASS_HEADERS.iter().any(|name| folder.ends_with(name)));
    [translation_unit("passes.cpp", &with_passes), translation_unit("ir.cpp", &others)]
}

/// A unit ends with the prototypes that its folders' Rust files declare, so the C++ compiler
/// rejects a function on which the two sides disagree.
fn translation_unit(name: &str, folders: &[PathBuf]) -> PathBuf {
    let (mut includes, mut shared) = (String::new(), signatures::Translation::default());
    for file in folders.iter().flat_map(|folder| entries(folder)) {
        match file.extension().and_then(OsStr::to_str) {
            Some("cpp") => includes += &format!("#include \"{}\"\n", file.display()),
            Some("rs") => shared.add(&file),
            _ => {}
        }
    }
    let unit = PathBuf::from(env::var_os("OUT_DIR").expect("cargo sets OUT_DIR")).join(name);
    fs::write(&unit, shared.enums + &includes + &shared.checks).expect("OUT_DIR is writable");
    unit
}

fn entries(folder: &Path) -> Vec<PathBuf> {
    let listing = fs::read_dir(folder).expect("the crate's sources are readable");
    let mut paths: Vec<PathBuf> = listing.flatten().map(|entry| entry.path()).collect();
    paths.sort();
    paths
}
