//! Finds the guilty pass of a pipeline, and shows what it did.

use super::audit::Log;
use super::replay::{Replay, Replayer};
use super::subject::code;
use crate::check::difference;
use crate::error::first_lines;
use crate::ir_text::bodies;

/// One step of the pipeline, with the module's text on both sides of it.
pub struct Guilty {
    /// Absent where it could not be told, so that the texts are those of the whole pipeline.
    pub pass: Option<String>,
    pub before: String,
    pub after: String,
}

impl Guilty {
    /// For a pipeline in which no step can be singled out, or in which one pass made each change.
    pub fn whole(log: &Log, before: &str, after: &str) -> Guilty {
        Guilty { pass: log.only_changer(), before: before.to_owned(), after: after.to_owned() }
    }

    /// The steps from the one after `start`, up to `end`.
    pub fn between(replayer: &Replayer, start: u32, end: u32) -> Option<Guilty> {
        let stop =
            |steps| replayer.run(Replay { stop_after: Some(steps), ..Replay::default() }).ok();
        let after = stop(end)?;
        let before = if start == 0 { replayer.input().to_owned() } else { stop(start)?.text };
        Some(Guilty { pass: Some(after.log.last_pass), before, after: after.text })
    }

    /// `is_wrong_after` tries the pipeline up to a step. It must hold for the last one.
    pub fn search(
        replayer: &Replayer,
        log: &Log,
        mut is_wrong_after: impl FnMut(u32) -> bool,
    ) -> Option<Guilty> {
        // Several passes of a pipeline may have one name, as that is their class's.
        let is_plain = log.changers.len() == 1 && !replayer.has_several_passes();
        if is_plain || log.steps == 0 || !is_wrong_after(log.steps) {
            return None;
        }
        let (mut right, mut wrong) = (0, log.steps);
        while wrong - right > 1 {
            let middle = right.midpoint(wrong);
            if is_wrong_after(middle) { wrong = middle } else { right = middle }
        }
        Guilty::between(replayer, right, wrong)
    }

    pub fn diff(&self, function: Option<&str>) -> String {
        diff(&self.before, &self.after, function)
    }
}

/// Of one function, such as `@f`, unless that is the same on both sides. Empty if all is.
pub fn diff(before: &str, after: &str, function: Option<&str>) -> String {
    const MAX_LINES: usize = 100;
    let texts = function.map(|function| [before, after].map(|text| body(text, function)));
    let [before, after] =
        texts.filter(|[old, new]| old != new).unwrap_or([code(before), code(after)]);
    if before == after { String::new() } else { first_lines(&difference(before, after), MAX_LINES) }
}

/// With the comment that lists its attributes.
fn body<'a>(module: &'a str, function: &str) -> &'a str {
    let lines: Vec<&str> = module.split_inclusive('\n').collect();
    let Some(body) = bodies(&lines).into_iter().find(|it| it.name == function) else { return "" };
    let comment = body.lines.start.checked_sub(1).filter(|at| lines[*at].starts_with("; Function"));
    let offset = |line: usize| lines[..line].iter().map(|it| it.len()).sum();
    &module[offset(comment.unwrap_or(body.lines.start))..offset(body.lines.end)]
}
