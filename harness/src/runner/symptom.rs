//! What tells one failure from another.

use crate::process::message_of_fields;

/// The first line of a message without its names and numbers, and the place of the crash or else
/// of the check that failed. It stays the same while a case shrinks, and its pipeline is cut.
#[derive(Clone, Default, PartialEq, Eq)]
pub(super) struct Symptom {
    pub text: String,
}

message_of_fields!(Symptom: text);

impl Symptom {
    pub fn new(message: &str, crash_site: &str) -> Symptom {
        let check = message.lines().last().filter(|line| line.starts_with("  at "));
        let place = check.filter(|_| crash_site.is_empty()).unwrap_or(crash_site);
        let headline = without_pipeline(message.lines().next().unwrap_or_default());
        Symptom { text: format!("{} {place}", without_particulars(&headline)) }
    }
}

fn without_pipeline(line: &str) -> String {
    let around = line
        .split_once(", in the pipeline `")
        .and_then(|(pass, rest)| Some((pass, rest.split_once("`,")?.1)));
    around.map_or(line.to_owned(), |(pass, rest)| format!("{pass}{rest}"))
}

fn without_particulars(line: &str) -> String {
    let general = |word: &str| match word.find(['@', '%']) {
        Some(sigil) => word[..=sigil].to_owned(),
        None => word.replace(|letter: char| letter.is_ascii_digit() || letter == '-', ""),
    };
    line.split(' ').map(general).collect::<Vec<_>>().join(" ")
}
