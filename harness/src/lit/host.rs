//! The processes that stand in for `opt`, `FileCheck`, `llvm-as` and `llvm-dis`.

use std::path::Path;
use std::time::Instant;
use std::{env, fs, io};

use super::Suite;
use super::conversion::{Conversion, Format};
use super::filecheck::FileCheck;
use super::opt::Opt;
use super::shell::{Call, Environment};
use super::streams::Streams;
use crate::llvm::Source;
use crate::llvm::process::{buffer_errors, flush_streams, redirect_streams, set_options};
use crate::process::{Cause, Server, message_of_fields};
use crate::{Error, Result};

/// A call that a host can answer.
pub enum Tool<'a> {
    Opt(Opt<'a>),
    FileCheck(FileCheck<'a>),
    Conversion(Conversion<'a>),
}

impl<'a> Tool<'a> {
    pub fn parse(words: &'a [String]) -> Option<Tool<'a>> {
        // Only the real tools read response files.
        if words.iter().any(|word| word.starts_with('@')) {
            return None;
        }
        let (program, arguments) = words.split_first()?;
        match tool_name(program) {
            "opt" => Opt::parse(arguments).map(Tool::Opt),
            "FileCheck" => FileCheck::parse(arguments).map(Tool::FileCheck),
            "llvm-as" => Conversion::parse(Format::Bitcode, arguments).map(Tool::Conversion),
            "llvm-dis" => Conversion::parse(Format::Text, arguments).map(Tool::Conversion),
            _ => None,
        }
    }
}

/// Without its folder and its version: `opt` for `/usr/bin/opt-22`.
pub fn tool_name(program: &str) -> &str {
    let name = program.rsplit('/').next().unwrap_or(program);
    name.trim_end_matches(|it: char| it.is_ascii_digit() || it == '-')
}

/// One call, as a host gets it.
pub struct Job<'a> {
    pub call: &'a Call,
    pub folder: &'a Path,
    pub deadline: Instant,
}

pub struct Reply {
    /// Whether the tool succeeded.
    pub ending: Result<bool, Cause>,
    /// With standard error, if the call sends both to one place.
    pub output: Vec<u8>,
    pub errors: Vec<u8>,
    pub has_warning: bool,
}

/// The hosts that are warm, the most recently used last.
#[derive(Default)]
pub struct Hosts(Vec<WarmHost>);

struct WarmHost {
    /// Says whether the tool succeeded.
    server: Server<Request, bool>,
    options: Vec<String>,
    jobs_left: usize,
}

struct Request {
    words: Vec<String>,
    folder: String,
    standard_input: String,
    /// Whether standard error goes where standard output does.
    is_merged: bool,
}

message_of_fields!(Request: words, folder, standard_input, is_merged);

const MOST_HOSTS: usize = 6;
/// Bounds the memory that passes and a stopped FileCheck leave behind.
const JOBS_OF_A_HOST: usize = 500;

impl Hosts {
    pub fn run(
        &mut self,
        tool: &Tool,
        job: &Job,
        suite: &Suite,
        streams: &Streams,
    ) -> io::Result<Reply> {
        let (options, is_reused) = match tool {
            // Code under test may count in a static variable, so it gets a process to itself.
            Tool::Opt(opt) => (
                opt.options.clone(),
                opt.plugins.is_empty() && suite.plugins.is_empty() && !opt.names_rust_pass(suite),
            ),
            Tool::Conversion(_) => (Vec::new(), true),
            Tool::FileCheck(_) => {
                (self.0.last().map(|last| last.options.clone()).unwrap_or_default(), true)
            }
        };
        let mut host = match self.0.iter().position(|host| is_reused && host.options == options) {
            Some(index) => self.0.remove(index),
            None => {
                let environment = &job.call.environment;
                let mut host = Host { suite, streams, environment, is_reused, has_options: false };
                let server = Server::start(move |request| host.answer(&request))?;
                WarmHost { server, options, jobs_left: if is_reused { JOBS_OF_A_HOST } else { 1 } }
            }
        };
        let Call { words, streams: redirections, .. } = job.call;
        let is_merged = redirections.errors == redirections.output;
        let input = redirections.input.as_ref().map(|path| path.to_string_lossy().into_owned());
        let request = Request {
            words: words.clone(),
            folder: job.folder.to_string_lossy().into_owned(),
            standard_input: input.unwrap_or_else(|| streams.input.path()),
            is_merged,
        };
        let mut reply = host.server.ask(&request, Some(job.deadline));
        if !is_reused {
            // What a plugin's destructors print is part of the output.
            reply = reply.and_then(|reply| host.server.finish().map(|()| reply));
        }
        let ending = reply.map_err(|death| death.cause);
        host.jobs_left -= 1;
        let (output, errors) = (streams.output.take()?, streams.errors.take()?);
        let has_warning = !matches!(tool, Tool::FileCheck(_))
            && holds_warning(if is_merged { &output } else { &errors });
        // An `opt` that failed may have set only some of its options. And LLVM prints some warnings
        // once in a process, or once for each subtarget that it caches.
        if host.jobs_left > 0
            && !has_warning
            && matches!((tool, &ending), (Tool::FileCheck(_), Ok(_)) | (_, Ok(true)))
        {
            self.0.push(host);
            self.0.drain(..self.0.len().saturating_sub(MOST_HOSTS));
        }
        Ok(Reply { ending, output, errors, has_warning })
    }
}

/// The words with which LLVM complains and goes on. It is a plain loop, to be quick unoptimised.
fn holds_warning(mut printed: &[u8]) -> bool {
    const SIGNS: [&[u8]; 7] =
        [b"warning", b"Warning", b"WARNING", b"ignoring", b"Ignoring", b"ignored", b"Available "];
    while let [_, rest @ ..] = printed {
        if matches!(
            printed,
            [b'w' | b'W', b'a' | b'A', ..] | [b'i' | b'I', b'g', ..] | [b'A', b'v', ..]
        ) && SIGNS.iter().any(|sign| printed.starts_with(sign))
        {
            return true;
        }
        printed = rest;
    }
    false
}

struct Host<'a> {
    suite: &'a Suite,
    streams: &'a Streams,
    /// Of its first job. A host that is reused gets only jobs that change no variable.
    environment: &'a Environment,
    is_reused: bool,
    has_options: bool,
}

impl Host<'_> {
    fn answer(&mut self, request: &Request) -> bool {
        let Request { words, folder, standard_input, is_merged } = request;
        let Streams { output, errors, .. } = self.streams;
        redirect_streams(output, if *is_merged { output } else { errors });
        let outcome = env::set_current_dir(folder).map_err(Error::from).and_then(|()| {
            match Tool::parse(words).expect("the worker has parsed the same words") {
                Tool::Opt(opt) => self.run_opt(&opt, standard_input),
                Tool::Conversion(conversion) => conversion.run(standard_input),
                Tool::FileCheck(filecheck) => {
                    filecheck.run(standard_input, self.suite.runs_many_files)
                }
            }
        });
        flush_streams();
        outcome.inspect_err(|error| eprintln!("{error}")).is_ok()
    }

    fn run_opt(&mut self, opt: &Opt, standard_input: &str) -> Result {
        let world = opt.world(self.suite, self.environment)?;
        if !std::mem::replace(&mut self.has_options, true) {
            if !opt.options.is_empty() {
                set_options(&opt.options).map_err(Error::new)?;
            }
            if self.is_reused {
                buffer_errors();
            }
        }
        match opt.run(&world, standard_input) {
            Err(crash) if world.check_usable().is_err() => die(crash.to_string()),
            outcome => outcome,
        }
    }
}

/// Ends the host, since a crash leaves it unfit and is not the failure that `not` expects.
pub fn die(reason: String) -> ! {
    flush_streams();
    eprintln!("{reason}");
    std::panic::resume_unwind(Box::new(()))
}

/// A file that a tool reads, under the name that the real tool would give it.
pub struct Input<'a> {
    pub name: &'a str,
    pub bytes: Vec<u8>,
}

impl<'a> Input<'a> {
    pub fn read(argument: Option<&'a str>, standard_input: &str) -> Result<Input<'a>> {
        let (name, path) = match argument {
            None | Some("-") => ("<stdin>", standard_input),
            Some(path) => (path, path),
        };
        let bytes =
            fs::read(path).map_err(|error| Error::new(format!("cannot read {path}: {error}")))?;
        Ok(Input { name, bytes })
    }

    pub fn source(&self) -> Source<'_> {
        Source { name: self.name, bytes: &self.bytes }
    }
}
