use super::effects::{Effects, calls_in};
use super::hooks::{ExistingHooks, HookNames};
use super::personality::Personalities;
use super::plan::Plan;
use super::refusal::Refusals;
use super::rewrite::Rewriter;
use super::unwinding::Unwinding;
use super::{EhReport, LeftAlone};
use crate::balance::NonLocalJump;
use crate::llvm::{Func, Mod};
use crate::pass::Pass;
use crate::world::{bare, label};
use crate::{Error, IrWorld, Result};

/// A pass that calls an entry hook once when a function is entered, and an exit hook once when it
/// is left, by a return or by an exception.
///
/// Hooks that the module lacks are declared. They must not throw. If a function cannot be done
/// correctly, the pass fails with its name and the reason, and changes nothing.
///
/// ```
/// # use ir_harness::prelude::*;
/// # let world = &IrWorld::new();
/// let f = ir!(world, fn may_throw(); fn f() { @may_throw(); });
/// let report = world.run(EhCleanup::new("enter", "leave"))?.output;
/// assert_eq!(report.instrumented, 1);
/// world.filecheck("CHECK: invoke void @may_throw()")?;
/// world.check_balance(f, "enter", "leave")?;
/// # Ok::<(), Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct EhCleanup {
    hooks: HookNames,
    personality: Option<String>,
}

impl EhCleanup {
    /// With the names of the two hooks, which take no arguments.
    pub fn new(entry: &str, exit: &str) -> EhCleanup {
        let hooks = HookNames {
            entry: bare(entry).to_owned(),
            exit: bare(exit).to_owned(),
            passes_return_address: false,
        };
        EhCleanup { hooks, personality: None }
    }

    /// Passes the function's return address to the entry hook, as ThreadSanitizer expects.
    pub fn with_return_address(mut self) -> EhCleanup {
        self.hooks.passes_return_address = true;
        self
    }

    /// Names the personality for functions that need one and have none.
    ///
    /// The default is the C, C++ or Rust personality that the module uses, or else the target's.
    pub fn with_personality(mut self, name: &str) -> EhCleanup {
        self.personality = Some(bare(name).to_owned());
        self
    }
}

impl Pass for EhCleanup {
    type Output = EhReport;

    fn name(&self) -> String {
        "EhCleanup".to_owned()
    }

    fn hooks(&self) -> Vec<String> {
        vec![self.hooks.entry.clone(), self.hooks.exit.clone()]
    }

    fn apply(&mut self, world: &IrWorld) -> Result<EhReport> {
        let module = world.ir();
        let existing = self.hooks.find(module)?;
        let personalities = Personalities::new(module, self.personality.as_deref(), &self.hooks)?;
        let (functions, left_alone) = Functions::of(module, &existing);
        let unwinding = Unwinding::new(module, &functions.chosen, &personalities);
        let lacks_return_address =
            self.hooks.passes_return_address && module.lacks_return_address();
        let refusals = Refusals {
            module,
            lacks_return_address,
            hooks: &existing,
            personalities: &personalities,
        };
        let mut plans = Vec::with_capacity(functions.chosen.len());
        for function in prefetched(module, &functions.chosen) {
            let plan = Plan::new(function, personalities.of(function), &unwinding);
            if let Some(reason) = refusals.reason(&plan) {
                return Err(Error::fault(format!(
                    "cannot instrument {}: {reason}\nthe module is unchanged",
                    label(*function)
                )));
            }
            plans.push(plan);
        }
        world.editing(|| {
            let hooks = self.hooks.declare(module);
            unwinding.correct_labels();
            functions.rewrite(&Rewriter { module, hooks, personalities: &personalities }, &plans);
        });
        let jumps = NonLocalJump::all_in(module, &functions.declared);
        Ok(EhReport { instrumented: functions.chosen.len(), left_alone, jumps })
    }
}

/// A module's functions, by what becomes of them.
#[derive(Default)]
struct Functions {
    chosen: Vec<Func>,
    exempt: Vec<Func>,
    declared: Vec<Func>,
}

impl Functions {
    /// Also gives the name of each that is exempt, with the reason.
    fn of(module: Mod, hooks: &ExistingHooks) -> (Functions, Vec<(String, LeftAlone)>) {
        let (mut sorted, mut reasons) = (Functions::default(), Vec::new());
        for function in module.functions() {
            if function.is_declaration() {
                sorted.declared.push(function);
            } else if let Some(reason) = hooks.exemption(function).or_else(|| exemption(function)) {
                sorted.exempt.push(function);
                reasons.push((function.name(), reason));
            } else {
                sorted.chosen.push(function);
            }
        }
        (sorted, reasons)
    }

    fn rewrite(&self, rewriter: &Rewriter, plans: &[Plan]) {
        if self.chosen.is_empty() {
            return;
        }
        let (module, hooks) = (rewriter.module, [rewriter.hooks.entry, rewriter.hooks.exit]);
        let effects = Effects::new(module, hooks, &self.declared, &self.exempt);
        for &function in self.declared.iter().chain(&self.exempt) {
            effects.correct_function(function);
            calls_in(function).for_each(|call| effects.correct_call(call));
        }
        for (at, plan) in plans.iter().enumerate() {
            plans.get(at + 2).inspect(|later| later.prefetch());
            effects.correct_function(plan.function);
            plan.limited_calls.iter().for_each(|&call| effects.correct_call(call));
            rewriter.carry_out(plan);
        }
    }
}

/// Walking a function is mostly waiting for memory.
fn prefetched(module: Mod, functions: &[Func]) -> impl Iterator<Item = Func> {
    functions.chunks(16).inspect(move |next| module.prefetch(next)).flatten().copied()
}

fn exemption(function: Func) -> Option<LeftAlone> {
    if function.is_naked() {
        return Some(LeftAlone::Naked);
    }
    if function.declines_sanitizers() {
        return Some(LeftAlone::DeclinesSanitizers);
    }
    if function.is_resolver() {
        return Some(LeftAlone::Resolver);
    }
    function.is_unsplit_coroutine().then_some(LeftAlone::UnsplitCoroutine)
}
