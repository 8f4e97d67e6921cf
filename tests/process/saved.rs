use std::fs;
use std::os::unix::fs::{PermissionsExt, symlink};
use std::path::Path;
use std::process::Command;

use ir_harness::prelude::*;
use ir_harness::process::{Settings, Workers};

use crate::common::{assert_contains, error_of};

/// Saves a case that is different for each seed, and that no other seed's run fails on.
fn save(file: &Path, seed: u64) -> String {
    let cases = || Fuzz::new(0..u64::MAX).cases(1).seed(seed);
    let tally = cases().tally(|_, n| ir_harness::runner::label_case(&n.to_string())).unwrap();
    let first: u64 = tally.iter().next().unwrap().0.parse().unwrap();
    error_of(cases().saved_in(file).run(|_, n| assert_ne!(n, first)))
}

fn count(file: &Path) -> usize {
    fs::read_to_string(file).unwrap().lines().filter(|line| line.starts_with("seed ")).count()
}

#[ir_test]
fn runs_at_once_lose_no_case() -> Result {
    let folder = tempfile::tempdir()?;
    let file = folder.path().join("cases.txt");
    let workers = Workers::new(&Settings::default(), |seed: u64| Ok(save(&file, seed)));
    let mut workers = workers.count(24.try_into()?);
    (0..24).try_for_each(|seed| workers.submit(&seed).map(drop))?;
    while let Some(job) = workers.wait() {
        assert_contains(job.reply?, "it is saved in");
    }
    assert_eq!(count(&file), 24);
    Ok(())
}

#[ir_test]
fn a_link_stays_a_link() -> Result {
    let folder = tempfile::tempdir()?;
    let (link, file) = (folder.path().join("link.txt"), folder.path().join("é a/cases.txt"));
    symlink("é a/cases.txt", &link)?;
    save(&link, 1);
    fs::set_permissions(&file, fs::Permissions::from_mode(0o640))?;
    save(&link, 2);
    assert!(link.is_symlink());
    assert_eq!((count(&file), fs::metadata(&file)?.permissions().mode() & 0o777), (2, 0o640));
    Ok(())
}

#[ir_test]
fn a_write_that_fails_leaves_the_file() -> Result {
    let folder = tempfile::tempdir()?;
    let file = folder.path().join("cases.txt");
    fs::write(&file, "format 1\nseed 1\n")?;
    // A limit on the size of files stands in for a full disk.
    let mut workers = Workers::new(&Settings::default(), |(): ()| {
        let id = format!("--pid={}", std::process::id());
        Command::new("prlimit").args([&id, "--fsize=4096"]).status()?;
        Ok(ir_harness::write_file(&file, "#".repeat(10_000))?)
    });
    assert!(workers.run(()).is_err());
    assert_eq!(fs::read_to_string(&file)?, "format 1\nseed 1\n");
    Ok(())
}

#[ir_test]
fn a_case_that_fits_no_parameter_is_an_error() -> Result {
    let folder = tempfile::tempdir()?;
    let file = folder.path().join("cases.txt");
    fs::write(&file, "format 1\nseed 5\nshape old v1 { }\n")?;
    let message = error_of(Fuzz::new(0..9).saved_in(&file).run(|_, _| ()));
    assert_contains(message, "has a shape for `old`, which fits none of the parameters `value`");
    Ok(())
}

#[test]
fn so_is_one_for_a_parameter_that_was_renamed() {
    let report = crate::run::report_of("renamed");
    assert_contains(report, "`shape`, which fits none of the parameters `_renamed`, `_n`");
}
