use std::fmt::Write;

use rustc_hash::{FxHashMap, FxHashSet};

use super::normal;
use crate::error::Blame;
use crate::ir_text::{code_of, label_of};
use crate::llvm::{Block, Func};
use crate::world::AsFunction;
use crate::{IrWorld, Result};

impl IrWorld {
    /// A function's control-flow graph, for a snapshot: a line for each block, with its terminator
    /// and its successors in order. Blocks are named as in the [normal form](super::NormalForm).
    ///
    /// ```
    /// # use ir_harness::prelude::*;
    /// # let world = &IrWorld::new();
    /// let f = ir!(world, fn f(again: i1) {
    ///     'entry: { br('body); }
    ///     'body: { br(again, 'body, 'exit); }
    ///     'exit: { ret(); }
    /// });
    /// assert!(world.cfg(f)?.contains("%body: br -> %body, %exit"));
    /// # Ok::<(), Error>(())
    /// ```
    #[track_caller]
    pub fn cfg(&self, function: impl AsFunction) -> Result<String> {
        let function = self.definition_of(&function).at_caller()?;
        let text = normal::of_function(function);
        let is_entry_unnamed = function.entry().is_some_and(|entry| entry.name().is_empty());
        let labels = is_entry_unnamed.then_some(normal::UNNAMED_ENTRY).into_iter();
        let labels = labels.chain(text.lines().filter_map(label_of));
        let names: FxHashMap<Block, String> =
            function.blocks().zip(labels.map(|label| format!("%{label}"))).collect();
        let name = |block| names.get(&block).map_or("<outside the function>", String::as_str);

        let line = |block: Block| {
            let end =
                block.terminator().map_or("<no terminator>".to_owned(), |end| end.opcode_name());
            let successors: Vec<&str> = block.successors().map(name).collect();
            let arrow = if successors.is_empty() { "" } else { " -> " };
            format!("{}: {end}{arrow}{}\n", name(block), successors.join(", "))
        };
        Ok(function.blocks().map(line).collect())
    }
}

/// The graph in Graphviz's language, with the path through the blocks at those positions in red.
pub(crate) fn graphviz(function: Func, marked_path: &[usize]) -> String {
    const MARK: &str = " color=red penwidth=2";
    let marked_blocks: FxHashSet<usize> = marked_path.iter().copied().collect();
    let marked_edges: FxHashSet<&[usize]> = marked_path.windows(2).collect();
    let positions: FxHashMap<Block, usize> = function.blocks().zip(0..).collect();
    let text = function.to_string();
    let body = text.split_once(" {\n").map_or("", |(_, body)| body.trim_end_matches('}'));

    let mut graph = format!("digraph {{\n  label=\"@{}\"\n", escaped(&function.name()));
    graph += "  node [shape=box fontname=monospace]\n";
    for (from, (block, text)) in function.blocks().zip(body.split("\n\n")).enumerate() {
        let label: String = text.lines().map(|line| escaped(code_of(line)) + "\\l").collect();
        let mark = if marked_blocks.contains(&from) { MARK } else { "" };
        let _ = writeln!(graph, "  {from} [label=\"{label}\"{mark}]");
        for successor in block.successors() {
            let Some(&to) = positions.get(&successor) else { continue };
            let unwinds =
                successor.first().is_some_and(|first| first.opcode_name().ends_with("pad"));
            let style = if unwinds { "dashed" } else { "solid" };
            let mark = if marked_edges.contains(&[from, to][..]) { MARK } else { "" };
            let _ = writeln!(graph, "  {from} -> {to} [style={style}{mark}]");
        }
    }
    graph + "}\n"
}

/// Graphviz reads backslashes and HTML entities even inside quotes.
fn escaped(text: &str) -> String {
    text.replace('\\', "\\\\").replace('"', "\\\"").replace('&', "&amp;").replace('\n', "\\n")
}
