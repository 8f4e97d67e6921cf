use crate::fnv;
use crate::ir_text::{is_numbered, references};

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
