//! Turns the `RUN:` lines of a script into shell text.

use std::path::Path;

use super::condition::Features;
use super::script::{Directive, Keyword, Script};
use crate::artifacts::quoted;
use crate::{Error, Result};

/// Stands for `%%` until the end.
const PERCENT: &str = "\0";

pub struct Substitutions<'a> {
    features: &'a Features,
    /// Shell text, replaced in this order.
    texts: Vec<(String, String)>,
    /// Replaced last and once, each as one word.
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
            ("t", temporary),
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
        let Some((name, text)) =
            definition.filter(|(name, _)| name.starts_with("%{") && name.ends_with('}'))
        else {
            bail!("expected `%{{name}} = text`");
        };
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
            line = line.replace(name, &text.replace("%%", PERCENT));
        }
        Ok(self.insert_paths(line.trim()).replace(PERCENT, "%"))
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

    /// Quotes each path to suit the quotes that it stands in.
    fn insert_paths(&self, mut rest: &str) -> String {
        let (mut line, mut open_quote, mut is_escaped) = (String::new(), None, false);
        while let Some(next) = rest.chars().next() {
            rest = &rest[next.len_utf8()..];
            if next == '%'
                && let Some((spelling, path)) =
                    self.paths.iter().find(|(spelling, _)| rest.starts_with(spelling))
            {
                let quote = open_quote.map(String::from).unwrap_or_default();
                let word = quoted(path);
                line.extend(if word == *path { ["", path, ""] } else { [&*quote, &word, &quote] });
                rest = &rest[spelling.len()..];
                continue;
            }
            match (next, open_quote) {
                _ if is_escaped => is_escaped = false,
                ('\\', None | Some('"')) => is_escaped = true,
                ('"' | '\'', None) => open_quote = Some(next),
                _ if open_quote == Some(next) => open_quote = None,
                _ => {}
            }
            line.push(next);
        }
        line
    }
}
