//! Finds the checks that a file's `RUN:` lines have passed without testing what they say.

mod plain_check;

use std::collections::HashSet;
use std::path::Path;
use std::{env, fs};

use self::plain_check::{is_plainly_a_check, lacking_colon};
use super::flags::{Argument, Flags};
use super::script::Script;
use crate::check::{Label, first_bad_pattern, labels, review_implicit_not};
use crate::{Error, Result};

/// `calls` are the words of each command that ran.
pub fn review(
    script: &Script,
    calls: &[Vec<String>],
    substitutions: &[(String, String)],
) -> Result {
    let mut uses = Uses { comments: vec!["COM", "RUN"], ..Uses::default() };
    let blame = |error: Error| error.map_message(|it| format!("{}: {it}", script.path));
    calls.iter().try_for_each(|words| uses.add_call(words)).map_err(blame)?;

    let own_labels = labels(&script.bytes);
    uses.review_patterns(&script.path, &script.bytes, &own_labels)?;
    for path in uses.pattern_files.iter().filter(|path| **path != script.path) {
        if Path::new(path).is_absolute() && Path::new(path).is_file() {
            let bytes = fs::read(path)?;
            uses.review_patterns(path, &bytes, &labels(&bytes))?;
        }
    }

    let (is_ir, mut seen, mut last_line) = (script.path.ends_with(".ll"), HashSet::new(), 0);
    let never_run = own_labels.iter().find(|label| {
        std::mem::replace(&mut last_line, label.line_number) != label.line_number
            && !label.has_prefix_among(&uses.prefixes)
            && !uses.comments.contains(&label.word)
            // In IR, a word and a colon at the start of a line name a block.
            && (label.starts_comment() || !is_ir && label.starts_line())
            && is_plainly_a_check(label, &uses.prefixes)
            && seen.insert(label.prefix)
            && !uses.could_name(label, &command_texts(script, substitutions), calls)
    });
    never_run.map_or(Ok(()), |label| {
        let problem = format!(
            "no `RUN:` line gives FileCheck the prefix `{}`, so this line checks nothing\n\
             run it, or switch it off with `COM:` in front",
            label.prefix
        );
        Err(mistake_at(&script.path, label, &problem))
    })
}

/// What the calls of FileCheck were given.
#[derive(Default)]
struct Uses<'a> {
    prefixes: Vec<String>,
    comments: Vec<&'a str>,
    pattern_files: Vec<&'a str>,
}

impl<'a> Uses<'a> {
    fn add_call(&mut self, words: &'a [String]) -> Result {
        let Some(program) = words.iter().position(|it| is_filecheck(it)) else { return Ok(()) };
        let (mut flags, mut prefixes) = (Flags::new(&words[program + 1..]), Vec::new());
        while let Some(argument) = flags.next() {
            let flag = match argument {
                Argument::Flag(flag) => flag,
                Argument::File(path) => {
                    self.pattern_files.push(path);
                    continue;
                }
            };
            let mut value = || flags.value_of(&flag).unwrap_or_default();
            match flag.name {
                "check-prefix" | "check-prefixes" => prefixes.extend(value().split(',')),
                "comment-prefixes" => self.comments.extend(value().split(',')),
                "implicit-check-not" => review_implicit_not(value())?,
                "input-file" => _ = value(),
                _ => {}
            }
        }
        for prefix in if prefixes.is_empty() { vec!["CHECK"] } else { prefixes } {
            if !self.prefixes.iter().any(|known| known == prefix) {
                self.prefixes.push(prefix.to_owned());
            }
        }
        Ok(())
    }

    fn review_patterns(&self, path: &str, bytes: &[u8], labels: &[Label]) -> Result {
        for (number, line) in (1..).zip(String::from_utf8_lossy(bytes).lines()) {
            if let Some(word) = lacking_colon(line, &self.prefixes) {
                let problem =
                    format!("`{word}` needs a colon right after it, or it checks nothing");
                return Err(mistake_in_line(path, number, line.trim(), &problem));
            }
        }
        first_bad_pattern(labels, &self.prefixes, &self.comments, true)
            .map_or(Ok(()), |(label, problem)| Err(mistake_at(path, label, &problem)))
    }

    /// Whether a branch that was not taken, a variable or a script could have used the prefix.
    fn could_name(&self, label: &Label, texts: &[String], calls: &[Vec<String>]) -> bool {
        let has_prefix = |text: &str| {
            let is_separator = |it: char| !it.is_ascii_alphanumeric() && it != '-' && it != '_';
            text.split(is_separator).any(|word| word == label.prefix || word == label.word)
        };
        let mut lists =
            texts.iter().flat_map(|text| text.split("check-prefix").skip(1)).map(|rest| {
                let rest = rest.strip_prefix("es").unwrap_or(rest).trim_start_matches(['=', ' ']);
                rest.split_whitespace().next().unwrap_or_default()
            });
        // A substitution in the list may stand for a word from anywhere.
        let names_it = |list: &str| {
            has_prefix(list) || list.contains('%') && texts.iter().any(|it| has_prefix(it))
        };
        let lacks_prefix = |call: &str| {
            let call = call.split(['|', '&', ';']).next().unwrap_or_default();
            !call.contains("check-prefix") || call.contains("%if ")
        };
        let mut written_calls = texts.iter().flat_map(|text| text.split("FileCheck").skip(1));
        let mut scripts = calls.iter().filter(|call| {
            call[0].contains('/') || ["sh", "bash", "python", "python3"].contains(&&*call[0])
        });
        lists.any(names_it)
            || label.prefix == "CHECK" && written_calls.any(lacks_prefix)
            || scripts.any(|call| self.prefixes.is_empty() || call.iter().any(|it| has_prefix(it)))
    }
}

/// All the text from which the file's commands can be made.
fn command_texts(script: &Script, substitutions: &[(String, String)]) -> Vec<String> {
    let own = script.directives.iter().filter(|directive| directive.keyword.is_command());
    let mut texts: Vec<String> = own.map(|directive| directive.text.clone()).collect();
    for (name, text) in substitutions {
        if texts.iter().any(|user| user.contains(name)) {
            texts.push(text.clone());
        }
    }
    texts.extend(env::var("FILECHECK_OPTS"));
    texts
}

fn is_filecheck(word: &str) -> bool {
    let name = word.trim_end_matches(|it: char| it.is_ascii_digit() || it == '-');
    name == "FileCheck" || name.ends_with("/FileCheck")
}

fn mistake_at(path: &str, label: &Label, problem: &str) -> Error {
    mistake_in_line(path, label.line_number, &label.line(), problem)
}

fn mistake_in_line(path: &str, number: usize, line: &str, problem: &str) -> Error {
    Error::new(format!("{path}:{number}: {problem}\n{number:>5} | {line}"))
}
