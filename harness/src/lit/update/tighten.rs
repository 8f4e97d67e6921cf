//! FileCheck matches parts of lines, and skips what lies between two blocks. So the usual checks
//! also accept a module that still has the flag, the metadata or the dead block that a pass removed.

use std::collections::{HashMap, HashSet};

use super::module::Entity;
use super::pattern::{Pattern, Piece};

/// Anchors each pattern that is a part of a line that the passes have removed.
pub fn anchor_shortened(patterns: &mut [Pattern], earlier: &[Pattern]) {
    let outline = |pattern: &Pattern| pattern.text(&mut |_| String::new());
    let outlines =
        |lines: &[Pattern]| Vec::from_iter(lines.iter().filter(|it| it.is_whole).map(outline));
    let (new, old) = (outlines(patterns), outlines(earlier));
    let mut losses = HashMap::<&str, isize>::new();
    for (lines, count) in [(&old, 1), (&new, -1)] {
        lines.iter().for_each(|line| *losses.entry(line.trim_start()).or_default() += count);
    }
    losses.retain(|_, count| *count > 0);
    let (mut at_start, mut at_end) = (HashSet::new(), HashSet::new());
    for line in HashSet::<&String>::from_iter(&new) {
        for rest in losses.keys().filter_map(|lost| lost.split_once(line.trim_start())) {
            match rest {
                ("", "") => {}
                (_, "") => _ = at_start.insert(line),
                _ => _ = at_end.insert(line),
            }
        }
    }
    for pattern in patterns {
        let outline = outline(pattern);
        anchor(pattern, [&at_start, &at_end].map(|lines| lines.contains(&outline)));
    }
}

pub fn anchor_all(patterns: &mut [Pattern]) {
    patterns.iter_mut().for_each(|pattern| anchor(pattern, [true, true]));
}

fn anchor(pattern: &mut Pattern, [at_start, at_end]: [bool; 2]) {
    if pattern.is_whole {
        pattern.pieces.splice(..0, at_start.then_some(Piece::Regex("^")));
        pattern.pieces.extend(at_end.then_some(Piece::Regex("$")));
    }
}

/// The loss of any other block shows in the branch to it.
pub fn unreachable_blocks(function: &Entity) -> usize {
    function.body.iter().filter(|line| line.ends_with("; No predecessors!")).count()
}

/// Leaves no room for another block, between two or after the last.
pub fn close_gaps(patterns: Vec<Pattern>) -> Vec<Pattern> {
    let (mut closed, mut is_in_body) = (Vec::new(), false);
    for mut pattern in patterns {
        if is_in_body && pattern.suffix.is_empty() {
            closed.push(Pattern::fixed("-EMPTY", "", &[]));
            (pattern.suffix, pattern.indent) = ("-NEXT", "  ");
        }
        is_in_body |= pattern.suffix == "-LABEL";
        closed.push(pattern);
    }
    closed.push(Pattern::fixed("-NEXT", "  ", &[Piece::Regex("^"), Piece::Text("}")]));
    closed
}
