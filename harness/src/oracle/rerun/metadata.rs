//! Compares metadata by what it says, and not by which node says it.
//!
//! A loop's node holds its source locations. So with debug information the inliner copies nodes
//! that it otherwise shares, and that renumbers the rest.

use rustc_hash::FxHashMap;

use crate::fnv;
use crate::ir_text::{definition, with_references};

/// How many references are followed. Nodes may form cycles.
const DEPTH: usize = 4;

/// A module's text with no numbered nodes, and a hash of its contents in each reference to one.
pub fn by_contents(text: &str) -> String {
    let nodes: Vec<(&str, &str)> = text.lines().filter_map(node).collect();
    let mut hashes = FxHashMap::default();
    for _ in 0..DEPTH {
        let hash = |body| fnv::extend(fnv::EMPTY, &with_hashes(body, &hashes)).to_string();
        hashes = nodes.iter().map(|(number, body)| (*number, hash(body))).collect();
    }
    let code = text.lines().filter(|line| node(line).is_none());
    code.map(|line| with_hashes(line, &hashes) + "\n").collect()
}

fn node(line: &str) -> Option<(&str, &str)> {
    definition(line).filter(|_| line.starts_with('!'))
}

fn with_hashes(line: &str, hashes: &FxHashMap<&str, String>) -> String {
    with_references(line, |reference| {
        reference.starts_with('!').then(|| hashes.get(reference).map_or("", String::as_str))
    })
}

#[cfg(test)]
mod tests {
    use super::by_contents;

    #[test]
    fn a_copy_of_a_node_is_no_difference_but_other_contents_are() {
        let loops = |second, hint| {
            by_contents(&format!(
                "br !llvm.loop !0\nbr !llvm.loop !{second}\n!0 = distinct !{{!0, !1}}\n\
                 !1 = !{{!\"a\"}}\n!2 = distinct !{{!2, !3}}\n!3 = !{{!\"{hint}\"}}\n"
            ))
        };
        assert_eq!(loops(0, "a"), loops(2, "a"));
        assert_ne!(loops(0, "a"), loops(2, "b"));
    }
}
