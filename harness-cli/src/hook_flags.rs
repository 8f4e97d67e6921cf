//! The flags that ask for the balance of two hooks to be checked, after a pipeline has run.

use ir_harness::prelude::*;
use ir_harness::runner::label_case;

pub const CALLS_A_HOOK: &str = "calls a hook";

#[derive(clap::Args, Clone, Debug)]
pub struct HookFlags {
    /// With --exit: also check that the calls of the two hooks pair up
    #[arg(long, requires = "exit", value_name = "NAME")]
    entry: Option<String>,
    #[arg(long, requires = "entry", value_name = "NAME")]
    exit: Option<String>,
    /// Let the pairs of hooks nest, as they do after inlining
    #[arg(long, requires = "entry")]
    nested: bool,
}

impl HookFlags {
    pub fn names(&self) -> Option<(&str, &str)> {
        let (entry, exit) = self.entry.as_deref().zip(self.exit.as_deref())?;
        Some((entry.trim_start_matches('@'), exit.trim_start_matches('@')))
    }

    /// As a command line has them.
    pub fn words(&self) -> Vec<String> {
        let Some((entry, exit)) = self.names() else { return Vec::new() };
        let nested = self.nested.then(|| "--nested".to_owned());
        [format!("--entry={entry}"), format!("--exit={exit}")].into_iter().chain(nested).collect()
    }

    /// Lets the pipeline add calls of the two.
    pub fn allow_in(&self, check: PassCheck) -> PassCheck {
        self.names().into_iter().flat_map(<[&str; 2]>::from).fold(check, PassCheck::hook)
    }

    /// Lets the pipeline name `eh-cleanup`.
    pub fn register_transform(&self, world: &IrWorld, pipeline: &str) {
        if let Some((entry, exit)) = self.names().filter(|_| pipeline.contains("eh-cleanup")) {
            world.register_pass("eh-cleanup", EhCleanup::new(entry, exit));
        }
    }

    pub fn check_balance(&self, world: &IrWorld) -> Result {
        let Some((entry, exit)) = self.names() else { return Ok(()) };
        // A pass may see no need to instrument a function.
        let calls = |f: FunctionHandle, hook| f.calls_to(hook).is_ok_and(|calls| !calls.is_empty());
        for f in world.functions().into_iter().filter(|f| calls(*f, entry) || calls(*f, exit)) {
            label_case(CALLS_A_HOOK);
            let balance = Balance::new(entry, exit);
            if self.nested { balance.allow_nesting() } else { balance }.check(world, f)?;
        }
        Ok(())
    }
}
