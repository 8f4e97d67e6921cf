/// Which of a step's items to try: a run of them that moves from the last to the first, so that
/// removing one run does not renumber the next.
#[derive(Clone, Copy)]
pub(super) struct Selection {
    length: usize,
    end: usize,
    /// Known once the step has listed its items.
    count: usize,
}

impl Selection {
    pub const ALL: Selection = Selection { length: usize::MAX, end: usize::MAX, count: 0 };

    /// The selected ones, the last first. `None` if there are none.
    pub fn of<T>(&mut self, items: impl IntoIterator<Item = T>) -> Option<Vec<T>> {
        let mut items: Vec<T> = items.into_iter().collect();
        self.count = items.len();
        (self.length, self.end) = (self.length.min(self.count), self.end.min(self.count));
        items.truncate(self.end);
        let selected: Vec<T> = items.into_iter().rev().take(self.length).collect();
        (!selected.is_empty()).then_some(selected)
    }

    /// The run before this one, or else the last of the runs that are half as long.
    pub fn next(self) -> Option<Selection> {
        match self.end.saturating_sub(self.length) {
            0 if self.length <= 1 || self.count == 0 => None,
            0 => Some(Selection { length: self.length.div_ceil(2), ..Selection::ALL }),
            end => Some(Selection { end, ..self }),
        }
    }
}
