//! The part of `<stdio.h>` that writes to standard output, to standard error or to a buffer.

use std::io::{self, Write};

use super::Handler;
use super::format::{Arguments, Formatter};
use super::strings::{fortify, unfortified};
use crate::interpret::{Call, Limit, Machine, Reason, Reply, Step, Stop};

/// What the run has written.
#[derive(Clone, Default)]
pub struct Output {
    pub stdout: Vec<u8>,
    pub stderr: Vec<u8>,
    /// Whether it goes to the streams of this process, and is not kept.
    pub is_inherited: bool,
}

#[derive(Clone, Copy)]
pub enum Stream {
    Out,
    Error,
}

pub fn find(name: &str) -> Option<Handler> {
    Some(match unfortified(name).trim_end_matches("_unlocked") {
        "puts" => |machine, _, call| {
            let mut text = machine.read_string(call.pointer(0)?)?;
            text.push(b'\n');
            machine.print(Stream::Out, &text)?;
            call.returns(text.len())
        },
        "fputs" => |machine, _, call| {
            let text = machine.read_string(call.pointer(0)?)?;
            machine.print(stream(machine, call, 1)?, &text)?;
            call.returns(1)
        },
        "putchar" => |machine, _, call| put(machine, call, Stream::Out),
        "fputc" | "putc" => |machine, _, call| put(machine, call, stream(machine, call, 1)?),
        "fwrite" => |machine, _, call| {
            let (stream, size, count) = (stream(machine, call, 3)?, call.size(1)?, call.size(2)?);
            let bytes = machine.read_bytes(call.pointer(0)?, size.saturating_mul(count))?;
            machine.print(stream, &bytes)?;
            call.returns(if size == 0 { 0 } else { count })
        },
        "write" => |machine, _, call| {
            let (stream, size) = (described(call)?, call.size(2)?);
            let bytes = machine.read_bytes(call.pointer(1)?, size)?;
            machine.print(stream, &bytes)?;
            call.returns(size)
        },
        "dprintf" | "vdprintf" => {
            |machine, _, call| print_formatted(machine, call, described(call)?, 1)
        }
        "fflush" => |machine, _, call| {
            if !call.pointer(0)?.is_null() {
                stream(machine, call, 0)?;
            }
            machine.library.output.flush()?;
            call.returns(0)
        },
        "setbuf" | "setvbuf" | "ferror" => {
            |machine, _, call| stream(machine, call, 0).and(call.returns(0))
        }
        "printf" | "vprintf" => |machine, _, call| print_formatted(machine, call, Stream::Out, 0),
        "fprintf" | "vfprintf" => {
            |machine, _, call| print_formatted(machine, call, stream(machine, call, 0)?, 1)
        }
        "sprintf" | "vsprintf" => |machine, _, call| format_into(machine, call, None),
        "snprintf" | "vsnprintf" => {
            |machine, _, call| format_into(machine, call, Some(call.size(1)?))
        }
        _ => return None,
    })
}

fn stream(machine: &Machine, call: &Call, index: usize) -> Step<Stream> {
    let file = call.pointer(index)?;
    match machine.symbol_at(file).map(|symbol| &*symbol.name) {
        Some("stdout" | "__stdoutp") => Ok(Stream::Out),
        Some("stderr" | "__stderrp") => Ok(Stream::Error),
        _ => Err(Stop::refused("streams other than standard output and standard error")),
    }
}

/// The stream of the file descriptor that is the first argument.
fn described(call: &Call) -> Step<Stream> {
    match call.signed(0)? {
        1 => Ok(Stream::Out),
        2 => Ok(Stream::Error),
        _ => Err(Stop::refused("streams other than standard output and standard error")),
    }
}

fn put(machine: &mut Machine, call: &Call, stream: Stream) -> Step<Reply> {
    let byte = call.byte(0)?;
    machine.print(stream, &[byte])?;
    call.returns(i32::from(byte))
}

fn is_fortified(call: &Call) -> bool {
    call.name().ends_with("_chk")
}

/// The arguments after the format, which is at `index`.
fn arguments(machine: &mut Machine, call: &Call, index: usize) -> Step<Arguments> {
    Ok(match unfortified(call.name()).starts_with('v') {
        true => Arguments::List(machine.received_variadic(call.pointer(index + 1)?)?),
        false => Arguments::Direct(index + 1),
    })
}

fn print_formatted(
    machine: &mut Machine,
    call: &Call,
    stream: Stream,
    index: usize,
) -> Step<Reply> {
    // A fortified form has a flag before the format.
    let index = index + usize::from(is_fortified(call));
    let arguments = arguments(machine, call, index)?;
    let text = Formatter::run(machine, call, index, arguments)?.text;
    machine.print(stream, &text)?;
    call.returns(text.len())
}

fn format_into(machine: &mut Machine, call: &Call, limit: Option<u64>) -> Step<Reply> {
    // A fortified form has a flag and the size of the buffer before the format.
    let index = 1 + usize::from(limit.is_some()) + 2 * usize::from(is_fortified(call));
    let (to, arguments) = (call.pointer(0)?, arguments(machine, call, index)?);
    let formatter = Formatter::run(machine, call, index, arguments)?;
    let size = limit.unwrap_or(u64::MAX).min(formatter.text.len() as u64 + 1);
    formatter.check_destination(to, size)?;
    let text = formatter.text;
    if is_fortified(call) {
        fortify(limit.unwrap_or(size), call.size(index - 1)?)?;
    }
    if let Some(length) = size.checked_sub(1) {
        machine.write_string(to, &text[..length as usize])?;
    }
    call.returns(text.len())
}

impl Machine {
    /// What is kept counts against the limit of memory on its own.
    pub(super) fn print(&mut self, stream: Stream, text: &[u8]) -> Step {
        let output = &mut self.library.output;
        match (stream, output.is_inherited) {
            (Stream::Out, true) => return written(io::stdout().write_all(text)),
            (Stream::Error, true) => {
                return output.flush().and(written(io::stderr().write_all(text)));
            }
            (Stream::Out, false) => output.stdout.extend(text),
            (Stream::Error, false) => output.stderr.extend(text),
        }
        match (output.stdout.len() + output.stderr.len()) as u64 <= self.limits.memory {
            true => Ok(()),
            false => Err(Stop::limit(Limit::Memory, self.limits.memory)),
        }
    }
}

impl Output {
    pub fn flush(&self) -> Step {
        if self.is_inherited { written(io::stdout().flush()) } else { Ok(()) }
    }
}

fn written(result: io::Result<()>) -> Step {
    result.map_err(|error| {
        Stop::new(Reason::Halted)
            .with_detail(format_args!("cannot write the program's output: {error}"))
    })
}
