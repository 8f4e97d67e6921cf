//! Calls of unknown and of new functions, and the handlers of what they throw.

use super::Mutator;
use super::constant::Role;
use super::mutator::Table;
use super::site::{Site, is_site};
use crate::emit::declare_personality;
use crate::llvm::eh::{CallSite, Personality, Platform};
use crate::llvm::emit::{AttributeSite, Linkage, Predicate, Tail};
use crate::llvm::{Block, Func, Inst, Opcode, Ty, Val};

const UNKNOWN: &str = "unknown";

/// What an unknown function promises.
const PROMISES: &Table<&str> = &[
    (12, ""),
    (3, "nounwind"),
    (3, "nounwind willreturn"),
    (2, "memory(none)"),
    (1, "memory(none) nounwind"),
    (1, "memory(none) willreturn"),
    (3, "memory(none) nounwind willreturn"),
    (1, "memory(none) nounwind willreturn speculatable"),
    (1, "memory(read)"),
    (1, "memory(read) nounwind"),
    (1, "memory(write) nounwind willreturn"),
    (1, "willreturn"),
    (3, "memory(read) nounwind willreturn"),
    (1, "memory(argmem: read) nounwind willreturn"),
    (2, "memory(argmem: readwrite) nounwind willreturn"),
    (1, "memory(inaccessiblemem: readwrite)"),
];

impl Mutator {
    pub(super) fn call(&mut self) {
        let mut known: Vec<Func> = self.module.functions().collect();
        known.retain(|function| function.is_declaration() && function.name().starts_with(UNKNOWN));
        let callee = match self.pick_any(&known) {
            Some(callee) if self.percent(45) => callee,
            _ if self.statement_depth < 2 && self.percent(22) => self.new_helper(),
            _ => self.new_unknown(),
        };
        let arguments: Vec<Val> =
            callee.arguments().iter().map(|parameter| self.argument(parameter.ty())).collect();
        for round in 0..self.weighted(&[(4, 1), (1, 2)]) {
            if round > 0 && self.percent(30) {
                let place = self.place();
                self.store_at(place);
            }
            let call = self.put(callee.new_call(callee.signature(), &arguments, self.site.funclet));
            if self.percent(self.style.attribute_chance) {
                self.add_attribute(*call);
            }
            let chance = self.style.invoke_chance / if callee.is_nounwind() { 5 } else { 1 };
            if self.percent(chance) {
                self.handle_exceptions_of(call);
            } else if !arguments.iter().any(|it| it.ty().is_ptr()) && self.percent(10) {
                call.set_tail(Tail::LLVMTailCallKindTail);
            }
        }
    }

    /// Calls a function that never returns, as a failed assertion does.
    pub(super) fn fail(&mut self) {
        let signature = self.ctx.void_type().returned_by(&[], false);
        let callee = self.module.add_function("fail", signature);
        let promises = self.pick(&["noreturn", "noreturn nounwind", "cold noreturn nounwind"]);
        callee.add_spelt_attributes(AttributeSite::Function, promises);
        self.put(callee.new_call(signature, &[], self.site.funclet));
    }

    fn argument(&mut self, ty: Ty) -> Val {
        match ty.is_ptr() {
            true => self.other_pointer(ty.zero()).unwrap_or(ty.zero()),
            false if self.percent(20) => self.constant(ty, Role::Any, None),
            false => self.variable(ty),
        }
    }

    fn parameter_types(&mut self, count: usize) -> Vec<Ty> {
        let ty = |_| match self.percent(if self.site.accesses.is_empty() { 15 } else { 40 }) {
            true => self.ctx.ptr_type(0),
            false => self.source().ty(),
        };
        (0..count).map(ty).collect()
    }

    fn new_unknown(&mut self) -> Func {
        let count = self.between(0, 2);
        let parameters = self.parameter_types(count);
        let result = if self.percent(35) { self.ctx.void_type() } else { self.source().ty() };
        let function = self.module.add_function(UNKNOWN, result.returned_by(&parameters, false));
        let promises = self.weighted(PROMISES);
        if !promises.is_empty() {
            function.add_spelt_attributes(AttributeSite::Function, promises);
        }
        if self.percent(self.style.attribute_chance) {
            self.add_attribute(*function);
        }
        function
    }

    fn new_helper(&mut self) -> Func {
        let count = self.between(1, 3);
        let (parameters, statements) = (self.parameter_types(count), self.between(1, 2));
        let (site, living) = (std::mem::take(&mut self.site), std::mem::take(&mut self.living));
        self.statement_depth += 1;
        let helper = self.new_function("helper", &parameters, statements);
        self.statement_depth -= 1;
        if self.percent(25) {
            self.recur(helper);
        }
        (self.site, self.living) = (site, living);
        helper.link_as(self.linkage(70));
        helper
    }

