//! Runs one `RUN:` line: in a host what is fully modelled, and the rest in the shell.

use std::path::{Path, PathBuf};
use std::time::Instant;
use std::{fs, slice};

use super::Suite;
use super::command::{self, Command, Sink};
use super::host::{Hosts, Job, Streams, Tool};
use super::opt::names_rust_pass;
use super::server::Silence;
use super::shell::Shell;
use crate::Error;

/// What the lines of one file share.
pub struct Lines<'a> {
    pub suite: &'a Suite,
    pub streams: &'a Streams,
    pub hosts: &'a mut Hosts,
    pub shell: Shell,
    pub deadline: Instant,
    /// What the current line has printed that no pipe or file took.
    pub transcript: Vec<u8>,
}

pub enum Failure {
    Command(String),
    /// The line cannot be run as it is written.
    Mistake(String),
    OutOfTime,
}

impl<E: Into<Error>> From<E> for Failure {
    fn from(error: E) -> Failure {
        Failure::Command(error.into().to_string())
    }
}

/// What a command passes down the pipe.
type Piped = Result<Vec<u8>, Failure>;

impl Lines<'_> {
    pub fn run(&mut self, line: &str) -> Result<(), Failure> {
        self.transcript.clear();
        let printed = match command::parse(line) {
            _ if line.is_empty() => Ok(Vec::new()),
            Some(pipelines) => {
                pipelines.iter().try_fold(Vec::new(), |_, commands| self.pipeline(commands))
            }
            None => self.in_shell(line, "the line", &[]),
        };
        printed.map(drop)
    }

    pub fn report(&self, line: &str, failure: &Failure) -> String {
        let problem = match failure {
            Failure::Command(problem) | Failure::Mistake(problem) => problem.clone(),
            Failure::OutOfTime => format!(
                "the file took more than {:?}, and was stopped in this line",
                self.suite.timeout
            ),
        };
        format!(
            "{problem}\nRUN: {line}\n\n{}",
            shortened(&String::from_utf8_lossy(&self.transcript))
        )
    }

    /// Commands take turns, which gives the same verdict since any that fails fails the line.
    fn pipeline(&mut self, mut commands: &[Command]) -> Piped {
        let mut piped = Vec::new();
        while let [first, rest @ ..] = commands {
            (piped, commands) = match self.modelled(commands) {
                Some((tool, words)) => (self.in_host(first, &tool, words, &piped)?, rest),
                None => {
                    let next_modelled =
                        (1..commands.len()).find(|at| self.modelled(&commands[*at..]).is_some());
                    let (others, rest) = commands.split_at(next_modelled.unwrap_or(commands.len()));
                    (self.all_in_shell(others, &piped)?, rest)
                }
            };
        }
        Ok(piped)
    }

    /// The first command as a host would run it, and its words without any `not`.
    fn modelled<'c>(&self, commands: &'c [Command]) -> Option<(Tool<'c>, &'c [String])> {
        let command =
            commands.first().filter(|command| !command.is_opaque && !self.shell.has_own_tools)?;
        if command.has_wildcard_flag && self.has_file_like_a_flag() {
            return None;
        }
        // The shell fails on a missing input whatever the command, even `not`.
        if command.input.as_ref().is_some_and(|path| !self.resolved(path).exists()) {
            return None;
        }
        let is_negated = command.words[0] == "not";
        let words = &command.words[usize::from(is_negated)..];
        let tool = Tool::parse(words)?;
        // Where a failure's message may be read, it must be the real tool's.
        let is_faithful = match &tool {
            Tool::Opt(opt) => {
                !(is_negated || opt.prefers_real_tool()) || opt.names_rust_pass(self.suite)
            }
            Tool::FileCheck(_) => {
                commands.len() == 1 && command.output == Sink::Pipe && command.errors == Sink::Usual
            }
        };
        is_faithful.then_some((tool, words))
    }

    fn in_host(&mut self, command: &Command, tool: &Tool, words: &[String], input: &[u8]) -> Piped {
        self.streams.input.replace(input)?;
        // As in a shell, a file is emptied before the command can read or write it.
        for sink in [&command.output, &command.errors] {
            if let Sink::File(path) = sink {
                self.write(path, &[])?;
            }
        }
        let job = Job {
            words,
            folder: &self.shell.folder,
            standard_input: &command.input.clone().unwrap_or_else(|| self.streams.input.path()),
            merges_streams: command.errors == command.output,
            deadline: self.deadline,
        };
        let reply = self.hosts.run(tool, &job, self.suite, self.streams)?;
        let (output, errors) = (self.streams.output.take()?, self.streams.errors.take()?);
        let (is_negated, program) = (words.len() < command.words.len(), &words[0]);
        let has_real_tool = matches!(tool, Tool::Opt(opt) if !opt.names_rust_pass(self.suite));
        let failure = match reply {
            Ok(passed) if passed != is_negated => return self.deliver(command, output, errors),
            Err(Silence::OutOfTime) => Failure::OutOfTime,
            // The real one has the last word on input that ours refuses.
            _ if has_real_tool => return self.all_in_shell(slice::from_ref(command), input),
            Ok(true) => {
                Failure::Command(format!("`{program}` succeeded, but `not` expects it to fail"))
            }
            Ok(false) => Failure::Command(format!("`{program}` failed")),
            Err(silence) => Failure::Command(format!("`{program}` {silence}")),
        };
        self.transcript.extend([output, errors].concat());
        Err(failure)
    }

    fn deliver(&mut self, command: &Command, output: Vec<u8>, errors: Vec<u8>) -> Piped {
        let mut piped = Vec::new();
        // Where both go to one place, all is in the output.
        for (sink, bytes) in [(&command.errors, errors), (&command.output, output)] {
            match sink {
                Sink::Usual => self.transcript.extend(bytes),
                Sink::Pipe => piped = bytes,
                Sink::File(_) if bytes.is_empty() => {}
                Sink::File(path) => self.write(path, &bytes)?,
            }
        }
        Ok(piped)
    }

    fn write(&self, path: &str, bytes: &[u8]) -> Result<(), Failure> {
        fs::write(self.resolved(path), bytes)
            .map_err(|error| Failure::Command(format!("cannot write {path}: {error}")))
    }

    fn has_file_like_a_flag(&self) -> bool {
        let mut files = fs::read_dir(&self.shell.folder).into_iter().flatten().flatten();
        files.any(|file| file.file_name().as_encoded_bytes().starts_with(b"-"))
    }

    fn resolved(&self, path: &str) -> PathBuf {
        Path::new(&self.shell.folder).join(path)
    }

    fn all_in_shell(&mut self, commands: &[Command], input: &[u8]) -> Piped {
        let texts: Vec<&str> = commands.iter().map(|command| command.text.trim_start()).collect();
        let programs: Vec<&str> = commands.iter().map(|command| &*command.words[0]).collect();
        self.in_shell(&texts.join("| "), &format!("`{}`", programs.join(" | ")), input)
    }

    fn in_shell(&mut self, text: &str, subject: &str, input: &[u8]) -> Piped {
        // The real `opt` would fail, which under `not` would pass for the wrong reason.
        if pipelines_in(text).any(|pipeline| names_rust_pass(pipeline, self.suite)) {
            return Err(Failure::Mistake(
                "this names a Rust pass, but needs the real `opt`, which knows none\n\
                 use only the flags that the runner models, and join commands with `|` and `&&`"
                    .to_owned(),
            ));
        }
        self.streams.input.replace(input)?;
        let status = self.shell.run(text, self.streams, self.deadline)?;
        let (output, errors) = (self.streams.output.take()?, self.streams.errors.take()?);
        if status == Some(0) {
            self.transcript.extend(errors);
            return Ok(output);
        }
        self.transcript.extend([output, errors].concat());
        let status = status.ok_or(Failure::OutOfTime)?;
        Err(Failure::Command(format!("{subject} ended with status {status}")))
    }
}

/// The values of `-passes` and `-p` in shell text.
fn pipelines_in(text: &str) -> impl Iterator<Item = &str> {
    let words = text.split_whitespace().flat_map(|word| word.splitn(2, '='));
    let is_flag = |word: &str| {
        matches!(word.trim_matches(['"', '\'']), "-p" | "--p" | "-passes" | "--passes")
    };
    words.clone().zip(words.skip(1)).filter(move |(flag, _)| is_flag(flag)).map(|(_, value)| value)
}

/// Both ends of a long text.
fn shortened(text: &str) -> String {
    const BYTES_AT_EACH_END: usize = 4000;
    if text.len() <= 2 * BYTES_AT_EACH_END {
        return text.to_owned();
    }
    let (head, tail) = (
        text.floor_char_boundary(BYTES_AT_EACH_END),
        text.ceil_char_boundary(text.len() - BYTES_AT_EACH_END),
    );
    format!("{}\n[{} bytes are left out]\n{}", &text[..head], tail - head, &text[tail..])
}
