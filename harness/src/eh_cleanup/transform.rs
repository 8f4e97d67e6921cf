use super::effects::{Effects, calls_in};
use super::hooks::HookNames;
use super::personality::Personalities;
use super::plan::Plan;
use super::refusal::Refusals;
use super::rewrite::Rewriter;
use super::unwinding::Unwinding;
use super::{EhReport, LeftAlone};
use crate::balance::NonLocalJump;
use crate::llvm::Func;
use crate::pass::Pass;
use crate::world::{bare, label};
use crate::{Error, IrWorld, Result};

/// A pass that calls an entry hook once when a function is entered, and an exit hook once when it
/// is left, by a return or by an exception.
///
/// Hooks that the module lacks are declared. They must not throw. If a function cannot be done
/// correctly, the pass fails with its name and the reason, and changes nothing.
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

    fn apply(&mut self, world: &IrWorld) -> Result<EhReport> {
        let module = world.ir();
        let existing = self.hooks.find(module)?;
        let personalities = Personalities::new(module, self.personality.as_deref(), &self.hooks)?;
        let (mut exempt, mut left_alone, mut functions) = (Vec::new(), Vec::new(), Vec::new());
        for function in module.functions().filter(|function| !function.is_declaration()) {
            match existing.exemption(function).or_else(|| exemption(function)) {
                Some(reason) => {
                    exempt.push(function);
                    left_alone.push((function.name(), reason));
                }
                None => functions.push(function),
            }
        }
        let unwinding = Unwinding::new(module, &functions, &personalities);
        let lacks_return_address =
            self.hooks.passes_return_address && module.lacks_return_address();
        let refusals = Refusals {
            module,
            lacks_return_address,
            hooks: &existing,
            personalities: &personalities,
        };
        let mut plans = Vec::with_capacity(functions.len());
        for function in functions {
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
            if plans.is_empty() {
                return;
            }
            let effects = Effects::new(module, [hooks.entry, hooks.exit], &exempt);
            effects.correct_functions(module);
            exempt.iter().copied().flat_map(calls_in).for_each(|call| effects.correct_call(call));
            unwinding.correct_labels();
            let rewriter = Rewriter { module, hooks, personalities: &personalities };
            // The functions that were read last are still in the processor's cache.
            for plan in plans.iter().rev() {
                plan.limited_calls.iter().for_each(|&call| effects.correct_call(call));
                rewriter.carry_out(plan);
            }
        });
        Ok(EhReport { instrumented: plans.len(), left_alone, jumps: NonLocalJump::all_in(module) })
    }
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
