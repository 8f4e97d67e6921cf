//! The rule for the types of each opcode.

use proc_macro2::Span;

use super::expressions::opcode_node;
use super::{Checker, Value};
use crate::ir::ast::{Expr, ExprKind, Instruction, Literal};
use crate::ir::opcodes::{Class, Form, Width};
use crate::ir::script::{Node, node};
use crate::ir::types::{Count, Row, Type};

impl Checker<'_> {
    pub(super) fn instruction(&mut self, instruction: &Instruction, span: Span) -> Value {
        let (form, exprs) = (instruction.opcode.form, &instruction.values[..]);
        if form == Form::Phi && self.body.is_insertion {
            return self.fail(span, "a phi comes first, as `let x = phi(..);`");
        }
        if form == Form::Phi {
            return self.fail(span, "a phi comes first in a labelled block, as `let x = phi(..);`\nin structured code, use `let mut`");
        }
        let mut flags = self.flags(instruction, span);
        let written = instruction.ty.as_ref().unwrap_or(&Type::Void);
        let (values, op, ty): (Vec<Value>, Node, Type);
        match form {
            Form::Gep => {
                (values, ty) = self.gep(written, &exprs[0], &exprs[1..]);
                op = node!(Op::Memory, node!(Memory::Gep, written));
            }
            Form::ExtractValue | Form::InsertValue => {
                let (operands, path) =
                    exprs.split_at(if form == Form::InsertValue { 2 } else { 1 });
                values = operands.iter().map(|expr| self.operand(expr)).collect();
                (op, ty) = self.aggregate_part(&values, path);
            }
            _ => {
                let is_constant =
                    |position| form == Form::LandingPad || form == Form::Switch && position > 0;
                let operand = |(position, expr)| {
                    if is_constant(position) { self.constant(expr) } else { self.operand(expr) }
                };
                values = exprs.iter().enumerate().map(operand).collect();
                (op, ty) = self.rule(instruction, written, &values, flags.arguments, span);
            }
        }
        for (position, attributes) in instruction.argument_attributes.iter().enumerate() {
            flags.modifiers.extend(self.argument_modifiers(
                attributes,
                position,
                &values[position + 1].ty,
            ));
        }
        let labels = self.targets(instruction, span);
        let values: Vec<Node> = values.into_iter().map(|value| value.node).collect();
        Value { node: node!(Expr::Op, op, flags.modifiers, values, labels), ty, span }
    }

    /// The script's opcode, and the type of the result.
    fn rule(
        &mut self,
        instruction: &Instruction,
        written: &Type,
        values: &[Value],
        arguments: Vec<Node>,
        span: Span,
    ) -> (Node, Type) {
        let form = instruction.opcode.form;
        match (form, values) {
            (Form::Binary(..), [left, right]) if self.refuses_pointers([left, right]) => {
                (node!(None), self.types.known_at_run_time())
            }
            (Form::Binary(opcode, class), [left, right]) => {
                self.expect(right, &left.ty);
                self.require(left, class);
                (node!(Op::Binary, opcode_node(opcode)), left.ty.clone())
            }
            (Form::Compare(class), [left, right]) => {
                self.expect(right, &left.ty);
                self.require(left, class);
                (Node::Apply("Op::Compare", arguments), self.truth_type(&left.ty))
            }
            (Form::FNeg, [value]) => {
                self.require(value, Class::Floats);
                (node!(Op::FNeg), value.ty.clone())
            }
            (Form::Cast(opcode, from, to, width), [value]) => {
                self.require(value, from);
                self.require_type(written, span, to);
                self.require_castable(instruction.opcode.name, value, written.clone(), width);
                self.needs_verifier |= width == Width::Same;
                (node!(Op::Cast, opcode_node(opcode), written), written.clone())
            }
            (Form::Select, [condition, yes, no]) => {
                let truth = self.types.head(&condition.ty).with_lane(Type::BOOL);
                self.needs_verifier |= truth != Type::BOOL;
                if !self.types.depends_on_the_run(&condition.ty) {
                    self.expect(condition, &truth);
                }
                self.expect(no, &yes.ty);
                (node!(Op::Select), yes.ty.clone())
            }
            (Form::Freeze, [value]) => (node!(Op::Freeze), value.ty.clone()),
            (Form::VaArg, [list]) => {
                self.require(list, Class::Pointer);
                (node!(Op::VaArg, written), written.clone())
            }
            (Form::ExtractElement, [vector, index]) => {
                (node!(Op::ExtractElement), self.lane_at(vector, index))
            }
            (Form::InsertElement, [vector, lane, index]) => {
                let ty = self.lane_at(vector, index);
                self.expect(lane, &ty);
                (node!(Op::InsertElement), vector.ty.clone())
            }
            (Form::ShuffleVector, [left, right, mask]) => {
                (node!(Op::ShuffleVector), self.shuffled(left, right, mask))
            }
            (
                Form::Alloca
                | Form::Load
                | Form::Store
                | Form::Fence
                | Form::CmpXchg
                | Form::AtomicRmw,
                _,
            ) => self.access(form, written, &instruction.values, values, arguments),
            (Form::Call | Form::Invoke, _) => self.call(instruction, values, span),
            (Form::Proxy, _) => (node!(Op::Proxy, written), written.clone()),
            (Form::Keep, _) => (node!(Op::Keep), Type::Void),
            _ => {
                let (control, ty) = self.control(instruction, written, values, span);
                (node!(Op::Control, control), ty)
            }
        }
    }

    fn lane_at(&mut self, vector: &Value, index: &Value) -> Type {
        self.require(vector, Class::Vector);
        self.require(index, Class::Int);
        self.derived(&vector.ty, vector.span, |vector| Ok(vector.lane().clone()))
    }

    fn shuffled(&mut self, left: &Value, right: &Value, mask: &Value) -> Type {
        self.expect(right, &left.ty);
        self.require(left, Class::Vector);
        let lanes = match self.types.head(&mask.ty) {
            vector @ Type::Row(Row::Vector | Row::Scalable, ..) => vector.clone(),
            _ if self.types.depends_on_the_run(&mask.ty) => return self.types.known_at_run_time(),
            // A mask of `zeroinitializer` is as long as the operands.
            _ => self.types.head(&left.ty).clone(),
        };
        self.expect(mask, &lanes.with_lane(Type::Int(32)));
        self.derived(&left.ty, left.span, move |vector| Ok(lanes.with_lane(vector.lane().clone())))
    }

    /// `extractvalue`, or with two values `insertvalue`.
    fn aggregate_part(&mut self, values: &[Value], path: &[Expr]) -> (Node, Type) {
        let (mut part, mut indices) = (values[0].ty.clone(), Vec::new());
        for step in path {
            let ExprKind::Literal(Literal::Int(index @ 0..=0xffff_ffff), _) = step.kind else {
                return (
                    node!(None),
                    self.fail(step.span, "expected the number of a field or element").ty,
                );
            };
            indices.push(Node::Number(index as usize));
            part = self.derived(&part, step.span, move |whole| match whole {
                Type::Struct(fields) if let Some(field) = fields.get(index as usize) => Ok(field.clone()),
                Type::Row(Row::Array, length, element) if !matches!(length, Count::Known(it) if *it <= index as u64) => {
                    Ok((**element).clone())
                }
                _ => Err(format!("`{whole}` has no part {index}")),
            });
        }
        let [whole, inserted] = values else { return (node!(Op::ExtractValue, indices), part) };
        self.expect(inserted, &part);
        (node!(Op::InsertValue, indices), whole.ty.clone())
    }
}
