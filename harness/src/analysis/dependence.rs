//! Decides what ScalarEvolution must forget after a local edit.
//!
//! LLVM's `forgetValue` is not enough. It leaves the wrap flags on expressions, which are shared
//! and may have been proved from the old code, and it leaves what was learnt from branches. So
//! the analysis is kept only if the edit can reach neither:
//!
//! - No value that changes is *tested*: by a branch, by an assumption or by a phi that merges paths.
//! - No instruction that changes *lends* its flags to its expression. One does if its poison would
//!   be undefined behaviour, or if it is a phi's increment.
//! - No other instruction starts or stops lending them.
//! - No proof that a value is not poison comes or goes, where one may turn `umin_seq` into `umin`.
//! - Nothing that may throw, hang or have an effect on a loop's termination comes, goes or moves.
//!
//! Otherwise it starts afresh, which costs nothing until the next question.

use rustc_hash::FxHashSet;

use super::natural_loop::exit_edges;
use crate::llvm::analysis::{Evolution, LoopForest};
use crate::llvm::{Inst, Opcode, Val};
use crate::world::LocalEdit;

/// LLVM looks this many instructions ahead for the undefined behaviour that poison would cause.
const POISON_SCAN_LIMIT: usize = 32;
const MAX_POISON_SOURCES: usize = 256;

/// What earlier edits found out about the users of a value, so that none is visited twice.
#[derive(Default)]
pub(super) struct Dependence {
    /// ScalarEvolution knows nothing of these, and none is tested. So it is with all their users.
    unasked: FxHashSet<Inst>,
    /// These lead to a test, or once did.
    tested: FxHashSet<Inst>,
    /// Instructions with flags that the running edit may affect, and whether each lent them before.
    lenders: Vec<(Inst, bool)>,
    /// Whether LLVM may model some of the function as a `umin_seq`, once that has been looked up.
    short_circuits: Option<bool>,
}

impl Dependence {
    pub fn is_idle(&self) -> bool {
        self.unasked.is_empty() && self.tested.is_empty()
    }

    /// Comes before ScalarEvolution is asked about the value.
    pub fn note_asked(&mut self, value: Val) {
        if self.unasked.is_empty() {
            return;
        }
        let mut pending = vec![value];
        while let Some(value) = pending.pop() {
            if let Some(inst) = value.as_inst().filter(|inst| self.unasked.remove(inst)) {
                pending.extend(inst.operands());
            }
        }
    }

    /// Makes `evolution` forget the values that will change. False if that is not enough.
    pub fn prepare(
        &mut self,
        edit: LocalEdit,
        evolution: Option<Evolution>,
        loops: LoopForest,
    ) -> bool {
        let operands = |all: &[Inst]| all.iter().flat_map(|inst| inst.operands()).collect();
        // The instructions that are edited, and the values that gain or lose a use by that.
        let (edited, used): (Vec<Inst>, Vec<Val>) = match edit {
            LocalEdit::SetOperand { user, index, new } => {
                (vec![user], vec![user.operand(index), new])
            }
            LocalEdit::ReplaceUses { old, new } => {
                (old.users().filter_map(Val::as_inst).collect(), vec![old, new])
            }
            LocalEdit::Modify(inst) => (vec![inst], Vec::new()),
            LocalEdit::Move(inst) | LocalEdit::Erase(inst) => (vec![inst], operands(&[inst])),
            LocalEdit::Insert(new) => (new.to_vec(), operands(new)),
        };
        if let (LocalEdit::Insert(new), Some(known)) = (edit, &mut self.short_circuits) {
            *known |= new.iter().any(|inst| is_choice(*inst, loops));
        }
        let is_quiet = edited.iter().all(|inst| match edit {
            LocalEdit::SetOperand { .. } | LocalEdit::ReplaceUses { .. } => inst
                .callee()
                .or(divisor(*inst))
                .is_none_or(|it| it != used[0] || it.is_plain_data() && used[1].is_plain_data()),
            _ => is_quiet(*inst),
        });
        let changed = match edit {
            LocalEdit::Erase(inst) => {
                self.unasked.remove(&inst);
                self.tested.remove(&inst);
                Some(Vec::new())
            }
            _ => self.mark_users(&edited, loops).or_else(|| {
                used.iter().for_each(|value| self.note_asked(*value));
                None
            }),
        };
        let (Some(evolution), Some(changed), true) = (evolution, changed, is_quiet) else {
            return false;
        };
        if let Some(inst) = edited.iter().find(|inst| may_rule_out_poison(**inst))
            && *self.short_circuits.get_or_insert_with(|| short_circuits(*inst, loops))
        {
            return false;
        }
        let Some(sources) = self.poison_sources(&edited, used, loops) else { return false };
        if sources.iter().any(|inst| is_increment(*inst)) {
            return false;
        }
        // An insertion is reported afterwards, so what it follows may not have lent before.
        let is_insertion = matches!(edit, LocalEdit::Insert(_));
        let lent = |inst: Inst| (inst, !is_insertion && lends_flags(inst));
        self.lenders = sources.into_iter().map(lent).collect();
        if !is_insertion {
            if changed.iter().any(|inst| lends_flags(*inst)) {
                return false;
            }
            self.lenders.extend(changed.iter().map(|inst| (*inst, false)));
            changed.iter().for_each(|inst| evolution.forget(**inst));
        }
        if let LocalEdit::Erase(erased) = edit {
            self.lenders.retain(|(inst, _)| *inst != erased);
        }
        true
    }

