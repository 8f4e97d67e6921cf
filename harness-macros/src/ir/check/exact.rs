//! Labelled blocks, phis and terminators.

use std::collections::HashMap;

use proc_macro2::Span;

use super::names::Role;
use super::statements::Tail;
use super::{Checker, Value};
use crate::ir::ast::{Block, Expr, ExprKind, Instruction, Name, Statement, StatementKind};
use crate::ir::error::Error;
use crate::ir::opcodes::{Class, Form};
use crate::ir::script::{Node, node};
use crate::ir::types::Type;

/// The labelled blocks of a function, in order.
#[derive(Default)]
pub struct Labels {
    blocks: Vec<Labelled>,
    positions: HashMap<String, usize>,
    current: usize,
}

struct Labelled {
    name: String,
    slot: usize,
    /// The position of the source of each edge into it.
    predecessors: Vec<usize>,
    /// The first slot after those that it binds.
    horizon: usize,
}

/// The code of one block, and where it ends.
struct Part<'a> {
    statements: &'a [Statement],
    end: Span,
}

struct Phi<'a> {
    instruction: &'a Instruction,
    span: Span,
    slot: usize,
}

impl Checker<'_> {
    /// The last block of a sequence may stay open.
    pub(super) fn function_body(
        &mut self,
        body: &Block,
        tail: Tail,
        is_sequence: bool,
    ) -> Vec<Node> {
        let is_labelled = |it: &Statement| matches!(it.kind, StatementKind::Labelled(..));
        let Some(first) = body.statements.iter().position(is_labelled) else {
            return self.block(body, tail);
        };
        self.needs_verifier = true;
        let (scope, parts) = (self.names.begin_scope(), self.declare_blocks(body, first));
        let mut checked = Vec::new();
        for (position, part) in parts.iter().enumerate() {
            (self.body.labels.current, self.body.is_live) = (position, true);
            checked.push(self.labelled_block(part.statements));
            self.body.labels.blocks[position].horizon = self.names.count();
            let may_stay_open = is_sequence && position + 1 == parts.len();
            if self.body.is_live && !self.body.is_broken && !may_stay_open {
                let name = &self.body.labels.blocks[position].name;
                let hint = "end it with `br`, `switch`, `ret`, `invoke`, `resume` or `unreachable`";
                self.error(part.end, format!("missing terminator in block `'{name}`\n{hint}"));
            }
        }
        self.body.is_live = false;
        let blocks = checked.into_iter().enumerate().map(|(position, (phis, code))| {
            let mut statements: Vec<Node> =
                phis.iter().map(|phi| self.phi(phi, position)).collect();
            statements.extend(code);
            Node::tuple([self.body.labels.blocks[position].slot.into(), statements.into()])
        });
        let blocks: Vec<Node> = blocks.collect();
        self.names.end_scope(scope);
        vec![node!(Stmt::Blocks, blocks)]
    }

    /// What comes before the first label is a block too, called `'entry`.
    fn declare_blocks<'b>(&mut self, body: &'b Block, first: usize) -> Vec<Part<'b>> {
        let (before, labelled) = body.statements.split_at(first);
        let mut parts = Vec::new();
        if !before.is_empty() {
            let is_entry = |it: &Statement| matches!(&it.kind, StatementKind::Labelled(name, _) if name.text == "entry");
            self.declare_block(if labelled.iter().any(is_entry) { "start" } else { "entry" });
            parts.push(Part { statements: before, end: labelled[0].span });
        }
        for statement in labelled {
            match &statement.kind {
                StatementKind::Labelled(name, block) => {
                    if let Some(attribute) = statement.attributes.first() {
                        self.error(attribute.name.span, "a labelled block takes no attribute");
                    }
                    if !self.declare_block(&name.text) {
                        self.body.is_broken = true;
                        self.error(name.span, format!("there is a block `'{}` already", name.text));
                    }
                    parts.push(Part { statements: &block.statements, end: block.end });
                }
                StatementKind::Broken(_) => self.body.is_broken = true,
                _ => self.error(
                    statement.span,
                    "after a labelled block, all code is in labelled blocks",
                ),
            }
        }
        parts
    }

    /// Whether the name was free.
    fn declare_block(&mut self, name: &str) -> bool {
        let (slot, labels) = (self.names.add(name, Role::Block), &mut self.body.labels);
        labels.blocks.push(Labelled {
            name: name.to_owned(),
            slot,
            predecessors: Vec::new(),
            horizon: 0,
        });
        labels.positions.insert(name.to_owned(), labels.blocks.len() - 1).is_none()
    }

    /// Its names stay in scope. Its phis are only bound, because their inputs may come later.
    fn labelled_block<'b>(&mut self, statements: &'b [Statement]) -> (Vec<Phi<'b>>, Vec<Node>) {
        let (mut phis, mut code, mut has_ended) = (Vec::new(), Vec::new(), false);
        for statement in statements {
            match (instruction_of(statement), &statement.kind) {
                (
                    Some((instruction, span)),
                    StatementKind::Let { mutable: false, name, ty: None, value },
                ) if instruction.opcode.form == Form::Phi
                    && matches!(value.kind, ExprKind::Instruction(_))
                    && code.is_empty()
                    && statement.attributes.is_empty() =>
                {
                    let ty = instruction.ty.clone().unwrap_or(Type::Void);
                    phis.push(Phi {
                        instruction,
                        span,
                        slot: self.names.add(&name.text, Role::Value(ty)),
                    });
                }
                (instruction, _) => {
                    if has_ended {
                        self.error(statement.span, "this follows the terminator of its block");
                    }
                    has_ended = instruction.is_some_and(|(it, _)| it.opcode.form.is_terminator());
                    code.extend(self.statement(statement, Tail::Discard));
                }
            }
        }
        (phis, code)
    }

    fn phi(&mut self, Phi { instruction, span, slot }: &Phi, block: usize) -> Node {
        let (modifiers, ty) = (
            self.flags(instruction, *span).modifiers,
            instruction.ty.clone().unwrap_or(Type::Void),
        );
        if let Some((span, _)) = instruction.sources.first() {
            return self.fail(*span, "expected a label, such as `'entry`").node;
        }
        let (mut values, mut labels) = (Vec::new(), Vec::new());
        let mut unlisted: HashMap<usize, (usize, Option<&Expr>)> = HashMap::new();
        for source in &self.body.labels.blocks[block].predecessors {
            unlisted.entry(*source).or_default().0 += 1;
        }
        let (own_name, errors_before) =
            (self.body.labels.blocks[block].name.clone(), self.errors.len());
        for (label, input) in instruction.labels.iter().zip(&instruction.values) {
            let Some(source) = self.find_block(label) else { continue };
            let name = &label.text;
            match unlisted.get_mut(&source) {
                Some((edges @ 1.., listed))
                    if listed.is_none_or(|listed| is_same(listed, input)) =>
                {
                    (*edges, *listed) = (*edges - 1, Some(input));
                }
                _ if self.body.is_broken => {}
                Some(_) => {
                    self.error(label.span, format!("this phi has an input from `'{name}` already"))
                }
                None => self
                    .error(label.span, format!("`'{name}` is not a predecessor of `'{own_name}`")),
            }
            self.names.horizon = Some(self.body.labels.blocks[source].horizon);
            let value = self.constant(input);
            self.names.horizon = None;
            self.expect(&value, &ty);
            values.push(value.node);
            labels.push(Node::from(self.body.labels.blocks[source].slot));
        }
        let missing = unlisted
            .iter()
            .filter(|(_, (_, listed))| listed.is_none())
            .map(|(source, _)| *source)
            .min();
        if let Some(source) = missing.filter(|_| self.errors.len() == errors_before) {
            let name = &self.body.labels.blocks[source].name;
            self.error(
                *span,
                format!(
                    "this phi has no input from `'{name}`, which is a predecessor of `'{own_name}`"
                ),
            );
        }
        let op = node!(Op::Control, node!(Control::Phi, &ty));
        node!(Stmt::Let, *slot, node!(Expr::Op, op, modifiers, values, labels))
    }

    fn find_block(&mut self, label: &Name) -> Option<usize> {
        let positions = &self.body.labels.positions;
        let position = positions.get(&label.text).copied();
        if position.is_none() {
            self.body.is_broken = true;
            self.errors.push(unknown_label(label, positions.keys().map(String::as_str)));
        }
        position
    }

    /// The slots of an instruction's labels. Records its edges, and whether it ends the block.
    pub(super) fn targets(&mut self, instruction: &Instruction, span: Span) -> Vec<Node> {
        let (opcode, form) = (instruction.opcode.name, instruction.opcode.form);
        let is_exact = !instruction.labels.is_empty() && form != Form::BlockAddress
            || matches!(form, Form::Resume | Form::LandingPad);
        if self.body.is_insertion && (form.is_terminator() || is_exact) {
            self.refuse_in_insertion(span, opcode, "");
            return Vec::new();
        }
        if is_exact && self.is_in_try() {
            self.error(span, format!("`{opcode}` cannot stand inside `try`, whose handlers and cleanups it would skip"));
        }
        self.body.is_live &= !form.is_terminator();
        let mut slots = Vec::new();
        for label in &instruction.labels {
            let Some(position) = self.find_block(label) else { continue };
            if position == 0 {
                self.error(
                    label.span,
                    format!("`'{}` is the entry block, to which nothing can branch", label.text),
                );
            }
            let Labels { blocks, current, .. } = &mut self.body.labels;
            blocks[position].predecessors.extend(is_exact.then_some(*current));
            slots.push(blocks[position].slot.into());
        }
        slots
    }

    /// The script's opcode for a terminator or the like, and the type of the result.
    pub(super) fn control(
        &mut self,
        instruction: &Instruction,
        written: &Type,
        values: &[Value],
        span: Span,
    ) -> (Node, Type) {
        let op = match (instruction.opcode.form, values) {
            (Form::Br, condition) => {
                condition.iter().for_each(|condition| self.expect(condition, &Type::BOOL));
                node!(Control::Br)
            }
            (Form::Switch, [subject, cases @ ..]) => {
                self.require(subject, Class::Int);
                cases.iter().for_each(|case| self.expect(case, &subject.ty));
                node!(Control::Switch)
            }
            (Form::IndirectBr, [address]) => {
                self.require(address, Class::Pointer);
                node!(Control::IndirectBr)
            }
            (Form::BlockAddress, _) => return (node!(Control::BlockAddress), Type::PTR),
            (Form::Ret, value) => {
                self.check_return(value.first(), span);
                node!(Control::Ret)
            }
            (Form::LandingPad, _) => {
                self.needs_verifier = true;
                return (
                    node!(Control::LandingPad, written, instruction.is_cleanup),
                    written.clone(),
                );
            }
            (Form::Resume, _) => {
                self.needs_verifier = true;
                node!(Control::Resume)
            }
            (Form::Throw | Form::Rethrow, thrown) => {
                thrown.iter().for_each(|value| self.require(value, Class::Throwable));
                node!(Control::Throw)
            }
            _ => node!(Control::Unreachable),
        };
        (op, Type::Void)
    }
}

