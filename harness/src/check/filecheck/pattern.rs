//! Finds the patterns that FileCheck accepts, but that cannot match what their author meant.

use super::label::{Label, labels};
use crate::Result;

/// The first directive whose pattern is wrong, and why. If the patterns `have_matched`, the text
/// of a positive one was in the input, and so was meant as text.
pub(crate) fn first_bad_pattern<'l, 't>(
    labels: &'l [Label<'t>],
    prefixes: &[String],
    comment_prefixes: &[&str],
    have_matched: bool,
) -> Option<(&'l Label<'t>, String)> {
    // A directive or a comment takes the rest of its line.
    let mut taken_line = 0;
    for label in labels {
        if label.line_number == taken_line {
            continue;
        }
        if label.has_prefix_among(prefixes) {
            taken_line = label.line_number;
            if let Some(problem) = review_pattern(label, prefixes, have_matched) {
                return Some((label, problem));
            }
        } else if comment_prefixes.contains(&label.word) {
            taken_line = label.line_number;
        }
    }
    None
}

fn review_pattern(directive: &Label, prefixes: &[String], have_matched: bool) -> Option<String> {
    let is_negative = matches!(directive.word.as_bytes(), [.., b'-', b'N', b'O', b'T']);
    let doubts_text = is_negative || !have_matched;
    if directive.is_literal || !doubts_text && !may_have_foreign_regex(directive.after) {
        return None;
    }
    let pattern = directive.pattern();
    let (texts, regexes) = split(&pattern);
    regexes.into_iter().find_map(foreign_syntax).or_else(|| {
        let mut texts = texts.into_iter().filter(|_| doubts_text);
        texts.find_map(|text| second_directive(text, prefixes).or_else(|| regex_as_text(text)))
    })
}

pub(crate) fn review_implicit_not(pattern: &str) -> Result {
    let (texts, regexes) = split(pattern);
    let problem = regexes.into_iter().find_map(foreign_syntax);
    match problem.or_else(|| texts.into_iter().find_map(regex_as_text)) {
        Some(problem) => bail!("the implicit pattern `{pattern}` cannot match as meant: {problem}"),
        None => Ok(()),
    }
}

/// Spares nearly every line the rest. It is a plain loop, to be quick unoptimised.
fn may_have_foreign_regex(mut bytes: &[u8]) -> bool {
    while let [first, second, ..] = bytes {
        if matches!((first, second), (b'\\', _) | (b'[', b':') | (b'{', b',')) {
            return true;
        }
        let [_, rest @ ..] = bytes else { break };
        bytes = rest;
    }
    false
}

/// The plain text of a pattern, and its regular expressions: `{{regex}}` and `[[NAME:regex]]`.
fn split(mut pattern: &str) -> (Vec<&str>, Vec<&str>) {
    let (mut texts, mut regexes) = (Vec::new(), Vec::new());
    while let Some(start) = [pattern.find("{{"), pattern.find("[[")].into_iter().flatten().min() {
        // In `[[[X]]]`, the first bracket is text.
        let start = start
            + pattern[start..].bytes().skip(2).take_while(|it| *it == b'[').count()
                * usize::from(pattern[start..].starts_with('['));
        let (is_variable, inside) = (pattern[start..].starts_with('['), &pattern[start + 2..]);
        let Some(end) = (if is_variable { end_of_variable(inside) } else { inside.find("}}") })
        else {
            break;
        };
        texts.push(&pattern[..start]);
        match inside[..end].split_once(':') {
            _ if !is_variable => regexes.push(&inside[..end]),
            Some((name, regex)) if !name.starts_with('#') => regexes.push(regex),
            _ => {}
        }
        pattern = &inside[end + 2..];
    }
    texts.push(pattern);
    (texts, regexes)
}

fn end_of_variable(text: &str) -> Option<usize> {
    let (mut depth, mut bytes) = (0usize, text.bytes().enumerate());
    while let Some((at, byte)) = bytes.next() {
        match byte {
            b']' if depth == 0 => return text[at..].starts_with("]]").then_some(at),
            b']' => depth -= 1,
            b'[' => depth += 1,
            b'\\' => drop(bytes.next()),
            _ => {}
        }
    }
    None
}

