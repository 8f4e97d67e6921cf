//! What the checker hands to the renderer.

use std::fmt;

use super::types::Type;

pub struct Script {
    pub names: Vec<String>,
    pub items: Vec<Node>,
    pub needs_verifier: bool,
    /// The type that was inferred for each type variable, if any.
    pub inferred: Vec<Option<Type>>,
    pub fields: Vec<Field>,
}

/// A value of one of the types in `ir_harness`'s `emit::script`.
#[derive(Clone)]
pub enum Node {
    Word(&'static str),
    Code(String),
    Number(usize),
    Type(Type),
    /// A tuple variant, or with an empty name a tuple.
    Apply(&'static str, Vec<Node>),
    Record(&'static str, Vec<(&'static str, Node)>),
    List(Vec<Node>),
}

/// A string of the script. It starts with its length, so that nothing in it needs an escape.
pub struct Text<'a>(pub &'a str);

impl fmt::Display for Text<'_> {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        write!(formatter, "\"{}\"{}", self.0.len(), self.0)
    }
}

/// `node!(Stmt::Let, a, b)` is the node for `Stmt::Let(a, b)`.
macro_rules! node {
    ($name:path $(, $part:expr)+ $(,)?) => {
        $crate::ir::script::Node::Apply(stringify!($name), vec![$($part.into()),+])
    };
    ($name:path) => {
        $crate::ir::script::Node::Word(stringify!($name))
    };
}
pub(super) use node;

impl Node {
    pub fn tuple<const N: usize>(parts: [Node; N]) -> Node {
        Node::Apply("", parts.into())
    }

    pub fn text(text: &str) -> Node {
        Node::Code(Text(text).to_string())
    }

    /// An instruction with no flag and no label.
    pub fn op<const N: usize>(op: Node, values: [Node; N]) -> Node {
        node!(Expr::Op, op, Vec::new(), Vec::from(values), Vec::new())
    }

    /// Of an instruction: the last word of its opcode, such as `Load`, how many labels it has, and its modifiers.
    pub fn as_instruction(&mut self) -> Option<(&'static str, usize, &mut Vec<Node>)> {
        let ("Op", Node::Apply(_, parts)) = (self.variant()?, self) else { return None };
        let [op, Node::List(modifiers), _, Node::List(labels)] = &mut parts[..] else {
            return None;
        };
        let op = match (op.variant()?, &*op) {
            ("Memory" | "Control", Node::Apply(_, inner)) => inner[0].variant()?,
            (variant, _) => variant,
        };
        Some((op, labels.len(), modifiers))
    }

    fn variant(&self) -> Option<&'static str> {
        let (Node::Word(path) | Node::Apply(path, _)) = self else { return None };
        path.rsplit([':', ' ']).next()
    }
}

impl From<usize> for Node {
    fn from(number: usize) -> Node {
        Node::Number(number)
    }
}

impl From<bool> for Node {
    fn from(flag: bool) -> Node {
        Node::Word(if flag { "true" } else { "false" })
    }
}

impl From<&Type> for Node {
    fn from(ty: &Type) -> Node {
        Node::Type(ty.clone())
    }
}

impl From<Vec<Node>> for Node {
    fn from(items: Vec<Node>) -> Node {
        Node::List(items)
    }
}

impl<T: Into<Node>> From<Option<T>> for Node {
    fn from(option: Option<T>) -> Node {
        option.map_or(node!(None), |it| node!(Some, it))
    }
}

/// A field of what `ir!` returns.
pub struct Field {
    pub name: String,
    pub slot: usize,
    pub kind: FieldKind,
}

pub enum FieldKind {
    /// The name of its type in `handles`.
    Handle(&'static str),
    Loop(Vec<Field>),
}
