use std::ops::BitOr;
use std::rc::Rc;

use super::{Attributes, CallAttributes, FloatOp, FunctionId, Int, Signature, Slot, Type};

pub struct Instruction {
    pub operation: Operation,
    pub flags: Flags,
    /// In LLVM's order, less the blocks. A phi has none: its values are on the edges.
    pub operands: Box<[Slot]>,
    /// One for each successor, in LLVM's order.
    pub edges: Box<[Edge]>,
    /// What its metadata promises, in the terms of attributes.
    pub metadata: Option<Rc<Attributes>>,
}

pub struct Edge {
    pub block: u32,
    /// Each phi of the block, with the slot that it takes.
    pub moves: Box<[(Slot, Slot)]>,
}

#[derive(Debug)]
pub enum Operation {
    Int(IntOp),
    Float(FloatOp),
    FNeg,
    /// With the operands' type.
    ICmp(Predicate, Type),
    /// Bits for "equal", "greater", "less" and "unordered", and the operands' type.
    FCmp(u32, Type),
    /// With the operand's type.
    Cast(Cast, Type),
    Select,
    Freeze,
    /// One step for each index.
    Gep(Box<[GepStep]>),
    ExtractElement,
    InsertElement,
    Shuffle(Box<[Option<u32>]>),
    ExtractValue(Box<[u32]>),
    InsertValue(Box<[u32]>),
    Phi,
    Alloca {
        size: u64,
        alignment: u64,
        starts_dead: bool,
    },
    Load(Atomicity),
    Store(Atomicity),
    /// An `atomicrmw`, with the name of its operation.
    Update(Atomicity, Box<str>),
    CompareExchange(Atomicity),
    Fence(Atomicity),
    VaArg,
    /// A `call`, an `invoke` or a `callbr`.
    Call(Box<CallSite>),
    Return,
    Branch,
    /// The value that leads to each edge after the first.
    Switch(Box<[Int]>),
    IndirectBranch,
    Unreachable,
    LandingPad {
        is_cleanup: bool,
    },
    Resume,
    CatchSwitch,
    CatchPad,
    CleanupPad,
    CatchReturn,
    CleanupReturn,
    /// Something that has no model, by name. It stops a run that reaches it.
    Refuse(Box<str>),
}

#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum IntOp {
    Add,
    Sub,
    Mul,
    UDiv,
    SDiv,
    URem,
    SRem,
    Shl,
    LShr,
    AShr,
    And,
    Or,
    Xor,
}

#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum Cast {
    Trunc,
    Extend { is_signed: bool },
    FloatToFloat,
    FloatToInt { is_signed: bool },
    IntToFloat { is_signed: bool },
    PointerToInt,
    IntToPointer,
    Bits,
    AddressSpace,
}

/// Of an `icmp`: the outcomes for which it is true.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub struct Predicate {
    pub less: bool,
    pub equal: bool,
    pub greater: bool,
    pub is_signed: bool,
}

#[derive(Clone, Copy, Debug)]
pub enum GepStep {
    /// The field at this offset.
    Field(u64),
    /// The index times this stride.
    Element(u64),
}

/// How an instruction accesses memory.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub struct Atomicity {
    pub alignment: u64,
    /// As `llvm::AtomicOrdering`: 0 if not atomic, 1 for `unordered`, up to 7 for `seq_cst`.
    pub ordering: u32,
}

/// The operands of a call are its arguments, those of its bundles, and the callee.
pub struct CallSite {
    /// If the callee is a function by name.
    pub callee: Option<FunctionId>,
    pub signature: Rc<Signature>,
    /// With an entry for each argument.
    pub attributes: CallAttributes,
    pub convention: u32,
    pub bundles: Box<[Bundle]>,
}

pub struct Bundle {
    pub tag: Box<str>,
    pub operands: Box<[Slot]>,
}

impl std::fmt::Debug for CallSite {
    fn fmt(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
        self.signature.fmt(formatter)
    }
}

#[derive(Clone, Copy, PartialEq, Eq, Default, Debug)]
pub struct Flags(pub u32);

impl Flags {
    pub const NONE: Flags = Flags(0);
    pub const NUW: Flags = Flags(1);
    /// Also the `nusw` of a `getelementptr`.
    pub const NSW: Flags = Flags(1 << 1);
    pub const EXACT: Flags = Flags(1 << 2);
    pub const DISJOINT: Flags = Flags(1 << 3);
    pub const NNEG: Flags = Flags(1 << 4);
    pub const SAMESIGN: Flags = Flags(1 << 5);
    pub const INBOUNDS: Flags = Flags(1 << 6);
    pub const NNAN: Flags = Flags(1 << 7);
    pub const NINF: Flags = Flags(1 << 8);
    pub const NSZ: Flags = Flags(1 << 9);
    /// `arcp`, `contract`, `afn` and `reassoc`, which allow rewrites that change a result.
    pub const REWRITES: Flags = Flags(0b1111 << 10);
    pub const FAST_MATH: Flags = Flags(0b111_1111 << 7);
    pub const VOLATILE: Flags = Flags(1 << 14);
    pub const WEAK: Flags = Flags(1 << 15);
    pub const TAIL: Flags = Flags(1 << 16);
    pub const MUSTTAIL: Flags = Flags(1 << 17);

    /// Whether it has any of these.
    #[inline(always)]
    pub fn has(self, flags: Flags) -> bool {
        self.0 & flags.0 != 0
    }
}

impl BitOr for Flags {
    type Output = Flags;

    fn bitor(self, other: Flags) -> Flags {
        Flags(self.0 | other.0)
    }
}

impl Predicate {
    pub fn holds(self, ordering: std::cmp::Ordering) -> bool {
        [self.less, self.equal, self.greater][(ordering as i8 + 1) as usize]
    }

    pub fn is_equality(self) -> bool {
        self.less == self.greater
    }
}

impl Atomicity {
    /// An access that is neither aligned nor atomic.
    pub const PLAIN: Atomicity = Atomicity { alignment: 1, ordering: 0 };
}
