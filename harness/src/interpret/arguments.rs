//! Rust's values as the interpreter's, and back. A run works on a copy of what a reference points to.

use std::ptr;
use std::rc::Rc;

use super::{
    Byte, Format, Int, Kind, Layout, Machine, ObjectKind, Origin, Pointer, Step, Type, Value,
};
use crate::exec::{self, Passed, Reference};
use crate::llvm::exec::Word;

/// The same type, as one that Rust's may stand for.
pub fn kind_of(ty: &Layout) -> exec::Kind {
    match &ty.kind {
        Kind::Void if ty.unmodelled.is_none() => exec::Kind::Void,
        Kind::Int(width @ ..=Word::BITS) => exec::Kind::Int(*width),
        Kind::Float(Format::Single) => exec::Kind::Float,
        Kind::Float(Format::Double) => exec::Kind::Double,
        Kind::Pointer { .. } => exec::Kind::Pointer,
        Kind::Vector(element, length) | Kind::Array(element, length) => exec::Kind::Sequence {
            element: Rc::new(kind_of(element)),
            length: *length,
            stride: ty.part(1).1,
            is_vector: ty.is_vector(),
        },
        Kind::Struct(fields) => {
            let fields = fields.iter().map(|(field, offset)| (kind_of(field), *offset)).collect();
            exec::Kind::Struct { fields, is_packed: false }
        }
        _ => exec::Kind::Other(ty.to_string().into()),
    }
}

/// Calls `visit` with each scalar of a value, in order.
pub fn for_each_scalar<E>(
    value: &Value,
    visit: &mut dyn FnMut(&Value) -> Result<(), E>,
) -> Result<(), E> {
    match value {
        Value::Void => Ok(()),
        Value::List(parts) => parts.iter().try_for_each(|part| for_each_scalar(part, visit)),
        scalar => visit(scalar),
    }
}

/// A reference that a run was given: the position of its argument, and where its copy is.
pub struct Given<'a> {
    position: usize,
    start: Pointer,
    reference: &'a Reference<'a>,
}

/// Makes values of these types from their scalars.
pub fn pass<'a>(
    machine: &mut Machine,
    scalars: &'a [Passed<'a>],
    types: &[Type],
) -> Step<(Vec<Value>, Vec<Given<'a>>)> {
    let (mut rest, mut values, mut given) = (scalars.iter(), Vec::new(), Vec::<Given>::new());
    for (position, ty) in types.iter().enumerate() {
        let mut next = |ty: &Layout, _: &Value| -> Step<Value> {
            Ok(match rest.next().expect("Rust's type stands for this one") {
                Passed::Word(word) => Value::from_bits(ty, Int::new(ty.width(), *word)),
                Passed::Reference(reference) => {
                    let (whole, offset) = largest_around(reference, scalars);
                    let start = match given.iter().find(|it| ptr::eq(it.reference, whole)) {
                        Some(copy) => copy.start,
                        None => {
                            let start = copy_in(machine, whole, position)?;
                            given.push(Given { position, start, reference: whole });
                            start
                        }
                    };
                    start.plus(offset as u64).into()
                }
            })
        };
        values.push(match ty.kind {
            Kind::Void => Value::Void,
            _ => Value::zero(ty).map_scalars(ty, &mut next)?,
        });
    }
    Ok((values, given))
}

/// A part of another argument stays a part of it. Gives that argument, and the part's offset.
fn largest_around<'a>(
    part: &'a Reference<'a>,
    scalars: &'a [Passed<'a>],
) -> (&'a Reference<'a>, usize) {
    let wholes = scalars.iter().filter_map(|scalar| match scalar {
        Passed::Reference(whole) => Some((whole, part.offset_in(whole)?)),
        Passed::Word(_) => None,
    });
    wholes.max_by_key(|(whole, _)| whole.size()).unwrap_or((part, 0))
}

fn copy_in(machine: &mut Machine, reference: &Reference, position: usize) -> Step<Pointer> {
    let bytes: Vec<Byte> = reference.bytes().into_iter().map(Byte::new).collect();
    let start = machine.memory.allocate(ObjectKind::Given(position), bytes.len() as u64, 64)?;
    machine.memory.poke(start, &bytes);
    machine.memory.set_read_only(start.provenance, reference.writable().is_none());
    Ok(start)
}

/// Copies back what the run wrote. Fails with the position of an argument that now holds poison.
pub fn take_back(machine: &Machine, given: &[Given]) -> Result<(), (usize, Origin)> {
    for Given { position, start, reference } in given {
        let Some(lent) = reference.writable() else { continue };
        let Some(object) = machine.memory.object(start.provenance) else { continue };
        // Padding is `undef`, and any value will do for it.
        let bits =
            |byte: Byte| byte.poison.map_or(Ok(byte.bits), |origin| Err((*position, origin)));
        lent.set(&object.bytes().map(bits).collect::<Result<Vec<u8>, _>>()?);
    }
    Ok(())
}
