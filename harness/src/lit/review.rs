//! Finds the checks that a file's `RUN:` lines have passed without testing what they say.

use std::collections::HashSet;
use std::path::Path;

use super::flags::{Argument, Flags};
use super::script::Script;
use crate::check::{Label, first_bad_pattern, labels, review_implicit_not};
use crate::{Error, Result};

/// The words that start a remark about code, which may well quote some.
const REMARKS: [&str; 22] = [
    "AFTER",
    "BEFORE",
    "BUG",
    "COM",
    "DEFINE",
    "DISABLED",
    "EXAMPLE",
    "EXPECTED",
    "FIXME",
    "HACK",
    "INPUT",
    "NB",
    "NOTE",
    "OUTPUT",
    "REDEFINE",
    "REQUIRES",
    "RUN",
    "TBD",
    "TODO",
    "UNSUPPORTED",
    "WARNING",
    "XXX",
];

/// `calls` are the words of each command that ran.
pub fn review(script: &Script, calls: &[Vec<String>]) -> Result {
    let mut uses = Uses::default();
    let blame = |error: Error| error.map_message(|it| format!("{}: {it}", script.path));
    calls.iter().try_for_each(|words| uses.add_call(words)).map_err(blame)?;
    let comments: Vec<&str> =
        uses.comments.iter().map(String::as_str).chain(["COM", "RUN"]).collect();
    let labels = labels(&script.bytes);
    let never_run = || {
        let label = uses.first_never_run(&labels, &comments, script, calls)?;
        let problem = format!(
            "no `RUN:` line gives FileCheck the prefix `{}`, so this line checks nothing\n\
             run it, or switch it off with `COM:` in front",
            label.prefix
        );
        Some((label, problem))
    };
    match first_bad_pattern(&labels, &uses.prefixes, &comments, true).or_else(never_run) {
        Some((label, problem)) => {
            let (number, line) = (label.line_number, label.line());
            bail!("{}:{number}: {problem}\n{number:>5} | {line}", script.path)
        }
        None => Ok(()),
    }
}

/// The prefixes that the calls of FileCheck were given.
#[derive(Default)]
struct Uses {
    prefixes: Vec<String>,
    comments: Vec<String>,
}

impl Uses {
    fn first_never_run<'l, 't>(
        &self,
        labels: &'l [Label<'t>],
        comments: &[&str],
        script: &Script,
        calls: &[Vec<String>],
    ) -> Option<&'l Label<'t>> {
        let lines = script.directives.iter().filter(|it| it.keyword.is_command());
        let written: Vec<&str> = lines.map(|directive| directive.text.as_str()).collect();
        let (mut seen, mut last_line) = (HashSet::new(), 0);
        labels.iter().find(|label| {
            std::mem::replace(&mut last_line, label.line_number) != label.line_number
                && !label.has_prefix_among(&self.prefixes)
                && !comments.contains(&label.word)
                && is_plainly_a_check(label)
                && seen.insert(label.prefix)
                && !self.may_name(label, &written, calls)
        })
    }

    fn add_call(&mut self, words: &[String]) -> Result {
        let Some(program) = words.iter().position(|word| is_filecheck(word)) else { return Ok(()) };
        let (mut flags, known) = (Flags::new(&words[program + 1..]), self.prefixes.len());
        while let Some(argument) = flags.next() {
            let Argument::Flag(flag) = argument else { continue };
            let list = match flag.name {
                "check-prefix" | "check-prefixes" => &mut self.prefixes,
                "comment-prefixes" => &mut self.comments,
                "implicit-check-not" => {
                    review_implicit_not(flags.value_of(&flag).unwrap_or_default())?;
                    continue;
                }
                _ => continue,
            };
            list.extend(flags.value_of(&flag).unwrap_or_default().split(',').map(str::to_owned));
        }
        if self.prefixes.len() == known {
            self.prefixes.push("CHECK".to_owned());
        }
        Ok(())
    }

    /// Whether a branch that was not taken, a variable or a script could have used the prefix.
    fn may_name(&self, label: &Label, written: &[&str], calls: &[Vec<String>]) -> bool {
        let texts = || written.iter().copied().chain(calls.iter().flatten().map(String::as_str));
        let inherited = std::env::var("FILECHECK_OPTS").unwrap_or_default();
        let is_separator = |it: char| !it.is_ascii_alphanumeric() && it != '-' && it != '_';
        let words: HashSet<&str> =
            texts().chain([&*inherited]).flat_map(|text| text.split(is_separator)).collect();
        let lacks_prefix = |call: &str| {
            let call = call.split(['|', '&', ';']).next().unwrap_or_default();
            !call.contains("check-prefix") || call.contains("%if ")
        };
        let mut written_calls = written.iter().flat_map(|line| line.split("FileCheck").skip(1));
        let runs_a_script = |call: &Vec<String>| {
            call[0].contains('/') || ["sh", "bash", "python", "python3"].contains(&&*call[0])
        };
        words.contains(label.prefix)
            || words.contains(label.word)
            || label.prefix == "CHECK" && written_calls.any(lacks_prefix)
            || self.prefixes.is_empty() && calls.iter().any(runs_a_script)
    }
}

