use super::funclets::{Funclets, switch_unwinding_locally};
use super::pads::{Bypass, bypass};
use super::unwinding::Unwinding;
use crate::llvm::eh::{CallSite, Intrinsic, LandingPad, Personality, ScopePad};
use crate::llvm::{Block, Func, Inst, Opcode, Ty};

/// Every place at which an exception can leave a function, and what stands in the way of a hook.
pub struct Plan {
    pub function: Func,
    /// Its own, or the one that it gets if it needs a pad.
    pub personality: Personality,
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
        for block in function.blocks() {
            plan.read_block(block, may_unwind.then_some(unwinding));
        }
        plan
    }

    /// Whether some exceptions need a new pad to land on.
    pub fn needs_pad(&self) -> bool {
        !self.throwing_calls.is_empty() || !self.open_edges.is_empty()
    }

    /// Whether the function needs only the hooks at its entry and its `ret`s and `resume`s.
    pub fn is_empty(&self) -> bool {
        !self.needs_pad() && self.bypassed_pads.is_empty() && self.limited_calls.is_empty()
    }

    /// Without `unwinding`, the function is left by no exception.
    fn read_block(&mut self, block: Block, unwinding: Option<&Unwinding>) {
        assert!(block.terminator().is_some(), "the module verifies");
        let mut first_cut = None;
        let mut next = block.first();
        while let Some(inst) = next {
            let inst = inst.skip_computation();
            next = inst.next();
            let opcode = inst.opcode();
            if matches!(opcode, Opcode::LLVMCall | Opcode::LLVMInvoke)
                && CallSite::of(inst).limits_effects()
            {
                self.limited_calls.push(CallSite::of(inst));
            }
            let Some(unwinding) = unwinding else { continue };
            match opcode {
                Opcode::LLVMCall => self.read_call(CallSite::of(inst), unwinding, &mut first_cut),
                Opcode::LLVMAlloca => {
                    if let Some(cut) = first_cut
                        && inst.is_static_alloca()
                    {
                        self.pinned.push((inst, cut));
                    }
                }
                Opcode::LLVMLandingPad => self.read_landing_pad(LandingPad::of(inst)),
                Opcode::LLVMResume => self.exception_type = Some(inst.operand(0).ty()),
                Opcode::LLVMCleanupPad => _ = self.funclets(),
                Opcode::LLVMCleanupRet => self.read_edge(inst, ScopePad::ended_by(inst)),
                Opcode::LLVMCatchSwitch => self.read_edge(inst, ScopePad::of(inst)),
                _ => {}
            }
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
            Some(Intrinsic::Pinned) => {
                self.pinned.extend(first_cut.map(|cut| (call.inst(), cut)));
                return;
            }
            Some(_) => return,
        }
        let may_throw = unwinding.may_throw(call) || unwinding.sees_faults(self.personality);
        if !may_throw || call.is_assembly_that_stays() {
            return;
        }
        // The exit hook comes before a call that takes the function's place.
        if call.inst().block().and_then(|it| exit_point(self.function, it)) == Some(call.inst()) {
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
        first_cut.get_or_insert(call);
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

/// What the exit hook goes before, if the block ends by leaving the function.
pub fn exit_point(function: Func, block: Block) -> Option<Inst> {
    let end = block.last().expect("the module verifies");
    match end.opcode() {
        Opcode::LLVMResume => Some(end),
        Opcode::LLVMRet => Some(departing_call(function, end).unwrap_or(end)),
        _ => None,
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
