//! What a new cell holds.

use super::input::{Content, Given, Numbers, Owner, Place, Source, Style};
use super::scene::Scene;
use crate::interpret::{Attributes, Int, Layout, Memory};
use crate::random::Random;

const USUAL_SIZE: u64 = 4096;
const LARGE_SIZE: u64 = 1 << 20;
/// How often a value that breaks its own attributes is drawn again.
const RETRIES: usize = 6;
/// With this many objects, nearly each further pointer is null.
const MAX_DEPTH: usize = 20;

impl Style {
    /// The first inputs are the tamest, since those are the likeliest to be free of undefined behaviour.
    pub fn draw(random: &mut Random, nth: usize) -> Style {
        if nth == 4 {
            return Style::default();
        }
        if nth < 4 {
            return Style {
                numbers: Numbers::Small,
                copies_pointers: nth == 2,
                has_ranges: nth % 2 == 1,
                ..Style::default()
            };
        }
        let numbers = [Numbers::Small, Numbers::Special, Numbers::Special, Numbers::Mixed];
        Style {
            numbers: numbers[random.below(numbers.len())],
            has_poison: random.one_in(4),
            has_odd_pointers: random.one_in(2),
            has_ranges: random.one_in(4),
            has_failures: random.one_in(2),
            copies_pointers: random.one_in(4),
            has_large_objects: random.one_in(12),
        }
    }
}

/// Whether a parameter points to memory that the caller gives up for the call.
pub fn is_argument_memory(set: &Attributes) -> bool {
    set.pointee.is_some()
        && set.arguments_of("inalloca").or(set.arguments_of("preallocated")).is_some()
}

impl Scene {
    /// `promises` are the attributes that the value should mostly keep.
    pub fn draw(&mut self, source: Source, ty: &Layout, promises: &[&Attributes]) -> Content {
        let style = self.input.style;
        let is_in_memory = matches!(source, Source::Initial(_) | Source::Written(..));
        if style.has_poison
            && self.random.one_in(if is_in_memory { 12 } else { 3 })
            && !promises.iter().any(|set| set.noundef)
        {
            return Content::Poison;
        }
        if ty.is_pointer() {
            return self.draw_pointer(source, ty, promises);
        }
        let mut number = self.palette.draw(&mut self.random, style.numbers, ty);
        for retry in 0..RETRIES {
            let class = ty.format().map_or(0, |it| it.with_bits(number.low128()).class_bit());
            let is_broken = |set: &&&Attributes| {
                set.constrains_value && (set.nofpclass & class != 0 || !set.is_in_range(&number))
            };
            let Some(broken) = promises.iter().find(is_broken) else { break };
            number = match broken.ranges.get(self.random.below(broken.ranges.len().max(1))) {
                Some((low, high)) if retry > 0 && low != high => low.add(
                    &self
                        .palette
                        .special_integer(&mut self.random, ty.width())
                        .urem(&high.sub(low)),
                ),
                _ => self.palette.draw(&mut self.random, Numbers::Mixed, ty),
            };
        }
        Content::Number(number)
    }

