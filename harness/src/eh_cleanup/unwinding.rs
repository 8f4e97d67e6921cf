use std::cell::LazyCell;

use rustc_hash::FxHashSet;

use super::pads::{bypass, seems_total};
use super::personality::Personalities;
use crate::llvm::eh::{CallSite, Personality};
use crate::llvm::{Func, Mod};

/// Knows where `nounwind` is to be believed.
pub struct Unwinding {
    is_asynchronous: bool,
    /// Functions that are `nounwind` on the strength of a pad that their runtime can skip, and the
    /// `nounwind` functions that call those.
    mislabelled: FxHashSet<Func>,
}

impl Unwinding {
    pub fn new(module: Mod, functions: &[Func], personalities: &Personalities) -> Unwinding {
        let uses_libstdcxx = LazyCell::new(|| module.uses_libstdcxx());
        let is_mislabelled = |function: &Func| {
            if !function.is_nounwind() || function.personality_used().is_none() {
                return false;
            }
            let personality = personalities.of(*function);
            let mut pads = function.landing_pads();
            // libstdc++ ends the program at an empty filter, whatever reaches it.
            pads.any(|pad| seems_total(pad) && bypass(pad, personality).is_some())
                && !(personality == Personality::Cxx && *uses_libstdcxx)
        };
        let mut pending: Vec<Func> = functions.iter().copied().filter(is_mislabelled).collect();
        let mut mislabelled: FxHashSet<Func> = pending.iter().copied().collect();
        while let Some(function) = pending.pop() {
            let callers = function.call_sites().into_iter().filter_map(CallSite::caller);
            pending.extend(callers.filter(|it| it.is_nounwind() && mislabelled.insert(*it)));
        }
        Unwinding { is_asynchronous: module.has_asynchronous_exceptions(), mislabelled }
    }

    /// Whether a hardware fault unwinds such a function, which no attribute rules out.
    pub fn sees_faults(&self, personality: Personality) -> bool {
        self.is_asynchronous || personality == Personality::MsvcSeh
    }

    pub fn may_leave(&self, function: Func) -> bool {
        !function.is_nounwind() || self.mislabelled.contains(&function)
    }

    #[inline]
    pub fn may_throw(&self, call: CallSite) -> bool {
        !call.is_nounwind()
            || !self.mislabelled.is_empty()
                && call.target().as_func().is_some_and(|callee| self.mislabelled.contains(&callee))
    }

    /// Else the optimiser would delete the edges to the new pads.
    pub fn correct_labels(&self) {
        for function in &self.mislabelled {
            function.forget_nounwind();
            function.call_sites().into_iter().for_each(CallSite::forget_nounwind);
        }
    }
}
