//! Follows the latest exception from its landing pad to the branches that test its selector.

use rustc_hash::FxHashMap;

use crate::llvm::eh::{CallSite, Comparison, Intrinsic, LandingPad, PhiNode};
use crate::llvm::{Block, Inst, Opcode, Val};

/// Why a landing pad was entered, which decides the selector.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Selector {
    /// Positive, and the id of this type info.
    Type(Val),
    /// Positive, and the id of the null type info.
    AnyType,
    /// Negative.
    Filter,
    /// Zero.
    Cleanup,
}

/// What a path knows of a value.
#[derive(Clone, Copy, PartialEq)]
enum Known {
    /// An aggregate whose second field is the selector.
    Exception,
    Selector,
    TypeId(Val),
    /// Extended by its sign, so `true` is -1.
    Int(i64),
}

/// The latest exception on a path.
#[derive(Clone)]
pub struct Thrown {
    pub selector: Selector,
    /// The pad, and the phis, loads and stack slots to which its value has been passed.
    holders: Vec<(Val, Known)>,
}

/// Answers that would take long to work out at each use.
#[derive(Default)]
pub struct Lookups {
    incoming: FxHashMap<PhiNode, FxHashMap<Block, Val>>,
    private_slots: FxHashMap<Val, bool>,
}

impl Thrown {
    pub fn new(pad: LandingPad, selector: Selector) -> Thrown {
        Thrown { selector, holders: vec![(*pad.inst(), Known::Exception)] }
    }

    /// Keeps what both know, and says whether `other` knew anything more.
    pub fn meet(&mut self, other: &Thrown) -> bool {
        self.holders.retain(|holder| other.holders.contains(holder));
        self.holders.len() < other.holders.len()
    }

    pub fn cross_edge(&mut self, from: Block, to: Block, lookups: &mut Lookups) {
        let arrivals: Vec<_> =
            to.phi_nodes().map(|phi| (phi, self.value(lookups.incoming(phi, from)))).collect();
        arrivals.into_iter().for_each(|(phi, known)| self.assign(*phi.inst(), known));
    }

    pub fn load(&mut self, load: Inst) {
        let slot = load.operand(0);
        self.assign(*load, self.held_by(slot));
    }

    pub fn store(&mut self, store: Inst, lookups: &mut Lookups) {
        let slot = store.operand(1);
        if lookups.is_private(slot) {
            self.assign(slot, self.value(store.operand(0)));
        }
    }

    fn assign(&mut self, holder: Val, known: Option<Known>) {
        const MOST_HOLDERS: usize = 8;
        self.holders.retain(|(other, _)| *other != holder);
        if let Some(known @ (Known::Exception | Known::Selector)) = known {
            if self.holders.len() == MOST_HOLDERS {
                self.holders.remove(0);
            }
            self.holders.push((holder, known));
        }
    }

    fn held_by(&self, holder: Val) -> Option<Known> {
        self.holders.iter().find(|(other, _)| *other == holder).map(|(_, known)| *known)
    }

    fn value(&self, value: Val) -> Option<Known> {
        Evaluation::of(Some(self)).value(value)
    }
}

impl Lookups {
    fn incoming(&mut self, phi: PhiNode, from: Block) -> Val {
        let edges = || (0..phi.edge_count()).map(|at| (phi.source(at), phi.value(at))).collect();
        self.incoming.entry(phi).or_insert_with(edges)[&from]
    }

    /// An `alloca` that is only ever loaded and stored whole, as clang's slots at `-O0` are.
    fn is_private(&mut self, slot: Val) -> bool {
        *self.private_slots.entry(slot).or_insert_with(|| {
            let mut accessed_as = None;
            let mut users = slot.users().filter_map(Val::as_inst);
            slot.as_inst().is_some_and(|inst| inst.opcode() == Opcode::LLVMAlloca)
                && users.all(|user| {
                    let ty = match user.opcode() {
                        Opcode::LLVMLoad => user.ty(),
                        Opcode::LLVMStore if user.operand(0) != slot => user.operand(0).ty(),
                        Opcode::LLVMCall => {
                            return CallSite::of(user).intrinsic() == Some(Intrinsic::Lifetime);
                        }
                        _ => return false,
                    };
                    *accessed_as.get_or_insert(ty) == ty
                })
        })
    }
}

/// The one successor that a `br` or `switch` can take, if that is known.
pub fn decided_successor(end: Inst, thrown: Option<&Thrown>) -> Option<Block> {
    let mut evaluation = Evaluation::of(thrown);
    if matches!(end.opcode(), Opcode::LLVMBr) {
        let condition = end.has_condition().then(|| end.branch_condition())?;
        return Some(end.successor(if evaluation.int(condition)? != 0 { 0 } else { 1 }));
    }
    let tested = evaluation.value(end.operand(0))?;
    for successor in 1..end.successor_count() {
        let case = Known::Int(end.case_leading_to(successor).as_signed()?);
        if evaluation.are_equal(tested, case)? {
            return Some(end.successor(successor));
        }
    }
    Some(end.successor(0))
}

