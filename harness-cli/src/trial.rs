//! What `fuzz` and `reduce` do with one program.

use std::cell::RefCell;
use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::rc::Rc;

use ir_harness::ErrorKind;
use ir_harness::lit::OptCall;
use ir_harness::prelude::*;
use ir_harness::process::{Settings, Workers};
use ir_harness::runner::Reduced;

use crate::check_flags::CheckFlags;
use crate::file_flags::FileFlags;
use crate::hook_flags::HookFlags;
use crate::pass_flags::PassFlags;

const ALL_PROMISES: &str =
    "refinement,analyses,determinism,debug-invariance,locations,variable-values,no-leaks";

#[derive(clap::Args, Debug)]
pub struct TrialFlags {
    /// The pipeline, as `opt -passes` takes it. With --entry, it may name `eh-cleanup`
    /// [default: those of a file's `RUN: opt` lines, and default<O2> for generated programs]
    #[arg(long)]
    pub passes: Option<String>,
    #[command(flatten)]
    pub hook_flags: HookFlags,
    /// The target, for a pass that needs one
    #[arg(long)]
    pub triple: Option<String>,
    /// Only look for crashes, hangs and invalid IR, which is quicker
    #[arg(long)]
    no_execution: bool,
    #[command(flatten)]
    check_flags: CheckFlags,
    #[command(flatten)]
    pub pass_flags: PassFlags,
}

pub struct Trial<'a> {
    flags: &'a TrialFlags,
    /// With none, the pipeline only runs.
    check: Option<PassCheck>,
    /// By the file whose `RUN:` lines they are from.
    known_runs: RefCell<HashMap<PathBuf, Rc<[Run]>>>,
}

/// How hard a reduction looks at each program.
#[derive(Clone, Copy)]
pub enum Effort {
    /// For a crash, a hang or invalid IR.
    RunOnly,
    /// As `check` judges a file of a folder.
    Quick,
    /// As it judges a single file.
    Thorough,
}

/// A pipeline, and what it needs besides the flags of the command line.
#[derive(Default)]
struct Run {
    pipeline: String,
    plugins: Vec<String>,
    triple: Option<String>,
}

impl TrialFlags {
    /// Takes over what a file's `RUN:` lines say besides their pipelines.
    pub fn follow(&mut self, file: &Path) -> Result {
        let calls = OptCall::all_in(file)?;
        if calls.is_empty() {
            return Err(Error::new(lack_of_pipeline(file)));
        }
        let has_plugins = !self.pass_flags.plugins().is_empty();
        if let [call] = &calls[..] {
            self.pass_flags.llvm_option.splice(..0, call.llvm_options(has_plugins));
        }
        if let Some(own) = FileFlags::of(file) {
            self.check_flags.add(&own.check_flags);
            self.pass_flags.timeout = self.pass_flags.timeout.or(own.timeout);
            if self.hook_flags.names().is_none() {
                self.hook_flags = own.hook_flags;
            }
        }
        Ok(())
    }

    /// Those with which `check` judges a regression test as this trial does.
    fn for_check(&self) -> Vec<String> {
        let mut words = self.check_flags.words();
        if self.no_execution {
            words.push(format!("--without={ALL_PROMISES}"));
        }
        words.extend(self.hook_flags.words());
        words.extend(self.pass_flags.timeout_flag());
        words
    }

    /// Tells the saved cases of one pipeline from those of another.
    pub fn name(&self) -> String {
        let passes = self.passes.as_deref().unwrap_or("RUN lines");
        let hooks = self.hook_flags.names().into_iter().flat_map(<[&str; 2]>::from);
        [passes].into_iter().chain(hooks).collect::<Vec<_>>().join(" ")
    }
}

impl<'a> Trial<'a> {
    /// A bad pipeline, plugin, target or option is bad input, and no failure of a program.
    pub fn new(flags: &'a TrialFlags, settings: &Settings) -> Result<Trial<'a>> {
        let check = flags.hook_flags.allow_in(flags.check_flags.check());
        let check = (!flags.no_execution).then_some(check);
        let trial = Trial { flags, check, known_runs: RefCell::default() };
        let try_on_nothing = |()| {
            let (empty, pipeline) = (IrWorld::new(), flags.passes.as_deref().unwrap_or("verify"));
            // Some passes need a target, which many programs have. This LLVM may lack that one.
            if flags.triple.is_none() {
                let _ = empty.set_triple("x86_64-unknown-linux-gnu");
            }
            trial.prepare(&empty, pipeline, &Run::default())?;
            empty.run(pipeline).map(drop)
        };
        let tried = Workers::new(settings, try_on_nothing).quiet().run(());
        match tried {
            Err(error) if error.kind() == ErrorKind::Other => Err(error),
            _ => Ok(trial),
        }
    }

    pub fn with_effort(&self, effort: Effort) -> Trial<'a> {
        let check = self.check.clone().map(PassCheck::as_if_alone);
        let check = match effort {
            Effort::RunOnly => None,
            Effort::Quick => check.map(PassCheck::quick),
            Effort::Thorough => check,
        };
        Trial { flags: self.flags, check, known_runs: RefCell::default() }
    }