fn is_filecheck(word: &str) -> bool {
    word.contains("FileCheck")
        && Path::new(word).file_name().and_then(|name| name.to_str()).is_some_and(|name| {
            name.trim_end_matches(|it: char| it.is_ascii_digit() || it == '-') == "FileCheck"
        })
}

fn is_plainly_a_check(label: &Label) -> bool {
    let is_remark = |part: &str| REMARKS.contains(&part);
    if !label.starts_comment() {
        return false;
    }
    if label.prefix != label.word {
        // `FIXME-NEXT:` is how a check that should pass one day is put by.
        return !label
            .prefix
            .split(['-', '_'])
            .any(|it| ["COM", "DISABLED", "FIXME", "TODO"].contains(&it));
    }
    let is_capitals = label.word.starts_with(|first: char| first.is_ascii_uppercase())
        && !label.word.contains(|it: char| it.is_ascii_lowercase());
    let is_bug_number = label.word.strip_prefix("PR").is_some_and(|it| it.parse::<u32>().is_ok());
    is_capitals
        && !is_bug_number
        && !label.word.split(['-', '_']).any(is_remark)
        && (label.word.starts_with("CHECK") || reads_as_code(&label.pattern()))
}

/// Whether it has FileCheck's brackets, or starts as a line of IR does and no sentence.
fn reads_as_code(text: &str) -> bool {
    const KEYWORDS: &str = "add alloca and ashr attributes bitcast br call declare define \
        extractelement extractvalue fadd fcmp fdiv fmul fneg freeze fsub getelementptr icmp \
        insertelement insertvalue invoke landingpad load lshr mul musttail or phi resume ret sdiv \
        select sext shl shufflevector srem store sub switch tail trunc udiv unreachable urem xor zext";
    let is_operand = |word: &str| {
        let word = word.trim_end_matches(',');
        word.starts_with(['%', '@', '<', '#', '!'])
            || word.strip_prefix('i').is_some_and(|bits| bits.parse::<u32>().is_ok())
            || ["void", "ptr", "float", "double", "half", "label"].contains(&word)
    };
    let words: Vec<&str> = text.split_whitespace().take(4).collect();
    let has_brackets =
        |open, close| text.split_once(open).is_some_and(|(_, it): (_, &str)| it.contains(close));
    has_brackets("{{", "}}")
        || has_brackets("[[", "]]")
        || match words[..] {
            [name, "=", ..] => is_operand(name),
            [name] if name.starts_with(['@', '%']) => true,
            [first, ref rest @ ..] => {
                KEYWORDS.split(' ').any(|keyword| keyword == first)
                    && (rest.is_empty() || rest.iter().any(|word| is_operand(word)))
            }
            [] => false,
        }
}
