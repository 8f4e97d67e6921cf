//! How references reach the JIT's code.
//!
//! The code may keep a pointer after Rust's borrow has ended, or take the data to be larger than it
//! is. So it gets a copy, on a shelf that outlives the call, where such a write is noticed and
//! harms nothing.

use std::cell::RefCell;
use std::cmp::Reverse;
use std::ops::Range;

use super::{Kind, Passed, Reference};
use crate::Result;
use crate::llvm::exec::{Lent, Shelf, Word};

/// How much borrowed data of earlier calls stays readable.
const KEPT_BYTES: usize = 64 << 20;
/// A stray write this near to an argument is blamed on it.
const NEAR_BYTES: usize = 4096;
const POINTER_BYTES: usize = size_of::<usize>();

pub(super) struct Shelves {
    borrowed: RefCell<Shelf>,
    owned: RefCell<Shelf>,
    /// Where the references of the calls that are under way lead, as originals and as copies.
    on_loan: RefCell<Vec<Range<usize>>>,
    /// A closure may compare a pointer with Rust's own, so borrowed data is not copied.
    lends_in_place: bool,
}

/// The arguments of one call.
pub(super) struct Loans<'a> {
    pub words: Vec<Word>,
    shelves: &'a Shelves,
    loans: Vec<Loan<'a>>,
    /// How many of the ranges on loan belong to outer calls, whose closures made this one.
    outer: usize,
    is_taken_back: bool,
}

struct Loan<'a> {
    /// Among the call's scalars.
    position: usize,
    reference: &'a Reference<'a>,
    /// What the code gets.
    range: Range<usize>,
    /// The data before the call.
    bytes: Vec<u8>,
}

/// Where the code wrote, though it may not. A number is a position among the call's scalars.
pub(super) enum Misuse {
    Shared(usize),
    OutOfBounds {
        position: usize,
        size: usize,
        offset: isize,
    },
    /// To the original of a `&mut`.
    Aliased(usize),
    KeptPointer,
}

impl Shelves {
    pub fn new(lends_in_place: bool) -> Shelves {
        let (borrowed, owned) = (Shelf::new(KEPT_BYTES).into(), Shelf::new(usize::MAX).into());
        Shelves { borrowed, owned, on_loan: RefCell::default(), lends_in_place }
    }

    /// Whether a write through a kept pointer could be the cause of a crash.
    pub fn have_sealed_data(&self) -> bool {
        self.borrowed.borrow().has_sealed_data() || self.owned.borrow().has_sealed_data()
    }

    /// The argument of a call that is under way which has this address in it.
    pub fn loan_at(&self, address: usize) -> Option<Range<usize>> {
        let on_loan = self.on_loan.borrow();
        on_loan.iter().filter(|it| it.contains(&address)).max_by_key(|it| it.end).cloned()
    }

    /// For the result of a closure.
    pub fn word(&self, scalar: &Passed) -> Result<Word> {
        Ok(match scalar {
            Passed::Word(word) => *word,
            Passed::Reference(reference) => match reference.writable() {
                Some(lent) => lent.range().start as Word,
                None => self.owned.borrow_mut().add(&reference.bytes())? as Word,
            },
        })
    }

    /// `kinds` are the types of the scalars.
    pub fn lend<'a>(&'a self, scalars: &'a [Passed<'a>], kinds: &[&Kind]) -> Result<Loans<'a>> {
        let (mut words, mut references, mut pointers) = (Vec::new(), Vec::new(), Vec::new());
        for (position, scalar) in scalars.iter().enumerate() {
            words.push(if let Passed::Word(word) = scalar { *word } else { 0 });
            match scalar {
                Passed::Word(word) if *kinds[position] == Kind::Pointer => {
                    pointers.push(*word as usize)
                }
                Passed::Word(_) => {}
                Passed::Reference(reference) => {
                    let bytes = reference.bytes();
                    if reference.item().may_hold_pointers() {
                        let held = bytes.as_chunks::<POINTER_BYTES>().0.iter();
                        pointers.extend(held.map(|it| usize::from_ne_bytes(*it)));
                    }
                    references.push((position, reference, bytes));
                }
            }
        }
        // A part of another argument stays a part of it, so the whole comes first.
        references.sort_by_key(|(_, _, bytes)| Reverse(bytes.len()));
        let mut loans: Vec<Loan> = Vec::new();
        for (position, reference, bytes) in references {
            let start = match reference {
                Reference::Owned(..) => self.owned.borrow_mut().add(&bytes)?,
                Reference::Cell(lent, _) => lent.range().start,
                Reference::Shared(lent, _) | Reference::Exclusive(lent, _) => {
                    let Range { start, end } = lent.range();
                    let place_in = |whole: &Loan| {
                        Some(whole.range.start + reference.offset_in(whole.reference)?)
                    };
                    match loans.iter().find_map(place_in) {
                        Some(part) => part,
                        None if self.lends_in_place => start,
                        // The code may compare the two pointers, or use both.
                        None if pointers.iter().any(|it| (start..=end).contains(it)) => start,
                        None => self.borrowed.borrow_mut().add(&bytes)?,
                    }
                }
            };
            words[position] = start as Word;
            loans.push(Loan { position, reference, range: start..start + bytes.len(), bytes });
        }
        let mut on_loan = self.on_loan.borrow_mut();
        let outer = on_loan.len();
        on_loan.extend(loans.iter().map(|loan| loan.range.clone()));
        on_loan.extend(loans.iter().filter_map(Loan::original));
        Ok(Loans { words, shelves: self, loans, outer, is_taken_back: false })
    }
}