    /// Of a definition. Another module may replace one that is weak.
    pub(super) fn linkage(&mut self, internal_chance: usize) -> Linkage {
        use Linkage::*;
        match self.random.below(100) {
            number if number < internal_chance => LLVMInternalLinkage,
            88.. => self.pick(&[LLVMWeakAnyLinkage, LLVMLinkOnceAnyLinkage, LLVMWeakODRLinkage]),
            _ => LLVMExternalLinkage,
        }
    }

    /// Makes a function call itself before it returns, up to three times.
    fn recur(&mut self, function: Func) -> Option<()> {
        let mut arguments = function.arguments();
        let counted =
            arguments.iter().position(|it| it.ty().is_int() && it.ty().bit_width() > 2)?;
        let end = function.instructions().find(|inst| inst.opcode() == Opcode::LLVMRet)?;
        self.site = Site::at(end);
        let left = self.by_number(arguments[counted], Opcode::LLVMAnd, 3);
        let is_last = self.put(left.new_compare(Predicate::Eq, left.ty().zero()));
        let (head, last) = self.split();
        let again = self.new_block_before(last);
        self.end_with(head, is_last.new_cond_br(last, again));
        let own_result = end.operands().next();
        self.site.next = Some(self.end_with(again, self.ctx.new_ret(own_result)));
        for argument in &mut arguments {
            if self.percent(40) {
                *argument = self.argument(argument.ty());
            }
        }
        arguments[counted] = self.by_number(left, Opcode::LLVMAdd, -1);
        let mut result = *self.put(function.new_call(function.signature(), &arguments, None));
        if own_result.is_some() {
            if self.percent(50) {
                result = self.rework(result);
            }
            self.site.before().set_operand(0, result);
        }
        self.finish(function);
        Some(())
    }

    /// Turns a call above the site into an invoke, if the function can have a handler there.
    pub(super) fn handle_exceptions_of(&mut self, call: Inst) -> Option<()> {
        let function = self.site.function();
        let has_funclets = match function.personality_used().map(Personality::of) {
            None => matches!(self.module.platform(), Platform::Msvc),
            Some(Personality::Cxx) => false,
            Some(Personality::MsvcCxx) => true,
            Some(_) => return None,
        };
        let next = call.next().filter(|next| is_site(*next) && self.site.funclet.is_none())?;
        if function.personality_used().is_none() {
            let name = if has_funclets { "__CxxFrameHandler3" } else { "__gxx_personality_v0" };
            function.use_personality(declare_personality(self.module, name));
        }
        let earlier = call.block().and_then(earlier_pad).filter(|_| self.percent(35));
        let (head, rest) = (call.block()?, next.start_new_block());
        head.terminator()?.erase();
        self.site.forget(call);
        let pad = earlier.unwrap_or_else(|| function.append_block(""));
        let invoke = CallSite::of(call).become_invoke(rest, pad);
        match earlier {
            Some(_) => self.complete_phis(head, pad),
            None if has_funclets => self.cleanup_funclet(pad),
            None => self.landing_pad(pad, invoke),
        }
        if rest.predecessors().count() == 1 {
            self.site.note(invoke);
        }
        Some(())
    }

    fn cleanup_funclet(&mut self, block: Block) {
        let pad = self.ctx.new_cleanup_pad(None);
        pad.insert(block, None);
        let end = self.end_with(block, pad.new_cleanup_ret(None));
        self.site.funclet = Some(pad);
        self.inside(end, Mutator::few_statements);
        self.site.funclet = None;
    }

    /// A cleanup, or a handler of everything that goes on after the invoke.
    fn landing_pad(&mut self, block: Block, invoke: Inst) {
        let pointer = self.ctx.ptr_type(0);
        let pad = self.ctx.struct_type(&[pointer, self.ctx.int_type(32)]).new_landing_pad();
        pad.insert(block, None);
        let (rest, catches) = (invoke.successor(0), self.percent(50));
        if catches {
            pad.add_pad_clause(pointer.zero())
        } else {
            pad.set_pad_cleanup(true)
        }
        let end = self.end_with(block, if catches { rest.new_br() } else { pad.new_resume() });
        let fallback = self.inside(end, |this| {
            this.few_statements();
            (catches && !invoke.ty().is_void()).then(|| this.outcome(invoke.ty()))
        });
        if let Some((fallback, head)) = fallback.zip(invoke.block()) {
            let phi = self.new_phi(rest, invoke.ty());
            invoke.replace_uses_with(*phi);
            phi.add_phi_edge(*invoke, head);
            phi.add_phi_edge(fallback, end.block().expect("it was inserted"));
        }
    }
}

/// The pad of the invoke that leads straight to this block.
fn earlier_pad(block: Block) -> Option<Block> {
    let end = block.predecessors().next()?.terminator()?;
    let pad = (end.opcode() == Opcode::LLVMInvoke).then(|| end.successor(1))?;
    // A handler that goes on after its own invoke would make a loop.
    let leaves = pad.terminator()?.successor_count() == 0;
    (pad != block && leaves).then_some(pad)
}
