//! How references reach the JIT's code.
//!
//! The code may keep a pointer after Rust's borrow has ended. So it gets a copy of shared data, on
//! a shelf that outlives the call, where a write is noticed and harms nothing.

use std::cell::RefCell;
use std::cmp::Reverse;
use std::ops::Range;

use super::{Kind, Passed, Reference};
use crate::Result;
use crate::llvm::exec::{Lent, Shelf, Word};

/// How much shared data of earlier calls stays readable.
const KEPT_BYTES: usize = 64 << 20;

pub(super) struct Shelves {
    shared: RefCell<Shelf>,
    owned: RefCell<Shelf>,
}

/// The arguments of one call.
pub(super) struct Loans<'a> {
    pub words: Vec<Word>,
    copies: Vec<Copied>,
    /// Shared data that the code gets in place, with its position and its bytes.
    in_place: Vec<(usize, &'a Lent<'a>, Vec<u8>)>,
}

struct Copied {
    position: usize,
    copy: Range<usize>,
    original: Option<usize>,
}

/// Where the code wrote, though it may only read.
pub(super) enum Misuse {
    /// The position among the call's scalars.
    Argument(usize),
    KeptPointer,
}

impl Shelves {
    pub fn new() -> Shelves {
        Shelves { shared: Shelf::new(KEPT_BYTES).into(), owned: Shelf::new(usize::MAX).into() }
    }

    /// Whether a write through a kept pointer could be the cause of a crash.
    pub fn have_sealed_data(&self) -> bool {
        self.shared.borrow().has_sealed_data() || self.owned.borrow().has_sealed_data()
    }

    /// For the result of a closure.
    pub fn word(&self, scalar: &Passed) -> Result<Word> {
        Ok(match scalar {
            Passed::Word(word) => *word,
            Passed::Reference(Reference::Writable(lent, _)) => lent.range().start as Word,
            Passed::Reference(reference) => {
                self.owned.borrow_mut().add(&reference.bytes())? as Word
            }
        })
    }

    /// `kinds` are the types of the scalars.
    pub fn lend<'a>(&self, scalars: &'a [Passed<'a>], kinds: &[&Kind]) -> Result<Loans<'a>> {
        let mut loans =
            Loans { words: vec![0; scalars.len()], copies: Vec::new(), in_place: Vec::new() };
        let (mut shared, mut raw_pointers) = (Vec::new(), Vec::new());
        for (position, scalar) in scalars.iter().enumerate() {
            if let Passed::Reference(Reference::Shared(lent, _)) = scalar {
                shared.push((position, lent));
                continue;
            }
            loans.words[position] = self.word(scalar)?;
            let start = loans.words[position] as usize;
            match scalar {
                Passed::Word(_) if *kinds[position] == Kind::Pointer => raw_pointers.push(start),
                Passed::Reference(owned @ Reference::Owned(..)) => {
                    let copy = start..start + owned.size();
                    loans.copies.push(Copied { position, copy, original: None });
                }
                _ => {}
            }
        }
        // A part of another argument stays a part of it.
        shared.sort_by_key(|(_, lent)| Reverse(lent.range().len()));
        for (position, lent) in shared {
            let Range { start, end } = lent.range();
            let in_whole = |whole: &Copied| {
                let offset = start.checked_sub(whole.original?)?;
                (offset + (end - start) <= whole.copy.len()).then(|| whole.copy.start + offset)
            };
            loans.words[position] = if let Some(part) = loans.copies.iter().find_map(in_whole) {
                part
            } else if raw_pointers.iter().any(|raw| (start..=end).contains(raw))
                || loans
                    .in_place
                    .iter()
                    .any(|it| it.1.range().start <= start && end <= it.1.range().end)
            {
                // The code may compare the two pointers.
                loans.in_place.push((position, lent, lent.bytes()));
                start
            } else {
                let at = self.shared.borrow_mut().add(&lent.bytes())?;
                loans.copies.push(Copied {
                    position,
                    copy: at..at + (end - start),
                    original: Some(start),
                });
                at
            } as Word;
        }
        Ok(loans)
    }

    /// Ends the loans, and undoes all that the code wrote where it may only read.
    pub fn take_back(&self, loans: &Loans) -> Option<Misuse> {
        let written = [&self.shared, &self.owned].map(|it| it.borrow_mut().seal());
        let mut misuse = written.into_iter().flatten().next().map(|address| {
            let copied = loans.copies.iter().find(|it| it.copy.contains(&address));
            copied.map_or(Misuse::KeptPointer, |it| Misuse::Argument(it.position))
        });
        for (position, lent, bytes) in &loans.in_place {
            if lent.restore(bytes) {
                misuse = Some(Misuse::Argument(*position));
            }
        }
        misuse
    }
}

impl Loans<'_> {
    /// What an address in a copy stands for.
    pub fn original(&self, address: Word) -> Word {
        let in_original = |it: &Copied| {
            let offset = (address as usize).checked_sub(it.copy.start)?;
            it.original.filter(|_| offset <= it.copy.len()).map(|start| (start + offset) as Word)
        };
        self.copies.iter().find_map(in_original).unwrap_or(address)
    }
}
