use super::hooks::ExistingHooks;
use super::pads::Bypass;
use super::personality::Personalities;
use super::plan::Plan;
use crate::llvm::eh::{CallSite, LandingPad, Personality, Platform};
use crate::llvm::{Func, Mod, Ty, TypeKind};

/// Bundles that the code generator honours on a `call` only, each with what an `invoke` would do.
const CALL_ONLY_BUNDLES: [(&str, &str); 4] = [
    ("kcfi", "lose the check of its target"),
    ("convergencectrl", "not compile"),
    ("preallocated", "not compile"),
    ("deactivation-symbol", "not compile"),
];

/// The collectors of LLVM's own that need nothing of a landing pad.
const PLAIN_COLLECTORS: [&str; 3] = ["shadow-stack", "erlang", "ocaml"];

const MARK_NOUNWIND: &str = "if it cannot throw, mark the call or the function `nounwind`";

/// Knows which functions cannot be instrumented correctly.
pub struct Refusals<'a> {
    pub module: Mod,
    /// The entry hook takes the return address, and the target cannot give it.
    pub lacks_return_address: bool,
    pub hooks: &'a ExistingHooks,
    pub personalities: &'a Personalities<'a>,
}

impl Refusals<'_> {
    pub fn reason(&self, plan: &Plan) -> Option<String> {
        if self.hooks.calls_exit(plan.function) {
            return Some(
                "it calls the exit hook but not the entry hook, so the two could not pair up"
                    .into(),
            );
        }
        if self.personalities.platform == Platform::NoCalls {
            return Some(format!("LLVM cannot compile a call for `{}`", self.module.triple()));
        }
        if self.lacks_return_address {
            return Some(format!(
                "LLVM cannot read a return address on `{}`",
                self.module.triple()
            ));
        }
        if plan.has_null_in_filter {
            return Some(
                "LLVM cannot reliably compile a `filter` that lists `null` beside a type\n\
                 such a filter lets everything pass, so remove it"
                    .into(),
            );
        }
        let mut pads = plan.bypassed_pads.iter();
        if let Some(reason) = pads.find_map(|&(pad, how)| self.unmendable(pad, how)) {
            return Some(reason);
        }
        if !plan.bypassed_pads.is_empty()
            && let Some(obstacle) = self.unresumable(plan)
        {
            return Some(format!("exceptions can skip one of its pads, and {obstacle}"));
        }
        if !plan.needs_pad() {
            return None;
        }
        let obstacle = self.no_room_for_pad(plan).or_else(|| self.uninvocable(plan))?;
        Some(format!("a call may throw out of it, and {obstacle}\n{MARK_NOUNWIND}"))
    }

    fn unmendable(&self, pad: LandingPad, how: Bypass) -> Option<String> {
        let ty = pad.inst().ty();
        match how {
            Bypass::Unmatched => (!pad.selector_type().is_some_and(Ty::is_int)).then(|| {
                format!(
                    "exceptions can skip its `landingpad {ty}`, \
                     whose type has no selector by which to tell them from those that it catches"
                )
            }),
            // With narrow pointers, libgcc and libunwind lay an exception out differently.
            Bypass::ForcedPastFilter => (!ty.part_at(&[0]).is_some_and(Ty::is_ptr)
                || self.module.has_narrow_pointers())
            .then(|| {
                format!(
                    "forced unwinding skips the filter of its `landingpad {ty}`, \
                     and cannot be told from a panic there"
                )
            }),
            Bypass::ForcedPastCatchAll => Some(
                "under libobjc2, forced unwinding skips a pad that has a catch-all, even a `cleanup`\n\
                 to leave the function alone, give it `disable_sanitizer_instrumentation`"
                    .into(),
            ),
        }
    }

    /// Such landing pads compile for as long as nothing uses their value.
    fn unresumable(&self, plan: &Plan) -> Option<String> {
        let ty = plan.exception_type?;
        if plan.personality.uses_funclets() {
            let name = self.personalities.name_of(plan.function);
            return Some(format!("under `@{name}` only funclets can resume, and no `landingpad`"));
        }
        // A type with fewer than two fields compiles neither before nor after.
        let is_odd = ty.part_at(&[1]).is_some()
            && (!ty.part_at(&[0]).is_some_and(Ty::is_ptr) || ty.part_at(&[2]).is_some());
        (is_odd || ty.kind() == TypeKind::LLVMTokenTypeKind)
            .then(|| format!("unwinding cannot be resumed from a `landingpad {ty}`"))
    }

    fn no_room_for_pad(&self, plan: &Plan) -> Option<String> {
        if self.personalities.platform == Platform::NoLandingPads {
            return Some(format!("LLVM cannot compile a pad for `{}`", self.module.triple()));
        }
        if let obstacle @ Some(_) = self.unresumable(plan) {
            return obstacle;
        }
        let has_pads = plan.exception_type.is_some() || plan.funclets.is_some();
        if !has_pads && !self.personalities.suits_target(plan.personality) {
            return Some(format!(
                "the personality `@{}` is for another model of exceptions than that of `{}`",
                self.personalities.name_of(plan.function),
                self.module.triple()
            ));
        }
        let gains_funclets = plan.personality.uses_funclets()
            && plan.personality != Personality::Wasm
            && plan.function.personality_used().is_none();
        if gains_funclets && plan.function.gets_stack_protector() {
            return Some("with a funclet, LLVM would drop its stack protector (`/GS`)".into());
        }
        // A call that is a statepoint already has had its pointers relocated.
        let collector = plan.function.collector()?;
        let is_statepoint = |call: &CallSite| call.target().name().contains(".gc.statepoint");
        let is_lowered = plan.throwing_calls.iter().all(is_statepoint);
        (!is_lowered && !PLAIN_COLLECTORS.contains(&&*collector)).then(|| {
            format!("its collector `{collector}` cannot relocate pointers at a pad that resumes")
        })
    }

    fn uninvocable(&self, plan: &Plan) -> Option<String> {
        plan.throwing_calls.iter().find_map(|&call| {
            if call.intrinsic().is_some() {
                let thrower =
                    self.module.uninvocable_thrower().filter(|it| **it == call.target())?;
                return Some(format!("this LLVM does not let `@{}` be invoked", thrower.name()));
            }
            let (what, consequence) = call_only_part(call)?;
            Some(format!("as an `invoke`, a call with {what} would {consequence}"))
        })
    }
}

fn call_only_part(call: CallSite) -> Option<(String, &'static str)> {
    if call.is_untracked_jump() {
        return Some(("`nocf_check`".into(), "lose its `notrack` prefix"));
    }
    if call.target().as_func().is_some_and(Func::must_not_be_called) {
        return Some(("a `dontcall-error` callee".into(), "no longer stop the build"));
    }
    if !call.has_bundles() {
        return None;
    }
    let (tag, consequence) = CALL_ONLY_BUNDLES.into_iter().find(|(tag, _)| call.has_bundle(tag))?;
    Some((format!("a `{tag}` bundle"), consequence))
}
