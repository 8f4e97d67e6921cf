//! Builds a plugin from one source file. A project with its own build system needs only the path.

use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::process::Command;

/// The library is kept beside the test program, and built again when its source is newer.
pub fn build(source: &str) -> PathBuf {
    let source = Path::new(env!("CARGO_MANIFEST_DIR")).join(source);
    let library = std::env::current_exe().unwrap().with_file_name(source.file_name().unwrap());
    let library = library.with_extension(format!("llvm{}.so", ir_harness::LLVM_MAJOR));
    // Tests run side by side, and under nextest in several processes.
    let lock = File::create(library.with_extension("lock")).unwrap();
    lock.lock().unwrap();
    let modified = |path: &Path| fs::metadata(path).and_then(|file| file.modified()).ok();
    if modified(&library) < modified(&source) {
        let flags = Command::new(ir_harness::llvm_bin_dir().join("llvm-config"))
            .arg("--cxxflags")
            .output()
            .unwrap();
        let mut compiler = Command::new("c++");
        compiler.args(String::from_utf8_lossy(&flags.stdout).split_whitespace());
        let status = compiler
            .args(["-shared", "-fPIC", "-w", "-o"])
            .args([&library, &source])
            .status()
            .unwrap();
        assert!(status.success(), "{} does not compile", source.display());
    }
    library
}
