use rustc_hash::FxHashMap;

use super::hooks::Hooks;
use super::inserter::Inserter;
use super::pads::Bypass;
use super::personality::Personalities;
use super::plan::Plan;
use super::split::Splitter;
use crate::llvm::eh::{Clause, LandingPad, PhiNode, ScopePad, SourceLocation};
use crate::llvm::emit::{Flags, Predicate};
use crate::llvm::{Block, Func, Inst, Mod, Opcode, Val};

/// Carries plans out.
pub struct Rewriter<'a> {
    pub module: Mod,
    pub hooks: Hooks,
    pub personalities: &'a Personalities<'a>,
}

/// What an `invoke` still lacks of its call, until every block has its final shape.
enum Loose {
    FastMath(Flags),
    /// The `catchswitch` beside which it unwinds.
    PhiEdges(Inst),
}

impl Rewriter<'_> {
    pub fn carry_out(&self, plan: &Plan) {
        plan.pinned.iter().for_each(|&(inst, cut)| hoist(inst, cut.inst()));
        self.hook_entry(plan);
        for &exit in &plan.exits {
            Inserter::before(exit, location_for(exit)).call(self.hooks.exit, &[], None);
        }
        if plan.needs_pad() || !plan.bypassed_pads.is_empty() {
            self.hook_unwinding(plan);
        }
    }

    fn hook_unwinding(&self, plan: &Plan) {
        let (mut splitter, mut loose) = (Splitter::default(), Vec::new());
        if plan.needs_pad() {
            let pad = self.add_exit_pad(plan);
            loose = invoke_calls(plan, pad, &mut splitter);
            plan.open_edges.iter().for_each(|&end| redirect(end, pad));
        }
        for &(pad, how) in &plan.bypassed_pads {
            self.stop_skipping(pad, how, &mut splitter);
        }
        splitter.mend_phis();
        let mut phi_inputs = FxHashMap::default();
        loose.into_iter().for_each(|(invoke, lack)| tie_up(invoke, lack, &mut phi_inputs));
    }

    fn hook_entry(&self, plan: &Plan) {
        // What was hoisted may have come before the planned start.
        let start = if plan.pinned.is_empty() { plan.start } else { plan.function.after_allocas() };
        let here = Inserter::before(start, plan.function.opening_location());
        let address = self.hooks.passes_return_address.then(|| {
            let this_frame = self.module.context().int_type(32).zero();
            here.call(self.module.declare_return_address(), &[this_frame], None)
        });
        here.call(self.hooks.entry, address.as_slice(), None);
    }

    /// A pad that calls the exit hook and lets the exception go on to the caller.
    fn add_exit_pad(&self, plan: &Plan) -> Block {
        self.personalities.ensure(plan.function);
        let uses_funclets = plan.funclets.is_some()
            || plan.exception_type.is_none() && plan.personality.uses_funclets();
        let block = plan.function.append_block("eh.exit");
        let here = Inserter::at_end(block, plan.function.artificial_location());
        let context = self.module.context();
        if uses_funclets {
            let pad = here.push(context.new_cleanup_pad(None));
            here.call(self.hooks.exit, &[], Some(pad));
            here.push(pad.new_cleanup_ret(None));
        } else {
            let usual = || context.struct_type(&[context.ptr_type(0), context.int_type(32)]);
            let pad = here.push(plan.exception_type.unwrap_or_else(usual).new_landing_pad());
            pad.set_pad_cleanup(true);
            self.hook_and_resume(here, *pad);
        }
        block
    }

    fn hook_and_resume(&self, here: Inserter, exception: Val) {
        here.call(self.hooks.exit, &[], None);
        here.push(exception.new_resume());
    }

    /// Lets every exception land on the pad, but only those that it asked for into its code.
    fn stop_skipping(&self, pad: LandingPad, how: Bypass, splitter: &mut Splitter) {
        let pad = if how == Bypass::ForcedPastFilter { catch_all_for(pad) } else { pad };
        let (inst, block) = (pad.inst(), block_of(pad.inst()));
        let location = location_for(inst);
        inst.set_pad_cleanup(true);
        let matched = splitter.cut_after(inst);
        matched.set_name("eh.matched");
        let unmatched = function_of(inst).append_block("eh.unmatched");
        let here = Inserter::at_end(block, location);
        let is_wanted = match how {
            Bypass::ForcedPastFilter => self.is_unforced(here, pad),
            _ => self.matches_a_clause(here, pad),
        };
        here.push(is_wanted.new_cond_br(matched, unmatched));
        self.hook_and_resume(Inserter::at_end(unmatched, location), *inst);
    }

    /// Every unwinder keeps the stop function of forced unwinding, or else null, in the third field
    /// of `_Unwind_Exception`, where its own `_Unwind_Resume` looks for it.
    fn is_unforced(&self, here: Inserter, pad: LandingPad) -> Val {
        let context = self.module.context();
        let (pointer, index) = (context.ptr_type(0), context.int_type(32));
        let header = context.struct_type(&[context.int_type(64), pointer, pointer]);
        let exception = here.push(pad.inst().new_extract_value(&[0]));
        let field =
            here.push(exception.new_gep(header, &[index.zero(), index.const_int(2, false)]));
        let stop = here.push(self.module.new_load(pointer, *field));
        *here.push(stop.new_compare(Predicate::Eq, pointer.zero()))
    }

    /// A test for a selector other than zero would break when inlining adds the caller's clauses.
    fn matches_a_clause(&self, here: Inserter, pad: LandingPad) -> Val {
        let id_type = self.module.context().int_type(32);
        let field = *here.push(pad.inst().new_extract_value(&[1]));
        let selector = match field.ty().bit_width() {
            32 => field,
            ..32 => *here.push(field.new_cast(Opcode::LLVMSExt, id_type)),
            _ => *here.push(field.new_cast(Opcode::LLVMTrunc, id_type)),
        };
        let is_type = |type_info: Val| {
            let id = here.call(self.module.declare_type_id(type_info.ty()), &[type_info], None);
            selector.new_compare(Predicate::Eq, id)
        };
        let tests = pad.clauses().map(|clause| {
            *here.push(match clause {
                Clause::Catch(type_info) => is_type(type_info),
                Clause::CatchAll => is_type(self.module.context().ptr_type(0).zero()),
                Clause::Filter | Clause::FilterAll => {
                    selector.new_compare(Predicate::Slt, id_type.zero())
                }
            })
        });
        let any = tests.reduce(|any, test| *here.push(any.new_binary(Opcode::LLVMOr, test)));
        any.expect("the module verifies")
    }
}

