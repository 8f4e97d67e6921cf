//! What attributes promise about memory, held against each access while the call lasts.
//!
//! A pointer parameter with such an attribute gets a loan, which all pointers based on it carry.
//! A pointer made from an integer may be based on anything, so it breaks no promise.

use rustc_hash::{FxHashMap, FxHashSet};

use super::{Object, Pointer, Provenance};
use crate::interpret::{Access, Attributes, Effects};

/// Each access is held against each open call, so the calls nested deeper than this are not.
const MAX_OPEN_CALLS: usize = 12;

pub enum Verdict {
    Allowed,
    Poison,
    Undefined(&'static str),
}

#[derive(Default)]
pub struct Loans {
    /// Loan `n` is at `n - 1`.
    all: Vec<Loan>,
    calls: Vec<OpenCall>,
    open: Vec<OpenLoan>,
    /// The objects that the open calls' arguments point to.
    arguments: Vec<Provenance>,
}

#[derive(Clone, Copy)]
struct Loan {
    /// The nearest loan that it is based on and that was open when it was made, or zero.
    parent: u32,
    is_open: bool,
    /// What may be done through it now, as far as it alone says.
    access: Access,
}

struct OpenCall {
    /// Objects born later are the call's own.
    births: u64,
    effects: Effects,
    may_free: bool,
    first_loan: usize,
    first_argument: usize,
    /// The older objects that it wrote and could not otherwise read.
    written: FxHashSet<Provenance>,
}

struct OpenLoan {
    number: u32,
    object: Provenance,
    terms: Terms,
    is_written: bool,
    /// For `noalias`: per 64 bytes, those accessed and those written, by others and by the loan.
    history: FxHashMap<u64, [(u64, u64); 2]>,
}

/// What the attributes of a parameter and of its argument promise together.
#[derive(Clone, Copy)]
pub struct Terms {
    access: Access,
    access_after: Access,
    noalias: bool,
    nofree: bool,
}

impl Terms {
    pub fn of(first: &Attributes, second: &Attributes) -> Terms {
        Terms {
            access: first.access & second.access,
            access_after: first.access_after & second.access_after,
            noalias: first.noalias || second.noalias,
            nofree: first.nofree || second.nofree,
        }
    }
}

impl Loans {
    pub(super) fn clear(&mut self) {
        self.all.clear();
        self.calls.clear();
        self.open.clear();
        self.arguments.clear();
    }

    #[inline(always)]
    pub fn has_open_calls(&self) -> bool {
        !self.calls.is_empty()
    }

    /// Whether the call is checked. If so, its pointer arguments follow, and at last `close_call`.
    #[inline]
    pub fn open_call(&mut self, births: u64, effects: Effects, may_free: bool) -> bool {
        let is_checked = self.calls.len() < MAX_OPEN_CALLS;
        if is_checked {
            let (first_loan, first_argument) = (self.open.len(), self.arguments.len());
            let written = FxHashSet::default();
            self.calls.push(OpenCall {
                births,
                effects,
                may_free,
                first_loan,
                first_argument,
                written,
            });
        }
        is_checked
    }

    /// Gives the provenance that the parameter has.
    pub fn add_argument(&mut self, provenance: Provenance, terms: Option<Terms>) -> Provenance {
        let object = provenance.object();
        self.arguments.push(object);
        let Some(terms) = terms.filter(|_| object.0 > Provenance::ANY.0) else { return provenance };
        if self.all.len() + 1 == Provenance::MAX_LOANS {
            return provenance;
        }
        let (parent, access) = self.nearest_open(provenance.loan());
        self.all.push(Loan { parent, is_open: true, access });
        let (number, history) = (self.all.len() as u32, FxHashMap::default());
        self.open.push(OpenLoan { number, object, terms, is_written: false, history });
        provenance.with_loan(number)
    }

    pub fn close_call(&mut self) {
        let call = self.calls.pop().expect("a call is open");
        self.arguments.truncate(call.first_argument);
        while self.open.len() > call.first_loan {
            let open = self.open.pop().expect("it has that many");
            let loan = &mut self.all[open.number as usize - 1];
            (loan.is_open, loan.access) = (false, loan.access & open.terms.access_after);
        }
    }

    /// The first open loan in a chain, and what the loans up to it still allow.
    #[inline]
    fn nearest_open(&self, mut number: u32) -> (u32, Access) {
        let mut access = Access::ALL;
        while number != 0 {
            let loan = self.all[number as usize - 1];
            access = access & loan.access;
            if loan.is_open {
                break;
            }
            number = loan.parent;
        }
        (number, access)
    }

