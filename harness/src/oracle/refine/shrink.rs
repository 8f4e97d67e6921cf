//! A simpler input with the same verdict.

use super::attempt::Conditions;
use super::confirm::Finding;
use super::input::{Cell, Content, HALTS, Input, Owner, Place, Source, Style};
use super::pair::Pair;
use super::subject::Subject;
use crate::interpret::Int;

const MAX_TRIES: usize = 600;
const MAX_WORK: u64 = 6_000_000;

struct Shrinker<'a, 'p> {
    pair: &'a mut Pair<'p>,
    subject: &'a Subject,
    conditions: Conditions<'static>,
    input: Input,
    tries: usize,
    last_work: u64,
}

impl Pair<'_> {
    pub fn shrink(
        &mut self,
        subject: &Subject,
        input: Input,
        conditions: Conditions<'static>,
    ) -> Input {
        let last_work = self.work + MAX_WORK;
        let mut shrinker = Shrinker { pair: self, subject, conditions, input, tries: 0, last_work };
        shrinker.input.style = Style::default();
        shrinker.try_change(|input| input.steering = 0);
        for number in [0, 1, 3, 7, 15] {
            let place = Place::of(Source::Ending(number));
            if shrinker.input.cells.contains_key(&Place::of(Source::Ending(2 * number + 16))) {
                shrinker.try_content(
                    place,
                    Content::Number(Int::new(
                        shrinker.input.cells[&place].ty.width(),
                        HALTS.into(),
                    )),
                );
            }
        }
        shrinker.try_change(|input| {
            input.cells.retain(|place, _| matches!(place.source, Source::Argument(_)))
        });
        for _ in 0..2 {
            let places: Vec<Place> = shrinker.input.cells.keys().copied().collect();
            places.into_iter().for_each(|place| shrinker.simplify(place));
        }
        shrinker.try_change(|input| {
            input.objects.iter_mut().for_each(|it| it.low = it.low.max(0).min(it.high))
        });
        shrinker
            .try_change(|input| input.objects.iter_mut().for_each(|it| it.is_read_only = false));
        if !shrinker.pair.scene.borrow().has_null_object {
            shrinker.try_change(Input::renumber_objects);
        }
        shrinker.pair.attempt(subject, &mut shrinker.input, conditions);
        if let Some(mut tight) = shrinker.pair.tightened(&shrinker.input) {
            tight
                .objects
                .iter_mut()
                .zip(&shrinker.input.objects)
                .for_each(|(it, was)| it.is_read_only = was.is_read_only);
            shrinker.try_change(|input| *input = tight);
        }
        shrinker.input
    }
}

impl Input {
    /// Drops the objects that no cell points to.
    fn renumber_objects(&mut self) {
        let mut kept = Vec::new();
        for cell in self.cells.values_mut() {
            if let Content::Into(Owner::Given(number), _) = &mut cell.content {
                if !kept.contains(number) {
                    kept.push(*number);
                }
                *number = kept.iter().take_while(|other| *other != number).count() as u32;
            }
        }
        self.objects = kept.iter().map(|&number| self.objects[number as usize]).collect();
        let renumbered = |(mut place, cell): (Place, Cell)| {
            if let Source::Initial(Owner::Given(number)) = &mut place.source {
                *number = kept.iter().position(|other| other == number)? as u32;
            }
            Some((place, cell))
        };
        self.cells = std::mem::take(&mut self.cells).into_iter().filter_map(renumbered).collect();
    }
}

impl Shrinker<'_, '_> {
    fn try_change(&mut self, change: impl FnOnce(&mut Input)) -> bool {
        self.tries += 1;
        if self.tries > MAX_TRIES || self.pair.work > self.last_work {
            return false;
        }
        let mut candidate = self.input.clone();
        change(&mut candidate);
        candidate.cells.values_mut().for_each(|cell| cell.is_used = false);
        let mut conditions = self.conditions;
        let is_fault = matches!(
            self.pair.confirm(self.subject, &mut candidate, &mut conditions),
            Finding::Fault
        ) && conditions.later_steps == self.conditions.later_steps;
        if is_fault {
            candidate.cells.retain(|_, cell| cell.is_used);
            self.input = candidate;
        }
        is_fault
    }

    fn try_content(&mut self, place: Place, content: Content) -> bool {
        self.try_change(|input| *input = input.with(place, content))
    }

    fn simplify(&mut self, place: Place) {
        let Some(cell) = self.input.cells.get(&place).filter(|cell| cell.is_used).cloned() else {
            return;
        };
        let width = cell.ty.width();
        if cell.ty.is_pointer() {
            let is_shared = |other: (&Place, &Cell)| {
                *other.0 != place
                    && matches!((&other.1.content, &cell.content), (Content::Into(a, _), Content::Into(b, _)) if a == b)
            };
            let is_plain = matches!(cell.content, Content::Into(Owner::Given(_), 0))
                && !self.input.cells.iter().any(is_shared);
            // A cell that is drawn again points to the start of a new object.
            if !is_plain
                && !self.try_change(|input| _ = input.cells.remove(&place))
                && let Content::Into(owner, offset) = cell.content
                && offset != 0
            {
                self.try_content(place, Content::Into(owner, 0));
            }
            return;
        }
        let simple = [0, 1, -1, 2].map(|number| match cell.ty.format() {
            Some(format) => format.round_f64(number.into()).to_int(),
            None => Int::signed(width, number.into()),
        });
        for number in simple.into_iter().map(Content::Number) {
            if number == cell.content || self.try_content(place, number) {
                return;
            }
        }
        let (Content::Number(number), None, true) =
            (cell.content, cell.ty.format(), place.source.holds_values())
        else {
            return;
        };
        let is_negative = number.is_negative();
        let (mut passing, mut failing) = (Int::zero(width), number.abs());
        for _ in 0..width.min(64) {
            let middle = passing.add(&failing.sub(&passing).lshr(1));
            if middle == passing {
                break;
            }
            match self.try_content(place, Content::Number(middle.negated_if(is_negative))) {
                true => failing = middle,
                false => passing = middle,
            }
        }
    }
}
