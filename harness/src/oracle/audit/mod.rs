//! Follows one run of a pipeline, and checks the promises that can be seen between two passes.

mod analyses;
mod digest;
mod locations;
mod log;
mod memory_ssa;
mod step;

use std::cell::{Cell, RefCell};

pub use self::log::{Breach, Log, add_once};
pub use self::step::leak_of;
use self::step::{Baseline, Step};
use super::promise::{Promise, Promises};
use crate::llvm::Mod;
use crate::llvm::pass::{Level, PassStart};
use crate::pass::Inspector;
use crate::{Error, Result};

/// Checking a function after each of its loops is quadratic, so a larger one is checked after all.
const MAX_INSTRUCTIONS_CHECKED_PER_LOOP: u32 = 2_000;

/// What an adaptor runs before its loop passes.
pub const LOOP_PREPARATIONS: [&str; 2] = ["LoopSimplifyPass", "LCSSAPass"];

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Depth {
    /// Only counts the steps.
    None,
    /// What is quick, and leaves the run as it would be.
    Quick,
    /// Computes analyses for a user's pass to preserve, which a pass may notice, and may abort.
    Thorough,
}

pub struct Audit {
    module: Mod,
    promises: Promises,
    depth: Depth,
    checks_locations: bool,
    is_alone: bool,
    stop_after: Option<u32>,
    running: RefCell<Vec<Running>>,
    spare: Cell<Option<Baseline>>,
    log: RefCell<Log>,
    /// The module's text after the step to stop after.
    snapshot: RefCell<Option<String>>,
}

struct Running {
    name: String,
    step: Step,
    /// A pass manager or an adaptor.
    is_container: bool,
    baseline: Option<Baseline>,
    /// Of an adaptor: whether its loop passes are checked one by one.
    checks_each_loop: bool,
    /// The passes inside it that claim a change.
    changers: Vec<String>,
}

impl Audit {
    pub fn new(
        module: Mod,
        promises: Promises,
        depth: Depth,
        stop_after: Option<u32>,
        is_alone: bool,
    ) -> Audit {
        let checks_locations =
            depth != Depth::None && promises.has(Promise::Locations) && module.has_compile_unit();
        let (running, spare, log, snapshot) = Default::default();
        Audit {
            module,
            promises,
            depth,
            checks_locations,
            is_alone,
            stop_after,
            running,
            spare,
            log,
            snapshot,
        }
    }

    /// What is left is not touched, as it may watch a world that has been abandoned.
    pub fn finish(&self) -> (Log, Option<String>) {
        (self.log.take(), self.snapshot.take())
    }

    /// After a run that failed in a world that can still be read. The variable of a leaked
    /// instruction does not verify, and then the leak is the better explanation.
    pub fn look_for_leak(&self) {
        let Some(Running { name, step, baseline, .. }) = self.running.borrow_mut().pop() else {
            return;
        };
        if let Some(roster) = baseline.and_then(|baseline| baseline.roster)
            && self.log.borrow().breach.is_none()
            && let Err(breach) = self.check_leaks(&step, *roster)
        {
            self.count_step(&name, &step, true);
            self.record(&name, &step, breach);
        }
    }

    fn record(&self, name: &str, step: &Step, breach: Breach) {
        let mut log = self.log.borrow_mut();
        let (steps_before, steps_after) = (step.steps_before, log.steps);
        log.breach = Some(Breach { pass: name.to_owned(), steps_before, steps_after, ..breach });
    }

    fn count_step(&self, name: &str, step: &Step, claims_change: bool) {
        let mut log = self.log.borrow_mut();
        log.steps += 1;
        if !step.is_llvms {
            add_once(&mut log.users_passes, name);
        }
        name.clone_into(&mut log.last_pass);
        if claims_change {
            add_once(&mut log.changers, name);
            let mut running = self.running.borrow_mut();
            running.iter_mut().for_each(|outer| add_once(&mut outer.changers, name));
        }
    }

    /// Many passes claim a change whatever they did, as all in Rust do.
    fn note_users_change(&self, done: &Running, claims_change: bool) {
        let Running { name, step, baseline, .. } = done;
        let is_known = self.log.borrow().has_users_change == Some(true);
        if !is_known && !step.is_llvms && !name.contains("AnalysisPass<") {
            let is_same = |baseline: &Baseline| self.is_as_before(step, baseline);
            let has_changed = claims_change && !baseline.as_ref().is_some_and(is_same);
            self.log.borrow_mut().has_users_change = Some(has_changed);
        }
    }

    fn check(&self, name: &str, done: Running, claims_change: bool) -> Result {
        let Running { step, baseline, changers, .. } = done;
        let (name, checked) = match &baseline {
            Some(baseline) if !claims_change => (name, self.check_unchanged(&step, baseline)),
            Some(baseline) => (name, self.check_changed(name, &step, Some(baseline))),
            None if claims_change && is_loop_adaptor(name) => {
                let mut inner =
                    changers.iter().filter(|name| !LOOP_PREPARATIONS.contains(&name.as_str()));
                let name = inner.next().filter(|_| inner.next().is_none()).map_or(name, |it| it);
                (name, self.check_changed(name, &step, None))
            }
            None => return Ok(()),
        };
        self.spare.set(baseline.filter(|_| !claims_change));
        checked.map_err(|breach| {
            self.record(name, &step, breach);
            Error::fault("a promise was broken")
        })
    }
}

impl Inspector for Audit {
    fn expects_fixpoint(&self) -> bool {
        self.is_alone
    }

    fn before(&self, pass: &PassStart, is_llvms: bool) {
        let name = String::from_utf8_lossy(pass.name);
        let containers =
            ["PassManager<", "PassAdaptor", "RepeatedPass", "ModuleInlinerWrapperPass"];
        let is_container = containers.iter().any(|part| name.contains(part));
        let checks_each_loop = match is_loop_adaptor(&name) {
            true => pass.functions[0].instruction_count() <= MAX_INSTRUCTIONS_CHECKED_PER_LOOP,
            false => self.running.borrow().last().is_some_and(|outer| outer.checks_each_loop),
        };
        let step = Step {
            level: pass.level,
            is_llvms,
            functions: pass.functions.iter().map(|function| function.watch()).collect(),
            analyses: pass.analyses,
            steps_before: self.log.borrow().steps,
        };
        let is_checked = self.depth != Depth::None
            && !is_container
            && (pass.level != Level::Loop || checks_each_loop);
        let baseline = is_checked.then(|| self.baseline(&step, self.spare.take()));
        let running = Running {
            name: name.into_owned(),
            step,
            is_container,
            baseline,
            checks_each_loop,
            changers: Vec::new(),
        };
        self.running.borrow_mut().push(running);
    }

    fn after(&self, name: &str, claims_change: bool) -> Result {
        let Some(mut done) = self.running.borrow_mut().pop() else { return Ok(()) };
        // Any pass may run others, which have then answered for themselves.
        let is_step = !done.is_container && self.log.borrow().steps == done.step.steps_before;
        if is_step {
            self.count_step(name, &done.step, claims_change);
            self.note_users_change(&done, claims_change);
        } else {
            done.baseline = None;
        }
        if claims_change {
            self.spare.take();
        }
        if is_step && self.stop_after == Some(self.log.borrow().steps) {
            self.snapshot.replace(Some(self.module.to_string()));
            bail!("the run was stopped");
        }
        if self.depth == Depth::None { Ok(()) } else { self.check(name, done, claims_change) }
    }
}

fn is_loop_adaptor(name: &str) -> bool {
    name == "FunctionToLoopPassAdaptor"
}
