//! What surrounds each float operation: fast-math flags, and the choice of a NaN.

use std::cmp::Ordering;

use crate::interpret::{Cause, ChoiceKind, Class, Flags, Float, Int, Layout, Machine, Step, Value};

impl Machine {
    /// [`lanewise`](Machine::lanewise) for floats of the type `of`, with what flags say of operands.
    pub fn map_floats(
        &mut self,
        ty: &Layout,
        of: &Layout,
        flags: Flags,
        operands: &[Value],
        apply: &mut dyn FnMut(&mut Machine, &[Float]) -> Step<Value>,
    ) -> Step<Value> {
        let format = of.format().expect("the operands are floats");
        self.map_ints(ty, operands, &mut |machine, ints| {
            let floats: Vec<Float> =
                ints.iter().map(|int| format.with_bits(int.low128())).collect();
            if let Some(cause) = floats.iter().find_map(|&float| ruled_out(flags, float)) {
                return Ok(machine.poison(cause));
            }
            let floats: Vec<Float> =
                floats.into_iter().map(|it| machine.loosened(flags, it)).collect();
            apply(machine, &floats)
        })
    }

    /// The result of a mathematical operation. If it is a NaN, which one is a choice.
    pub fn rounded(&mut self, flags: Flags, result: Float, operands: &[Float]) -> Value {
        if flags.has(Flags::REWRITES) {
            self.note(ChoiceKind::Approximation);
        }
        if !result.is_nan() || flags.has(Flags::NNAN) {
            return self.flagged(flags, result);
        }
        let mut options = Vec::new();
        for operand in operands.iter().filter(|operand| operand.is_nan()) {
            let nans = operand.propagated(result.format);
            options.extend(nans.map(|nan| nan.with_sign(operand.is_negative())));
        }
        options.push(result.format.nan());
        let negated: Vec<Float> = options.iter().map(|nan| nan.negated()).collect();
        let options = options.into_iter().chain(negated).map(Float::to_int);
        self.choose_among(ChoiceKind::Nan, options).into()
    }

    /// A result as its flags leave it. The bits of a NaN stay as they are.
    pub fn flagged(&mut self, flags: Flags, result: Float) -> Value {
        match ruled_out(flags, result) {
            Some(cause) => self.poison(cause),
            None => self.loosened(flags, result).into(),
        }
    }

    /// Applies the flags of a `phi`, a `select` or a call to its result.
    pub fn with_fast_math(&mut self, flags: Flags, ty: &Layout, value: Value) -> Step<Value> {
        if !flags.has(Flags::NNAN | Flags::NINF | Flags::NSZ) {
            return Ok(value);
        }
        value.map_scalars(ty, &mut |ty, scalar| match (ty.format(), scalar) {
            (Some(format), Value::Int(_) | Value::Undef(_)) => {
                let bits = self.pick(scalar).expect("it is not poison");
                Ok(self.flagged(flags, format.with_bits(bits.low128())))
            }
            _ => Ok(scalar.clone()),
        })
    }

    fn loosened(&mut self, flags: Flags, float: Float) -> Float {
        if flags.has(Flags::NSZ) && float.class() == Class::Zero {
            return self.either_zero(float);
        }
        if self.choices.is_recording
            && self.function().is_some_and(|it| it.attributes.function.flushes_subnormals)
            && float.class() == Class::Subnormal
        {
            self.note(ChoiceKind::Approximation);
        }
        float
    }

    /// This zero, or the one with the other sign.
    pub fn either_zero(&mut self, zero: Float) -> Float {
        let options = [zero, zero.negated()].map(Float::to_int);
        zero.format.with_bits(self.choose_among(ChoiceKind::ZeroSign, options).low128())
    }

    pub(super) fn compare_floats(
        &mut self,
        outcomes: u32,
        flags: Flags,
        ty: &Layout,
        of: &Layout,
        operands: &[Value],
    ) -> Step<Value> {
        // A comparison does not tell zeros apart anyway.
        let flags = Flags(flags.0 & !Flags::NSZ.0);
        self.map_floats(ty, of, flags, operands, &mut |machine, floats| {
            machine.note_comparison(&floats[0].to_int(), &floats[1].to_int());
            if flags.has(Flags::REWRITES) {
                machine.note(ChoiceKind::Approximation);
            }
            let outcome = match floats[0].compare(floats[1]) {
                Some(Ordering::Equal) => 1,
                Some(Ordering::Greater) => 2,
                Some(Ordering::Less) => 4,
                None => 8,
            };
            Ok(Int::from(outcomes & outcome != 0).into())
        })
    }
}

fn ruled_out(flags: Flags, float: Float) -> Option<Cause> {
    if !flags.has(Flags::NNAN | Flags::NINF) {
        return None;
    }
    match float.class() {
        Class::Nan if flags.has(Flags::NNAN) => Some(Cause::Nan),
        Class::Infinite if flags.has(Flags::NINF) => Some(Cause::Infinity),
        _ => None,
    }
}
