//! Runs real programs, joined by real pipes.

use std::env;
use std::fs::File;
use std::io::{self, PipeReader, Read, Write};
use std::os::fd::OwnedFd;
use std::os::unix::process::CommandExt;
use std::process::{Child, Command, Stdio};

use super::{Call, Shell, Sink};
use crate::lit::failure::Failure;
use crate::lit::streams::{MAX_OUTPUT_BYTES, Streams};

/// It may block for ever, so it belongs in a process that another one times.
pub fn run_programs(calls: &[Call], shell: &Shell, streams: &Streams) -> Result<(), Failure> {
    let mut running: Vec<(Child, PipeReader)> = Vec::new();
    for call in calls {
        let input: Stdio = match (call.streams.open_input()?, running.last()) {
            (Some(file), _) => file.into(),
            (None, Some((_, pipe))) => pipe.try_clone()?.into(),
            (None, None) => File::open(streams.input.path())?.into(),
        };
        let (reader, writer) = io::pipe()?;
        let end_of = |sink: &Sink, file: Option<File>| -> io::Result<OwnedFd> {
            Ok(match (file, sink) {
                (Some(file), _) => file.into(),
                (None, Sink::Pipe) => writer.try_clone()?.into(),
                (None, _) => streams.errors.share()?.into(),
            })
        };
        let [output, errors] = call.streams.open_sinks()?;
        let child = command_for(call, shell)?
            .stdin(input)
            .stdout(end_of(&call.streams.output, output)?)
            .stderr(end_of(&call.streams.errors, errors)?)
            .spawn()
            .map_err(|error| {
                let (program, folder) = (&call.words[0], shell.folder.display());
                Failure::Abort(format!("cannot start `{program}` in {folder}: {error}"))
            })?;
        running.push((child, reader));
    }

    // lit reads what a later program leaves in a pipe, so the earlier one never gets `SIGPIPE`.
    let mut sink: Box<dyn Write> = Box::new(streams.output.share()?);
    let mut verdict = None;
    for (call, (mut child, pipe)) in calls.iter().zip(running).rev() {
        let program = &call.words[0];
        if io::copy(&mut pipe.take(MAX_OUTPUT_BYTES), &mut sink)? == MAX_OUTPUT_BYTES {
            let limit = MAX_OUTPUT_BYTES >> 20;
            return Err(Failure::Mistake(format!(
                "`{program}` printed {limit} MiB, and was stopped"
            )));
        }
        sink = Box::new(io::sink());
        let own = call.negation.judge(program, child.wait()?.into());
        verdict = match verdict {
            Some(later) if shell.pipefail => Some(own.and(later)),
            _ => verdict.or(Some(own)),
        };
    }
    verdict.unwrap_or(Ok(()))
}

fn command_for(call: &Call, shell: &Shell) -> Result<Command, Failure> {
    let name = &call.words[0];
    let program = shell.program_of(call);
    let program = program.ok_or_else(|| Failure::Abort(format!("{name}: command not found")))?;
    let mut command;
    if shell.has_limits() {
        let limits = shell.limits.iter().map(|(setter, value)| format!("{setter} {value} && "));
        command = Command::new("/bin/sh");
        command.arg("-c").arg(limits.collect::<String>() + "exec \"$0\" \"$@\"").arg(program);
    } else {
        command = Command::new(program);
        command.arg0(name);
    }
    command.args(&call.words[1..]).current_dir(&shell.folder).env("PATH", &shell.search_path);
    // lit passes no locale on, so `sort` and `grep` do the same on every machine.
    for (name, _) in env::vars_os().filter(|_| !shell.is_configured) {
        if name.to_str().is_some_and(|name| name.starts_with("LC_") || name.starts_with("LANG")) {
            command.env_remove(name);
        }
    }
    for (name, value) in &call.environment.changes {
        match value {
            Some(value) => command.env(name, value),
            None => command.env_remove(name),
        };
    }
    Ok(command)
}
