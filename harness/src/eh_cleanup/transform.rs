use super::hooks::HookNames;
use super::personality::DefaultPersonality;
use super::plan::Plan;
use super::refusal::first_refusal;
use super::rewrite::Rewriter;
use super::{EhReport, LeftAlone};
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
    /// The default is the C++ or Rust personality that the module uses, or else the target's.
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
        let personality =
            DefaultPersonality::new(module, self.personality.as_deref(), &self.hooks)?;
        let (mut left_alone, mut functions) = (Vec::new(), Vec::new());
        for function in module.functions().filter(|function| !function.is_declaration()) {
            match existing.exemption(function).or_else(|| exemption(function)) {
                Some(reason) => left_alone.push((function.name(), reason)),
                None => functions.push(function),
            }
        }
        if let Some((function, reason)) = first_refusal(module, &functions, &existing) {
            return Err(Error::fault(format!(
                "cannot instrument {}: {reason}\nthe module is unchanged",
                label(*function)
            )));
        }
        world.editing(|| {
            let mut rewriter = Rewriter::new(module, self.hooks.declare(module), personality);
            functions.iter().for_each(|&function| rewriter.carry_out(&Plan::new(function)));
        });
        Ok(EhReport { instrumented: functions.len(), left_alone })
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