impl Loans<'_> {
    /// Gives Rust what the code wrote through its references, and undoes all that it may not write.
    pub fn take_back(&mut self) -> Option<Misuse> {
        self.is_taken_back = true;
        let mut misuse = None;
        for loan in &self.loans {
            let found = match (loan.reference.writable(), loan.reference) {
                (Some(lent), _) => self.write_back(loan, lent),
                (_, Reference::Shared(lent, _)) if loan.original().is_none() => {
                    lent.restore(&loan.bytes).then_some(Misuse::Shared(loan.position))
                }
                _ => None,
            };
            misuse = misuse.or(found);
        }
        // An outer call still writes to its copies, and looks at the shelves when it ends.
        if self.outer > 0 {
            return misuse;
        }
        let shelves = [&self.shelves.borrowed, &self.shelves.owned];
        let written = shelves.map(|shelf| shelf.borrow_mut().seal());
        misuse.or(written[0].or(written[1]).map(|address| self.blame(address)))
    }

    /// What an address in a copy stands for.
    pub fn original(&self, address: usize) -> usize {
        let in_original = |loan: &Loan| {
            let offset = address.checked_sub(loan.range.start).filter(|it| *it <= loan.range.len());
            Some(loan.original()?.start + offset?)
        };
        self.loans.iter().find_map(in_original).unwrap_or(address)
    }

    fn write_back(&self, loan: &Loan, lent: &Lent) -> Option<Misuse> {
        let mut bytes = lent.bytes();
        if loan.original().is_some() {
            let is_aliased = bytes != loan.bytes;
            bytes = self.shelves.borrowed.borrow_mut().accept(loan.range.clone());
            if is_aliased {
                return Some(Misuse::Aliased(loan.position));
            }
        }
        if loan.reference.item().may_hold_pointers() {
            for held in bytes.as_chunks_mut::<POINTER_BYTES>().0 {
                *held = self.original(usize::from_ne_bytes(*held)).to_ne_bytes();
            }
        }
        lent.set(&bytes);
        None
    }

    fn blame(&self, address: usize) -> Misuse {
        let distance = |Loan { range, .. }: &&Loan| {
            range.start.saturating_sub(address).max((address + 1).saturating_sub(range.end))
        };
        match self.loans.iter().min_by_key(distance) {
            Some(loan) if distance(&loan) == 0 => Misuse::Shared(loan.position),
            // Before an argument lies the data of earlier calls.
            Some(loan) if distance(&loan) <= loan.reach(address) => Misuse::OutOfBounds {
                position: loan.position,
                size: loan.range.len(),
                offset: address.wrapping_sub(loan.range.start) as isize,
            },
            _ => Misuse::KeptPointer,
        }
    }
}

impl Drop for Loans<'_> {
    fn drop(&mut self) {
        // After a closure's panic.
        if !self.is_taken_back {
            self.take_back();
        }
        self.shelves.on_loan.borrow_mut().truncate(self.outer);
    }
}

impl Loan<'_> {
    /// Rust's data, if the code has a copy of it.
    fn original(&self) -> Option<Range<usize>> {
        self.reference.lent().map(Lent::range).filter(|original| *original != self.range)
    }

    fn reach(&self, towards: usize) -> usize {
        if towards < self.range.start { Shelf::GAP } else { NEAR_BYTES }
    }
}

impl Misuse {
    /// What the function did. `argument` gives the number of the argument that a scalar is in.
    pub fn describe(&self, argument: impl Fn(usize) -> usize) -> String {
        match *self {
            Misuse::Shared(position) => format!(
                "wrote through argument {}, which is a shared reference\npass `&mut` if it should",
                argument(position)
            ),
            Misuse::OutOfBounds { position, size, offset } => format!(
                "wrote out of bounds, at offset {offset} of argument {}, which has {size} bytes",
                argument(position)
            ),
            Misuse::Aliased(position) => format!(
                "got a copy of argument {}, but the original was written during the call\n\
                 pass a `&Cell` or a raw pointer to share memory",
                argument(position)
            ),
            Misuse::KeptPointer => {
                "wrote through a pointer that was kept from a reference or a string\n\
                 if it should, pass a `&Cell` or a raw pointer to memory that outlives both calls"
                    .to_owned()
            }
        }
    }
}
