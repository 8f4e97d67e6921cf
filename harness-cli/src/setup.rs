//! What files' `RUN:` lines add to the command line.
//!
//! LLVM's options belong to a process, so lines that differ in them cannot share workers.

use std::collections::BTreeMap;
use std::io::{Write, stderr};
use std::path::{Path, PathBuf};

use ir_harness::lit::OptCall;
use ir_harness::prelude::*;

use crate::file_flags::FileFlags;
use crate::trial::TrialFlags;

/// The `RUN:` lines that agree in their plugins, options and flags for the check.
pub struct Setup {
    /// Those of the command line, with those of the lines.
    pub flags: TrialFlags,
    /// The lines' own, as a command line has them.
    pub words: Vec<String>,
    /// Empty if the command line names the pipeline.
    pub runs: BTreeMap<PathBuf, Vec<Run>>,
}

/// A pipeline, and what it needs besides the flags of its setup.
#[derive(Clone, Default)]
pub struct Run {
    pub pipeline: String,
    pub plugins: Vec<String>,
    pub alias_pipeline: Option<String>,
    /// The line, for its target.
    pub call: Option<OptCall>,
}

impl Run {
    pub fn of(call: &OptCall) -> Run {
        Run {
            pipeline: call.pipeline().name(),
            plugins: call.plugins(),
            alias_pipeline: call.alias_pipeline(),
            call: Some(call.clone()),
        }
    }
}

impl Setup {
    /// That of the command line alone.
    pub fn plain(flags: &TrialFlags) -> Setup {
        Setup { flags: flags.clone(), words: Vec::new(), runs: BTreeMap::new() }
    }

    /// In the order of the files, and at least one. A file with no pipeline is left out.
    pub fn all_in(files: &[PathBuf], flags: &TrialFlags) -> Result<Vec<Setup>> {
        let (mut setups, mut left_out) = (Vec::<Setup>::new(), Vec::new());
        for file in files {
            let calls = calls_in(file).map_err(|error| left_out.push(error)).unwrap_or_default();
            let own = FileFlags::of(file);
            for call in calls {
                let new = Setup::following(&call, own.as_ref(), flags);
                let known = setups.iter().position(|it| it.words == new.words);
                let index = known.unwrap_or(setups.len());
                setups.extend(known.is_none().then_some(new));
                setups[index].runs.entry(file.clone()).or_default().push(Run::of(&call));
            }
        }
        let count = left_out.len();
        match left_out.into_iter().next() {
            Some(reason) if setups.is_empty() => return Err(reason),
            Some(reason) => {
                let total = files.len();
                _ = writeln!(stderr(), "warning: left out {count} of {total} files: {reason}");
            }
            None => {}
        }
        Ok(setups)
    }

    fn following(call: &OptCall, own: Option<&FileFlags>, flags: &TrialFlags) -> Setup {
        let Setup { mut flags, mut words, runs } = Setup::plain(flags);
        let options = call.llvm_options(!flags.pass_flags.plugins().is_empty());
        words.extend(call.plugins().iter().map(|it| format!("-load-pass-plugin={it}")));
        words.extend_from_slice(&options);
        flags.pass_flags.llvm_option.splice(..0, options);
        if let Some(own) = own {
            words.extend(own.check_flags.words().into_iter().chain(own.hook_flags.words()));
            words.extend(own.timeout.map(|limit| format!("--timeout={}", limit.as_secs_f64())));
            flags.check_flags.add(&own.check_flags);
            flags.pass_flags.timeout = flags.pass_flags.timeout.or(own.timeout);
            if flags.hook_flags.names().is_none() {
                flags.hook_flags = own.hook_flags.clone();
            }
        }
        Setup { flags, words, runs }
    }

    /// Those that the lines name, which are the same in each.
    pub fn own_plugins(&self) -> &[String] {
        self.runs.values().flatten().next().map_or(&[], |run| &run.plugins)
    }

    /// Tells the saved cases of one pipeline from those of another.
    pub fn name(&self) -> String {
        let passes = self.flags.passes.as_deref().unwrap_or("RUN lines");
        let hooks = self.flags.hook_flags.names().into_iter().flat_map(<[&str; 2]>::from);
        let words = self.words.iter().map(String::as_str);
        let aliasing = self.flags.aa_pipeline.as_deref();
        [passes].into_iter().chain(aliasing).chain(hooks).chain(words).collect::<Vec<_>>().join(" ")
    }
}

/// At least one.
pub fn calls_in(file: &Path) -> Result<Vec<OptCall>> {
    let calls = OptCall::all_in(file)?;
    if calls.is_empty() {
        let file = file.display();
        return Err(Error::new(format!(
            "{file} has no `RUN: opt` line; name a pipeline with --passes"
        )));
    }
    Ok(calls)
}
