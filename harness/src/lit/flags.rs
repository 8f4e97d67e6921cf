use std::slice;

/// Reads arguments as LLVM's tools do: one dash or two, and a value after `=` or in the next word.
pub struct Flags<'a>(slice::Iter<'a, String>);

pub enum Argument<'a> {
    File(&'a str),
    Flag(Flag<'a>),
}

pub struct Flag<'a> {
    pub word: &'a str,
    pub name: &'a str,
    value: Option<&'a str>,
}

impl<'a> Flags<'a> {
    pub fn new(words: &'a [String]) -> Flags<'a> {
        Flags(words.iter())
    }

    pub fn value_of(&mut self, flag: &Flag<'a>) -> Option<&'a str> {
        flag.value.or_else(|| self.0.next().map(String::as_str))
    }
}

impl<'a> Iterator for Flags<'a> {
    type Item = Argument<'a>;

    fn next(&mut self) -> Option<Argument<'a>> {
        let word = self.0.next()?;
        let Some(flag) = word.strip_prefix('-').filter(|flag| !flag.is_empty()) else {
            return Some(Argument::File(word));
        };
        let flag = flag.strip_prefix('-').unwrap_or(flag);
        let (name, value) =
            flag.split_once('=').map_or((flag, None), |(name, value)| (name, Some(value)));
        Some(Argument::Flag(Flag { word, name, value }))
    }
}

impl Flag<'_> {
    pub fn as_switch(&self) -> Option<bool> {
        match self.value {
            None | Some("true" | "1") => Some(true),
            Some("false" | "0") => Some(false),
            Some(_) => None,
        }
    }
}
