//! Values as bits and bytes: what `bitcast`, `load` and `store` share.

use super::{Byte, Memory, Pointer, Provenance};
use crate::interpret::{Int, Kind, Layout, Origin, Value};

/// A scalar or a vector as one string of bits.
pub struct Bits {
    known: Int,
    undef: Int,
    poison: Int,
    origin: Origin,
}

impl Bits {
    fn zero(width: u32) -> Bits {
        let zero = Int::zero(width);
        Bits { known: zero.clone(), undef: zero.clone(), poison: zero, origin: Origin::INPUT }
    }

    pub fn of(value: &Value, ty: &Layout, is_big_endian: bool) -> Bits {
        let width = ty.width();
        let mut bits = Bits::zero(width);
        match value {
            Value::Int(int) => bits.known = int.clone(),
            Value::Pointer(pointer) => bits.known = Int::new(width, pointer.address.into()),
            Value::Undef(undef) => {
                (bits.known, bits.undef) = (undef.known.clone(), undef.free.clone())
            }
            Value::Poison(origin) => (bits.poison, bits.origin) = (Int::ones(width), *origin),
            Value::List(lanes) => bits = Bits::of_lanes(lanes, ty.lane(), is_big_endian),
            Value::Void => {}
        }
        bits
    }

    pub fn to_value(&self, ty: &Layout, is_big_endian: bool) -> Value {
        if let Kind::Vector(lane, count) = &ty.kind {
            let mut lanes = Vec::with_capacity(*count as usize);
            self.split(lane.width(), &mut |bits| lanes.push(bits.to_value(lane, false)));
            if is_big_endian {
                lanes.reverse();
            }
            return Value::List(lanes.into());
        }
        match (self.poison.is_zero(), self.undef.is_zero()) {
            (false, _) => Value::Poison(self.origin),
            (true, true) => Value::from_bits(ty, self.known.clone()),
            (true, false) => Value::partly_undef(self.known.clone(), self.undef.clone()),
        }
    }

    /// This and `split` go by halves, since each step takes time in the width that it works on.
    fn of_lanes(lanes: &[Value], ty: &Layout, is_big_endian: bool) -> Bits {
        if let [lane] = lanes {
            return Bits::of(lane, ty, is_big_endian);
        }
        let (first, second) = lanes.split_at(lanes.len() / 2);
        let (low, high) = if is_big_endian { (second, first) } else { (first, second) };
        let mut bits = Bits::zero(lanes.len() as u32 * ty.width());
        bits.insert(&Bits::of_lanes(low, ty, is_big_endian), 0);
        bits.insert(&Bits::of_lanes(high, ty, is_big_endian), low.len() as u32 * ty.width());
        bits
    }

    /// Visits each piece of `unit` bits, the least significant first.
    fn split(&self, unit: u32, visit: &mut dyn FnMut(&Bits)) {
        let width = self.known.width();
        if width == unit {
            return visit(self);
        }
        let middle = width / unit / 2 * unit;
        self.field(0, middle).split(unit, visit);
        self.field(middle, width - middle).split(unit, visit);
    }

    fn insert(&mut self, part: &Bits, start: u32) {
        let placed = |whole: &Int, part: &Int| whole.or(&part.zext(whole.width()).shl(start));
        self.known = placed(&self.known, &part.known);
        if !part.undef.is_zero() {
            self.undef = placed(&self.undef, &part.undef);
        }
        if !part.poison.is_zero() {
            (self.poison, self.origin) = (placed(&self.poison, &part.poison), part.origin);
        }
    }

    fn field(&self, start: u32, width: u32) -> Bits {
        let [known, undef, poison] =
            [&self.known, &self.undef, &self.poison].map(|bits| bits.field(start, width));
        Bits { known, undef, poison, origin: self.origin }
    }

    fn byte(&self, index: usize) -> Byte {
        let Bits { known, undef, poison, origin } = self.field(8 * index as u32, 8);
        match poison.is_zero() {
            true => Byte { undef: undef.low() as u8, ..Byte::new(known.low() as u8) },
            false => Byte::poison(origin),
        }
    }

