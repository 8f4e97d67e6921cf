//! Names, constants and operators.

use std::rc::Rc;

use proc_macro2::Span;

use super::inference::Fallback;
use super::items::Global;
use super::names::Role;
use super::statements::Tail;
use super::{Checker, Value};
use crate::ir::ast::{Expr, ExprKind, If, Literal};
use crate::ir::error::Error;
use crate::ir::opcodes::{Class, Meaning, Operator};
use crate::ir::script::{Node, node};
use crate::ir::types::{Count, Row, Type};

pub fn opcode_node(name: &str) -> Node {
    Node::Code(format!("Opcode::LLVM{name}"))
}

impl Checker<'_> {
    /// An expression that may be an instruction with no result.
    pub(super) fn expr(&mut self, expr: &Expr) -> Value {
        let span = expr.span;
        let (node, ty) = match &expr.kind {
            ExprKind::Name(name) => return self.local(name, span),
            ExprKind::Global(name) => {
                (node!(Expr::Global, Node::text(name)), self.global_type(name))
            }
            ExprKind::Spliced(index) => {
                let ty = self.types.known_at_run_time();
                (node!(Expr::Spliced, *index, &ty), ty)
            }
            ExprKind::Literal(literal, suffix) => {
                return self.literal(*literal, suffix.clone(), span);
            }
            ExprKind::Bytes(bytes) => (
                Node::Code(format!("Expr::Bytes({bytes:?})")),
                Type::array(bytes.len(), Type::Int(8)),
            ),
            ExprKind::Row(row, elements) => return self.row(*row, elements, span),
            ExprKind::Struct(fields) => {
                let fields = fields.iter().map(|field| self.constant(field));
                let (nodes, types): (Vec<Node>, Vec<Type>) =
                    fields.map(|it| (it.node, it.ty)).unzip();
                (node!(Expr::Struct, nodes), Type::Struct(types.into()))
            }
            ExprKind::Record(ty, fields) => return self.record(ty, fields, span, Checker::operand),
            ExprKind::Attributed(attributes, inner) => return self.attributed(attributes, inner),
            ExprKind::Negate(operand) => self.unary(node!(Op::Negate), operand, Class::Numbers),
            ExprKind::Not(operand) => self.unary(node!(Op::Not), operand, Class::Ints),
            ExprKind::Place(..) | ExprKind::Field(..) => return self.locate(expr).value(),
            ExprKind::AddressOf(place) => {
                let place = self.place(place);
                (place.address, place.ty.pointer_to())
            }
            ExprKind::Binary(operator, operands) => {
                let [left, right] = &**operands;
                if let Meaning::ShortCircuit(goes_on) = operator.meaning {
                    return self.short_circuit(left, goes_on, right, span);
                }
                let (left, right) = (self.operand(left), self.operand(right));
                if operator.is_signed() {
                    operands.iter().for_each(|operand| self.require_signed(operand, &left.ty));
                }
                return self.operation(operator, left, right, span);
            }
            ExprKind::If(branch) => return self.if_value(branch, "if.value", span),
            ExprKind::Instruction(instruction) => return self.instruction(instruction, span),
            ExprKind::Broken => {
                self.body.is_broken = true;
                return self.broken(span);
            }
        };
        Value { node, ty, span }
    }

    pub(super) fn operand(&mut self, expr: &Expr) -> Value {
        let value = self.expr(expr);
        if value.ty == Type::Void {
            self.fail(value.span, "type mismatch: expected a value, but this has no result")
        } else {
            value
        }
    }

    pub(super) fn operand_of(&mut self, expr: &Expr, ty: &Type) -> Node {
        let value = self.operand(expr);
        self.expect(&value, ty);
        value.node
    }

    /// An operand that needs no instruction and no variable.
    pub(super) fn constant(&mut self, expr: &Expr) -> Value {
        use ExprKind::{Broken, Bytes, Global, Literal, Name, Row, Spliced, Struct};
        match &expr.kind {
            Name(name) if self.names.find(name).is_some_and(|(_, role)| role.is_mutable()) => self
                .fail(
                    expr.span,
                    format!("`{name}` is a variable\nname its value first, with `let`"),
                ),
            Name(_) | Global(_) | Spliced(_) | Literal(..) | Bytes(_) | Row(..) | Struct(_)
            | Broken => self.operand(expr),
            ExprKind::Record(ty, fields) => self.record(ty, fields, expr.span, Checker::constant),
            _ => self
                .fail(expr.span, "expected a constant or a name: no instruction can be built here"),
        }
    }

    fn local(&mut self, name: &str, span: Span) -> Value {
        if let Some((slot, role)) = self.names.find(name)
            && let Some(ty) = role.ty()
        {
            return Value { node: node!(Expr::Local, slot), ty: ty.clone(), span };
        }
        let problem = format!("unknown name `{name}`");
        self.errors.push(if self.globals.contains_key(name) {
            Error::new(span, format!("{problem}\ndid you mean `@{name}`?"))
        } else if self.names.was_bound(name) {
            Error::new(span, format!("{problem}\nthe block that bound it has ended"))
        } else {
            let mut error = Error::new(span, problem).suggesting(name, self.names.in_scope());
            if !error.is_suggestion() {
                error.message += &format!("\nfor a value from Rust, write `#{name}`");
            }
            error
        });
        self.broken(span)
    }

    fn global_type(&mut self, name: &str) -> Type {
        match self.globals.get(name) {
            Some(Global::Static(ty)) => ty.address(),
            Some(Global::Function(_)) => Type::PTR,
            None => self.types.known_at_run_time(),
        }
    }

    pub(super) fn literal(&mut self, literal: Literal, ty: Option<Type>, span: Span) -> Value {
        let ty = ty.unwrap_or_else(|| {
            self.types.fresh(match literal {
                Literal::Int(_) => Fallback::I32,
                Literal::Float(_) => Fallback::F64,
                Literal::Null => Fallback::Ptr,
                Literal::Zero | Literal::Poison | Literal::Undef => Fallback::None,
            })
        });
        self.require_literal_fits(literal, ty.clone(), span);
        let node = match literal {
            Literal::Int(number) => node!(Expr::Int, Node::Code(number.to_string()), &ty),
            Literal::Float(number) => node!(Expr::Float, Node::Code(format!("{number:?}")), &ty),
            Literal::Null => node!(Expr::Null, &ty),
            Literal::Zero => node!(Expr::Zero, &ty),
            Literal::Poison => node!(Expr::Poison, &ty),
            Literal::Undef => node!(Expr::Undef, &ty),
        };
        Value { node, ty, span }
    }

    fn row(&mut self, row: Row, elements: &[Expr], span: Span) -> Value {
        if elements.is_empty() {
            return self.fail(span, "an empty array is written `zeroinitializer`");
        }
        let element = self.types.fresh(Fallback::None);
        let mut nodes = Vec::new();
        for expr in elements {
            let value = self.constant(expr);
            self.expect(&value, &element);
            nodes.push(value.node);
        }
        let node =
            if row == Row::Array { node!(Expr::Array, nodes) } else { node!(Expr::Vector, nodes) };
        Value {
            node,
            ty: Type::Row(row, Count::Known(elements.len() as u64), Rc::new(element)),
            span,
        }
    }

    pub(super) fn unary(&mut self, op: Node, operand: &Expr, class: Class) -> (Node, Type) {
        let operand = self.operand(operand);
        self.require(&operand, class);
        (Node::op(op, [operand.node]), operand.ty)
    }

    /// Of an operator that evaluates both sides.
    pub(super) fn operation(
        &mut self,
        operator: &Operator,
        left: Value,
        right: Value,
        span: Span,
    ) -> Value {
        if !matches!(operator.meaning, Meaning::Comparison(_))
            && self.refuses_pointers([&left, &right])
        {
            return self.broken(span);
        }
        self.expect(&right, &left.ty);
        let (op, class) = match operator.meaning {
            Meaning::Arithmetic(int, float) => {
                (node!(Op::Arithmetic, opcode_node(int), opcode_node(float)), Class::Numbers)
            }
            Meaning::Bitwise(opcode) => (node!(Op::Binary, opcode_node(opcode)), Class::Ints),
            Meaning::Comparison(predicates) => {
                let predicates = predicates.map(|name| Node::Code(format!("Predicate::{name}")));
                (Node::Apply("Op::Comparison", predicates.into()), Class::Scalars)
            }
            Meaning::ShortCircuit(_) => return self.broken(span),
        };
        self.require(&left, class);
        let ty = if class == Class::Scalars { self.truth_type(&left.ty) } else { left.ty };
        Value { node: Node::op(op, [left.node, right.node]), ty, span }
    }

    /// Reports the first operand of some arithmetic that is a pointer.
    pub(super) fn refuses_pointers(&mut self, operands: [&Value; 2]) -> bool {
        let pointer =
            operands.into_iter().find(|it| matches!(self.types.head(&it.ty), Type::Ptr(..)));
        let Some(pointer) = pointer else { return false };
        let hint = "write `p[i]`, `&p[i]` or `gep(T, p, i)`, or `ptrtoint(p, i64)` for its address";
        self.error(pointer.span, format!("a pointer has no arithmetic\n{hint}"));
        true
    }

    /// What comparing two values gives. A type that is not known yet is most likely no vector.
    pub(super) fn truth_type(&mut self, compared: &Type) -> Type {
        if self.types.depends_on_the_run(compared) {
            return self.types.known_at_run_time();
        }
        self.needs_verifier |= self.types.head(compared).is_unknown();
        self.types.head(compared).with_lane(Type::BOOL)
    }

    fn short_circuit(&mut self, left: &Expr, goes_on: bool, right: &Expr, span: Span) -> Value {
        self.refuse_in_insertion(
            span,
            if goes_on { "&&" } else { "||" },
            "write `&` or `|`, or `select(c, a, b)`",
        );
        let slot = self.names.add(if goes_on { "and.value" } else { "or.value" }, Role::Temporary);
        let left = self.operand_of(left, &Type::BOOL);
        let was_live = self.body.is_live;
        let right = vec![node!(Stmt::Assign, slot, self.operand_of(right, &Type::BOOL))];
        self.body.is_live = was_live;
        let decided = Node::Code(format!("Expr::Int({}, Type::Int(1))", u8::from(!goes_on)));
        let branch = match goes_on {
            true => node!(Stmt::If, left, right, None::<Node>, Vec::new()),
            false => node!(Stmt::If, left, Vec::new(), Some(right), Vec::new()),
        };
        let node = node!(Expr::Computed, slot, vec![node!(Stmt::Assign, slot, decided), branch]);
        Value { node, ty: Type::BOOL, span }
    }

    /// `name` is for the phi that merges the branches.
    pub(super) fn if_value(&mut self, branch: &If, name: &str, span: Span) -> Value {
        let (slot, ty) = (self.names.add(name, Role::Temporary), self.types.fresh(Fallback::None));
        let was_live = std::mem::replace(&mut self.body.is_live, true);
        let statement = self.if_else(branch, Tail::Assign(slot, &ty), span);
        let has_value = std::mem::replace(&mut self.body.is_live, was_live);
        if branch.otherwise.is_none() || !has_value {
            return self.fail(
                span,
                "an `if` that is a value needs an `else`, and a branch that ends in a value",
            );
        }
        Value { node: node!(Expr::Computed, slot, vec![statement]), ty, span }
    }
}
