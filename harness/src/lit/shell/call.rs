//! From a command as it is written to the call that it stands for.

use std::os::unix::process::ExitStatusExt;
use std::process::ExitStatus;

use super::builtin::is_built_in;
use super::lexer::Word;
use super::redirection::Redirections;
use super::{Command, Environment, Shell};
use crate::lit::failure::Failure;

/// What is left to do for a pipeline.
pub enum Expanded {
    /// It was a built-in command, and has succeeded with this output.
    Done(Vec<u8>),
    Calls(Vec<Call>),
}

/// A program with its arguments, without any `env` or `not` in front.
pub struct Call {
    pub words: Vec<String>,
    pub environment: Environment,
    pub streams: Redirections,
    pub negation: Negation,
}

/// The `not`, `--crash` and `!` in front of a program.
#[derive(Default)]
pub struct Negation(Vec<String>);

pub enum Ending {
    Success,
    Failure(String),
    Crash(String),
}

impl From<ExitStatus> for Ending {
    fn from(status: ExitStatus) -> Ending {
        match status.signal() {
            Some(_) => Ending::Crash(format!("ended with {status}")),
            None if status.success() => Ending::Success,
            None => Ending::Failure(format!("ended with status {}", status.code().unwrap_or(1))),
        }
    }
}

impl Negation {
    pub fn is_absent(&self) -> bool {
        self.0.is_empty()
    }

    pub fn judge(&self, program: &str, ending: Ending) -> Result<(), Failure> {
        let is_inverted = self.0.len() % 2 == 1;
        let problem = match ending {
            Ending::Success if is_inverted => {
                format!("succeeded, but `{}` expects it to fail", self.0[0])
            }
            Ending::Success => return Ok(()),
            // `!` accepts a crash, and so does more than one `not`.
            Ending::Crash(how) if self.0 == ["not"] => how,
            _ if is_inverted => return Ok(()),
            Ending::Failure(how) | Ending::Crash(how) => how,
        };
        Err(Failure::Status(format!("`{program}` {problem}")))
    }
}

impl Shell {
    pub fn start(&mut self, pipeline: &[Command]) -> Result<Expanded, Failure> {
        let mut calls = Vec::new();
        for command in pipeline {
            let words = command.words.iter().map(|word| self.read_files_into(word));
            let words: Vec<Word> = words.collect::<Result<_, _>>()?;
            let (mut negation, mut own_environment) = (Negation::default(), None);
            let words = self.strip_wrappers(&words, &mut negation, &mut own_environment)?;
            let (name, expects_crash) =
                (&*words[0].text, negation.0.iter().any(|it| it == "--crash"));
            let streams = || Redirections::new(&command.redirections, self);

            // In a pipeline, and to a file that may block, the program of that name stands in.
            let is_echo_program = name == "echo"
                && (pipeline.len() > 1 || streams()?.files().any(super::is_special_file));
            if is_built_in(name) && !is_echo_program {
                if pipeline.len() > 1 || own_environment.is_some() || expects_crash {
                    return Err(Failure::Abort(format!(
                        "`{name}` is built in, so it cannot be piped or follow `env` or `not --crash`"
                    )));
                }
                let mut output = Vec::new();
                let ending = self.run_built_in(words, &command.redirections, &mut output)?;
                return negation.judge(name, ending).map(|()| Expanded::Done(output));
            }

            let mut words: Vec<String> = words.iter().flat_map(|word| self.expand(word)).collect();
            keep_to_lits_flags(&mut words)?;
            if expects_crash {
                words.splice(..0, std::mem::take(&mut negation.0));
            }
            let environment = own_environment.unwrap_or_else(|| self.environment.clone());
            calls.push(Call { words, environment, streams: streams()?, negation });
        }
        Ok(Expanded::Calls(calls))
    }

    /// Gives the program and its arguments.
    fn strip_wrappers<'w>(
        &self,
        mut words: &'w [Word],
        negation: &mut Negation,
        environment: &mut Option<Environment>,
    ) -> Result<&'w [Word], Failure> {
        while let [first, rest @ ..] = words {
            let follows_not = negation.0.last().is_some_and(|last| last == "not");
            match first.text.as_str() {
                "env" => {
                    let environment = environment.get_or_insert_with(|| self.environment.clone());
                    match environment.update(rest)? {
                        // The program prints the variables. lit would skip the whole pipeline.
                        [] => return Ok(&words[..1]),
                        rest => words = rest,
                    }
                    continue;
                }
                "not" | "!" => {}
                "--crash" if follows_not => {}
                _ => return Ok(words),
            }
            negation.0.push(first.text.clone());
            words = rest;
        }
        Err(Failure::Abort(format!("expected a command after `{}`", negation.0.join(" "))))
    }
}

/// lit has its own `cat` and `diff`. The system's stand in for them, with the same few flags.
fn keep_to_lits_flags(words: &mut Vec<String>) -> Result<(), Failure> {
    let (switches, with_value, long) = match words[0].as_str() {
        "cat" => ("v", "", "--show-nonprinting"),
        "diff" => ("wbur", "IU", "--strip-trailing-cr"),
        _ => return Ok(()),
    };
    let (mut is_unified, mut arguments) = (false, words[1..].iter());
    while let Some(word) = arguments.next().filter(|word| *word != "--") {
        let is_standard_input = word == "-" && words[0] == "diff";
        let Some(letters) = word.strip_prefix('-').filter(|_| word != long && !is_standard_input)
        else {
            continue;
        };
        let rest = letters.trim_start_matches(|letter| switches.contains(letter));
        is_unified |= letters[..letters.len() - rest.len()].contains('u') || rest.starts_with('U');
        match rest.strip_prefix(|letter| with_value.contains(letter)) {
            Some("") => drop(arguments.next()),
            Some(_) => {}
            None if rest.is_empty() && !letters.is_empty() => {}
            None => {
                return Err(Failure::Abort(format!("lit's `{}` does not take `{word}`", words[0])));
            }
        }
    }
    if words[0] == "diff" && !is_unified {
        words.insert(1, "-c".to_owned());
    }
    Ok(())
}
