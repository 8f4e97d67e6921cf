//! What a run of a file keeps of its calls, for the work that follows it.

use std::collections::HashMap;
use std::fs;
use std::path::{Path, PathBuf};

use super::OptCall;
use super::filecheck::FileCheck;
use super::host::tool_name;
use super::shell::{Call, Environment, Shell, Sink, is_special_file};
use crate::llvm::Source;
use crate::llvm::check::Request;

pub enum Watch {
    Nothing,
    /// The input of each `opt`.
    Passes(Vec<PassRun>),
    /// What each `opt` gives to a FileCheck of this file, which then does not run.
    Outputs(Box<Outputs>),
}

pub struct PassRun {
    pub line: usize,
    pub folder: PathBuf,
    pub environment: Environment,
    /// What the files held that its options name.
    pub files: HashMap<String, Vec<u8>>,
    /// With its input. Or why it cannot be repeated.
    pub call: Result<(OptCall, Vec<u8>), &'static str>,
}

#[derive(Default)]
pub struct Outputs {
    path: String,
    pub checked: Vec<CheckedOutput>,
    /// Those of the calls of FileCheck that read something else.
    pub other_prefixes: Vec<String>,
    /// The first `opt` of the pipeline that is running.
    first_opt: Option<PassRun>,
}

pub struct CheckedOutput {
    pub prefixes: Vec<String>,
    pub request: Request,
    pub text: String,
    /// The first `opt` of its pipeline, which has the module before any pass.
    pub first_opt: Option<PassRun>,
}

impl CheckedOutput {
    /// Whether the line's FileCheck would pass with these checks, prefixes and input.
    pub fn accepts(&self, checks: &[u8], prefixes: &[String], input: &str) -> bool {
        let request = Request { prefixes: prefixes.to_vec(), ..self.request.clone() };
        let [checks, input] = [checks, input.as_bytes()].map(|bytes| Source { name: "", bytes });
        request.run(checks, input).matched
    }
}

impl Watch {
    pub fn forget(&mut self) {
        match self {
            Watch::Nothing => {}
            Watch::Passes(runs) => runs.clear(),
            Watch::Outputs(outputs) => outputs.checked.clear(),
        }
    }

    /// Whether it must see what is piped into the call.
    pub fn wants_input_of(&self, call: &Call) -> bool {
        match self {
            Watch::Nothing => false,
            Watch::Passes(_) => tool_name(&call.words[0]) == "opt" || starts_opt(call),
            Watch::Outputs(_) => matches!(tool_name(&call.words[0]), "opt" | "FileCheck"),
        }
    }

    /// Looks at the last of `calls`, which is about to run. Says whether that is to be left out.
    pub fn intercepts(&mut self, line: usize, calls: &[Call], shell: &Shell, piped: &[u8]) -> bool {
        let Some((call, earlier)) = calls.split_last() else { return false };
        match self {
            Watch::Passes(runs) => {
                runs.extend(PassRun::of(line, call, shell, piped));
                false
            }
            Watch::Outputs(outputs) => {
                if earlier.iter().all(|call| tool_name(&call.words[0]) != "opt") {
                    outputs.first_opt = PassRun::of(line, call, shell, piped);
                }
                outputs.take(call, earlier.last(), piped)
            }
            Watch::Nothing => false,
        }
    }
}

impl PassRun {
    fn of(line: usize, call: &Call, shell: &Shell, piped: &[u8]) -> Option<PassRun> {
        let Call { words, environment, streams, negation } = call;
        let read = |path: &Path| {
            let bytes = (!is_special_file(path)).then(|| fs::read(path).ok());
            bytes.flatten().ok_or("its input is no ordinary file")
        };
        let call = match words[0].as_str() {
            _ if !negation.is_absent() => return None,
            "bash" | "sh" if starts_opt(call) => Err("another shell runs it"),
            _ if starts_opt(call) => Err("another program runs it"),
            program if tool_name(program) != "opt" => return None,
            _ if !shell.calls_this_llvm(call) => Err("it is that of another LLVM"),
            _ if words.iter().any(|it| it.starts_with('@')) => Err("it has a response file"),
            _ => match OptCall::with_arguments(&words[1..], "") {
                None => Err("only the real `opt` knows its flags"),
                Some(call) => {
                    let input = match (call.opt().input_file(), &streams.input) {
                        (Some(path), _) => read(&shell.folder.join(path)),
                        (None, Some(path)) => read(path),
                        (None, None) => Ok(piped.to_vec()),
                    };
                    input.map(|input| (call, input))
                }
            },
        };
        let options = call.iter().flat_map(|(call, _)| call.opt().options);
        let files = options.filter_map(|option| {
            let (_, value) = option.split_once('=')?;
            Some((value.to_owned(), read(&shell.folder.join(value)).ok()?))
        });
        let (files, folder) = (files.collect(), shell.folder.clone());
        Some(PassRun { line, folder, environment: environment.clone(), files, call })
    }
}

/// Whether another program, such as `timeout` or a shell, is given `opt` and flags for it.
fn starts_opt(call: &Call) -> bool {
    let words = call.words[1..].iter().flat_map(|it| it.split([' ', '|', '(', ';', '`']));
    let mut from_opt = words.skip_while(|word| tool_name(word) != "opt");
    // `not --crash` is a program here.
    !["opt", "not", "FileCheck"].contains(&tool_name(&call.words[0]))
        && from_opt.any(|word| word.starts_with('-'))
}

impl Outputs {
    pub fn of_file(path: &str) -> Outputs {
        Outputs { path: path.to_owned(), ..Outputs::default() }
    }

    fn take(&mut self, call: &Call, previous: Option<&Call>, piped: &[u8]) -> bool {
        let is_filecheck = tool_name(&call.words[0]) == "FileCheck";
        let Some(filecheck) = is_filecheck.then(|| FileCheck::parse(&call.words[1..])).flatten()
        else {
            return false;
        };
        let follows_opt = previous.is_some_and(|opt| {
            tool_name(&opt.words[0]) == "opt"
                && opt.negation.is_absent()
                && opt.streams.output == Sink::Pipe
        });
        let reads_the_pipe = filecheck.input.is_none() && call.streams.input.is_none();
        if filecheck.patterns != self.path {
            return false;
        }
        let (text, prefixes) = (String::from_utf8_lossy(piped), filecheck.prefixes());
        let is_module = text.starts_with("; ModuleID") || text.contains("\n; ModuleID");
        let is_taken = follows_opt && reads_the_pipe && call.negation.is_absent() && is_module;
        if is_taken {
            let (request, first_opt) = (filecheck.request, self.first_opt.take());
            self.checked.push(CheckedOutput { prefixes, request, text: text.into(), first_opt });
        } else {
            self.other_prefixes.extend(prefixes);
        }
        is_taken
    }
}
