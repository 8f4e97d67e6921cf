//! Finds what was meant as a directive, but what FileCheck would skip without a word.

use strsim::damerau_levenshtein as distance;

use super::label::{SUFFIXES, labels, without_suffix};
use super::pattern::{first_bad_pattern, review_implicit_not};
use crate::Result;
use crate::llvm::check::Request;

const DEFAULT_PREFIX: &str = "CHECK";
const COMMENT_PREFIXES: [&str; 2] = ["COM", "RUN"];

/// A word of the patterns that may be a directive.
struct Word<'a> {
    text: &'a str,
    before: &'a str,
    after: &'a str,
}

pub fn review(patterns: &str, request: &Request) -> Result {
    let is_default = request.prefixes.is_empty();
    let prefixes = if is_default { &[DEFAULT_PREFIX.to_owned()][..] } else { &request.prefixes };
    check_prefixes(prefixes)?;
    let mut unused: Vec<&String> = prefixes.iter().collect();
    for (number, line) in (1..).zip(patterns.lines()) {
        for word in words(line) {
            if word.has_colon() && COMMENT_PREFIXES.contains(&word.text) {
                break;
            }
            let prefix = prefixes.iter().filter(|prefix| word.is_directive_of(prefix)).max();
            if prefix.is_some() && word.has_colon() {
                unused.retain(|other| Some(*other) != prefix);
                break;
            }
            let problem = match prefix {
                Some(prefix) => word.lacks_colon(prefix),
                None => prefixes.iter().find_map(|prefix| word.misspells(prefix, is_default)),
            };
            if let Some(problem) = problem {
                bail!(
                    "line {number} of the patterns would be ignored: {problem}\n{number:>5} | {}",
                    line.trim()
                );
            }
        }
    }
    match unused.first() {
        Some(_) if is_default && !request.implicit_nots.is_empty() => Ok(()),
        Some(prefix) => bail!("the patterns have no `{prefix}:` line, so they would check nothing"),
        None => Ok(()),
    }
}

/// Needs the engine's verdict, since text that has matched was meant as text.
pub fn review_patterns(patterns: &str, request: &Request, have_matched: bool) -> Result {
    request.implicit_nots.iter().try_for_each(|pattern| review_implicit_not(pattern))?;
    let is_default = request.prefixes.is_empty();
    let prefixes = if is_default { &[DEFAULT_PREFIX.to_owned()][..] } else { &request.prefixes };
    match first_bad_pattern(&labels(patterns.as_bytes()), prefixes, &COMMENT_PREFIXES, have_matched)
    {
        Some((label, problem)) => {
            let (number, line) = (label.line_number, label.line());
            bail!(
                "line {number} of the patterns cannot match as meant: {problem}\n{number:>5} | {line}"
            )
        }
        None => Ok(()),
    }
}

/// The engine would print its own complaint past the test's output.
fn check_prefixes(prefixes: &[String]) -> Result {
    for (index, prefix) in prefixes.iter().enumerate() {
        if prefix.is_empty() || !prefix.chars().all(is_word_part) {
            bail!("invalid prefix `{prefix}`: a prefix is letters, digits, `-` and `_`");
        }
        if prefixes[..index].contains(prefix) || COMMENT_PREFIXES.contains(&prefix.as_str()) {
            bail!("the prefix `{prefix}` is taken: give each once, and neither `COM` nor `RUN`");
        }
    }
    Ok(())
}

fn is_word_part(character: char) -> bool {
    character.is_ascii_alphanumeric() || character == '-' || character == '_'
}

fn words(line: &str) -> impl Iterator<Item = Word<'_>> {
    let mut end = 0;
    std::iter::from_fn(move || {
        let start = end + line[end..].find(is_word_part)?;
        end = line[start..]
            .find(|next| !is_word_part(next))
            .map_or(line.len(), |length| start + length);
        Some(Word { text: &line[start..end], before: &line[..start], after: &line[end..] })
    })
}

impl Word<'_> {
    fn has_colon(&self) -> bool {
        let modified = self.after.strip_prefix('{').and_then(|rest| rest.split_once("}:"));
        self.after.starts_with(':')
            || modified
                .is_some_and(|(list, _)| list.split(',').all(|item| item.trim() == "LITERAL"))
    }

    fn is_directive_of(&self, prefix: &str) -> bool {
        self.text == prefix || without_suffix(self.text) == prefix
    }

    fn starts_line_or_comment(&self) -> bool {
        let before = self.before.trim_end();
        before.is_empty() || before.ends_with([';', '/', '#'])
    }

    /// Of a directive. In the middle of a line, a bare prefix is just a word.
    fn lacks_colon(&self, prefix: &str) -> Option<String> {
        let (text, is_meant) = (self.text, self.starts_line_or_comment() || self.text != prefix);
        is_meant.then(|| match self.after.starts_with('{') {
            true => format!("the only modifier is written `{text}{{LITERAL}}:`"),
            false => format!("`{text}` needs a colon right after it"),
        })
    }

    /// Such as `check:` in a file that holds the IR too.
    fn is_block_label(&self) -> bool {
        let rest = self.after.split(';').next().unwrap_or_default();
        self.before.is_empty() && rest.trim() == ":" && self.text.contains(char::is_lowercase)
    }

    /// Once prefixes are chosen, `CHECK-FAST:` or `CHECK2:` may be the directive of another run,
    /// so only a very near miss counts.
    fn misspells(&self, prefix: &str, is_only_prefix: bool) -> Option<String> {
        let text = self.text;
        let extends_prefix =
            text.strip_prefix(prefix).is_some_and(|rest| rest.starts_with(['-', '_']));
        let head = text.split(['-', '_']).next().unwrap_or(text).to_uppercase();
        // `checks:` and `checked:` start prose.
        let is_near_default = prefix == DEFAULT_PREFIX
            && self.starts_line_or_comment()
            && distance(&head, prefix) <= 1
            && (head == prefix || !head.starts_with(prefix));
        let has_suffix = head.len() < text.len();
        let is_meant = self.has_colon()
            || extends_prefix && self.starts_line_or_comment()
            || is_near_default && has_suffix;
        if !is_meant || self.is_block_label() {
            return None;
        }
        let upper = text.to_uppercase();
        let suffixes = ["", "-COUNT-1"].into_iter().chain(SUFFIXES);
        let directives = suffixes.map(|suffix| format!("{prefix}{suffix}"));
        let (edits, nearest) =
            directives.map(|known| (distance(&upper, &known.to_uppercase()), known)).min()?;
        let is_capitals = text.chars().all(|letter| letter.is_uppercase() || letter == '-');
        let is_near = edits == 1 && (extends_prefix || prefix == DEFAULT_PREFIX && is_capitals);
        if edits == 0
            || is_near
            || is_near_default && !extends_prefix && self.has_colon() && edits <= 3
        {
            return Some(format!("`{text}` is no directive; did you mean `{nearest}:`?"));
        }
        (is_only_prefix && extends_prefix && self.has_colon()).then(|| {
            format!("`{text}` is no directive; write `{nearest}:`, or choose among prefixes with `FileCheck::prefixes`")
        })
    }
}
