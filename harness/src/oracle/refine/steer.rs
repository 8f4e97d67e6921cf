//! New inputs from old ones: towards the comparisons that have not yet gone each way, and at random.

use std::collections::VecDeque;
use std::rc::Rc;

use rustc_hash::FxHashMap;

use super::BEFORE;
use super::Side;
use super::input::{Content, HALTS, Input, Owner, Place, Source, Style, THROWS};
use super::outside::Operands;
use super::pair::Pair;
use super::palette::neighbour;
use super::search::Search;
use crate::interpret::{Int, Site};

/// How many cells are tried for one comparison, and how often it is returned to.
const MAX_LEVERS: usize = 4;
const MAX_VISITS: u8 = 2;
const MAX_ROUNDS: usize = 3;

/// The comparisons that ran, and those whose operands have not been equal yet.
#[derive(Default)]
pub struct Frontier {
    /// By site, and by case for a `switch`.
    seen: FxHashMap<(Side, Site, u64), Seen>,
    pending: VecDeque<Target>,
    /// The attempts that steering has taken.
    pub spent: usize,
}

/// A comparison whose operands are to be made equal.
struct Target {
    input: Rc<Input>,
    operands: Operands,
    case: u64,
    /// An equality that the input has just met. Without branches, only both together show a change.
    keeps: Option<Int>,
}

#[derive(Default)]
struct Seen {
    /// A bit for each outcome of a signed and of an unsigned comparison.
    outcomes: u8,
    visits: u8,
}

const EQUAL: u8 = 1 << 1;

impl Frontier {
    /// Gives whether any comparison went a new way.
    pub fn add(&mut self, input: &Input, comparisons: &[Operands]) -> bool {
        let (mut is_new, mut shared) = (false, None);
        for (index, operands) in comparisons.iter().enumerate() {
            let Operands { side, site, left, right } = operands;
            let is_case = index.checked_sub(1).is_some_and(|last| {
                let last = &comparisons[last];
                (last.side, last.site, &last.left) == (*side, *site, left) && last.right != *right
            });
            let case = if is_case { right.low() } else { 0 };
            let bit = |is_signed| 1 << (left.compare(right, is_signed) as i8 + 1);
            let outcomes: u8 = bit(false) | bit(true) << 3;
            let seen = self.seen.entry((*side, *site, case)).or_default();
            if outcomes & !seen.outcomes != 0 {
                is_new = true;
                seen.outcomes |= outcomes;
                if seen.outcomes & EQUAL == 0 && seen.visits < MAX_VISITS {
                    seen.visits += 1;
                    let input = shared.get_or_insert_with(|| Rc::new(input.clone()));
                    self.pending.push_back(Target {
                        input: input.clone(),
                        operands: operands.clone(),
                        case,
                        keeps: None,
                    });
                }
                if left == right && left.active_bits() > 8 {
                    let others = comparisons.iter().filter(|other| {
                        other.side == *side && other.site != *site && other.left != other.right
                    });
                    for other in others.take(MAX_LEVERS) {
                        let input = shared.get_or_insert_with(|| Rc::new(input.clone())).clone();
                        self.pending.push_back(Target {
                            input,
                            operands: other.clone(),
                            case: 0,
                            keeps: Some(left.clone()),
                        });
                    }
                }
            }
        }
        is_new
    }
}

