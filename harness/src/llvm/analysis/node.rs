use super::LoopNode;
use crate::llvm::{Ty, Val};

pointer_types! {
    /// An `llvm::SCEV` other than `SCEVCouldNotCompute`.
    pub struct Node;
}

/// What an expression does with its operands.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[repr(u16)]
#[non_exhaustive]
pub enum ExprKind {
    /// An integer.
    Constant,
    /// `vscale`.
    VScale,
    /// `(trunc i64 a to i32)`.
    Truncate,
    /// `(zext i32 a to i64)`.
    ZeroExtend,
    /// `(sext i32 a to i64)`.
    SignExtend,
    /// `(a + b + ...)`.
    Add,
    /// `(a * b * ...)`.
    Mul,
    /// `(a /u b)`.
    UDiv,
    /// `{start,+,step}<%loop>`.
    AddRec,
    /// `(a umax b ...)`.
    UMax,
    /// `(a smax b ...)`.
    SMax,
    /// `(a umin b ...)`.
    UMin,
    /// `(a smin b ...)`.
    SMin,
    /// `(a umin_seq b ...)`, which stops at the first zero.
    SequentialUMin,
    /// `(ptrtoint ptr a to i64)`.
    PtrToInt,
    /// A value that ScalarEvolution does not look into.
    Unknown,
}

plain_types!(ExprKind);

shim! { Node:
    pub fn kind(self) -> ExprKind;
    pub fn ty(self) -> Ty;
    /// The number of nodes that its text has, up to [`Node::LARGEST_SIZE`].
    pub fn size(self) -> u32;
    pub fn operands(self) -> Vec<Node>;
    /// Recursive, and linear in the function for each unnamed value.
    pub fn text(self) -> String;
    /// The bits of `SCEV::NoWrapFlags`.
    pub fn wrap_flags(self) -> u32;
    /// The loop of a recurrence.
    pub fn in_loop(self) -> Option<LoopNode>;
    /// What a constant or an unknown stands for, unless that was deleted.
    pub fn value(self) -> Option<Val>;
    /// `None` for `SCEVCouldNotCompute`.
    pub(super) fn computed(self) -> Option<Node>;
    fn digits(self, signed: bool) -> String;
}

impl Node {
    pub const LARGEST_SIZE: u32 = u16::MAX as u32;

    /// The value of a constant that fits a `T`.
    pub fn number<T: std::str::FromStr>(self, signed: bool) -> Option<T> {
        if self.kind() == ExprKind::Constant { self.digits(signed).parse().ok() } else { None }
    }
}
