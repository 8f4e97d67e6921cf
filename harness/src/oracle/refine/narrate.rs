//! An input in words.

use super::BEFORE;
use super::attempt::{Conditions, Outcome};
use super::input::{Cell, Content, HALTS, Input, Owner, Place, RETURNS, Source, THROWS};
use super::pair::Pair;
use super::subject::Subject;
use crate::interpret::{Layout, Value};

const MAX_SHOWN_CELLS: usize = 8;
const MAX_SHOWN_LINES: usize = 16;

impl Pair<'_> {
    /// The input, and what each side does with it. `None` if they turn out to agree.
    pub fn narrate_fault(
        &mut self,
        subject: &Subject,
        mut input: Input,
        conditions: Conditions,
    ) -> Option<String> {
        input.cells.values_mut().for_each(|cell| cell.is_used = false);
        let conditions = Conditions { is_explaining: true, ..conditions };
        let Outcome::Differs(mismatch) = self.attempt(subject, &mut input, conditions).outcome
        else {
            return None;
        };
        let contrast = mismatch.contrast?;
        let [before, after] = [contrast.before?, contrast.after]
            .map(|text| text.replace("\n  ", "\n").replace('\n', "\n          "));
        Some(format!("{}\n  before: {before}\n  after:  {after}", self.narrate(subject, &input)))
    }

    /// Such as "with %x = i32 1". The input has just run.
    pub fn narrate(&self, subject: &Subject, input: &Input) -> String {
        let function = &self.programs[BEFORE].functions[subject.functions[BEFORE]];
        let mut arguments = Vec::new();
        for (ty, index) in function.signature.parameters.iter().zip(0u32..) {
            let site = function.site(function.first_parameter() as u32 + index);
            let name =
                self.explainer(BEFORE).original(site).map(|it| it.reference()).unwrap_or_default();
            let mut scalars =
                cells_of(input, Source::Argument(index)).map(|(_, cell)| self.content(input, cell));
            arguments.push(format!("{name} = {ty} {}", nested(ty, &mut scalars)));
        }
        let rest = (arguments.len() as u32..)
            .map_while(|index| cells_of(input, Source::Argument(index)).next());
        arguments
            .extend(rest.map(|(_, cell)| format!("{} {}", cell.ty, self.content(input, cell))));
        let mut text = match arguments.is_empty() {
            true => "with no arguments".to_owned(),
            false => format!("with {}", arguments.join(", ")),
        };
        let lines = self.circumstances(input);
        for line in lines.iter().take(MAX_SHOWN_LINES) {
            text += &format!("\n  and {line}");
        }
        if let Some(more @ 1..) = lines.len().checked_sub(MAX_SHOWN_LINES) {
            text += &format!("\n  and {more} more such facts");
        }
        text
    }

    fn circumstances(&self, input: &Input) -> Vec<String> {
        let (scene, mut lines) = (self.scene.borrow(), Vec::new());
        for (number, _) in scene.given(BEFORE) {
            let (owner, object) = (Owner::Given(number), input.objects[number as usize]);
            let address = scene.origin_address(owner).wrapping_add_signed(object.low);
            let (size, access) =
                (object.high - object.low, if object.is_read_only { "read-only " } else { "" });
            let held = self
                .holdings(input, Source::Initial(owner), object.low)
                .map(|text| format!(", with {text}"));
            lines.push(format!(
                "object {number} is {size} {access}bytes at {address:#x}{}",
                held.unwrap_or_default()
            ));
        }
        let mut sources: Vec<Source> =
            input.cells.iter().filter(|(_, it)| it.is_used).map(|(it, _)| it.source).collect();
        sources.dedup();
        let call = |number: u32| match self.callees.get(number as usize) {
            Some(name) => format!("outside call {}, of {name},", number + 1),
            None => format!("outside call {}", number + 1),
        };
        for source in sources {
            let decision = match input.cells.get(&Place::of(source)).map(|cell| &cell.content) {
                Some(Content::Number(number)) => number.low(),
                _ => RETURNS,
            };
            let held = || self.holdings(input, source, 0).unwrap_or_default();
            lines.extend(match source {
                Source::Initial(owner @ Owner::Global(_)) => {
                    Some(format!("{} holds {}", self.owner(owner), held()))
                }
                Source::Ending(number) if decision == HALTS => {
                    Some(format!("{} never returns", call(number)))
                }
                Source::Ending(number) if decision >= THROWS => {
                    Some(format!("{} throws", call(number)))
                }
                Source::Writes(number) if decision != 0 => {
                    Some(format!("{} overwrites memory that it can reach", call(number)))
                }
                Source::Reply(number) => {
                    let parts: Vec<String> = cells_of(input, source)
                        .map(|(_, it)| format!("{} {}", it.ty, self.content(input, it)))
                        .collect();
                    Some(format!("{} returns {}", call(number), parts.join(", ")))
                }
                Source::Written(number, _) => Some(format!("{} writes {}", call(number), held())),
                Source::Exhaustion if decision != 0 => Some("each allocation fails".to_owned()),
                _ => None,
            });
        }
        lines.extend(
            (input.steering != 0).then(|| {
                "the later function makes other free choices than its usual ones".to_owned()
            }),
        );
        lines
    }

    /// The cells of some memory that were read, by their offset from `start`.
    fn holdings(&self, input: &Input, source: Source, start: i64) -> Option<String> {
        let held = |(place, cell): (&Place, &Cell)| {
            format!("{} {} at offset {}", cell.ty, self.content(input, cell), place.offset - start)
        };
        let mut shown: Vec<String> =
            cells_of(input, source).take(MAX_SHOWN_CELLS).map(held).collect();
        if let Some(more @ 1..) = cells_of(input, source).count().checked_sub(MAX_SHOWN_CELLS) {
            shown.push(format!("and {more} more values"));
        }
        (!shown.is_empty()).then(|| shown.join(", "))
    }

    fn owner(&self, owner: Owner) -> String {
        match owner {
            Owner::Given(number) => format!("object {number}"),
            Owner::Global(index) => {
                self.explainer(BEFORE).pointer(self.globals[index as usize].start[BEFORE])
            }
        }
    }

    fn content(&self, input: &Input, cell: &Cell) -> String {
        match &cell.content {
            Content::Number(bits) => {
                self.explainer(BEFORE).value(&Value::from_bits(&cell.ty, bits.clone()), &cell.ty)
            }
            Content::Poison => "poison".to_owned(),
            Content::Argument(index) => format!("as its argument {}", index + 1),
            &Content::Into(owner, offset) => {
                let low = if let Owner::Given(number) = owner {
                    input.objects[number as usize].low
                } else {
                    0
                };
                match offset - low {
                    0 => self.owner(owner),
                    offset @ 1.. => format!("{} + {offset}", self.owner(owner)),
                    offset => format!("{} - {}", self.owner(owner), -offset),
                }
            }
        }
    }
}

fn cells_of(input: &Input, source: Source) -> impl Iterator<Item = (&Place, &Cell)> {
    let range = Place { source, offset: i64::MIN }..Place { source, offset: i64::MAX };
    input.cells.range(range).filter(|(_, cell)| cell.is_used)
}

fn nested(ty: &Layout, scalars: &mut dyn Iterator<Item = String>) -> String {
    let Some(count) = ty.part_count() else { return scalars.next().unwrap_or_default() };
    let parts: Vec<String> = (0..count).map(|index| nested(ty.part(index).0, scalars)).collect();
    if ty.is_vector() {
        format!("<{}>", parts.join(", "))
    } else {
        format!("{{ {} }}", parts.join(", "))
    }
}
