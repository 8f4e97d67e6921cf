use super::{IrWorld, label};
use crate::error::{Blame, first_lines};
use crate::llvm::{Func, Inst, Mod, Val, with_deep_stack};
use crate::{Error, Result};

impl IrWorld {
    /// Runs LLVM's verifier on the module.
    ///
    /// ```
    /// # use ir_harness::prelude::*;
    /// # let world = &IrWorld::new();
    /// ir!(world, fn f() {});
    /// world.verify()?;
    /// let f = world.function("f")?;
    /// world.context().append_basic_block(*f, "has_no_terminator");
    /// assert!(world.verify().is_err());
    /// # Ok::<(), Error>(())
    /// ```
    #[track_caller]
    pub fn verify(&self) -> Result {
        self.check_usable().at_caller()?;
        if !self.is_at(self.revisions.verified.get()) {
            self.settle();
            self.check_replaced_module().at_caller()?;
            self.verify_module(self.ir()).at_caller()?;
            self.revisions.verified.set(self.revision());
        }
        Ok(())
    }

    fn check_replaced_module(&self) -> Result {
        match self.state().owner.replaced_module().and_then(|old| old.globals().pop()) {
            None => Ok(()),
            Some(global) => bail!(
                "{} was added to a module that `adopt` or `load` has replaced\ncall `world.module()` after those",
                label(global)
            ),
        }
    }

    /// Passes and analyses follow use lists, and crash on a user that is in no function. LLVM's
    /// verifier does not look at those of arguments and blocks.
    pub(crate) fn check_no_stray_user(&self, function: Func) -> Result {
        // Only raw inkwell detaches an instruction.
        if !self.revisions.is_exposed.get() {
            return Ok(());
        }
        let used = function.arguments().into_iter().chain(function.blocks().map(|block| *block));
        let mut users = used.flat_map(Val::users).filter_map(Val::as_inst);
        users
            .find(|user| user.function() != Some(function))
            .map_or(Ok(()), |user| Err(stray_user(function, user)))
    }

    pub(crate) fn verify_module(&self, module: Mod) -> Result {
        module.functions().try_for_each(|function| self.check_no_detached_operand(function))?;
        let Some(complaints) = self.ask_verifier(|| module.verify())? else {
            return Ok(());
        };
        // The verifier does not say which function it speaks of.
        let culprit = module.functions().filter(|function| !function.is_declaration());
        let mut culprit = culprit.map(|function| self.verify_alone(function));
        culprit.find(Result::is_err).unwrap_or_else(|| Err(invalid("the module", &complaints)))
    }

    /// Of a function that has a body. Passes and analyses crash on one that does not verify.
    pub(crate) fn verify_function(&self, function: Func) -> Result {
        self.forget_erased_blocks();
        // Verifying the module of a lone function costs no more, and spares the test's last check.
        let is_lone = || self.revision().is_some() && self.ir().functions().eq([function]);
        if self.is_at(self.revisions.verified.get()) || is_lone() && self.verify().is_ok() {
            return Ok(());
        }
        self.verify_alone(function)
    }

    /// LLVM's verifier would crash on one.
    fn check_no_detached_operand(&self, function: Func) -> Result {
        match self.revisions.is_exposed.get().then(|| function.detached_operand()).flatten() {
            None => Ok(()),
            Some(operand) => Err(invalid(
                &label(*function),
                &format!("it uses {}, which is in no block", label(*operand)),
            )),
        }
    }

    fn ask_verifier(&self, verify: impl FnOnce() -> Option<String>) -> Result<Option<String>> {
        with_deep_stack(|| self.contain(|| "LLVM's verifier".to_owned(), verify))
    }

    fn verify_alone(&self, function: Func) -> Result {
        self.check_no_detached_operand(function)?;
        match self.ask_verifier(|| complaints_about(function))? {
            Some(complaints) => Err(invalid(&label(*function), &complaints)
                .with_detail(InvalidFunction(function.name()))),
            None => Ok(()),
        }
    }
}

/// LLVM's verifier follows a function's users, through each table that lists it, on to all users of
/// that table. So the tables let go of their contents meanwhile. The module's check has that walk.
fn complaints_about(function: Func) -> Option<String> {
    let users = function.users_through_constants().into_iter();
    let tables: Vec<(Val, Val)> = users
        .filter(|user| user.is_global_variable())
        .filter_map(|it| Some((it, it.initial_value()?)))
        .collect();
    tables.iter().for_each(|(table, contents)| table.initialize(contents.ty().poison()));
    let complaints = function.verify();
    tables.iter().for_each(|(table, contents)| table.initialize(*contents));
    // The complaint may be about an emptied table.
    if complaints.is_some() && !tables.is_empty() { function.verify() } else { complaints }
}

pub(crate) fn stray_user(function: Func, user: Inst) -> Error {
    Error::new(format!(
        "{} uses a value of {}, and is not in it\ninsert that instruction or erase it first",
        label(*user),
        label(*function)
    ))
}

/// The name of the function that does not verify, as an error's detail.
pub(super) struct InvalidFunction(pub String);

fn invalid(subject: &str, complaints: &str) -> Error {
    const MOST_LINES: usize = 20;
    Error::new(format!("{subject} does not verify: {}", first_lines(complaints, MOST_LINES)))
}
