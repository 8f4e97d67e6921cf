//! The few instructions that a pass matched, cut out of their program and repeated with changes.
//!
//! Their operands are then free, their result is seen, and nothing else can be undefined. So the
//! check is quick, and one case tries several of the conditions that the rewrite may have.

use rustc_hash::FxHashMap;

use super::Mutator;
use super::operand::computation;
use super::site::{Site, is_data};
use super::splice::{is_portable, is_self_contained};
use crate::llvm::{Func, Inst, Opcode, Ty, Val};
use crate::program::signature::change_signature;

const MAX_INSTRUCTIONS: usize = 8;

/// A tree of computations.
struct Idiom {
    /// Each after those that it uses, so the root is last.
    instructions: Vec<Inst>,
    /// The other values that they use, but for plain constants.
    inputs: Vec<Val>,
}

fn movable(value: Val) -> Option<Inst> {
    computation(value).filter(|inst| is_portable(*inst) && is_data(inst.ty()))
}

impl Idiom {
    fn ending_in(root: Inst, depth: usize) -> Idiom {
        let mut members = vec![root];
        for _ in 1..depth {
            for used in members.clone().into_iter().flat_map(Inst::operands).filter_map(movable) {
                if !members.contains(&used) && members.len() < MAX_INSTRUCTIONS {
                    members.push(used);
                }
            }
        }
        let mut idiom = Idiom { instructions: Vec::new(), inputs: Vec::new() };
        idiom.collect(*root, &mut members);
        idiom
    }

    /// A member that uses itself, as unreachable code may, has itself as an input.
    fn collect(&mut self, value: Val, members: &mut Vec<Inst>) {
        let is_known =
            self.inputs.contains(&value) || self.instructions.iter().any(|it| **it == value);
        let is_intrinsic = value.as_func().is_some_and(|callee| callee.intrinsic_number() != 0);
        match members.iter().position(|member| **member == value) {
            Some(position) => {
                let inst = members.swap_remove(position);
                inst.operands().for_each(|operand| self.collect(operand, members));
                self.instructions.push(inst);
            }
            None if is_known || is_intrinsic || is_self_contained(value) => {}
            None => self.inputs.push(value),
        }
    }
}

impl Mutator {
    /// Whether the idiom can work on each lane of a vector as it does on a scalar.
    fn can_have_lanes(&self, idiom: &Idiom) -> bool {
        use Opcode::*;
        let is_scalar = |ty: Ty| ty.lane_bits() > 0 && !ty.has_lanes();
        let fits = |inst: &Inst| match inst.opcode() {
            LLVMExtractValue | LLVMExtractElement => false,
            // The name of an intrinsic ends with each type that it is overloaded on.
            LLVMCall => inst.callee().and_then(Val::as_func).is_some_and(|callee| {
                let stem = callee.intrinsic_stem().unwrap_or_default();
                callee.name().matches('.').count() == stem.matches('.').count() + 1
                    && inst.operand(0).ty() == inst.ty()
                    && inst.call_arguments().iter().zip(0..).all(|(argument, index)| {
                        argument.ty() == inst.ty() || !inst.takes_any_operand_at(index)
                    })
                    && self.widened_callee(*inst, 2).is_some()
            }),
            _ => inst.operands().all(|operand| is_scalar(operand.ty())),
        };
        idiom.instructions.iter().all(|inst| is_scalar(inst.ty()) && fits(inst))
    }

    /// The overload of a call's intrinsic in which the result and all but the immediates have lanes.
    fn widened_callee(&self, call: Inst, lanes: u32) -> Option<Func> {
        let ty = call.ty().vector_of(lanes);
        let callee = self.declare_intrinsic(&call.callee()?.as_func()?.intrinsic_stem()?, &[ty])?;
        let parameters: Vec<Ty> = (call.call_arguments().iter().zip(0..))
            .map(|(argument, at)| if call.takes_any_operand_at(at) { ty } else { argument.ty() })
            .collect();
        (callee.signature() == ty.returned_by(&parameters, false)).then_some(callee)
    }

