use crate::interpret::{
    Cause, Flags, Int, IntOp, Layout, Machine, Predicate, Provenance, Step, Stop, Value,
};

impl Machine {
    /// Of two scalars.
    pub fn int_operation(
        &mut self,
        operation: IntOp,
        flags: Flags,
        a: &Value,
        b: &Value,
    ) -> Step<Value> {
        if matches!(operation, IntOp::UDiv | IntOp::SDiv | IntOp::URem | IntOp::SRem) {
            check_division(matches!(operation, IntOp::SDiv | IntOp::SRem), a, b)?;
        }
        let result = match (a, b) {
            (Value::Int(a), Value::Int(b)) => on_ints(operation, flags, a, b).map(Value::Int),
            (Value::Poison(_), _) => Ok(a.clone()),
            (_, Value::Poison(_)) => Ok(b.clone()),
            _ => on_undef(operation, flags, a, b).unwrap_or_else(|| {
                let [a, b] = [a, b].map(|value| self.pick(value).expect("it is not poison"));
                on_ints(operation, flags, &a, &b).map(Value::Int)
            }),
        };
        Ok(result.unwrap_or_else(|cause| self.poison(cause)))
    }

    /// Of two integers or two pointers.
    pub fn compare_ints(
        &mut self,
        predicate: Predicate,
        flags: Flags,
        ty: &Layout,
        a: &Value,
        b: &Value,
    ) -> Value {
        if let (Value::Pointer(a), Value::Pointer(b)) = (a, b) {
            let objects = [a, b].map(|pointer| pointer.provenance.object());
            let is_settled = predicate.is_equality() && a.address != b.address;
            if objects[0] != objects[1] && !objects.contains(&Provenance::NONE) && !is_settled {
                self.note_addresses(&objects);
            }
        }
        let bounds = |value: &Value| match value {
            Value::Pointer(pointer) => {
                Ok((Int::new(ty.width(), pointer.address.into()), Int::zero(ty.width())))
            }
            _ => value.known_and_free().ok_or_else(|| value.clone()),
        };
        let ((a, a_free), (b, b_free)) = match (bounds(a), bounds(b)) {
            (Ok(a), Ok(b)) => (a, b),
            (Err(poison), _) | (_, Err(poison)) => return poison,
        };
        let free = a_free.or(&b_free);
        if flags.has(Flags::SAMESIGN) && a.xor(&b).or(&free).is_negative() {
            return self.poison(Cause::DifferentSigns);
        }
        if free.is_zero() {
            self.note_comparison(&a, &b);
            return predicate.holds(a.compare(&b, predicate.is_signed)).into();
        }
        let outcomes = if predicate.is_equality() {
            let must_differ = !a.xor(&b).and(&free.not()).is_zero();
            [predicate.less, if must_differ { predicate.less } else { predicate.equal }]
        } else {
            let (a, b) = (extremes(&a, &a_free, predicate), extremes(&b, &b_free, predicate));
            [(&a.0, &b.1), (&a.1, &b.0)]
                .map(|(a, b)| predicate.holds(a.compare(b, predicate.is_signed)))
        };
        Value::partly_undef(outcomes[0].into(), (outcomes[0] != outcomes[1]).into())
    }
}

/// The least and the greatest value of an integer with free bits.
fn extremes(known: &Int, free: &Int, predicate: Predicate) -> (Int, Int) {
    let width = known.width();
    let sign =
        if predicate.is_signed { free.and(&Int::signed_min(width)) } else { Int::zero(width) };
    (known.or(&sign), known.or(free).xor(&sign))
}

/// A division is undefined if any choice of its operands makes it so.
fn check_division(is_signed: bool, dividend: &Value, divisor: &Value) -> Step {
    let Some((known, free)) = divisor.known_and_free() else {
        return Err(Stop::undefined("division by poison").because_of(divisor));
    };
    if known.is_zero() {
        let rule = if free.is_zero() { "division by zero" } else { "division by undef" };
        return Err(Stop::undefined(rule));
    }
    let may_be_least = |(bits, free): (Int, Int)| {
        bits.xor(&Int::signed_min(bits.width())).and(&free.not()).is_zero()
    };
    if is_signed && known.or(&free).is_ones() && dividend.known_and_free().is_none_or(may_be_least)
    {
        return Err(Stop::undefined("signed division overflows").because_of(dividend));
    }
    Ok(())
}

