//! Chains of instructions, and the links that every type has.

use super::Mutator;
use super::constant::Role;
use super::mutator::Table;
use super::operand::{computation, is_bool};
use super::style::{float_type, int_type};
use crate::llvm::emit::Predicate;
use crate::llvm::{Opcode, Ty, Val};

/// Adds an instruction that uses the value, and gives its result.
pub(super) type Link = fn(&mut Mutator, Val) -> Val;

const NUMBER_LINKS: &Table<Link> = &[
    (62, Mutator::rework),
    (22, Mutator::compare),
    (11, Mutator::resize),
    (6, Mutator::select_it),
    (4, Mutator::at_another_width),
    (2, Mutator::freeze),
    (2, Mutator::reinterpret),
    (1, Mutator::wrap),
];

const BOOL_LINKS: &Table<Link> = &[
    (38, Mutator::select_by),
    (24, Mutator::bitwise),
    (14, Mutator::short_circuit),
    (12, Mutator::resize),
    (7, Mutator::not),
    (2, Mutator::freeze),
    (2, Mutator::rework),
    (1, Mutator::compare),
];

const POINTER_LINKS: &Table<Link> = &[(3, Mutator::compare), (1, Mutator::select_it)];

const INT_PREDICATES: &Table<Predicate> = {
    use Predicate::*;
    &[
        (5, Eq),
        (4, Ne),
        (3, Ult),
        (3, Ugt),
        (3, Slt),
        (3, Sgt),
        (1, Ule),
        (1, Uge),
        (1, Sle),
        (1, Sge),
    ]
};

const FLOAT_PREDICATES: [Predicate; 18] = {
    use Predicate::*;
    [
        FOeq, FOeq, FOgt, FOgt, FOge, FOlt, FOlt, FOle, FOne, FOrd, FUno, FUeq, FUgt, FUge, FUlt,
        FUle, FUne, FUne,
    ]
};

impl Mutator {
    /// A chain from an argument or an earlier result, which often begins with a comparison.
    pub(super) fn new_chain(&mut self) {
        let mut value = self.source();
        if self.percent(20) {
            let test = self.compare(value);
            value = self.link(test);
            if self.percent(60) {
                return;
            }
        }
        self.chain(value);
    }

    /// One to four links.
    pub(super) fn chain(&mut self, mut value: Val) -> Val {
        for _ in 0..self.weighted(&[(1, 1), (5, 2), (5, 3), (2, 4)]) {
            value = self.link(value);
        }
        value
    }

    pub(super) fn link(&mut self, value: Val) -> Val {
        let ty = value.ty();
        if self.percent(22)
            && let Some(undone) = self.undo(value)
        {
            return undone;
        }
        if self.percent(self.style.fork_chance)
            && let Some(joined) = self.fork(value)
        {
            return joined;
        }
        let link = match ty.lane_bits() {
            _ if ty.has_lanes() && self.percent(28) => return self.move_lanes(value),
            0 if ty.lane_type().is_ptr() => self.weighted(POINTER_LINKS),
            0 => return self.move_parts(value),
            1 => self.styled(BOOL_LINKS),
            _ => self.styled(NUMBER_LINKS),
        };
        link(self, value)
    }

    /// Arithmetic whose result has the value's own type.
    pub(super) fn rework(&mut self, value: Val) -> Val {
        match value.ty().lane_type() {
            lane if lane.is_int() => self.int_arithmetic(value),
            lane if lane.is_float() => self.float_arithmetic(value),
            _ => value,
        }
    }

    /// A binary operator, with the value on either side. A constant is mostly on the right.
    pub(super) fn with_partner(&mut self, value: Val, opcode: Opcode) -> Val {
        use Opcode::*;
        let role = Role::right_of(opcode);
        if role.is_restricted() && self.percent(16) {
            let left = self.partner(value, Role::Any);
            let right = self.made_safe(value, role);
            return self.binary(left, opcode, right);
        }
        let partner = self.partner(value, role);
        let swap_chance = match opcode {
            _ if role.is_restricted() => 0,
            LLVMSub | LLVMFSub | LLVMFDiv => 45,
            _ if partner.is_constant() => 5,
            _ => 45,
        };
        if self.percent(swap_chance) {
            return self.binary(partner, opcode, value);
        }
        let right = self.made_safe(partner, role);
        self.binary(value, opcode, right)
    }

    /// Sometimes bounds a shift amount, or keeps a divisor from zero.
    fn made_safe(&mut self, value: Val, role: Role) -> Val {
        let is_input = computation(value).is_none();
        match role {
            _ if value.is_constant() => value,
            Role::ShiftAmount if self.percent(40) => {
                let mask = (1 << value.ty().lane_bits().ilog2()) - 1;
                self.by_number(value, Opcode::LLVMAnd, mask)
            }
            Role::Divisor if self.percent(if is_input { 10 } else { 50 }) => {
                self.by_number(value, Opcode::LLVMOr, 1)
            }
            _ => value,
        }
    }

    pub(super) fn predicate_for(&mut self, ty: Ty) -> Predicate {
        if ty.lane_type().is_float() {
            self.pick(&FLOAT_PREDICATES)
        } else {
            self.weighted(INT_PREDICATES)
        }
    }

