//! Indexing, and the instructions on memory.

use proc_macro2::Span;

use super::inference::Fallback;
use super::{Checker, Value};
use crate::ir::ast::{Expr, ExprKind, Literal};
use crate::ir::opcodes::{Class, Form};
use crate::ir::script::{Node, node};
use crate::ir::types::{Row, Type};

/// What `a[i]` or `*p` stands for.
pub struct Place {
    pub address: Node,
    pub ty: Type,
    pub span: Span,
}

impl Place {
    pub(super) fn loaded(self) -> Value {
        let load = node!(Op::Memory, node!(Memory::Load, &self.ty));
        Value { node: Node::op(load, [self.address]), ty: self.ty, span: self.span }
    }
}

impl Checker<'_> {
    pub(super) fn place(&mut self, expr: &Expr) -> Place {
        let span = expr.span;
        let ExprKind::Place(base, index) = &expr.kind else {
            let Value { node, ty, .. } = self.fail(span, "expected memory, such as `a[i]` or `*p`");
            return Place { address: node, ty, span };
        };
        let errors_before = self.errors.len();
        let pointer = match (&base.kind, index) {
            (ExprKind::Place(..), Some(index)) => match self.place(base) {
                Place {
                    address, ty: ref array @ Type::Row(Row::Array, _, ref element), ..
                } => {
                    let zero = Node::Word("Expr::Int(0, Type::Int(64))");
                    let gep = node!(Op::Memory, node!(Memory::Gep, array));
                    let address =
                        Node::op(gep, [address, zero, self.index(index, Class::Int).node]);
                    return Place { address, ty: (**element).clone(), span };
                }
                place => place.loaded(),
            },
            _ => self.operand(base),
        };
        let ty = match self.types.head(&pointer.ty).clone() {
            Type::Ptr(_, Some(pointee)) => (*pointee).clone(),
            _ if self.errors.len() > errors_before => self.types.known_at_run_time(),
            whole @ (Type::Row(..) | Type::Struct(_)) => {
                let form = match whole {
                    Type::Row(Row::Vector | Row::Scalable, ..) => {
                        "`extractelement(v, i)` or `insertelement(v, x, i)`"
                    }
                    _ => "`extractvalue(s, 0)` or `insertvalue(s, x, 0)`",
                };
                self.fail(pointer.span, format!("`{whole}` is not in memory\nwrite {form}")).ty
            }
            other => {
                let found =
                    if other.is_unknown() { "this".to_owned() } else { format!("`{other}`") };
                let hint =
                    "give it a type such as `*f64`, in its parameter or with `let p: *f64 = ..`";
                self.fail(pointer.span, format!("{found} does not say what it points to\n{hint}"))
                    .ty
            }
        };
        let address = match index {
            Some(index) => {
                let gep = node!(Op::Memory, node!(Memory::Gep, &ty));
                Node::op(gep, [pointer.node, self.index(index, Class::Int).node])
            }
            None => pointer.node,
        };
        Place { address, ty, span }
    }

    fn index(&mut self, index: &Expr, class: Class) -> Value {
        let index = self.operand(index);
        self.types.prefer(&index.ty, Fallback::I64);
        self.require(&index, class);
        index
    }

    /// All but `gep`. `ty` is the type that is written, and `arguments` come from the flags.
    pub(super) fn access(
        &mut self,
        form: Form,
        ty: &Type,
        exprs: &[Expr],
        values: &[Value],
        arguments: Vec<Node>,
    ) -> (Node, Type) {
        let (op, result) = match (form, values) {
            (Form::Alloca, count) => {
                count.iter().for_each(|count| self.require(count, Class::Int));
                (
                    node!(Memory::Alloca, ty),
                    if count.is_empty() { ty.address() } else { ty.clone().pointer_to() },
                )
            }
            (Form::Load, [pointer]) => {
                self.require(pointer, Class::Pointer);
                (node!(Memory::Load, ty), ty.clone())
            }
            (Form::Store, [value, pointer]) => {
                self.written_through(pointer, &exprs[0], value);
                (node!(Memory::Store), Type::Void)
            }
            (Form::CmpXchg, [pointer, expected, new]) => {
                self.expect(new, &expected.ty);
                self.written_through(pointer, &exprs[2], new);
                (
                    Node::Apply("Memory::CmpXchg", arguments),
                    Type::Struct([new.ty.clone(), Type::BOOL].into()),
                )
            }
            (Form::AtomicRmw, [pointer, value]) => {
                self.written_through(pointer, &exprs[1], value);
                (Node::Apply("Memory::AtomicRmw", arguments), value.ty.clone())
            }
            _ => (Node::Apply("Memory::Fence", arguments), Type::Void),
        };
        (node!(Op::Memory, op), result)
    }

    /// Any type may be stored through any pointer, but a bare number takes that of the pointee.
    fn written_through(&mut self, pointer: &Value, expr: &Expr, value: &Value) {
        self.require(pointer, Class::Pointer);
        let is_number = matches!(
            expr.kind,
            ExprKind::Literal(Literal::Int(_) | Literal::Float(_), None) | ExprKind::Spliced(_)
        );
        if let Type::Ptr(_, Some(pointee)) = self.types.head(&pointer.ty).clone()
            && is_number
            && !matches!(*pointee, Type::Struct(_) | Type::Row(Row::Array, ..))
        {
            self.types.unify(&value.ty, &pointee);
        }
    }

    /// The operands of a `gep`, and its result.
    pub(super) fn gep(&mut self, ty: &Type, base: &Expr, indices: &[Expr]) -> (Vec<Value>, Type) {
        let base = self.operand(base);
        self.require(&base, Class::Pointers);
        let (mut values, mut target) = (vec![base], Some(ty.clone()));
        for (position, expr) in indices.iter().enumerate() {
            let index = self.index(expr, Class::Ints);
            if position > 0 {
                target = self.step_into(target, expr, &index);
            }
            values.push(index);
        }
        let types: Vec<&Type> = values.iter().map(|value| self.types.head(&value.ty)).collect();
        let vector = types.iter().find(|ty| ty.lane() != **ty);
        let result = match (types[0].lane(), vector) {
            (Type::Ptr(space, _), Some(vector)) => vector.with_lane(Type::Ptr(*space, None)),
            (Type::Ptr(space @ 1.., _), None) => Type::Ptr(*space, None),
            // A pointer of unknown type may be in another address space, which the run finds out.
            _ => target.map_or(Type::PTR, Type::pointer_to),
        };
        self.needs_verifier |= vector.is_some();
        (values, result)
    }

    fn step_into(&mut self, whole: Option<Type>, expr: &Expr, index: &Value) -> Option<Type> {
        match (whole, &expr.kind) {
            (Some(Type::Row(_, _, element)), _) => return Some((*element).clone()),
            (Some(Type::Struct(fields)), ExprKind::Literal(Literal::Int(number), _)) => {
                self.expect(index, &Type::Int(32));
                let field = usize::try_from(*number).ok().and_then(|number| fields.get(number));
                if field.is_none() {
                    self.error(
                        index.span,
                        format!("`{}` has no field {number}", Type::Struct(fields.clone())),
                    );
                }
                return field.cloned();
            }
            (Some(Type::Struct(_)), _) => self.expect(index, &Type::Int(32)),
            (None | Some(Type::Spliced(_)), ExprKind::Literal(..)) => {
                self.types.prefer(&index.ty, Fallback::RunTime)
            }
            (None | Some(Type::Spliced(_)), _) => {}
            (Some(scalar), _) => {
                self.error(index.span, format!("too many indices: `{scalar}` has no parts"))
            }
        }
        None
    }
}
