//! Starting a function, and finishing one so that all that it computes can be seen.

use super::Mutator;
use super::edge::shorten_edges;
use super::site::{Site, exception_plumbing, is_data, is_site};
use super::style::Edges;
use crate::llvm::eh::CallSite;
use crate::llvm::{Func, Inst, Opcode, Ty, Val};
use crate::program::signature::change_signature;

pub(super) const OBSERVER: &str = "observe";
pub(super) const RESULT: &str = "result";

impl Mutator {
    /// Adds a function of this many statements.
    pub fn add_function(&mut self, name: &str, statements: usize) {
        let parameters = self.usual_parameters();
        self.new_function(name, &parameters, statements);
    }

    /// Adds typed parameters to a function, and statements all over it and its callees.
    pub fn enrich(&mut self, function: Func, statements: usize) {
        let is_musttail =
            |inst: Inst| inst.opcode() == Opcode::LLVMCall && CallSite::of(inst).is_musttail();
        if !function.instructions().any(is_musttail) {
            let kept: Vec<u32> = (0..function.arguments().len() as u32).collect();
            let added = &self.usual_parameters()[1..5];
            change_signature(function, function.signature().return_type(), &kept, added);
        }
        let functions: Vec<Func> =
            self.module.functions().filter(|it| !it.is_declaration()).collect();
        for function in functions {
            for _ in 0..if function.has_local_linkage() { 1 } else { statements } {
                if let Some(next) = self.pick_any(&ordinary_sites(function)) {
                    self.site = Site::at(next);
                    self.statement();
                }
            }
            self.finish(function);
        }
    }

    fn usual_parameters(&mut self) -> Vec<Ty> {
        let ([main, other], pointer) = (self.style.types, self.ctx.ptr_type(0));
        let mut types = vec![main, main, other, pointer, self.ctx.int_type(1)];
        let optional =
            [(50, main), (40, other), (75, pointer), (20, pointer), (25, self.ctx.int_type(1))];
        types.extend(
            optional.into_iter().filter(|(chance, _)| self.percent(*chance)).map(|it| it.1),
        );
        if !main.is_int() && !other.is_int() {
            types.push(if main.lane_type().is_int() {
                main.lane_type()
            } else {
                self.ctx.int_type(32)
            });
        }
        types
    }

    /// It returns its last unused result, and keeps the parameters that it uses.
    pub(super) fn new_function(
        &mut self,
        name: &str,
        parameters: &[Ty],
        statements: usize,
    ) -> Func {
        let void = self.ctx.void_type();
        let function = self.module.add_function(name, void.returned_by(parameters, false));
        let end = function.append_block("").append_return();
        self.site = Site::at(end);
        (0..statements).for_each(|_| self.statement());
        while function.blocks().nth(2).is_some() && self.percent(12) {
            self.add_edge(function);
        }

        let is_result = |value: &&Val| value.users().next().is_none() && !value.ty().is_ptr();
        let result = self.site.results.iter().rev().find(is_result).copied();
        let is_used = |position: &u32| function.parameter(*position).users().next().is_some();
        let kept: Vec<u32> = (0..parameters.len() as u32).filter(is_used).collect();
        let last = end.block().expect("the return is in a block");
        let function = change_signature(function, result.map_or(void, Val::ty), &kept, &[]);
        if let Some((result, end)) = result.zip(last.terminator()) {
            end.set_operand(0, result);
        }
        self.finish(function);
        if self.style.edges == Edges::Short {
            shorten_edges(function);
        }
        for _ in 0..=kept.len() {
            if self.percent(self.style.attribute_chance) {
                self.add_attribute(*function);
            }
        }
        function
    }

    /// Makes most unused results visible, and brings each value to the uses that it lacks a path to.
    pub(super) fn finish(&mut self, function: Func) {
        let mut returns: Vec<Inst> =
            function.blocks().filter_map(|block| block.terminator()).collect();
        returns.retain(|end| end.opcode() == Opcode::LLVMRet);
        let exit = match returns[..] {
            [only] if is_site(only) && !self.style.observes_in_place => Some(only),
            _ => None,
        };
        let plumbing = exception_plumbing(function);
        let mut unused: Vec<Inst> = function.instructions().collect();
        unused.retain(|inst| {
            inst.users().next().is_none()
                && is_data(inst.ty())
                && !inst.ty().is_ptr()
                && !plumbing.contains(inst)
        });
        for inst in unused {
            let next = exit.or_else(|| last_site_after(inst));
            if let Some(next) = next.filter(|_| self.percent(94)) {
                self.site = Site::bare(next);
                self.observe(*inst);
            }
        }
        returns.retain(|end| is_site(*end));
        for slot in std::mem::take(&mut self.living) {
            for &end in &returns {
                self.site = Site::bare(end);
                self.mark_lifetime("llvm.lifetime.end", slot);
            }
        }
        super::edge::restore_dominance(function);
    }

    /// A use that no pass may remove, and that is in the way of little else.
    pub(super) fn observe(&mut self, value: Val) {
        let ty = value.ty();
        let is_plain = ty.lane_bits() > 0 && (!ty.has_lanes() || ty.part_count() > 0);
        if self.style.observes_by_store && is_plain && ty.lane_bits().is_multiple_of(8) {
            let global = self.module.new_variable(ty, RESULT);
            global.initialize(ty.zero());
            self.put(self.module.new_store(value, global));
            return;
        }
        let signature = self.ctx.void_type().returned_by(&[ty], false);
        let fits = |it: &Func| it.signature() == signature && it.name().starts_with(OBSERVER);
        let observer = self.module.functions().find(fits).unwrap_or_else(|| {
            let observer = self.module.add_function(OBSERVER, signature);
            observer.make_opaque();
            observer
        });
        self.put(observer.new_call(signature, &[value], self.site.funclet));
    }
}

/// Those that are not in the midst of throwing or catching.
pub(super) fn ordinary_sites(function: Func) -> Vec<Inst> {
    let plumbing = exception_plumbing(function);
    let is_ordinary =
        |inst: &Inst| inst.opcode() != Opcode::LLVMUnreachable && !plumbing.contains(inst);
    function.instructions().filter(|inst| is_site(*inst) && is_ordinary(inst)).collect()
}

/// The last site of the block in which a result first exists.
fn last_site_after(inst: Inst) -> Option<Inst> {
    let block = if inst.is_terminator() { inst.successor(0) } else { inst.block()? };
    let end = block.terminator()?;
    let next = if is_site(end) { end } else { end.previous()? };
    (next != inst && is_site(next)).then_some(next)
}