pub fn unknown_label<'a>(label: &Name, known: impl Iterator<Item = &'a str>) -> Error {
    let known: Vec<String> = known.map(|name| format!("'{name}")).collect();
    let wanted = format!("'{}", label.text);
    Error::new(label.span, format!("unknown label `{wanted}`"))
        .suggesting(&wanted, known.iter().map(String::as_str))
}

pub fn instruction_of(statement: &Statement) -> Option<(&Instruction, Span)> {
    match &statement.kind {
        StatementKind::Let { value: expr, .. }
        | StatementKind::Expr(expr)
        | StatementKind::Tail(expr) => instruction_in(expr),
        _ => None,
    }
}

fn instruction_in(expr: &Expr) -> Option<(&Instruction, Span)> {
    match &expr.kind {
        ExprKind::Instruction(instruction) => Some((instruction, expr.span)),
        ExprKind::Attributed(_, inner) => instruction_in(inner),
        _ => None,
    }
}

/// As LLVM's text does, a phi may repeat its input for each edge from one block.
fn is_same(left: &Expr, right: &Expr) -> bool {
    match (&left.kind, &right.kind) {
        (ExprKind::Name(left), ExprKind::Name(right))
        | (ExprKind::Global(left), ExprKind::Global(right)) => left == right,
        (ExprKind::Literal(left, _), ExprKind::Literal(right, _)) => left == right,
        _ => false,
    }
}
