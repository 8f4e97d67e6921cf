use super::funclets::{Funclets, switch_unwinding_locally};
use super::pads::{Bypass, bypass};
use super::unwinding::Unwinding;
use crate::llvm::eh::{CallSite, Intrinsic, LandingPad, Personality, ScopePad, Site};
use crate::llvm::{Block, Func, Inst, Opcode, Ty};

/// Every place at which an exception can leave a function, and what stands in the way of a hook.
pub struct Plan {
    pub function: Func,
    /// Its own, or the one that it gets if it needs a pad.
    pub personality: Personality,
    /// What the entry hook goes before: the first instruction that is no `alloca`.
    pub start: Inst,
    /// What the exit hook goes before: each `ret` and `resume`, or the call that takes its place.
    pub exits: Vec<Inst>,
    /// Calls that may throw to the caller, in the function's order.
    pub throwing_calls: Vec<CallSite>,
    /// Those of them that must unwind as this `catchswitch` does, because they are in its handler.
    pub calls_in_handlers: Vec<(CallSite, Inst)>,
    /// Each `cleanupret` and `catchswitch` that unwinds to the caller.
    pub open_edges: Vec<Inst>,
    /// Pads that the unwinder can pass over.
    pub bypassed_pads: Vec<(LandingPad, Bypass)>,
    /// Call sites with attributes of their own that a hook may make untrue.
    pub limited_calls: Vec<CallSite>,
    /// Instructions that must stay in their block, each with the call that will end it.
    pub pinned: Vec<(Inst, CallSite)>,
    /// The type of the function's landing pads.
    pub exception_type: Option<Ty>,
    pub has_null_in_filter: bool,
    /// Present if the function has funclets.
    pub funclets: Option<Funclets>,
}

impl Plan {
    pub fn new(function: Func, personality: Personality, unwinding: &Unwinding) -> Plan {
        let mut plan = Plan {
            function,
            personality,
            start: function.after_allocas(),
            exits: Vec::new(),
            throwing_calls: Vec::new(),
            calls_in_handlers: Vec::new(),
            open_edges: Vec::new(),
            bypassed_pads: Vec::new(),
            limited_calls: Vec::new(),
            pinned: Vec::new(),
            exception_type: None,
            has_null_in_filter: false,
            funclets: None,
        };
        // LLVM would delete the pads of a function that no exception may leave.
        let may_unwind = unwinding.may_leave(function) || unwinding.sees_faults(personality);
        let mut first_cut = None;
        let mut next = function.first_site();
        while let Some(inst) = next {
            plan.read_site(inst, may_unwind.then_some(unwinding), &mut first_cut);
            next = inst.next_site();
        }
        plan
    }

    /// Whether some exceptions need a new pad to land on.
    pub fn needs_pad(&self) -> bool {
        !self.throwing_calls.is_empty() || !self.open_edges.is_empty()
    }

    /// Carrying a plan out is mostly waiting for memory, as its instructions were read long ago.
    pub fn prefetch(&self) {
        let calls = self.throwing_calls.iter().take(8).map(|call| call.inst());
        calls.chain(self.exits.last().copied()).chain([self.start]).for_each(Inst::prefetch);
    }

    /// Without `unwinding`, the function is left by no exception. `first_cut` is the first call to
    /// become an `invoke` in the latest block that has one.
    fn read_site(
        &mut self,
        inst: Inst,
        unwinding: Option<&Unwinding>,
        first_cut: &mut Option<CallSite>,
    ) {
        let site = inst.site();
        match site {
            Site::Call | Site::Invoke if CallSite::of(inst).limits_effects() => {
                self.limited_calls.push(CallSite::of(inst));
            }
            Site::Return => self.exits.push(departing_call(self.function, inst).unwrap_or(inst)),
            Site::Resume => self.exits.push(inst),
            _ => {}
        }
        let Some(unwinding) = unwinding else { return };
        match site {
            Site::Call => self.read_call(CallSite::of(inst), unwinding, first_cut),
            Site::StaticAlloca => self.pin(inst, *first_cut),
            Site::LandingPad => self.read_landing_pad(LandingPad::of(inst)),
            Site::Resume => self.exception_type = Some(inst.operand(0).ty()),
            Site::CleanupPad => _ = self.funclets(),
            Site::CleanupReturn => self.read_edge(inst, ScopePad::ended_by(inst)),
            Site::CatchSwitch => self.read_edge(inst, ScopePad::of(inst)),
            Site::Invoke | Site::Return | Site::Other => {}
        }
    }

    #[inline]
    fn read_call(
        &mut self,
        call: CallSite,
        unwinding: &Unwinding,
        first_cut: &mut Option<CallSite>,
    ) {
        match call.intrinsic() {
            None | Some(Intrinsic::Throwing) => {}
            Some(Intrinsic::Pinned) => return self.pin(call.inst(), *first_cut),
            Some(_) => return,
        }
        let may_throw = unwinding.may_throw(call) || unwinding.sees_faults(self.personality);
        if !may_throw || call.is_assembly_that_stays() {
            return;
        }
        // The exit hook comes before a call that takes the function's place.
        let end = call.inst().block().and_then(Block::last).expect("the module verifies");
        if end.site() == Site::Return && departing_call(self.function, end) == Some(call.inst()) {
            return;
        }
        if let funclet @ Some(_) = call.funclet() {
            match switch_unwinding_locally(call) {
                Some(switch) => self.calls_in_handlers.push((call, switch)),
                None if self.funclets().is_open_to_caller(funclet) => {}
                None => return,
            }
        }
        self.throwing_calls.push(call);
        if first_cut.is_none_or(|cut| cut.inst().block() != call.inst().block()) {
            *first_cut = Some(call);
        }
    }

    fn pin(&mut self, inst: Inst, first_cut: Option<CallSite>) {
        let cut = first_cut.filter(|cut| cut.inst().block() == inst.block());
        self.pinned.extend(cut.map(|cut| (inst, cut)));
    }

    fn read_edge(&mut self, end: Inst, exited: ScopePad) {
        if self.funclets().is_open_to_caller(Some(exited)) && end.unwind_destination().is_none() {
            self.open_edges.push(end);
        }
    }

    fn read_landing_pad(&mut self, pad: LandingPad) {
        self.exception_type = Some(pad.inst().ty());
        self.has_null_in_filter |= pad.has_null_in_filter();
        self.bypassed_pads.extend(bypass(pad, self.personality).map(|how| (pad, how)));
    }

    fn funclets(&mut self) -> &mut Funclets {
        self.funclets.get_or_insert_with(|| Funclets::of(self.function))
    }
}

/// The call that gives up the function's frame, and that nothing may part from its `ret`.
fn departing_call(function: Func, ret: Inst) -> Option<Inst> {
    let mut last = ret.previous()?;
    if last.opcode() == Opcode::LLVMBitCast {
        last = last.previous()?;
    }
    let call = (last.opcode() == Opcode::LLVMCall).then(|| CallSite::of(last))?;
    let is_returned = || ret.operands().all(|result| result == *last);
    let departs = call.is_musttail()
        || call.is_promised_tail(function) && is_returned()
        || call.intrinsic() == Some(Intrinsic::Deoptimize);
    departs.then_some(last)
}