    fn draw_pointer(&mut self, source: Source, ty: &Layout, promises: &[&Attributes]) -> Content {
        let null = Content::Number(Int::zero(ty.width()));
        let any = |test: fn(&Attributes) -> bool| promises.iter().any(|set| test(set));
        let is_exclusive = any(|set| {
            set.noalias || set.dead_on_return || set.dead_on_unwind || is_argument_memory(set)
        });
        let may_be_null = !any(|set| set.dereferenceable > 0 || set.nonnull && set.noundef);
        // Lists and trees must end.
        let depth = self.input.objects.len().saturating_sub(3).min(MAX_DEPTH);
        if may_be_null
            && !matches!(source, Source::Argument(_))
            && self.random.below(MAX_DEPTH + 3) < depth
        {
            return null;
        }
        if self.input.style.has_ranges
            && !is_exclusive
            && let Some((owner, offset)) = self.last_pointer(source)
            && !self.random.one_in(4)
        {
            return Content::Into(owner, offset + 8 * self.random.below(7) as i64);
        }
        let alignment = promises.iter().map(|set| set.alignment).fold(1, u64::max) as i64;
        let mut offset = 0;
        if self.input.style.has_odd_pointers {
            if may_be_null && self.random.one_in(6) {
                return null;
            }
            offset = [0, 0, 0, 0, 1, 2, 4, 4, 8, 8, 12, 16, 32, -4, -8][self.random.below(15)];
            if offset % alignment != 0 && !self.random.one_in(8) {
                offset *= alignment;
            }
            if !is_exclusive
                && self.random.one_in(2)
                && let Some(owner) = self.known_object()
            {
                let is_small = matches!(owner, Owner::Global(_)) && !self.random.one_in(4);
                return Content::Into(owner, if is_small { 0 } else { offset });
            }
        }
        let needed = |set: &&Attributes| {
            let held = set.byval.as_ref().or(set.pointee.as_ref()).map_or(0, |ty| ty.stride);
            held.max(set.dereferenceable).max(set.dereferenceable_or_null)
        };
        let size = if self.input.style.has_large_objects { LARGE_SIZE } else { USUAL_SIZE };
        let promised = promises.iter().map(needed).fold(0, u64::max).min(self.spacing / 2);
        let size = size.max(promised).min(self.spacing / 2);
        let is_fresh = is_exclusive && matches!(source, Source::Reply(_));
        let has_lead = self.input.style.numbers != Numbers::Zero && self.random.one_in(2);
        let lead = if has_lead { (self.spacing as i64 / 8).min(128) } else { 0 };
        if self.input.objects.len() >= self.capacity {
            return null;
        }
        self.input.objects.push(Given {
            low: offset.min(0) - lead,
            high: offset.max(0) + size as i64,
            promised: promised as i64,
            is_exclusive,
            is_fresh,
            is_read_only: false,
            stays_writable: is_exclusive || any(|set| set.pointee.is_some() || set.has("writable")),
        });
        Content::Into(Owner::Given(self.input.objects.len() as u32 - 1), offset)
    }

    /// The last one among the arguments, or in the same memory.
    fn last_pointer(&self, source: Source) -> Option<(Owner, i64)> {
        let first = if let Source::Argument(_) = source { Source::Argument(0) } else { source };
        let cells = self
            .input
            .cells
            .range(Place { source: first, offset: i64::MIN }..Place { source, offset: i64::MAX });
        cells.rev().take(4).find_map(|(_, cell)| match cell.content {
            Content::Into(owner @ Owner::Given(number), offset)
                if !self.input.objects[number as usize].is_exclusive =>
            {
                Some((owner, offset))
            }
            _ => None,
        })
    }

    /// Makes the first object, at the address zero.
    pub fn give_null_object(&mut self, memory: &mut Memory) {
        if self.input.objects.is_empty() {
            let (high, is_exclusive, stays_writable) =
                (USUAL_SIZE.min(self.spacing) as i64, true, true);
            self.input.objects.push(Given {
                high,
                promised: high,
                is_exclusive,
                stays_writable,
                ..Given::default()
            });
        }
        self.origin(memory, Owner::Given(0));
    }

    /// An object that some pointer from outside may lead to already.
    fn known_object(&mut self) -> Option<Owner> {
        if !self.targets.is_empty() && self.random.one_in(3) {
            return Some(Owner::Global(self.targets[self.random.below(self.targets.len())]));
        }
        let (objects, globals) = (&self.input.objects, &self.visible);
        if !globals.is_empty() && (objects.is_empty() || self.random.one_in(3)) {
            return Some(Owner::Global(globals[self.random.below(globals.len())]));
        }
        let number = self.random.below(objects.len().max(1));
        objects.get(number).filter(|it| !it.is_exclusive).map(|_| Owner::Given(number as u32))
    }
}
