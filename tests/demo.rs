//! The demo that the README starts with.
#![cfg(feature = "llvm22-1")]

mod common;

use common::{assert_contains, llvm_tool, own_program, stdout_of};

#[test]
fn it_shows_a_loop_the_missed_exit_its_fix_and_a_miscompile() {
    // `cargo test` builds the examples, unless it is told to build one target only.
    let test = std::env::current_exe().unwrap();
    let printed =
        stdout_of(&mut own_program(test.ancestors().nth(2).unwrap().join("examples/demo")));
    for part in
        ["{%matrix,+,", "trip count", "is skipped", "31 entries, 26 exits", "32 entries, 32 exits"]
    {
        assert_contains(&printed, part);
    }
    // A later release of LLVM 22 may mend the miscompile.
    let flags = ["-O2", "-S", "-emit-llvm", "-o", "-", "examples/demo/driver.cpp"];
    if stdout_of(llvm_tool("clang++").args(flags)).contains("store volatile") {
        assert_contains(&printed, "this LLVM has mended that");
    } else {
        let (found, reduced) = printed.split_once("The same fault, reduced").unwrap();
        assert_contains(
            found,
            "`DSEPass`, in the pipeline `default<O2>`, changed what `@restart` does",
        );
        assert_contains(reduced, "store volatile i8");
        assert!(reduced.lines().count() < 16, "{reduced}");
    }
}
