//! Metadata: what each kind may stand on, and the node that its operands make.

use proc_macro2::Span;

use super::{Checker, Value};
use crate::ir::ast::{Attribute, Expr, ExprKind, Literal, Metadata, MetadataOperand, Name};
use crate::ir::error::{Error, counted};
use crate::ir::opcodes::Class;
use crate::ir::script::{Node, node};
use crate::ir::types::Type;

#[derive(Clone, Copy, PartialEq)]
pub enum Target {
    Load,
    Store,
    Atomic,
    Call,
    Select,
    /// An `if`.
    Branch,
    /// A `br`, `switch` or `indirectbr`.
    Jump,
    Loop,
    Other,
    Global,
}

/// What metadata or an attribute stands on.
pub struct Subject {
    pub target: Target,
    pub ty: Type,
    /// How many ways it can go.
    outcomes: Option<usize>,
}

impl Subject {
    pub fn new(target: Target, ty: Type) -> Subject {
        Subject { target, ty, outcomes: None }
    }

    pub fn branch(target: Target, outcomes: usize) -> Subject {
        Subject { target, ty: Type::Void, outcomes: Some(outcomes) }
    }
}

/// What a kind takes between its parentheses.
#[derive(Clone, Copy, PartialEq)]
enum Operands {
    None,
    /// None, on a pointer.
    NonNull,
    /// None, and the node holds a 1.
    One,
    Bytes,
    Accuracy,
    Ranges,
    Weights,
    TypePath,
    Scopes,
    Groups,
    Hints,
    Any,
}

/// With how a message lists them.
type Targets = (&'static [Target], &'static str);

const KINDS: [(&str, Targets, Operands); 28] = {
    use Target::{Atomic, Branch, Call, Global, Jump, Load, Loop, Other, Select, Store};
    const LOAD: Targets = (&[Load], "a load");
    const PLAIN: Targets = (&[Load, Store], "a load or a store");
    const ACCESS: Targets = (&[Load, Store, Atomic, Call], "an access to memory or a call");
    const CALL: Targets = (&[Call], "a call");
    const CHOICE: Targets = (&[Branch, Jump, Select], "an `if`, a branch or a `select`");
    const GLOBAL: Targets = (&[Global], "a function or a static");
    const ANY: Targets =
        (&[Load, Store, Atomic, Call, Select, Branch, Jump, Other], "an instruction");
    [
        ("absolute_symbol", GLOBAL, Operands::Any),
        ("alias.scope", ACCESS, Operands::Scopes),
        ("align", LOAD, Operands::Bytes),
        ("annotation", ANY, Operands::Any),
        ("associated", GLOBAL, Operands::Any),
        ("callback", GLOBAL, Operands::Any),
        ("callees", CALL, Operands::Any),
        ("dereferenceable", LOAD, Operands::Bytes),
        ("dereferenceable_or_null", LOAD, Operands::Bytes),
        ("fpmath", ANY, Operands::Accuracy),
        ("invariant.group", PLAIN, Operands::None),
        ("invariant.load", LOAD, Operands::None),
        ("llvm.access.group", ACCESS, Operands::Groups),
        ("llvm.loop", (&[Loop, Jump], "a loop, or the branch at its end"), Operands::Hints),
        ("make.implicit", CHOICE, Operands::None),
        ("mmra", ANY, Operands::Any),
        ("noalias", ACCESS, Operands::Scopes),
        ("noalias.addrspace", ACCESS, Operands::Any),
        ("nonnull", LOAD, Operands::NonNull),
        ("nontemporal", PLAIN, Operands::One),
        ("nosanitize", ANY, Operands::None),
        ("noundef", LOAD, Operands::None),
        (
            "prof",
            (
                &[Branch, Jump, Select, Call, Global],
                "an `if`, a branch, a `select`, a call or a function",
            ),
            Operands::Weights,
        ),
        ("range", (&[Load, Call], "a load or a call"), Operands::Ranges),
        ("tbaa", ACCESS, Operands::TypePath),
        ("tbaa.struct", CALL, Operands::Any),
        ("type", GLOBAL, Operands::Any),
        ("unpredictable", CHOICE, Operands::None),
    ]
};

pub fn is_kind_of_metadata(name: &str) -> bool {
    KINDS.iter().any(|(kind, ..)| *kind == name)
}

/// Whether it is metadata that may stand on the target.
pub fn suits(attribute: &Attribute, target: Target) -> bool {
    let kind = KINDS.iter().find(|(kind, ..)| *kind == attribute.name.text);
    attribute.is_metadata() && kind.is_none_or(|(_, (targets, _), _)| targets.contains(&target))
}

