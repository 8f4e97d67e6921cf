use super::hooks::{Hooks, calls_of};
use super::personality::DefaultPersonality;
use super::plan::Plan;
use super::split::Splitter;
use crate::llvm::eh::{CallSite, Clause, Comparison, Editor, LandingPad};
use crate::llvm::eh::{Personality, ScopePad, SourceLocation};
use crate::llvm::{Block, Func, Inst, Mod, Opcode, Owned, Val};

/// Carries plans out.
pub struct Rewriter<'a> {
    module: Mod,
    hooks: Hooks,
    personality: DefaultPersonality<'a>,
    editor: Owned<Editor>,
}

/// What an `invoke` still lacks of its call, until every block has its final shape.
enum Loose {
    FastMath(u32),
    /// The `catchswitch` beside which it unwinds.
    PhiEdges(Inst),
}

impl<'a> Rewriter<'a> {
    pub fn new(module: Mod, hooks: Hooks, personality: DefaultPersonality<'a>) -> Rewriter<'a> {
        Rewriter { module, hooks, personality, editor: module.context().new_editor() }
    }

    pub fn carry_out(&mut self, plan: &Plan) {
        let function = plan.function;
        if self.hooks.are_defined_here() {
            // Else the optimiser could keep a hook's counter in a register across a "pure" call.
            function.forget_memory_effects();
            calls_of(function).for_each(CallSite::forget_memory_effects);
        }
        plan.pinned.iter().for_each(|&(inst, cut)| hoist(inst, cut.inst()));
        self.hook_entry(function);
        for &exit in &plan.exits {
            self.editor.go_before(exit, location_for(exit));
            self.editor.call(self.hooks.exit, &[], None);
        }
        let (mut splitter, mut loose) = (Splitter::default(), Vec::new());
        if plan.needs_pad() {
            let pad = self.add_exit_pad(plan);
            loose = invoke_calls(plan, pad, &mut splitter);
            plan.open_edges.iter().for_each(|&end| self.redirect(end, pad));
        }
        plan.skippable_pads.iter().for_each(|&pad| self.stop_skipping(pad, &mut splitter));
        splitter.mend_phis();
        loose.into_iter().for_each(|(invoke, lack)| self.tie_up(invoke, lack));
    }

    fn hook_entry(&self, function: Func) {
        let mut entry = function.entry().expect("the function has a body").instructions();
        let first = entry.find(|inst| !matches!(inst.opcode(), Opcode::LLVMAlloca));
        self.editor.go_before(first.expect("the module verifies"), function.opening_location());
        let address = self.hooks.passes_return_address.then(|| {
            let this_frame = self.module.context().int_type(32).zero();
            self.editor.call(self.module.declare_return_address(), &[this_frame], None)
        });
        self.editor.call(self.hooks.entry, address.as_slice(), None);
    }

    /// A pad that calls the exit hook and lets the exception go on to the caller.
    fn add_exit_pad(&mut self, plan: &Plan) -> Block {
        use Personality::*;
        let personality = self.personality.ensure(plan.function);
        let uses_funclets = plan.funclets.is_some()
            || plan.exception_type.is_none()
                && matches!(personality, MsvcCxx | MsvcSeh | CoreClr | Wasm);
        let block = plan.function.append_block("eh.exit");
        self.editor.go_to_end(block, plan.function.artificial_location());
        if uses_funclets {
            let pad = self.editor.outermost_cleanup_pad();
            self.editor.call(self.hooks.exit, &[], Some(pad));
            self.editor.cleanup_return(pad, None);
        } else {
            let context = self.module.context();
            let usual = || context.struct_type(&[context.ptr_type(0), context.int_type(32)]);
            let ty = plan.exception_type.unwrap_or_else(usual);
            self.hook_and_resume(self.editor.cleanup_landing_pad(ty));
        }
        block
    }

    fn hook_and_resume(&self, exception: Val) {
        self.editor.call(self.hooks.exit, &[], None);
        self.editor.resume(exception);
    }

    /// A `cleanupret` or `catchswitch` has no room for a destination that it was made without.
    fn redirect(&self, end: Inst, pad: Block) {
        self.editor.go_before(end, None);
        let new = match end.opcode() {
            Opcode::LLVMCatchSwitch => self.editor.catch_switch_like(ScopePad::of(end), pad),
            _ => self.editor.cleanup_return(ScopePad::ended_by(end), Some(pad)),
        };
        new.take_over_from(end);
    }

    /// Lets every exception land on the pad, but only those that it asked for into its code.
    fn stop_skipping(&self, pad: LandingPad, splitter: &mut Splitter) {
        let (inst, block) = (pad.inst(), block_of(pad.inst()));
        let location = location_for(inst);
        pad.set_cleanup(true);
        let matched = splitter.cut_after(inst);
        matched.set_name("eh.matched");
        let unmatched = function_of(inst).append_block("eh.unmatched");
        self.editor.go_to_end(block, location);
        self.editor.branch_if(self.matches_a_clause(pad), matched, unmatched);
        self.editor.go_to_end(unmatched, location);
        self.hook_and_resume(*inst);
    }

    /// A test for a selector other than zero would break when inlining adds the caller's clauses.
    fn matches_a_clause(&self, pad: LandingPad) -> Val {
        let (editor, id_type) = (*self.editor, self.module.context().int_type(32));
        let selector = editor.resize(editor.field(*pad.inst(), 1, c""), id_type, true, c"");
        let tests = pad.clauses().map(|clause| match clause {
            Clause::Catch(type_info) => {
                let id = editor.call(self.module.declare_type_id(), &[type_info], None);
                editor.compare(Comparison::LLVMIntEQ, selector, id)
            }
            _ => editor.compare(Comparison::LLVMIntSLT, selector, id_type.zero()),
        });
        tests.reduce(|any, test| editor.or(any, test, c"")).expect("the module verifies")
    }

    fn tie_up(&self, invoke: Inst, lack: Loose) {
        match lack {
            // An `invoke` cannot have these flags, so a phi of its result carries them.
            Loose::FastMath(flags) => {
                self.editor.go_before(invoke.successor(0).after_phis(), invoke.source_location());
                let phi = self.editor.fast_math_phi(invoke.ty(), flags);
                invoke.replace_uses_with(*phi.inst());
                phi.add_edge(*invoke, block_of(invoke));
            }
            Loose::PhiEdges(switch) => {
                for phi in invoke.successor(1).phi_nodes() {
                    let edge = (0..phi.edge_count()).find(|&at| phi.source(at) == block_of(switch));
                    phi.add_edge(phi.value(edge.expect("the module verifies")), block_of(invoke));
                }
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
        let flags = call.inst().fast_math_set();
        let invoke = call.become_invoke(splitter.cut_after(call.inst()), unwind);
        if flags != 0 {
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
