mod directives;
mod label;
mod pattern;

use std::fmt::Display;

#[cfg(feature = "lit")]
pub(crate) use self::label::{Label, labels, without_suffix};
#[cfg(feature = "lit")]
pub(crate) use self::pattern::{first_bad_pattern, review_implicit_not};
use crate::error::Blame;
use crate::llvm::Source;
use crate::llvm::check::Request;
use crate::{Error, IrWorld, Result};

/// Patterns for LLVM's own FileCheck engine, with the flags that `FileCheck` takes.
///
/// It is stricter than the tool: a misspelt directive, a missing colon or a pattern that cannot
/// match as meant, such as `{{\d+}}`, is an error too.
///
/// ```
/// # use ir_harness::prelude::*;
/// # let world = &IrWorld::new();
/// let f = ir!(world, fn f(x: i32) -> i32 { x * 8 });
/// world.run("instcombine")?;
/// FileCheck::new("CHECK: shl [[T]] %x, 3").define("T", "i32").implicit_check_not("mul").check(f)?;
/// # Ok::<(), Error>(())
/// ```
#[derive(Clone, Debug)]
#[must_use = "patterns do nothing until `check` is called"]
pub struct FileCheck {
    patterns: String,
    request: Request,
}

impl IrWorld {
    /// Matches [`FileCheck`] patterns, or plain text with `CHECK:` lines, against the module's text.
    ///
    /// ```
    /// # use ir_harness::prelude::*;
    /// # let world = &IrWorld::new();
    /// ir!(world, fn f(x: i32) -> i32 { x * 8 });
    /// world.run("instcombine")?;
    /// world.filecheck(
    ///     "CHECK: [[SHIFT:%.*]] = shl i32 %x, 3
    ///      CHECK-NEXT: ret i32 [[SHIFT]]",
    /// )?;
    /// # Ok::<(), Error>(())
    /// ```
    #[track_caller]
    pub fn filecheck(&self, patterns: impl Into<FileCheck>) -> Result {
        self.check_usable().at_caller()?;
        self.settle();
        // Even an empty module prints a header, which any `CHECK-NOT` would pass.
        let text = if self.ir().globals().is_empty() { String::new() } else { self.to_string() };
        patterns.into().check(text)
    }
}

impl<T: AsRef<str>> From<T> for FileCheck {
    fn from(patterns: T) -> FileCheck {
        FileCheck::new(patterns)
    }
}

impl FileCheck {
    /// Text with `CHECK:` lines in it, such as a whole `.ll` file.
    pub fn new(patterns: impl AsRef<str>) -> FileCheck {
        // The engine misreads a directive that ends the text.
        FileCheck { patterns: format!("{}\n", patterns.as_ref()), request: Request::default() }
    }

    /// `--check-prefixes`: the directives to use, in place of `CHECK`. Each must occur.
    pub fn prefixes(mut self, prefixes: impl IntoIterator<Item: Into<String>>) -> FileCheck {
        self.request.prefixes.extend(prefixes.into_iter().map(Into::into));
        self
    }

    /// `-D`: gives `[[NAME]]` a value, or `[[#NAME]]` if the name starts with `#`.
    pub fn define(mut self, name: &str, value: impl Display) -> FileCheck {
        self.request.definitions.push(format!("{name}={value}"));
        self
    }

    /// `--implicit-check-not`: a pattern that may occur only where a directive matches it.
    pub fn implicit_check_not(mut self, pattern: &str) -> FileCheck {
        self.request.implicit_nots.push(pattern.to_owned());
        self
    }

    /// `--match-full-lines`: a pattern must cover its whole line.
    pub fn match_full_lines(mut self) -> FileCheck {
        self.request.switches.match_full_lines = true;
        self
    }

    /// `--strict-whitespace`: spaces and tabs must match exactly.
    pub fn strict_whitespace(mut self) -> FileCheck {
        self.request.switches.strict_whitespace = true;
        self
    }

    /// Matches the patterns against any text: a world, a function, a report or a string.
    #[track_caller]
    pub fn check(&self, input: impl Display) -> Result {
        self.check_text(&input.to_string()).at_caller()
    }

    fn check_text(&self, input: &str) -> Result {
        directives::review(&self.patterns, &self.request)?;
        if input.trim().is_empty() {
            bail!("there is nothing to match the patterns against: the input is empty");
        }
        let patterns = Source { name: "<patterns>", bytes: self.patterns.as_bytes() };
        let input = Source { name: "<input>", bytes: input.as_bytes() };
        let outcome = self.request.run(patterns, input);
        directives::review_patterns(&self.patterns, &self.request, outcome.matched)?;
        // The engine complains of a malformed implicit pattern, and then goes on without it.
        if outcome.matched && outcome.messages.is_empty() {
            return Ok(());
        }
        if outcome.messages.is_empty() {
            bail!(
                "FileCheck could not read a `[[variable]]` of the patterns, or a definition\n\
                 it has printed which to standard error"
            );
        }
        Err(Error::new(format!("FileCheck failed\n{}", with_excerpt(outcome.messages, input))))
    }
}

/// The engine's messages, and the input around the first place that they point at.
pub(crate) fn with_excerpt(messages: String, input: Source) -> String {
    const LINES_BEFORE: usize = 4;
    const LINES_AFTER: usize = 12;
    const MOST_COLUMNS: usize = 200;
    let place = messages.lines().find_map(|line| {
        line.strip_prefix(input.name)?.strip_prefix(':')?.split(':').next()?.parse::<usize>().ok()
    });
    let Some(place) = place else { return messages };
    let text = String::from_utf8_lossy(input.bytes);
    let near = (1..)
        .zip(text.lines())
        .take(place + LINES_AFTER)
        .skip(place.saturating_sub(LINES_BEFORE + 1));
    let excerpt = near.map(|(number, line): (usize, &str)| {
        let line = format!(
            "{} {number:>4} | {line:.MOST_COLUMNS$}",
            if number == place { '>' } else { ' ' }
        );
        format!("{}\n", line.trim_end())
    });
    format!("{messages}\nthe input near line {place}:\n{}", excerpt.collect::<String>())
}
