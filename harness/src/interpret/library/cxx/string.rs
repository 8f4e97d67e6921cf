//! A `std::string` of libstdc++ in memory: a pointer to its characters, its length, and then
//! either 16 bytes for a short text or the capacity of a long one.

use crate::interpret::library::heap::{ALIGNMENT, NEW};
use crate::interpret::{Byte, Machine, Pointer, Step};

pub const SIZE: u64 = 32;
pub const MAX_SIZE: u64 = u64::MAX >> 2;

const LENGTH: u64 = 8;
const LOCAL: u64 = 16;
const LOCAL_CAPACITY: u64 = 15;

#[derive(Clone, Copy)]
pub struct CxxString(pub Pointer);

/// What goes into a string.
#[derive(Clone, Copy)]
pub enum Piece {
    Memory(Pointer, u64),
    Repeated(Byte, u64),
}

impl Piece {
    pub const EMPTY: Piece = Piece::Repeated(Byte::UNDEF, 0);

    pub fn len(self) -> u64 {
        let (Piece::Memory(_, length) | Piece::Repeated(_, length)) = self;
        length
    }

    pub fn bytes(self, machine: &mut Machine) -> Step<Vec<u8>> {
        match self {
            Piece::Memory(start, length) => machine.read_bytes(start, length),
            Piece::Repeated(byte, count) => Ok(vec![byte.bits; count as usize]),
        }
    }

    pub fn write(self, machine: &mut Machine, to: Pointer) -> Step {
        match self {
            Piece::Memory(from, length) => machine.copy(to, from, length, true),
            Piece::Repeated(byte, count) => {
                machine.memory.fill(to, count, byte)?;
                machine.spend(count / 8)
            }
        }
    }
}

/// A block for at least `wanted` characters, and its capacity. Growing at least doubles it.
pub fn create(machine: &mut Machine, wanted: u64, old: u64) -> Step<(Pointer, u64)> {
    let capacity = if wanted > old { wanted.max(old.saturating_mul(2)) } else { wanted };
    Ok((machine.reserve(NEW, capacity.saturating_add(1), ALIGNMENT)?, capacity))
}

impl CxxString {
    pub fn local(self) -> Pointer {
        self.0.plus(LOCAL)
    }

    pub fn data(self, machine: &mut Machine) -> Step<Pointer> {
        machine.read_pointer(self.0)
    }

    pub fn len(self, machine: &mut Machine) -> Step<u64> {
        machine.read_word(self.0.plus(LENGTH))
    }

    pub fn contents(self, machine: &mut Machine) -> Step<Piece> {
        Ok(Piece::Memory(self.data(machine)?, self.len(machine)?))
    }

    pub fn is_local(self, machine: &mut Machine) -> Step<bool> {
        Ok(self.data(machine)?.address == self.local().address)
    }

    pub fn capacity(self, machine: &mut Machine) -> Step<u64> {
        if self.is_local(machine)? { Ok(LOCAL_CAPACITY) } else { machine.read_word(self.local()) }
    }

    pub fn set_length_only(self, machine: &mut Machine, length: u64) -> Step {
        machine.write_word(self.0.plus(LENGTH), length)
    }

    /// It also ends the text with a zero.
    pub fn set_length(self, machine: &mut Machine, length: u64) -> Step {
        let end = self.data(machine)?.plus(length);
        machine.write_bytes(end, &[0])?;
        self.set_length_only(machine, length)
    }

    pub fn dispose(self, machine: &mut Machine) -> Step {
        let data = self.data(machine)?;
        if self.is_local(machine)? { Ok(()) } else { machine.release(data, NEW) }
    }

    fn adopt(self, machine: &mut Machine, (block, capacity): (Pointer, u64)) -> Step {
        machine.write_pointer(self.0, block)?;
        machine.write_word(self.local(), capacity)
    }

    /// Makes a string in memory that holds none.
    pub fn construct(self, machine: &mut Machine, piece: Piece) -> Step {
        machine.write_pointer(self.0, self.local())?;
        if piece.len() > LOCAL_CAPACITY {
            let block = create(machine, piece.len(), 0)?;
            self.adopt(machine, block)?;
        }
        let data = self.data(machine)?;
        piece.write(machine, data)?;
        self.set_length(machine, piece.len())
    }

    /// Makes a string in memory that holds none, and leaves the other empty.
    pub fn take_over(self, machine: &mut Machine, other: CxxString) -> Step {
        machine.copy(self.0, other.0, SIZE, false)?;
        if other.is_local(machine)? {
            machine.write_pointer(self.0, self.local())?;
        }
        other.construct(machine, Piece::EMPTY)
    }

    /// Moves the text to a new block, with a piece in place of a range. The length stays as it was.
    pub fn reallocate(
        self,
        machine: &mut Machine,
        (start, count): (u64, u64),
        piece: Piece,
        wanted: u64,
    ) -> Step {
        let (old, length, capacity) =
            (self.data(machine)?, self.len(machine)?, self.capacity(machine)?);
        let (block, capacity) = create(machine, wanted, capacity)?;
        let end = start.wrapping_add(count);
        Piece::Memory(old, start).write(machine, block)?;
        piece.write(machine, block.plus(start))?;
        let tail = Piece::Memory(old.plus(end), length.wrapping_sub(end));
        tail.write(machine, block.plus(start).plus(piece.len()))?;
        self.dispose(machine)?;
        self.adopt(machine, (block, capacity))
    }

    /// The range is within the string. The piece may be too.
    pub fn replace(self, machine: &mut Machine, (start, count): (u64, u64), piece: Piece) -> Step {
        let (data, length) = (self.data(machine)?, self.len(machine)?);
        let new_length = length.wrapping_sub(count).saturating_add(piece.len());
        if new_length > self.capacity(machine)? {
            self.reallocate(machine, (start, count), piece, new_length)?;
            return self.set_length(machine, new_length);
        }
        let saved = match piece {
            Piece::Memory(from, size) => Some(machine.memory.read(from, size, machine.site())?),
            Piece::Repeated(..) => None,
        };
        let (at, end) = (data.plus(start), start.wrapping_add(count));
        Piece::Memory(data.plus(end), length.wrapping_sub(end))
            .write(machine, at.plus(piece.len()))?;
        match saved {
            Some(bytes) => machine.memory.write(at, &bytes)?,
            None => piece.write(machine, at)?,
        }
        self.set_length(machine, new_length)
    }
}
