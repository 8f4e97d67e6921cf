//! What attributes and metadata promise about a value.

use super::Machine;
use super::frame::{BOXED, Word};
use crate::interpret::{
    Attributes, Cause, Int, Layout, Memory, Object, Pointer, Provenance, Step, Stop, Value,
};

impl Machine {
    /// The value, or poison where it breaks a promise. `noundef` is checked last, for all the sets.
    pub fn hold_to(&mut self, sets: &[&Attributes], ty: &Layout, mut value: Value) -> Step<Value> {
        for set in sets.iter().filter(|set| set.constrains_value) {
            value = value
                .map_scalars(ty, &mut |ty, scalar| Step::Ok(self.constrained(set, ty, scalar)))?;
        }
        for set in sets {
            let size = set.dereferenceable.max(set.dereferenceable_or_null);
            if (set.noundef || size > 0) && value.ill_defined_part().is_some() {
                let rule = match set.noundef {
                    true => "a `noundef` value is poison or undef",
                    false => "a `dereferenceable` pointer is poison or undef",
                };
                return Err(Stop::undefined(rule).because_of(&value));
            }
            if let Value::Pointer(pointer) = value {
                let size = if pointer.is_null() { set.dereferenceable } else { size };
                self.check_dereferenceable(pointer, ty, size)?;
                let is_constant =
                    || self.memory.object_of(pointer).is_some_and(Object::is_read_only);
                if set.writable && size > 0 && set.byval.is_none() && is_constant() {
                    return Err(Stop::undefined("a `writable` pointer leads to constant memory"));
                }
            }
        }
        Ok(value)
    }

    pub fn check_dereferenceable(&self, pointer: Pointer, ty: &Layout, size: u64) -> Step {
        if size == 0 || pointer.provenance == Provenance::NONE && self.null_is_valid(ty) {
            return Ok(());
        }
        match self.memory.find(pointer, size) {
            Err(stop) if stop.reason() != crate::interpret::Reason::Refused => {
                Err(Stop::undefined("a `dereferenceable` pointer is not")
                    .with_detail(format_args!("no live object has {size} bytes there")))
            }
            _ => Ok(()),
        }
    }

    fn constrained(&mut self, set: &Attributes, ty: &Layout, scalar: &Value) -> Value {
        let bits = match scalar {
            Value::Pointer(pointer) => Int::new(64, pointer.address.into()),
            Value::Int(int) => int.clone(),
            Value::Undef(_) => {
                // Some choices would be poison, but choosing would hide the `undef` from `noundef`.
                self.note(crate::interpret::ChoiceKind::Unspecified);
                return scalar.clone();
            }
            _ => return scalar.clone(),
        };
        let class = ty.format().map_or(0, |format| format.with_bits(bits.low128()).class_bit());
        if set.nonnull && bits.is_zero() {
            self.poison(Cause::Null)
        } else if !bits.low().is_multiple_of(set.alignment.max(1)) {
            self.poison(Cause::Misaligned)
        } else if !set.is_in_range(&bits) {
            self.poison(Cause::OutOfRange)
        } else if set.nofpclass & class != 0 {
            self.poison(Cause::FloatClass)
        } else {
            scalar.clone()
        }
    }
}

impl Attributes {
    /// Whether a register surely keeps every promise. If not, [`Machine::hold_to`] decides.
    #[inline(always)]
    pub(super) fn surely_admits(&self, word: Word, memory: &Memory) -> bool {
        word.tag < BOXED && (!self.constrains_value || self.admits_bits(word, memory))
    }

    fn admits_bits(&self, word: Word, memory: &Memory) -> bool {
        let size = self.dereferenceable.max(self.dereferenceable_or_null);
        let is_within = |(low, high): &(Int, Int)| {
            let mask = u64::MAX >> (64 - low.width());
            word.bits.wrapping_sub(low.low()) & mask < high.low().wrapping_sub(low.low()) & mask
        };
        let has_room = |object: &Object| {
            object.is_live()
                && object.contains(word.bits, size)
                && !(self.writable && object.is_read_only())
        };
        self.byval.is_none()
            && self.nofpclass == 0
            && !(self.nonnull && word.bits == 0)
            && word.bits & (self.alignment.max(1) - 1) == 0
            && (self.ranges.is_empty() || self.ranges.iter().any(is_within))
            && (size == 0 || memory.object(Provenance(word.tag)).is_some_and(has_room))
    }
}
