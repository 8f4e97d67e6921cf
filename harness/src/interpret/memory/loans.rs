//! What attributes promise about memory, held against each access while the call lasts.
//!
//! A pointer parameter with such an attribute gets a loan, which all pointers based on it carry.
//! A pointer made from an integer may be based on anything, so it breaks no promise.

use std::ops::Range;

use rangemap::RangeSet;
use rustc_hash::FxHashMap;

use super::{Byte, Memory, Object, ObjectKind, Pointer, Provenance};
use crate::interpret::{Access, Attributes, Cause, Effects, Origin, Site};

/// Each access is held against each open call, so the calls nested deeper than this are not.
const MAX_OPEN_CALLS: usize = 12;

pub enum Verdict {
    Allowed,
    /// The read gives poison for the bytes at these addresses.
    Poison(RangeSet<u64>),
    Undefined(&'static str),
}

impl Verdict {
    fn poison_at(addresses: RangeSet<u64>) -> Verdict {
        if addresses.is_empty() { Verdict::Allowed } else { Verdict::Poison(addresses) }
    }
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
    /// Of a tail call: the stack objects born after this and before the call are out of its reach.
    caller_births: Option<u64>,
    effects: Effects,
    may_free: bool,
    first_loan: usize,
    first_argument: usize,
    /// The addresses in older objects that it wrote and could not otherwise read.
    written: RangeSet<u64>,
}

struct OpenLoan {
    number: u32,
    object: Provenance,
    access: Access,
    access_after: Access,
    noalias: bool,
    nofree: bool,
    dead_on_unwind: bool,
    dead_on_return: bool,
    /// The addresses that it promises to write before it reads them.
    initializes: Vec<Range<u64>>,
    /// Kept only if it promises to write before it reads.
    written: RangeSet<u64>,
    /// Per 64 bytes, those accessed and those written, by others and by the loan.
    history: FxHashMap<u64, [(u64, u64); 2]>,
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
    pub fn open_call(
        &mut self,
        births: u64,
        caller_births: Option<u64>,
        effects: Effects,
        may_free: bool,
    ) -> bool {
        let is_checked = self.calls.len() < MAX_OPEN_CALLS;
        if is_checked {
            let (first_loan, first_argument) = (self.open.len(), self.arguments.len());
            let written = RangeSet::new();
            self.calls.push(OpenCall {
                births,
                caller_births,
                effects,
                may_free,
                first_loan,
                first_argument,
                written,
            });
        }
        is_checked
    }

