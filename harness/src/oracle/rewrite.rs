//! What a pass did to a module that it got wrong. That tells two miscompiles of one pass apart.

use std::cell::Cell;
use std::collections::BTreeSet;
use std::hash::BuildHasher;

use rustc_hash::{FxBuildHasher, FxHashMap, FxHashSet};

use crate::ir_text::code_of;
use crate::llvm::{Func, Inst, Mod, Opcode, Val};
use crate::process::message_of_fields;

thread_local! {
    static LAST: Cell<Option<Rewrite>> = const { Cell::new(None) };
}

type Words = BTreeSet<String>;

/// It has no names, types or constants, which differ between the cases of one bug.
#[derive(Clone, Default)]
pub(crate) struct Rewrite {
    /// Each operation that changed in any way, such as `replaced srem`.
    touched: Words,
    /// Those of `touched` that changed in the deepest way. The others may only be their users.
    subjects: Words,
    /// What went and came, such as `-srem` and `+and`.
    summary: Words,
    /// Likewise, of each operation that was replaced, dead ones too.
    pub exchanged: Words,
    /// How many instructions were replaced.
    replaced: u32,
    /// Whether the fault is poison, or another value or effect. Undefined behaviour may come of either.
    is_poison: Option<bool>,
}

message_of_fields!(Rewrite: touched, subjects, summary, exchanged, replaced, is_poison);

/// How an instruction can change, the deepest first.
#[derive(Clone, Copy, PartialEq)]
enum Change {
    /// In its operation, flags, predicate, type or alignment.
    Replaced,
    Moved,
    Rewired,
}

struct Described {
    inst: Inst,
    is_live: bool,
    /// By [`Change`]: a hash that such a change alters.
    keys: [u64; 3],
}

impl Rewrite {
    /// `story` says how the two modules behave differently.
    pub(super) fn between(before: Mod, after: Mod, story: &str) -> Rewrite {
        let (earlier, later) = story.split_once("\n  after:").unwrap_or(("", story));
        let earlier = earlier.rsplit("\n  before:").next().unwrap_or_default();
        let adds = |word: &str| later.matches(word).count() > earlier.matches(word).count();
        let is_poison = (!adds("undefined behaviour")).then(|| adds("poison") || adds("undef"));
        let mut rewrite = Rewrite { is_poison, ..Rewrite::default() };
        let (old, new) = (describe(before), describe(after));
        for change in [Change::Replaced, Change::Moved, Change::Rewired] {
            rewrite.add(change, &old, &new);
        }
        if rewrite.summary.is_empty() {
            rewrite.summary = changed_attributes(&before.to_string(), &after.to_string(), later);
        }
        rewrite
    }

    fn add(&mut self, change: Change, old: &[Described], new: &[Described]) {
        let (lost, gained) = (surplus(old, new, change), surplus(new, old, change));
        let verb = ["replaced", "moved", "rewired"][change as usize];
        let name = |it: &&Described| format!("{verb} {}", operation(it.inst));
        self.touched.extend(lost.iter().map(name));
        let operations =
            |all: &[&Described]| -> Words { all.iter().map(|it| operation(it.inst)).collect() };
        if change == Change::Replaced {
            self.exchanged = signed(operations(&lost), operations(&gained));
            self.replaced = lost.len() as u32;
        }
        if !self.summary.is_empty() {
            return;
        }
        // A pass may sweep up dead code in passing.
        let is_any_live = lost.iter().any(|it| it.is_live);
        let lost: Vec<&Described> =
            lost.into_iter().filter(|it| it.is_live || !is_any_live).collect();
        self.subjects = lost.iter().map(name).collect();
        // Which operation is moved, or merged with its twin, is seldom what a pass looks at.
        self.summary = match change {
            Change::Moved => lost.iter().map(|it| format!("moved {}", class(it.inst))).collect(),
            Change::Rewired => self.subjects.clone(),
            Change::Replaced if gained.is_empty() && lost.iter().all(|it| has_twin(it.inst)) => {
                lost.iter().map(|it| format!("merged {}", class(it.inst))).collect()
            }
            Change::Replaced if operations(&lost) == operations(&gained) => {
                let in_full = |all: &[&Described]| all.iter().map(|it| modified(it.inst)).collect();
                signed(in_full(&lost), in_full(&gained))
            }
            Change::Replaced => signed(operations(&lost), operations(&gained)),
        };
    }

