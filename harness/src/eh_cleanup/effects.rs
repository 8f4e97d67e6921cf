use rustc_hash::{FxHashMap, FxHashSet};

use crate::llvm::eh::{CallSite, Intrinsic};
use crate::llvm::{Func, Mod};

/// Knows which calls may reach a hook, and removes the limits on effects that those would break.
///
/// With a stale `memory(none)`, say, the optimiser keeps a hook's counter in a register.
pub struct Effects {
    /// The functions with such limits that reach no hook, and perhaps others that reach none.
    unaffected: FxHashSet<Func>,
}

impl Effects {
    /// `left_alone` are the functions with a body that get no hooks.
    pub fn new(
        module: Mod,
        hooks: [Func; 2],
        declarations: &[Func],
        left_alone: &[Func],
    ) -> Effects {
        // Outside the library, a declaration may be instrumented in its own module, or call back.
        let has_stakes = !left_alone.is_empty()
            || declarations.iter().any(|it| !it.is_intrinsic() && it.limits_effects());
        let library = if has_stakes { module.library_functions(declarations) } else { Vec::new() };
        let mut effects =
            Effects { unaffected: library.iter().chain(left_alone).copied().collect() };
        effects.unaffected.retain(|function| !hooks.contains(function));
        effects.exclude_callers(left_alone);
        effects.unaffected.extend(hooks);
        effects
    }

    fn exclude_callers(&mut self, left_alone: &[Func]) {
        let (mut pending, mut callers) = (Vec::new(), FxHashMap::<Func, Vec<Func>>::default());
        for &function in left_alone {
            for call in calls_in(function) {
                if self.may_reach_hook(call) {
                    pending.push(function);
                } else if let Some(callee) = call.target().as_func() {
                    callers.entry(callee).or_default().push(function);
                }
            }
        }
        while let Some(function) = pending.pop() {
            self.unaffected.remove(&function);
            pending.extend(callers.remove(&function).into_iter().flatten());
        }
    }

    fn may_reach_hook(&self, call: CallSite) -> bool {
        match (call.intrinsic(), call.target().as_func()) {
            (Some(intrinsic), _) => intrinsic == Intrinsic::Throwing,
            (None, Some(callee)) => !self.unaffected.contains(&callee),
            (None, None) => !call.is_assembly(),
        }
    }

    pub fn correct_function(&self, function: Func) {
        if function.limits_effects()
            && !function.is_intrinsic()
            && !self.unaffected.contains(&function)
        {
            function.forget_effect_limits();
        }
    }

    pub fn correct_call(&self, call: CallSite) {
        if call.limits_effects() && self.may_reach_hook(call) {
            call.forget_effect_limits();
        }
    }
}

pub fn calls_in(function: Func) -> impl Iterator<Item = CallSite> {
    function.instructions().filter(|inst| inst.is_call_site()).map(CallSite::of)
}
