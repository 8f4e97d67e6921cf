//! The flags of every command that checks a pipeline.

use ir_harness::prelude::*;

#[derive(clap::Args, Clone, Debug)]
pub struct CheckFlags {
    /// A function, or a counter variable, that the pipeline may add uses of
    #[arg(long, value_name = "NAME")]
    hook: Vec<String>,
    /// Let the pipeline off a promise: refinement, analyses, determinism, debug-invariance,
    /// locations, variable-values or no-leaks
    #[arg(long, value_name = "PROMISE", value_delimiter = ',', value_parser = promise)]
    without: Vec<Promise>,
}

fn promise(text: &str) -> Result<Promise, String> {
    text.parse().map_err(|error: Error| error.to_string())
}

impl CheckFlags {
    pub fn check(&self) -> PassCheck {
        let check = self.hook.iter().fold(PassCheck::new(), |check, hook| check.hook(hook));
        self.without.iter().copied().fold(check, PassCheck::without)
    }

    pub fn add(&mut self, other: &CheckFlags) {
        self.hook.extend_from_slice(&other.hook);
        self.without.extend_from_slice(&other.without);
    }

    /// As a command line has them.
    pub fn words(&self) -> Vec<String> {
        let hooks = self.hook.iter().map(|hook| format!("--hook={hook}"));
        hooks.chain(self.without.iter().map(|promise| format!("--without={promise}"))).collect()
    }
}
