use super::funclets::{Funclets, switch_unwinding_locally};
use crate::llvm::eh::{CallSite, Clause, Intrinsic, LandingPad, Personality, ScopePad};
use crate::llvm::{Block, Func, Inst, Opcode, Ty};

/// Every place at which a function can be left, and what stands in the way of a hook there.
pub struct Plan {
    pub function: Func,
    /// Each gets the exit hook right before it.
    pub exits: Vec<Inst>,
    /// Calls that may throw to the caller, in the function's order.
    pub throwing_calls: Vec<CallSite>,
    /// Those of them that must unwind as this `catchswitch` does, because they are in its handler.
    pub calls_in_handlers: Vec<(CallSite, Inst)>,
    /// Each `cleanupret` and `catchswitch` that unwinds to the caller.
    pub open_edges: Vec<Inst>,
    /// Pads that the unwinder passes over when no clause matches.
    pub skippable_pads: Vec<LandingPad>,
    /// Instructions that must stay in their block, each with the call that will end it.
    pub pinned: Vec<(Inst, CallSite)>,
    /// The type of the function's landing pads.
    pub exception_type: Option<Ty>,
    /// Present if the function has funclets.
    pub funclets: Option<Funclets>,
}

impl Plan {
    pub fn new(function: Func) -> Plan {
        let mut plan = Plan {
            function,
            exits: Vec::new(),
            throwing_calls: Vec::new(),
            calls_in_handlers: Vec::new(),
            open_edges: Vec::new(),
            skippable_pads: Vec::new(),
            pinned: Vec::new(),
            exception_type: None,
            funclets: None,
        };
        // No exception may leave a `nounwind` function, and LLVM would delete pads added for one.
        // SEH's exceptions may, and clang marks each C function `nounwind`.
        let personality = || function.personality_used().map(|used| used.personality_kind());
        let may_unwind = !function.is_nounwind() || personality() == Some(Personality::MsvcSeh);
        for block in function.blocks() {
            let end = block.terminator().expect("the module verifies");
            let exit = exit_point(function, end);
            plan.exits.extend(exit);
            if may_unwind {
                plan.read_block(block, exit);
            }
        }
        plan
    }

    /// Whether some exceptions need a new pad to land on.
    pub fn needs_pad(&self) -> bool {
        !self.throwing_calls.is_empty() || !self.open_edges.is_empty()
    }

    fn read_block(&mut self, block: Block, exit: Option<Inst>) {
        let mut first_cut = None;
        let mut next = block.first();
        while let Some(inst) = next {
            let inst = inst.skip_computation();
            next = inst.next();
            match inst.opcode() {
                Opcode::LLVMCall if Some(inst) == exit => break,
                Opcode::LLVMCall => self.read_call(CallSite::of(inst), &mut first_cut),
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
    fn read_call(&mut self, call: CallSite, first_cut: &mut Option<CallSite>) {
        match call.intrinsic() {
            None | Some(Intrinsic::Throwing) => {}
            Some(Intrinsic::Pinned) => {
                self.pinned.extend(first_cut.map(|cut| (call.inst(), cut)));
                return;
            }
            Some(_) => return,
        }
        if call.is_nounwind() || call.is_assembly_that_stays() {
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
        let takes_all = |clause| matches!(clause, Clause::CatchAll | Clause::FilterAll);
        if pad.is_cleanup() || pad.clauses().any(takes_all) {
            return;
        }
        // These two enter every pad, and give it no selector that could be tested.
        let personality = self.function.personality_used().map(|used| used.personality_kind());
        if !matches!(personality, Some(Personality::GnuC | Personality::Rust)) {
            self.skippable_pads.push(pad);
        }
    }

    fn funclets(&mut self) -> &mut Funclets {
        self.funclets.get_or_insert_with(|| Funclets::of(self.function))
    }
}

/// Where the exit hook goes in a block that ends in `end`, if that leaves the function.
fn exit_point(function: Func, end: Inst) -> Option<Inst> {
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
