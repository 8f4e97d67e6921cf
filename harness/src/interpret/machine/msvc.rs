//! The tables by which MSVC's runtime matches, copies and destroys an exception.

use super::Machine;
use crate::interpret::{
    Fundamental, Host, Instruction, Layout, ObjectKind, Pointer, Reply, Step, Stop, Thrown, Value,
};

/// The bit of a handler's adjectives for a catch by reference.
const BY_REFERENCE: u64 = 8;
/// The bit of a catchable type's properties for a scalar.
const IS_SCALAR: u64 = 1;

/// A type as which an exception can be caught.
struct Catchable {
    offset: u64,
    size: u64,
    is_scalar: bool,
    copy_constructor: Pointer,
}

impl Machine {
    /// The operands of a `catchpad` are a type descriptor, adjectives, and where the exception goes.
    pub(super) fn handles(&mut self, pad: &Instruction, exception: Pointer) -> Step<bool> {
        let (descriptor, ..) = self.handler_operands(pad)?;
        Ok(descriptor.is_null() || self.catchable(descriptor, exception)?.is_some())
    }

    pub(super) fn initialize_handler(
        &mut self,
        host: &mut dyn Host,
        pad: &Instruction,
        exception: Pointer,
    ) -> Step {
        let (descriptor, adjectives, slot) = self.handler_operands(pad)?;
        if descriptor.is_null() || slot.is_null() {
            return Ok(());
        }
        let catchable =
            self.catchable(descriptor, exception)?.expect("the handler was chosen for it");
        if catchable.is_scalar && catchable.offset != 0 {
            return Err(Stop::refused("catching a pointer as a pointer to a base at an offset"));
        }
        let part = exception.plus(catchable.offset);
        // The runtime writes the slot before the handler's code can start its lifetime.
        if self.memory.object(slot.provenance).is_some_and(|object| !object.is_live()) {
            self.memory.mark_lifetime(slot, true);
        }
        if adjectives & BY_REFERENCE != 0 {
            self.store(slot, &self.program.pointer.clone(), &part.into())
        } else if catchable.copy_constructor.is_null() {
            self.copy(slot, part, catchable.size, true)
        } else {
            self.call_member(host, catchable.copy_constructor, &[slot.into(), part.into()])
        }
    }

    pub(super) fn destroy_msvc(&mut self, host: &mut dyn Host, thrown: &Thrown) -> Step {
        if !self.has_tables(thrown) {
            return Ok(());
        }
        match self.table_pointer(thrown.type_info, 1)? {
            destructor if destructor.is_null() => Ok(()),
            destructor => self.call_member(host, destructor, &[thrown.handle.into()]),
        }
    }

    fn handler_operands(&self, pad: &Instruction) -> Step<(Pointer, u64, Pointer)> {
        let operands: Vec<Value> = pad.operands.iter().map(|&slot| self.value(slot)).collect();
        match &operands[..] {
            [Value::Pointer(ty), Value::Int(adjectives), Value::Pointer(slot), _] => {
                Ok((*ty, adjectives.low(), *slot))
            }
            _ => Err(Stop::refused("a `catchpad` whose operands are not a type, flags and a slot")),
        }
    }

    fn has_tables(&self, thrown: &Thrown) -> bool {
        let object = self.memory.object(thrown.type_info.provenance);
        thrown.type_name.starts_with("_TI")
            && object.is_some_and(|it| matches!(it.kind, ObjectKind::Variable(_)))
    }

    fn catchable(&mut self, descriptor: Pointer, exception: Pointer) -> Step<Option<Catchable>> {
        let Some(thrown) = self.thrown(exception).filter(|it| !it.type_name.is_empty()).cloned()
        else {
            return Ok(None);
        };
        if !self.has_tables(&thrown) {
            let Some(ty) = Fundamental::named(&thrown.type_name) else {
                return Err(Stop::refused(format_args!(
                    "the types that catch a `{}`",
                    thrown.type_name
                )));
            };
            let is_same =
                self.symbol_at(descriptor).is_some_and(|it| *it.name == ty.msvc_descriptor());
            let size = ty.layout().size;
            return Ok(is_same.then_some(Catchable {
                offset: 0,
                size,
                is_scalar: true,
                copy_constructor: Pointer::NULL,
            }));
        }
        let list = self.table_pointer(thrown.type_info, 3)?;
        for index in 1..=self.table_field(list, 0)? {
            let entry = self.table_pointer(list, index)?;
            if self.table_pointer(entry, 1)?.address != descriptor.address {
                continue;
            }
            if self.table_field(entry, 3)? as i32 >= 0 {
                return Err(Stop::refused("catching an exception as a virtual base"));
            }
            return Ok(Some(Catchable {
                is_scalar: self.table_field(entry, 0)? & IS_SCALAR != 0,
                offset: self.table_field(entry, 2)?,
                size: self.table_field(entry, 5)?,
                copy_constructor: self.table_pointer(entry, 6)?,
            }));
        }
        Ok(None)
    }

    /// Every field of these tables has 32 bits.
    fn table_field(&mut self, table: Pointer, index: u64) -> Step<u64> {
        match self.load(table.plus(4 * index), &Layout::int(32))? {
            Value::Int(field) => Ok(field.low()),
            _ => Err(Stop::refused("an exception table that holds poison or undef")),
        }
    }

    /// On a 64-bit target, the field is the distance from `__ImageBase`.
    fn table_pointer(&mut self, table: Pointer, index: u64) -> Step<Pointer> {
        let field = self.table_field(table, index)?;
        let base = self.program.variable_named(Machine::IMAGE_BASE).filter(|_| field != 0);
        Ok(Pointer::from_address(match base {
            Some(base) => self.variable_address(base).address.wrapping_add(field as i32 as u64),
            None => field,
        }))
    }

    fn call_member(&mut self, host: &mut dyn Host, member: Pointer, arguments: &[Value]) -> Step {
        let function = self
            .function_at(member)
            .ok_or_else(|| Stop::refused("an exception table with no function"))?;
        match self.call(host, function, arguments)? {
            Reply::Return(_) => Ok(()),
            Reply::Throw(_) => {
                Err(Stop::refused("an exception that throws when it is copied or destroyed"))
            }
        }
    }
}
