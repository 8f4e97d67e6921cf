use super::runtime::Runtime;
use super::walk::{Hooks, find_fault};
use super::{BalanceReport, NonLocalJump};
use crate::error::Blame;
use crate::llvm::eh::CallSite;
use crate::llvm::{Func, Mod};
use crate::world::{AsFunction, bare, label, unknown_name};
use crate::{Error, IrWorld, Result};

/// The proof that on every path through a function, exceptional or not, an entry hook is called
/// once, first, and an exit hook once, last.
///
/// ```
/// # use ir_harness::prelude::*;
/// let world = IrWorld::new();
/// world.parse(
///     "declare void @enter()
///      declare void @leave()
///      define void @f() {
///        call void @enter()  call void @enter()  call void @leave()  call void @leave()
///        ret void
///      }",
/// )?;
/// let balance = Balance::new("enter", "leave");
/// assert!(balance.check(&world, "f").is_err());
/// assert_eq!(balance.allow_nesting().check_module(&world)?.checked, 1);
/// # Ok::<(), Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct Balance {
    entry: String,
    exit: String,
    may_nest: bool,
}

impl Balance {
    /// With the names of the two hooks.
    pub fn new(entry: &str, exit: &str) -> Balance {
        Balance { entry: bare(entry).to_owned(), exit: bare(exit).to_owned(), may_nest: false }
    }

    /// Proves only that the calls pair up like brackets, as those of inlined callees do.
    pub fn allow_nesting(mut self) -> Balance {
        self.may_nest = true;
        self
    }

    /// Checks one function. A failure shows a path. A function that calls neither hook fails too.
    #[track_caller]
    pub fn check(&self, world: &IrWorld, function: impl AsFunction) -> Result {
        let check = || {
            let function = world.definition_of(&function)?;
            let checker = Checker::new(world.ir(), self)?;
            world.verify_function(function)?;
            if !checker.calls_a_hook(function) {
                return Err(
                    checker.nothing_to_check(&format!("{} calls neither", label(*function)))
                );
            }
            checker.check(function).map_err(|error| checker.with_unknown_names(error))
        };
        check().at_caller()
    }

    /// Checks each function that calls either hook.
    ///
    /// It fails if there is none, unless the module declares both hooks and defines nothing that
    /// could call them.
    #[track_caller]
    pub fn check_module(&self, world: &IrWorld) -> Result<BalanceReport> {
        let checked = world.verify().and_then(|()| Checker::new(world.ir(), self)?.check_all());
        let declared: Vec<Func> = world.ir().functions().filter(|it| it.is_declaration()).collect();
        let jumps = NonLocalJump::all_in(world.ir(), &declared);
        Ok(BalanceReport { checked: checked.at_caller()?, jumps })
    }
}

impl IrWorld {
    /// Proves that on every path through a function, exceptional or not, the hook `entry` is called
    /// once, first, and the hook `exit` once, last. Short for [`Balance::check`].
    ///
    /// ```
    /// # use ir_harness::prelude::*;
    /// # let world = &IrWorld::new();
    /// ir!(world,
    ///     #[nounwind] fn enter();
    ///     #[nounwind] fn leave();
    ///     fn may_throw();
    ///     fn quiet() { @enter(); @leave(); }
    ///     fn throwing() { @enter(); @may_throw(); @leave(); }
    /// );
    /// world.check_balance("quiet", "enter", "leave")?;
    /// assert!(world.check_balance("throwing", "enter", "leave").is_err());
    /// # Ok::<(), Error>(())
    /// ```
    #[track_caller]
    pub fn check_balance(&self, function: impl AsFunction, entry: &str, exit: &str) -> Result {
        Balance::new(entry, exit).check(self, function)
    }

    /// Runs [`Balance::check_module`], and gives the number of functions that it checked.
    ///
    /// ```
    /// # use ir_harness::prelude::*;
    /// # let world = &IrWorld::new();
    /// ir!(world, fn may_throw(); fn f() { @may_throw(); } fn g() { @f(); });
    /// world.run(EhCleanup::new("enter", "leave"))?;
    /// assert_eq!(world.check_module_balance("enter", "leave")?, 2);
    /// # Ok::<(), Error>(())
    /// ```
    #[track_caller]
    pub fn check_module_balance(&self, entry: &str, exit: &str) -> Result<usize> {
        Ok(Balance::new(entry, exit).check_module(self)?.checked)
    }
}

struct Checker<'a> {
    module: Mod,
    hooks: Hooks<'a>,
    runtime: Runtime,
}

impl<'a> Checker<'a> {
    fn new(module: Mod, balance: &'a Balance) -> Result<Checker<'a>> {
        let (entry_name, exit_name) = (&*balance.entry, &*balance.exit);
        if entry_name == exit_name {
            bail!("`@{entry_name}` cannot answer itself\nname two different hooks");
        }
        let [entry, exit] = [entry_name, exit_name]
            .map(|name| module.global(name).map(|global| global.behind_aliases()));
        let hooks = Hooks { entry, exit, entry_name, exit_name, may_nest: balance.may_nest };
        Ok(Checker { module, hooks, runtime: Runtime::of(module) })
    }

    fn calls_a_hook(&self, function: Func) -> bool {
        let mut calls = function.instructions().filter(|inst| inst.is_call_site());
        calls.any(|call| self.hooks.include(CallSite::of(call).target()))
    }

    fn check(&self, function: Func) -> Result {
        let fault = find_fault(function, &self.hooks, &self.runtime);
        fault.map_or(Ok(()), |fault| Err(fault.report(&self.hooks)))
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
        let mut faults = hooked.iter().filter_map(|&it| find_fault(it, &self.hooks, &self.runtime));
        let Some(first) = faults.next() else { return Ok(hooked.len()) };
        let mut error = first.report(&self.hooks);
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
        let Hooks { entry, exit, entry_name, exit_name, .. } = self.hooks;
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
