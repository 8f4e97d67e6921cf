//! Gives names to the frames of a crash, in another process than the one that crashed.

use std::io::{BufRead, BufReader, Write};
use std::process::{self, ChildStdin, ChildStdout, Command, Stdio};
use std::sync::Mutex;
use std::{env, iter};

use crate::llvm::process::demangle;
use crate::llvm_bin_dir;

const MAX_LINES: usize = 24;
/// Frames that only lead from one function to the next.
const PLUMBING: [&str; 4] =
    ["core::ops::function::", "std::panic", "__rust_try", "core::panic::unwind_safe::"];
/// The harness's handlers, which record the frames.
const TOP: [&str; 2] = ["ir_harness::llvm::runtime::", "irh_status_at_exit"];
/// Below these, there is only the harness.
const BOTTOM: [&str; 3] =
    ["ir_harness::runner::", "ir_harness::process::", "ir_harness::llvm::runtime::guard::run"];

/// `llvm-symbolizer`. It takes long to read a program, so it stays for the next crash.
struct Symbolizer {
    /// A fork must start its own.
    owner: u32,
    questions: ChildStdin,
    answers: BufReader<ChildStdout>,
}

static SYMBOLIZER: Mutex<Option<Symbolizer>> = Mutex::new(None);

/// Lines for a message, or nothing. `frames` has an offset and a file on each line.
pub fn symbolized(frames: &str) -> String {
    if frames.is_empty() {
        return String::new();
    }
    // A fork may have found the lock held.
    let (mut kept, mut own) = (SYMBOLIZER.try_lock().ok(), None);
    let symbolizer = kept.as_deref_mut().unwrap_or(&mut own);
    if symbolizer.as_ref().is_none_or(|it| it.owner != process::id()) {
        *symbolizer = Symbolizer::start();
    }
    let program = env::current_exe().unwrap_or_default().display().to_string();
    let lines = frames.lines().flat_map(|frame| {
        let Some((offset, file)) = frame.split_once(' ') else {
            return vec![format!("{frame}, in code that no file holds")];
        };
        let file = if file.is_empty() { &program } else { file };
        let place = format!("{}+{offset}", file.rsplit('/').next().unwrap_or(file));
        let functions = symbolizer.as_mut().and_then(|it| it.functions_at(file, offset));
        let describe = |[name, source]: [String; 2]| match &*name {
            "??" => place.clone(),
            _ if source.ends_with(":0:0") => format!("{} ({place})", readable(&name)),
            _ => format!("{} at {source}", readable(&name)),
        };
        functions.map_or(vec![place.clone()], |all| all.into_iter().map(describe).collect())
    });
    let lines: Vec<String> = lines
        .skip_while(|line| TOP.iter().any(|name| line.starts_with(name)))
        .take_while(|line| !BOTTOM.iter().any(|name| line.starts_with(name)))
        .filter(|line| !PLUMBING.iter().any(|name| line.contains(name)))
        .collect();
    let shown = lines.chunk_by(|a, b| a == b).take(MAX_LINES).map(|run| match run.len() {
        1 => format!("\n  {}", run[0]),
        count => format!("\n  {}, {count} times or more", run[0]),
    });
    iter::once("\nbacktrace:".to_owned()).chain(shown).collect()
}

impl Symbolizer {
    fn start() -> Option<Symbolizer> {
        let mut command = Command::new(llvm_bin_dir().join("llvm-symbolizer"));
        // The system's own debug information takes seconds to read.
        command.args(["--no-debuginfod", "--debug-file-directory=/dev/null", "--no-demangle"]);
        command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::null());
        let child = command.spawn().ok()?;
        let (questions, answers) = (child.stdin?, BufReader::new(child.stdout?));
        Some(Symbolizer { owner: process::id(), questions, answers })
    }

    /// The name and the source line of each function that was inlined there, innermost first.
    fn functions_at(&mut self, file: &str, offset: &str) -> Option<Vec<[String; 2]>> {
        let quote = ['"', '\''].into_iter().find(|quote| !file.contains(*quote))?;
        self.questions.write_all(format!("{quote}{file}{quote} {offset}\n").as_bytes()).ok()?;
        let lines = (&mut self.answers).split(b'\n').map_while(Result::ok);
        let lines = lines.take_while(|line| !line.is_empty());
        let lines: Vec<String> =
            lines.map(|it| String::from_utf8_lossy(&it).into_owned()).collect();
        Some(lines.as_chunks().0.to_vec()).filter(|functions| !functions.is_empty())
    }
}

/// Without Rust's hash, and without the far end of a C++ template.
fn readable(symbol: &str) -> String {
    const MAX_CHARACTERS: usize = 160;
    let name = rustc_demangle::try_demangle(symbol)
        .map_or_else(|_| demangle(symbol), |name| format!("{name:#}"));
    match name.char_indices().nth(MAX_CHARACTERS) {
        Some((end, _)) => format!("{}...", &name[..end]),
        None => name,
    }
}