    /// From bytes, the least significant first.
    fn from_bytes(width: u32, bytes: &[Byte]) -> Bits {
        let gather = |part: fn(&Byte) -> u8| {
            Int::from_bytes(width, &bytes.iter().map(part).collect::<Vec<_>>())
        };
        let mut bits = Bits { known: gather(|byte| byte.bits), ..Bits::zero(width) };
        if !bytes.iter().all(|byte| byte.is_well_defined()) {
            bits.undef = gather(|byte| byte.undef);
            bits.poison = gather(|byte| if byte.poison.is_some() { 0xff } else { 0 });
            bits.origin = bytes.iter().find_map(|byte| byte.poison).unwrap_or(Origin::INPUT);
        }
        bits
    }
}

/// Whether each part of a value has bytes of its own, which the lanes of `<8 x i1>` have not.
fn has_separate_parts(ty: &Layout) -> bool {
    ty.part_count().is_some() && ty.lane().width().is_multiple_of(8)
}

impl Memory {
    /// The bytes that a store writes. The padding of an aggregate is `undef`.
    pub fn encode(&self, value: &Value, ty: &Layout) -> Vec<Byte> {
        let mut bytes = vec![Byte::UNDEF; ty.size as usize];
        self.encode_into(&mut bytes, value, ty);
        bytes
    }

    fn encode_into(&self, bytes: &mut [Byte], value: &Value, ty: &Layout) {
        if has_separate_parts(ty) {
            for (index, part) in value.parts().iter().enumerate() {
                let (ty, offset) = ty.part(index);
                self.encode_into(&mut bytes[offset as usize..][..ty.size as usize], part, ty);
            }
            return;
        }
        let plain = match value {
            Value::Int(Int::Narrow(_, bits)) => Some((*bits, Provenance::NONE)),
            Value::Pointer(pointer) => Some((pointer.address.into(), pointer.provenance)),
            _ => None,
        };
        if let Some((bits, provenance)) = plain {
            let mut index = 0;
            while index < bytes.len() {
                bytes[index] =
                    Byte { bits: (bits >> (8 * index)) as u8, undef: 0, poison: None, provenance };
                index += 1;
            }
        } else {
            let bits = Bits::of(value, ty, self.is_big_endian);
            if !bits.poison.is_zero() && bits.poison != Int::ones(ty.width()) {
                self.has_spread_poison.set(true);
            }
            bytes.iter_mut().enumerate().for_each(|(index, byte)| *byte = bits.byte(index));
        }
        if self.is_big_endian {
            bytes.reverse();
        }
    }

    /// A short cut for a well-defined integer or float.
    fn decode_plain(&self, bytes: &[Byte], ty: &Layout) -> Option<Value> {
        if self.is_big_endian
            || bytes.len() > 16
            || !matches!(ty.kind, Kind::Int(_) | Kind::Float(_))
        {
            return None;
        }
        let (mut bits, mut index) = (0, 0);
        while index < bytes.len() {
            let Byte { bits: byte, undef: 0, poison: None, .. } = bytes[index] else { return None };
            bits |= (byte as u128) << (8 * index);
            index += 1;
        }
        Some(Value::Int(Int::new(ty.width(), bits)))
    }

    /// The value that a load of these bytes gives.
    pub fn decode(&self, bytes: &[Byte], ty: &Layout) -> Value {
        if let Some(count) = ty.part_count().filter(|_| has_separate_parts(ty)) {
            let part = |index| {
                let (ty, offset) = ty.part(index);
                self.decode(&bytes[offset as usize..][..ty.size as usize], ty)
            };
            return (0..count).map(part).collect();
        }
        if let Some(value) = self.decode_plain(bytes, ty) {
            return value;
        }
        let bits = match self.is_big_endian {
            true => Bits::from_bytes(ty.width(), &bytes.iter().rev().copied().collect::<Vec<_>>()),
            false => Bits::from_bytes(ty.width(), bytes),
        };
        match bits.to_value(ty, self.is_big_endian) {
            Value::Pointer(Pointer { address, .. })
                if bytes[0].provenance != Provenance::NONE
                    && bytes.iter().all(|byte| byte.provenance == bytes[0].provenance) =>
            {
                Pointer { address, provenance: bytes[0].provenance }.into()
            }
            value => value,
        }
    }
}
