//! The demo that the README starts with.
#![cfg(feature = "llvm22-1")]

mod common;

use common::{assert_contains, own_program, stdout_of};

#[test]
fn it_shows_a_loop_the_missed_exit_and_the_fix() {
    // `cargo test` builds the examples, unless it is told to build one target only.
    let test = std::env::current_exe().unwrap();
    let printed =
        stdout_of(&mut own_program(test.ancestors().nth(2).unwrap().join("examples/demo")));
    for part in
        ["{%matrix,+,", "trip count", "is skipped", "31 entries, 26 exits", "32 entries, 32 exits"]
    {
        assert_contains(&printed, part);
    }
}
