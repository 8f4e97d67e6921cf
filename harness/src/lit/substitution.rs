//! Turns the `RUN:` lines of a script into shell text.

use std::path::Path;

use super::condition::Features;
use super::script::{Directive, Keyword, Script};
use super::shell::VERBATIM;
use crate::{Error, Result};

/// What `%%` becomes: a verbatim `%`, which starts no substitution.
const PERCENT: &str = "\0%\0";
/// Definitions that use each other twice can double a line again and again.
const MAX_LINE_BYTES: usize = 1 << 20;

pub struct Substitutions<'a> {
    features: &'a Features,
    /// Shell text, replaced in this order.
    texts: Vec<(String, String)>,
    /// Replaced last and once, as verbatim text.
    paths: Vec<(String, String)>,
}

impl<'a> Substitutions<'a> {
    pub fn new(
        texts: &[(String, String)],
        features: &'a Features,
        file: &Path,
        scratch: &Path,
    ) -> Substitutions<'a> {
        let text = |path: &Path| path.to_string_lossy().into_owned();
        let (folder, name) = (
            text(file.parent().unwrap_or(file)),
            text(file.file_name().unwrap_or_default().as_ref()),
        );
        let temporary = text(&scratch.join(format!("{name}.tmp")));
        let letters = [
            ("s", text(file)),
            ("S", folder.clone()),
            ("p", folder),
            ("t", temporary.clone()),
            ("T", text(scratch)),
        ];
        let spellings = letters.into_iter().flat_map(|(letter, path)| {
            let own = [
                (
                    format!("{{/{letter}:regex_replacement}}"),
                    path.replace('@', "\\@").replace('&', "\\&"),
                ),
                (format!(":{letter}"), path.trim_start_matches('/').to_owned()),
            ];
            let plain = [
                letter.to_owned(),
                format!("/{letter}"),
                format!("{{{letter}:real}}"),
                format!("{{/{letter}:real}}"),
            ];
            plain.map(|spelling| (spelling, path.clone())).into_iter().chain(own)
        });
        let others = [
            ("basename_t", &*name),
            ("/et", &temporary),
            ("{s:basename}", &name),
            ("{t:stem}", &name),
            ("{pathsep}", ":"),
            ("{fs-sep}", "/"),
            ("{fs-src-root}", "/"),
            ("{fs-tmp-root}", "/"),
        ];
        let others = others.map(|(spelling, text)| (spelling.to_owned(), text.to_owned()));
        Substitutions { features, texts: texts.to_vec(), paths: spellings.chain(others).collect() }
    }

    /// Each `RUN:` line with its command.
    pub fn commands(mut self, script: &Script) -> Result<Vec<(&Directive, String)>> {
        let mut commands = Vec::new();
        for directive in &script.directives {
            let outcome = match directive.keyword {
                Keyword::Run => {
                    self.expand(&directive.text).map(|text| commands.push((directive, text)))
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
        if self.paths.iter().any(|(spelling, _)| *spelling == name[1..]) {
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
        Ok(self.insert_paths(line.trim()))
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

    fn insert_paths(&self, line: &str) -> String {
        let mut pieces = line.split('%');
        let first = pieces.next().unwrap_or_default().to_owned();
        pieces.fold(first, |done, piece| {
            match self.paths.iter().find(|(spelling, _)| piece.starts_with(spelling)) {
                Some((spelling, path)) => {
                    format!("{done}{VERBATIM}{path}{VERBATIM}{}", &piece[spelling.len()..])
                }
                None => done + "%" + piece,
            }
        })
    }
}

fn is_valid_name(name: &str) -> bool {
    name.strip_prefix("%{").and_then(|rest| rest.strip_suffix('}')).is_some_and(|name| {
        name.starts_with(|first: char| first.is_ascii_alphabetic() || first == '_')
            && name.chars().all(|it| it.is_ascii_alphanumeric() || "-_:".contains(it))
    })
}
