use std::ops::{BitAnd, BitOr};

use super::{Int, Type};

/// The attributes of a function, a result or a parameter, or the metadata of an instruction.
#[derive(Default, Debug)]
pub struct Attributes {
    /// Each as LLVM spells it, and of metadata only the kind, such as `!tbaa`.
    pub spellings: Vec<String>,
    /// Whether any of them restricts a well-defined value.
    pub constrains_value: bool,
    /// Whether any of them restricts what a call does to memory.
    pub constrains_memory: bool,

    pub noundef: bool,
    pub nonnull: bool,
    pub alignment: u64,
    pub dereferenceable: u64,
    pub dereferenceable_or_null: u64,
    /// Half-open and wrapping. A value must be in one, unless there is none.
    pub ranges: Vec<(Int, Int)>,
    /// A mask of [`Float::class_bit`](super::Float::class_bit).
    pub nofpclass: u64,
    pub byval: Option<Type>,
    /// The type of `sret`, `byref`, `inalloca`, `preallocated` or `elementtype`.
    pub pointee: Option<Type>,
    pub returned: bool,
    pub writable: bool,
    /// Of a load: its memory does not change.
    pub invariant: bool,
    pub noalias: bool,
    /// What may be done through a pointer parameter during the call.
    pub access: Access,
    /// What may be done through a copy of it after the call.
    pub access_after: Access,
    pub initializes: Vec<(i64, i64)>,
    pub dead_on_unwind: bool,
    pub dead_on_return: bool,
    pub nofree: bool,

    pub effects: Effects,
    pub nounwind: bool,
    pub noreturn: bool,
    pub norecurse: bool,
    pub nosync: bool,
    pub null_is_valid: bool,
    pub flushes_subnormals: bool,
}

#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub struct Access {
    pub read: bool,
    pub write: bool,
}

/// What `memory(...)` allows.
#[derive(Clone, Copy, PartialEq, Eq, Default, Debug)]
pub struct Effects {
    pub argument: Access,
    pub inaccessible: Access,
    pub errno: Access,
    pub other: Access,
}

impl Attributes {
    /// Whether it has an attribute that takes no argument, such as `willreturn`.
    pub fn has(&self, spelling: &str) -> bool {
        self.spellings.iter().any(|known| known == spelling)
    }

    /// What is between the parentheses of an attribute, such as `vscale_range`.
    pub fn arguments_of(&self, name: &str) -> Option<&str> {
        let mut spellings = self.spellings.iter();
        spellings.find_map(|known| known.strip_prefix(name)?.strip_prefix('(')?.strip_suffix(')'))
    }

    pub fn is_in_range(&self, int: &Int) -> bool {
        let holds = |(low, high): &(Int, Int)| int.sub(low).compare(&high.sub(low), false).is_lt();
        self.ranges.is_empty() || self.ranges.iter().any(holds)
    }
}

impl Access {
    pub const NONE: Access = Access { read: false, write: false };
    pub const READ: Access = Access { read: true, write: false };
    pub const WRITE: Access = Access { read: false, write: true };
    pub const ALL: Access = Access { read: true, write: true };
}

impl Default for Access {
    fn default() -> Access {
        Access::ALL
    }
}

impl BitAnd for Access {
    type Output = Access;

    fn bitand(self, other: Access) -> Access {
        Access { read: self.read && other.read, write: self.write && other.write }
    }
}

impl BitOr for Access {
    type Output = Access;

    fn bitor(self, other: Access) -> Access {
        Access { read: self.read || other.read, write: self.write || other.write }
    }
}

impl BitAnd for Effects {
    type Output = Effects;

    fn bitand(self, other: Effects) -> Effects {
        Effects {
            argument: self.argument & other.argument,
            inaccessible: self.inaccessible & other.inaccessible,
            errno: self.errno & other.errno,
            other: self.other & other.other,
        }
    }
}
