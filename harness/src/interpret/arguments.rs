//! Rust's values as the arguments of a run. A run works on a copy of what a reference points to.

use super::datum::stands_for;
use super::{Byte, Format, Int, Layout, Machine, ObjectKind, Origin, Step, Type, Value};
use crate::exec::{Kind, Passed};

pub fn fit(kinds: &[Kind], types: &[Type]) -> bool {
    kinds.len() == types.len() && kinds.iter().zip(types).all(|(&kind, ty)| fits(kind, ty))
}

pub fn fits(kind: Kind, ty: &Layout) -> bool {
    match kind {
        Kind::Void => ty.kind == super::Kind::Void,
        Kind::Int(width) => stands_for(&Layout::int(width), ty),
        Kind::Float => ty.kind == super::Kind::Float(Format::Single),
        Kind::Double => ty.kind == super::Kind::Float(Format::Double),
        Kind::Pointer => ty.is_pointer(),
    }
}

pub fn pass(machine: &mut Machine, passed: &[Passed], types: &[Type]) -> Step<Vec<Value>> {
    let mut values = Vec::with_capacity(passed.len());
    for (position, (argument, ty)) in passed.iter().zip(types).enumerate() {
        let bytes: Vec<Byte> = match argument {
            Passed::Word(word) => {
                values.push(Value::from_bits(ty, Int::new(ty.width(), (*word).into())));
                continue;
            }
            Passed::Shared(bytes) => bytes.iter().copied().map(Byte::new).collect(),
            Passed::Text(bytes) => bytes.iter().copied().map(Byte::new).collect(),
            Passed::Writable(cells) => cells.iter().map(|cell| Byte::new(cell.get())).collect(),
        };
        let start = machine.memory.allocate(ObjectKind::Given(position), bytes.len() as u64, 64)?;
        machine.memory.poke(start, &bytes);
        machine.memory.set_read_only(start.provenance, !matches!(argument, Passed::Writable(_)));
        values.push(start.into());
    }
    Ok(values)
}

/// Copies back what the run wrote. Fails with the position of an argument that now holds poison.
pub fn take_back(
    machine: &Machine,
    passed: &[Passed],
    values: &[Value],
) -> Result<(), (usize, Origin)> {
    for (position, pair) in passed.iter().zip(values).enumerate() {
        let (Passed::Writable(cells), Value::Pointer(start)) = pair else { continue };
        let bytes = machine.memory.object(start.provenance).into_iter().flat_map(|it| it.bytes());
        for (cell, byte) in cells.iter().zip(bytes) {
            if let Some(origin) = byte.poison {
                return Err((position, origin));
            }
            // Padding is `undef`, and any value will do for it.
            cell.set(byte.bits);
        }
    }
    Ok(())
}
