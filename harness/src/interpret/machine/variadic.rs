//! Variadic arguments. They all lie in memory, as if the registers were used up, so the code that
//! clang writes for `va_arg` finds them.

use super::Machine;
use crate::interpret::{Cause, Layout, Pointer, Step, Stop, Value};

/// What a `va_list` is on a target.
#[derive(Clone, Copy, PartialEq)]
enum List {
    /// Two offsets into the saved registers, a pointer to the next argument, and those registers.
    SystemV,
    /// A pointer to the next argument, two to saved registers, and two offsets into those.
    Arm64,
    Pointer,
}

const SYSTEM_V_SIZE: u64 = 24;

impl Machine {
    /// `llvm.va_start`.
    pub fn start_variadic(&mut self, list: Pointer) -> Step {
        let kind = self.list_kind(list)?;
        let arguments = self.frame().variadic_arguments.clone().unwrap_or_default();
        let (mut offsets, mut size) = (Vec::new(), 0u64);
        // WebAssembly passes the address of a `byval` copy, where the others pass its bytes.
        let is_inline = !self.program.triple.starts_with("wasm");
        for argument in arguments.iter() {
            let ty = argument.byval.as_ref().filter(|_| is_inline).unwrap_or(&argument.ty);
            offsets.push(size.next_multiple_of(self.slot_alignment(ty)));
            size =
                offsets[offsets.len() - 1] + ty.stride.next_multiple_of(self.program.pointer.size);
        }
        let area = self.allocate_on_stack(size, 64)?;
        for (argument, offset) in arguments.iter().zip(offsets) {
            match (&argument.byval, &argument.value) {
                (Some(ty), &Value::Pointer(copy)) if is_inline => {
                    self.copy(area.plus(offset), copy, ty.size, false)?
                }
                (_, value) => self.store(area.plus(offset), &argument.ty, value)?,
            }
        }
        let (pointer, pair) = (self.program.pointer.clone(), Layout::int(64));
        match kind {
            List::SystemV => {
                // The offsets past the six integer and the eight vector registers.
                self.store(list, &pair, &Value::int(64, 176 << 32 | 48))?;
                self.store(list.plus(16), &pointer, &area.into())?;
            }
            List::Arm64 => self.store(list.plus(24), &pair, &Value::int(64, 0))?,
            List::Pointer => {}
        }
        self.store(cursor(list, kind), &pointer, &area.into())
    }

    /// `llvm.va_end`, after which the list leads nowhere.
    pub fn end_variadic(&mut self, list: Pointer) -> Step {
        let Ok(kind) = self.list_kind(list) else { return Ok(()) };
        let (pointer, dead) = (self.program.pointer.clone(), self.poison(Cause::DeadMemory));
        self.store(cursor(list, kind), &pointer, &dead)
    }

    /// `llvm.va_copy`.
    pub fn copy_variadic(&mut self, to: Pointer, from: Pointer) -> Step {
        let size = match self.list_kind(from)? {
            List::SystemV => SYSTEM_V_SIZE,
            List::Arm64 => 32,
            List::Pointer => self.program.pointer.size,
        };
        self.copy(to, from, size, true)
    }

    /// A pointer to the `va_list` that a function such as `vprintf` got as an argument.
    pub fn received_variadic(&mut self, argument: Pointer) -> Step<Pointer> {
        if self.list_kind(argument)? != List::Pointer {
            return Ok(argument);
        }
        let pointer = self.program.pointer.clone();
        let list = self.allocate_on_stack(pointer.size, pointer.alignment)?;
        self.store(list, &pointer, &argument.into()).map(|()| list)
    }

    /// `va_arg`. `list` points to the `va_list`.
    pub fn next_variadic(&mut self, list: Pointer, ty: &Layout) -> Step<Value> {
        let (pointer, cursor) = (self.program.pointer.clone(), cursor(list, self.list_kind(list)?));
        let next = self.load(cursor, &pointer)?;
        let next = self.dereference(&next, &pointer, 1)?;
        let next = next.plus(next.address.wrapping_neg() % self.slot_alignment(ty));
        self.store(cursor, &pointer, &next.plus(ty.stride.next_multiple_of(pointer.size)).into())?;
        // The arguments are no memory that an attribute speaks of.
        self.memory.find(next, ty.size)?;
        self.load(Pointer::from_address(next.address), ty)
    }

    fn list_kind(&self, list: Pointer) -> Step<List> {
        let triple = &self.program.triple;
        let has = |parts: &[&str]| parts.iter().any(|part| triple.contains(part));
        let is_wide = self.program.pointer.size == 8;
        Ok(match triple.split('-').next().unwrap_or_default() {
            _ if has(&["windows", "cygwin", "uefi"]) => List::Pointer,
            "x86_64" if is_wide => List::SystemV,
            "aarch64" | "arm64" if is_wide && !has(&["apple"]) => List::Arm64,
            // With no target, the size of the list shows what the module takes it for.
            "" if is_wide && self.memory.find(list, SYSTEM_V_SIZE).is_ok() => List::SystemV,
            "" | "aarch64" | "arm64" | "i386" | "i486" | "i586" | "i686" | "riscv32"
            | "riscv64" | "wasm32" | "wasm64" | "powerpc64le" | "loongarch64" => List::Pointer,
            arm if (arm.starts_with("armv") || arm.starts_with("thumbv"))
                && !arm.ends_with("eb") =>
            {
                List::Pointer
            }
            other => return Err(Stop::refused(format_args!("variadic arguments on `{other}`"))),
        })
    }

    fn slot_alignment(&self, ty: &Layout) -> u64 {
        let (slot, triple) = (self.program.pointer.size, &self.program.triple);
        let is_packed = triple.starts_with('i') || triple.contains("windows");
        if is_packed { slot } else { ty.alignment.max(slot) }
    }
}

fn cursor(list: Pointer, kind: List) -> Pointer {
    if kind == List::SystemV { list.plus(8) } else { list }
}
