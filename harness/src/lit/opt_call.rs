use std::path::Path;

use super::condition::Features;
use super::host::Input;
use super::opt::{Opt, is_left_to_the_tool};
use super::paths::Paths;
use super::script::Script;
use super::shell::{self, Command};
use super::substitution::Substitutions;
use crate::llvm::process::is_option;
use crate::pass::Pipeline;
use crate::{IrWorld, Result};

/// A call of `opt`, in a `RUN:` line, that runs a pipeline on the line's own file.
///
/// ```
/// # use ir_harness::prelude::*;
/// # let world = &IrWorld::new();
/// use ir_harness::lit::OptCall;
///
/// # let folder = tempfile::tempdir()?;
/// # let file = folder.path().join("test.ll");
/// std::fs::write(&file, "; RUN: opt -passes=dce -S %s\ndefine void @f() { ret void }")?;
/// let calls = OptCall::all_in(&file)?;
/// let pipeline = calls[0].load(world)?;
/// world.check_pass(pipeline)?;
/// # Ok::<(), Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct OptCall {
    path: String,
    arguments: Vec<String>,
}

impl OptCall {
    /// Those of a file, but for any that is expected to fail, as in `not opt`.
    ///
    /// Flags that only report, such as `-stats`, are left out. So is a plugin or a flag that a
    /// substitution of the suite would name.
    pub fn all_in(path: impl AsRef<Path>) -> Result<Vec<OptCall>> {
        // As in lit, so that `%S` is a folder even for a bare file name.
        let path = std::path::absolute(path)?;
        let path = path.to_string_lossy();
        let script = Script::read(&path)?;
        let (features, paths) =
            (Features::of_this_llvm(), Paths::new(Path::new(&*path), &std::env::temp_dir()));
        let mut calls: Vec<OptCall> = Vec::new();
        for (number, line) in Substitutions::new(&[], &features).commands(&script)? {
            let line = paths.insert_into(&line);
            let pipelines =
                shell::parse(&line).map_err(|error| script.blame_line(number, error))?;
            for command in pipelines.iter().flat_map(|pipeline| &pipeline.commands) {
                let call = OptCall::of(command, &path);
                let is_new = |new: &OptCall| calls.iter().all(|old| old.arguments != new.arguments);
                calls.extend(call.filter(is_new));
            }
        }
        Ok(calls)
    }

    fn of(command: &Command, path: &str) -> Option<OptCall> {
        let (program, words) = command.words.split_first()?;
        let program = program.text.rsplit(['/', '%']).next()?;
        let is_opt = program == "opt" || program.strip_prefix("opt-")?.parse::<u32>().is_ok();
        let mut inputs = command.redirections.iter().filter(|(operator, _)| operator == "<");
        let reads_file =
            inputs.any(|(_, it)| it.text == path) || words.iter().any(|it| it.text == path);
        let words: Vec<String> = words.iter().map(|word| word.text.clone()).collect();
        OptCall::with_arguments(&words, path)
            .filter(|it| is_opt && reads_file && it.opt().pipeline().is_some())
    }

    /// It has none of the arguments that name `path` or an output, or that only report.
    pub(super) fn with_arguments(words: &[String], path: &str) -> Option<OptCall> {
        let (mut arguments, mut words) = (Vec::new(), words.iter().peekable());
        while let Some(word) = words.next() {
            let flag = word.trim_start_matches('-');
            let has_unknown_value = words.peek().is_some_and(|next| next.starts_with('%'));
            let only_reports = word.starts_with('-')
                && is_left_to_the_tool(flag)
                && !flag.starts_with("load-pass");
            if ["o", "load"].contains(&flag) || flag == "load-pass-plugin" && has_unknown_value {
                words.next();
            } else if word != path
                && !word.starts_with('%')
                && !word.contains("=%")
                && !only_reports
            {
                arguments.push(word.clone());
            }
        }
        Opt::parse(&arguments)?;
        Some(OptCall { path: path.to_owned(), arguments })
    }

    pub(super) fn opt(&self) -> Opt<'_> {
        Opt::parse(&self.arguments).expect("it has parsed before")
    }

    /// Its options of LLVM, for [`Settings`](crate::process::Settings). Those that LLVM's library
    /// does not know are `opt`'s own, unless a plugin may define them.
    pub fn llvm_options(&self, has_other_plugins: bool) -> Vec<String> {
        let Opt { mut options, plugins, .. } = self.opt();
        let may_be_a_plugins = |option: &str| {
            (has_other_plugins || !plugins.is_empty())
                && !option.trim_start_matches('-').starts_with("verify-")
        };
        options.retain(|option| is_option(option) || may_be_a_plugins(option));
        options
    }

    /// Loads its plugins and its file into an empty world, for its target, and gives its pipeline.
    pub fn load(&self, world: &IrWorld) -> Result<Pipeline> {
        let opt = self.opt();
        opt.plugins.iter().try_for_each(|plugin| world.load_plugin(plugin))?;
        opt.read(world, Input::read(Some(&self.path), "")?.source())?;
        Ok(self.pipeline())
    }

    /// Its pipeline.
    pub fn pipeline(&self) -> Pipeline {
        self.opt().pipeline().expect("it has one")
    }

    /// The value of its `-aa-pipeline`.
    pub fn alias_pipeline(&self) -> Option<String> {
        self.opt().alias_pipeline.map(str::to_owned)
    }

    /// Those of `-mtriple`, `-data-layout`, `-mcpu` and `-mattr` that it has, with their values.
    pub fn target_flags(&self) -> Vec<String> {
        self.opt().target_flags()
    }

    /// Applies those flags to a module that the world has already.
    pub fn set_target(&self, world: &IrWorld) -> Result {
        self.opt().set_target(world)
    }

    /// The paths of its plugins.
    pub fn plugins(&self) -> Vec<String> {
        self.opt().plugins.into_iter().map(str::to_owned).collect()
    }
}
