//! `if`, loops and `try`, and which code they let control reach.

use proc_macro2::Span;

use super::Checker;
use super::exact::unknown_label;
use super::inference::Fallback;
use super::metadata::{Subject, Target};
use super::names::Role;
use super::statements::Tail;
use crate::ir::ast::{Attribute, Block, Expr, ExprKind, Handler, If, Literal, LoopHead, Name};
use crate::ir::opcodes::Class;
use crate::ir::script::{Node, node};
use crate::ir::types::Type;

pub enum Enclosing {
    Loop {
        slot: usize,
        label: Option<String>,
        is_left: bool,
    },
    /// The body or a handler.
    Try,
    CleanupCode,
}

impl Checker<'_> {
    pub(super) fn if_else(&mut self, branch: &If, tail: Tail, span: Span) -> Node {
        self.refuse_in_insertion(span, "if", "write `select(c, a, b)`");
        let modifiers = self.modifiers(&branch.attributes, &Subject::branch(Target::Branch, 2));
        let condition = self.operand_of(&branch.condition, &Type::BOOL);
        let was_live = self.body.is_live;
        let then = self.block(&branch.then, tail);
        let then_ends = std::mem::replace(&mut self.body.is_live, was_live);
        let otherwise = branch.otherwise.as_ref().map(|block| self.block(block, tail));
        self.body.is_live |= then_ends;
        node!(Stmt::If, condition, then, otherwise, modifiers)
    }

    pub(super) fn any_loop(
        &mut self,
        attributes: &[Attribute],
        label: Option<&Name>,
        head: &LoopHead,
        body: &Block,
    ) -> Node {
        let own = attributes.iter().filter(|it| !it.is_default());
        let modifiers = self.modifiers(own, &Subject::new(Target::Loop, Type::Void));
        let scope = self.names.begin_scope();
        let label = label.map(|label| label.text.clone());
        let slot = self.names.add(label.as_deref().unwrap_or_default(), Role::Loop(0));
        let (kind, mut parts) = match head {
            LoopHead::Forever => ("Stmt::Loop", vec![slot.into(), node!(None)]),
            LoopHead::While(condition) => (
                "Stmt::Loop",
                vec![slot.into(), Some(self.operand_of(condition, &Type::BOOL)).into()],
            ),
            LoopHead::For { counter, start, limit, step } => {
                let (range, ty) = self.range(start, limit, step.as_deref());
                (
                    "Stmt::For",
                    vec![
                        slot.into(),
                        self.names.add(&counter.text, Role::Counter(ty)).into(),
                        range,
                    ],
                )
            }
        };
        let is_left = self.body.is_live && !matches!(head, LoopHead::Forever);
        self.body.enclosing.push(Enclosing::Loop { slot, label, is_left });
        parts.extend([self.block(body, Tail::Discard).into(), modifiers.into()]);
        self.body.is_live =
            matches!(self.body.enclosing.pop(), Some(Enclosing::Loop { is_left: true, .. }));
        self.names.end_loop(slot);
        self.names.end_scope(scope);
        Node::Apply(kind, parts)
    }

    fn range(&mut self, start: &Expr, limit: &Expr, step: Option<&Expr>) -> (Node, Type) {
        let (bounds, start) = ([start, limit], self.operand(start));
        bounds.into_iter().chain(step).for_each(|bound| self.require_signed(bound, &start.ty));
        self.types.prefer(&start.ty, Fallback::I64);
        self.require(&start, Class::Int);
        let limit = self.operand_of(limit, &start.ty);
        let step = match step {
            Some(Expr { kind: ExprKind::Literal(Literal::Int(0), _), span }) => {
                self.fail(*span, "a loop with a step of 0 never ends").node
            }
            Some(step) => self.operand_of(step, &start.ty),
            None => Node::Word("Expr::Int(1, Type::Open)"),
        };
        (vec![start.node, limit, step].into(), start.ty)
    }

    /// The slot of the loop that a `break` or `continue` means.
    pub(super) fn jump(&mut self, keyword: &str, wanted: Option<&Name>, span: Span) -> usize {
        let was_live = std::mem::replace(&mut self.body.is_live, false);
        let mut labels = Vec::new();
        for enclosing in self.body.enclosing.iter_mut().rev() {
            match enclosing {
                Enclosing::Loop { slot, label, is_left }
                    if wanted.is_none_or(|it| Some(&it.text) == label.as_ref()) =>
                {
                    *is_left |= was_live && keyword == "break";
                    return *slot;
                }
                Enclosing::Loop { label, .. } => labels.extend(label.clone()),
                Enclosing::Try => {}
                Enclosing::CleanupCode => {
                    self.error(span, format!("`{keyword}` cannot leave a cleanup"));
                    return 0;
                }
            }
        }
        match wanted {
            Some(label) => {
                self.errors.push(unknown_label(label, labels.iter().map(String::as_str)))
            }
            None => self.error(span, format!("`{keyword}` outside a loop")),
        }
        0
    }

    pub(super) fn is_in_try(&self) -> bool {
        self.body.enclosing.iter().any(|it| !matches!(it, Enclosing::Loop { .. }))
    }

    pub(super) fn try_catch(
        &mut self,
        body: &Block,
        handlers: &[Handler],
        cleanup: Option<&Block>,
        tail: Tail,
    ) -> Vec<Node> {
        self.needs_verifier = true;
        let was_live = self.body.is_live;
        self.body.enclosing.push(Enclosing::Try);
        let mut nodes = self.block(body, tail);
        let mut lowered = Vec::new();
        for (position, handler) in handlers.iter().enumerate() {
            if position > 0 && handlers[position - 1].ty.is_none() {
                self.error(handler.span, "no handler can follow `catch (...)`");
            }
            let others_end = std::mem::replace(&mut self.body.is_live, was_live);
            lowered.push(self.handler(handler, tail));
            self.body.is_live |= others_end;
        }
        self.body.enclosing.pop();
        if !lowered.is_empty() {
            nodes = vec![node!(Stmt::Try, nodes, lowered)];
        }
        let Some(cleanup) = cleanup else { return nodes };
        let ends = std::mem::replace(&mut self.body.is_live, was_live);
        self.body.enclosing.push(Enclosing::CleanupCode);
        let code = self.block(cleanup, Tail::Discard);
        self.body.enclosing.pop();
        self.body.is_live &= ends;
        vec![node!(Stmt::Cleanup, nodes, code)]
    }

    fn handler(&mut self, Handler { span, name, ty, body }: &Handler, tail: Tail) -> Node {
        let scope = self.names.begin_scope();
        let caught = ty.as_ref().map(|ty| {
            self.require_type(ty, *span, Class::Throwable);
            let slot = self
                .names
                .add(name.as_ref().map_or("", |name| &name.text), Role::Value(ty.clone()));
            Node::tuple([slot.into(), ty.into()])
        });
        let code = self.block(body, tail);
        self.names.end_scope(scope);
        Node::tuple([caught.into(), code.into()])
    }
}
