//! Walks over expressions, which share their parts and may be too deep to recurse on.

use rustc_hash::FxHashMap;

use super::query::Query;
use crate::llvm::analysis::{ExprKind, Node};

/// Gives each distinct node under `roots` a value, made from the values of its operands.
pub(super) fn fold<T: Copy>(
    roots: &[Node],
    mut combine: impl FnMut(Node, Vec<T>) -> T,
) -> FxHashMap<Node, T> {
    let mut values = FxHashMap::<Node, T>::default();
    let mut pending: Vec<Node> = roots.iter().rev().copied().collect();
    while let Some(&node) = pending.last() {
        if values.contains_key(&node) {
            pending.pop();
            continue;
        }
        let operands = node.operands();
        match operands.iter().map(|operand| values.get(operand).copied()).collect() {
            Some(operands) => drop(values.insert(node, combine(node, operands))),
            None => pending.extend(operands),
        }
    }
    values
}

/// The distinct nodes under `root`, operands first.
pub(super) fn parts(root: Node) -> Vec<Node> {
    let mut parts = Vec::new();
    fold(&[root], |node, _| parts.push(node));
    parts
}

/// Whether two nodes differ at most in the order of operands that commute.
///
/// LLVM cannot order values that look alike, such as two proxies or two loads, so to it `a + b`
/// and `b + a` may be different nodes.
pub(super) fn are_equal(left: Node, right: Node) -> bool {
    if left == right {
        return true;
    }
    if left.kind() != right.kind() || left.size() != right.size() {
        return false;
    }
    let mut classes = FxHashMap::default();
    let class_of = fold(&[left, right], |node, mut operands: Vec<usize>| {
        use ExprKind::*;
        if matches!(node.kind(), Add | Mul | UMax | SMax | UMin | SMin) {
            operands.sort_unstable();
        }
        let next = classes.len();
        *classes
            .entry((node.kind(), node.ty(), node.value(), node.in_loop(), operands))
            .or_insert(next)
    });
    class_of[&left] == class_of[&right]
}

impl Query<'_, '_> {
    /// Builds again, in this session, the expressions that it took over from before a proxy
    /// sequence grew. What was known of them still holds, as code at the end can only add facts.
    pub fn carry_expressions_over(&self) {
        let older = self.session.expressions.take();
        let rebuilt = fold(&older, |node, operands| self.rebuilt(node, &operands));
        self.session.expressions.replace(older.iter().map(|node| rebuilt[node]).collect());
    }

    fn rebuilt(&self, older: Node, operands: &[Node]) -> Node {
        use ExprKind::*;
        let (evolution, flags) = (self.evolution(), older.wrap_flags());
        match older.kind() {
            Constant | Unknown => self.node_of(older.value().expect("growth deletes no value")),
            VScale => evolution.vscale(older.ty()),
            kind @ (Truncate | ZeroExtend | SignExtend | PtrToInt) => {
                evolution.cast(kind, operands[0], older.ty()).expect("the cast was made before")
            }
            Add => evolution.sum(operands, flags),
            Mul => evolution.product(operands, flags),
            UDiv => evolution.quotient(operands[0], operands[1]),
            kind @ (UMax | SMax | UMin | SMin | SequentialUMin) => {
                evolution.extremum(kind, operands)
            }
            AddRec => {
                let same_loop = older
                    .in_loop()
                    .and_then(|known| self.session.loops().innermost(known.header()));
                evolution.recurrence(operands, same_loop.expect("growth keeps each loop"), flags)
            }
        }
    }
}
