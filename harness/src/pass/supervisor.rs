//! Follows a pipeline pass by pass, so that a failure names the guilty one.

use std::any::Any;
use std::cell::{Cell, RefCell};
use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};
use std::rc::Rc;

use super::inspector::{Inspection, Inspector};
use super::registry::{OWN_PREFIX, RustPass};
use super::run::{RunState, invalid_after, step_in};
use crate::llvm::pass::{Level, Observer, PassStart, Remark, is_in_llvm};
use crate::llvm::{Func, Owned, Watch, escape};
use crate::process::activity;
use crate::{Error, IrWorld, Result};

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Checks {
    AsOpt,
    /// Verifies between two passes if the first says that it changed something.
    AfterChanges,
    /// For passes under test, which may be wrong about that too.
    AfterEveryPass,
}

pub(super) struct Supervisor<'w> {
    world: &'w IrWorld,
    pipeline: &'w str,
    rust_passes: Vec<RustPass>,
    checks: Checks,
    inspector: Option<Rc<dyn Inspector>>,
    has_plugins: bool,
    /// The passes that have started and not ended, outermost first.
    running: RefCell<Vec<Step>>,
    /// The last pass whose work has not been verified.
    unverified: Cell<Option<Step>>,
    failure: RefCell<Option<Failure>>,
}

struct Step {
    name: String,
    scope: Scope,
    /// A pass manager or an adaptor, whose inner passes have each been checked.
    is_checked_inside: bool,
}

enum Scope {
    Module,
    Function(Owned<Watch>),
    /// Verifying a function after each of its loops would be quadratic, so the enclosing step is checked.
    Part,
}

enum Failure {
    Error(Error),
    Panic(Box<dyn Any + Send>),
}

impl<'w> Supervisor<'w> {
    pub fn new(
        world: &'w IrWorld,
        pipeline: &'w str,
        rust_passes: Vec<RustPass>,
        checks: Checks,
    ) -> Supervisor<'w> {
        let (running, unverified, failure) = Default::default();
        Supervisor {
            inspector: world.part::<Inspection>().0.borrow().clone(),
            has_plugins: world.has_plugins(),
            world,
            pipeline,
            rust_passes,
            checks,
            running,
            unverified,
            failure,
        }
    }

    /// Who was running at a crash.
    pub fn culprit(&self) -> String {
        match self.running.try_borrow().ok().as_ref().and_then(|running| running.last()) {
            Some(step) => step_in(&step.name, self.pipeline),
            None => format!("the pipeline `{}`", self.pipeline),
        }
    }

    /// The first failure, which is also the cause of any crash that followed it.
    pub fn verdict(self) -> Result {
        let Supervisor { world, running, unverified, failure, .. } = self;
        let last = unverified.into_inner();
        if world.check_usable().is_err() {
            world.keep_unfreed((running, last));
        } else {
            world.part::<RunState>().last_step.set(last.map(|step| step.name));
        }
        match failure.into_inner() {
            Some(Failure::Error(error)) => Err(error),
            Some(Failure::Panic(payload)) => resume_unwind(payload),
            None => Ok(()),
        }
    }

    fn verify(&self, step: &Step) -> Result {
        let function = match &step.scope {
            Scope::Function(watch) => watch.get().and_then(|value| value.as_func()),
            _ => return self.world.verify_for_passes(),
        };
        function.filter(|function| !function.is_declaration()).map_or(Ok(()), |function| {
            self.world.verify_function(function)?;
            self.world.check_no_stray_user(function)
        })
    }

    fn fail(&self, failure: Failure) {
        self.failure.borrow_mut().get_or_insert(failure);
    }
}

impl Observer for Supervisor<'_> {
    fn goes_on(&self) -> bool {
        // Here too, so that the pass which follows a guilty one is skipped if it can be.
        if let Some(step) = self.unverified.take()
            && let Err(error) = self.verify(&step)
        {
            self.fail(Failure::Error(invalid_after(&step_in(&step.name, self.pipeline), error)));
        }
        !self.has_failed()
    }

    fn has_failed(&self) -> bool {
        self.failure.borrow().is_some()
    }

    fn before_pass(&self, pass: &PassStart) {
        self.goes_on();
        activity::note_pass(pass.name);
        activity::note_function(&pass.functions.first().map(|it| it.name()).unwrap_or_default());
        let scope = match pass.level {
            Level::Module => Scope::Module,
            Level::Function => Scope::Function(pass.functions[0].watch()),
            Level::Component | Level::Loop => Scope::Part,
        };
        let mut running = self.running.borrow_mut();
        if let Some(outer) = running.last_mut() {
            outer.is_checked_inside |=
                !matches!(scope, Scope::Part) && !matches!(outer.scope, Scope::Part);
        }
        running.push(Step {
            name: String::from_utf8_lossy(pass.name).into_owned(),
            scope,
            is_checked_inside: false,
        });
        drop(running);
        if let Some(inspector) = self.inspector.as_ref().filter(|_| !self.has_failed()) {
            let is_llvms = pass.name != b"RustPass" && (!self.has_plugins || is_in_llvm(pass.name));
            inspector.before(pass, is_llvms);
        }
    }

    fn after_pass(&self, claims_change: bool) {
        let Some(step) = self.running.borrow_mut().pop() else { return };
        let inspected = self.inspector.as_ref().map(|inspector| (inspector, step.name.clone()));
        let is_suspect = match self.checks {
            Checks::AsOpt => false,
            Checks::AfterChanges => claims_change,
            Checks::AfterEveryPass => true,
        };
        if is_suspect && !step.is_checked_inside && !matches!(step.scope, Scope::Part) {
            self.goes_on();
            self.unverified.set(Some(step));
        }
        if let Some((inspector, name)) = inspected
            && self.goes_on()
            && let Err(error) = inspector.after(&name, claims_change)
        {
            self.fail(Failure::Error(error));
        }
    }

    fn remark(&self, remark: Remark) {
        self.world.part::<RunState>().remarks.borrow_mut().push(remark);
    }

    fn find_rust_pass(&self, name: &str, on_functions: bool) -> Option<u32> {
        let fits = |known: &RustPass| {
            name.strip_prefix(OWN_PREFIX) == Some(&known.name)
                && (!on_functions || known.pass.borrow_mut().per_function().is_some())
        };
        self.rust_passes.iter().position(fits).map(|index| index as u32)
    }

    fn run_rust_pass(&self, index: u32, function: Option<Func>) {
        let RustPass { name, pass } = &self.rust_passes[index as usize];
        if let Some(step) = self.running.borrow_mut().last_mut() {
            step.name.clone_from(name);
        }
        activity::note_pass(name.as_bytes());
        if !self.goes_on() {
            return;
        }
        let function = function.map(|function| self.world.watch(*function));
        let outcome = catch_unwind(AssertUnwindSafe(|| {
            let mut pass = pass.borrow_mut();
            // A registered pass is `'static`.
            self.world.sealed(|| match function.zip(pass.per_function()) {
                Some((function, body)) => body(function),
                None => pass.apply(self.world),
            })
        }));
        match outcome {
            Ok(Ok(())) => {}
            Ok(Err(error)) => self.fail(Failure::Error(
                error.map_message(|message| format!("`{name}` failed: {message}")),
            )),
            Err(payload) => self.fail(Failure::Panic(payload)),
        }
        if self.world.check_usable().is_ok()
            && function.is_some_and(|function| !function.is_alive())
        {
            // The pass manager would go on with it.
            escape(
                "erased the function that it ran on, which only a module pass may do".to_owned(),
            );
        }
    }
}
