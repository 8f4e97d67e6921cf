//! Indexing, and the instructions on memory.

use proc_macro2::Span;

use super::inference::Fallback;
use super::{Checker, Value};
use crate::ir::ast::{Expr, ExprKind, Literal};
use crate::ir::opcodes::{Class, Form};
use crate::ir::script::{Node, node};
use crate::ir::types::{Late, Row, Type};

/// What `a[i]` or `*p` stands for.
pub struct Place {
    pub address: Node,
    pub ty: Type,
    pub span: Span,
}

impl Place {
    pub(super) fn loaded(self, modifiers: Vec<Node>) -> Value {
        let load = node!(Op::Memory, node!(Memory::Load, &self.ty));
        let node = node!(Expr::Op, load, modifiers, vec![self.address], Vec::new());
        Value { node, ty: self.ty, span: self.span }
    }
}

/// Where an expression's value is. A field may be in either.
pub(super) enum Location {
    Memory(Place),
    Value(Value),
}

impl Location {
    pub fn value(self) -> Value {
        match self {
            Location::Memory(place) => place.loaded(Vec::new()),
            Location::Value(value) => value,
        }
    }
}

impl Checker<'_> {
    pub(super) fn locate(&mut self, expr: &Expr) -> Location {
        match &expr.kind {
            ExprKind::Place(base, index) => {
                Location::Memory(self.element(base, index.as_deref(), expr.span))
            }
            ExprKind::Field(whole, name) => self.field(whole, name),
            _ => Location::Value(self.operand(expr)),
        }
    }

    pub(super) fn place(&mut self, expr: &Expr) -> Place {
        let location = self.locate(expr);
        self.in_memory(location)
    }

    pub(super) fn in_memory(&mut self, location: Location) -> Place {
        match location {
            Location::Memory(place) => place,
            Location::Value(Value { span, .. }) => {
                let Value { node, ty, .. } =
                    self.fail(span, "expected memory, such as `a[i]`, `*p` or `p.field`");
                Place { address: node, ty, span }
            }
        }
    }

    /// `base[index]`, or `*base`.
    fn element(&mut self, base: &Expr, index: Option<&Expr>, span: Span) -> Place {
        let errors_before = self.errors.len();
        let pointer = match (self.locate(base), index) {
            (
                Location::Memory(Place {
                    address,
                    ty: array @ (Type::Row(Row::Array, ..) | Type::Late(_)),
                    ..
                }),
                Some(index),
            ) => {
                let zero = Node::Word("Expr::Int(0, Type::Int(64))");
                let gep = node!(Op::Memory, node!(Memory::Gep, &array));
                let address = Node::op(gep, [address, zero, self.index(index, Class::Int).node]);
                let ty =
                    array.parts().first().cloned().unwrap_or_else(|| Late::Element(array).into());
                return Place { address, ty, span };
            }
            (location, _) => location.value(),
        };
        let ty = match self.types.head(&pointer.ty).clone() {
            Type::Ptr(_, Some(pointee)) => (*pointee).clone(),
            _ if self.errors.len() > errors_before => self.types.known_at_run_time(),
            Type::Struct(_) | Type::Named(_) => {
                self.fail(
                    pointer.span,
                    "a struct has fields, and no elements\nwrite `s.name` or `s.0`",
                )
                .ty
            }
            Type::Int(_) | Type::Float(_) => {
                let found = self.types.resolved(&pointer.ty);
                self.fail(
                    pointer.span,
                    format!("type mismatch: expected a pointer, found `{found}`"),
                )
                .ty
            }
            whole @ Type::Row(..) => {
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
            && !pointee.is_aggregate()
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
        match (whole.map(|whole| self.unnamed(&whole)), &expr.kind) {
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
            (None | Some(Type::Late(_)), ExprKind::Literal(..)) => {
                self.types.prefer(&index.ty, Fallback::RunTime)
            }
            (None | Some(Type::Late(_)), _) => {}
            (Some(scalar), _) => {
                self.error(index.span, format!("too many indices: `{scalar}` has no parts"))
            }
        }
        None
    }
}
