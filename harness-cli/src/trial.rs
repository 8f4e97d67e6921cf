//! What `fuzz` and `reduce` do with one program.

use std::path::Path;

use ir_harness::ErrorKind;
use ir_harness::lit::OptCall;
use ir_harness::prelude::*;
use ir_harness::process::{Settings, Workers};
use ir_harness::runner::Reduced;

use crate::check_flags::CheckFlags;
use crate::hook_flags::HookFlags;
use crate::pass_flags::PassFlags;
use crate::setup::{Run, Setup, calls_in};

const ALL_PROMISES: &str =
    "refinement,analyses,determinism,debug-invariance,locations,variable-values,no-leaks";

#[derive(clap::Args, Clone, Debug)]
pub struct TrialFlags {
    /// The pipeline, as `opt -passes` takes it. With --entry, it may name `eh-cleanup`
    /// [default: those of a file's `RUN: opt` lines, and default<O2> for generated programs]
    #[arg(long)]
    pub passes: Option<String>,
    /// The alias analyses to ask, as `opt` takes them
    #[arg(long, requires = "passes", value_name = "ANALYSES")]
    pub aa_pipeline: Option<String>,
    #[command(flatten)]
    pub hook_flags: HookFlags,
    /// The target, for a pass that needs one
    #[arg(long)]
    pub triple: Option<String>,
    /// Only look for crashes, hangs and invalid IR, which is quicker
    #[arg(long)]
    no_execution: bool,
    #[command(flatten)]
    pub check_flags: CheckFlags,
    #[command(flatten)]
    pub pass_flags: PassFlags,
}

pub struct Trial<'a> {
    setup: &'a Setup,
    /// With none, the pipeline only runs.
    check: Option<PassCheck>,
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

impl TrialFlags {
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
}

impl<'a> Trial<'a> {
    /// A bad pipeline, plugin, target or option is bad input, and no failure of a program.
    pub fn new(setup: &'a Setup, settings: &Settings) -> Result<Trial<'a>> {
        let flags = &setup.flags;
        let check = flags.hook_flags.allow_in(flags.check_flags.check());
        let check = (!flags.no_execution).then_some(check);
        let trial = Trial { setup, check };
        let try_on_nothing = |()| {
            let (empty, pipeline) = (IrWorld::new(), flags.passes.as_deref().unwrap_or("verify"));
            // Some passes need a target, which many programs have. This LLVM may lack that one.
            if flags.triple.is_none() {
                let _ = empty.set_triple("x86_64-unknown-linux-gnu");
            }
            let run = Run { plugins: setup.own_plugins().to_vec(), ..Run::default() };
            trial.prepare(&empty, pipeline, &run)?;
            empty.run(trial.pipeline(pipeline, &run)).map(drop)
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
        Trial { setup: self.setup, check }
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
        flags.extend(self.setup.flags.pass_flags.for_opt());
        flags.extend(self.target_line(run).into_iter().flat_map(OptCall::target_flags));
        flags.extend(self.setup.flags.triple.iter().map(|triple| format!("-mtriple={triple}")));
        flags.extend(self.alias_pipeline(run).map(|text| format!("-aa-pipeline={text}")));
        flags.push(format!("-passes={cut}"));
        reduced.regression_test_with(&flags, &self.setup.flags.for_check())
    }

    fn runs_for(&self, file: Option<&Path>) -> Result<Vec<Run>> {
        let (None, Some(file)) = (&self.setup.flags.passes, file) else {
            let pipeline = self.setup.flags.passes.clone().unwrap_or_default();
            return Ok(vec![Run { pipeline, ..Run::default() }]);
        };
        if let Some(runs) = self.setup.runs.get(file) {
            return Ok(runs.clone());
        }
        // A saved case has a file of its own.
        let calls = calls_in(file).map_err(|error| Error::undecided(error.to_string()))?;
        Ok(calls.iter().map(Run::of).collect())
    }

    /// `--triple` replaces all that a line says of its target.
    fn target_line<'r>(&self, run: &'r Run) -> Option<&'r OptCall> {
        run.call.as_ref().filter(|_| self.setup.flags.triple.is_none())
    }

    fn alias_pipeline<'r>(&'r self, run: &'r Run) -> Option<&'r String> {
        self.setup.flags.aa_pipeline.as_ref().or(run.alias_pipeline.as_ref())
    }

    fn pipeline(&self, passes: &str, run: &Run) -> Pipeline {
        self.alias_pipeline(run).into_iter().fold(Pipeline::new(passes), Pipeline::alias_analyses)
    }

    fn prepare(&self, world: &IrWorld, pipeline: &str, run: &Run) -> Result {
        self.target_line(run).into_iter().try_for_each(|call| call.set_target(world))?;
        self.setup.flags.triple.iter().try_for_each(|triple| world.set_triple(triple))?;
        self.setup.flags.pass_flags.apply_to(world)?;
        run.plugins.iter().try_for_each(|plugin| world.load_plugin(plugin))?;
        self.setup.flags.hook_flags.register_transform(world, pipeline);
        Ok(())
    }

    fn check_run(&self, world: &IrWorld, pipeline: &str, run: &Run) -> Result {
        let checked = self.prepare(world, pipeline, run).and_then(|()| match &self.check {
            Some(check) => check.check(world, self.pipeline(pipeline, run)).map(drop),
            None => world.run(self.pipeline(pipeline, run)).map(drop),
        });
        let is_fault = checked.as_ref().is_err_and(|error| error.kind() == ErrorKind::Fault);
        let checked = if is_fault {
            checked
        } else {
            self.setup.flags.hook_flags.check_balance(world).and(checked)
        };
        // A new error has no place in this program's source. One that is no fault may come of a
        // `RUN:` line whose pass this LLVM does not have.
        checked.map_err(|error| match error.kind() {
            ErrorKind::Fault => Error::fault(error.to_string()),
            _ => Error::undecided(error.to_string()),
        })
    }
}
