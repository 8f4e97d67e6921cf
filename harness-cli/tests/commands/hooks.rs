//! The `instrument` and `balance` commands.

use std::fs;
use std::path::Path;
use std::process::Command;

use ir_harness::prelude::*;
use tempfile::tempdir;

use crate::common::{assert_contains, stdout_of};
use crate::{failure_of, ir_harness};

const THROWS: &str = "declare void @g()\ndefine void @f() {\n  call void @g()\n  ret void\n}\n";

fn program(name: &str, file: &Path) -> Command {
    let mut command = ir_harness(name);
    command.arg(file).args(["--entry", "enter", "--exit", "leave"]);
    command
}

#[rstest]
#[case::text(THROWS, "résumé out.ll", "1 of 1")]
#[case::bitcode(THROWS, "out.bc", "1 of 1")]
#[case::nothing_to_instrument("define void @f() naked { unreachable }", "out.ll", "0 of 0")]
fn what_is_instrumented_balances(
    #[case] text: &str,
    #[case] name: &str,
    #[case] count: &str,
) -> Result {
    let folder = tempdir()?;
    let (input, output) = (folder.path().join("in.ll"), folder.path().join(name));
    fs::write(&input, text)?;
    assert_contains(failure_of(&mut program("balance", &input), 3), "nothing to check");
    stdout_of(program("instrument", &input).arg("--return-address").arg("-o").arg(&output));
    assert_eq!(fs::read(&output)?.starts_with(b"BC"), name.ends_with(".bc"));
    assert_contains(stdout_of(&mut program("balance", &output)), count);
    Ok(())
}

#[test]
fn balance_prints_the_path() -> Result {
    let folder = tempdir()?;
    let input = folder.path().join("in.ll");
    fs::write(&input, THROWS.replace("@g", "@enter"))?;
    assert_contains(failure_of(&mut program("balance", &input), 1), "%0  calls `@enter`");
    Ok(())
}

#[test]
fn nested_pairs_pass_only_if_asked_for() -> Result {
    let folder = tempdir()?;
    let input = folder.path().join("in.ll");
    let [enter, leave] = ["call void @enter()\n", "call void @leave()\n"].map(|it| it.repeat(2));
    let declarations = "declare void @enter()\ndeclare void @leave()";
    fs::write(&input, format!("{declarations}\ndefine void @f() {{ {enter}{leave} ret void }}"))?;
    assert_contains(failure_of(&mut program("balance", &input), 1), "`--nested`");
    assert_contains(stdout_of(program("balance", &input).arg("--nested")), "1 of 1");
    Ok(())
}

#[rstest]
#[case::no_ir("hello", 2, "in.ll:1")]
#[case::refused(&THROWS.replace("@g", "@leave"), 1, "cannot instrument `@f`")]
fn bad_input_leaves_the_output_untouched(
    #[case] text: &str,
    #[case] status: i32,
    #[case] reason: &str,
) -> Result {
    let folder = tempdir()?;
    let (input, output) = (folder.path().join("in.ll"), folder.path().join("out.ll"));
    fs::write(&input, text)?;
    fs::write(&output, "before")?;
    assert_contains(
        failure_of(program("instrument", &input).arg("-o").arg(&output), status),
        reason,
    );
    assert_eq!(fs::read_to_string(output)?, "before");
    Ok(())
}

#[test]
fn a_failed_write_leaves_the_old_output() -> Result {
    let folder = tempdir()?;
    let [input, output] = ["in.ll", "out.ll"].map(|name| folder.path().join(name));
    fs::write(&input, THROWS)?;
    fs::write(&output, "old")?;
    let instrument = program("instrument", &input);
    let mut with_a_full_disk = Command::new("bash");
    with_a_full_disk.args(["-c", r#"ulimit -f 0; trap '' XFSZ; exec "$@""#, "-"]);
    with_a_full_disk.arg(instrument.get_program()).args(instrument.get_args());
    assert_contains(failure_of(with_a_full_disk.arg("-o").arg(&output), 2), "cannot write");
    assert_eq!(fs::read_to_string(output)?, "old");
    Ok(())
}
