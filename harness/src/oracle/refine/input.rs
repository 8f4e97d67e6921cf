//! One input: all that the world outside a function decides.
//!
//! An input starts empty. Each part of it, a cell, is drawn when a run first needs it and is then
//! kept, so that later runs see the same. That is how memory gets the types that it is read with.

use std::collections::BTreeMap;
use std::ops::Range;

use crate::interpret::{Int, Type};

#[derive(Clone, Default)]
pub struct Input {
    pub cells: BTreeMap<Place, Cell>,
    pub objects: Vec<Given>,
    pub style: Style,
    /// Whether each visible global starts with its initialiser, and not with cells.
    pub keeps_initializers: bool,
    /// Seeds the answers to free choices. With zero, each takes its default.
    pub steering: u64,
    /// What each `undef` bit of the later run's results is taken for. With `None`, for both.
    pub later_undef: Option<bool>,
    /// The addresses of the volatile copies to or from local memory, which a pass may split.
    pub split: Vec<Range<u64>>,
    /// Whether its objects were cut down to what the earlier function accesses.
    pub is_tight: bool,
}

/// The offset counts bytes in memory, and scalars in an argument or a reply.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Debug)]
pub struct Place {
    pub source: Source,
    pub offset: i64,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Debug)]
pub enum Source {
    Argument(u32),
    /// What an object holds at the start.
    Initial(Owner),
    /// How an outside call ends: [`RETURNS`], [`HALTS`], or from [`THROWS`] on, with which type.
    Ending(u32),
    /// A bit for each object that an outside call can reach: whether it overwrites it.
    Writes(u32),
    /// What an outside call returns or throws.
    Reply(u32),
    /// What an outside call writes to the object that it reaches at this position.
    Written(u32, u32),
    /// How many more arguments a variadic function gets.
    Variadic,
    /// Whether `malloc` and its kin fail.
    Exhaustion,
}

pub const RETURNS: u64 = 0;
pub const HALTS: u64 = 1;
pub const THROWS: u64 = 2;

/// An object that has the same address before and after.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Debug)]
pub enum Owner {
    /// A position in [`Input::objects`].
    Given(u32),
    /// A position among the globals that the two modules share.
    Global(u32),
}

#[derive(Clone)]
pub struct Cell {
    pub ty: Type,
    pub content: Content,
    /// Whether a run has read it since the marks were cleared.
    pub is_used: bool,
}

#[derive(Clone, PartialEq, Debug)]
pub enum Content {
    /// An integer, the bits of a float, or the address of a pointer to no object.
    Number(Int),
    Poison,
    /// A pointer, by its distance from the object's origin.
    Into(Owner, i64),
    /// In a reply: this argument of the call.
    Argument(usize),
}

/// An object of the caller's. It lies around an origin, whose address depends on its number alone.
#[derive(Clone, Copy, Default)]
pub struct Given {
    pub low: i64,
    pub high: i64,
    /// The bytes that an attribute promises behind a pointer to it.
    pub promised: i64,
    /// No other cell points to it, and no outside callee knows it.
    pub is_exclusive: bool,
    /// The call that returns it has just allocated it.
    pub is_fresh: bool,
    pub is_read_only: bool,
    /// An attribute says that it can be written.
    pub stays_writable: bool,
}

/// How new cells are drawn. The default draws the simplest of each.
#[derive(Clone, Copy, Default)]
pub struct Style {
    pub numbers: Numbers,
    pub has_poison: bool,
    /// Pointers may be null, misaligned, equal or overlapping.
    pub has_odd_pointers: bool,
    /// A pointer tends to lie a little after the one before it, as the end of a range does.
    pub has_ranges: bool,
    /// Outside callees may throw or never return, and allocation may fail.
    pub has_failures: bool,
    /// Memory that is copied before it is read holds pointers.
    pub copies_pointers: bool,
    pub has_large_objects: bool,
}

#[derive(Clone, Copy, PartialEq, Eq, Default)]
pub enum Numbers {
    #[default]
    Zero,
    /// Fit for trip counts and indices.
    Small,
    /// Boundaries, and the constants of the code with their neighbours.
    Special,
    Mixed,
}

impl Place {
    pub fn of(source: Source) -> Place {
        Place { source, offset: 0 }
    }
}

impl Source {
    /// Whether its cells are values of the program, and not decisions about what happens.
    pub fn holds_values(self) -> bool {
        !matches!(
            self,
            Source::Ending(_) | Source::Writes(_) | Source::Variadic | Source::Exhaustion
        )
    }
}

impl Input {
    pub fn with(&self, place: Place, content: Content) -> Input {
        let mut changed = self.clone();
        if let Some(cell) = changed.cells.get_mut(&place) {
            cell.content = content;
        }
        changed
    }

    /// The integers and floats that the runs read.
    pub fn numbers(&self) -> impl Iterator<Item = (Place, &Type, &Int)> {
        self.cells.iter().filter_map(|(place, cell)| match &cell.content {
            Content::Number(number)
                if cell.is_used && place.source.holds_values() && !cell.ty.is_pointer() =>
            {
                Some((*place, &cell.ty, number))
            }
            _ => None,
        })
    }

    pub fn exhausts_memory(&self) -> bool {
        let cell = self.cells.get(&Place::of(Source::Exhaustion));
        cell.is_some_and(|cell| matches!(&cell.content, Content::Number(bit) if !bit.is_zero()))
    }

    /// Whether it invites free choices that an ordinary input does not.
    pub fn is_unruly(&self) -> bool {
        let is_poison = |cell: &Cell| cell.is_used && cell.content == Content::Poison;
        self.steering != 0 || self.exhausts_memory() || self.cells.values().any(is_poison)
    }

    /// Whether each number is small, whole and not negative.
    pub fn is_tame(&self) -> bool {
        const LARGEST: u8 = 64;
        self.numbers().all(|(_, ty, number)| match ty.format() {
            Some(format) => {
                let float = format.with_bits(number.low128()).to_f64();
                float.fract() == 0.0 && (1.0..=LARGEST.into()).contains(&float)
            }
            None => number.saturated() <= LARGEST.into(),
        })
    }
}
