//! Reading a `type_info`: the module's own by its layout, and the library's by its name.

use std::rc::Rc;

use super::standard::StandardClass;
use crate::interpret::{Layout, Machine, ObjectKind, Pointer, Thrown, Value};

#[derive(Clone)]
pub struct TypeInfo {
    /// That of its symbol, such as `_ZTIi`.
    pub name: Rc<str>,
    /// Where the module defines it.
    definition: Option<Pointer>,
}

pub struct Base {
    pub class: TypeInfo,
    /// Of the base. For a virtual one, of the entry in the virtual table that has its offset.
    pub offset: i64,
    pub is_virtual: bool,
    pub is_public: bool,
}

/// What a pointer type points to, with a bit for `const`, one for `volatile` and one for `restrict`.
pub struct Pointee {
    pub qualifiers: i64,
    pub ty: TypeInfo,
}

impl PartialEq for TypeInfo {
    fn eq(&self, other: &TypeInfo) -> bool {
        self.name == other.name && (!self.name.is_empty() || self.definition == other.definition)
    }
}

impl TypeInfo {
    fn named(name: &str) -> TypeInfo {
        TypeInfo { name: ["_ZTI", name].concat().into(), definition: None }
    }

    pub fn of(machine: &Machine, thrown: &Thrown) -> TypeInfo {
        let by_name = || TypeInfo { name: thrown.type_name.clone(), definition: None };
        TypeInfo::at(machine, thrown.type_info).unwrap_or_else(by_name)
    }

    pub fn at(machine: &Machine, pointer: Pointer) -> Option<TypeInfo> {
        let object = machine.memory.object_of(pointer)?;
        if let Some(symbol) = machine.symbol_at(pointer).filter(|_| object.base == pointer.address)
        {
            let definition = matches!(object.kind, ObjectKind::Variable(_)).then_some(pointer);
            return Some(TypeInfo { name: symbol.name.clone(), definition });
        }
        // It is inside one of the library's virtual tables.
        let name = machine.peek_pointer(pointer.plus(machine.word_size()))?;
        let object = machine.memory.object_of(name)?;
        let addresses = (name.address..).take_while(|&address| object.contains(address, 1));
        let name: String = addresses
            .map(|address| object.byte_at(address).bits as char)
            .take_while(|&it| it != '\0')
            .collect();
        Some(TypeInfo::named(&name))
    }

    /// The class of the `type_info` itself, and the address of the fields after its name.
    fn layout<'m>(&self, machine: &'m Machine) -> Option<(&'m str, Pointer)> {
        let start = self.definition?;
        let table = &machine.symbol_at(machine.peek_pointer(start)?)?.name;
        Some((table.strip_prefix("_ZTVN10__cxxabiv1")?, start.plus(2 * machine.word_size())))
    }

    /// The direct ones.
    pub fn bases(&self, machine: &Machine) -> Vec<Base> {
        let only = |class| Base { class, offset: 0, is_virtual: false, is_public: true };
        let class_at = |at| TypeInfo::at(machine, machine.peek_pointer(at)?);
        let word = machine.word_size();
        match self.layout(machine) {
            Some(("20__si_class_type_infoE", fields)) => {
                class_at(fields).map(only).into_iter().collect()
            }
            Some(("21__vmi_class_type_infoE", fields)) => {
                let base = |index: i64| {
                    let entry = fields.plus(8 + index as u64 * 2 * word);
                    let flags = machine.peek_int(entry.plus(word), word)?;
                    let (is_virtual, is_public) = (flags & 1 != 0, flags & 2 != 0);
                    Some(Base {
                        class: class_at(entry)?,
                        offset: flags >> 8,
                        is_virtual,
                        is_public,
                    })
                };
                (0..machine.peek_int(fields.plus(4), 4).unwrap_or(0)).map_while(base).collect()
            }
            _ => {
                let class = self.name.strip_prefix("_ZTI").and_then(StandardClass::named);
                class
                    .and_then(|class| class.base)
                    .map(TypeInfo::named)
                    .map(only)
                    .into_iter()
                    .collect()
            }
        }
    }

    /// `None` unless it is of a pointer.
    pub fn pointee(&self, machine: &Machine) -> Option<Pointee> {
        if let Some((class, fields)) = self.layout(machine) {
            let ty = machine.peek_pointer(fields.plus(machine.word_size().max(4)));
            let (qualifiers, ty) = (machine.peek_int(fields, 4)? & 7, TypeInfo::at(machine, ty?)?);
            return (class == "19__pointer_type_infoE").then_some(Pointee { qualifiers, ty });
        }
        // The library has those of pointers to fundamental types.
        let pointee = self.name.strip_prefix("_ZTIP")?;
        let unqualified = pointee.strip_prefix('K');
        let ty = TypeInfo::named(unqualified.unwrap_or(pointee));
        Some(Pointee { qualifiers: unqualified.is_some().into(), ty })
    }
}

impl Machine {
    /// Reads as the unwinder does, which no attribute of a running function limits.
    fn peek(&self, at: Pointer, ty: &Layout) -> Option<Value> {
        let object = self.memory.find(at, ty.size).ok().filter(|object| object.is_live())?;
        let bytes = (0..ty.size).map(|offset| object.byte_at(at.address + offset));
        Some(self.memory.decode(&bytes.collect::<Vec<_>>(), ty))
    }

    pub(super) fn peek_pointer(&self, at: Pointer) -> Option<Pointer> {
        if let Value::Pointer(pointer) = self.peek(at, &self.program.pointer)? {
            Some(pointer)
        } else {
            None
        }
    }

    pub(super) fn peek_int(&self, at: Pointer, size: u64) -> Option<i64> {
        let value = self.peek(at, &Layout::int(8 * size as u32))?;
        if let Value::Int(int) = value { Some(int.low_signed()) } else { None }
    }
}
