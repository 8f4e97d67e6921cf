use super::flags::{Argument, Flags};
use super::host::{Input, die};
use crate::check::with_excerpt;
use crate::llvm::check::Request;
use crate::llvm::{Crash, escape, guarded};
use crate::{Error, Result};

/// A call of `FileCheck` that needs only its engine.
#[derive(Default)]
pub struct FileCheck<'a> {
    pub request: Request,
    pub patterns: &'a str,
    pub input: Option<&'a str>,
    allows_empty: bool,
}

impl<'a> FileCheck<'a> {
    pub fn parse(arguments: &'a [String]) -> Option<FileCheck<'a>> {
        let (mut call, mut flags) = (FileCheck::default(), Flags::new(arguments));
        while let Some(argument) = flags.next() {
            let flag = match argument {
                Argument::File(path) if call.patterns.is_empty() && path != "-" => {
                    call.patterns = path;
                    continue;
                }
                Argument::File(_) => return None,
                Argument::Flag(flag) => flag,
            };
            let Request { prefixes, comment_prefixes, implicit_nots, definitions, switches } =
                &mut call.request;
            let mut value = || flags.value_of(&flag);
            match flag.name {
                "check-prefix" => prefixes.push(value()?.to_owned()),
                "check-prefixes" => prefixes.extend(value()?.split(',').map(str::to_owned)),
                "comment-prefixes" => {
                    comment_prefixes.extend(value()?.split(',').map(str::to_owned))
                }
                "implicit-check-not" => implicit_nots.push(value()?.to_owned()),
                "input-file" => call.input = Some(value()?),
                "allow-empty" => call.allows_empty = flag.as_switch()?,
                "allow-unused-prefixes" => switches.allow_unused_prefixes = flag.as_switch()?,
                "allow-deprecated-dag-overlap" => switches.allow_dag_overlap = flag.as_switch()?,
                "enable-var-scope" => switches.enable_var_scope = flag.as_switch()?,
                "ignore-case" => switches.ignore_case = flag.as_switch()?,
                "match-full-lines" => switches.match_full_lines = flag.as_switch()?,
                "strict-whitespace" => switches.strict_whitespace = flag.as_switch()?,
                // This only chooses how the tool shows its input.
                "dump-input" => {
                    value().filter(|when| ["always", "fail", "never"].contains(when))?;
                }
                _ => {
                    let definition = flag.word.strip_prefix("-D")?;
                    definitions.push(
                        definition.find('=').filter(|at| *at > 0).map(|_| definition.to_owned())?,
                    );
                }
            }
        }
        (!call.patterns.is_empty()).then_some(call)
    }

    pub fn prefixes(&self) -> Vec<String> {
        let named = &self.request.prefixes;
        if named.is_empty() { vec!["CHECK".to_owned()] } else { named.clone() }
    }

    pub fn run(&self, standard_input: &str, is_brief: bool) -> Result {
        let patterns = Input::read(Some(self.patterns), standard_input)?;
        let input = Input::read(self.input, standard_input)?;
        if input.bytes.is_empty() && !self.allows_empty {
            bail!("FileCheck: {} is empty", input.name);
        }
        let mut messages = String::new();
        let mut listener = |message: &str| {
            messages += message;
            // Next the engine would search for a near match, which takes as long as twenty files.
            if is_brief && message.contains("note: scanning from here") {
                escape("stopped here: run this file alone to get its whole report".to_owned());
            }
        };
        let ending = match guarded(|| {
            self.request.run_and_tell(patterns.source(), input.source(), &mut listener)
        }) {
            Ok(true) => return Ok(()),
            Ok(false) => String::new(),
            Err(stop @ Crash::Escaped(_)) => format!("\nFileCheck {stop}"),
            Err(crash) => die(format!("FileCheck {crash}")),
        };
        Err(Error::new(with_excerpt(messages, input.source()) + &ending))
    }
}
