//! The program that the macro hands over. A `Slot` stands for a name.

use super::decode::{Decode, Tokens};
pub use crate::llvm::Opcode;
pub use crate::llvm::emit::{AttributeSite as Site, Flags, Linkage, Ordering, Predicate, Tail};

pub type Slot = usize;
pub type List<T> = &'static [T];
pub type Text = &'static str;

#[derive(Decode)]
pub struct Script {
    /// The name of each slot; empty for a temporary.
    pub names: List<Text>,
    pub items: List<Item>,
    /// False if the macro's own checks show that the IR is valid.
    pub needs_verifier: bool,
}

#[derive(Decode)]
pub enum Item {
    Sequence(List<Stmt>),
    Insertion(Insertion),
    /// Its name, whether it is packed, and its fields. It comes after the structs that it contains.
    Struct(Text, bool, List<Field>),
    Function(Function),
    Static(Slot, List<Attribute>, Type, Option<Expr>),
    Text(Text),
}

#[derive(Decode)]
pub struct Insertion {
    pub anchor: Anchor,
    pub phis: List<Phi>,
    pub code: List<Stmt>,
    /// Bound to the last expression, if there is one.
    pub result: Slot,
}

/// A position, relative to the first value from Rust.
#[derive(Decode)]
pub enum Anchor {
    Before,
    After,
    StartOf,
    EndOf,
}

/// Each input comes from a block from Rust, or from all other predecessors.
#[derive(Decode)]
pub struct Phi(pub Slot, pub Type, pub List<Modifier>, pub List<(Option<usize>, Expr)>);

/// Its name, its type, and the name of the struct that it points to.
#[derive(Decode)]
pub struct Field(pub Text, pub Type, pub Option<Text>);

#[derive(Decode)]
pub struct Function {
    pub slot: Slot,
    pub attributes: List<Attribute>,
    pub parameters: List<(Slot, List<Attribute>, Type)>,
    pub variadic: bool,
    pub result: (List<Attribute>, Type),
    pub body: Option<List<Stmt>>,
}

#[derive(Decode)]
pub enum Attribute {
    /// As LLVM's text writes it.
    Llvm(Text),
    Typed(Text, Type),
    Linkage(Linkage),
    Convention(u32),
    Personality(Text),
    Align(u32),
    Constant,
    ThreadLocal,
    Metadata(Attachment),
}

/// A kind of metadata, and its node.
pub type Attachment = (Text, Metadata);

#[derive(Decode)]
pub enum Metadata {
    String(Text),
    Constant(Expr),
    Tuple(List<Metadata>),
    /// A loop's own node, with its hints.
    Loop(List<Metadata>),
    Scope(Text),
    AccessGroup(Text),
    /// A type's name and those of its ancestors. With none, the instruction decides.
    Tbaa(List<Text>),
}

#[derive(Decode)]
pub enum Type {
    Void,
    Int(u32),
    Float(u32),
    Ptr(u32),
    Array(Count, &'static Type),
    Vector(Count, &'static Type),
    Scalable(Count, &'static Type),
    Struct(List<Type>),
    Named(Text),
    /// That of a struct's field, by its name or number.
    Field(&'static Type, Text),
    /// That of an array's elements.
    Element(&'static Type),
    Spliced(usize),
    /// That of a value from Rust.
    Of(usize),
    /// Of a constant or a call: the context decides at run time.
    Open,
}

#[derive(Decode)]
pub enum Count {
    Known(u64),
    Spliced(usize),
}

#[derive(Decode)]
pub enum Stmt {
    Do(Expr),
    Let(Slot, Expr),
    LetMut(Slot, Expr),
    /// The first assignment to a temporary declares it.
    Assign(Slot, Expr),
    Flags(List<Flags>, List<Stmt>),
    /// Each load and store inside gets `!tbaa`.
    Tbaa(List<Stmt>),
    If(Expr, List<Stmt>, Option<List<Stmt>>, List<Modifier>),
    /// The label, the condition of a `while`, and the body.
    Loop(Slot, Option<Expr>, List<Stmt>, List<Modifier>),
    /// The label, the counter, its start, limit and step, and the body.
    For(Slot, Slot, &'static [Expr; 3], List<Stmt>, List<Modifier>),
    Break(Slot),
    Continue(Slot),
    Try(List<Stmt>, List<Handler>),
    Cleanup(List<Stmt>, List<Stmt>),
    /// Labelled blocks, of which the first is the one that is open.
    Blocks(List<(Slot, List<Stmt>)>),
}

/// What it catches, unless everything, and its code.
pub type Handler = (Option<(Slot, Type)>, List<Stmt>);

#[derive(Decode)]
pub enum Expr {
    Local(Slot),
    Global(Text),
    Spliced(usize, Type),
    Int(i128, Type),
    Float(f64, Type),
    Null(Type),
    Zero(Type),
    Poison(Type),
    Undef(Type),
    Bytes(List<u8>),
    Array(List<Expr>),
    Vector(List<Expr>),
    Struct(List<Expr>),
    /// A named struct, from its fields.
    Record(Type, List<(Text, Expr)>),
    /// Must have this type.
    Typed(&'static Expr, Type),
    /// Runs the statements, which assign to the slot, and reads that.
    Computed(Slot, List<Stmt>),
    /// An instruction with its values and its labels.
    Op(Op, List<Modifier>, List<Expr>, List<Slot>),
}

#[derive(Decode)]
pub enum Op {
    Binary(Opcode),
    /// The opcodes for integers and for floats.
    Arithmetic(Opcode, Opcode),
    Compare(Predicate),
    /// The predicates for integers, pointers and floats.
    Comparison(Predicate, Predicate, Predicate),
    Negate,
    Not,
    FNeg,
    Cast(Opcode, Type),
    Select,
    Freeze,
    VaArg(Type),
    ExtractValue(List<u32>),
    InsertValue(List<u32>),
    ExtractField(Text),
    InsertField(List<Text>),
    ExtractElement,
    InsertElement,
    ShuffleVector,
    Memory(Memory),
    Control(Control),
    /// The first value is the callee, and two labels make it an invoke. The type is the result's.
    Call(Type),
    /// The same, with the function type made from that result and the arguments.
    CallAs(Type),
    Proxy(Type),
    Keep,
}

#[derive(Decode)]
pub enum Memory {
    Alloca(Type),
    Load(Type),
    Store,
    Gep(Type),
    /// The address of a field, in memory of this type.
    Field(Type, Text),
    Fence(Ordering),
    CmpXchg(Ordering, Ordering),
    AtomicRmw(Text, Ordering),
}

#[derive(Decode)]
pub enum Control {
    Phi(Type),
    Br,
    Switch,
    IndirectBr,
    BlockAddress,
    Ret,
    Unreachable,
    /// With whether it is a cleanup.
    LandingPad(Type, bool),
    Resume,
    /// With no value, throws again.
    Throw,
}

#[derive(Decode)]
pub enum Modifier {
    /// With its spelling, for a message.
    Flag(Flags, Text),
    Align(u32),
    Atomic(Ordering),
    Tail(Tail),
    Attribute(Site, Attribute),
    Metadata(Attachment),
}