fn on_ints(operation: IntOp, flags: Flags, a: &Int, b: &Int) -> Result<Int, Cause> {
    let check = |flag, is_broken: &dyn Fn() -> bool, cause| {
        if flags.has(flag) && is_broken() { Err(cause) } else { Ok(()) }
    };
    let wrapping = |apply: fn(&Int, &Int) -> Int| {
        check(Flags::NSW, &|| a.overflows(apply, b, true), Cause::SignedOverflow)?;
        check(Flags::NUW, &|| a.overflows(apply, b, false), Cause::UnsignedOverflow)?;
        Ok(apply(a, b))
    };
    let count = || match b.saturated() {
        count if count < a.width().into() => Ok(count as u32),
        _ => Err(Cause::ShiftTooFar),
    };
    match operation {
        IntOp::Add => wrapping(Int::add),
        IntOp::Sub => wrapping(Int::sub),
        IntOp::Mul => wrapping(Int::mul),
        IntOp::UDiv => {
            check(Flags::EXACT, &|| !a.urem(b).is_zero(), Cause::Inexact).map(|()| a.udiv(b))
        }
        IntOp::SDiv => {
            check(Flags::EXACT, &|| !a.srem(b).is_zero(), Cause::Inexact).map(|()| a.sdiv(b))
        }
        IntOp::URem => Ok(a.urem(b)),
        IntOp::SRem => Ok(a.srem(b)),
        IntOp::Shl => {
            let count = count()?;
            let shifted = a.shl(count);
            check(Flags::NSW, &|| shifted.ashr(count) != *a, Cause::SignedOverflow)?;
            check(Flags::NUW, &|| shifted.lshr(count) != *a, Cause::UnsignedOverflow)?;
            Ok(shifted)
        }
        IntOp::LShr | IntOp::AShr => {
            let count = count()?;
            check(Flags::EXACT, &|| a.trailing_zeros() < count, Cause::Inexact)?;
            Ok(if operation == IntOp::LShr { a.lshr(count) } else { a.ashr(count) })
        }
        IntOp::And => Ok(a.and(b)),
        IntOp::Or => {
            check(Flags::DISJOINT, &|| !a.and(b).is_zero(), Cause::NotDisjoint).map(|()| a.or(b))
        }
        IntOp::Xor => Ok(a.xor(b)),
    }
}

/// The result for all choices at once, where free bits can express it.
fn on_undef(operation: IntOp, flags: Flags, a: &Value, b: &Value) -> Option<Result<Value, Cause>> {
    let ((a, a_free), (b, b_free)) = (a.known_and_free()?, b.known_and_free()?);
    let (width, free) = (a.width(), a_free.or(&b_free));
    let is_shift = matches!(operation, IntOp::Shl | IntOp::LShr | IntOp::AShr);
    if is_shift && b.or(&b_free).saturated() >= width.into() {
        return Some(Err(Cause::ShiftTooFar));
    }
    let (known, free) = match operation {
        _ if flags != Flags::NONE => return None,
        IntOp::And => (a.and(&b), free.and(&a.or(&a_free)).and(&b.or(&b_free))),
        IntOp::Or => (a.or(&b), free.and(&a.or(&b).not())),
        IntOp::Xor => (a.xor(&b), free),
        IntOp::Add | IntOp::Sub if a_free.is_ones() || b_free.is_ones() => (a, free),
        IntOp::Mul if a_free.is_ones() && b_free.is_ones() => (a, free),
        IntOp::Mul if a_free.is_ones() && b_free.is_zero() => (a, free.shl(b.trailing_zeros())),
        IntOp::Mul if b_free.is_ones() && a_free.is_zero() => (b, free.shl(a.trailing_zeros())),
        IntOp::AShr if a_free.is_negative() => return None,
        _ if is_shift && b_free.is_zero() => {
            (on_ints(operation, flags, &a, &b).ok()?, on_ints(operation, flags, &a_free, &b).ok()?)
        }
        _ => return None,
    };
    Some(Ok(Value::partly_undef(known, free)))
}
