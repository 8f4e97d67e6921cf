//! The conditions of `REQUIRES`, `UNSUPPORTED`, `XFAIL` and `%if`.

use std::env::consts::{ARCH, OS};

use inkwell::targets::TargetMachine;

use crate::Result;
use crate::llvm::Source;
use crate::llvm::check::Request;
use crate::llvm::process::built_targets;

/// The names that are true.
pub struct Features(Vec<String>);

impl Features {
    /// Those that LLVM's own lit configuration would define.
    pub fn of_this_llvm() -> Features {
        let triple = TargetMachine::get_default_triple();
        let triple = triple.as_str().to_string_lossy();
        let names = format!(
            "native default_triple shell plugins llvm-64-bits system-{OS} {ARCH}-{OS} target-{ARCH} \
             host={triple} target={triple}"
        );
        let targets = built_targets().to_lowercase();
        let targets =
            targets.split_whitespace().map(|target| format!("{target}-registered-target"));
        Features(names.split(' ').map(str::to_owned).chain(targets).collect())
    }

    pub fn names(&self) -> &[String] {
        &self.0
    }

    pub fn add(&mut self, name: &str) {
        self.0.push(name.to_owned());
    }

    pub fn satisfy(&self, condition: &str) -> Result<bool> {
        let mut parser = Parser { features: self, rest: condition };
        let value = parser.disjunction(0).and_then(|value| match parser.rest.trim() {
            "" => Ok(value),
            rest => bail!("expected `&&` or `||` before `{rest}`"),
        });
        value.map_err(|error| {
            error.map_message(|why| format!("invalid condition `{}`: {why}", condition.trim()))
        })
    }

    /// `{{..}}` in a name is a regular expression, just as in a FileCheck pattern.
    fn contain(&self, name: &str) -> Result<bool> {
        if !name.contains("{{") {
            return Ok(name == "true" || self.0.iter().any(|feature| feature == name));
        }
        // lit's are Python's. POSIX would read any other escaped letter as that letter.
        let classes = [("\\d", "[0-9]"), ("\\w", "[[:alnum:]_]")];
        let posix = classes.iter().fold(name.to_owned(), |text, (from, to)| text.replace(from, to));
        let is_misread =
            posix.split('\\').skip(1).any(|rest| rest.starts_with(char::is_alphabetic))
                || name.contains('[') && posix != name;
        let mut request = Request::default();
        request.switches.match_full_lines = true;
        let (pattern, features) = (format!("CHECK: {posix}\n"), self.0.join("\n"));
        let outcome = request.run(
            Source { name: "", bytes: pattern.as_bytes() },
            Source { name: "", bytes: features.as_bytes() },
        );
        if is_misread || outcome.messages.contains("invalid regex") {
            bail!("`{name}` does not hold a POSIX regular expression");
        }
        Ok(outcome.matched)
    }
}

struct Parser<'a> {
    features: &'a Features,
    rest: &'a str,
}

impl Parser<'_> {
    fn disjunction(&mut self, depth: usize) -> Result<bool> {
        let (mut any, mut all) = (false, self.operand(depth)?);
        loop {
            if self.accept("&&") {
                all &= self.operand(depth)?;
            } else if self.accept("||") {
                (any, all) = (any || all, self.operand(depth)?);
            } else {
                return Ok(any || all);
            }
        }
    }

    fn operand(&mut self, depth: usize) -> Result<bool> {
        const DEEPEST: usize = 100;
        if depth > DEEPEST {
            bail!("it is nested more than {DEEPEST} deep");
        }
        if self.accept("!") {
            return Ok(!self.operand(depth + 1)?);
        }
        if self.accept("(") {
            let value = self.disjunction(depth + 1)?;
            return if self.accept(")") { Ok(value) } else { bail!("a `)` is missing") };
        }
        let start = self.rest;
        loop {
            self.rest = self.rest.trim_start_matches(|next: char| {
                next.is_ascii_alphanumeric() || "-+=._".contains(next)
            });
            match self.rest.strip_prefix("{{").and_then(|regex| regex.split_once("}}")) {
                Some((_, rest)) => self.rest = rest,
                None => break,
            }
        }
        match &start[..start.len() - self.rest.len()] {
            "" => bail!("expected a feature's name, `!` or `(`"),
            name => self.features.contain(name),
        }
    }

    fn accept(&mut self, token: &str) -> bool {
        self.rest = self.rest.trim_start();
        self.rest.strip_prefix(token).map(|rest| self.rest = rest).is_some()
    }
}
