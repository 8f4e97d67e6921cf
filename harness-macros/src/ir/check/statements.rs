//! Blocks, bindings, assignments and returns.

use proc_macro2::Span;

use super::attributes::Site;
use super::exact::instruction_of;
use super::memory::Place;
use super::names::Role;
use super::structure::Enclosing;
use super::{Checker, Value};
use crate::ir::ast::{Block, Expr, ExprKind, Name, Statement, StatementKind};
use crate::ir::opcodes::{Form, Operator};
use crate::ir::script::{Node, node};
use crate::ir::types::Type;

/// What becomes of the expression that ends a block.
#[derive(Clone, Copy)]
pub enum Tail<'a> {
    Discard,
    Return,
    Assign(usize, &'a Type),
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
        self.attributes(&statement.attributes, Site::Statement);
        let span = statement.span;
        let nodes = match &statement.kind {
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
                self.assignment(place, *operator, value)
            }
            StatementKind::Expr(expr) => vec![node!(Stmt::Do, self.expr(expr).node)],
            StatementKind::Tail(expr) => vec![self.tail(expr, tail)],
            StatementKind::If(branch) => vec![self.if_else(branch, tail)],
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
                vec![self.any_loop(label.as_ref(), head, body)]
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
        self.with_default_flags(&statement.attributes, nodes)
    }

    fn binding(&mut self, mutable: bool, name: &Name, ty: Option<&Type>, expr: &Expr) -> Node {
        let mut value = match &expr.kind {
            ExprKind::If(branch) if !mutable => self.if_value(branch, &name.text, expr.span),
            _ if mutable || ty.is_some() => self.operand(expr),
            _ => self.expr(expr),
        };
        if let Some(ty) = ty {
            self.expect(&value, ty);
            value.node = node!(Expr::Typed, Node::Reference(Box::new(value.node)), ty);
            value.ty = ty.clone();
        }
        if mutable {
            node!(Stmt::LetMut, self.names.add(&name.text, Role::Variable(value.ty)), value.node)
        } else {
            node!(Stmt::Let, self.names.add(&name.text, Role::Value(value.ty)), value.node)
        }
    }

    fn assignment(&mut self, target: &Expr, operator: Option<&Operator>, expr: &Expr) -> Vec<Node> {
        let ExprKind::Name(name) = &target.kind else { return self.store(target, operator, expr) };
        let (before, names_before) = (self.operand(target), self.names.count());
        let (mut value, mut statements) = (self.operand(expr), Vec::new());
        // The right side has a block, which may assign to the variable before that is read.
        if operator.is_some() && self.names.count() > names_before {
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
        statements.push(node!(Stmt::Assign, slot, self.assigned(before, operator, value, expr)));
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

    /// As in Rust and C++, the right side comes first, and the address is computed once.
    fn store(&mut self, target: &Expr, operator: Option<&Operator>, expr: &Expr) -> Vec<Node> {
        let (mut value, mut place) = (self.operand(expr), self.place(target));
        let mut statements = Vec::new();
        if operator.is_some() {
            statements
                .extend([&mut value.node, &mut place.address].map(|it| self.evaluate_first(it)));
        }
        let before =
            Place { address: place.address.clone(), ty: place.ty.clone(), ..place }.loaded();
        let stored = Node::Reference(Box::new(self.assigned(before, operator, value, expr)));
        let store = node!(Op::Memory, node!(Memory::Store));
        statements.push(node!(
            Stmt::Do,
            Node::op(store, [node!(Expr::Typed, stored, &place.ty), place.address])
        ));
        statements
    }

    fn tail(&mut self, expr: &Expr, tail: Tail) -> Node {
        let value = self.expr(expr);
        match tail {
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
