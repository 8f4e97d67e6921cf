//! What operands must be, and the messages when they are not.

use proc_macro2::Span;

use super::inference::Fallback;
use super::{Checker, Value};
use crate::ir::ast::{Expr, ExprKind, Literal};
use crate::ir::opcodes::{Class, Width};
use crate::ir::types::{Count, Row, Type};

impl Class {
    fn admits(self, ty: &Type) -> bool {
        let (is_int, is_float, is_pointer) = match ty.lane() {
            Type::Late(_) | Type::Variable(_) => return true,
            lane => (
                matches!(lane, Type::Int(_)),
                matches!(lane, Type::Float(_)),
                matches!(lane, Type::Ptr(..)),
            ),
        };
        match self {
            Class::Ints => is_int,
            Class::Floats => is_float,
            Class::Pointers => is_pointer,
            Class::Numbers => is_int || is_float,
            Class::IntsOrPointers => is_int || is_pointer,
            Class::Scalars => is_int || is_float || is_pointer,
            Class::Int => matches!(ty, Type::Int(_)),
            Class::Pointer => matches!(ty, Type::Ptr(..)),
            Class::Vector => ty.lane() != ty,
            Class::Throwable => {
                matches!(
                    ty,
                    Type::Int(1 | 8 | 16 | 32 | 64) | Type::Float(32 | 64) | Type::Ptr(0, _)
                )
            }
        }
    }

    fn description(self) -> &'static str {
        match self {
            Class::Ints | Class::Int => "an integer",
            Class::Floats => "a float",
            Class::Pointers | Class::Pointer => "a pointer",
            Class::Numbers => "an integer or a float",
            Class::IntsOrPointers => "an integer or a pointer",
            Class::Scalars => "a number, a pointer or a vector",
            Class::Vector => "a vector",
            Class::Throwable => {
                "a type of C++: `i1`, `i8`, `i16`, `i32`, `i64`, `f32`, `f64` or `ptr`"
            }
        }
    }
}

