use rustc_hash::FxHashSet;

use super::LeftAlone;
use super::effects::calls_in;
use crate::Result;
use crate::emit::declare;
use crate::llvm::eh::CallSite;
use crate::llvm::{Func, Mod, Ty};

#[derive(Clone, Debug)]
pub struct HookNames {
    pub entry: String,
    pub exit: String,
    pub passes_return_address: bool,
}

/// The hooks, ready to be called.
pub struct Hooks {
    pub entry: Func,
    pub exit: Func,
    pub passes_return_address: bool,
}

/// What a module has to do with the hooks before it is changed.
pub struct ExistingHooks {
    hooks: [Option<Func>; 2],
    run_by_hooks: FxHashSet<Func>,
    entry_callers: FxHashSet<Func>,
    exit_callers: FxHashSet<Func>,
}

impl HookNames {
    pub fn find(&self, module: Mod) -> Result<ExistingHooks> {
        if self.entry == self.exit {
            bail!("the entry and exit hooks are both `@{}`\nname two functions", self.entry);
        }
        let entry = find_hook(module, "entry hook", &self.entry, &self.entry_parameters(module))?;
        let exit = find_hook(module, "exit hook", &self.exit, &[])?;
        Ok(ExistingHooks {
            hooks: [entry, exit],
            run_by_hooks: called_from(entry.into_iter().chain(exit).collect()),
            entry_callers: callers(entry),
            exit_callers: callers(exit),
        })
    }

    /// After `find` has accepted the module.
    pub fn declare(&self, module: Mod) -> Hooks {
        let hook = |name, parameters: &[Ty]| {
            let signature = module.context().void_type().returned_by(parameters, false);
            declare(module, name, signature, &["nounwind"])
        };
        Hooks {
            entry: hook(&self.entry, &self.entry_parameters(module)),
            exit: hook(&self.exit, &[]),
            passes_return_address: self.passes_return_address,
        }
    }

    fn entry_parameters(&self, module: Mod) -> Vec<Ty> {
        self.passes_return_address.then(|| module.context().ptr_type(0)).into_iter().collect()
    }
}

impl ExistingHooks {
    pub fn exemption(&self, function: Func) -> Option<LeftAlone> {
        if self.hooks.contains(&Some(function)) {
            Some(LeftAlone::Hook)
        } else if self.run_by_hooks.contains(&function) {
            Some(LeftAlone::CalledByHook)
        } else {
            self.entry_callers.contains(&function).then_some(LeftAlone::AlreadyInstrumented)
        }
    }

    pub fn calls_exit(&self, function: Func) -> bool {
        self.exit_callers.contains(&function)
    }
}

/// The function that a name stands for, unless the name is free.
pub fn function_named(module: Mod, role: &str, name: &str) -> Result<Option<Func>> {
    if name.is_empty() || name.starts_with("llvm.") || name.contains('\0') {
        bail!("{name:?} cannot name the {role}\nuse the name of an ordinary function");
    }
    match module.global(name) {
        Some(global) if global.as_func().is_none() => {
            bail!("the {role} `@{name}` is not a function in this module\nchoose another name")
        }
        global => Ok(global.and_then(|global| global.as_func())),
    }
}

fn find_hook(module: Mod, role: &str, name: &str, parameters: &[Ty]) -> Result<Option<Func>> {
    let hook = function_named(module, role, name)?;
    if let Some(signature) = hook.map(Func::signature)
        && signature.parameters() != parameters
    {
        bail!(
            "the {role} `@{name}` has the type `{signature}`, but would be called as `{}`\n\
             the hooks take no arguments, except that the entry hook takes a `ptr` \
             if the return address is asked for",
            signature.return_type().returned_by(parameters, false)
        );
    }
    Ok(hook)
}

fn callers(hook: Option<Func>) -> FxHashSet<Func> {
    hook.into_iter().flat_map(Func::call_sites).filter_map(CallSite::caller).collect()
}

/// What the functions call directly, what that calls, and so on.
fn called_from(mut pending: Vec<Func>) -> FxHashSet<Func> {
    let mut called = FxHashSet::default();
    while let Some(function) = pending.pop() {
        let callees = calls_in(function).filter_map(|call| call.target().as_func());
        pending.extend(callees.filter(|callee| called.insert(*callee)));
    }
    called
}
