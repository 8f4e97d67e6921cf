use std::slice;

use crate::interpret::{
    Bits, Cast, Cause, ChoiceKind, Flags, Int, Layout, Machine, ObjectKind, Pointer, Provenance,
    Step, Value,
};

impl Machine {
    pub fn cast(
        &mut self,
        cast: Cast,
        flags: Flags,
        from: &Layout,
        to: &Layout,
        value: &Value,
    ) -> Step<Value> {
        let (operands, lane) = (slice::from_ref(value), to.lane());
        let format = || to.format().expect("the result is a float");
        match cast {
            Cast::Bits if lane.is_pointer() => {
                // Between `ptr` and `<1 x ptr>`, if the types differ at all.
                let lanes = value.parts().iter().cloned();
                Ok(if to.is_vector() { lanes.collect() } else { value.lane(0).clone() })
            }
            Cast::Bits => {
                let is_big_endian = self.memory.is_big_endian;
                Ok(Bits::of(value, from, is_big_endian).to_value(to, is_big_endian))
            }
            Cast::FloatToFloat => {
                self.map_floats(to, from, flags, operands, &mut |machine, floats| {
                    Ok(machine.rounded(flags, floats[0].convert(format()), floats))
                })
            }
            Cast::FloatToInt { is_signed } => {
                self.map_floats(to, from, flags, operands, &mut |machine, floats| {
                    let int = floats[0].truncate(lane.width(), is_signed);
                    Ok(int.map_or_else(|| machine.poison(Cause::DoesNotFit), Value::Int))
                })
            }
            Cast::IntToFloat { is_signed } => self.map_ints(to, operands, &mut |machine, ints| {
                Ok(match flags.has(Flags::NNEG) && ints[0].is_negative() {
                    true => machine.poison(Cause::Negative),
                    false => format().round_int(&ints[0], is_signed).into(),
                })
            }),
            _ => self.lanewise(to, operands, &mut |machine, values| {
                Ok(machine.resize(cast, flags, from.lane(), lane, &values[0]))
            }),
        }
    }

    /// The casts between integers and pointers of any widths.
    fn resize(
        &mut self,
        cast: Cast,
        flags: Flags,
        from: &Layout,
        to: &Layout,
        value: &Value,
    ) -> Value {
        let (width, is_signed) = (to.width(), cast == Cast::Extend { is_signed: true });
        if cast == Cast::AddressSpace {
            // The target says what the address becomes; only the object is sure to stay.
            self.note(ChoiceKind::Address);
        }
        let int = match value {
            Value::Pointer(pointer) if cast == Cast::AddressSpace => {
                let address = Int::new(width, pointer.address.into()).low();
                return Pointer { address, ..*pointer }.into();
            }
            Value::Pointer(pointer)
                if self.choices.is_widening && self.is_placed_freely(*pointer) =>
            {
                // Each placement keeps the bits below the object's alignment.
                let base = self.memory.object(pointer.provenance).map_or(1, |object| object.base);
                let free = Int::ones(from.width()).shl(base.trailing_zeros()).zext(width);
                return Value::partly_undef(Int::new(width, pointer.address.into()), free);
            }
            Value::Pointer(pointer) => Int::new(from.width(), self.address_of(*pointer).into()),
            Value::Undef(undef)
                if flags == Flags::NONE && !(is_signed && undef.free.is_negative()) =>
            {
                let (known, free) = (undef.known.extend(width, is_signed), undef.free.zext(width));
                return match free.is_zero() {
                    true => Value::from_bits(to, known),
                    false => Value::partly_undef(known, free),
                };
            }
            _ => match self.pick(value) {
                Ok(int) => int,
                Err(origin) => return Value::Poison(origin),
            },
        };
        if flags.has(Flags::NSW) && !int.fits(width, true) {
            self.poison(Cause::SignedOverflow)
        } else if flags.has(Flags::NUW) && !int.fits(width, false) {
            self.poison(Cause::UnsignedOverflow)
        } else if flags.has(Flags::NNEG) && int.is_negative() {
            self.poison(Cause::Negative)
        } else {
            Value::from_bits(to, int.extend(width, is_signed))
        }
    }

    fn is_placed_freely(&self, pointer: Pointer) -> bool {
        let kind = self.memory.object(pointer.provenance).map(|object| object.kind);
        matches!(kind, Some(ObjectKind::Stack(_) | ObjectKind::Heap(_)))
    }

    /// The address of a pointer as a number, which from then on may lead back to its object.
    pub fn address_of(&mut self, pointer: Pointer) -> u64 {
        if self.memory.object(pointer.provenance).is_some() {
            self.memory.expose(pointer.provenance);
            self.note_addresses(&[pointer.provenance]);
        }
        pointer.address
    }

    /// Records that a result depends on where these objects are.
    pub(super) fn note_addresses(&mut self, objects: &[Provenance]) {
        let may_move =
            |provenance: &Provenance| match self.memory.object(*provenance).map(|it| it.kind) {
                Some(ObjectKind::Variable(index)) => {
                    let variable = &self.program.variables[index];
                    variable.is_constant && variable.symbol.is_local
                }
                Some(kind) => matches!(kind, ObjectKind::Stack(_) | ObjectKind::Heap(_)),
                None => *provenance != Provenance::ANY,
            };
        let is_unwidened = self.choices.is_unwidened || objects.iter().any(may_move);
        self.note(ChoiceKind::Address);
        self.choices.is_unwidened = is_unwidened;
    }
}
