//! What a pass did to a program, as far as comparing its input and output tells.

use std::sync::Arc;

use rustc_hash::{FxBuildHasher, FxHashMap};

use crate::llvm::{Func, Inst, Mod, Opcode, Ty, Val};

#[derive(Clone, Default)]
pub(crate) struct Effect {
    /// One for each kind of instruction that went or came. None depends on an address.
    pub features: Vec<u32>,
    /// The instructions of the input that went, changed or moved, numbered through the module.
    pub focus: Vec<u32>,
}

/// The instructions of a module, as far as an effect looks at them. It outlives the module.
#[derive(Clone)]
pub(super) struct Outline(Arc<[Description]>);

/// An instruction, ever more exactly.
#[derive(Clone, Copy)]
struct Description {
    /// Its operation, flags and class of type.
    kind: u64,
    /// With the classes of its operands.
    form: u64,
    /// With its types, its constants and its alignment.
    content: u64,
    /// With the number of its block.
    placed: u64,
}

impl Effect {
    pub(super) fn between(Outline(before): &Outline, Outline(after): &Outline) -> Effect {
        let changed = surplus(before, after, |it| it.content);
        // The users of a replaced value change too, but it is the value that the pass matched.
        let lost_kinds = surplus(before, after, |it| it.kind);
        let is_lost =
            |number: &&usize| lost_kinds.iter().any(|it| before[*it].kind == before[**number].kind);
        let lost: Vec<usize> = changed.iter().filter(is_lost).copied().collect();
        let mut focus = if lost.is_empty() { changed } else { lost };
        if focus.is_empty() {
            focus = surplus(before, after, |it| it.placed);
        }
        let new =
            surplus(after, before, |it| it.kind).into_iter().map(|number| !after[number].kind);
        let features = focus.iter().map(|number| before[*number].form).chain(new);
        // A change that none of this shows, as of an attribute, is a feature of its own.
        let mut features: Vec<u32> = features.chain([0]).map(|hash| (hash >> 32) as u32).collect();
        features.sort_unstable();
        features.dedup();
        Effect { features, focus: focus.into_iter().map(|number| number as u32).collect() }
    }
}

/// The positions in `these` of what `those` have fewer of.
fn surplus(
    these: &[Description],
    those: &[Description],
    key: fn(&Description) -> u64,
) -> Vec<usize> {
    let mut balance = FxHashMap::<u64, i32>::with_capacity_and_hasher(these.len(), FxBuildHasher);
    these.iter().for_each(|it| *balance.entry(key(it)).or_default() += 1);
    those.iter().for_each(|it| _ = balance.get_mut(&key(it)).map(|count| *count -= 1));
    (0..these.len()).filter(|number| balance[&key(&these[*number])] > 0).collect()
}

impl Outline {
    pub fn of(module: Mod) -> Outline {
        let mut descriptions = Vec::new();
        for function in module.functions() {
            for (number, block) in function.blocks().enumerate() {
                descriptions
                    .extend(block.instructions().map(|inst| description(inst, number as u64)));
            }
        }
        Outline(descriptions.into())
    }
}

fn description(inst: Inst, block: u64) -> Description {
    let kind = mix(mix(operation(inst), inst.operator_flags().into()), class_of(inst.ty()));
    let (mut form, mut content) = (kind, mix(kind, inst.ty().lane_bits().into()));
    for index in 0..inst.operand_count() {
        let operand = inst.operand(index);
        let (class, exact) = classify(operand);
        content = mix(mix(content, class), exact);
        // A long phi or switch is nothing new.
        if index < 3 {
            form = mix(form, class);
        }
    }
    if matches!(inst.opcode(), Opcode::LLVMLoad | Opcode::LLVMStore | Opcode::LLVMAlloca) {
        content = mix(content, inst.stated_alignment().into());
    }
    Description { kind, form, content, placed: mix(content, block) }
}

fn operation(inst: Inst) -> u64 {
    let detail = match inst.opcode() {
        Opcode::LLVMICmp | Opcode::LLVMFCmp => inst.tested_predicate() as u32,
        _ => inst.callee().and_then(Val::as_func).map_or(0, Func::intrinsic_number),
    };
    mix(inst.opcode() as u64, detail.into())
}

fn class_of(ty: Ty) -> u64 {
    2 * ty.kind() as u64 + u64::from(ty.lane_bits() == 1)
}

/// The class of an operand, and what tells it from others of its class.
fn classify(operand: Val) -> (u64, u64) {
    if let Some(inst) = operand.as_inst() {
        return (operation(inst), 0);
    }
    match operand.uniform_int() {
        Some(number @ -1..=1) => ((number + 1) as u64, 0),
        Some(number) => {
            (3 + u64::from(number < 0) + 2 * u64::from(number.count_ones() == 1), number as u64)
        }
        None if operand.is_constant() => (7, operand.uniform_float().map_or(0, f64::to_bits)),
        None => (8, 0),
    }
}

#[inline(always)]
fn mix(hash: u64, more: u64) -> u64 {
    (hash.rotate_left(23) ^ more).wrapping_add(1).wrapping_mul(0x9e37_79b9_7f4a_7c15)
}
