//! Suites with a `lit.cfg`. It is Python, and so are the patterns of its substitutions, so LLVM's
//! lit evaluates it once and says what each test is to run.

mod location;

use std::ffi::OsStr;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::rc::Rc;
use std::time::Duration;

pub use self::location::{Location, is_configuration};
use super::Suite;
use super::discovery::{Found, Test};
use super::plan::{Plan, Steps};
use crate::llvm::process::built_targets;
use crate::{Error, Result, llvm_bin_dir};

/// What its configuration says of one test.
pub struct Setup {
    /// Where its commands start. Without one, that is an empty folder.
    pub folder: Option<PathBuf>,
    /// All of its variables.
    pub environment: Rc<Variables>,
    pub uses_bash: bool,
    /// Whether a pipeline fails with any of its commands, or only with the last.
    pub pipefail: bool,
    /// Or why lit calls it unresolved.
    pub plan: Result<Plan, String>,
    /// The name of a format that only lit itself can run.
    pub foreign_format: Option<String>,
}

pub type Variables = Vec<(String, String)>;

type Answer = (String, Vec<(String, String)>, u32, Vec<Variables>, Vec<AnsweredTest>);
type AnsweredTest = (String, String, String, u32, bool, bool, AnsweredPlan);
type AnsweredPlan = (u32, String, Vec<(u32, String)>, bool, u32);

/// `only` spares the work for all tests but the one of that name.
pub fn evaluate(suite: &Suite, location: &Location, only: Option<&str>) -> Result<Found> {
    let answer = tempfile::NamedTempFile::new()?;
    let mut python = Command::new("python3");
    python.args(["-B", "-c", include_str!("describe.py")]).stdin(Stdio::null());
    let mut give = |key: &str, value: &dyn AsRef<OsStr>| _ = python.arg(key).arg(value);
    give("answer", &answer.path());
    give("path", &location.input);
    only.iter().for_each(|name| give("only", name));
    lit_package().iter().for_each(|folder| give("lit", folder));
    suite.parameters.iter().for_each(|parameter| give("parameter", parameter));
    suite.added_features.iter().for_each(|name| give("feature", name));
    for (name, text) in &suite.substitutions {
        give("substitute", name);
        give("with", text);
    }
    if let Some(folder) = &location.unconfigured_root {
        give("stand-in", folder);
        give("tools", &llvm_bin_dir());
        suite.features.names().iter().for_each(|name| give("default-feature", name));
        built_targets().split_whitespace().for_each(|name| give("target", &name));
    }

    let file = location.configuration.display();
    let output = python.output().map_err(|error| {
        Error::new(format!("{file} is Python, but `python3` cannot be started: {error}"))
    })?;
    let printed = String::from_utf8_lossy(&output.stderr);
    let Ok(answer) = borsh::from_slice::<Answer>(&fs::read(answer.path())?) else {
        bail!("lit cannot evaluate {file}\n{}{}", printed.trim_end(), location.advice());
    };
    eprint!("{printed}");
    let (root, other_roots, seconds, environments, tests) = answer;
    let environments: Vec<_> = environments.into_iter().map(Rc::new).collect();
    Ok(Found {
        root: root.into(),
        other_roots: other_roots
            .into_iter()
            .map(|(path, name)| (path.into(), name.into()))
            .collect(),
        tests: tests.into_iter().map(|test| test_from(test, &environments)).collect(),
        timeout: (seconds > 0).then(|| Duration::from_secs(seconds.into())),
        is_configured: true,
    })
}

fn test_from(answered: AnsweredTest, environments: &[Rc<Variables>]) -> Test {
    const RUNS: u32 = 0;
    const SKIPPED: u32 = 1;
    const REFUSED: u32 = 3;
    let (name, path, folder, environment, uses_bash, pipefail, plan) = answered;
    let (kind, reason, commands, is_expected_to_fail, retries) = plan;
    let commands = commands.into_iter().map(|(line, text)| (line as usize, text)).collect();
    let setup = Setup {
        folder: (!folder.is_empty()).then(|| folder.into()),
        environment: environments[environment as usize].clone(),
        uses_bash,
        pipefail,
        foreign_format: (kind == REFUSED).then(|| reason.clone()),
        plan: match kind {
            RUNS => Ok(Plan::Run(Steps { commands, is_expected_to_fail, retries })),
            SKIPPED => Ok(Plan::Skip(reason)),
            _ => Err(reason),
        },
    };
    Test { name, path, setup: Some(setup) }
}

/// Where Debian, or a build from source, keeps the lit of this LLVM. Else Python must know one.
fn lit_package() -> Option<PathBuf> {
    let places = ["../utils/lit", "../build/utils/lit", "../../llvm/utils/lit"];
    let has_lit = |folder: &PathBuf| Path::is_file(&folder.join("lit/main.py"));
    places.map(|place| llvm_bin_dir().join(place)).into_iter().find(has_lit)
}
