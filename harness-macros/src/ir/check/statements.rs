//! Blocks, bindings, assignments and returns.

use proc_macro2::Span;

use super::attributes::Site;
use super::exact::instruction_of;
use super::memory::{Location, Place};
use super::metadata::{Subject, Target, suits};
use super::names::Role;
use super::structure::Enclosing;
use super::{Checker, Value};
use crate::ir::ast::{Attribute, Block, Expr, ExprKind, Name, Statement, StatementKind};
use crate::ir::opcodes::{Form, Operator};
use crate::ir::script::{Node, node};
use crate::ir::types::Type;

/// What becomes of the expression that ends a block.
#[derive(Clone, Copy)]
pub enum Tail<'a> {
    Discard,
    Return,
    Assign(usize, &'a Type),
    /// The slot is bound to it, even if it is an instruction with no result.
    Bind(usize),
}

impl Checker<'_> {
    pub(super) fn block(&mut self, block: &Block, tail: Tail) -> Vec<Node> {
        let (scope, mut nodes) = (self.names.begin_scope(), Vec::new());
        for (position, statement) in block.statements.iter().enumerate() {
            let is_last = position + 1 == block.statements.len();
            nodes.extend(self.statement(statement, if is_last { tail } else { Tail::Discard }));
        }
        self.names.end_scope(scope);
        let passes_tail_on = block.statements.last().is_some_and(|last| match &last.kind {
            StatementKind::If(branch) => branch.otherwise.is_some(),
            kind => matches!(
                kind,
                StatementKind::Tail(_) | StatementKind::Block(_) | StatementKind::Try { .. }
            ),
        });
        if matches!(tail, Tail::Assign(..))
            && !passes_tail_on
            && self.body.is_live
            && !self.body.is_broken
        {
            self.error(block.end, "this branch must end in a value, with no semicolon");
        }
        nodes
    }

    pub(super) fn statement(&mut self, statement: &Statement, tail: Tail) -> Vec<Node> {
        let Statement { attributes, kind, span } = statement;
        let span = *span;
        match kind {
            StatementKind::Assign { .. } | StatementKind::Broken(_) => {}
            StatementKind::Loop { .. } => self.refuse_in_insertion(span, "loop", ""),
            _ => _ = self.attributes(attributes, Site::Statement),
        }
        match kind {
            StatementKind::Return(_) => self.refuse_in_insertion(span, "return", ""),
            StatementKind::Try { .. } => self.refuse_in_insertion(span, "try", ""),
            _ => {}
        }
        let nodes = match kind {
            StatementKind::Let { mutable, name, ty, value } => {
                if self.is_in_try()
                    && instruction_of(statement).is_some_and(|it| it.0.opcode.form == Form::Ret)
                {
                    self.error(
                        name.span,
                        "a `ret` inside `try` is shared with other ways out, and has no name",
                    );
                }
                vec![self.binding(*mutable, name, ty.as_ref(), value)]
            }
            StatementKind::Assign { place, operator, value } => {
                self.assignment(attributes, place, *operator, value)
            }
            StatementKind::Expr(expr) => vec![node!(Stmt::Do, self.expr(expr).node)],
            StatementKind::Tail(expr) => vec![self.tail(expr, tail)],
            StatementKind::If(branch) => vec![self.if_else(branch, tail, span)],
            StatementKind::Block(block) => self.block(block, tail),
            StatementKind::Labelled(label, _) => {
                self.body.is_broken = true;
                self.error(
                    label.span,
                    "a labelled block stands directly in a function or a sequence",
                );
                Vec::new()
            }
            StatementKind::Loop { label, head, body } => {
                vec![self.any_loop(attributes, label.as_ref(), head, body)]
            }
            StatementKind::Break(label) => {
                vec![node!(Stmt::Break, self.jump("break", label.as_ref(), span))]
            }
            StatementKind::Continue(label) => {
                vec![node!(Stmt::Continue, self.jump("continue", label.as_ref(), span))]
            }
            StatementKind::Return(value) => {
                let value = value.as_ref().map(|value| self.operand(value));
                vec![self.return_statement(value, span)]
            }
            StatementKind::Try { body, handlers, cleanup } => {
                self.try_catch(body, handlers, cleanup.as_ref(), tail)
            }
            StatementKind::Broken(name) => {
                self.body.is_broken = true;
                let ty = self.types.known_at_run_time();
                self.names.add(name.as_ref().map_or("", |name| &name.text), Role::Variable(ty));
                Vec::new()
            }
        };
        self.with_defaults(attributes, nodes)
    }

    fn binding(&mut self, mutable: bool, name: &Name, ty: Option<&Type>, expr: &Expr) -> Node {
        let mut value = match &expr.kind {
            ExprKind::If(branch) if !mutable => self.if_value(branch, &name.text, expr.span),
            _ if mutable || ty.is_some() => self.operand(expr),
            _ => self.expr(expr),
        };
        if let Some(ty) = ty {
            self.expect(&value, ty);
            value.node = node!(Expr::Typed, value.node, ty);
            value.ty = ty.clone();
        }
        if mutable {
            node!(Stmt::LetMut, self.names.add(&name.text, Role::Variable(value.ty)), value.node)
        } else {
            node!(Stmt::Let, self.names.add(&name.text, Role::Value(value.ty)), value.node)
        }
    }

    /// As in Rust and C++, the right side comes first.
    fn assignment(
        &mut self,
        attributes: &[Attribute],
        target: &Expr,
        operator: Option<&Operator>,
        expr: &Expr,
    ) -> Vec<Node> {
        let (names_before, mut value) = (self.names.count(), self.operand(expr));
        let has_block = self.names.count() > names_before;
        let (mut root, mut path) = (target, Vec::new());
        while let ExprKind::Field(whole, field) = &root.kind {
            path.insert(0, Node::text(&field.text));
            root = whole;
        }
        let (before, name) = match (self.locate(target), &root.kind) {
            (Location::Value(before), ExprKind::Name(name)) => (before, name),
            (location, _) => {
                let place = self.in_memory(location);
                return self.store(attributes, place, operator, value, expr);
            }
        };
        self.attributes(attributes, Site::Statement);
        let mut statements = Vec::new();
        // The block may assign to the variable before that is read.
        if has_block && (operator.is_some() || !path.is_empty()) {
            statements.push(self.evaluate_first(&mut value.node));
        }
        let Some((slot, role)) = self.names.find(name) else { return Vec::new() };
        if !role.is_mutable() {
            self.error(
                target.span,
                format!(
                    "`{name}` cannot be assigned to\nonly a `let mut` or a `mut` parameter can"
                ),
            );
        }
        let mut value = self.assigned(before, operator, value, expr);
        if !path.is_empty() {
            value = Node::op(node!(Op::InsertField, path), [node!(Expr::Local, slot), value]);
        }
        statements.push(node!(Stmt::Assign, slot, value));
        statements
    }

    /// Moves an expression to a statement of its own, and leaves its name in its place.
    fn evaluate_first(&mut self, node: &mut Node) -> Node {
        let slot = self.names.add("", Role::Temporary);
        node!(Stmt::Let, slot, std::mem::replace(node, node!(Expr::Local, slot)))
    }

    fn assigned(
        &mut self,
        before: Value,
        operator: Option<&Operator>,
        value: Value,
        expr: &Expr,
    ) -> Node {
        let Some(operator) = operator else {
            self.expect(&value, &before.ty);
            return value.node;
        };
        if operator.is_signed() {
            self.require_signed(expr, &before.ty);
        }
        let span = before.span;
        self.operation(operator, before, value, span).node
    }

    /// The address is computed once. Where there is a load too, each access gets the metadata that suits it.
    fn store(
        &mut self,
        attributes: &[Attribute],
        mut place: Place,
        operator: Option<&Operator>,
        mut value: Value,
        expr: &Expr,
    ) -> Vec<Node> {
        let own = || attributes.iter().filter(|it| !it.is_default());
        let on_load = |attribute: &&Attribute| operator.is_some() && suits(attribute, Target::Load);
        let on_store =
            |attribute: &&Attribute| !on_load(attribute) || suits(attribute, Target::Store);
        let errors_before = self.errors.len();
        let of_store =
            self.modifiers(own().filter(on_store), &Subject::new(Target::Store, place.ty.clone()));
        let is_sound = self.errors.len() == errors_before;
        let of_load = self.modifiers(
            own().filter(on_load).filter(|_| is_sound),
            &Subject::new(Target::Load, place.ty.clone()),
        );
        let mut statements = Vec::new();
        if operator.is_some() {
            statements
                .extend([&mut value.node, &mut place.address].map(|it| self.evaluate_first(it)));
        }
        let before =
            Place { address: place.address.clone(), ty: place.ty.clone(), ..place }.loaded(of_load);
        let stored = self.assigned(before, operator, value, expr);
        let store = node!(Op::Memory, node!(Memory::Store));
        let values = vec![node!(Expr::Typed, stored, &place.ty), place.address];
        statements.push(node!(Stmt::Do, node!(Expr::Op, store, of_store, values, Vec::new())));
        statements
    }

    fn tail(&mut self, expr: &Expr, tail: Tail) -> Node {
        let value = self.expr(expr);
        match tail {
            Tail::Bind(slot) => node!(Stmt::Let, slot, value.node),
            _ if value.ty == Type::Void && !self.body.is_live => node!(Stmt::Do, value.node),
            Tail::Discard => node!(Stmt::Do, value.node),
            _ if value.ty == Type::Void => {
                self.body.is_broken = true;
                self.fail(value.span, "type mismatch: expected a value, but this has no result")
                    .node
            }
            Tail::Return => self.return_statement(Some(value), expr.span),
            Tail::Assign(slot, ty) => {
                self.expect(&value, ty);
                node!(Stmt::Assign, slot, value.node)
            }
        }
    }

    fn return_statement(&mut self, value: Option<Value>, span: Span) -> Node {
        self.check_return(value.as_ref(), span);
        self.body.is_live = false;
        let values: Vec<Node> = value.into_iter().map(|value| value.node).collect();
        node!(
            Stmt::Do,
            node!(
                Expr::Op,
                node!(Op::Control, node!(Control::Ret)),
                Vec::new(),
                values,
                Vec::new()
            )
        )
    }

    pub(super) fn check_return(&mut self, value: Option<&Value>, span: Span) {
        if self.body.enclosing.iter().any(|it| matches!(it, Enclosing::CleanupCode)) {
            self.error(span, "a cleanup cannot return");
        }
        match (value, self.body.result.clone()) {
            (None, Type::Void) => {}
            (None, result) => {
                self.error(span, format!("type mismatch: expected a `{result}` to return"))
            }
            (Some(value), Type::Void) => {
                self.error(value.span, "type mismatch: there is no result to return here")
            }
            (Some(value), result) => self.expect(value, &result),
        }
    }
}