    /// What may still be done through a pointer that a call promised not to capture.
    pub fn remaining_access(&self, provenance: Provenance) -> Access {
        self.nearest_open(provenance.loan()).1
    }

    /// Asking twice about one access gives the same verdict.
    pub fn check(
        &mut self,
        object: &Object,
        pointer: Pointer,
        size: u64,
        is_write: bool,
    ) -> Verdict {
        if pointer.provenance.0 == Provenance::ANY.0 {
            self.note_write(object.provenance, is_write);
            return Verdict::Allowed;
        }
        let (mut through, remaining) = self.nearest_open(pointer.provenance.loan());
        if !(if is_write { remaining.write } else { remaining.read }) {
            return Verdict::Undefined(
                "access through a pointer that a call promised not to capture",
            );
        }
        let mut verdict = Verdict::Allowed;
        // A loan's parent is older, so one pass from the newest meets the whole chain.
        for loan in self.open.iter_mut().rev().filter(|loan| loan.object == object.provenance) {
            let is_based = loan.number == through;
            if is_based {
                through = self.all[through as usize - 1].parent;
                match (loan.terms.access, is_write) {
                    (Access::NONE, _) => {
                        return Verdict::Undefined("access through a `readnone` parameter");
                    }
                    (Access::READ, true) => {
                        return Verdict::Undefined("write through a `readonly` parameter");
                    }
                    (Access::WRITE, false) if !loan.is_written => verdict = Verdict::Poison,
                    _ => {}
                }
            }
            loan.is_written |= is_write;
            if loan.terms.noalias && loan.conflicts(is_based, pointer.address, size, is_write) {
                return Verdict::Undefined(
                    "memory is written, and accessed both through a `noalias` parameter and otherwise",
                );
            }
        }
        if object.is_read_only {
            return verdict;
        }
        let mut end = self.arguments.len();
        for call in self.calls.iter_mut().rev() {
            let arguments = &self.arguments[call.first_argument..end];
            end = call.first_argument;
            if object.birth > call.births {
                break;
            }
            let mut allowed = call.effects.other;
            if arguments.iter().any(|&it| it == object.provenance || it == Provenance::ANY) {
                allowed = allowed | call.effects.argument;
            }
            match (is_write, allowed) {
                (true, Access::WRITE) => _ = call.written.insert(object.provenance),
                (true, Access { write: false, .. }) => {
                    return Verdict::Undefined("write that a `memory` attribute rules out");
                }
                (false, Access { read: false, .. })
                    if !call.written.contains(&object.provenance) =>
                {
                    verdict = Verdict::Poison;
                }
                _ => {}
            }
        }
        verdict
    }

    /// What a call has written it may read back, however it wrote it.
    fn note_write(&mut self, object: Provenance, is_write: bool) {
        if is_write {
            self.open.iter_mut().for_each(|loan| loan.is_written |= loan.object == object);
            self.calls.iter_mut().for_each(|call| _ = call.written.insert(object));
        }
    }

    /// Whether no `nofree` forbids freeing an object through this pointer.
    pub fn may_free(&self, object: &Object, pointer: Pointer) -> bool {
        let mut through = self.nearest_open(pointer.provenance.loan()).0;
        for loan in self.open.iter().rev() {
            if loan.number == through {
                through = self.all[through as usize - 1].parent;
                if loan.terms.nofree {
                    return false;
                }
            }
        }
        self.calls.iter().all(|call| call.may_free || object.birth > call.births)
    }
}

impl OpenLoan {
    /// Records an access, and says whether it clashes with one from the other side.
    fn conflicts(&mut self, is_based: bool, address: u64, size: u64, is_write: bool) -> bool {
        let (mut address, end) = (address, address + size);
        while address < end {
            let length = (64 - address % 64).min(end - address);
            let bytes = (u64::MAX >> (64 - length)) << (address % 64);
            let sides = self.history.entry(address / 64).or_default();
            let (accessed, written) = sides[usize::from(!is_based)];
            if bytes & if is_write { accessed } else { written } != 0 {
                return true;
            }
            let own = &mut sides[usize::from(is_based)];
            *own = (own.0 | bytes, own.1 | if is_write { bytes } else { 0 });
            address += length;
        }
        false
    }
}
