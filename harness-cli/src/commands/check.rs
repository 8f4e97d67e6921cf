//! Checks a pipeline on each of some files, on every core.

use std::collections::BTreeMap;
use std::io::{Write, stdout};
use std::path::PathBuf;
use std::process::ExitCode;
use std::time::Duration;

use ir_harness::lit::OptCall;
use ir_harness::oracle::Verdict;
use ir_harness::prelude::*;
use ir_harness::process::Workers;
use ir_harness::{ErrorKind, ir_files_under};

use crate::check_flags::CheckFlags;
use crate::file_flags::FileFlags;
use crate::hook_flags::HookFlags;
use crate::pass_flags::PassFlags;
use crate::summary::{Findings, Summary};

#[derive(clap::Args)]
pub struct Args {
    /// Files of text IR or bitcode, or folders of them
    #[arg(required = true, value_name = "PATH")]
    paths: Vec<PathBuf>,
    /// The pipeline, as `opt -passes` takes it [default: those of each file's `RUN: opt` lines]
    #[arg(long)]
    passes: Option<String>,
    /// The alias analyses to ask, as `opt` takes them
    #[arg(long, requires = "passes", value_name = "ANALYSES")]
    aa_pipeline: Option<String>,
    #[command(flatten)]
    check_flags: CheckFlags,
    #[command(flatten)]
    hook_flags: HookFlags,
    /// Say what each verdict rests on, as is done for a single file
    #[arg(long)]
    verbose: bool,
    #[command(flatten)]
    pass_flags: PassFlags,
}

/// One pipeline on one file.
struct Task {
    path: PathBuf,
    call: Option<OptCall>,
}

/// LLVM's options and the time limit belong to a process, so each set has workers of its own.
type Setup = (Vec<String>, Option<Duration>);

pub fn run(args: Args) -> Result<ExitCode> {
    let mut files = Vec::new();
    for path in &args.paths {
        files.extend(ir_files_under(path)?);
    }
    if args.passes.is_some() {
        // A bad pipeline is one mistake, and not one for each file.
        let try_on_nothing = |()| {
            let empty = IrWorld::new();
            args.pass_flags.apply_to(&empty)?;
            args.hook_flags.register_transform(&empty, &args.pipeline().name());
            let refusal = empty.run(args.pipeline()).err();
            refusal.filter(|error| error.kind() == ErrorKind::Other).map_or(Ok(()), Err)
        };
        let tried = Workers::new(&args.pass_flags.settings(), try_on_nothing).quiet().run(());
        tried
            .or_else(|error| if error.kind() == ErrorKind::Other { Err(error) } else { Ok(()) })?;
    }

    let (mut summary, is_single) = (Summary::default(), files.len() == 1);
    let mut groups = BTreeMap::<Setup, Vec<Task>>::new();
    for path in files {
        if args.passes.is_some() {
            groups.entry(Setup::default()).or_default().push(Task { path, call: None });
            continue;
        }
        match OptCall::all_in(&path) {
            Ok(calls) if calls.is_empty() => summary.skip(&path),
            Ok(calls) => calls.into_iter().for_each(|call| {
                let options = call.llvm_options(!args.pass_flags.plugins().is_empty());
                groups
                    .entry((options, FileFlags::of(&path).and_then(|own| own.timeout)))
                    .or_default()
                    .push(Task { path: path.clone(), call: Some(call) });
            }),
            Err(error) => summary.add(&path, Err(error), &mut stdout())?,
        }
    }
    for (setup, tasks) in groups {
        args.run_all(&tasks, setup, is_single, &mut summary)?;
    }
    let status = summary.finish(&mut stdout())?;
    stdout().flush()?;
    Ok(status)
}

impl Args {
    fn pipeline(&self) -> Pipeline {
        let pipeline = Pipeline::new(self.passes.as_deref().expect("it was given"));
        self.aa_pipeline.iter().fold(pipeline, Pipeline::alias_analyses)
    }

    /// Reports in the order of the tasks, whichever ends first.
    fn run_all(
        &self,
        tasks: &[Task],
        (options, timeout): Setup,
        is_single: bool,
        summary: &mut Summary,
    ) -> Result {
        let mut settings = self.pass_flags.settings();
        settings.llvm_options.splice(..0, options);
        // A file takes as long as it has functions. What can hang is the pass.
        settings.pass_time_limit.get_or_insert(timeout.unwrap_or(Duration::from_secs(10)));
        let mut workers =
            Workers::new(&settings, |index: usize| self.check(&tasks[index], is_single));
        if !is_single {
            workers = workers.quiet();
        }
        let (mut waiting, mut ended, mut reported) = (0..tasks.len(), BTreeMap::new(), 0);
        loop {
            while workers.has_room()
                && let Some(index) = waiting.next()
            {
                workers.submit(&index)?;
            }
            let Some(job) = workers.wait() else { return Ok(()) };
            ended.insert(job.number as usize, job.reply);
            while let Some(reply) = ended.remove(&reported) {
                summary.add(&tasks[reported].path, reply, &mut stdout())?;
                reported += 1;
            }
        }
    }

    fn check(&self, task: &Task, is_single: bool) -> Result<Findings> {
        let world = IrWorld::new();
        self.pass_flags.apply_to(&world)?;
        let pipeline = match &task.call {
            Some(call) => call.load(&world)?,
            None => world.load(&task.path).map(|()| self.pipeline())?,
        };
        let own = FileFlags::of(&task.path);
        let (mut check_flags, mut hooks) = (self.check_flags.clone(), &self.hook_flags);
        if let (Some(own), Some(_)) = (&own, &task.call) {
            check_flags.add(&own.check_flags);
            hooks = if hooks.names().is_some() { hooks } else { &own.hook_flags };
        }
        hooks.register_transform(&world, &pipeline.name());
        let check = hooks.allow_in(check_flags.check());
        let check = match own {
            // A regression test gets the same effort wherever it is, and is its own reproducer.
            Some(_) => check.without_reproducer(),
            None if is_single => check,
            None => check.quick(),
        };
        let report = check.report(&world, pipeline)?;
        if report.faults.is_empty() {
            hooks.check_balance(&world)?;
        }

        let (mut lines, mut reasons) = (Vec::new(), Vec::new());
        for (function, verdict) in &report.functions {
            match verdict {
                Verdict::Refines(evidence) => lines.push(format!("@{function}: {evidence}")),
                Verdict::Undecided(reason) => {
                    lines.push(format!("@{function} is undecided: {reason}"));
                    reasons.push(reason.clone());
                }
                Verdict::Fails(_) => {}
            }
        }
        if !is_single && !self.verbose {
            lines.clear();
        }
        lines.extend(report.faults.iter().map(|fault| format!("{fault}\n")));
        Ok((report.is_changed, [report.passed(), report.failed()], lines, reasons, report.notes))
    }
}