    /// Whether the rewrites of two reduced cases look like one bug. They must have more than half
    /// in common, as a reduced case may need a right rewrite to set up the wrong one.
    pub fn resembles(&self, other: &Rewrite) -> bool {
        let common = self.summary.intersection(&other.summary).count();
        let all = self.summary.union(&other.summary).count();
        let is_same_kind =
            self.is_poison.zip(other.is_poison).is_none_or(|(own, other)| own == other);
        is_same_kind && (all == 0 || 2 * common > all)
    }

    /// Whether the pass did all of this to a larger case too.
    pub fn is_within(&self, larger: &Rewrite) -> bool {
        self.subjects.is_subset(&larger.touched)
    }

    /// Whether it did any of this.
    pub fn overlaps(&self, larger: &Rewrite) -> bool {
        self.subjects.is_empty() || !self.subjects.is_disjoint(&larger.touched)
    }

    /// Whether a step of a reduction has left the last one's rewrite for another of the same operation.
    /// Two bugs in the rewrites of one operation differ in what they put in its place.
    pub fn departs_from(&self, last: &Rewrite) -> bool {
        let [own, earlier] = [self, last].map(|it| it.words_with('+'));
        // The wrong one of several may be one that only removes.
        let is_remainder = own.is_empty() && self.replaced < last.replaced;
        last.words_with('-').len() == 1
            && !earlier.is_empty()
            && own.is_disjoint(&earlier)
            && !is_remainder
    }

    fn words_with(&self, sign: char) -> BTreeSet<&str> {
        self.exchanged.iter().filter_map(|word| word.strip_prefix(sign)).collect()
    }

    /// The same for each case that the pass rewrites in the same way.
    pub fn name(&self) -> String {
        format!("{:?} {:?}", self.summary, self.is_poison)
    }

    /// Leaves it for the runner, which gets only a message from a test that panics.
    pub(super) fn note(self) {
        LAST.set(Some(self));
    }

    /// That of the last miscompile that this thread has found. None after this.
    pub fn take_last() -> Option<Rewrite> {
        LAST.take()
    }
}

fn describe(module: Mod) -> Vec<Described> {
    module.functions().flat_map(describe_function).collect()
}

fn describe_function(function: Func) -> Vec<Described> {
    let places = function.arguments().into_iter().chain(function.blocks().map(|block| *block));
    let numbers: FxHashMap<Val, i128> = places.zip(0..).collect();
    let operand = |value: Val| match value.as_inst() {
        Some(inst) => (Some(inst.opcode() as u32), None, None),
        None => {
            let number = numbers.get(&value).copied().or_else(|| value.uniform_int());
            (None, number, value.uniform_float().map(f64::to_bits))
        }
    };
    let mut all = Vec::new();
    for (number, block) in function.blocks().enumerate() {
        let mut effects = Vec::new();
        for inst in block.instructions() {
            let alignment = match inst.opcode() {
                Opcode::LLVMLoad | Opcode::LLVMStore | Opcode::LLVMAlloca => {
                    inst.stated_alignment()
                }
                _ => 0,
            };
            let ty = (inst.ty().kind() as u32, inst.ty().lane_bits());
            let own = FxBuildHasher.hash_one((modified(inst), ty, alignment));
            let operands: Vec<_> = inst.operands().map(operand).collect();
            // A terminator is last wherever the others go.
            let place = (!inst.is_terminator()).then_some((number, effects.last().copied()));
            let keys = [
                own,
                FxBuildHasher.hash_one((own, place)),
                FxBuildHasher.hash_one((own, operands)),
            ];
            effects.extend(inst.has_side_effects().then_some(own));
            all.push(Described { inst, is_live: true, keys });
        }
    }
    let mut dead = FxHashSet::default();
    for Described { inst, is_live, .. } in all.iter_mut().rev() {
        *is_live = inst.is_terminator()
            || inst.has_side_effects()
            || inst.users().any(|user| !dead.contains(&user));
        dead.extend((!*is_live).then_some(**inst));
    }
    all
}

