use std::fs;
use std::path::Path;
use std::time::Duration;

use ir_harness::prelude::*;

use super::{Peer, scratch, side_by_side, source, time};
use crate::common::{llvm_tool, stdout_of};

pub fn compare() -> Result {
    let (peer, file) = (Peer::build("escape_enumerator")?, scratch("hooks.ll"));
    let run = |work: &str, repetitions| {
        side_by_side(
            work,
            7,
            &mut || transform(&file, repetitions),
            "EscapeEnumerator",
            &mut || peer.time(repetitions, &[&file]),
        )
    };
    for calls in [10, 1000, 100_000] {
        fs::write(
            &file,
            format!(
                "declare void @g(i32)\ndefine void @f() {{\n{}ret void\n}}",
                "call void @g(i32 1)\n".repeat(calls)
            ),
        )?;
        run(&format!("EhCleanup on {calls} calls"), (20_000 / calls as u32).max(1))?;
    }
    for level in ["-O0", "-O2"] {
        stdout_of(
            llvm_tool("clang++")
                .args([level, "-S", "-emit-llvm", "-o"])
                .args([&file, &source("large_module.cpp")]),
        );
        run(&format!("EhCleanup on real C++ at {level}"), 6)?;
    }
    Ok(())
}

fn transform(file: &Path, repetitions: u32) -> Result<Duration> {
    let mut total = Duration::ZERO;
    // The first is a warm-up, as for the peer.
    for repetition in 0..=repetitions {
        let world = IrWorld::new();
        world.load(file)?;
        settle_heap();
        total += time(1, || EhCleanup::new("enter", "leave").apply(&world).map(drop))?
            * repetition.min(1);
    }
    Ok(total / repetitions)
}

/// glibc merges freed chunks at the next large request, so the transform would pay for the parser's.
fn settle_heap() {
    drop(std::hint::black_box(Vec::<u8>::with_capacity(4096)));
}
