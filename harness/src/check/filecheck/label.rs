use std::borrow::Cow;

pub(super) const SUFFIXES: [&str; 6] = ["-NEXT", "-SAME", "-NOT", "-DAG", "-LABEL", "-EMPTY"];

/// A word with a colon after it, which is a directive if its prefix is in use.
pub(crate) struct Label<'a> {
    pub word: &'a str,
    /// The word without `-NEXT` or the like.
    pub prefix: &'a str,
    pub line_number: usize,
    pub(super) is_literal: bool,
    pub(super) before: &'a [u8],
    pub(super) after: &'a [u8],
    line: &'a [u8],
}

/// These are plain loops, to be quick unoptimised.
pub(crate) fn labels(text: &[u8]) -> Vec<Label<'_>> {
    let (mut found, mut line_number, mut line_start, mut at) = (Vec::new(), 1, 0, 0);
    let (length, mut colons) = (text.len(), Vec::new());
    while at <= length {
        match if at < length { text[at] } else { b'\n' } {
            b':' => colons.push(at - line_start),
            end @ (b'\n' | b'\r') => {
                if !colons.is_empty() {
                    let line = &text[line_start..at];
                    for &colon in &colons {
                        if let Some(label) = Label::at(line, colon, line_number) {
                            found.push(label);
                        }
                    }
                    colons.clear();
                }
                line_start = at + 1;
                line_number += (end == b'\n') as usize;
            }
            _ => {}
        }
        at += 1;
    }
    found
}

impl<'a> Label<'a> {
    fn at(line: &'a [u8], colon: usize, line_number: usize) -> Option<Label<'a>> {
        const LITERAL: &[u8] = b"{LITERAL}";
        let is_literal = colon > 0 && line[colon - 1] == b'}' && line[..colon].ends_with(LITERAL);
        let end = if is_literal { colon - LITERAL.len() } else { colon };
        let (mut start, mut has_dash) = (end, false);
        while start > 0
            && matches!(line[start - 1], b'A'..=b'Z' | b'a'..=b'z' | b'0'..=b'9' | b'-' | b'_')
        {
            start -= 1;
            has_dash |= line[start] == b'-';
        }
        // `[[NAME:` defines a variable.
        if start == end || start > 1 && matches!(line[start - 2..start], [b'[', b'[' | b'#' | b'$'])
        {
            return None;
        }
        let word = str::from_utf8(&line[start..end]).ok()?;
        let prefix = if has_dash { without_suffix(word) } else { word };
        let (before, after) = (&line[..start], &line[colon + 1..]);
        Some(Label { word, prefix, line_number, is_literal, before, after, line })
    }

    pub fn has_prefix_among(&self, prefixes: &[String]) -> bool {
        prefixes.iter().any(|known| known == self.prefix || known == self.word)
    }

    pub fn pattern(&self) -> Cow<'a, str> {
        String::from_utf8_lossy(self.after)
    }

    pub fn line(&self) -> Cow<'a, str> {
        String::from_utf8_lossy(self.line.trim_ascii())
    }

    #[cfg(feature = "lit")]
    pub fn starts_line(&self) -> bool {
        self.before.trim_ascii().is_empty()
    }

    #[cfg(feature = "lit")]
    pub fn starts_comment(&self) -> bool {
        let before = self.before.trim_ascii_end();
        let code = before.iter().rposition(|byte| !b";/#".contains(byte)).map_or(0, |at| at + 1);
        code < before.len() && !before[..code].contains(&b';') && !before[..code].starts_with(b"//")
    }
}

pub(crate) fn without_suffix(word: &str) -> &str {
    let counted = || word.split_once("-COUNT-").filter(|(_, count)| count.parse::<u32>().is_ok());
    let plain = SUFFIXES.iter().find_map(|suffix| word.strip_suffix(suffix));
    plain.or_else(|| Some(counted()?.0)).unwrap_or(word)
}