impl Checker<'_> {
    fn once_typed(&mut self, check: impl FnOnce(&mut Checker) + 'static) {
        self.requirements.push(Box::new(check));
    }

    pub(super) fn expect(&mut self, value: &Value, ty: &Type) {
        if !self.types.unify(&value.ty, ty) {
            let (expected, found) = (self.types.resolved(ty), self.types.resolved(&value.ty));
            let hint = match (&expected, &found) {
                (Type::Ptr(..), Type::Row(Row::Array, ..)) => {
                    format!("\nput it in memory with `static S: {found} = ..;`, and write `@S`")
                }
                (Type::Named(name), Type::Struct(_)) => {
                    format!("\nname the struct and its fields: `{name} {{ .. }}`")
                }
                _ => String::new(),
            };
            self.error(
                value.span,
                format!("type mismatch: expected `{expected}`, found `{found}`{hint}"),
            );
        }
    }

    pub(super) fn require(&mut self, value: &Value, class: Class) {
        self.require_type(&value.ty, value.span, class);
    }

    pub(super) fn require_type(&mut self, ty: &Type, span: Span, class: Class) {
        match class {
            Class::Floats => self.types.prefer(ty, Fallback::F64),
            Class::Pointers | Class::Pointer => self.types.prefer(ty, Fallback::Ptr),
            _ => {}
        }
        let ty = ty.clone();
        self.once_typed(move |this| {
            let ty = this.types.resolved(&ty);
            if !class.admits(&ty) {
                this.error(
                    span,
                    format!("type mismatch: expected {}, found `{ty}`", class.description()),
                );
            }
        });
    }

    /// The type that `derive` makes of `source`, now or as soon as that is known.
    pub(super) fn derived(
        &mut self,
        source: &Type,
        span: Span,
        derive: impl Fn(&Type) -> Result<Type, String> + 'static,
    ) -> Type {
        let source = source.clone();
        let attempt = move |this: &mut Checker| {
            let source = this.unnamed(&this.types.resolved(&source));
            let derived = if source.is_unknown() { None } else { Some(derive(&source)) };
            derived.map(|derived| derived.unwrap_or_else(|message| this.fail(span, message).ty))
        };
        attempt(self).unwrap_or_else(|| {
            let ty = self.types.fresh(Fallback::None);
            let result = Value { node: false.into(), ty: ty.clone(), span };
            self.derivations.push(Box::new(move |this| {
                let derived = attempt(this).unwrap_or_else(|| this.types.known_at_run_time());
                this.expect(&result, &derived);
            }));
            ty
        })
    }

    pub(super) fn require_literal_fits(&mut self, literal: Literal, ty: Type, span: Span) {
        self.once_typed(move |this| {
            if this.types.is_undecided(&ty) {
                return this.error(span, "nothing gives this constant a type\nname it first, as in `let x: i32 = poison;`");
            }
            let ty = this.types.resolved(&ty);
            let found = match (literal, ty.lane()) {
                (Literal::Zero | Literal::Poison | Literal::Undef, _)
                | (_, Type::Late(_) | Type::Variable(_))
                | (Literal::Null, Type::Ptr(..)) => return,
                (Literal::Int(number), &Type::Int(bits)) if bits >= 128 || number >> bits == 0 || number >> (bits - 1) == -1 => return,
                (Literal::Int(_), &Type::Int(bits)) => {
                    let (least, most) = (-1i128 << (bits - 1), (1u128 << bits) - 1);
                    return this.error(span, format!("literal out of range: `i{bits}` holds {least} to {most}"));
                }
                (Literal::Int(number), &Type::Float(bits)) => return this.check_float(number as f64, bits, span),
                (Literal::Float(number), &Type::Float(bits)) => return this.check_float(number, bits, span),
                (Literal::Int(0), Type::Ptr(..)) => "an integer\nwrite `null`",
                (Literal::Int(_), _) => "an integer",
                (Literal::Float(_), _) => "a float",
                (Literal::Null, _) => "a pointer",
            };
            this.error(span, format!("type mismatch: expected `{ty}`, found {found}"));
        });
    }

    /// A literal that fits its type only as unsigned would be read as negative.
    pub(super) fn require_signed(&mut self, expr: &Expr, ty: &Type) {
        let ExprKind::Literal(Literal::Int(number), _) = expr.kind else { return };
        let (ty, span) = (ty.clone(), expr.span);
        self.once_typed(move |this| {
            if let &Type::Int(bits @ ..128) = this.types.resolved(&ty).lane()
                && number >> (bits - 1) == 1
            {
                let most = (1i128 << (bits - 1)) - 1;
                this.error(span, format!("literal out of range: this is signed, and a signed `i{bits}` holds at most {most}\nfor unsigned numbers, write `icmp.ult(a, b)`, `udiv(a, b)` or the like"));
            }
        });
    }

    fn check_float(&mut self, number: f64, bits: u32, span: Span) {
        const ROUNDS_TO_INFINITE_F16: f64 = 65520.0;
        let fits = match bits {
            16 => number.abs() < ROUNDS_TO_INFINITE_F16,
            32 => (number as f32).is_finite(),
            _ => number.is_finite(),
        };
        if !fits {
            self.error(span, format!("literal out of range for `f{bits}`"));
        }
    }

    pub(super) fn require_castable(
        &mut self,
        opcode: &'static str,
        from: &Value,
        to: Type,
        width: Width,
    ) {
        let (span, from) = (from.span, from.ty.clone());
        self.once_typed(move |this| {
            let from = this.types.resolved(&from);
            let (Some((from_lanes, from_bits)), Some((to_lanes, to_bits))) =
                (measure(&from), measure(&to))
            else {
                this.needs_verifier = true;
                return;
            };
            let total = |lanes: Option<u64>, bits: u64| lanes.unwrap_or(1) * bits;
            let rule = match width {
                Width::Same if total(from_lanes, from_bits) != total(to_lanes, to_bits) => {
                    "of the same size"
                }
                Width::Same => return,
                _ if from_lanes != to_lanes => "with the same number of lanes",
                Width::Narrower if to_bits >= from_bits => "that is narrower",
                Width::Wider if to_bits <= from_bits => "that is wider",
                _ => return,
            };
            this.error(
                span,
                format!("`{opcode}` cannot turn `{from}` into `{to}`: it needs a type {rule}"),
            );
        });
    }
}

/// The lanes of a vector of numbers, and the bits of each.
fn measure(ty: &Type) -> Option<(Option<u64>, u64)> {
    match ty {
        Type::Int(bits) | Type::Float(bits) => Some((None, (*bits).into())),
        Type::Row(Row::Vector, Count::Known(lanes), lane) => Some((Some(*lanes), measure(lane)?.1)),
        _ => None,
    }
}
