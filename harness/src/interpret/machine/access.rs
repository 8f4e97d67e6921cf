//! Loads, stores and atomic operations on one thread.

use super::Machine;
use crate::interpret::{
    AccessKind, Atomicity, ChoiceKind, Event, Flags, Int, IntOp, Layout, MemoryAccess, Pointer,
    Provenance, Step, Stop, Value, intrinsic,
};

impl Machine {
    /// Checks the address of an access, which has the type `ty`.
    pub fn dereference(&self, address: &Value, ty: &Layout, alignment: u64) -> Step<Pointer> {
        let &Value::Pointer(pointer) = address else {
            return Err(Stop::undefined("access through a pointer that is poison or undef")
                .because_of(address));
        };
        if pointer.provenance == Provenance::NONE && self.null_is_valid(ty) {
            let Some(object) =
                self.memory.object_of(Pointer { provenance: Provenance::ANY, ..pointer })
            else {
                return Err(Stop::refused(
                    "the memory at a null pointer, where null is a valid address",
                ));
            };
            return self.dereference(
                &Pointer { provenance: object.provenance, ..pointer }.into(),
                ty,
                alignment,
            );
        }
        // A missing object is the better explanation.
        if !pointer.address.is_multiple_of(alignment.max(1)) {
            self.memory.find(pointer, 1)?;
            let known = 1u64 << pointer.address.trailing_zeros();
            return Err(Stop::undefined("misaligned access").with_detail(format_args!(
                "the address is aligned to {known} bytes, and not to {alignment}"
            )));
        }
        Ok(pointer)
    }

    /// Reads a value, with every check but that of alignment.
    pub fn load(&mut self, pointer: Pointer, ty: &Layout) -> Step<Value> {
        self.load_as(pointer, ty, Flags::NONE, Atomicity::PLAIN)
    }

    /// Writes a value, with every check but that of alignment.
    pub fn store(&mut self, pointer: Pointer, ty: &Layout, value: &Value) -> Step {
        self.store_as(pointer, ty, value, Flags::NONE, Atomicity::PLAIN)
    }

    pub(super) fn load_as(
        &mut self,
        pointer: Pointer,
        ty: &Layout,
        flags: Flags,
        atomicity: Atomicity,
    ) -> Step<Value> {
        self.memory.supply(pointer, ty.size, Some(ty));
        let bytes = self
            .memory
            .read(pointer, ty.size, self.site())
            .map_err(|stop| unless_volatile(stop, flags))?;
        let value = self.memory.decode(&bytes, ty);
        if !matches!(value, Value::Pointer(pointer) if pointer.provenance != Provenance::ANY) {
            let is_pointer = ty.lane().is_pointer() && ty.is_vector();
            for byte in
                bytes.iter().filter(|byte| byte.provenance != Provenance::NONE && !is_pointer)
            {
                self.address_of(Pointer { address: 0, provenance: byte.provenance });
            }
        }
        let spare_bits = ty.width() % 8;
        if spare_bits != 0 {
            let top = if self.memory.is_big_endian { bytes[0] } else { bytes[bytes.len() - 1] };
            if top.bits >> spare_bits != 0 {
                self.note(ChoiceKind::Unspecified);
            }
        }
        self.note_access(AccessKind::Read, pointer, ty.size, &value, flags, atomicity);
        Ok(value)
    }

    pub fn store_as(
        &mut self,
        pointer: Pointer,
        ty: &Layout,
        value: &Value,
        flags: Flags,
        atomicity: Atomicity,
    ) -> Step {
        let bytes = self.memory.encode(value, ty);
        self.memory.write(pointer, &bytes).map_err(|stop| unless_volatile(stop, flags))?;
        self.note_access(AccessKind::Write, pointer, ty.size, value, flags, atomicity);
        Ok(())
    }

