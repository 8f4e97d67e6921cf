//! Two functions that are alike, for passes that merge or outline.

use crate::ir_text::first_global;
use crate::shape::Random;

/// A module's text with a copy of one of its functions. It may not parse or verify.
pub(in crate::program) fn with_a_twin(text: &str, random: &mut Random) -> Option<String> {
    let text = format!("\n{text}");
    let starts: Vec<usize> = text.match_indices("\ndefine ").map(|(start, _)| start).collect();
    let start = *starts.get(random.below(starts.len().max(1)))?;
    let (definition, _) = text[start..].split_once("\n}\n")?;
    let name = first_global(definition)?;
    // Its name comes before its parameters, in a call of itself and in a `blockaddress`.
    let twin = ["(", ", %"].into_iter().fold(definition.to_owned(), |twin, after| {
        twin.replace(&format!("{name}{after}"), &format!("{name}.twin{after}"))
    });
    Some(format!("{text}{twin}\n}}\n"))
}
