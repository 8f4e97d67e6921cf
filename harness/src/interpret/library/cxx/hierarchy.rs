//! Conversions along base classes: which handler catches an exception, and `dynamic_cast`.

use super::Handler;
use super::type_info::TypeInfo;
use crate::interpret::{Call, Host, Machine, Pointer, Reply, Step, Stop, Thrown};

/// No real class has more subobjects, and a `type_info` that is its own base has no end.
const MAX_SUBOBJECTS: usize = 1 << 14;

pub fn find(name: &str) -> Option<Handler> {
    (name == "__dynamic_cast").then_some(dynamic_cast)
}

/// An object, or a base within it. One that is virtual is listed once for each path to it.
struct Subobject {
    class: TypeInfo,
    /// Null throughout an object that is null.
    at: Pointer,
    /// Tells subobjects apart with no address: the last virtual base on the path, and the offset in it.
    place: (Option<TypeInfo>, i64),
    is_public: bool,
}

fn subobjects(machine: &Machine, class: TypeInfo, at: Pointer) -> Step<Vec<Subobject>> {
    let mut all = vec![Subobject { class, at, place: (None, 0), is_public: true }];
    let mut next = 0;
    while let Some(Subobject { class, at, place, is_public }) = all.get(next) {
        let (at, place, is_public) = (*at, place.clone(), *is_public);
        for base in class.bases(machine) {
            let offset = match base.is_virtual {
                _ if at.is_null() => 0,
                true => table_entry(machine, at, base.offset)?,
                false => base.offset,
            };
            all.push(Subobject {
                at: at.plus(offset as u64),
                place: match base.is_virtual {
                    true => (Some(base.class.clone()), 0),
                    false => (place.0.clone(), place.1.wrapping_add(base.offset)),
                },
                is_public: is_public && base.is_public,
                class: base.class,
            });
        }
        if all.len() > MAX_SUBOBJECTS {
            return Err(Stop::refused(format_args!("a class with over {MAX_SUBOBJECTS} bases")));
        }
        next += 1;
    }
    Ok(all)
}

fn no_table() -> Stop {
    Stop::undefined("an object of a polymorphic class has no virtual table")
}

/// A number in the virtual table of an object.
fn table_entry(machine: &Machine, object: Pointer, offset: i64) -> Step<i64> {
    let entry = machine.peek_pointer(object).ok_or_else(no_table)?.plus(offset as u64);
    machine.peek_int(entry, machine.word_size()).ok_or_else(no_table)
}

/// The subobject of a class, if there is just one, and a public path leads to it.
fn unique(all: &[Subobject], class: &TypeInfo) -> Option<Pointer> {
    let matching = || all.iter().filter(|it| it.class == *class);
    let public = matching().find(|it| it.is_public)?;
    matching().all(|other| other.place == public.place).then_some(public.at)
}

/// What a handler for `type_info` gets, if it catches the exception.
pub fn catches(
    machine: &mut Machine,
    type_info: Pointer,
    thrown: &Thrown,
) -> Step<Option<Pointer>> {
    if type_info.is_null() {
        return Ok(Some(thrown.handle));
    }
    let (Some(wanted), given) = (TypeInfo::at(machine, type_info), TypeInfo::of(machine, thrown))
    else {
        return Ok(None);
    };
    let Some(to) = wanted.pointee(machine) else {
        return Ok(unique(&subobjects(machine, given, thrown.handle)?, &wanted));
    };
    // A handler of a pointer gets the pointer itself, and not its address.
    let pointer = machine.peek_pointer(thrown.handle).unwrap_or(Pointer::NULL);
    let Some(from) = given.pointee(machine).filter(|from| from.qualifiers & !to.qualifiers == 0)
    else {
        return Ok((&*given.name == "_ZTIDn").then_some(Pointer::NULL));
    };
    let is_to_void = &*to.ty.name == "_ZTIv" && !from.ty.name.starts_with("_ZTIF");
    if is_to_void || only_gains_qualifiers(machine, given, wanted) {
        return Ok(Some(pointer));
    }
    Ok(unique(&subobjects(machine, from.ty, pointer)?, &to.ty))
}

/// A level of a pointer may gain one only below levels that are all `const`.
fn only_gains_qualifiers(machine: &Machine, mut given: TypeInfo, mut wanted: TypeInfo) -> bool {
    for _ in 0..MAX_SUBOBJECTS {
        match (given.pointee(machine), wanted.pointee(machine)) {
            (Some(from), Some(to)) if from.qualifiers & !to.qualifiers == 0 => {
                if from.ty == to.ty || to.qualifiers & 1 == 0 {
                    return from.ty == to.ty;
                }
                (given, wanted) = (from.ty, to.ty);
            }
            _ => break,
        }
    }
    false
}

/// The type of the whole object that a polymorphic one is part of.
pub fn dynamic_type(machine: &Machine, object: Pointer) -> Step<TypeInfo> {
    let table = machine.peek_pointer(object).ok_or_else(no_table)?;
    let type_info = machine.peek_pointer(table.plus(machine.word_size().wrapping_neg()));
    type_info.and_then(|at| TypeInfo::at(machine, at)).ok_or_else(no_table)
}

fn dynamic_cast(machine: &mut Machine, _: &mut dyn Host, call: &Call) -> Step<Reply> {
    let object = call.pointer(0)?;
    machine.read_pointer(object)?;
    let class =
        |index| TypeInfo::at(machine, call.pointer(index)?).ok_or_else(|| call.wrong_type());
    let (from, to) = (class(1)?, class(2)?);
    let whole = object.plus(table_entry(machine, object, -2 * machine.word_size() as i64)? as u64);
    let all = subobjects(machine, dynamic_type(machine, object)?, whole)?;
    let is_source = |it: &Subobject| it.class == from && it.at.address == object.address;
    // Down, to the one object of the class that has the source as a base. Or else across.
    let mut holders = Vec::new();
    for candidate in all.iter().filter(|it| it.class == to) {
        let parts = subobjects(machine, to.clone(), candidate.at)?;
        holders
            .extend(parts.iter().filter(|it| is_source(it)).map(|it| (candidate.at, it.is_public)));
    }
    let down =
        holders.iter().find(|(at, is_public)| *is_public && holders.iter().all(|it| it.0 == *at));
    let across =
        || unique(&all, &to).filter(|_| all.iter().any(|it| is_source(it) && it.is_public));
    call.returns(down.map(|(at, _)| *at).or_else(across))
}