/// What other dialects give a meaning, and POSIX reads as plain characters.
fn foreign_syntax(mut regex: &str) -> Option<String> {
    let mut is_in_brackets = false;
    while let Some(next) = regex.chars().next() {
        let rest = &regex[next.len_utf8()..];
        let class = rest.strip_prefix(':').and_then(|rest| rest.split_once(":]"));
        let class =
            class.filter(|(name, _)| name.len() > 3 && name.chars().all(char::is_lowercase));
        regex = match (next, is_in_brackets, class) {
            ('\\', ..) => {
                let escaped = rest.chars().next()?;
                if let Some(problem) = foreign_escape(escaped, rest, is_in_brackets) {
                    return Some(problem);
                }
                // In brackets a backslash escapes nothing, but `\\` is written for one.
                if is_in_brackets && escaped != '\\' { rest } else { &rest[escaped.len_utf8()..] }
            }
            ('[', true, Some((_, after))) => after,
            ('[', false, Some((name, _))) => {
                return Some(format!(
                    "`[:{name}:]` is a set of those letters; write `[[:{name}:]]`"
                ));
            }
            ('[', false, None) => {
                is_in_brackets = true;
                let rest = rest.strip_prefix('^').unwrap_or(rest);
                rest.strip_prefix(']').unwrap_or(rest)
            }
            (']', ..) => {
                is_in_brackets = false;
                rest
            }
            ('{', false, _)
                if rest.strip_prefix(',').is_some_and(|it| it.starts_with(char::is_numeric)) =>
            {
                return Some(
                    "`{,n}` is plain text in a POSIX expression; write `{0,n}`".to_owned(),
                );
            }
            _ => rest,
        };
    }
    None
}

fn foreign_escape(letter: char, rest: &str, is_in_brackets: bool) -> Option<String> {
    const WORD_ENDS: &str = "write `[[:<:]]` and `[[:>:]]` for the ends of a word";
    let advice = match letter {
        'd' => "write `[0-9]`",
        'D' => "write `[^0-9]`",
        'w' => "write `[[:alnum:]_]`",
        'W' => "write `[^[:alnum:]_]`",
        's' | 't' | 'n' | 'r' => "write `[[:space:]]` or `[[:blank:]]`",
        'S' => "write `[^[:space:]]`",
        _ if is_in_brackets => return None,
        '<' if rest[1..].trim_start_matches(char::is_alphanumeric).starts_with("\\>") => WORD_ENDS,
        'b' | 'B' => WORD_ENDS,
        // A reference to a group, in newer versions of LLVM.
        'g' if rest.starts_with("g{") => return None,
        _ if letter.is_ascii_alphabetic() => "write `\\\\` for a backslash",
        _ => return None,
    };
    Some(format!("in a POSIX expression, `\\{letter}` is just `{letter}`; {advice}"))
}

fn second_directive(text: &str, prefixes: &[String]) -> Option<String> {
    let is_directive = |label: &&Label| {
        let is_known =
            ["CHECK", "COM"].contains(&label.word) || prefixes.iter().any(|it| it == label.word);
        // `CHECK-NOT: LOOP:` is about a block, even where `LOOP` is a prefix too.
        let starts_pattern =
            label.before.trim_ascii().is_empty() && label.after.trim_ascii().is_empty();
        label.prefix != label.word || is_known && !starts_pattern
    };
    // In a raw string, `\n` does not end a line.
    labels(text.replace("\\n", " ").as_bytes()).iter().find(is_directive).map(|second| {
        format!(
            "`{}:` is read as a part of the pattern before it; give it a line of its own",
            second.word
        )
    })
}

fn regex_as_text(text: &str) -> Option<String> {
    if text.trim_end().ends_with(" \\") {
        return Some("a `\\` does not continue a pattern, and is read as a part of it".to_owned());
    }
    if text.contains('\u{a0}') {
        return Some(
            "it has a no-break space, which matches no blank; type a plain one, or add `{LITERAL}` to the directive"
                .to_owned(),
        );
    }
    let signs = [".*", ".+", "\\d+", "\\d*", "\\w+", "\\w*", "\\s+", "\\s*", "[0-9]", "[a-z]"];
    let sign = signs.into_iter().find(|sign| text.contains(sign))?;
    Some(format!(
        "`{sign}` is plain text outside `{{{{..}}}}`; put it inside, or add `{{LITERAL}}` to the directive"
    ))
}
