use std::cell::RefCell;

use super::examination::{Faults, examine};
use super::promise::Promises;
use super::subject::{Subject, first_stray};
use super::{Checked, Promise, Report};
use crate::error::Blame;
use crate::pass::{Pass, Run, WithoutReproducers};
use crate::{IrWorld, Result, tally};

impl IrWorld {
    /// Like [`run`](IrWorld::run), and fails if the pass is wrong on this module.
    ///
    /// Each function that it changes is interpreted before and after, on inputs that the harness
    /// chooses, and the pass is held to each other [`Promise`]. That is a test and not a proof. It
    /// also fails, as [`Undecided`](crate::ErrorKind::Undecided), if no changed function could be
    /// judged. The world holds the pass's output afterwards. [`PassCheck`] has the options.
    ///
    /// ```
    /// use ir_harness::prelude::*;
    ///
    /// let world = IrWorld::new();
    /// ir!(&world, fn f(x: i8) -> i8 { x * 2 });
    /// let checked = world.check_pass("instcombine")?;
    /// assert_eq!(checked.report.passed(), 1);
    /// assert!(world.to_string().contains("shl"));
    /// # Ok::<(), Error>(())
    /// ```
    #[track_caller]
    pub fn check_pass<P: Pass>(&self, pass: P) -> Result<Checked<P::Output>> {
        PassCheck::new().check(self, pass)
    }
}

/// [`IrWorld::check_pass`] with options.
///
/// ```
/// use ir_harness::prelude::*;
///
/// let world = IrWorld::new();
/// world.parse(r#"define void @f() "instrument-function-entry"="mcount" { ret void }"#)?;
/// PassCheck::new().hook("mcount").without(Promise::Locations).check(&world, "ee-instrument")?;
/// # Ok::<(), Error>(())
/// ```
#[derive(Clone, Debug, Default)]
#[must_use = "nothing is checked until `check` or `report` is called"]
pub struct PassCheck {
    hooks: Vec<String>,
    pub(super) promises: Promises,
    pub(super) reruns: Option<u32>,
    pub(super) is_quick: bool,
    is_alone: bool,
    skips_reproducer: bool,
}

/// What is known of a pass without running it.
struct Description {
    name: String,
    hooks: Vec<String>,
    opt_flags: Option<Vec<String>>,
    is_pipeline: bool,
    is_function_pass: bool,
    has_state: bool,
}

impl PassCheck {
    /// Holds a pass to every promise.
    pub fn new() -> PassCheck {
        PassCheck::default()
    }

    /// Names a function, or a counter variable, that an instrumenting pass may add uses of.
    pub fn hook(mut self, name: &str) -> PassCheck {
        self.hooks.push(name.trim_start_matches('@').to_owned());
        self
    }

    /// Lets the pass off one promise.
    pub fn without(mut self, promise: Promise) -> PassCheck {
        self.promises = self.promises.without(promise);
        self
    }

    /// How many more runs, each with values at other addresses, must give the same output. The
    /// default is 2 for a pass of your own, and 0 for LLVM's, beside the run with debug information.
    pub fn reruns(mut self, count: u32) -> PassCheck {
        self.reruns = Some(count);
        self
    }

    /// Tries fewer inputs, as a property does, for a check that is one of many.
    pub fn quick(mut self) -> PassCheck {
        self.is_quick = true;
        self
    }

    /// Judges a case of a property as a check on its own would be judged, which a reduction needs
    /// in order to find that check's failure again.
    pub fn as_if_alone(mut self) -> PassCheck {
        self.is_alone = true;
        self
    }

    /// Leaves no copy of the input after a failure, for an input that is a file already.
    pub fn without_reproducer(mut self) -> PassCheck {
        self.skips_reproducer = true;
        self
    }

    /// Does what [`IrWorld::check_pass`] does.
    #[track_caller]
    pub fn check<P: Pass>(&self, world: &IrWorld, mut pass: P) -> Result<Checked<P::Output>> {
        let (description, mut output) = (describe(world, &mut pass), None);
        let name = description.name.clone();
        let mut apply =
            |world: &IrWorld| pass.apply(world).map(|done| _ = output.get_or_insert(done));
        let (run, report) =
            self.examine(world, description, &mut apply, Faults::First).at_caller()?;
        let report = report.into_result(&name).at_caller()?;
        let (run, output) = run.zip(output).expect("the pass has succeeded");
        Ok(Checked { run: run.with_output(output), report })
    }

    /// Like [`check`](PassCheck::check), but lists the faults of all functions and does not fail on
    /// them. An error means that the pass could not be tried, as with a pipeline that does not parse.
    #[track_caller]
    pub fn report(&self, world: &IrWorld, mut pass: impl Pass) -> Result<Report> {
        let description = describe(world, &mut pass);
        let mut apply = |world: &IrWorld| pass.apply(world).map(drop);
        Ok(self.examine(world, description, &mut apply, Faults::All).at_caller()?.1)
    }

    fn examine(
        &self,
        world: &IrWorld,
        pass: Description,
        apply: &mut dyn FnMut(&IrWorld) -> Result,
        faults: Faults,
    ) -> Result<(Option<Run>, Report)> {
        world.verify_before(&pass.name)?;
        let _no_copies = self.skips_reproducer.then(WithoutReproducers::begin);
        let hooks = [self.hooks.clone(), pass.hooks, world.hooks_of_registered_passes()].concat();
        let apply = RefCell::new(apply);
        let subject = Subject {
            world,
            name: pass.name,
            apply: &|world| apply.borrow_mut()(world),
            opt_flags: pass.opt_flags,
            is_pipeline: pass.is_pipeline,
            is_function_pass: pass.is_function_pass,
            may_hold_ir: pass.has_state && !pass.is_pipeline,
            is_alone: self.is_alone || !tally::is_in_case(),
            input: world.to_string(),
            data_layout: world.ir().data_layout(),
            had_stray: world.revision().is_none() && first_stray(world.ir()).is_some(),
            has_debug_info: world.ir().has_compile_unit(),
        };
        let (run, report) = examine(self, &subject, hooks, faults)?;
        run.iter()
            .flat_map(|run| &run.remarks)
            .for_each(|it| tally::note_remark(&it.pass, &it.name));
        Ok((run, report))
    }
}

fn describe<P: Pass>(world: &IrWorld, pass: &mut P) -> Description {
    Description {
        name: pass.name(),
        hooks: pass.hooks(),
        opt_flags: pass.opt_flags(world),
        is_pipeline: pass.is_pipeline(),
        is_function_pass: pass.per_function().is_some(),
        has_state: size_of::<P>() > 0,
    }
}