struct Evaluation<'a> {
    thrown: Option<&'a Thrown>,
    /// How many more instructions may be read.
    fuel: u32,
}

impl<'a> Evaluation<'a> {
    fn of(thrown: Option<&'a Thrown>) -> Evaluation<'a> {
        Evaluation { thrown, fuel: if thrown.is_some() { 64 } else { 0 } }
    }

    fn value(&mut self, value: Val) -> Option<Known> {
        use Opcode::*;
        let Some(inst) = value.as_inst() else { return value.as_signed().map(Known::Int) };
        self.fuel = self.fuel.checked_sub(1)?;
        match inst.opcode() {
            LLVMLandingPad | LLVMPHI | LLVMLoad => self.thrown?.held_by(value),
            LLVMExtractValue if inst.is_on_second_field() => {
                (self.value(inst.operand(0))? == Known::Exception).then_some(Known::Selector)
            }
            LLVMInsertValue if inst.is_on_second_field() => {
                (self.value(inst.operand(1))? == Known::Selector).then_some(Known::Exception)
            }
            LLVMInsertValue | LLVMFreeze | LLVMSExt => self.value(inst.operand(0)),
            LLVMTrunc if inst.ty().is_int() && inst.ty().bit_width() >= 32 => {
                self.value(inst.operand(0)).filter(|known| *known == Known::Selector)
            }
            LLVMCall if CallSite::of(inst).intrinsic() == Some(Intrinsic::TypeId) => {
                Some(Known::TypeId(inst.operand(0)))
            }
            LLVMICmp => {
                let (left, right) = (self.value(inst.operand(0))?, self.value(inst.operand(1))?);
                Some(Known::Int(-i64::from(self.compare(inst.comparison(), left, right)?)))
            }
            LLVMSelect => {
                let chosen = if self.int(inst.operand(0))? != 0 { 1 } else { 2 };
                self.value(inst.operand(chosen))
            }
            opcode @ (LLVMAnd | LLVMOr | LLVMXor) => {
                let (left, right) = (self.int(inst.operand(0)), self.int(inst.operand(1)));
                Some(Known::Int(match (opcode, left, right) {
                    (LLVMAnd, Some(0), _) | (LLVMAnd, _, Some(0)) => 0,
                    (LLVMOr, Some(-1), _) | (LLVMOr, _, Some(-1)) => -1,
                    (LLVMAnd, ..) => left? & right?,
                    (LLVMOr, ..) => left? | right?,
                    _ => left? ^ right?,
                }))
            }
            _ => None,
        }
    }

    fn int(&mut self, value: Val) -> Option<i64> {
        if let Known::Int(int) = self.value(value)? { Some(int) } else { None }
    }

    fn compare(&self, comparison: Comparison, left: Known, right: Known) -> Option<bool> {
        let is_less = |left, right| {
            let ((left_min, left_max), (right_min, right_max)) =
                (self.range(left)?, self.range(right)?);
            if left_max < right_min { Some(true) } else { (left_min >= right_max).then_some(false) }
        };
        match comparison {
            Comparison::LLVMIntEQ => self.are_equal(left, right),
            Comparison::LLVMIntNE => Some(!self.are_equal(left, right)?),
            Comparison::LLVMIntSLT => is_less(left, right),
            Comparison::LLVMIntSGT => is_less(right, left),
            Comparison::LLVMIntSGE => Some(!is_less(left, right)?),
            Comparison::LLVMIntSLE => Some(!is_less(right, left)?),
            _ => None,
        }
    }

    fn are_equal(&self, left: Known, right: Known) -> Option<bool> {
        if let (Known::Selector, Known::TypeId(tested)) | (Known::TypeId(tested), Known::Selector) =
            (left, right)
        {
            return Some(match self.thrown?.selector {
                Selector::Type(type_info) => type_info == tested,
                Selector::AnyType => tested == tested.ty().zero(),
                Selector::Filter | Selector::Cleanup => false,
            });
        }
        let ((left_min, left_max), (right_min, right_max)) =
            (self.range(left)?, self.range(right)?);
        if left_max < right_min || right_max < left_min {
            return Some(false);
        }
        (left_min == left_max && right_min == right_max).then_some(true)
    }

    /// The least and the greatest value.
    fn range(&self, known: Known) -> Option<(i64, i64)> {
        Some(match known {
            Known::Exception => return None,
            Known::Int(int) => (int, int),
            Known::TypeId(_) => (1, i64::MAX),
            Known::Selector => match self.thrown?.selector {
                Selector::Type(_) | Selector::AnyType => (1, i64::MAX),
                Selector::Filter => (i64::MIN, -1),
                Selector::Cleanup => (0, 0),
            },
        })
    }
}
