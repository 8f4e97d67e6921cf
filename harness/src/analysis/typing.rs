//! The rules for operands, which LLVM states only in assertions.

use super::query::Query;
use super::structure::parts;
use crate::llvm::analysis::{LoopNode, Node};
use crate::{Error, Result};

impl Query<'_, '_> {
    pub fn check_integer(&self, verb: &str, node: Node) -> Result {
        if !node.ty().is_int() {
            bail!(
                "cannot {verb} {}, which is a pointer\nuse `ptr_to_int` or `pointer_offset` first",
                self.describe(node)
            );
        }
        Ok(())
    }

    pub fn check_pointer(&self, node: Node) -> Result {
        if !node.ty().is_ptr() {
            bail!("{} is not a pointer", self.describe(node));
        }
        Ok(())
    }

    pub fn check_integers(&self, verb: &str, left: Node, right: Node) -> Result {
        self.check_integer(verb, left)?;
        self.check_integer(verb, right)?;
        self.check_addable(verb, left, right)
    }

    /// A pointer counts as an integer of its index type.
    pub fn check_addable(&self, verb: &str, left: Node, right: Node) -> Result {
        let evolution = self.evolution();
        if evolution.index_type(left.ty()) != evolution.index_type(right.ty()) {
            let rule = "their widths differ\nuse `zext`, `sext` or `trunc` on one";
            return Err(self.mismatch(verb, left, right, rule));
        }
        self.check_loops_nest(left, right)
    }

    pub fn check_comparable(&self, left: Node, right: Node) -> Result {
        if left.ty() != right.ty() {
            let rule = "their types differ\nuse `zext`, `sext`, `trunc` or `ptr_to_int` on one";
            return Err(self.mismatch("compare", left, right, rule));
        }
        self.check_loops_nest(left, right)
    }

    /// LLVM orders the recurrences of an expression by which loop's header dominates the other's.
    pub fn check_loops_nest(&self, left: Node, right: Node) -> Result {
        // A chain of operations then costs only the size of what each one adds.
        let (small, large) = if left.size() < right.size() { (left, right) } else { (right, left) };
        let Some(first) = self.last_loop(small) else { return Ok(()) };
        match self.last_loop(large) {
            Some(second) if !self.precedes(first, second) && !self.precedes(second, first) => {
                let rule = "their loops are on different paths, so no place has both values";
                Err(self.mismatch("combine", left, right, rule))
            }
            _ => Ok(()),
        }
    }

    pub fn mismatch(&self, verb: &str, left: Node, right: Node, rule: &str) -> Error {
        let (left, right) = (self.describe(left), self.describe(right));
        Error::new(format!("cannot {verb} {left} and {right}: {rule}"))
    }

    /// The loop of an expression that all its other loops precede.
    fn last_loop(&self, node: Node) -> Option<LoopNode> {
        if node.size() == 1 {
            return None;
        }
        let loops = parts(node).into_iter().filter_map(Node::in_loop);
        loops.reduce(|last, next| if self.precedes(last, next) { next } else { last })
    }

    fn precedes(&self, first: LoopNode, second: LoopNode) -> bool {
        self.session.dominators().dominates(first.header(), second.header())
    }
}
