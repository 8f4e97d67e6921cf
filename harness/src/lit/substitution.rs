//! Turns the `RUN:` lines of a script into shell text.

use super::condition::Features;
use super::paths::{PERCENT, Paths};
use super::script::{Directive, Keyword, Script};
use crate::{Error, Result};

/// Definitions that use each other twice can double a line again and again.
const MAX_LINE_BYTES: usize = 1 << 20;

pub struct Substitutions<'a> {
    features: &'a Features,
    /// Shell text, replaced in this order.
    texts: Vec<(String, String)>,
}

impl<'a> Substitutions<'a> {
    pub fn new(texts: &[(String, String)], features: &'a Features) -> Substitutions<'a> {
        Substitutions { features, texts: texts.to_vec() }
    }

    /// The number and the command of each `RUN:` line, which lacks only the paths.
    pub fn commands(mut self, script: &Script) -> Result<Vec<(usize, String)>> {
        let mut commands = Vec::new();
        for directive in &script.directives {
            let outcome = match directive.keyword {
                Keyword::Run => {
                    self.expand(&directive.text).map(|text| commands.push((directive.line, text)))
                }
                Keyword::Define | Keyword::Redefine => self.define(directive),
                _ => Ok(()),
            };
            outcome.map_err(|error| script.blame(directive, error))?;
        }
        Ok(commands)
    }

    fn define(&mut self, directive: &Directive) -> Result {
        let definition =
            directive.text.split_once('=').map(|(name, text)| (name.trim(), text.trim()));
        let Some((name, text)) = definition.filter(|(name, _)| is_valid_name(name)) else {
            bail!("expected `%{{name}} = text`, with a name of letters, digits, `_`, `-` and `:`");
        };
        if Paths::default().lookup(&name[1..]).is_some() {
            bail!("`{name}` is one of lit's own substitutions");
        }
        match (self.texts.iter().position(|(known, _)| known == name), directive.keyword) {
            (None, Keyword::Define) => self.texts.insert(0, (name.to_owned(), text.to_owned())),
            (Some(index), Keyword::Redefine) => self.texts[index].1 = text.to_owned(),
            (None, _) => bail!("`{name}` is not defined yet: use `DEFINE:`"),
            (Some(_), _) => bail!("`{name}` is defined already: use `REDEFINE:`"),
        }
        Ok(())
    }

    fn expand(&self, line: &str) -> Result<String> {
        let mut line = self.choose_branches(line.replace("%%", PERCENT))?;
        for (name, text) in &self.texts {
            if line.len() + line.matches(name).count() * text.len() > MAX_LINE_BYTES {
                bail!("`{name}` makes the line longer than {MAX_LINE_BYTES} bytes");
            }
            line = line.replace(name, &text.replace("%%", PERCENT));
        }
        Ok(line.trim().to_owned())
    }

    /// The last `%if` has no other inside it.
    fn choose_branches(&self, mut line: String) -> Result<String> {
        fn branch(text: &str) -> Result<(&str, &str, &str)> {
            let parts =
                text.split_once("%{").and_then(|(head, rest)| Some((head, rest.split_once("%}")?)));
            let (head, (body, rest)) = parts
                .ok_or_else(|| Error::new("expected `%if condition %{ .. %} %else %{ .. %}`"))?;
            Ok((head, body, rest))
        }
        while let Some((start, conditional)) = line.rsplit_once("%if ") {
            let (condition, then, rest) = branch(conditional)?;
            let (_, otherwise, rest) =
                rest.trim_start().strip_prefix("%else").map_or(Ok(("", "", rest)), branch)?;
            line = [start, if self.features.satisfy(condition)? { then } else { otherwise }, rest]
                .concat();
        }
        Ok(line)
    }
}

fn is_valid_name(name: &str) -> bool {
    name.strip_prefix("%{").and_then(|rest| rest.strip_suffix('}')).is_some_and(|name| {
        name.starts_with(|first: char| first.is_ascii_alphabetic() || first == '_')
            && name.chars().all(|it| it.is_ascii_alphanumeric() || "-_:".contains(it))
    })
}
