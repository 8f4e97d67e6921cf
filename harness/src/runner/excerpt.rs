//! The IR beside a failure.

use std::ops::Range;

use crate::ir_text::{bodies, code_of, definition, label_of, references};
use crate::{IrWorld, artifacts};

const MOST_LINES: usize = 80;

/// The module's text, which is printed under guard since it may be invalid.
pub(super) fn text_of(world: &IrWorld) -> String {
    let text = world
        .contain(|| "LLVM's printer".to_owned(), || world.to_string())
        .unwrap_or_else(|_| world.to_string());
    let is_header = |line: &&str| {
        line.starts_with("; ModuleID") || line.starts_with("source_filename") || line.is_empty()
    };
    text.lines().skip_while(is_header).flat_map(|line| [line, "\n"]).collect()
}

/// A short module whole. Of a long one, what `message` speaks of, with the rest in a file.
pub(super) fn beside_failure(world: &IrWorld, message: &str) -> String {
    let text = text_of(world);
    if text.is_empty() {
        return "the module is empty".to_owned();
    }
    if text.lines().count() <= MOST_LINES {
        return format!("the IR at the failure:\n{}", text.trim_end());
    }
    let file = artifacts::write(&artifacts::test_name(), "ll", &text);
    format!("part of the IR at the failure, all of which is in {file}:\n{}", cut(&text, message))
}

pub(super) fn cut(text: &str, message: &str) -> String {
    let lines: Vec<&str> = text.lines().collect();
    if lines.len() <= MOST_LINES {
        return text.trim_end().to_owned();
    }
    let bodies = bodies(&lines);
    let named = names(message, '@').find_map(|name| bodies.iter().find(|it| it.name == name));
    let Range { start, end } =
        named.or(bodies.first()).map_or(0..lines.len(), |it| it.lines.clone());

    let binds = |name: &str| {
        (start..end).find(|index| {
            let code = code_of(lines[*index]);
            definition(code.trim_start()).is_some_and(|(value, _)| value == name)
                || label_of(code) == Some(&name[1..])
        })
    };
    let focus = names(message, '%').find_map(binds).unwrap_or(start);
    let from =
        focus.saturating_sub(MOST_LINES / 2).min(end.saturating_sub(MOST_LINES)).max(start + 1);
    let to = end.min(from + MOST_LINES);
    let gap = |count: usize| (count > 0).then(|| format!("  ; {count} lines left out"));
    let shown = [lines[start].to_owned()].into_iter().chain(gap(from - start - 1));
    shown
        .chain(lines[from..to].iter().map(|line| line.to_string()))
        .chain(gap(end - to))
        .collect::<Vec<_>>()
        .join("\n")
}

/// The first few words of a message that start with `@` or `%`.
fn names(message: &str, sigil: char) -> impl Iterator<Item = &str> {
    // Unlike a line of IR, a message may have a lone quote.
    let words = message.split_whitespace().flat_map(|it| references(it).map(|name| &it[name]));
    words.filter(move |name| name.len() > 1 && name.starts_with(sigil)).take(20)
}
