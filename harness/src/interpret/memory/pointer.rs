/// An address, and what may be accessed through it.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub struct Pointer {
    pub address: u64,
    pub provenance: Provenance,
}

/// An object's slot and that slot's generation, and the loan that the pointer is based on.
///
/// The top bit is left for the registers to use.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub struct Provenance(pub u64);

impl Provenance {
    /// Of null, and of what is computed from it. It reaches no object.
    pub const NONE: Provenance = Provenance(0);
    /// Of a pointer that was made from an integer. It reaches whatever is at its address.
    pub const ANY: Provenance = Provenance(1);

    pub const SLOT_MASK: u64 = (1 << 24) - 1;
    pub const GENERATION: u64 = 1 << 24;
    pub const OBJECT_MASK: u64 = (1 << Self::LOAN_SHIFT) - 1;
    pub const LOAN_SHIFT: u32 = 43;
    pub const MAX_LOANS: usize = 1 << 20;

    /// Without its loan: equal for all pointers to one object.
    #[inline(always)]
    pub fn object(self) -> Provenance {
        Provenance(self.0 & Self::OBJECT_MASK)
    }

    #[inline(always)]
    pub(super) fn slot(self) -> usize {
        (self.0 & Self::SLOT_MASK) as usize
    }

    #[inline(always)]
    pub(super) fn loan(self) -> u32 {
        (self.0 >> Self::LOAN_SHIFT) as u32
    }

    pub(super) fn with_loan(self, loan: u32) -> Provenance {
        Provenance(self.object().0 | u64::from(loan) << Self::LOAN_SHIFT)
    }
}

impl Pointer {
    pub const NULL: Pointer = Pointer { address: 0, provenance: Provenance::NONE };

    /// Stands for a pointer that is not known.
    pub const ANYWHERE: Pointer = Pointer { address: 0, provenance: Provenance::ANY };

    /// As `inttoptr` makes it.
    pub fn from_address(address: u64) -> Pointer {
        if address == 0 { Pointer::NULL } else { Pointer { address, provenance: Provenance::ANY } }
    }

    pub fn is_null(self) -> bool {
        self.address == 0
    }

    /// Wraps at 64 bits.
    pub fn plus(self, bytes: u64) -> Pointer {
        Pointer { address: self.address.wrapping_add(bytes), ..self }
    }
}
