use super::walk::{Hooks, find_fault};
use crate::error::Blame;
use crate::llvm::eh::CallSite;
use crate::llvm::{Func, Mod};
use crate::world::{AsFunction, bare, label, unknown_name};
use crate::{Error, ErrorKind, IrWorld, Result};

impl IrWorld {
    /// Proves that on every path through a function, exceptional or not, each call of the hook
    /// `entry` is answered by one call of the hook `exit` before the function is left.
    ///
    /// A failure shows such a path. A function that calls neither hook fails too.
    #[track_caller]
    pub fn check_balance(&self, function: impl AsFunction, entry: &str, exit: &str) -> Result {
        let check = || {
            let function = self.definition_of(&function)?;
            let checker = Checker::new(self.ir(), entry, exit)?;
            self.verify_function(function)?;
            if !checker.calls_a_hook(function) {
                return Err(
                    checker.nothing_to_check(&format!("{} calls neither", label(*function)))
                );
            }
            checker.check(function).map_err(|error| checker.with_unknown_names(error))
        };
        check().at_caller()
    }

    /// Runs [`check_balance`](IrWorld::check_balance) on each function that calls either hook, and
    /// gives their number.
    ///
    /// It fails if there is none, unless the module declares both hooks and defines nothing that
    /// could call them.
    #[track_caller]
    pub fn check_module_balance(&self, entry: &str, exit: &str) -> Result<usize> {
        self.verify().and_then(|()| Checker::new(self.ir(), entry, exit)?.check_all()).at_caller()
    }
}

struct Checker<'a> {
    module: Mod,
    hooks: Hooks<'a>,
}

impl<'a> Checker<'a> {
    fn new(module: Mod, entry: &'a str, exit: &'a str) -> Result<Checker<'a>> {
        let [entry_name, exit_name] = [entry, exit].map(bare);
        if entry_name == exit_name {
            bail!("`@{entry_name}` cannot answer itself\nname two different hooks");
        }
        let [entry, exit] = [entry_name, exit_name]
            .map(|name| module.global(name).map(|global| global.behind_aliases()));
        Ok(Checker { module, hooks: Hooks { entry, exit, entry_name, exit_name } })
    }

    fn calls_a_hook(&self, function: Func) -> bool {
        let mut calls = function.instructions().filter(|inst| inst.is_call_site());
        calls.any(|call| self.hooks.include(CallSite::of(call).target()))
    }

    fn check(&self, function: Func) -> Result {
        find_fault(function, &self.hooks)
            .map_or(Ok(()), |fault| Err(fault.report(&self.hooks).with_kind(ErrorKind::Fault)))
    }

    fn check_all(&self) -> Result<usize> {
        const MOST_SHOWN: usize = 3;
        let definitions = || self.module.functions().filter(|function| !function.is_declaration());
        let hooked: Vec<Func> = definitions().filter(|&each| self.calls_a_hook(each)).collect();
        let takes_hooks = |function: Func| {
            !(function.is_naked()
                || function.declines_sanitizers()
                || function.is_resolver()
                || function.is_unsplit_coroutine()
                || self.hooks.include(*function))
        };
        let are_declared = self.hooks.entry.is_some() && self.hooks.exit.is_some();
        if hooked.is_empty() && (!are_declared || definitions().any(takes_hooks)) {
            return Err(self.nothing_to_check("no function calls either"));
        }
        let mut faults = hooked.iter().filter_map(|&function| find_fault(function, &self.hooks));
        let Some(first) = faults.next() else { return Ok(hooked.len()) };
        let mut error = first.report(&self.hooks).with_kind(ErrorKind::Fault);
        let mut count = 1;
        for fault in faults {
            count += 1;
            if count <= MOST_SHOWN {
                error =
                    error.map_message(|text| format!("{text}\n\n{}", fault.report(&self.hooks)));
            }
        }
        let summary = format!("the hooks fail to pair up in {count} of {} functions", hooked.len());
        Err(self.with_unknown_names(error.map_message(|text| format!("{text}\n\n{summary}"))))
    }

    fn nothing_to_check(&self, subject: &str) -> Error {
        let Hooks { entry_name, exit_name, .. } = self.hooks;
        self.with_unknown_names(Error::undecided(format!(
            "{subject} of the hooks `@{entry_name}` and `@{exit_name}`, so there is nothing to check"
        )))
    }

    /// A hook may be missing with good reason: the optimiser drops one that nothing calls.
    fn with_unknown_names(&self, mut error: Error) -> Error {
        let Hooks { entry, exit, entry_name, exit_name } = self.hooks;
        for (hook, name) in [(entry, entry_name), (exit, exit_name)] {
            if hook.is_none() {
                let names = self.module.functions().map(|function| function.name());
                let note =
                    unknown_name(&format!("the module has no function `@{name}`"), name, names);
                error = error.map_message(|text| format!("{text}\n{note}"));
            }
        }
        error
    }
}
