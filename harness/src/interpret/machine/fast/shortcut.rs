use super::scalar::Scalar;
use crate::interpret::machine::frame::Word;
use crate::interpret::{Cast, Flags, FloatOp, FunctionId, IntOp, Predicate, Slot};

pub struct Prepared {
    /// One for each instruction.
    pub shortcuts: Box<[Shortcut]>,
    /// For each call that may be returned to by a short cut, what that takes.
    pub landings: Box<[Option<Landing>]>,
    pub constants: Box<[Word]>,
    pub is_traced: bool,
}

/// Two integers of at most 64 bits. `unused` is 64 less their width.
#[derive(Clone, Copy)]
pub struct Pair {
    pub a: Slot,
    pub b: Slot,
    pub unused: u8,
    pub nsw: bool,
    pub nuw: bool,
    /// `exact`, `disjoint` or `samesign`.
    pub strict: bool,
}

/// An aligned access of 1, 2, 4 or 8 bytes.
#[derive(Clone, Copy)]
pub struct Place {
    pub pointer: Slot,
    pub size: u8,
    /// The address bits that must be zero.
    pub misalignment: u16,
    pub is_pointer: bool,
}

pub struct Jump {
    pub target: Slot,
    pub steps: u32,
    pub block: usize,
    /// Whether one move overwrites what a later one reads.
    pub needs_buffer: bool,
    pub moves: Box<[(Slot, Slot)]>,
}

pub enum Shortcut {
    None,
    Add(Pair),
    Sub(Pair),
    Mul(Pair),
    Divide(Pair, IntOp),
    Shl(Pair),
    LShr(Pair),
    AShr(Pair),
    And(Pair),
    Or(Pair),
    Xor(Pair),
    Compare(Pair, Predicate),
    Copy(Slot),
    /// To the width that `Pair::unused` gives, from the one that the number does.
    Truncate(Pair, u8),
    SignExtend(Pair, u8),
    NonNegative(Pair),
    Select(Slot, Slot, Slot),
    Single(FloatOp, Slot, Slot),
    Double(FloatOp, Slot, Slot),
    /// With the outcomes for which it is true, and whether the operands are doubles.
    CompareFloats(u8, bool, Slot, Slot),
    /// A cast from or to `float` or `double`, between these widths.
    Convert(Cast, Slot, u8, u8),
    Address {
        base: Slot,
        offset: u32,
        indices: Box<[Index]>,
        flags: Flags,
    },
    Load(Place),
    /// A load whose metadata restricts the value.
    CheckedLoad(Place),
    Store(Place, Slot),
    Alloca {
        size: u32,
        alignment: u32,
        starts_dead: bool,
    },
    Lifetime(Slot, bool),
    Intrinsic {
        apply: Scalar,
        slots: [Slot; 3],
        width: u8,
        is_choice: bool,
    },
    Skip,
    Jump(Box<Jump>),
    Branch(Slot, Box<[Jump; 2]>),

    Switch(Slot, Box<Table>),
    /// With whether any attribute restricts a well-defined argument.
    Call(FunctionId, bool),
    IndirectCall(Slot),
    /// With whether an attribute restricts a well-defined result.
    Return(Option<Slot>, bool),
}

/// A constant offset, and then a variable one.
pub struct Index {
    pub before: u32,
    pub slot: Slot,
    pub unused: u8,
    pub stride: u32,
}

pub struct Table {
    /// In order, each with the position of its jump.
    pub cases: Box<[(u64, u32)]>,
    /// The first is the default.
    pub jumps: Box<[Jump]>,
}

pub struct Landing {
    /// Whether an attribute restricts a well-defined result.
    pub is_checked: bool,
    /// To the normal destination of an `invoke`.
    pub jump: Option<Box<Jump>>,
}
