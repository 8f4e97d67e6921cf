//! Rewrites the checks of `opt | FileCheck` lines from what `opt` prints, in the layout of LLVM's
//! `update_test_checks.py`, so that either can take over from the other.

mod change;
mod checks;
mod coverage;
mod layout;
mod module;
mod names;
mod options;
mod ownership;
mod pattern;
mod rewrite;
mod source;
mod stripped;
mod tighten;

use std::collections::BTreeSet;
use std::fs;
use std::time::Instant;

use self::change::{Change, unchanged_text};
use self::module::Module;
use self::ownership::{has_checks, is_handwritten, kept_prefixes, prefixes_of};
use self::rewrite::{SCRIPT, Target, rewrite};
use self::source::Source;
use super::outcome::Outcome;
use super::pass_check::check_runs;
use super::script::Script;
use super::watch::{CheckedOutput, Outputs, Watch};
use super::worker::{File, Worker};
use crate::{Error, Result, write_file};

/// The new note, if the file has changed. Or why it is left alone.
type Attempt = Result<Option<String>, String>;

impl Worker<'_> {
    /// Gives a note on what it did. A file changes only if it passes afterwards.
    ///
    /// Checks that a person wrote are replaced only if they fail, or if the file `is_named` alone.
    pub(super) fn update(&mut self, file: &mut File, is_named: bool) -> Result<Option<String>> {
        let source = Source::new(&file.script.bytes);
        let generator = source.generator().map(|(script, _)| script);
        let is_ours = generator.is_some_and(|script| script.ends_with(SCRIPT));
        let passes = !is_ours && self.run(file, &mut Watch::Nothing).is_ok();
        if passes && !is_named {
            return Ok(None);
        }
        let attempt = match (generator, self.outputs_of(file)) {
            (Some(script), _) if !is_ours => Err(format!("its checks are those of {script}")),
            (_, Err(reason)) => Err(reason.to_owned()),
            (_, Ok(outputs)) => {
                let kept = kept_prefixes(&source, &file.script.bytes, &outputs.checked);
                let mut replace = |kept| self.replace_checks(file, &source, &outputs, kept);
                match replace(&kept)? {
                    Ok(None) | Err(_) if is_named && !is_ours && !kept.is_empty() => {
                        replace(&BTreeSet::new())?
                    }
                    Err(reason) if !is_ours && !kept.is_empty() => Err(format!(
                        "{reason}\nto replace the passing checks of {} too, update this file alone",
                        listed(kept)
                    )),
                    attempt => attempt,
                }
            }
        };
        Ok(attempt.unwrap_or_else(|reason| Some(format!("not updated: {reason}"))))
    }

    fn outputs_of(&mut self, file: &File) -> Result<Outputs, &'static str> {
        let mut watch = Watch::Outputs(Box::new(Outputs::of_file(&file.test.path)));
        if self.run(file, &mut watch).is_err() {
            return Err("it fails in a command or a check that an update does not write");
        }
        let Watch::Outputs(outputs) = watch else { unreachable!("a watch keeps its kind") };
        if outputs.checked.is_empty() || !file.test.path.ends_with(".ll") {
            return Err("it is no `.ll` file in which `opt -S` pipes a module into `FileCheck %s`");
        }
        Ok(*outputs)
    }

    /// Those of all prefixes but the `kept` ones.
    fn replace_checks(
        &mut self,
        file: &mut File,
        source: &Source,
        outputs: &Outputs,
        kept: &BTreeSet<&str>,
    ) -> Result<Attempt> {
        let owned = || prefixes_of(&outputs.checked).filter(|prefix| !kept.contains(prefix));
        if let Some(shared) = owned().find(|it| outputs.other_prefixes.iter().any(|own| own == it))
        {
            return Ok(Err(format!(
                "the prefix `{shared}` also checks something other than a module from `opt`"
            )));
        }
        let deadline = Instant::now() + self.suite.time_for_a_file();
        let bytes = match new_text(&file.script, source, &outputs.checked, kept, deadline) {
            Ok(bytes) if bytes == file.script.bytes => return Ok(Ok(None)),
            Ok(bytes) => bytes,
            Err(reason) => return Ok(Err(reason.to_string())),
        };
        let replaced = owned().filter(|it| is_handwritten(source, it) && has_checks(source, it));
        let note = match listed(replaced) {
            none if none.is_empty() => "updated".to_owned(),
            prefixes => format!("updated, in place of the handwritten checks of {prefixes}"),
        };
        Ok(self.save_if_it_passes(file, bytes)?.map(|()| Some(note)))
    }

    fn save_if_it_passes(&mut self, file: &mut File, bytes: Vec<u8>) -> Result<Result<(), String>> {
        let path = file.test.path.clone();
        if fs::read(&path)? != file.script.bytes {
            return Ok(Err("it was changed while it ran".to_owned()));
        }
        if let Err(error) = write_file(&path, &bytes) {
            return Ok(Err(error.to_string()));
        }
        let old = std::mem::replace(&mut file.script.bytes, bytes);
        let Err(reason) = self.try_new_checks(file) else { return Ok(Ok(())) };
        write_file(&path, &old)
            .map_err(|error| Error::new(format!("cannot restore {path}: {error}")))?;
        file.script.bytes = old;
        Ok(Err(reason))
    }

    fn try_new_checks(&mut self, file: &File) -> Result<(), String> {
        let suite = self.suite;
        let mut watch = suite.check.as_ref().map_or(Watch::Nothing, |_| Watch::Passes(Vec::new()));
        self.run(file, &mut watch).map_err(|failure| {
            let failure = failure.to_string();
            let cause = failure.lines().find(|it| it.contains("error:")).or(failure.lines().next());
            format!("the new checks would fail: {}", cause.unwrap_or_default())
        })?;
        let (Watch::Passes(runs), Some(check)) = (watch, &suite.check) else { return Ok(()) };
        check_runs(&runs, check, suite, &file.script, &mut Outcome::default())
            .map_err(|fault| format!("the new checks would record a fault\n{fault}"))
    }
}

fn new_text(
    script: &Script,
    source: &Source,
    outputs: &[CheckedOutput],
    kept: &BTreeSet<&str>,
    deadline: Instant,
) -> Result<Vec<u8>> {
    let mut lines = Vec::new();
    for output in outputs {
        let owned = output.prefixes.iter().filter(|prefix| !kept.contains(prefix.as_str()));
        let prefixes = Vec::from_iter(owned.cloned());
        if !prefixes.is_empty() {
            lines.push((output, prefixes, unchanged_text(output, script, deadline)?));
        }
    }
    let targets = Vec::from_iter(lines.iter().map(|(output, prefixes, unchanged)| {
        let change =
            Change { before: Module::parse(unchanged), after: Module::parse(&output.text) };
        Target { output, prefixes: prefixes.clone(), unchanged, change }
    }));
    if targets.is_empty() { Ok(script.bytes.clone()) } else { rewrite(source, &targets, kept) }
}

fn listed<'a>(prefixes: impl IntoIterator<Item = &'a str>) -> String {
    Vec::from_iter(prefixes.into_iter().map(|prefix| format!("`{prefix}`"))).join(", ")
}

/// Keeps other workers from a file while it is updated, under whatever name they know it.
pub struct Turn(fs::File);

impl Turn {
    pub fn take(path: &str) -> Option<Turn> {
        fs::File::open(path).ok().filter(|file| file.lock().is_ok()).map(Turn)
    }
}

impl Drop for Turn {
    /// Closing would not do, as a host may have inherited the file.
    fn drop(&mut self) {
        let _ = self.0.unlock();
    }
}
