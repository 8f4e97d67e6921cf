//! The little of LLVM's syntax that the normal form needs. A string never holds a raw `"`.

use std::ops::Range;

use crate::fnv;

/// Finds each `%x`, `@x`, `!1` and `#1` of a line, outside its strings.
pub struct References<'a> {
    line: &'a [u8],
    at: usize,
}

pub fn references(line: &str) -> References<'_> {
    References { line: line.as_bytes(), at: 0 }
}

impl Iterator for References<'_> {
    type Item = Range<usize>;

    fn next(&mut self) -> Option<Range<usize>> {
        while self.at < self.line.len() {
            let start = self.at;
            self.at += 1;
            match &self.line[start..] {
                [b'"', ..] => self.finish_string(),
                [b'%' | b'@', b'"', ..] => {
                    self.at += 1;
                    self.finish_string();
                    return Some(start..self.at);
                }
                [b'%' | b'@', ..] | [b'!' | b'#', b'0'..=b'9', ..] => {
                    while self.at < self.line.len() && is_name_byte(self.line[self.at]) {
                        self.at += 1;
                    }
                    return Some(start..self.at);
                }
                _ => {}
            }
        }
        None
    }
}

impl References<'_> {
    fn finish_string(&mut self) {
        while self.at < self.line.len() {
            self.at += 1;
            if self.line[self.at - 1] == b'"' {
                return;
            }
        }
    }
}

#[inline(always)]
pub fn is_name_byte(byte: u8) -> bool {
    matches!(byte, b'a'..=b'z' | b'A'..=b'Z' | b'0'..=b'9' | b'-' | b'$' | b'.' | b'_')
}

/// Of a reference: LLVM quotes a name that starts with a digit.
pub fn is_numbered(reference: &str) -> bool {
    matches!(reference.as_bytes(), [_, b'0'..=b'9', ..])
}

pub fn find_outside_strings(line: &str, wanted: &str) -> Option<usize> {
    let mut offset = 0;
    for (index, piece) in line.split('"').enumerate() {
        if index % 2 == 0
            && let Some(at) = piece.find(wanted)
        {
            return Some(offset + at);
        }
        offset += piece.len() + 1;
    }
    None
}

/// The line up to `marker`, or all of it.
pub fn before<'a>(line: &'a str, marker: &str) -> &'a str {
    let at = if line.contains(marker) { find_outside_strings(line, marker) } else { None };
    at.map_or(line, |at| line[..at].trim_end())
}

/// The reference that a line such as `%x = ...` defines, and what follows the `=`.
pub fn definition(line: &str) -> Option<(&str, &str)> {
    let name = references(line).next().filter(|name| name.start == 0)?;
    Some((&line[..name.end], line[name.end..].strip_prefix(" = ")?))
}

/// The `@f` of a `blockaddress(@f, %block)` whose block starts at `at`.
pub fn block_address_before(line: &str, at: usize) -> Option<&str> {
    let head = line[..at].strip_suffix(", ")?;
    // Looking no further back than the last token keeps a long list of operands linear.
    let name = match head.strip_suffix('"') {
        Some(quoted) => &head[..quoted.rfind('"')?],
        None => head.trim_end_matches(|last: char| is_name_byte(last as u8)),
    };
    name.ends_with("blockaddress(@").then(|| &head[name.len() - 1..])
}

/// A hash, which is the same in every release.
#[derive(Clone, Copy)]
pub struct Tag(u32);

impl Tag {
    pub const EMPTY: Tag = Tag(fnv::EMPTY);

    pub fn add(self, text: &str) -> Tag {
        Tag(fnv::extend(self.0, text))
    }

    /// Adds text in which each reference but a named global's is cut down to its sigil.
    pub fn add_shape(mut self, text: &str) -> Tag {
        let mut done = 0;
        for reference in references(text) {
            if text.as_bytes()[reference.start] != b'@' || is_numbered(&text[reference.start..]) {
                self = self.add(&text[done..reference.start + 1]);
                done = reference.end;
            }
        }
        self.add(&text[done..])
    }

    /// `stem`, `#`, a letter and two digits. LLVM would quote such a name, so it is free.
    pub fn name(self, stem: &str) -> String {
        let letter = (b'a' + (self.0 / 100 % 26) as u8) as char;
        format!("{stem}#{letter}{:02}", self.0 % 100)
    }
}

/// The name of the `ordinal`th holder of `name`, from 1.
pub fn with_ordinal(name: &str, ordinal: usize) -> String {
    if ordinal == 1 { name.to_owned() } else { format!("{name}.{ordinal}") }
}