    /// Comes after an edit that [`prepare`](Dependence::prepare) let pass. False if it did more.
    pub fn confirm(&mut self, edit: LocalEdit) -> bool {
        !matches!(edit, LocalEdit::Modify(inst) if !is_quiet(inst))
            && self.lenders.iter().all(|(inst, lent)| lends_flags(*inst) == *lent)
    }

    /// Marks `roots` and all that depends on them. Gives those of them that ScalarEvolution may
    /// know, unless one is tested.
    fn mark_users(&mut self, roots: &[Inst], loops: LoopForest) -> Option<Vec<Inst>> {
        let (mut pending, mut found, mut tests) = (roots.to_vec(), Vec::new(), Vec::new());
        while let Some(inst) = pending.pop() {
            if self.tested.contains(&inst) || is_test(inst, loops) {
                tests.push(inst);
            } else if self.unasked.insert(inst) {
                found.push(inst);
                pending.extend(inst.users().filter_map(Val::as_inst));
            }
        }
        if tests.is_empty() || found.is_empty() {
            return tests.is_empty().then_some(found);
        }
        while let Some(test) = tests.pop() {
            self.tested.insert(test);
            let operands = test.operands().filter_map(Val::as_inst);
            tests.extend(operands.filter(|inst| self.unasked.remove(inst)));
        }
        None
    }

    /// The instructions with flags, known to ScalarEvolution, whose poison may reach `used`. Absent
    /// if they are too many to tell.
    fn poison_sources(
        &self,
        edited: &[Inst],
        mut used: Vec<Val>,
        loops: LoopForest,
    ) -> Option<Vec<Inst>> {
        let (mut seen, mut sources) = (FxHashSet::default(), Vec::new());
        for _ in 0..=POISON_SCAN_LIMIT {
            for inst in std::mem::take(&mut used).into_iter().filter_map(Val::as_inst) {
                if !matches!(inst.opcode(), Opcode::LLVMPHI | Opcode::LLVMLoad) && seen.insert(inst)
                {
                    sources.extend(
                        Some(inst).filter(|it| has_flags(*it) && !self.unasked.contains(it)),
                    );
                    used.extend(inst.operands());
                }
            }
            if used.is_empty() {
                return Some(sources);
            }
            if seen.len() > MAX_POISON_SOURCES {
                return None;
            }
        }
        // The poison of a loop's increment is followed to any depth.
        let is_in_loop = |inst: &Inst| inst.block().and_then(|it| loops.innermost(it)).is_some();
        (!edited.iter().any(is_in_loop)).then_some(sources)
    }
}

