//! Code at a position in a function that exists.

use proc_macro2::Span;

use super::Checker;
use super::attributes::Site;
use super::names::Role;
use super::statements::Tail;
use crate::ir::ast::{Attribute, Block, Expr, ExprKind, Instruction, Statement, StatementKind};
use crate::ir::opcodes::Form;
use crate::ir::script::{Node, node};
use crate::ir::types::Type;

impl Checker<'_> {
    /// The phis come first, and their inputs may be any names of the call.
    pub(super) fn insertion(
        &mut self,
        anchor: &'static str,
        attributes: &[Attribute],
        block: &Block,
    ) -> Node {
        self.body.is_insertion = true;
        self.attributes(attributes, Site::Statement);
        let result = self.names.add("", Role::Temporary);
        let mut phis = Vec::new();
        for (name, phi, span) in block.statements.iter().map_while(as_phi) {
            let ty = phi.ty.clone().unwrap_or(Type::Void);
            phis.push((
                name.map_or(result, |name| self.names.add(name, Role::Value(ty))),
                phi,
                span,
            ));
        }
        let mut code = Vec::new();
        for statement in &block.statements[phis.len()..] {
            code.extend(self.statement(statement, Tail::Bind(result)));
        }
        let phis: Vec<Node> =
            phis.into_iter().map(|(slot, phi, span)| self.inserted_phi(slot, phi, span)).collect();
        let fields = vec![
            ("anchor", Node::Word(anchor)),
            ("phis", phis.into()),
            ("code", self.with_defaults(attributes, code).into()),
            ("result", result.into()),
        ];
        node!(Item::Insertion, Node::Record("Insertion", fields))
    }

    fn inserted_phi(&mut self, slot: usize, phi: &Instruction, span: Span) -> Node {
        if let Some(label) = phi.labels.first() {
            let hint = "write `#block: value`, and `_: value` for all other predecessors";
            return self
                .fail(label.span, format!("there are no labels at a position\n{hint}"))
                .node;
        }
        let (ty, mut inputs) = (phi.ty.clone().unwrap_or(Type::Void), Vec::new());
        for (position, ((span, source), input)) in phi.sources.iter().zip(&phi.values).enumerate() {
            if source.is_none() && position + 1 < phi.sources.len() {
                self.error(*span, "`_` stands for all other predecessors, and comes last");
            }
            let value = self.constant(input);
            self.expect(&value, &ty);
            inputs.push(Node::tuple([(*source).into(), value.node]));
        }
        node!(Phi, slot, &ty, self.flags(phi, span).modifiers, inputs)
    }

    /// Of a form that changes the control flow.
    pub(super) fn refuse_in_insertion(&mut self, span: Span, form: &str, hint: &str) {
        if self.body.is_insertion {
            let problem = format!(
                "`{form}` would change the control flow, and code at a position leaves that alone"
            );
            self.error(span, [&problem, hint].join("\n").trim_end());
        }
    }
}

/// With its name, unless it ends the block.
fn as_phi(statement: &Statement) -> Option<(Option<&str>, &Instruction, Span)> {
    let (name, value) = match &statement.kind {
        StatementKind::Let { mutable: false, name, ty: None, value } => (Some(&*name.text), value),
        StatementKind::Tail(value) => (None, value),
        _ => return None,
    };
    match value {
        Expr { kind: ExprKind::Instruction(phi), span }
            if phi.opcode.form == Form::Phi && statement.attributes.is_empty() =>
        {
            Some((name, phi, *span))
        }
        _ => None,
    }
}
