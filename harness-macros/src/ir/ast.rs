//! The syntax tree.

use proc_macro2::{Span, TokenStream};

use super::opcodes::{Opcode, Operator};
use super::types::{Row, Type};

pub struct MacroCall {
    pub input: Input,
    pub rust: Rust,
}

/// The parts of a call that are Rust.
#[derive(Default)]
pub struct Rust {
    pub world: TokenStream,
    pub values: Vec<(Span, TokenStream)>,
    pub types: Vec<(Span, TokenStream)>,
}

pub enum Input {
    Sequence(Vec<Attribute>, Block),
    /// With the script's name for the position, which is relative to the first value from Rust.
    Insertion(&'static str, Vec<Attribute>, Block),
    Items(Vec<Item>),
}

#[derive(Clone)]
pub struct Name {
    pub text: String,
    pub span: Span,
}

pub enum Item {
    Function(Function),
    Static(Declaration, Option<Expr>),
    Struct(Struct),
    Text(String),
}

pub struct Struct {
    pub attributes: Vec<Attribute>,
    pub name: Name,
    pub fields: Vec<(Name, Type)>,
}

pub struct Function {
    pub attributes: Vec<Attribute>,
    pub name: Name,
    pub parameters: Vec<Declaration>,
    pub variadic: bool,
    pub result_attributes: Vec<Attribute>,
    pub result: Type,
    pub body: Option<Block>,
}

/// A parameter or a static.
pub struct Declaration {
    pub attributes: Vec<Attribute>,
    pub mutable: bool,
    pub name: Name,
    pub ty: Type,
}

pub struct Attribute {
    pub name: Name,
    pub value: AttributeValue,
}

pub enum AttributeValue {
    None,
    /// The name is a string literal, and so is the value.
    String(String),
    Flags(Vec<Name>),
    Global(Name),
    Alignment(u32),
    Type(Type),
    /// For LLVM's parser.
    Text(String),
    /// The name is that of its kind.
    Metadata(Metadata),
}

impl Attribute {
    pub fn is_metadata(&self) -> bool {
        matches!(self.value, AttributeValue::Metadata(_))
    }

    /// Whether it speaks of every instruction inside: `flags(..)`, or a bare `!tbaa`.
    pub fn is_default(&self) -> bool {
        match &self.value {
            AttributeValue::Flags(_) => true,
            AttributeValue::Metadata(Metadata { operands, is_verbatim: false }) => {
                self.name.text == "tbaa" && operands.is_empty()
            }
            _ => false,
        }
    }
}

pub struct Metadata {
    pub operands: Vec<MetadataOperand>,
    /// The operands are the node's own, whatever the kind: `!"kind"(..)` or `!kind = !{..}`.
    pub is_verbatim: bool,
}

pub enum MetadataOperand {
    String(Name),
    Constant(Expr),
    Tuple(Span, Vec<MetadataOperand>),
    /// `unroll.count(4)`, in `!llvm.loop(..)`.
    Hint(Name, Vec<MetadataOperand>),
}

impl MetadataOperand {
    pub fn span(&self) -> Span {
        match self {
            MetadataOperand::String(name) | MetadataOperand::Hint(name, _) => name.span,
            MetadataOperand::Constant(expr) => expr.span,
            MetadataOperand::Tuple(span, _) => *span,
        }
    }
}

pub struct Block {
    pub statements: Vec<Statement>,
    /// The closing brace.
    pub end: Span,
}

pub struct Statement {
    pub attributes: Vec<Attribute>,
    pub kind: StatementKind,
    pub span: Span,
}

pub enum StatementKind {
    Let {
        mutable: bool,
        name: Name,
        ty: Option<Type>,
        value: Expr,
    },
    Assign {
        place: Expr,
        operator: Option<&'static Operator>,
        value: Expr,
    },
    Expr(Expr),
    /// An expression that ends a block, with no semicolon.
    Tail(Expr),
    If(If),
    Block(Block),
    Labelled(Name, Block),
    Loop {
        label: Option<Name>,
        head: LoopHead,
        body: Block,
    },
    Break(Option<Name>),
    Continue(Option<Name>),
    Return(Option<Expr>),
    Try {
        body: Block,
        handlers: Vec<Handler>,
        cleanup: Option<Block>,
    },
    /// It did not parse, and may have been meant to bind a name.
    Broken(Option<Name>),
}

pub struct If {
    pub attributes: Vec<Attribute>,
    pub condition: Expr,
    pub then: Block,
    pub otherwise: Option<Block>,
}

pub enum LoopHead {
    Forever,
    While(Expr),
    For { counter: Name, start: Expr, limit: Expr, step: Option<Box<Expr>> },
}

pub struct Handler {
    pub span: Span,
    pub name: Option<Name>,
    /// Absent for `catch (...)`.
    pub ty: Option<Type>,
    pub body: Block,
}

pub struct Expr {
    pub kind: ExprKind,
    pub span: Span,
}

impl Expr {
    /// Gives its outermost instruction these attributes.
    pub fn attribute(&mut self, attributes: Vec<Attribute>) {
        match &mut self.kind {
            _ if attributes.is_empty() => {}
            ExprKind::If(branch) => branch.attributes.extend(attributes),
            kind => {
                let inner =
                    Expr { kind: std::mem::replace(kind, ExprKind::Broken), span: self.span };
                *kind = ExprKind::Attributed(attributes, Box::new(inner));
            }
        }
    }
}

pub enum ExprKind {
    Name(String),
    Global(String),
    Spliced(usize),
    /// With the type of its suffix.
    Literal(Literal, Option<Type>),
    Bytes(Vec<u8>),
    Row(Row, Vec<Expr>),
    Struct(Vec<Expr>),
    /// `Pair { key: 1, next }`
    Record(Type, Vec<(Name, Expr)>),
    /// A field by its name or its number.
    Field(Box<Expr>, Name),
    Attributed(Vec<Attribute>, Box<Expr>),
    Negate(Box<Expr>),
    Not(Box<Expr>),
    /// `a[i]`, or `*a` with no index.
    Place(Box<Expr>, Option<Box<Expr>>),
    AddressOf(Box<Expr>),
    Binary(&'static Operator, Box<[Expr; 2]>),
    If(Box<If>),
    Instruction(Box<Instruction>),
    /// Its mistake has been reported.
    Broken,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Literal {
    Int(i128),
    Float(f64),
    Null,
    Zero,
    Poison,
    Undef,
}

/// The operands are sorted by kind, and keep their order within each.
pub struct Instruction {
    pub opcode: &'static Opcode,
    pub flags: Vec<Name>,
    pub ty: Option<Type>,
    /// Of a call, the callee is the first.
    pub values: Vec<Expr>,
    pub labels: Vec<Name>,
    /// Of a phi at a position: the blocks from Rust, or `None` for `_`.
    pub sources: Vec<(Span, Option<usize>)>,
    /// Of a call, one list for each argument.
    pub argument_attributes: Vec<Vec<Attribute>>,
    pub alignment: Option<u32>,
    pub is_cleanup: bool,
}

impl Instruction {
    pub fn new(opcode: &'static Opcode, flags: Vec<Name>) -> Instruction {
        Instruction {
            opcode,
            flags,
            ty: None,
            values: Vec::new(),
            labels: Vec::new(),
            sources: Vec::new(),
            argument_attributes: Vec::new(),
            alignment: None,
            is_cleanup: false,
        }
    }
}