impl Search<'_, '_> {
    /// Tries to make the operands of one comparison equal. Gives whether any was left to try.
    pub fn steer(&mut self) -> bool {
        let Some(Target { input, operands: target, case, keeps }) =
            self.frontier.pending.pop_front()
        else {
            return false;
        };
        if keeps.is_none()
            && self.frontier.seen[&(target.side, target.site, case)].outcomes & EQUAL != 0
        {
            return true;
        }
        let mut levers: Vec<(Place, Int)> =
            input.numbers().map(|(place, _, it)| (place, it.clone())).collect();
        levers.retain(|(_, number)| {
            keeps.as_ref().is_none_or(|kept| kept.zext(number.width()) != *number)
        });
        let is_operand = |number: &Int| {
            [&target.left, &target.right].iter().any(|it| it.zext(number.width()) == *number)
        };
        for at in (1..levers.len()).rev() {
            levers.swap(at, self.random.below(at + 1));
        }
        levers.sort_by_key(|(place, number)| {
            (!is_operand(number), !matches!(place.source, Source::Argument(_)))
        });
        for (place, number) in levers.into_iter().take(MAX_LEVERS) {
            if let Some(solution) = self.solve(&input, &target, case, place, number) {
                // Faults sit on both sides of a boundary.
                let one = Int::new(solution.width(), 1);
                for near in [solution.add(&one), solution.sub(&one)] {
                    self.probe(&input, &target, case, place, &near);
                }
                break;
            }
        }
        true
    }

    /// Takes the gap between the operands for a linear function of one cell, or for a shifted or
    /// masked copy of it, and goes to where that is zero.
    fn solve(
        &mut self,
        input: &Input,
        target: &Operands,
        case: u64,
        place: Place,
        mut number: Int,
    ) -> Option<Int> {
        let (width, mut now) = (number.width(), target.clone());
        for _ in 0..MAX_ROUNDS {
            let gap = now.right.sub(&now.left);
            let direct = [(&now.left, &now.right), (&now.right, &now.left)]
                .into_iter()
                .find(|(own, _)| own.zext(width) == number);
            if let Some((_, other)) = direct
                && self
                    .probe(input, target, case, place, &other.sext(width))
                    .is_some_and(|it| it.left == it.right)
            {
                return Some(other.sext(width));
            }
            let (shift, moved) = [0, width / 2, width - 1].into_iter().find_map(|shift| {
                let moved = self.probe(
                    input,
                    target,
                    case,
                    place,
                    &number.add(&Int::new(width, 1).shl(shift)),
                )?;
                (moved.right.sub(&moved.left) != gap).then_some((shift, moved))
            })?;
            let slope = gap.sub(&moved.right.sub(&moved.left));
            let (zeros, flipped) = (slope.trailing_zeros(), now.left.xor(&now.right));
            // From a step of the cell to a step of the gap, as many bits as the cell was shifted by.
            let scaled = |amount: Int| match shift >= zeros {
                true => amount.sext(width).shl(shift - zeros),
                false => amount.ashr(zeros - shift).sext(width),
            };
            let guesses = [
                number.add(&scaled(gap.mul(&inverse(&slope.ashr(zeros))))),
                number.xor(&scaled(flipped)),
            ];
            let mut nearest: Option<(Int, Operands)> = None;
            let distance = |it: &Operands| it.right.sub(&it.left).abs();
            for guess in guesses {
                match self.probe(input, target, case, place, &guess) {
                    Some(reached) if reached.left == reached.right => return Some(guess),
                    Some(reached)
                        if distance(&reached)
                            .compare(&distance(nearest.as_ref().map_or(&now, |it| &it.1)), false)
                            .is_lt() =>
                    {
                        nearest = Some((guess, reached));
                    }
                    _ => {}
                }
            }
            (number, now) = nearest?;
        }
        None
    }

    /// The operands of the comparison, when one cell has another value.
    fn probe(
        &mut self,
        input: &Input,
        target: &Operands,
        case: u64,
        place: Place,
        number: &Int,
    ) -> Option<Operands> {
        if self.is_over() {
            return None;
        }
        self.frontier.spent += 1;
        let comparisons =
            self.try_input(&mut input.with(place, Content::Number(number.clone())), true);
        let is_target = |it: &Operands| {
            (it.side, it.site) == (target.side, target.site)
                && (case == 0 || it.right.low() == case)
        };
        comparisons.into_iter().filter(is_target).min_by_key(|it| it.left != it.right)
    }

