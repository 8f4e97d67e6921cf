//! Runs one `RUN:` line: in a host what is fully modelled, and the rest as real programs.

use std::io::Write;
use std::time::Instant;
use std::{fs, slice};

use super::Suite;
use super::failure::Failure;
use super::host::{Hosts, Job, Reply, Tool};
use super::opt::names_rust_pass;
use super::shell::{self, Call, Ending, Expanded, Joint, Pipeline, Shell, Sink, is_special_file};
use super::streams::Streams;
use super::watch::Watch;
use crate::process::Server;

/// What the lines of one file share.
pub struct Lines<'a> {
    suite: &'a Suite,
    streams: &'a Streams,
    hosts: &'a mut Hosts,
    shell: Shell,
    watch: &'a mut Watch,
    deadline: Instant,
    /// Of the current line.
    number: usize,
    /// What the current line has printed that no pipe or file took.
    transcript: Vec<u8>,
    /// The processes that started real programs. What those left running ends with them.
    launchers: Vec<Server<(), Result<(), Failure>>>,
    /// The words of each call so far, with those of its response files.
    pub history: Vec<Vec<String>>,
}

const MAX_LAUNCHERS: usize = 32;

impl<'a> Lines<'a> {
    pub fn new(
        suite: &'a Suite,
        streams: &'a Streams,
        hosts: &'a mut Hosts,
        shell: Shell,
        watch: &'a mut Watch,
        deadline: Instant,
    ) -> Lines<'a> {
        let (number, transcript, launchers, history) = Default::default();
        Lines {
            suite,
            streams,
            hosts,
            shell,
            watch,
            deadline,
            number,
            transcript,
            launchers,
            history,
        }
    }

    pub fn run(&mut self, number: usize, line: &[Pipeline]) -> Result<(), Failure> {
        self.number = number;
        self.transcript.clear();
        if line.iter().any(|pipeline| pipeline.joint == Joint::Background) {
            return Err(Failure::Abort("lit's shell cannot run a command with `&`".to_owned()));
        }
        // lit reads these files once before the line starts, too.
        let mut words = line.iter().flat_map(|it| &it.commands).flat_map(|command| &command.words);
        words.try_for_each(|word| self.shell.read_files_into(word).map(drop))?;
        let mut verdict = Ok(());
        for pipeline in line {
            let is_skipped = match pipeline.joint {
                Joint::AfterSuccess => verdict.is_err(),
                Joint::AfterFailure => verdict.is_ok(),
                _ => false,
            };
            if !is_skipped {
                verdict = unless_fatal(self.pipeline(pipeline))?;
            }
        }
        verdict
    }

    pub fn report(&self, line: &str, failure: &Failure) -> String {
        let problem = match failure {
            Failure::Status(problem) | Failure::Abort(problem) | Failure::Mistake(problem) => {
                problem.clone()
            }
            Failure::OutOfTime => format!(
                "the file took more than {:?}, and was stopped in this line",
                self.suite.time_for_a_file()
            ),
        };
        let printed = shortened(&String::from_utf8_lossy(&self.transcript));
        format!("{problem}\nRUN: {}\n\n{printed}", shell::readable(line))
    }

    /// A modelled call takes its turn between the programs before it and those after it.
    fn pipeline(&mut self, pipeline: &Pipeline) -> Result<(), Failure> {
        if Instant::now() > self.deadline {
            return Err(Failure::OutOfTime);
        }
        let calls = match self.shell.start(&pipeline.commands)? {
            Expanded::Calls(calls) => calls,
            Expanded::Done(output) => return Ok(self.transcript.write_all(&output)?),
        };
        let words: Vec<_> = calls.iter().map(|call| self.with_response_files(call)).collect();
        self.history.extend(words);
        // Through a named pipe, two calls may wait for each other.
        let can_take_turns = !calls.iter().any(|call| self.uses_special_file(call));
        let tool_at = |at| can_take_turns.then(|| self.modelled(&calls[at..]))?;
        let tools: Vec<Option<Tool>> = (0..calls.len()).map(tool_at).collect();

        let (mut piped, mut verdict, mut at) = (Vec::new(), Ok(()), 0);
        while at < calls.len() {
            let joins = |next: &usize| {
                tools[at].is_none()
                    && tools[*next].is_none()
                    && !(can_take_turns && self.watch.wants_input_of(&calls[*next]))
            };
            let length = 1 + (at + 1..calls.len()).take_while(joins).count();
            let is_taken = self.watch.intercepts(self.number, &calls[..=at], &self.shell, &piped);
            let outcome = match &tools[at] {
                _ if is_taken => Ok(()),
                Some(tool) => self.in_host(&calls[at], tool, &mut piped),
                None => self.for_real(&calls[at..at + length], &mut piped),
            };
            if outcome.is_err() && at + length == calls.len() {
                self.transcript.append(&mut piped);
            }
            let outcome = unless_fatal(outcome)?;
            verdict = if self.shell.pipefail { verdict.and(outcome) } else { outcome };
            at += length;
        }
        verdict
    }

    /// The first call as a host would run it, if that is sure to do what the real tool does.
    fn modelled<'c>(&self, calls: &'c [Call]) -> Option<Tool<'c>> {
        let Call { words, environment, streams, negation } = &calls[0];
        let tool = Tool::parse(words).filter(|_| self.shell.lets_a_host_run(&calls[0]))?;
        let shares_a_file = streams.errors != streams.output
            && streams
                .errors
                .path()
                .is_some_and(|path| Some(path) == streams.output.path() && path != "/dev/null");
        if self.shell.has_limits() || shares_a_file || !self.shell.folder.is_dir() {
            return None;
        }
        // A variable may change any tool, and where a failure's message is read, it must be real.
        let has_usual_variables = environment.changes.is_empty();
        let is_faithful = match &tool {
            Tool::Opt(opt) if opt.names_rust_pass(self.suite) => true,
            Tool::Opt(opt) if opt.prefers_real_tool() => false,
            Tool::Opt(_) | Tool::Conversion(_) => has_usual_variables && negation.is_absent(),
            Tool::FileCheck(_) => {
                let is_unread = calls.len() == 1
                    && streams.output == Sink::Pipe
                    && streams.errors == Sink::Report;
                let has_more_flags =
                    std::env::var_os("FILECHECK_OPTS").is_some_and(|it| !it.is_empty());
                has_usual_variables && is_unread && !has_more_flags
            }
        };
        is_faithful.then_some(tool)
    }

    /// `piped` holds the call's input, and then its output.
    fn in_host(&mut self, call: &Call, tool: &Tool, piped: &mut Vec<u8>) -> Result<(), Failure> {
        self.streams.input.replace(piped)?;
        call.streams.open_input()?;
        let [output_file, errors_file] = call.streams.open_sinks()?;
        let job = Job { call, folder: &self.shell.folder, deadline: self.deadline };
        let Reply { ending, output, errors, has_warning } =
            self.hosts.run(tool, &job, self.suite, self.streams)?;

        let has_real_tool = match tool {
            Tool::Opt(opt) => !opt.names_rust_pass(self.suite),
            Tool::Conversion(_) => true,
            Tool::FileCheck(_) => false,
        };
        let is_warning_read = has_warning && call.streams.errors != Sink::Report;
        let ending = match ending {
            Err(cause) if cause.is_time_out() => {
                self.transcript.extend([output, errors].concat());
                return Err(Failure::OutOfTime);
            }
            Ok(true) if !(has_real_tool && is_warning_read) => Ending::Success,
            // The real one has the last word on input that ours refuses, and words a warning.
            _ if has_real_tool => return self.for_real(slice::from_ref(call), piped),
            Ok(_) => Ending::Failure("failed".to_owned()),
            Err(cause) => Ending::Crash(cause.to_string()),
        };
        piped.clear();
        // Where both go to one place, all is in the output.
        let Call { streams, negation, words, .. } = call;
        for (sink, file, mut bytes) in
            [(&streams.errors, errors_file, errors), (&streams.output, output_file, output)]
        {
            match (file, sink) {
                (Some(mut file), _) => file.write_all(&bytes)?,
                (None, Sink::Pipe) => piped.append(&mut bytes),
                (None, _) => self.transcript.append(&mut bytes),
            }
        }
        negation.judge(&words[0], ending)
    }

    fn for_real(&mut self, calls: &[Call], piped: &mut Vec<u8>) -> Result<(), Failure> {
        // The real `opt` would fail, which under `not` would pass for the wrong reason.
        let text = calls.iter().flat_map(|call| self.with_response_files(call));
        let text = text.collect::<Vec<_>>().join(" ");
        if pipelines_in(&text).any(|pipeline| names_rust_pass(pipeline, self.suite)) {
            return Err(Failure::Mistake(
                "this names a Rust pass, but needs the real `opt`, which knows none\n\
                 use only the flags that the runner models, and ordinary files"
                    .to_owned(),
            ));
        }
        self.streams.input.replace(piped)?;
        let (shell, streams) = (&self.shell, self.streams);
        let mut launcher = Server::start(|()| shell::run_programs(calls, shell, streams))?;
        let reply = launcher.ask(&(), Some(self.deadline));
        self.launchers.push(launcher);
        self.launchers.drain(..self.launchers.len().saturating_sub(MAX_LAUNCHERS));
        *piped = self.streams.output.take()?;
        self.transcript.extend(self.streams.errors.take()?);
        match reply {
            Ok(outcome) => outcome,
            Err(death) if death.cause.is_time_out() => Err(Failure::OutOfTime),
            Err(death) => Err(Failure::Mistake(format!("the shell {}", death.cause))),
        }
    }

    fn uses_special_file(&self, call: &Call) -> bool {
        let values = call.words[1..].iter().filter_map(|word| match word.starts_with('-') {
            true => word.split_once('=').map(|(_, value)| value),
            false => Some(word.as_str()),
        });
        call.streams.files().any(is_special_file)
            || values.map(|value| self.shell.folder.join(value)).any(|path| is_special_file(&path))
    }

    /// Near enough to see which passes and prefixes a call names. The real tool reads the files.
    fn with_response_files(&self, call: &Call) -> Vec<String> {
        let read = |word: &String| {
            let path = self.shell.folder.join(word.strip_prefix('@')?);
            shlex::split(&path.is_file().then(|| fs::read_to_string(&path))?.ok()?)
        };
        call.words
            .iter()
            .flat_map(|word| read(word).unwrap_or_else(|| vec![word.clone()]))
            .collect()
    }
}

/// Passes on what ends the file at once, and keeps what the rest of the line may overrule.
fn unless_fatal(outcome: Result<(), Failure>) -> Result<Result<(), Failure>, Failure> {
    match outcome {
        Ok(()) | Err(Failure::Status(_)) => Ok(outcome),
        Err(fatal) => Err(fatal),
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