    /// Takes the attributes of the parameter and of the argument. Gives the parameter's provenance.
    pub fn add_argument(
        &mut self,
        pointer: Pointer,
        terms: Option<[&Attributes; 2]>,
    ) -> Provenance {
        let (provenance, object) = (pointer.provenance, pointer.provenance.object());
        self.arguments.push(object);
        let Some([own, site]) = terms.filter(|_| object.0 > Provenance::ANY.0) else {
            return provenance;
        };
        if self.all.len() + 1 == Provenance::MAX_LOANS {
            return provenance;
        }
        let (parent, access) = self.nearest_open(provenance.loan());
        self.all.push(Loan { parent, is_open: true, access });
        let at = |offset| pointer.address.saturating_add_signed(offset);
        self.open.push(OpenLoan {
            number: self.all.len() as u32,
            object,
            access: own.access & site.access,
            access_after: own.access_after & site.access_after,
            noalias: own.noalias || site.noalias,
            nofree: own.nofree || site.nofree,
            dead_on_unwind: own.dead_on_unwind || site.dead_on_unwind,
            dead_on_return: own.dead_on_return || site.dead_on_return,
            initializes: own
                .initializes
                .iter()
                .chain(&site.initializes)
                .map(|&(low, high)| at(low)..at(high))
                .collect(),
            written: RangeSet::new(),
            history: FxHashMap::default(),
        });
        provenance.with_loan(self.all.len() as u32)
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

    /// What may be done through a pointer once all open calls have ended.
    pub fn lasting_access(&self, provenance: Provenance) -> Access {
        let (mut through, mut access) = self.nearest_open(provenance.loan());
        for loan in self.open.iter().rev() {
            if loan.number == through {
                let Loan { parent, access: inherited, .. } = self.all[through as usize - 1];
                (through, access) = (parent, access & inherited & loan.access_after);
            }
        }
        access
    }

    /// Which of the wanted accesses to a whole object break no promise. Those count as made.
    pub fn grant(&mut self, object: &Object, provenance: Provenance, wanted: Access) -> Access {
        let (mut through, remaining) = self.nearest_open(provenance.loan());
        let mut access = wanted & remaining;
        for loan in self.open.iter().rev().filter(|loan| loan.object == object.provenance) {
            if loan.number == through {
                through = self.all[through as usize - 1].parent;
                access = access & loan.access;
            } else if loan.noalias {
                return Access::NONE;
            }
        }
        let start = Pointer { address: object.base, provenance };
        let mut allows = |is_write| match self.check(object, start, object.size, is_write) {
            Verdict::Allowed => true,
            Verdict::Poison(unreadable) => unreadable.gaps(&object.addresses()).next().is_some(),
            Verdict::Undefined(_) => false,
        };
        Access { read: access.read && allows(false), write: access.write && allows(true) }
    }

    /// Asking twice about one access gives the same verdict.
    pub fn check(
        &mut self,
        object: &Object,
        pointer: Pointer,
        size: u64,
        is_write: bool,
    ) -> Verdict {
        if size == 0 {
            return Verdict::Allowed;
        }
        let accessed = pointer.address..pointer.address + size;
        if pointer.provenance.0 == Provenance::ANY.0 {
            if is_write {
                self.note_write(object.provenance, accessed);
            }
            return Verdict::Allowed;
        }
        let (mut through, remaining) = self.nearest_open(pointer.provenance.loan());
        if !(if is_write { remaining.write } else { remaining.read }) {
            return Verdict::Undefined(
                "access through a pointer that a call promised not to capture",
            );
        }
        let mut unreadable = RangeSet::new();
        // A loan's parent is older, so one pass from the newest meets the whole chain.
        for loan in self.open.iter_mut().rev().filter(|loan| loan.object == object.provenance) {
            let is_based = loan.number == through;
            if is_based {
                through = self.all[through as usize - 1].parent;
                match (loan.access, is_write) {
                    (Access::NONE, _) => {
                        return Verdict::Undefined("access through a `readnone` parameter");
                    }
                    (Access::READ, true) => {
                        return Verdict::Undefined("write through a `readonly` parameter");
                    }
                    (Access::WRITE, false) => unreadable.extend(loan.written.gaps(&accessed)),
                    _ => {}
                }
            }
            if is_write && (loan.access == Access::WRITE || !loan.initializes.is_empty()) {
                loan.written.insert(accessed.clone());
            }
            if is_based && !is_write {
                unreadable.extend(loan.uninitialized(&accessed));
            }
            let keeps_history =
                loan.noalias || is_write && (loan.dead_on_unwind || loan.dead_on_return);
            if keeps_history && loan.conflicts(is_based, pointer.address, size, is_write) {
                return Verdict::Undefined(
                    "memory is written, and accessed both through a `noalias` parameter and otherwise",
                );
            }
        }
        if object.is_read_only {
            return Verdict::poison_at(unreadable);
        }
        let mut end = self.arguments.len();
        for call in self.calls.iter_mut().rev() {
            let arguments = &self.arguments[call.first_argument..end];
            end = call.first_argument;
            if object.birth > call.births {
                break;
            }
            if matches!(call.caller_births, Some(births) if object.birth > births)
                && matches!(object.kind, ObjectKind::Stack(_))
            {
                return Verdict::Undefined("a `tail` call accesses the stack frame of its caller");
            }
            let mut allowed = call.effects.other;
            if object.may_be_errno() {
                allowed = allowed | call.effects.errno;
            }
            if arguments.iter().any(|&it| it == object.provenance || it == Provenance::ANY) {
                allowed = allowed | call.effects.argument;
            }
            match (is_write, allowed) {
                (true, Access::WRITE) => call.written.insert(accessed.clone()),
                (true, Access { write: false, .. }) => {
                    return Verdict::Undefined("write that a `memory` attribute rules out");
                }
                (false, Access { read: false, .. }) => {
                    unreadable.extend(call.written.gaps(&accessed));
                }
                _ => {}
            }
        }
        Verdict::poison_at(unreadable)
    }

    /// What a call has written it may read back, however it wrote it.
    pub(super) fn note_write(&mut self, object: Provenance, addresses: Range<u64>) {
        if addresses.is_empty() {
            return;
        }
        for loan in self.open.iter_mut().filter(|loan| loan.object == object) {
            loan.written.insert(addresses.clone());
        }
        self.calls.iter_mut().for_each(|call| call.written.insert(addresses.clone()));
    }

    /// Whether no `nofree` forbids freeing an object through this pointer.
    pub fn may_free(&self, object: &Object, pointer: Pointer) -> bool {
        let mut through = self.nearest_open(pointer.provenance.loan()).0;
        for loan in self.open.iter().rev() {
            if loan.number == through {
                through = self.all[through as usize - 1].parent;
                if loan.nofree {
                    return false;
                }
            }
        }
        self.calls.iter().all(|call| call.may_free || object.birth > call.births)
    }
}

impl Memory {
    /// Ends the newest open call. `site` is blamed for the memory that this makes poison.
    pub fn close_call(&mut self, has_returned: bool, site: Site) {
        let call = self.loans.calls.pop().expect("a call is open");
        self.loans.arguments.truncate(call.first_argument);
        while self.loans.open.len() > call.first_loan {
            let open = self.loans.open.pop().expect("it has that many");
            let loan = &mut self.loans.all[open.number as usize - 1];
            (loan.is_open, loan.access) = (false, loan.access & open.access_after);
            if has_returned {
                for range in &open.initializes {
                    self.overwrite(open.object, range.clone(), Byte::UNDEF, &|at| {
                        !open.written.contains(&at)
                    });
                }
            }
            if open.dead_on_return || open.dead_on_unwind && !has_returned {
                let dead = Byte::poison(Origin { site, cause: Cause::DeadMemory });
                for (&line, [_, (_, written)]) in &open.history {
                    self.overwrite(open.object, 64 * line..64 * line + 64, dead, &|at| {
                        written >> (at % 64) & 1 == 1
                    });
                }
            }
        }
    }

