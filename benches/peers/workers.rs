//! What it costs to contain a test, and a case.

use std::env;
use std::num::NonZero;
use std::process::Command;
use std::time::Duration;

use ir_harness::prelude::*;

use super::{scratch, side_by_side, time};
use crate::common::stdout_of;

const TESTS: u32 = 500;
const CASES: u32 = 3000;

fn cargo(words: &[&str]) -> Command {
    let mut command = Command::new(env!("CARGO"));
    command.args(words).current_dir(env!("CARGO_MANIFEST_DIR"));
    command
}

pub fn compare_tests() -> Result {
    let profile = if cfg!(debug_assertions) { "dev" } else { "release" };
    let mut list = cargo(&["nextest", "list", "--test", "many", "--cargo-profile", profile]);
    let listing = stdout_of(list.args(["--list-type=binaries-only", "--message-format=json"]));
    let program = listing.split("\"binary-path\":\"").nth(1).and_then(|it| it.split('"').next());
    let program = program.expect("nextest names the program");

    let mut ours = || {
        let total = time(1, || {
            stdout_of(Command::new(program).args(["--quiet", "contained::"]));
            Ok(())
        });
        Ok(total? / TESTS)
    };
    // Its own figure, which leaves out cargo and the listing of the tests.
    let mut nextest = || {
        let mut run = cargo(&["nextest", "run", "--test", "many", "--cargo-profile", profile]);
        let report = run.args(["--status-level=none", "--color=never", "plain::"]).output()?.stderr;
        let report = String::from_utf8(report)?;
        assert!(report.contains(&format!("{TESTS} passed")), "{report}");
        let seconds = report.split("Summary [").nth(1).and_then(|it| it.split('s').next());
        Ok(Duration::from_secs_f64(seconds.unwrap_or_default().trim().parse()?) / TESTS)
    };
    side_by_side("one small test, contained", 5, &mut ours, "nextest", &mut nextest)
}

pub fn compare_cases() -> Result {
    let (strategy, work) = (shapes(), |world: &IrWorld, shape: Shape| {
        shape.build(world);
        world.run("simplifycfg").map(drop)
    });
    let fuzz = Fuzz::new(strategy).cases(CASES.into()).threads(NonZero::<usize>::MIN);
    let each = || Ok::<_, Error>(time(1, || fuzz.run(work))? / CASES);
    let file = scratch("case-time");
    if env::var_os("IR_HARNESS_IN_PROCESS").is_some() {
        return Ok(std::fs::write(file, each()?.as_nanos().to_string())?);
    }
    let mut in_process = || {
        let mut again = Command::new(env::current_exe()?);
        stdout_of(again.arg("cases").env("IR_HARNESS_IN_PROCESS", "1"));
        Ok(Duration::from_nanos(std::fs::read_to_string(&file)?.parse()?))
    };
    side_by_side("one case, in a worker", 7, &mut || each(), "with no worker", &mut in_process)
}
