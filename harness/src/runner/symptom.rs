//! What tells one failure from another.

use crate::fnv;
use crate::oracle::{Promise, Rewrite};
use crate::process::message_of_fields;

const MADE_INVALID_IR: &str = "` made invalid IR";

#[derive(Clone, Default)]
pub(super) struct Symptom {
    /// The first line of the message without its names and numbers, and the place of the crash or
    /// else of the check that failed. It stays the same while a case shrinks, and its pipeline is cut.
    text: String,
    /// Of a miscompile, or of a wrong value of a source variable.
    rewrite: Option<Rewrite>,
    /// Whether the pass has broken a promise, and its output is right as far as is known.
    pub is_lesser: bool,
}

message_of_fields!(Symptom: text, rewrite, is_lesser);

impl Symptom {
    pub fn new(message: &str, crash_site: &str, rewrite: Option<Rewrite>) -> Symptom {
        let check = message.lines().last().filter(|line| line.starts_with("  at "));
        let headline = without_pipeline(message.lines().next().unwrap_or_default());
        // Where the verifier trips over freed IR is chance.
        let crash_site = if headline.contains(MADE_INVALID_IR) { "" } else { crash_site };
        let place = check.filter(|_| crash_site.is_empty()).unwrap_or(crash_site);
        let text = format!("{} {place}", without_particulars(&headline, function_in(message)));
        Symptom { text, rewrite, is_lesser: Promise::broken_in(message).is_some() }
    }

    pub fn is_miscompile(&self) -> bool {
        self.rewrite.is_some() && !self.is_lesser
    }

    /// Whether `opt -verify-each` fails too.
    pub fn shows_in_opt(&self) -> bool {
        let signs = ["` crashed with ", "` hit a fatal error in LLVM", MADE_INVALID_IR];
        !self.is_lesser && signs.iter().any(|sign| self.text.replace("`,", "`").contains(sign))
    }

    /// Whether the same pass fails in the same way. Two miscompiles may still be two bugs.
    pub fn is_like(&self, other: &Symptom) -> bool {
        self.text == other.text
    }

    /// Of two reduced cases.
    pub fn has_cause_of(&self, other: &Symptom) -> bool {
        self.agrees_with(other, Rewrite::resembles)
    }

    /// Of two reduced cases. A wrong result that nothing uses shows only in its source variable.
    pub fn follows_from(&self, miscompile: &Symptom) -> bool {
        let [own_pass, pass] = [self, miscompile].map(|it| it.text.split("` ").next());
        let rewrites = self.rewrite.as_ref().zip(miscompile.rewrite.as_ref());
        self.is_lesser
            && miscompile.is_miscompile()
            && own_pass == pass
            && rewrites.is_some_and(|(own, other)| own.resembles(other))
    }

    /// A hash of each operation that the pass removed or added, with the kind of failure.
    pub fn traits(&self) -> impl Iterator<Item = u32> {
        let words = self.rewrite.iter().flat_map(|rewrite| &rewrite.exchanged);
        words.map(|word| fnv::extend(fnv::extend(fnv::EMPTY, &self.text), word))
    }

    /// Whether all that the pass did to this case, it did to a larger one.
    pub fn is_within(&self, larger: &Symptom) -> bool {
        self.agrees_with(larger, Rewrite::is_within)
    }

    /// Whether this failure of a reduced case can be the one that the whole case had.
    pub fn stems_from(&self, whole: &Symptom) -> bool {
        self.agrees_with(whole, Rewrite::overlaps)
    }

    /// Whether this step of a reduction can have the failure of the step before.
    pub fn continues(&self, last: &Symptom) -> bool {
        self.agrees_with(last, |own, last| !own.departs_from(last))
    }

    fn agrees_with(&self, other: &Symptom, agree: fn(&Rewrite, &Rewrite) -> bool) -> bool {
        let rewrites = self.rewrite.as_ref().zip(other.rewrite.as_ref());
        self.is_like(other) && rewrites.is_none_or(|(own, other)| agree(own, other))
    }

    /// For the name of a file.
    pub fn hash(&self) -> u32 {
        let rewrite = self.rewrite.as_ref().map(Rewrite::name).unwrap_or_default();
        fnv::extend(fnv::extend(fnv::EMPTY, &self.text), &rewrite)
    }
}

fn without_pipeline(line: &str) -> String {
    let around = line
        .split_once(", in the pipeline `")
        .and_then(|(pass, rest)| Some((pass, rest.split_once("`,")?.1)));
    around.map_or(line.to_owned(), |(pass, rest)| format!("{pass}{rest}"))
}

/// The name of the first one that a message speaks of, without its sigil and quotes.
pub(super) fn function_in(message: &str) -> Option<&str> {
    Some(message.split_once("`@")?.1.split('`').next()?.trim_matches('"'))
}

/// LLVM's own texts name the function with no sigil.
fn without_particulars(line: &str, function: Option<&str>) -> String {
    let is_function = |word: &str| Some(word.trim_matches(['\'', '"', ':', ','])) == function;
    let general = |word: &str| match word.find(['@', '%']) {
        Some(sigil) => word[..=sigil].to_owned(),
        None if is_function(word) => "@".to_owned(),
        None => word.replace(|letter: char| letter.is_ascii_digit() || letter == '-', ""),
    };
    line.split(' ').map(general).collect::<Vec<_>>().join(" ")
}
