use std::cell::{Cell, RefCell};

use super::{Diagnostic, Remark, Severity};
use crate::error::Blame;
use crate::process::activity::{Step, pass_in};
use crate::process::{Recording, Reproducer};
use crate::world::{FunctionHandle, Part};
use crate::{Error, ErrorKind, IrWorld, Result, tally};

/// Something that [`IrWorld::run`] can apply to a world's module.
///
/// Pipeline strings, [`function_pass`](super::function_pass) and
/// [`module_pass`](super::module_pass) are passes. Implement it for a pass type of your own.
///
/// ```
/// # use ir_harness::prelude::*;
/// # let world = &IrWorld::new();
/// struct CountLoads;
///
/// impl Pass for CountLoads {
///     type Output = usize;
///
///     fn name(&self) -> String {
///         "count-loads".to_owned()
///     }
///
///     fn apply(&mut self, world: &IrWorld) -> Result<usize> {
///         Ok(world.functions().iter().map(|f| f.with_opcode("load").len()).sum())
///     }
/// }
///
/// ir!(world, fn f(a: *i32) -> i32 { a[0] + a[1] });
/// assert_eq!(world.run(CountLoads)?.output, 2);
/// # Ok::<(), Error>(())
/// ```
pub trait Pass {
    /// What the pass has to tell, such as the functions that it left alone.
    type Output;

    /// What messages call the pass.
    fn name(&self) -> String;

    /// Does the work. The module verifies when this is called.
    fn apply(&mut self, world: &IrWorld) -> Result<Self::Output>;

    /// The functions, and counter variables, that it may add uses of.
    /// [`check_pass`](IrWorld::check_pass) sees past those.
    fn hooks(&self) -> Vec<String> {
        Vec::new()
    }

    /// Whether LLVM's pass manager runs all of it.
    #[doc(hidden)]
    fn is_pipeline(&self) -> bool {
        false
    }

    /// The flags with which `opt` does the same, if it can.
    #[doc(hidden)]
    fn opt_flags(&self, _: &IrWorld) -> Option<Vec<String>> {
        None
    }

    /// The pass's work on one function, if it can stand in a `function(..)` pipeline.
    #[doc(hidden)]
    fn per_function(&mut self) -> Option<&mut PerFunction<'_>> {
        None
    }
}

/// Lets a test look at its pass afterwards.
impl<P: Pass> Pass for &mut P {
    type Output = P::Output;

    fn name(&self) -> String {
        P::name(self)
    }

    fn apply(&mut self, world: &IrWorld) -> Result<P::Output> {
        P::apply(self, world)
    }

    fn hooks(&self) -> Vec<String> {
        P::hooks(self)
    }

    fn is_pipeline(&self) -> bool {
        P::is_pipeline(self)
    }

    fn opt_flags(&self, world: &IrWorld) -> Option<Vec<String>> {
        P::opt_flags(self, world)
    }

    fn per_function(&mut self) -> Option<&mut PerFunction<'_>> {
        P::per_function(self)
    }
}

pub(super) type PerFunction<'a> = dyn FnMut(FunctionHandle) -> Result + 'a;

/// What a pass did and said.
///
/// ```
/// # use ir_harness::prelude::*;
/// # let world = &IrWorld::new();
/// ir!(world, fn callee() {} fn caller() { @callee(); });
/// let run = world.run("cgscc(inline)")?;
/// assert!(run.remarks.iter().any(|remark| remark.name == "Inlined"));
/// # Ok::<(), Error>(())
/// ```
#[derive(Debug)]
pub struct Run<T = ()> {
    /// The pass's own result.
    pub output: T,
    /// The optimisation remarks of LLVM's and plugins' passes.
    pub remarks: Vec<Remark>,
    /// Warnings and notes. An error diagnostic fails the run.
    pub diagnostics: Vec<Diagnostic>,
    printed: Option<String>,
}

impl Run {
    pub(crate) fn with_output<T>(self, output: T) -> Run<T> {
        let Run { remarks, diagnostics, printed, .. } = self;
        Run { output, remarks, diagnostics, printed }
    }
}

impl<T> Run<T> {
    /// What the pass wrote to standard output and standard error, as printer passes do.
    ///
    /// Those belong to the whole process, so this needs a worker, as `#[ir_test]` has.
    #[track_caller]
    pub fn printed(&self) -> Result<&str> {
        let advice = "what a pass prints goes to the whole process's output, so it is not captured here\n\
                      mark the test `#[ir_test]`, and leave IR_HARNESS_IN_PROCESS unset";
        self.printed.as_deref().ok_or_else(|| Error::new(advice)).at_caller()
    }
}

#[derive(Default)]
pub(super) struct RunState {
    pub remarks: RefCell<Vec<Remark>>,
    /// The pass to blame if the IR does not verify when a pipeline ends.
    pub last_step: Cell<Option<String>>,
}

impl Part for RunState {}

