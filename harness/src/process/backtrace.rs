//! Gives names to the frames of a crash, in another process than the one that crashed.

use std::env;
use std::process::{Command, Stdio};

use crate::llvm_bin_dir;

const MAX_LINES: usize = 24;

/// Lines for a message, or nothing. `frames` has an offset and a file on each line.
pub fn symbolized(frames: &str) -> String {
    let program = env::current_exe().unwrap_or_default().display().to_string();
    let frames: Vec<(&str, Option<&str>)> = (frames.lines())
        .map(|line| match line.split_once(' ') {
            Some((offset, "")) => (offset, Some(&*program)),
            Some((offset, file)) => (offset, Some(file)),
            None => (line, None),
        })
        .collect();
    if frames.is_empty() {
        return String::new();
    }
    let questions =
        frames.iter().filter_map(|(offset, file)| Some(format!("\"{}\" {offset}", (*file)?)));
    let answers = Command::new(llvm_bin_dir().join("llvm-symbolizer"))
        .args(["--no-debuginfod", "--relativenames"])
        .args(questions)
        .stdin(Stdio::null())
        .output();
    let answers = answers.map(|it| String::from_utf8_lossy(&it.stdout).into_owned());
    let mut answers = answers.as_deref().unwrap_or_default().split("\n\n");

    let mut lines: Vec<String> = Vec::new();
    for (offset, file) in &frames {
        let Some(file) = file else {
            lines.push(format!("{offset}, in code that no file holds"));
            continue;
        };
        let place = format!("{}+{offset}", file.rsplit('/').next().unwrap_or(file));
        // A name and a source line, for each function that was inlined there.
        let answer: Vec<&str> = answers.next().unwrap_or_default().lines().collect();
        if answer.len() < 2 {
            lines.push(place.clone());
        }
        lines.extend(answer.chunks_exact(2).map(|pair| match (pair[0], pair[1]) {
            ("??", _) => place.clone(),
            (name, source) if source.ends_with(":0:0") => format!("{} ({place})", short(name)),
            (name, source) => format!("{} at {source}", short(name)),
        }));
    }
    let shown = lines.chunk_by(|a, b| a == b).take(MAX_LINES).map(|run| match run.len() {
        1 => format!("\n  {}", run[0]),
        count => format!("\n  {}, {count} times or more", run[0]),
    });
    format!("\nbacktrace:{}", shown.collect::<String>())
}

/// Without Rust's hash, and without the far end of a C++ template.
fn short(name: &str) -> String {
    const MAX_CHARACTERS: usize = 160;
    let name = name.rsplit_once("::h").filter(|(_, hash)| hash.len() == 16).map_or(name, |it| it.0);
    match name.char_indices().nth(MAX_CHARACTERS) {
        Some((end, _)) => format!("{}...", &name[..end]),
        None => name.to_owned(),
    }
}
