use crate::Result;
use crate::llvm::exec::{FencedPage, Word};

use super::statement::CELLS;

/// What surrounds the cells, so that a store beside them shows.
const FILLER: i32 = 0xa5c3_96e1_u32 as i32;

/// Where in their page the cells lie. Beyond the page every access faults.
#[derive(Clone, Copy)]
pub(super) enum Placement {
    Start,
    Middle,
    End,
}

/// The cells that a shape's `%memory` points to, when it runs as machine code.
pub(super) struct Memory {
    page: FencedPage,
    untouched: Vec<i32>,
    first: usize,
}

impl Memory {
    pub fn new() -> Result<Memory> {
        let mut page = FencedPage::new()?;
        Ok(Memory { untouched: vec![FILLER; page.contents().len()], page, first: 0 })
    }

    /// Gives the cells their first values, and returns their address.
    pub fn reset(&mut self, placement: Placement) -> Word {
        let page = self.page.contents();
        self.first = match placement {
            Placement::Start => 0,
            Placement::Middle => page.len() / 2,
            Placement::End => page.len() - CELLS,
        };
        page.copy_from_slice(&self.untouched);
        let cells = &mut page[self.first..][..CELLS];
        cells.iter_mut().zip(0..).for_each(|(cell, value)| *cell = value);
        cells.as_mut_ptr() as Word
    }

    pub fn cells(&mut self) -> [i32; CELLS] {
        *self.page.contents()[self.first..].first_chunk().expect("the cells are in the page")
    }

    /// The index, from the first cell, of a place outside the cells that was changed.
    pub fn stray_store(&mut self) -> Option<isize> {
        let (page, cells) = (self.page.contents(), self.first..self.first + CELLS);
        let mut sides = [0..cells.start, cells.end..page.len()].into_iter();
        let mut changed = sides.find(|side| page[side.clone()] != self.untouched[side.clone()])?;
        Some(changed.find(|index| page[*index] != FILLER)? as isize - self.first as isize)
    }
}
