//! Which prefixes an update leaves to the person who wrote their checks.

use std::collections::BTreeSet;

use super::source::{Check, Source};
use super::stripped::SEPARATOR;
use crate::lit::watch::CheckedOutput;

/// The prefixes whose checks a person wrote and that pass, with the others of their passing lines.
pub fn kept_prefixes<'a>(
    source: &Source,
    bytes: &[u8],
    outputs: &'a [CheckedOutput],
) -> BTreeSet<&'a str> {
    let handwritten = Vec::from_iter(prefixes_of(outputs).filter(|it| is_handwritten(source, it)));
    if handwritten.is_empty() {
        return BTreeSet::new();
    }
    let passes: Vec<bool> =
        outputs.iter().map(|it| it.accepts(bytes, &it.prefixes, &it.text)).collect();
    let is_sound = |prefix: &&str| {
        let mut lines =
            outputs.iter().zip(&passes).filter(|it| it.0.prefixes.iter().any(|own| own == prefix));
        lines.clone().any(|(_, passes)| *passes)
            || lines.all(|(output, _)| {
                has_checks(source, prefix)
                    && output.accepts(bytes, &[prefix.to_string()], &output.text)
            })
    };
    handwritten.into_iter().filter(is_sound).collect()
}

pub fn prefixes_of(outputs: &[CheckedOutput]) -> impl Iterator<Item = &str> {
    let all = outputs.iter().flat_map(|output| &output.prefixes).map(String::as_str);
    BTreeSet::from_iter(all).into_iter()
}

pub fn is_handwritten(source: &Source, prefix: &str) -> bool {
    !source.is_generated()
        || source.listed_prefixes().any(|listed| listed == prefix)
        || has_no_generated_layout(source, prefix)
}

pub fn has_checks(source: &Source, prefix: &str) -> bool {
    source.lines.iter().any(|line| Check::in_line(line, &[prefix]).is_some())
}

/// For a prefix that was added to a generated file: it has checks, but no label and no separator.
fn has_no_generated_layout(source: &Source, prefix: &str) -> bool {
    let (mut previous, mut has_checks) = ("", false);
    for line in &source.lines {
        if let Some(Check { suffix, pattern, .. }) = Check::in_line(line, &[prefix]) {
            let is_absence = suffix == "-NOT" && pattern.starts_with("define {{.*}}@");
            if suffix == "-LABEL" || previous == SEPARATOR || pattern == "{{.*}}" || is_absence {
                return false;
            }
            has_checks = true;
        }
        previous = line.trim();
    }
    has_checks
}