    fn overwrite(
        &mut self,
        provenance: Provenance,
        range: Range<u64>,
        byte: Byte,
        is_chosen: &dyn Fn(u64) -> bool,
    ) {
        let Some(object) = self.object(provenance).filter(|it| it.is_live() && !it.is_read_only)
        else {
            return;
        };
        let inside = range.start.max(object.base)..range.end.min(object.base + object.size);
        for address in inside.filter(|&address| is_chosen(address)) {
            self.poke(Pointer { address, provenance }, &[byte]);
        }
    }
}

impl OpenLoan {
    /// Those of the addresses that it has yet to initialise.
    fn uninitialized(&self, addresses: &Range<u64>) -> impl Iterator<Item = Range<u64>> {
        (self.initializes.iter())
            .map(|promised| promised.start.max(addresses.start)..promised.end.min(addresses.end))
            .filter(|common| !common.is_empty())
            .flat_map(|common| Vec::from_iter(self.written.gaps(&common)))
    }

    /// Records an access, and says whether it clashes with one from the other side.
    fn conflicts(&mut self, is_based: bool, address: u64, size: u64, is_write: bool) -> bool {
        let (mut address, end) = (address, address + size);
        while address < end {
            let length = (64 - address % 64).min(end - address);
            let bytes = (u64::MAX >> (64 - length)) << (address % 64);
            let sides = self.history.entry(address / 64).or_default();
            let (accessed, written) = sides[usize::from(!is_based)];
            if self.noalias && bytes & if is_write { accessed } else { written } != 0 {
                return true;
            }
            let own = &mut sides[usize::from(is_based)];
            *own = (own.0 | bytes, own.1 | if is_write { bytes } else { 0 });
            address += length;
        }
        false
    }
}