    /// `world` holds a program, which stems from `file`.
    pub fn check(&self, world: &IrWorld, file: Option<&Path>) -> Result {
        let runs = self.runs_for(file)?;
        let (last, others) = runs.split_last().expect("there is a pipeline");
        for run in others {
            let copy = IrWorld::new();
            copy.parse(world.to_string())?;
            self.check_run(&copy, &run.pipeline, run)?;
        }
        self.check_run(world, &last.pipeline, last)
    }

    /// The text of a file that fails with the fewest passes.
    pub fn regression_test(&self, reduced: &Reduced) -> String {
        let runs =
            self.runs_for(reduced.program().file()).expect("the program has failed under one");
        let is_named = |run: &&Run| reduced.message().contains(&format!("`{}`", run.pipeline));
        let run = runs.iter().find(is_named).unwrap_or(&runs[0]);
        let cut = reduced.cut_pipeline(&run.pipeline, |world, cut| self.check_run(world, cut, run));
        let mut flags: Vec<String> =
            run.plugins.iter().map(|it| format!("-load-pass-plugin={it}")).collect();
        flags.extend(self.flags.pass_flags.for_opt());
        flags.extend(self.triple_of(run).map(|triple| format!("-mtriple={triple}")));
        flags.push(format!("-passes={cut}"));
        reduced.regression_test_with(&flags, &self.flags.for_check())
    }

    fn runs_for(&self, file: Option<&Path>) -> Result<Rc<[Run]>> {
        let (None, Some(file)) = (&self.flags.passes, file) else {
            let pipeline = self.flags.passes.clone().unwrap_or_default();
            return Ok(Rc::new([Run { pipeline, ..Run::default() }]));
        };
        let mut known = self.known_runs.borrow_mut();
        let runs = known.entry(file.to_owned()).or_insert_with(|| runs_in(file));
        match runs.is_empty() {
            true => Err(Error::undecided(lack_of_pipeline(file))),
            false => Ok(runs.clone()),
        }
    }

    fn triple_of<'r>(&'r self, run: &'r Run) -> Option<&'r str> {
        self.flags.triple.as_deref().or(run.triple.as_deref())
    }

    fn prepare(&self, world: &IrWorld, pipeline: &str, run: &Run) -> Result {
        self.triple_of(run).into_iter().try_for_each(|triple| world.set_triple(triple))?;
        self.flags.pass_flags.apply_to(world)?;
        run.plugins.iter().try_for_each(|plugin| world.load_plugin(plugin))?;
        self.flags.hook_flags.register_transform(world, pipeline);
        Ok(())
    }

    fn check_run(&self, world: &IrWorld, pipeline: &str, run: &Run) -> Result {
        let checked = self.prepare(world, pipeline, run).and_then(|()| match &self.check {
            Some(check) => check.check(world, pipeline).map(drop),
            None => world.run(pipeline).map(drop),
        });
        let is_fault = checked.as_ref().is_err_and(|error| error.kind() == ErrorKind::Fault);
        let checked = if is_fault {
            checked
        } else {
            self.flags.hook_flags.check_balance(world).and(checked)
        };
        // A new error has no place in this program's source. One that is no fault may come of a
        // `RUN:` line whose pass this LLVM does not have.
        checked.map_err(|error| match error.kind() {
            ErrorKind::Fault => Error::fault(error.to_string()),
            _ => Error::undecided(error.to_string()),
        })
    }
}

fn lack_of_pipeline(file: &Path) -> String {
    format!("{} has no `RUN: opt` line; name a pipeline with --passes", file.display())
}

fn runs_in(file: &Path) -> Rc<[Run]> {
    let calls = OptCall::all_in(file).unwrap_or_default();
    calls
        .iter()
        .map(|call| Run {
            pipeline: call.pipeline().name(),
            plugins: call.plugins(),
            triple: call.triple(),
        })
        .collect()
}