    /// A few cells of a parent are changed, or left to be drawn again.
    pub fn mutant(&mut self) -> Input {
        // The newest parents have come furthest.
        let count = self.parents.len();
        let mut input =
            self.parents[self.random.below(count).max(self.random.below(count))].clone();
        input.style = Style::draw(&mut self.random, usize::MAX);
        input.style.has_failures &= self.random.one_in(4);
        for _ in 0..=self.random.below(2) {
            let arguments = input
                .cells
                .keys()
                .take_while(|it| matches!(it.source, Source::Argument(_)))
                .count();
            let among =
                if arguments > 0 && self.random.one_in(2) { arguments } else { input.cells.len() };
            let Some((&place, cell)) = input.cells.iter_mut().nth(self.random.below(among.max(1)))
            else {
                break;
            };
            let width = cell.ty.width();
            cell.content = match (place.source, &cell.content, self.random.below(6)) {
                (Source::Ending(_), _, 0) => Content::Number(Int::new(width, HALTS.into())),
                (Source::Ending(_), ..) => {
                    let nth = self.random.below(self.pair.exception_types.len()) as u64;
                    Content::Number(Int::new(width, (THROWS + nth).into()))
                }
                (Source::Argument(_) | Source::Reply(_), _, 0) => Content::Poison,
                (_, Content::Number(number), 1) if !cell.ty.is_pointer() => {
                    Content::Number(neighbour(&mut self.random, number))
                }
                _ => {
                    input.style.has_odd_pointers |= cell.ty.is_pointer();
                    input.cells.remove(&place);
                    continue;
                }
            };
        }
        input
    }
}

/// Of an odd number, modulo two to its width. Each step doubles the bits that are right.
fn inverse(odd: &Int) -> Int {
    let two = Int::new(odd.width(), 2);
    (0..=odd.width().ilog2()).fold(odd.clone(), |guess, _| guess.mul(&two.sub(&odd.mul(&guess))))
}

impl Pair<'_> {
    /// The input that has just run, with each object cut down to what the earlier run accessed, and
    /// read-only if it read all of that. An access that the later function adds is then undefined.
    pub fn tightened(&self, input: &Input) -> Option<Input> {
        let (scene, memory) = (self.scene.borrow(), &self.machines[BEFORE].memory);
        if input.is_tight || scene.given(BEFORE).next().is_none() {
            return None;
        }
        let mut tight = Input { is_tight: true, ..input.clone() };
        for (number, provenance) in scene.given(BEFORE).skip(scene.has_null_object.into()) {
            let Some(object) = memory.object(provenance).filter(|it| it.is_live()) else {
                continue;
            };
            let owner = Owner::Given(number);
            let offset = |address: u64| address.wrapping_sub(scene.origin_address(owner)) as i64;
            let bytes = object.written(object.base, object.size);
            let given = &mut tight.objects[number as usize];
            let mut extent: Vec<i64> = bytes.first().into_iter().map(|it| offset(it.0)).collect();
            extent.extend(bytes.last().map(|it| offset(it.0) + 1));
            let mut read = 0;
            for (place, cell) in &input.cells {
                match cell.content {
                    Content::Into(target, at) if target == owner => {
                        extent.extend([at, at + given.promised])
                    }
                    _ => {}
                }
                let address = scene.origin_address(owner).wrapping_add_signed(place.offset);
                if place.source == Source::Initial(owner) && !object.byte_at(address).is_unset() {
                    read += cell.ty.size as usize;
                }
            }
            let (low, high) = (given.low, given.high);
            given.low = extent.iter().min().map_or(low, |&least| least.clamp(low, high));
            given.high = extent.iter().max().map_or(high, |&most| most.clamp(given.low, high));
            given.is_read_only = !given.stays_writable && read == bytes.len();
        }
        Some(tight)
    }
}
