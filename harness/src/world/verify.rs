use super::{IrWorld, label};
use crate::error::Blame;
use crate::llvm::{Func, Mod};
use crate::{Error, Result};

impl IrWorld {
    /// Runs LLVM's verifier on the module.
    #[track_caller]
    pub fn verify(&self) -> Result {
        self.check_usable().at_caller()?;
        if !self.is_at(self.revisions.verified.get()) {
            self.settle();
            self.verify_module(self.ir()).at_caller()?;
            self.revisions.verified.set(self.revision());
        }
        Ok(())
    }

    pub(crate) fn verify_module(&self, module: Mod) -> Result {
        let Some(complaints) = self.contain(|| "LLVM's verifier".to_owned(), || module.verify())?
        else {
            return Ok(());
        };
        // The verifier does not say which function it speaks of.
        let culprit = module.functions().filter(|function| !function.is_declaration());
        let mut culprit = culprit.map(|function| self.verify_alone(function));
        culprit.find(Result::is_err).unwrap_or_else(|| Err(invalid("the module", &complaints)))
    }

    /// Of a function that has a body. Passes and analyses crash on one that does not verify.
    pub(crate) fn verify_function(&self, function: Func) -> Result {
        // Verifying the module of a lone function costs no more, and spares the test's last check.
        let is_lone = || self.revision().is_some() && self.ir().functions().eq([function]);
        if self.is_at(self.revisions.verified.get()) || is_lone() && self.verify().is_ok() {
            return Ok(());
        }
        self.verify_alone(function)
    }

    fn verify_alone(&self, function: Func) -> Result {
        match self.contain(|| "LLVM's verifier".to_owned(), || function.verify())? {
            Some(complaints) => Err(invalid(&label(*function), &complaints)
                .with_detail(InvalidFunction(function.name()))),
            None => Ok(()),
        }
    }
}

/// The name of the function that does not verify, as an error's detail.
pub(super) struct InvalidFunction(pub String);

fn invalid(subject: &str, complaints: &str) -> Error {
    const MOST_LINES: usize = 20;
    let mut lines = complaints.lines();
    let shown: Vec<&str> = lines.by_ref().take(MOST_LINES).collect();
    let rest = match lines.count() {
        0 => String::new(),
        count => format!("\nand {count} more lines"),
    };
    Error::new(format!("{subject} does not verify: {}{rest}", shown.join("\n")))
}