    /// Leaves the module with one function, of variants of the computation that ends in `anchor`.
    pub(super) fn isolate(&mut self, anchor: Inst) -> Option<()> {
        let root = movable(*anchor)?;
        let idiom = Idiom::ending_in(root, self.weighted(&[(1, 1), (6, 2), (4, 3), (1, 4)]));
        let lanes =
            (self.percent(12) && self.can_have_lanes(&idiom)).then(|| self.pick(&[2, 2, 3, 4]));
        let widen = |ty: Ty| lanes.map_or(ty, |lanes| ty.vector_of(lanes));
        self.adopt_types_of(root);
        self.style.types = self.style.types.map(|ty| if ty.has_lanes() { ty } else { widen(ty) });

        // The order of the parameters decides which numbers the check draws for each.
        let mut parameters: Vec<(Option<Val>, Ty)> = Vec::new();
        let spare = (None, self.style.types[0]);
        let inputs = idiom.inputs.iter().map(|input| (Some(*input), widen(input.ty())));
        for parameter in inputs.chain([spare]) {
            parameters.insert(self.random.below(parameters.len() + 1), parameter);
        }
        let types: Vec<Ty> = parameters.iter().map(|(_, ty)| *ty).collect();
        let old = self.module.globals();
        let function =
            self.module.add_function("", self.ctx.void_type().returned_by(&types, false));
        self.site = Site::at(function.append_block("").append_return());
        let arguments: FxHashMap<Val, Val> = (parameters.iter().zip(function.arguments()))
            .filter_map(|((input, _), argument)| Some(((*input)?, argument)))
            .collect();
        let results: Vec<Val> = (0..self.between(1, (12 / idiom.instructions.len()).min(6)))
            .map(|_| self.variant(&idiom, arguments.clone(), lanes))
            .collect();

        let features = root.function()?.target_features();
        self.erase_all_unused_by(function, old);
        function.set_name("f");
        if !features.is_empty() {
            self.give_target_features(function, &features);
        }
        self.style.observes_by_store = false;
        for result in results {
            self.observe(result);
        }
        self.finish(function);
        let is_used = |position: &u32| function.parameter(*position).users().next().is_some();
        let kept: Vec<u32> = (0..types.len() as u32).filter(is_used).collect();
        let function = change_signature(function, self.ctx.void_type(), &kept, &[]);
        // Attributes are all that can be known of a pointer here.
        let has_pointers = function.arguments().iter().any(|argument| argument.ty().is_ptr());
        while self.percent(if has_pointers { 70 } else { self.style.attribute_chance }) {
            self.add_attribute(*function);
        }
        Some(())
    }

    /// `copies` has the argument for each input. Gives the copy of the root.
    fn variant(
        &mut self,
        idiom: &Idiom,
        mut copies: FxHashMap<Val, Val>,
        lanes: Option<u32>,
    ) -> Val {
        self.site.results.clear();
        for input in &idiom.inputs {
            // A rewrite may depend on what is known of an operand.
            let argument = copies[input];
            let stand_in = match self.random.below(20) {
                _ if argument.ty().lane_bits() == 0 => continue,
                0 => self.extreme_constant(argument.ty()),
                1 => self.link(argument),
                _ => continue,
            };
            copies.insert(*input, self.convert(stand_in, argument.ty()));
        }
        let mut made = Vec::new();
        for &inst in &idiom.instructions {
            let copy = match lanes {
                Some(lanes) => self.copy_with_lanes(inst, &copies, lanes),
                None => self.copy_with(inst, &copies),
            };
            copies.insert(*inst, *self.put(copy));
            made.push(copy);
        }
        let end = self.site.before();
        let made = self.tune(made);
        self.site = Site::at(end);
        let (root, inner) = made.split_last().expect("an idiom has a root");
        // Some rewrites ask for one use, and others change an instruction that has more.
        if let Some(shared) = self.pick_any(inner).filter(|_| self.percent(15)) {
            self.link(*shared);
        }
        **root
    }

    fn copy_with(&mut self, inst: Inst, copies: &FxHashMap<Val, Val>) -> Inst {
        let copy = inst.duplicate();
        (0..copy.attachment_count()).rev().for_each(|index| copy.remove_attachment(index));
        for (index, operand) in (0..).zip(inst.operands()) {
            copy.set_operand(index, copies.get(&operand).copied().unwrap_or(operand));
        }
        copy
    }

    fn copy_with_lanes(&mut self, inst: Inst, copies: &FxHashMap<Val, Val>, lanes: u32) -> Inst {
        use Opcode::*;
        let operand = |index: u32| match (inst.operand(index), copies.get(&inst.operand(index))) {
            (_, Some(copy)) => *copy,
            (immediate, _) if !inst.takes_any_operand_at(index) => immediate,
            (constant, _) => Val::const_vector(&vec![constant; lanes as usize]),
        };
        let ty = inst.ty().vector_of(lanes);
        let copy = match (inst.opcode(), inst.operand_count()) {
            (LLVMCall, count) => {
                let callee = self.widened_callee(inst, lanes).expect("it can have lanes");
                callee.new_call(
                    callee.signature(),
                    &Vec::from_iter((0..count - 1).map(operand)),
                    None,
                )
            }
            (LLVMICmp | LLVMFCmp, _) => operand(0).new_compare(inst.tested_predicate(), operand(1)),
            (LLVMSelect, _) => operand(0).new_select(operand(1), operand(2)),
            (LLVMFNeg, _) => operand(0).new_fneg(),
            (LLVMFreeze, _) => operand(0).new_freeze(),
            (cast, 1) => operand(0).new_cast(cast, ty),
            (operator, _) => operand(0).new_binary(operator, operand(1)),
        };
        inst.carried_flags().fold(copy, Inst::with_flags)
    }

    /// Of the `old` globals, the function can only use intrinsics.
    fn erase_all_unused_by(&mut self, function: Func, mut old: Vec<Val>) {
        let used: Vec<Val> = function.instructions().flat_map(Inst::operands).collect();
        old.retain(|global| !used.contains(global));
        self.module.strip_debug_info();
        old.iter().for_each(|global| global.drop_contents());
        for global in old {
            global.drop_dead_users();
            global.erase_global();
        }
    }
}
