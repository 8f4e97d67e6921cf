//! The lines of a test file that are addressed to lit.

use super::condition::Features;
use super::shell::VERBATIM;
use crate::{Error, Result};

pub struct Script {
    pub path: String,
    pub bytes: Vec<u8>,
    pub directives: Vec<Directive>,
}

/// A keyword and its text, with continuation lines joined.
pub struct Directive {
    pub keyword: Keyword,
    pub line: usize,
    pub text: String,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Keyword {
    Run,
    Define,
    Redefine,
    Requires,
    Unsupported,
    ExpectedFailure,
    Retries,
    End,
}

const KEYWORDS: [(&str, Keyword); 8] = [
    ("RUN:", Keyword::Run),
    ("REDEFINE:", Keyword::Redefine),
    ("DEFINE:", Keyword::Define),
    ("REQUIRES:", Keyword::Requires),
    ("UNSUPPORTED:", Keyword::Unsupported),
    ("XFAIL:", Keyword::ExpectedFailure),
    ("ALLOW_RETRIES:", Keyword::Retries),
    ("END.", Keyword::End),
];

impl Keyword {
    pub fn is_command(self) -> bool {
        matches!(self, Keyword::Run | Keyword::Define | Keyword::Redefine)
    }
}

impl Directive {
    /// Each kind of directive has its own rule for the blanks around the backslash.
    fn continue_with(&mut self, text: &str) {
        self.text.pop();
        self.text = match self.keyword {
            Keyword::Run => format!("{}{text}", self.text),
            Keyword::Define | Keyword::Redefine => {
                format!("{} {}", self.text.trim_end(), text.trim())
            }
            _ => format!("{}{}", self.text, text.trim()),
        };
    }
}

impl Script {
    pub fn read(path: &str) -> Result<Script> {
        let bytes = std::fs::read(path)
            .map_err(|error| Error::new(format!("cannot read {path}: {error}")))?;
        let mut directives: Vec<Directive> = Vec::new();
        for Directive { keyword, line, text } in scan(&bytes) {
            if keyword == Keyword::End && text.trim().is_empty() {
                break;
            }
            let text = with_line_numbers(text.trim_end(), line);
            // Nothing may come between a command and its continuation but a condition.
            let last = directives.iter_mut().rfind(|last| {
                last.keyword == keyword || last.keyword.is_command() && keyword.is_command()
            });
            match last.filter(|last| last.keyword == keyword && last.text.ends_with('\\')) {
                Some(last) => last.continue_with(&text),
                None if keyword == Keyword::End => {}
                None => directives.push(Directive { keyword, line, text: text.trim().to_owned() }),
            }
        }
        let script = Script { path: path.to_owned(), bytes, directives };
        if let Some(broken) = script.directives.iter().find(|it| it.text.contains(VERBATIM)) {
            return Err(script.blame(broken, Error::new("the line has a NUL character")));
        }
        if let Some(open) =
            script.directives.iter().find(|directive| directive.text.ends_with('\\'))
        {
            return Err(
                script.blame(open, Error::new("the line ends in `\\`, but no line continues it"))
            );
        }
        Ok(script)
    }

    pub fn require_run_line(&self) -> Result {
        if self.with(Keyword::Run).next().is_none() {
            bail!(
                "{} has no `RUN:` line, so it tests nothing\nif other tests read it, move it to a folder named `Inputs`",
                self.path
            );
        }
        Ok(())
    }

    /// Why the file is to be skipped, if it is.
    pub fn unmet(&self, features: &Features) -> Result<Option<String>> {
        let missing = self.first_condition(Keyword::Requires, false, features)?;
        let present = self.first_condition(Keyword::Unsupported, true, features)?;
        let missing = missing.map(|condition| format!("requires {condition}"));
        Ok(missing.or(present.map(|condition| format!("unsupported with {condition}"))))
    }

    pub fn is_expected_to_fail(&self, features: &Features) -> Result<bool> {
        Ok(self.first_condition(Keyword::ExpectedFailure, true, features)?.is_some())
    }

    pub fn retries(&self) -> Result<u32> {
        let not_a_count =
            |directive| self.blame(directive, Error::new("`ALLOW_RETRIES:` takes a number"));
        if let Some(second) = self.with(Keyword::Retries).nth(1) {
            return Err(self.blame(second, Error::new("a file may have one `ALLOW_RETRIES:`")));
        }
        self.with(Keyword::Retries)
            .next()
            .map_or(Ok(0), |retries| retries.text.parse().map_err(|_| not_a_count(retries)))
    }

    pub fn blame(&self, directive: &Directive, error: Error) -> Error {
        self.blame_line(directive.line, error)
    }

    pub fn blame_line(&self, line: usize, error: Error) -> Error {
        error.map_message(|message| format!("{}:{line}: {message}", self.path))
    }

    fn with(&self, keyword: Keyword) -> impl Iterator<Item = &Directive> {
        self.directives.iter().filter(move |directive| directive.keyword == keyword)
    }

    /// The first that has the `wanted` value. All are read, so that a mistake in any is found.
    fn first_condition(
        &self,
        keyword: Keyword,
        wanted: bool,
        features: &Features,
    ) -> Result<Option<&str>> {
        let mut first = None;
        for directive in self.with(keyword) {
            for condition in
                directive.text.split(',').map(str::trim).filter(|text| !text.is_empty())
            {
                let value = keyword == Keyword::ExpectedFailure && condition == "*"
                    || features.satisfy(condition).map_err(|error| self.blame(directive, error))?;
                first = first.or((value == wanted).then_some(condition));
            }
        }
        Ok(first)
    }
}

/// As in lit, a keyword counts anywhere in a line. This is a plain loop to be quick unoptimised.
fn scan(bytes: &[u8]) -> Vec<Directive> {
    let (mut found, mut line, mut at) = (Vec::new(), 1, 1);
    while at < bytes.len() {
        let (previous, byte) = (bytes[at - 1], bytes[at]);
        at += 1;
        line += (previous == b'\n') as usize;
        if matches!((previous, byte), (b'N' | b'E' | b'S' | b'D' | b'L', b':') | (b'D', b'.'))
            && let Some(&(_, keyword)) =
                KEYWORDS.iter().find(|(word, _)| bytes[..at].ends_with(word.as_bytes()))
        {
            let rest = bytes[at..].split(|byte| *byte == b'\n').next().unwrap_or_default();
            found.push(Directive {
                keyword,
                line,
                text: String::from_utf8_lossy(rest).into_owned(),
            });
            at += rest.len();
        }
    }
    found
}

/// Replaces `%(line)`, `%(line+1)` and the like.
fn with_line_numbers(text: &str, line: usize) -> String {
    let mut pieces = text.split("%(line");
    let first = pieces.next().unwrap_or_default().to_owned();
    pieces.fold(first, |done, piece| {
        let number = piece.split_once(')').and_then(|(offset, rest)| {
            let offset = match offset.replace(' ', "") {
                _ if offset.is_empty() => 0,
                signed => signed.parse::<i32>().ok().filter(|_| signed.starts_with(['+', '-']))?,
            };
            Some(format!("{}{rest}", line as i64 + i64::from(offset)))
        });
        done + &number.unwrap_or_else(|| format!("%(line{piece}"))
    })
}
