//! The library's own reads and writes, with every check that an instruction has.

use crate::interpret::{
    Byte, Layout, Machine, ObjectKind, Pointer, Provenance, Step, Stop, Type, Value,
};

/// The family of what the library allocates for itself, which no program may free.
pub const OWN: &str = "the library";

pub fn plain(bytes: &[u8]) -> Vec<Byte> {
    bytes.iter().map(|&bits| Byte::new(bits)).collect()
}

fn ill_defined(value: &Value) -> Stop {
    Stop::undefined("the library depends on memory that is poison or was never written")
        .because_of(value)
}

impl Machine {
    /// The size of a pointer, and of a `size_t`.
    pub(super) fn word_size(&self) -> u64 {
        self.program.pointer.size
    }

    fn word_type(&self) -> Type {
        Layout::int(self.program.pointer.width())
    }

    fn defined(&mut self, byte: Byte) -> Step<u8> {
        if !byte.is_well_defined() {
            return Err(ill_defined(&byte.poison.map_or(Value::Void, Value::Poison)));
        }
        if byte.provenance != Provenance::NONE {
            self.address_of(Pointer { address: 0, provenance: byte.provenance });
        }
        Ok(byte.bits)
    }

    pub(super) fn read_byte(&mut self, at: Pointer) -> Step<u8> {
        self.spend(1)?;
        let byte = self.memory.read(at, 1, self.site())?[0];
        self.defined(byte)
    }

    pub(super) fn read_bytes(&mut self, at: Pointer, count: u64) -> Step<Vec<u8>> {
        let bytes = self.memory.read(at, count, self.site())?;
        self.spend(count)?;
        bytes.into_iter().map(|byte| self.defined(byte)).collect()
    }

    /// At most `limit` bytes. The first that is not wanted is read too, and left out.
    pub(super) fn read_while(
        &mut self,
        at: Pointer,
        limit: u64,
        mut is_wanted: impl FnMut(u8) -> bool,
    ) -> Step<Vec<u8>> {
        let mut bytes = Vec::new();
        while (bytes.len() as u64) < limit {
            match self.read_byte(at.plus(bytes.len() as u64))? {
                byte if is_wanted(byte) => bytes.push(byte),
                _ => break,
            }
        }
        Ok(bytes)
    }

    /// Without its zero, which need not be there if the limit comes first.
    pub(super) fn read_string_up_to(&mut self, at: Pointer, limit: u64) -> Step<Vec<u8>> {
        self.read_while(at, limit, |byte| byte != 0)
    }

    pub fn read_string(&mut self, at: Pointer) -> Step<Vec<u8>> {
        self.read_string_up_to(at, u64::MAX)
    }

    pub(super) fn write_bytes(&mut self, at: Pointer, bytes: &[u8]) -> Step {
        self.memory.write(at, &plain(bytes))
    }

    pub(super) fn write_string(&mut self, at: Pointer, text: &[u8]) -> Step {
        self.write_bytes(at, &[text, &[0]].concat())
    }

    /// A new block with a string in it.
    pub(super) fn new_string(&mut self, family: &'static str, text: &[u8]) -> Step<Pointer> {
        let block = self.memory.allocate(ObjectKind::Heap(family), text.len() as u64 + 1, 16)?;
        self.write_string(block, text).map(|()| block)
    }

    /// Reads through a pointer to a C type, which must be aligned as that type is.
    fn load_aligned(&mut self, at: Pointer, ty: &Layout) -> Step<Value> {
        self.check_aligned(at, ty)?;
        self.load(at, ty)
    }

    pub(super) fn store_aligned(&mut self, at: Pointer, ty: &Layout, value: &Value) -> Step {
        self.check_aligned(at, ty)?;
        self.store(at, ty, value)
    }

    /// Some 32-bit targets align nothing to more than a word.
    fn check_aligned(&self, at: Pointer, ty: &Layout) -> Step {
        let alignment = ty.alignment.max(ty.size.next_power_of_two().min(self.word_size()));
        self.dereference(&at.into(), &self.program.pointer, alignment).map(drop)
    }

    pub(super) fn read_pointer(&mut self, at: Pointer) -> Step<Pointer> {
        match self.load_aligned(at, &self.program.pointer.clone())? {
            Value::Pointer(pointer) => Ok(pointer),
            other => Err(ill_defined(&other)),
        }
    }

    pub(super) fn write_pointer(&mut self, at: Pointer, pointer: Pointer) -> Step {
        self.store_aligned(at, &self.program.pointer.clone(), &pointer.into())
    }

    pub(super) fn read_word(&mut self, at: Pointer) -> Step<u64> {
        match self.load_aligned(at, &self.word_type())? {
            Value::Int(int) => Ok(int.low()),
            other => Err(ill_defined(&other)),
        }
    }

    pub(super) fn write_word(&mut self, at: Pointer, word: u64) -> Step {
        let ty = self.word_type();
        self.store_aligned(at, &ty, &Value::int(ty.width(), word))
    }

    /// Sets a pointer in the library's own data, with no check.
    pub(super) fn poke_pointer(&mut self, at: Pointer, pointer: Pointer) {
        self.memory.poke(at, &self.memory.encode(&pointer.into(), &self.program.pointer));
    }
}
