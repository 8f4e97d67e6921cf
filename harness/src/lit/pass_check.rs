//! Checks the pipelines that a file's lines have run, each on the input that it got.

use std::time::Instant;
use std::{env, fs};

use tempfile::NamedTempFile;

use super::outcome::{Outcome, Verdict};
use super::script::Script;
use super::shell::Environment;
use super::watch::PassRun;
use super::{OptCall, Suite};
use crate::artifacts::{self, quoted};
use crate::llvm::Source;
use crate::llvm::process::is_option;
use crate::oracle::{self, PassCheck};
use crate::process::{Server, add_options};
use crate::{Error, Result};

/// A fault is an error. What could not be decided leaves a note.
pub fn check_runs(
    runs: &[PassRun],
    check: &PassCheck,
    suite: &Suite,
    script: &Script,
    outcome: &mut Outcome,
) -> Result {
    let (deadline, mut faults) = (Instant::now() + suite.time_for_a_file(), Vec::new());
    for run in runs {
        let answer = |call: &OptCall, input: &[u8]| {
            let mut worker = Server::start(|()| {
                let found = check_one(run, call, input, check, suite, script);
                found.unwrap_or_else(|error| unchecked(&error.to_string()))
            })?;
            Ok::<_, Error>(match worker.ask(&(), Some(deadline)) {
                Ok(outcome) => outcome,
                Err(death) if death.cause.is_time_out() => unchecked("the file's time is up"),
                Err(death) => {
                    Outcome::failure(format!("the check of the pipeline {}", death.cause))
                }
            })
        };
        let Outcome { verdict, notes, functions } = match &run.call {
            Ok((call, input)) => answer(call, input)?,
            Err(reason) => unchecked(reason),
        };
        outcome.notes.extend(notes.iter().map(|note| format!("line {}: {note}", run.line)));
        outcome.functions = [0, 1, 2].map(|kind| outcome.functions[kind] + functions[kind]);
        if let Verdict::Failed(fault) = verdict {
            let problem = format!("the file passes, but this line's pipeline is wrong\n{fault}");
            faults.push(script.blame_line(run.line, Error::new(problem)).to_string());
        }
    }
    if faults.is_empty() { Ok(()) } else { Err(Error::fault(faults.join("\n\n"))) }
}

fn unchecked(reason: &str) -> Outcome {
    let reason = reason.lines().next().unwrap_or_default();
    Outcome { notes: vec![format!("`opt` was not checked: {reason}")], ..Outcome::default() }
}

/// In a process of its own, since it sets LLVM's options.
fn check_one(
    run: &PassRun,
    call: &OptCall,
    input: &[u8],
    check: &PassCheck,
    suite: &Suite,
    script: &Script,
) -> Result<Outcome> {
    let opt = call.opt();
    // A pass finds its files where the line ran, but a fault's files must outlive that folder.
    artifacts::keep_folder();
    env::set_current_dir(&run.folder)?;
    let world = opt.world(suite, &run.environment)?;

    let (mut known, of_the_tool): (Vec<_>, Vec<_>) =
        opt.options.iter().cloned().partition(|option| is_option(option));
    let Some(pipeline) = opt.pipeline() else {
        return Ok(match of_the_tool.first() {
            Some(flag) => unchecked(&format!("it has no `-passes`, and `{flag}` may be a pass")),
            None => Outcome::default(),
        });
    };
    let copies = bring_back_files(run, &mut known)?;
    add_options(&known)?;
    let name = if input == script.bytes { &script.path } else { "<the input of `opt`>" };
    opt.read(&world, Source { name, bytes: input })?;

    let check = if suite.runs_many_files { check.clone().quick() } else { check.clone() };
    let report = check.report(&world, pipeline)?;
    let undecided = report.functions.iter().filter_map(|(name, verdict)| match verdict {
        oracle::Verdict::Undecided(reason) => Some(format!("`@{name}` is undecided: {reason}")),
        _ => None,
    });
    let describe = |fault: &Error| {
        let text = with_variables(&fault.to_string(), &run.environment);
        copies.iter().fold(text, |text, (copy, name)| text.replace(&path_of(copy), name))
    };
    let faults: Vec<String> = report.faults.iter().map(describe).collect();
    Ok(Outcome {
        verdict: if faults.is_empty() {
            Verdict::Passed
        } else {
            Verdict::Failed(faults.join("\n\n"))
        },
        notes: undecided.chain(report.notes.iter().cloned()).collect(),
        functions: [report.passed(), report.failed(), report.undecided()],
    })
}

/// Points an option at a copy of what its file held, if a later line has changed or removed that.
/// Gives each copy with the name that it stands for.
fn bring_back_files<'r>(
    run: &'r PassRun,
    options: &mut [String],
) -> Result<Vec<(NamedTempFile, &'r str)>> {
    let mut copies = Vec::new();
    for option in options {
        let Some((flag, value)) = option.split_once('=') else { continue };
        let Some((name, bytes)) = run.files.get_key_value(value) else { continue };
        if !fs::read(name).is_ok_and(|now| now == *bytes) {
            let copy = NamedTempFile::new()?;
            fs::write(&copy, bytes)?;
            *option = format!("{flag}={}", path_of(&copy));
            copies.push((copy, name.as_str()));
        }
    }
    Ok(copies)
}

fn path_of(file: &NamedTempFile) -> String {
    file.path().display().to_string()
}

/// Gives the command that reproduces a fault the variables that the file has set.
fn with_variables(fault: &str, environment: &Environment) -> String {
    let assignments = environment.changes.iter().filter_map(|(name, value)| {
        Some(format!("{}={} ", name.display(), quoted(value.as_ref()?)))
    });
    fault.replace("to reproduce: ", &format!("to reproduce: {}", String::from_iter(assignments)))
}
