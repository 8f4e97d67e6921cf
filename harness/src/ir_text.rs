//! The one scanner of IR text, for the work that LLVM's parser cannot do: on lines, on parts of a
//! module, and on a file whose comments must stay. A string never holds a raw `"`.

use std::ops::Range;

/// Finds each `%x`, `@x`, `!1` and `#1` of a line, outside its strings.
pub struct References<'a> {
    line: &'a [u8],
    at: usize,
    takes_all: bool,
}

pub fn references(line: &str) -> References<'_> {
    References { line: line.as_bytes(), at: 0, takes_all: false }
}

/// The references of some text, and also each comdat `$c` and each `!name` of metadata.
pub fn names(text: &str) -> impl Iterator<Item = &str> {
    References { takes_all: true, ..references(text) }.map(|name| &text[name])
}

impl Iterator for References<'_> {
    type Item = Range<usize>;

    fn next(&mut self) -> Option<Range<usize>> {
        while self.at < self.line.len() {
            let start = self.at;
            self.at += 1;
            match &self.line[start..] {
                [b'%' | b'@', ..] | [b'!' | b'#', b'0'..=b'9', ..] => {}
                [b'$' | b'!', ..] if self.takes_all => {}
                [b'"', ..] => {
                    self.finish_string();
                    continue;
                }
                _ => continue,
            }
            self.finish_name();
            return Some(start..self.at);
        }
        None
    }
}

impl References<'_> {
    fn finish_name(&mut self) {
        if let [b'"', ..] = self.line[self.at..] {
            self.at += 1;
            return self.finish_string();
        }
        while self.at < self.line.len() && is_name_byte(self.line[self.at]) {
            self.at += 1;
        }
    }

    fn finish_string(&mut self) {
        while self.at < self.line.len() {
            self.at += 1;
            if self.line[self.at - 1] == b'"' {
                return;
            }
        }
    }
}

/// The line with other text after the sigil of each reference for which `name_of` gives some.
pub fn with_references<'n>(line: &str, name_of: impl Fn(&str) -> Option<&'n str>) -> String {
    let (mut text, mut done) = (String::new(), 0);
    for reference in references(line) {
        if let Some(name) = name_of(&line[reference.clone()]) {
            text.extend([&line[done..=reference.start], name]);
            done = reference.end;
        }
    }
    text + &line[done..]
}

#[inline(always)]
pub fn is_name_byte(byte: u8) -> bool {
    matches!(byte, b'a'..=b'z' | b'A'..=b'Z' | b'0'..=b'9' | b'-' | b'$' | b'.' | b'_')
}

/// Of a reference: LLVM quotes a name that starts with a digit.
pub fn is_numbered(reference: &str) -> bool {
    matches!(reference.as_bytes(), [_, b'0'..=b'9', ..])
}

/// The pieces of a line between its strings, each with its offset.
fn outside_strings(line: &str) -> impl Iterator<Item = (usize, &str)> {
    let mut next = 0;
    let pieces = line.split('"').map(move |piece| {
        let offset = next;
        next += piece.len() + 1;
        (offset, piece)
    });
    pieces.step_by(2)
}

pub fn find_outside_strings(line: &str, wanted: &str) -> Option<usize> {
    outside_strings(line).find_map(|(offset, piece)| Some(offset + piece.find(wanted)?))
}

/// The inside of the string that follows `field`, such as ` producer: `.
pub fn string_after(line: &str, field: &str) -> Option<Range<usize>> {
    let quote = find_outside_strings(line, field)? + field.len();
    let length = line[quote..].strip_prefix('"')?.find('"')?;
    Some(quote + 1..quote + 1 + length)
}

/// Where the first pair of parentheses has ended.
pub fn end_of_parentheses(text: &str) -> Option<usize> {
    let mut depth = 0;
    let mut bytes = outside_strings(text).flat_map(|(offset, piece)| (offset..).zip(piece.bytes()));
    let (last, _) = bytes.find(|&(_, byte)| {
        depth += i32::from(byte == b'(') - i32::from(byte == b')');
        byte == b')' && depth == 0
    })?;
    Some(last + 1)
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

/// The line without its comment and the blanks at its end.
pub fn code_of(line: &str) -> &str {
    before(line, ";").trim_end()
}

/// The name that a printed line such as `exit:` gives its block.
pub fn label_of(line: &str) -> Option<&str> {
    line.strip_suffix(':').filter(|_| !line.starts_with(' '))
}

/// The unquoted name that a text starts with. In the normal form a name may go on with `#`.
pub fn name_at(text: &str) -> &str {
    &text[..text.bytes().take_while(|byte| is_name_byte(*byte) || *byte == b'#').count()]
}

/// The first `@x` of a line.
pub fn first_global(line: &str) -> Option<&str> {
    let name = references(line).find(|name| line.as_bytes()[name.start] == b'@')?;
    Some(&line[name.start..name.end + name_at(&line[name.end..]).len()])
}

/// The `@f` of a printed line that starts the body of `@f`.
pub fn defined_function(line: &str) -> Option<&str> {
    first_global(line.strip_prefix("define ")?)
}

/// Where a function with a body stands among the lines of a text.
pub struct Body<'a> {
    /// With its `@`.
    pub name: &'a str,
    /// From `define` to the closing brace.
    pub lines: Range<usize>,
    /// The line with the brace that opens the body.
    #[cfg_attr(not(feature = "lit"), expect(dead_code))]
    pub opening: usize,
}

/// Those of a text that LLVM printed, or that a person laid out.
pub fn bodies(lines: &[impl AsRef<str>]) -> Vec<Body<'_>> {
    let (mut bodies, mut lines) = (Vec::new(), lines.iter().map(AsRef::as_ref).enumerate());
    let is_header = |line: &str| line.split_whitespace().next() == Some("define");
    while let Some((start, header)) = lines.find(|(_, line)| is_header(line)) {
        let (mut name, mut opening, mut depth) = (None, None, 0);
        for (at, line) in [(start, header)].into_iter().chain(&mut lines) {
            let code = code_of(line);
            name = name.or_else(|| first_global(code));
            for (_, piece) in outside_strings(code) {
                depth += piece.matches('{').count() as isize - piece.matches('}').count() as isize;
            }
            let is_closed = depth <= 0 && code.ends_with('}');
            opening = opening.or((name.is_some() && (depth > 0 || is_closed)).then_some(at));
            if let (Some(name), Some(opening), true) = (name, opening, is_closed) {
                bodies.push(Body { name, lines: start..at + 1, opening });
                break;
            }
        }
    }
    bodies
}
