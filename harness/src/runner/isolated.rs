//! Runs one test in a process of its own, by starting the test program again for that test alone.

use std::env;
use std::fs::{self, File};
use std::process::{self, Command, Stdio};

use wait_timeout::ChildExt;

use super::caught::Stop;
use super::test::Test;
use crate::llvm::process::set_options;
use crate::pass::capture_printed_output;
use crate::{Error, Result, artifacts};

/// Names the file to which the child writes its verdict. Its exit status would not do, because
/// libtest inverts it under `#[should_panic]`.
const VERDICT_FILE: &str = "IR_HARNESS_VERDICT_FILE";
const PASSED: &str = "passed";

pub(super) fn run(test: &Test, body: impl FnOnce() -> Result<(), Stop>) -> Result<(), Stop> {
    let Some(verdict_file) = env::var_os(VERDICT_FILE) else {
        return supervise(test).map_err(|error| Stop::Failed(Error::new(error.to_string())));
    };
    capture_printed_output();
    let options: Vec<String> = test.llvm_options.iter().map(|option| option.to_string()).collect();
    let verdict = set_options(&options).and_then(|()| body().map_err(|stop| stop.message()));
    let written = fs::write(
        verdict_file,
        verdict.map_or_else(|message| format!("failed\n{message}"), |()| PASSED.to_owned()),
    );
    process::exit(written.is_err().into())
}

fn supervise(test: &Test) -> Result {
    let (name, folder) = (artifacts::test_name(), tempfile::tempdir()?);
    let (verdict_file, output_file) = (folder.path().join("verdict"), folder.path().join("output"));
    let output = File::create(&output_file)?;
    let mut child = Command::new(env::current_exe()?)
        .args(["--exact", "--include-ignored", "--nocapture", "--quiet", &name])
        .env(VERDICT_FILE, &verdict_file)
        .stdin(Stdio::null())
        .stdout(output.try_clone()?)
        .stderr(output)
        .spawn()?;
    let status = child.wait_timeout(test.time_limit)?;
    if status.is_none() {
        child.kill()?;
        child.wait()?;
    }
    let output = String::from_utf8_lossy(&fs::read(output_file)?).into_owned();
    eprint!("{}", output.trim_start().trim_start_matches("running 1 test\n"));

    let Some(status) = status else {
        bail!(
            "the test was stopped after {:?}\nif it needs longer, raise `time_limit` in `#[ir_test]`",
            test.time_limit
        );
    };
    let verdict = fs::read_to_string(verdict_file).unwrap_or_default();
    match verdict.strip_prefix("failed\n") {
        Some(message) => bail!("{message}"),
        None if verdict == PASSED && status.success() => Ok(()),
        None if output.contains("running 0 tests") => {
            bail!(
                "an isolated test is found again by its thread's name, and no test is called `{name}`"
            )
        }
        None if verdict == PASSED => {
            bail!("the test passed, and then its process ended with {status}")
        }
        None => bail!("the test's process ended before the test did, with {status}"),
    }
}