impl Checker<'_> {
    pub(super) fn attributed(&mut self, attributes: &[Attribute], expr: &Expr) -> Value {
        let (errors_before, mut value) = (self.errors.len(), self.expr(expr));
        let Some((op, labels, modifiers)) = value.node.as_instruction() else {
            if self.errors.len() == errors_before && !matches!(expr.kind, ExprKind::Broken) {
                self.error(attributes[0].name.span, "this stands on no instruction");
            }
            return value;
        };
        let (target, outcomes) = match op {
            "Load" => (Target::Load, None),
            "Store" => (Target::Store, None),
            "CmpXchg" | "AtomicRmw" => (Target::Atomic, None),
            "Call" | "CallAs" | "Proxy" | "Keep" => (Target::Call, None),
            "Select" => (Target::Select, Some(2)),
            "Br" | "Switch" | "IndirectBr" => (Target::Jump, Some(labels)),
            "BlockAddress" | "Throw" => {
                return self.fail(attributes[0].name.span, "this stands on no single instruction");
            }
            _ => (Target::Other, None),
        };
        modifiers.extend(
            self.modifiers(attributes, &Subject { target, ty: value.ty.clone(), outcomes }),
        );
        value
    }

    /// The kind and its node.
    pub(super) fn attachment(
        &mut self,
        name: &Name,
        metadata: &Metadata,
        subject: &Subject,
    ) -> Option<Node> {
        let (kind, span) = (name.text.as_str(), name.span);
        let node = match KINDS.iter().find(|(known, ..)| *known == kind) {
            Some((_, (targets, listed), _)) if !targets.contains(&subject.target) => {
                let hint = match subject.target {
                    Target::Call if is_also_an_attribute(kind) => format!("\nfor the attribute, write `{kind}` with no `!`"),
                    Target::Other => "\nit speaks of the outermost instruction: for an inner one, put it inside parentheses".to_owned(),
                    _ => String::new(),
                };
                self.error(span, format!("`!{kind}` goes on {listed}{hint}"));
                return None;
            }
            _ if metadata.is_verbatim => self.tuple(&metadata.operands),
            Some((_, _, shape)) => self.node_of_kind(name, *shape, &metadata.operands, subject)?,
            None => {
                let error = Error::new(span, format!("unknown kind of metadata `!{kind}`"));
                let mut error = error.suggesting(kind, KINDS.map(|(known, ..)| known));
                if !error.is_suggestion() {
                    error.message += &format!("\nfor a kind of your own, write `!\"{kind}\"`");
                }
                self.errors.push(error);
                return None;
            }
        };
        Some(Node::tuple([Node::text(kind), node]))
    }

    fn node_of_kind(
        &mut self,
        name: &Name,
        shape: Operands,
        operands: &[MetadataOperand],
        subject: &Subject,
    ) -> Option<Node> {
        let (kind, span) = (name.text.as_str(), name.span);
        let starts_with_string = matches!(operands.first(), Some(MetadataOperand::String(_)));
        let parts = match (shape, operands.len()) {
            (Operands::None, 0) => Vec::new(),
            (Operands::NonNull, 0) => {
                self.require_type(&subject.ty, span, Class::Pointer);
                Vec::new()
            }
            (Operands::One, 0) => {
                vec![Node::Word("Metadata::Constant(Expr::Int(1, Type::Int(32)))")]
            }
            (Operands::One, 1) => self.numbers(operands, &Type::Int(32)),
            (Operands::Bytes, 1) => {
                self.require_type(&subject.ty, span, Class::Pointer);
                if kind == "align"
                    && literal(&operands[0]).is_some_and(|bytes| bytes.count_ones() != 1)
                {
                    self.error(operands[0].span(), "an alignment is a power of two");
                }
                self.numbers(operands, &Type::Int(64))
            }
            (Operands::Accuracy, 1) => {
                self.require_type(&subject.ty, span, Class::Floats);
                self.numbers(operands, &Type::Float(32))
            }
            (Operands::Ranges, count) if count > 0 && count % 2 == 0 => {
                self.ranges(operands, &subject.ty, span)
            }
            (Operands::Weights, 1..) if !starts_with_string => {
                self.weights(operands, subject, span)
            }
            (Operands::TypePath, 0) if subject.target != Target::Call => {
                return Some(node!(Metadata::Tbaa, Vec::new()));
            }
            (Operands::TypePath, 1..) => {
                return Some(node!(Metadata::Tbaa, self.strings(operands, "int")));
            }
            (Operands::Scopes, 1..) => self
                .strings(operands, "a")
                .into_iter()
                .map(|it| node!(Metadata::Scope, it))
                .collect(),
            (Operands::Groups, 1) => return self.groups(operands).pop(),
            (Operands::Groups, 2..) => self.groups(operands),
            (Operands::Hints, _) => return Some(node!(Metadata::Loop, self.hints(operands))),
            (Operands::Any, _) | (Operands::Weights, 1..) => return Some(self.tuple(operands)),
            _ => {
                self.error(
                    span,
                    format!("wrong operands for `!{kind}`\nwrite `!{kind}{}`", shape.example()),
                );
                return None;
            }
        };
        Some(node!(Metadata::Tuple, parts))
    }

    fn ranges(&mut self, operands: &[MetadataOperand], ty: &Type, span: Span) -> Vec<Node> {
        for pair in operands
            .chunks(2)
            .filter(|it| literal(&it[0]).is_some() && literal(&it[0]) == literal(&it[1]))
        {
            self.error(pair[1].span(), "a range leaves out its end, so this one is empty");
        }
        self.require_type(ty, span, Class::Ints);
        let lane = match self.types.head(ty).lane() {
            int @ Type::Int(_) => int.clone(),
            _ => self.types.known_at_run_time(),
        };
        self.numbers(operands, &lane)
    }

    fn weights(
        &mut self,
        operands: &[MetadataOperand],
        subject: &Subject,
        span: Span,
    ) -> Vec<Node> {
        if let Some(outcomes) = subject.outcomes.filter(|it| *it != operands.len()) {
            self.error(
                span,
                format!(
                    "this needs {}, one for each way that it can go",
                    counted(outcomes, "weight")
                ),
            );
        }
        let (label, bits) = if subject.target == Target::Global {
            ("function_entry_count", 64)
        } else {
            ("branch_weights", 32)
        };
        [vec![node!(Metadata::String, Node::text(label))], self.numbers(operands, &Type::Int(bits))]
            .concat()
    }

    pub(super) fn groups(&mut self, operands: &[MetadataOperand]) -> Vec<Node> {
        self.strings(operands, "body")
            .into_iter()
            .map(|it| node!(Metadata::AccessGroup, it))
            .collect()
    }

    fn strings(&mut self, operands: &[MetadataOperand], example: &str) -> Vec<Node> {
        let string = |operand: &MetadataOperand| match operand {
            MetadataOperand::String(name) => Node::text(&name.text),
            other => {
                self.fail(
                    other.span(),
                    format!("expected a name in quotes, such as `\"{example}\"`"),
                )
                .node
            }
        };
        operands.iter().map(string).collect()
    }

    pub(super) fn numbers(&mut self, operands: &[MetadataOperand], ty: &Type) -> Vec<Node> {
        let number = |operand: &MetadataOperand| match operand {
            MetadataOperand::Constant(expr) => {
                let value = self.constant(expr);
                self.expect(&value, ty);
                node!(Metadata::Constant, value.node)
            }
            other => self.fail(other.span(), "expected a number").node,
        };
        operands.iter().map(number).collect()
    }

    fn tuple(&mut self, operands: &[MetadataOperand]) -> Node {
        node!(Metadata::Tuple, operands.iter().map(|it| self.verbatim(it)).collect::<Vec<_>>())
    }

    pub(super) fn verbatim(&mut self, operand: &MetadataOperand) -> Node {
        match operand {
            MetadataOperand::String(name) => node!(Metadata::String, Node::text(&name.text)),
            MetadataOperand::Constant(expr) => node!(Metadata::Constant, self.constant(expr).node),
            MetadataOperand::Tuple(_, operands) => self.tuple(operands),
            MetadataOperand::Hint(name, operands) => self.hint(name, operands),
        }
    }
}

impl Operands {
    fn example(self) -> &'static str {
        match self {
            Operands::None
            | Operands::NonNull
            | Operands::One
            | Operands::Hints
            | Operands::Any => "",
            Operands::Bytes => "(8)",
            Operands::Accuracy => "(2.5)",
            Operands::Ranges => "(0..10)",
            Operands::Weights => "(1, 99)",
            Operands::TypePath => "(\"int\")",
            Operands::Scopes | Operands::Groups => "(\"name\")",
        }
    }
}

fn is_also_an_attribute(kind: &str) -> bool {
    matches!(kind, "align" | "dereferenceable" | "dereferenceable_or_null" | "nonnull" | "noundef")
}

fn literal(operand: &MetadataOperand) -> Option<i128> {
    match operand {
        MetadataOperand::Constant(Expr {
            kind: ExprKind::Literal(Literal::Int(number), _),
            ..
        }) => Some(*number),
        _ => None,
    }
}
