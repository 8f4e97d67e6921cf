//! The state of one `ir!` call, and expressions.

use rustc_hash::FxHashSet;

use super::exact::ExactCfg;
use super::splice::Spliced;
use super::{Expr, Flags, Op, Script, Slot, SplicedType, SplicedValue};
use crate::emit::{Emitter, Loop, Variable};
use crate::llvm::{Ctx, Ty, Val};
use crate::world::label;
use crate::{Error, IrWorld, Result};

pub(super) struct Interpreter<'w> {
    pub world: &'w IrWorld,
    pub ctx: Ctx,
    pub script: &'static Script,
    pub spliced_values: Vec<Spliced>,
    pub spliced_types: Vec<Ty>,
    pub bindings: Vec<Binding>,
    /// What each name's field leads to. A cleanup is built twice, and the first copy counts.
    pub fields: Vec<Option<Val>>,
    /// Those slots of the current function that have a field.
    pub bound: Vec<(Slot, Binding)>,
    /// Whether a later copy of a cleanup is being built.
    pub is_copy: bool,
    pub default_flags: Flags,
    /// Whether each load and store gets `!tbaa`.
    pub tags_accesses: bool,
    /// The addresses of fields of packed structs, and of their parts.
    pub unaligned: FxHashSet<Val>,
    pub exact: ExactCfg,
}

#[derive(Clone, Copy)]
pub(super) enum Binding {
    Unbound,
    Value(Val),
    /// With its first value.
    Variable(Variable, Val),
    Loop(Loop),
}

impl<'w> Interpreter<'w> {
    pub fn new(
        world: &'w IrWorld,
        script: &'static Script,
        values: &[&dyn SplicedValue],
        types: &[&dyn SplicedType],
    ) -> Result<Interpreter<'w>> {
        world.check_usable()?;
        let mut this = Interpreter {
            world,
            ctx: world.ctx(),
            script,
            spliced_values: Vec::new(),
            spliced_types: Vec::new(),
            bindings: vec![Binding::Unbound; script.names.len()],
            fields: vec![None; script.names.len()],
            bound: Vec::with_capacity(script.names.len()),
            is_copy: false,
            default_flags: Flags::NONE,
            tags_accesses: false,
            unaligned: FxHashSet::default(),
            exact: ExactCfg::default(),
        };
        for value in values {
            this.spliced_values.push(value.spliced_into(world)?);
        }
        for ty in types {
            let ty = ty.spliced_type();
            if ty.context() != this.ctx {
                bail!("the type `{ty}` belongs to another world");
            }
            this.spliced_types.push(ty);
        }
        Ok(this)
    }

    pub fn bind(&mut self, slot: Slot, binding: Binding) {
        self.bindings[slot] = binding;
        if self.fields[slot].is_none() {
            self.bound.push((slot, binding));
            self.fields[slot] = match binding {
                Binding::Value(value) | Binding::Variable(_, value) => Some(value),
                Binding::Loop(this) => Some(*this.header),
                Binding::Unbound => None,
            };
        }
    }

    /// What a name that is no variable stands for.
    pub fn named(&self, slot: Slot) -> Val {
        match self.bindings[slot] {
            Binding::Value(value) => value,
            _ => unreachable!("the macro has resolved the name"),
        }
    }

    /// Builds an expression, which may have no result. `hint` types the constants that have no type.
    pub fn evaluate(
        &mut self,
        e: &mut Emitter,
        expr: &'static Expr,
        hint: Option<Ty>,
    ) -> Result<Option<Val>> {
        Ok(Some(match expr {
            Expr::Op(op, modifiers, values, labels) => {
                return self.instruction(e, op, modifiers, values, labels, hint);
            }
            Expr::Local(slot) => self.read(e, *slot),
            Expr::Typed(inner, ty) => self.operand_of(e, inner, self.ty(ty)?)?,
            Expr::Record(ty, fields) => self.record(e, self.ty(ty)?, fields)?,
            Expr::Computed(slot, statements) => {
                self.bindings[*slot] = Binding::Unbound;
                self.statements(e, statements)?;
                self.read(e, *slot)
            }
            _ => self.constant(expr, hint)?,
        }))
    }

    fn read(&self, e: &mut Emitter, slot: Slot) -> Val {
        match self.bindings[slot] {
            Binding::Variable(variable, _) => e.get(variable),
            _ => self.named(slot),
        }
    }

    pub fn operand(
        &mut self,
        e: &mut Emitter,
        expr: &'static Expr,
        hint: Option<Ty>,
    ) -> Result<Val> {
        let value = self.evaluate(e, expr, hint)?.expect("the macro has seen that it has a result");
        if value.ty().has_size() { Ok(value) } else { Err(mismatch(value, "an operand")) }
    }

    pub fn operand_of(&mut self, e: &mut Emitter, expr: &'static Expr, ty: Ty) -> Result<Val> {
        of_type(self.operand(e, expr, Some(ty))?, ty)
    }

    /// An operand whose type, or whose lanes' type, passes a test.
    pub fn operand_that_is(
        &mut self,
        e: &mut Emitter,
        expr: &'static Expr,
        hint: Option<Ty>,
        (kind, fits): Kind,
    ) -> Result<Val> {
        let value = self.operand(e, expr, hint)?;
        if fits(value.ty()) { Ok(value) } else { Err(mismatch(value, kind)) }
    }

    /// Two operands of one type, which either of them may decide.
    pub fn pair(
        &mut self,
        e: &mut Emitter,
        left: &'static Expr,
        right: &'static Expr,
        hint: Option<Ty>,
    ) -> Result<(Val, Val)> {
        if self.takes_any_type(left) && !self.takes_any_type(right) {
            let right = self.operand(e, right, hint)?;
            return Ok((self.operand_of(e, left, right.ty())?, right));
        }
        let left = self.operand(e, left, hint)?;
        Ok((left, self.operand_of(e, right, left.ty())?))
    }

    /// Whether it consists of constants that have no type yet.
    pub fn takes_any_type(&self, expr: &Expr) -> bool {
        use super::Type::Open;
        match expr {
            Expr::Int(_, Open) | Expr::Float(_, Open) | Expr::Null(Open) => true,
            Expr::Zero(Open) | Expr::Poison(Open) | Expr::Undef(Open) => true,
            Expr::Spliced(index, Open) => !matches!(self.spliced_values[*index], Spliced::Value(_)),
            Expr::Array(parts)
            | Expr::Vector(parts)
            | Expr::Struct(parts)
            | Expr::Op(Op::Binary(_) | Op::Arithmetic(..) | Op::Negate | Op::Not, _, parts, _) => {
                parts.iter().all(|part| self.takes_any_type(part))
            }
            _ => false,
        }
    }
}

/// A kind of type, as a message calls it, and the test for it.
pub(super) type Kind = (&'static str, fn(Ty) -> bool);

pub(super) const INTEGER: Kind = ("an integer", Ty::is_int);
pub(super) const INTEGERS: Kind = ("an integer", |ty| ty.lane_type().is_int());
pub(super) const POINTER: Kind = ("a pointer", Ty::is_ptr);

pub(super) fn of_type(value: Val, ty: Ty) -> Result<Val> {
    if value.ty() == ty { Ok(value) } else { Err(mismatch(value, &format!("`{ty}`"))) }
}

pub(super) fn mismatch(value: Val, expected: &str) -> Error {
    Error::new(format!("expected {expected}, but {} has type `{}`", label(value), value.ty()))
}