/// Replaces a pad, as its clauses cannot be taken away.
fn catch_all_for(pad: LandingPad) -> LandingPad {
    let old = pad.inst();
    let new = Inserter::before(old, None).push(old.ty().new_landing_pad());
    new.add_pad_clause(old.context().ptr_type(0).zero());
    new.take_over_from(old);
    LandingPad::of(new)
}

/// A `cleanupret` or `catchswitch` has no room for a destination that it was made without.
fn redirect(end: Inst, pad: Block) {
    let new = match end.opcode() {
        Opcode::LLVMCatchSwitch => {
            let parent = ScopePad::of(end).parent().map(ScopePad::inst);
            let switch = end.context().new_catch_switch(parent, Some(pad));
            block_of(end).successors().for_each(|handler| switch.add_catch_handler(handler));
            switch
        }
        _ => ScopePad::ended_by(end).inst().new_cleanup_ret(Some(pad)),
    };
    Inserter::before(end, None).push(new).take_over_from(end);
}

/// `phi_inputs` spares searching a phi again for each call of one handler.
fn tie_up(invoke: Inst, lack: Loose, phi_inputs: &mut FxHashMap<(PhiNode, Block), u32>) {
    match lack {
        // An `invoke` cannot have these flags, so a phi of its result carries them.
        Loose::FastMath(flags) => {
            let here = Inserter::before(invoke.successor(0).after_phis(), invoke.source_location());
            let phi = here.push(invoke.ty().new_phi().with_flags(flags));
            invoke.replace_uses_with(*phi);
            phi.add_phi_edge(*invoke, block_of(invoke));
        }
        Loose::PhiEdges(switch) => {
            for phi in invoke.successor(1).phi_nodes() {
                if !phi_inputs.contains_key(&(phi, block_of(switch))) {
                    phi_inputs.extend((0..phi.edge_count()).map(|at| ((phi, phi.source(at)), at)));
                }
                let value = phi.value(phi_inputs[&(phi, block_of(switch))]);
                phi.inst().add_phi_edge(value, block_of(invoke));
            }
        }
    }
}

fn hoist(inst: Inst, before: Inst) {
    // An alloca may be named through a cast, which stays behind.
    for index in 0..inst.operand_count() {
        let (operand, uncast) = (inst.operand(index), inst.operand(index).behind_aliases());
        if operand.as_inst().is_some() && uncast.ty() == operand.ty() {
            inst.set_operand(index, uncast);
        }
    }
    inst.detach();
    inst.insert(block_of(before), Some(before));
}

fn invoke_calls(plan: &Plan, pad: Block, splitter: &mut Splitter) -> Vec<(Inst, Loose)> {
    let mut loose = Vec::new();
    let mut in_handlers = plan.calls_in_handlers.as_slice();
    for &call in plan.throwing_calls.iter().rev() {
        let (mut unwind, mut beside) = (pad, None);
        if let [earlier @ .., (last, switch)] = in_handlers
            && *last == call
        {
            unwind = switch.unwind_destination().expect("the plan says so");
            (in_handlers, beside) = (earlier, Some(*switch));
        }
        let flags = call.inst().fast_math_flags();
        let invoke = call.become_invoke(splitter.cut_after(call.inst()), unwind);
        if flags.has(Flags::FAST) {
            loose.push((invoke, Loose::FastMath(flags)));
        }
        if let Some(switch) = beside {
            loose.push((invoke, Loose::PhiEdges(switch)));
        }
    }
    loose
}

fn location_for(inst: Inst) -> Option<SourceLocation> {
    inst.source_location().or_else(|| function_of(inst).artificial_location())
}

fn block_of(inst: Inst) -> Block {
    inst.block().expect("the instruction is in a block")
}

fn function_of(inst: Inst) -> Func {
    inst.function().expect("the instruction is in a function")
}