/// Whether the edit may change which values an `llvm.assume` speaks of. Comes before it.
pub(super) fn reaches_an_assumption(edit: LocalEdit, assume: Val) -> bool {
    /// LLVM looks through a comparison, and then through an operator or two.
    const MAX_OPERATORS: u32 = 3;
    let mut pending: Vec<(Inst, u32)> = match edit {
        LocalEdit::SetOperand { user, new, .. } if new == assume => return user.is_call_site(),
        LocalEdit::SetOperand { user, .. } => vec![(user, 0)],
        LocalEdit::ReplaceUses { old, .. } => {
            old.users().filter_map(|user| Some((user.as_inst()?, 0))).collect()
        }
        LocalEdit::Insert(new) => return new.iter().any(|inst| inst.callee() == Some(assume)),
        LocalEdit::Modify(_) | LocalEdit::Move(_) | LocalEdit::Erase(_) => return false,
    };
    let mut seen = FxHashSet::default();
    while let Some((inst, operators)) = pending.pop() {
        if inst.callee() == Some(assume) {
            return true;
        }
        let is_condition = inst.ty().is_int() && inst.ty().bit_width() == 1;
        let operators = operators + u32::from(!is_condition);
        if operators <= MAX_OPERATORS && seen.insert((inst, operators)) {
            pending.extend(inst.users().filter_map(|user| Some((user.as_inst()?, operators))));
        }
    }
    false
}

/// Whether ScalarEvolution may look at its operands without being asked about it.
fn is_test(inst: Inst, loops: LoopForest) -> bool {
    match inst.opcode() {
        Opcode::LLVMBr | Opcode::LLVMSwitch => true,
        // The search for a loop's guards steps over the headers of other loops, and into these.
        Opcode::LLVMPHI => {
            let block = inst.block().expect("the function verified");
            let headed = loops.innermost(block).filter(|it| it.header() == block);
            inst.operand_count() > 1 && headed.and_then(|it| it.predecessor()).is_none()
        }
        _ => inst.callee().and_then(Val::as_func).is_some_and(|callee| {
            callee.is_intrinsic()
                && matches!(&*callee.name(), "llvm.assume" | "llvm.experimental.guard")
        }),
    }
}

/// Whether a poison operand may make it, or what follows from it, undefined behaviour.
fn may_rule_out_poison(inst: Inst) -> bool {
    use Opcode::*;
    matches!(inst.opcode(), LLVMLoad | LLVMStore | LLVMAtomicRMW | LLVMAtomicCmpXchg | LLVMRet)
        || inst.is_call_site()
        || inst.must_not_be_poison()
}

/// Whether the function around `inst` has a choice between values, or a loop with several exits.
fn short_circuits(inst: Inst, loops: LoopForest) -> bool {
    let function = inst.function().expect("a local edit is in a function");
    let headed = |block| loops.innermost(block).filter(|it| it.header() == block);
    function.instructions().any(|inst| is_choice(inst, loops))
        || function.blocks().filter_map(headed).any(|it| exit_edges(it).nth(1).is_some())
}

fn is_choice(inst: Inst, loops: LoopForest) -> bool {
    inst.opcode() == Opcode::LLVMSelect || inst.opcode() == Opcode::LLVMPHI && is_test(inst, loops)
}

/// Whether its presence says nothing of other values, but that they are not poison.
fn is_quiet(inst: Inst) -> bool {
    let is_plain_store = inst.opcode() == Opcode::LLVMStore
        && !inst.is_volatile_access()
        && inst.ordering_number() == 0;
    (is_plain_store || !inst.has_side_effects()) && divisor(inst).is_none_or(Val::is_plain_data)
}

/// LLVM concludes that it is not zero.
fn divisor(inst: Inst) -> Option<Val> {
    use Opcode::*;
    matches!(inst.opcode(), LLVMUDiv | LLVMSDiv | LLVMURem | LLVMSRem).then(|| inst.operand(1))
}

/// The result of an intrinsic such as `llvm.sadd.with.overflow` counts as having them.
fn has_flags(inst: Inst) -> bool {
    (inst.ty().is_int() || inst.ty().is_ptr())
        && (inst.opcode() == Opcode::LLVMExtractValue || inst.carried_flags().next().is_some())
}

fn is_increment(inst: Inst) -> bool {
    inst.users().filter_map(Val::as_inst).any(|user| user.opcode() == Opcode::LLVMPHI)
}

fn lends_flags(inst: Inst) -> bool {
    has_flags(inst) && (is_increment(inst) || inst.must_not_be_poison())
}