    /// Tells the host of an access, if it asked.
    pub fn note_access(
        &mut self,
        kind: AccessKind,
        pointer: Pointer,
        size: u64,
        value: &Value,
        flags: Flags,
        atomicity: Atomicity,
    ) {
        let is_volatile = flags.has(Flags::VOLATILE);
        let is_ordered = is_volatile || atomicity.ordering != 0;
        if is_ordered && self.observing.ordered_accesses
            || self.frames.last().is_some_and(|it| it.is_traced)
        {
            let (site, value) = (self.site(), value.clone());
            let access = MemoryAccess { site, kind, pointer, size, value, is_volatile, atomicity };
            self.events.push(Event::Access(access));
        }
    }

    /// What an `atomicrmw` stores.
    pub(super) fn updated(
        &mut self,
        name: &str,
        ty: &Layout,
        old: &Value,
        operand: &Value,
    ) -> Step<Value> {
        let operands = [old.clone(), operand.clone()];
        let arithmetic = |machine: &mut Machine, operation, operands: &[Value]| {
            machine.lanewise(ty, operands, &mut |machine, values| {
                machine.int_operation(operation, Flags::NONE, &values[0], &values[1])
            })
        };
        match (name, IntOp::named(name)) {
            ("xchg", _) => Ok(operand.clone()),
            (_, Some(operation)) => arithmetic(self, operation, &operands),
            _ if ty.format().is_some() => intrinsic::update_float(self, name, ty, &operands),
            _ => self.map_ints(ty, &operands, &mut |_, ints| {
                let (old, operand, one) = (&ints[0], &ints[1], Int::new(ints[0].width(), 1));
                let (signed, unsigned) = (old.compare(operand, true), old.compare(operand, false));
                let zero = Int::zero(old.width());
                let keep_if = |is_kept: bool| if is_kept { old.clone() } else { operand.clone() };
                Ok(Value::Int(match name {
                    "nand" => old.and(operand).not(),
                    "max" => keep_if(signed.is_gt()),
                    "min" => keep_if(signed.is_lt()),
                    "umax" => keep_if(unsigned.is_gt()),
                    "umin" => keep_if(unsigned.is_lt()),
                    "uinc_wrap" | "usub_sat" if unsigned.is_ge() == (name == "uinc_wrap") => zero,
                    "uinc_wrap" => old.add(&one),
                    "udec_wrap" if old.is_zero() || unsigned.is_gt() => operand.clone(),
                    "udec_wrap" => old.sub(&one),
                    "usub_cond" if unsigned.is_lt() => old.clone(),
                    "usub_cond" | "usub_sat" => old.sub(operand),
                    _ => return Err(Stop::refused(format_args!("`atomicrmw {name}`"))),
                }))
            }),
        }
    }

    /// `operands` are the expected and the new value.
    pub(super) fn compare_exchange(
        &mut self,
        pointer: Pointer,
        ty: &Layout,
        operands: &[Value],
        flags: Flags,
        atomicity: Atomicity,
    ) -> Step<Value> {
        let old = self.load_as(pointer, ty, flags, atomicity)?;
        let bits = |value: &Value| match value {
            Value::Pointer(pointer) => Ok(Int::new(64, pointer.address.into())),
            Value::Int(int) => Ok(int.clone()),
            _ => Err(Stop::refused("a `cmpxchg` that compares poison or undef")),
        };
        let mut succeeds = bits(&old)? == bits(&operands[0])?;
        if succeeds && flags.has(Flags::WEAK) {
            succeeds =
                self.choose_among(ChoiceKind::SpuriousFailure, [true.into(), false.into()]).bit(0);
        }
        if succeeds {
            self.store_as(pointer, ty, &operands[1], flags, atomicity)?;
        }
        Ok([old, succeeds.into()].into_iter().collect())
    }
}

/// A volatile access may be to an address that is not memory.
fn unless_volatile(stop: Stop, flags: Flags) -> Stop {
    match stop.reason() {
        crate::interpret::Reason::Undefined("access through a null pointer")
            if flags.has(Flags::VOLATILE) =>
        {
            Stop::refused("a volatile access through a null pointer")
        }
        _ => stop,
    }
}