/// Those of `these` that `those` have fewer of.
fn surplus<'a>(these: &'a [Described], those: &[Described], change: Change) -> Vec<&'a Described> {
    let mut balance = FxHashMap::<u64, i32>::default();
    for (all, step) in [(these, 1), (those, -1)] {
        all.iter().for_each(|it| *balance.entry(it.keys[change as usize]).or_default() += step);
    }
    these.iter().filter(|it| balance[&it.keys[change as usize]] > 0).collect()
}

fn operation(inst: Inst) -> String {
    match inst.callee().and_then(Val::as_func).map(Func::intrinsic_number) {
        Some(number @ 1..) => format!("intrinsic {number}"),
        _ => inst.opcode_name(),
    }
}

/// The operation with its flags and its predicate.
fn modified(inst: Inst) -> String {
    let is_comparison = matches!(inst.opcode(), Opcode::LLVMICmp | Opcode::LLVMFCmp);
    let predicate = is_comparison.then(|| inst.tested_predicate() as u32);
    format!("{} {} {predicate:?}", operation(inst), inst.operator_flags())
}

fn class(inst: Inst) -> String {
    match inst.opcode() == Opcode::LLVMLoad || inst.is_call_site() || inst.has_side_effects() {
        true => inst.opcode_name(),
        false => "computation".to_owned(),
    }
}

/// Only the start of the function is searched, which is all of a reduced one.
fn has_twin(inst: Inst) -> bool {
    const REACH: usize = 64;
    const DEPTH: u32 = 3;
    let is_twin = |other: Inst| other != inst && are_alike(*inst, *other, DEPTH);
    inst.function().is_some_and(|function| function.instructions().take(REACH).any(is_twin))
}

/// Whether they are one value, or the same operation on such values.
fn are_alike(one: Val, other: Val, depth: u32) -> bool {
    let pair = one.as_inst().zip(other.as_inst()).filter(|_| depth > 0);
    one == other
        || pair.is_some_and(|(one, other)| {
            (one.opcode(), one.operand_count()) == (other.opcode(), other.operand_count())
                && one.operands().zip(other.operands()).all(|it| are_alike(it.0, it.1, depth - 1))
        })
}

fn signed(lost: Words, gained: Words) -> Words {
    let lost = lost.into_iter().map(|word| format!("-{word}"));
    lost.chain(gained.into_iter().map(|word| format!("+{word}"))).collect()
}

/// The keywords that one text has more of than the other. A pass infers many attributes at once, so
/// if the story names any of them, only those count.
fn changed_attributes(before: &str, after: &str, story: &str) -> Words {
    fn keywords(text: &str) -> impl Iterator<Item = &str> {
        let code = text.lines().map(code_of);
        let words = code.flat_map(|line| line.split([' ', '(', ')', ',', ':', '`']));
        words.filter(|word| word.len() > 2 && word.bytes().all(|it| it.is_ascii_lowercase()))
    }
    let mut balance = FxHashMap::<&str, i32>::default();
    for (text, step) in [(before, 1), (after, -1)] {
        keywords(text).for_each(|word| *balance.entry(word).or_default() += step);
    }
    balance.retain(|_, count| *count != 0);
    let named: FxHashSet<&str> = keywords(story).filter(|it| balance.contains_key(it)).collect();
    balance.retain(|word, _| named.is_empty() || named.contains(word));
    balance.into_keys().map(str::to_owned).collect()
}
