//! Where new code goes, and what it may use there.

use rustc_hash::FxHashSet;

use super::Mutator;
use crate::llvm::analysis::Tree;
use crate::llvm::eh::{CallSite, Intrinsic, ScopePad, SourceLocation};
use crate::llvm::{Block, Func, Inst, Opcode, Ty, TypeKind, Val};

/// How many of the instructions above a site are looked at.
const REACH: usize = 96;

#[derive(Clone, Default)]
pub(super) struct Site {
    /// Absent until the mutator has gone somewhere.
    pub next: Option<Inst>,
    pub arguments: Vec<Val>,
    /// Results that are defined on every path to here, the nearest last.
    pub results: Vec<Val>,
    /// Likewise, the loads and stores.
    pub accesses: Vec<Inst>,
    /// Of the loops that are being made, the innermost last.
    pub counters: Vec<Counter>,
    pub funclet: Option<Inst>,
    pub location: Option<SourceLocation>,
}

/// A loop's counter, which is at least zero and below `bound`.
#[derive(Clone, Copy)]
pub(super) struct Counter {
    pub value: Val,
    pub bound: u64,
}

impl Site {
    /// Before an instruction that is no phi and no pad, with no values to use.
    pub fn bare(next: Inst) -> Site {
        let block = next.block().expect("the instruction is in a block");
        let location = next.source_location().or_else(|| block.parent()?.artificial_location());
        Site { next: Some(next), funclet: funclet_of(block), location, ..Site::default() }
    }

    /// Likewise, with all that is defined above.
    pub fn at(next: Inst) -> Site {
        let mut site = Site::bare(next);
        let function = site.function();
        site.arguments = function.arguments();
        site.arguments.retain(|argument| is_data(argument.ty()));
        let plumbing = exception_plumbing(function);
        for inst in dominators_of(next).into_iter().rev() {
            if !plumbing.contains(&inst) {
                site.note(inst);
            }
        }
        site
    }

    #[inline(always)]
    pub fn before(&self) -> Inst {
        self.next.expect("the mutator is at a site")
    }

    #[inline(always)]
    pub fn block(&self) -> Block {
        self.before().block().expect("the site is in a block")
    }

    pub fn function(&self) -> Func {
        self.block().parent().expect("the site is in a function")
    }

    /// Makes an instruction above the site available.
    pub fn note(&mut self, inst: Inst) {
        let opcode = inst.opcode();
        if matches!(opcode, Opcode::LLVMLoad | Opcode::LLVMStore) {
            self.accesses.push(inst);
        }
        if is_data(inst.ty()) {
            self.results.push(*inst);
        }
    }

    /// Forgets an instruction that is about to be erased.
    pub fn forget(&mut self, inst: Inst) {
        self.results.retain(|result| *result != *inst);
        self.accesses.retain(|access| *access != inst);
    }
}

impl Mutator {
    pub(super) fn is_available(&self, value: Val) -> bool {
        value.as_inst().is_none() || self.site.results.contains(&value)
    }

    /// Makes code before `next`, which the site dominates, and then comes back.
    pub(super) fn inside<T>(&mut self, next: Inst, make: impl FnOnce(&mut Mutator) -> T) -> T {
        let outer = self.site.next.replace(next);
        let (results, accesses) = (self.site.results.len(), self.site.accesses.len());
        self.statement_depth += 1;
        let made = make(self);
        self.statement_depth -= 1;
        self.site.results.truncate(results);
        self.site.accesses.truncate(accesses);
        self.site.next = outer;
        made
    }

    /// Makes code before `next`, which is just above the site, and then comes back.
    pub(super) fn above<T>(&mut self, next: Inst, make: impl FnOnce(&mut Mutator) -> T) -> T {
        let outer = self.site.next.replace(next);
        let made = make(self);
        self.site.next = outer;
        made
    }
}

/// Whether values of the type can be computed with.
pub(in crate::program) fn is_data(ty: Ty) -> bool {
    use TypeKind::*;
    match ty.kind() {
        LLVMIntegerTypeKind | LLVMPointerTypeKind => true,
        LLVMVectorTypeKind | LLVMScalableVectorTypeKind => true,
        LLVMStructTypeKind | LLVMArrayTypeKind => {
            (1..=4).contains(&ty.part_count()) && ty.has_size()
        }
        LLVMVoidTypeKind => false,
        _ => ty.is_float(),
    }
}

/// Whether code may be inserted before it.
pub(in crate::program) fn is_site(inst: Inst) -> bool {
    let is_musttail =
        |inst: Inst| inst.opcode() == Opcode::LLVMCall && CallSite::of(inst).is_musttail();
    !matches!(inst.opcode(), Opcode::LLVMPHI | Opcode::LLVMAlloca)
        && !inst.is_exception_pad()
        && !inst.previous().is_some_and(is_musttail)
}

/// The nearest first.
fn dominators_of(inst: Inst) -> Vec<Inst> {
    let mut block = inst.block().expect("the instruction is in a block");
    let tree = block.parent().expect("the block is in a function").dom_tree();
    let (mut found, mut next) = (Vec::new(), inst.previous());
    while found.len() < REACH {
        if let Some(inst) = next {
            found.push(inst);
            next = inst.previous();
            continue;
        }
        let Some(parent) = Tree::Forward(*tree).parent(block) else { break };
        let end = parent.terminator().expect("the function is finished");
        // The result of an invoke exists on its normal edge alone.
        if end.is_call_site() && end.successor(0) == block && block.predecessors().count() == 1 {
            found.push(end);
        }
        (block, next) = (parent, end.previous());
    }
    found
}

/// The pad of the funclet that a block is in.
pub(in crate::program) fn funclet_of(block: Block) -> Option<Inst> {
    block.parent()?.personality_used()?;
    let (mut pending, mut seen) = (vec![block], FxHashSet::default());
    while let Some(block) = pending.pop() {
        if let Some(pad) = ScopePad::starting(block) {
            return Some(pad.inst());
        }
        for predecessor in block.predecessors() {
            let end = predecessor.terminator()?;
            if end.opcode() == Opcode::LLVMCatchRet {
                return ScopePad::ended_by(end).parent()?.parent().map(ScopePad::inst);
            }
            if seen.insert(predecessor) {
                pending.push(predecessor);
            }
        }
    }
    None
}

/// The instructions that carry, test and catch an exception. The runtime chooses their values, so
/// a program that computed with them would mean nothing.
pub(super) fn exception_plumbing(function: Func) -> FxHashSet<Inst> {
    let is_source = |inst: &Inst| match inst.callee() {
        Some(callee) => {
            CallSite::of(*inst).intrinsic() == Some(Intrinsic::TypeId)
                || ["__cxa_", "_Cxx"].iter().any(|prefix| callee.name().starts_with(prefix))
        }
        None => inst.opcode() == Opcode::LLVMLandingPad,
    };
    let mut found = FxHashSet::default();
    if function.personality_used().is_none() && !throws(function) {
        return found;
    }
    let mut pending: Vec<Inst> = function.instructions().filter(is_source).collect();
    while let Some(inst) = pending.pop() {
        if found.insert(inst) && inst.opcode() != Opcode::LLVMLoad {
            pending.extend(inst.users().filter_map(Val::as_inst));
        }
    }
    found
}

fn throws(function: Func) -> bool {
    function.module().is_some_and(|module| module.global("__cxa_throw").is_some())
}
