use std::iter::successors;

use rustc_hash::{FxHashMap, FxHashSet};
use similar::{Algorithm, DiffOp, capture_diff_slices};

use super::NormalForm;
use crate::error::Blame;
use crate::ir_text::defined_function;
use crate::pass::Pass;
use crate::{IrWorld, Result};

const CONTEXT_LINES: usize = 3;

impl IrWorld {
    /// Runs a pass as [`run`](IrWorld::run) does, and gives the difference that it made to the
    /// module's [normal form](NormalForm), and to its target, for a snapshot. That is `no change`
    /// if there is none.
    ///
    /// ```
    /// # use ir_harness::prelude::*;
    /// # let world = &IrWorld::new();
    /// ir!(world, fn f(x: i32) -> i32 { let y = x * 8; y });
    /// assert!(world.diff("instcombine")?.contains("+  %y = shl i32 %x, 3"));
    /// assert_eq!(world.diff("instcombine")?.trim(), "no change");
    /// # Ok::<(), Error>(())
    /// ```
    #[track_caller]
    pub fn diff(&self, pass: impl Pass) -> Result<String> {
        self.check_usable().at_caller()?;
        let (mut before, old_target) = (self.normal_form(), self.target_lines());
        self.run(pass)?;
        let mut after = self.normal_form();
        for (old, new) in old_target.iter().zip(self.target_lines()).rev() {
            if *old != new {
                before.insert_str(0, old);
                after.insert_str(0, &new);
            }
        }
        Ok(difference(&before, &after))
    }

    /// The normal form leaves these out, and a diff has them only if they change.
    fn target_lines(&self) -> [String; 2] {
        [("datalayout", self.ir().data_layout()), ("triple", self.ir().triple())].map(
            |(key, value)| {
                if value.is_empty() { value } else { format!("target {key} = \"{value}\"\n") }
            },
        )
    }
}

/// A unified diff whose hunks are headed by their function, since line numbers would shift.
pub fn difference(before: &str, after: &str) -> String {
    let lines =
        marked_lines(&before.lines().collect::<Vec<_>>(), &after.lines().collect::<Vec<_>>());
    let (mut text, mut function, mut is_in_hunk) = (String::new(), None, false);
    for (index, &(mark, line)) in lines.iter().enumerate() {
        function = defined_function(line).or(function);
        let near =
            &lines[index.saturating_sub(CONTEXT_LINES)..lines.len().min(index + CONTEXT_LINES + 1)];
        let is_shown = near.iter().any(|(mark, _)| *mark != ' ');
        if is_shown && !is_in_hunk {
            text += &function.map_or("@@\n".to_owned(), |name| format!("@@ in {name}\n"));
        }
        if is_shown {
            text += format!("{mark}{line}").trim_end();
            text.push('\n');
        }
        is_in_hunk = is_shown;
        function = function.filter(|_| line != "}");
    }
    if text.is_empty() { "no change".to_owned() } else { text }
}

/// All the lines of both texts, each after `-`, `+` or a space.
fn marked_lines<'a>(old: &[&'a str], new: &[&'a str]) -> Vec<(char, &'a str)> {
    let (mut lines, mut done) = (Vec::new(), (0, 0));
    for (in_old, in_new) in common_lines(old, new) {
        lines.extend(old[done.0..in_old].iter().map(|line| ('-', *line)));
        lines.extend(new[done.1..in_new].iter().map(|line| ('+', *line)));
        lines.extend(old.get(in_old).map(|line| (' ', *line)));
        done = (in_old + 1, in_new + 1);
    }
    lines
}

/// Pairs of positions, and last the pair of ends. Myers's search is quadratic in the differences,
/// so it only fills the gaps between anchors.
///
/// `similar`'s own patience diff would not do: it pairs other lines in a quarter of real diffs,
/// which would change users' snapshots, and it is quadratic too.
fn common_lines(old: &[&str], new: &[&str]) -> Vec<(usize, usize)> {
    let (mut pairs, mut done) = (Vec::new(), (0, 0));
    for anchor in anchors(old, new).into_iter().chain([(old.len(), new.len())]) {
        let (old_gap, new_gap) = (&old[done.0..anchor.0], &new[done.1..anchor.1]);
        let ((in_old, old_lines), (in_new, new_lines)) =
            (shared(old_gap, new_gap), shared(new_gap, old_gap));
        let steps = capture_diff_slices(Algorithm::Myers, &old_lines, &new_lines);
        let runs = steps.iter().filter(|step| matches!(step, DiffOp::Equal { .. }));
        let found = runs.flat_map(|run| run.old_range().zip(run.new_range()));
        pairs.extend(found.map(|(old, new)| (done.0 + in_old[old], done.1 + in_new[new])));
        pairs.push(anchor);
        done = (anchor.0 + 1, anchor.1 + 1);
    }
    pairs
}

/// The lines that the other side has too, and their positions.
fn shared<'a>(lines: &[&'a str], others: &[&str]) -> (Vec<usize>, Vec<&'a str>) {
    let others: FxHashSet<&str> = others.iter().copied().collect();
    lines.iter().enumerate().filter(|(_, line)| others.contains(*line)).unzip()
}

/// The longest chain, in the order of both sides, of lines that each side has exactly once.
fn anchors(old: &[&str], new: &[&str]) -> Vec<(usize, usize)> {
    let mut places = FxHashMap::<&str, [Vec<usize>; 2]>::default();
    for (side, lines) in [old, new].into_iter().enumerate() {
        (0..).zip(lines).for_each(|(at, line)| places.entry(line).or_default()[side].push(at));
    }
    let unique = old.iter().filter_map(|line| match places[line].each_ref().map(Vec::as_slice) {
        [&[in_old], &[in_new]] => Some((in_old, in_new)),
        _ => None,
    });
    let unique: Vec<(usize, usize)> = unique.collect();

    // `ends[n]` is the pair that ends a chain of `n + 1` earliest on the new side.
    let (mut ends, mut previous) = (Vec::<usize>::new(), Vec::new());
    for (index, (_, in_new)) in unique.iter().enumerate() {
        let length = ends.partition_point(|end| unique[*end].1 < *in_new);
        previous.push(ends[..length].last().copied());
        ends.splice(length..ends.len().min(length + 1), [index]);
    }
    let mut chain: Vec<_> =
        successors(ends.last().copied(), |at| previous[*at]).map(|at| unique[at]).collect();
    chain.reverse();
    chain
}