thread_local! {
    static SKIPS_REPRODUCERS: Cell<bool> = const { Cell::new(false) };
}

/// While this lives, no run prints its module first or leaves a copy of it, in any world. It is for
/// a caller that can make the input again.
pub(crate) struct WithoutReproducers {
    outer: bool,
}

impl WithoutReproducers {
    pub fn begin() -> WithoutReproducers {
        WithoutReproducers { outer: SKIPS_REPRODUCERS.replace(true) }
    }
}

impl Drop for WithoutReproducers {
    fn drop(&mut self) {
        SKIPS_REPRODUCERS.set(self.outer);
    }
}

pub(crate) fn wants_reproducers() -> bool {
    !SKIPS_REPRODUCERS.get()
}

impl IrWorld {
    /// Applies a pass to the module, and verifies the module before and after.
    ///
    /// A plain crash or a fatal error in the pass is an error too. It abandons the world, and leaves
    /// the pass's input in a file under `target/`. Anything worse fails the test.
    ///
    /// ```
    /// # use ir_harness::prelude::*;
    /// # let world = &IrWorld::new();
    /// let f = ir!(world, fn f(x: i32) -> i32 { let y = x + 0; y });
    /// world.run("instsimplify,dce")?;
    /// assert!(!f.y.is_alive());
    /// # Ok::<(), Error>(())
    /// ```
    #[track_caller]
    pub fn run<P: Pass>(&self, mut pass: P) -> Result<Run<P::Output>> {
        let (name, flags, mut output) = (pass.name(), pass.opt_flags(self), None);
        let mut apply = || pass.apply(self).map(|done| output = Some(done));
        let run = self.run_watched(&name, flags, &mut apply).at_caller()?;
        Ok(run.with_output(output.expect("the pass has succeeded")))
    }

    fn run_watched(
        &self,
        name: &str,
        opt_flags: Option<Vec<String>>,
        apply: &mut dyn FnMut() -> Result,
    ) -> Result<Run> {
        self.verify_before(name)?;
        let reproducer = wants_reproducers().then(|| Reproducer::new(self.to_string(), opt_flags));
        let watched = tally::watches_for_change().then(|| self.to_string());
        let run = self.supervise(name, reproducer.as_ref(), apply)?;
        watched.into_iter().for_each(|before| tally::note_change(self.to_string() != before));
        run.remarks.iter().for_each(|remark| tally::note_remark(&remark.pass, &remark.name));
        Ok(run)
    }

    pub(crate) fn verify_before(&self, pass: &str) -> Result {
        let explain = |message| format!("before `{pass}` ran, {message}");
        self.verify_for_passes().map_err(|error| error.map_message(explain))
    }

    pub(super) fn verify_for_passes(&self) -> Result {
        self.verify()?;
        self.ir().functions().try_for_each(|function| self.check_no_stray_user(function))
    }

    /// Applies a pass to a module that has been verified for it.
    pub(crate) fn supervise(
        &self,
        name: &str,
        reproducer: Option<&Reproducer>,
        apply: &mut dyn FnMut() -> Result,
    ) -> Result<Run> {
        let state = self.part::<RunState>();
        let with_reproducer = |error: Error| {
            let lines = reproducer.map(|it| format!("\n{}", it.describe())).unwrap_or_default();
            error.map_message(|message| message + &lines).with_kind(ErrorKind::Fault)
        };

        let subject = ["`", name, "`"].concat();
        // The verifier is part of the step: what crashes it then is the pass's doing.
        let (_step, recording) = (Step::begin(&subject), Recording::start());
        let applied =
            self.keeping_builder_seated(|| self.contain(|| subject.clone(), apply)).flatten();
        let printed = recording.and_then(Recording::finish);

        let remarks = state.remarks.take();
        let diagnostics = self.check_usable().map(|()| self.take_diagnostics()).unwrap_or_default();
        let culprit = match state.last_step.take() {
            Some(step) => step_in(&step, name),
            None => subject,
        };
        match applied {
            Err(error) if self.check_usable().is_err() || self.verify().is_err() => {
                Err(with_reproducer(error))
            }
            Err(error) => Err(error),
            Ok(()) => {
                self.verify().map_err(|error| with_reproducer(invalid_after(&culprit, error)))
            }
        }?;
        if let Some(error) =
            diagnostics.iter().find(|diagnostic| diagnostic.severity == Severity::Error)
        {
            return Err(Error::fault(format!("`{name}` reported an {error}")));
        }
        Ok(Run { output: (), remarks, diagnostics, printed })
    }
}

pub(crate) fn step_in(step: &str, pipeline: &str) -> String {
    pass_in(step, &format!("`{pipeline}`"))
}

pub(super) fn invalid_after(culprit: &str, error: Error) -> Error {
    error
        .map_message(|message| format!("{culprit} made invalid IR: {message}"))
        .with_kind(ErrorKind::Fault)
}
