//! Whether each source variable that still has a value has a right one.
//!
//! Both versions of a function run on one input. A pass may move and drop what gives a variable its
//! value, so the order is not compared: each value that the variable has afterwards must be one
//! that it had at some time before. Only integers and floats are followed.

mod expression;
mod sighting;

use std::ops::ControlFlow;

use rustc_hash::{FxHashMap, FxHashSet};

use self::expression::Bits;
use self::sighting::{Sighting, Tables, Variable};
use super::refine::{Traced, trace};
use crate::llvm::Mod;
use crate::process::message_of_fields;

const INPUTS_PER_FUNCTION: usize = 8;

pub struct WrongValue {
    pub function: String,
    /// The input, and the variable's values.
    pub story: String,
    /// No run showed the variable with a right value.
    pub is_never_right: bool,
}

message_of_fields!(WrongValue: function, story, is_never_right);

/// The variables that had a right value in some run, and the first wrong value of each that had one.
#[derive(Default)]
struct Seen {
    right: FxHashSet<Variable>,
    wrong: Vec<(Variable, WrongValue)>,
}

/// What a variable held in the earlier run.
struct History {
    first: Sighting,
    /// Absent if it was ever poison or not known, which any value may stand for.
    values: Option<Vec<Bits>>,
    narrowest: u32,
    /// Those, cut down to each width that was asked about.
    low_bits: FxHashMap<u32, FxHashSet<u128>>,
}

/// Both modules have debug information, from one source. A variable that is never right comes first.
pub fn first_wrong_value(before: Mod, after: Mod, functions: &[String]) -> Option<WrongValue> {
    let (mut tables, mut seen) = (Tables::new([before, after]), Seen::default());
    let mut look = |functions: &[String], count, seen: &mut Seen| {
        trace(before, after, functions, count, &mut |traced| {
            compare(&mut tables, &traced, seen);
            ControlFlow::Continue(())
        })
    };
    look(functions, INPUTS_PER_FUNCTION, &mut seen);
    // "Never right" takes every input that there is, all zeros among them.
    let mut suspects = Vec::from_iter(seen.wrong.iter().map(|(_, wrong)| wrong.function.clone()));
    suspects.dedup();
    if !suspects.is_empty() {
        look(&suspects, usize::MAX, &mut seen);
    }
    let judged = seen.wrong.into_iter().map(|(variable, wrong)| WrongValue {
        is_never_right: !seen.right.contains(&variable),
        ..wrong
    });
    judged.min_by_key(|wrong| !wrong.is_never_right)
}

fn compare(tables: &mut Tables, traced: &Traced, seen: &mut Seen) {
    let mut histories = FxHashMap::<Variable, History>::default();
    for sighting in tables.sightings(0, &traced.machines[0].program, traced.events[0]) {
        let history = histories.entry(sighting.variable).or_insert_with(|| History {
            first: sighting,
            values: Some(Vec::new()),
            narrowest: u32::MAX,
            low_bits: FxHashMap::default(),
        });
        match (sighting.value, &mut history.values) {
            (Some(value), Some(values)) => {
                history.narrowest = history.narrowest.min(value.width);
                values.push(value);
            }
            _ => history.values = None,
        }
    }
    for sighting in tables.sightings(1, &traced.machines[1].program, traced.events[1]) {
        let variable = sighting.variable;
        let Some((history, value)) = histories.get_mut(&variable).zip(sighting.value) else {
            continue;
        };
        match history.allows(value) {
            Some(true) => _ = seen.right.insert(variable),
            Some(false) if seen.wrong.iter().all(|(known, _)| *known != variable) => {
                let story = format!("{}\n{}", traced.input, history.contrast(sighting));
                let function = traced.function.to_owned();
                seen.wrong.push((variable, WrongValue { function, story, is_never_right: true }));
            }
            _ => {}
        }
    }
}

impl History {
    /// A value may live on in fewer bits or in more, and those beyond both widths are not judged.
    fn allows(&mut self, value: Bits) -> Option<bool> {
        let values = self.values.as_ref()?;
        let width = value.width.min(self.narrowest);
        let known = self.low_bits.entry(width);
        let known = known.or_insert_with(|| values.iter().map(|it| it.low(width)).collect());
        Some(known.contains(&value.low(width)))
    }

    fn contrast(&self, wrong: Sighting) -> String {
        const MAX_VALUES: usize = 4;
        let operand = self.first.binding.operands()[0];
        let is_integer = operand.ty().is_int();
        let mut seen = FxHashSet::default();
        let values =
            self.values.iter().flatten().filter(|value| seen.insert(value.low(value.width)));
        let mut values: Vec<String> =
            values.map(|it| it.spelt(is_integer)).take(MAX_VALUES + 1).collect();
        if let Some(last) = values.get_mut(MAX_VALUES) {
            *last = "others".to_owned();
        }
        // Synthetic variables are numbered.
        let variable = match self.first.binding.name() {
            name if name.parse::<u32>().is_ok() => {
                format!("the variable for `{}`", operand.reference())
            }
            name => format!("`{name}`"),
        };
        let value = wrong.value.expect("only a value can be wrong").spelt(is_integer);
        format!(
            "  before: {variable} is {}\n  after:  it is {value}, from `{}`",
            values.join(", "),
            wrong.binding.operands()[0].reference()
        )
    }
}