    pub(super) fn compare(&mut self, value: Val) -> Val {
        let ty = value.ty();
        if ty.lane_bits() == 0 && !ty.lane_type().is_ptr() {
            let part = self.some_part(value);
            return if part == value { self.ctx.int_type(1).zero() } else { self.compare(part) };
        }
        let mut predicate = self.predicate_for(ty);
        // The order of two objects is up to the allocator.
        if ty.lane_type().is_ptr() {
            predicate = self.pick(&[Predicate::Eq, Predicate::Ne]);
        }
        // Tests of zero and of the sign are most of those in real code.
        let partner = match self.percent(26) {
            true if predicate == Predicate::Sgt && self.percent(50) => ty.const_integer(-1),
            true => ty.zero(),
            // So are tests for overflow, which compare a result with its operand.
            false => match self.relative(value, &|it| it.ty() == ty && !it.is_constant()) {
                Some(operand) if self.percent(12) => operand,
                _ => self.partner(value, Role::Any),
            },
        };
        let swaps = self.percent(if partner.is_constant() { 3 } else { 40 });
        let (left, right) = if swaps { (partner, value) } else { (value, partner) };
        self.compute(left.new_compare(predicate, right))
    }

    /// A `select` with the value as one arm.
    pub(super) fn select_it(&mut self, value: Val) -> Val {
        let other = self.partner(value, Role::Any);
        let is_number = value.ty().lane_bits() > 0;
        let condition = match self.random.below(4) {
            0 if is_number => {
                let predicate = self.predicate_for(value.ty());
                self.compute(value.new_compare(predicate, other))
            }
            1 if is_number => {
                let tested = self.relative(value, &|it| it.ty() == value.ty() && !it.is_constant());
                self.compare(tested.unwrap_or(value))
            }
            _ => self.condition(),
        };
        self.select(condition, value, other)
    }

    /// A `select` whose arms are often what its condition compares.
    fn select_by(&mut self, condition: Val) -> Val {
        let fits = |it: Val| !it.is_constant() && it.ty().lane_bits() > 1;
        let compared = if self.percent(75) { self.relative(condition, &fits) } else { None };
        let mut base = compared.unwrap_or_else(|| self.source());
        let lanes = condition.ty().with_lane(base.ty().lane_type());
        if condition.ty().has_lanes() && lanes != base.ty() {
            base = self.variable(condition.ty().with_lane(self.style.types[0].lane_type()));
        }
        let ty = base.ty();
        let first = if self.percent(55) { base } else { self.arm(condition, base) };
        let second = match self.percent(15) {
            true => {
                self.sibling(first).unwrap_or_else(|| self.constant(ty, Role::Any, Some(first)))
            }
            false => self.arm(condition, base),
        };
        self.select(condition, first, second)
    }

    fn arm(&mut self, condition: Val, base: Val) -> Val {
        let ty = base.ty();
        match self.random.below(10) {
            0..4 => {
                let relative = self.relative(condition, &|it| it.ty() == ty && it != base);
                relative.unwrap_or_else(|| self.variable_besides(base))
            }
            4..7 => self.constant_for(condition, ty, Role::Any),
            _ => self.rework(base),
        }
    }

    fn select(&mut self, condition: Val, first: Val, second: Val) -> Val {
        let (yes, no) = if self.percent(50) { (first, second) } else { (second, first) };
        self.compute(condition.new_select(yes, no))
    }

    pub(super) fn bitwise(&mut self, value: Val) -> Val {
        use Opcode::*;
        let opcode = self.pick(&[LLVMAnd, LLVMAnd, LLVMOr, LLVMOr, LLVMXor]);
        self.with_partner(value, opcode)
    }

    /// `&&` or `||`, as a `select`.
    pub(super) fn short_circuit(&mut self, value: Val) -> Val {
        let other = self.partner(value, Role::Any);
        let (first, second) = if self.percent(65) { (value, other) } else { (other, value) };
        self.short_circuit_of(first, second)
    }

    pub(super) fn short_circuit_of(&mut self, first: Val, second: Val) -> Val {
        let ty = first.ty();
        match self.random.below(9) {
            0..4 => self.compute(first.new_select(second, ty.zero())),
            4..8 => self.compute(first.new_select(ty.const_integer(-1), second)),
            _ => {
                let constant = self.constant(ty, Role::Any, None);
                self.select(first, second, constant)
            }
        }
    }

    pub(super) fn not(&mut self, value: Val) -> Val {
        self.by_number(value, Opcode::LLVMXor, -1)
    }

    pub(super) fn freeze(&mut self, value: Val) -> Val {
        *self.put(value.new_freeze())
    }

    /// To another width: often back to one that the value came from.
    pub(super) fn resize(&mut self, value: Val) -> Val {
        let (ty, own) = (value.ty(), value.ty().lane_type());
        let fits = |lane: Ty| {
            lane != own && lane.lane_bits() > 1 && (is_bool(own) || lane.is_int() == own.is_int())
        };
        let origin = self.relative(value, &|it| fits(it.ty().lane_type()));
        let lane = match (origin, self.style.types.map(Ty::lane_type)) {
            (Some(origin), _) if self.percent(70) => origin.ty().lane_type(),
            (_, [main, _]) if fits(main) && self.percent(70) => main,
            (_, [_, other]) if fits(other) && self.percent(70) => other,
            _ if own.is_float() => float_type(self.ctx, &mut self.random),
            _ => int_type(self.ctx, &mut self.random),
        };
        self.convert(value, ty.with_lane(lane))
    }

    /// From an integer to a float or back, or the same bits as other lanes.
    pub(super) fn reinterpret(&mut self, value: Val) -> Val {
        let ty = value.ty();
        if ty.lane_type().is_int() && self.percent(45) {
            return self.regroup(value);
        }
        let lane = match ty.lane_type().is_int() {
            true => float_type(self.ctx, &mut self.random),
            false if self.percent(50) => self.ctx.int_type(ty.lane_bits()),
            false => int_type(self.ctx, &mut self.random),
        };
        self.convert(value, ty.with_lane(lane))
    }
}
