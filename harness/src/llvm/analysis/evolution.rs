use inkwell::IntPredicate;

use super::library::Facts;
use super::{DomTree, ExprKind, Library, LoopForest, LoopNode, Node};
use crate::llvm::sys::LLVMIntPredicate;
use crate::llvm::{Block, Func, Inst, Owned, Ty, Val};

pointer_types! {
    /// An `llvm::ScalarEvolution`.
    ///
    /// Its methods take its own nodes and loops, of types that fit, and check nothing. `None`
    /// stands for `SCEVCouldNotCompute`, which crashes LLVM as an operand.
    pub struct Evolution;
}

/// Which of its counts a loop is asked for.
#[derive(Clone, Copy)]
#[repr(u32)]
pub enum CountKind {
    Exact,
    ConstantMaximum,
    SymbolicMaximum,
}

plain_types!(CountKind);

shim! { Facts:
    fn evolution(self, function: Func, tree: DomTree, loops: LoopForest) -> Owned<Evolution>;
}

shim! { Evolution:
    /// What `print<scalar-evolution>` prints below its first line.
    pub fn report(self) -> String;
    /// Of an integer or a pointer.
    pub fn of(self, value: Val) -> Node;
    /// An integer type itself, or the one that is added to a pointer type.
    pub fn index_type(self, ty: Ty) -> Ty;
    pub fn vscale(self, ty: Ty) -> Node;
    /// Sign-extends or truncates the number.
    pub fn constant(self, ty: Ty, number: i64) -> Node;
    pub fn cast(self, kind: ExprKind, node: Node, ty: Ty) -> Option<Node>;
    pub fn sum(self, terms: &[Node], flags: u32) -> Node;
    pub fn product(self, factors: &[Node], flags: u32) -> Node;
    pub fn extremum(self, kind: ExprKind, candidates: &[Node]) -> Node;
    pub fn recurrence(self, terms: &[Node], in_loop: LoopNode, flags: u32) -> Node;
    pub fn difference(self, left: Node, right: Node) -> Option<Node>;
    pub fn quotient(self, left: Node, right: Node) -> Node;
    pub fn remainder(self, left: Node, right: Node) -> Node;
    pub fn pointer_base(self, pointer: Node) -> Node;
    pub fn pointer_offset(self, pointer: Node) -> Node;
    pub fn step(self, recurrence: Node) -> Node;
    pub fn at_iteration(self, recurrence: Node, iteration: Node) -> Option<Node>;
    pub fn at_scope(self, node: Node, scope: Option<LoopNode>) -> Option<Node>;
    pub fn with_guards(self, node: Node, of_loop: LoopNode) -> Node;
    pub fn is_invariant(self, node: Node, in_loop: LoopNode) -> bool;
    pub fn is_computable(self, node: Node, in_loop: LoopNode) -> bool;
    pub fn is_available_at_entry(self, node: Node, of_loop: LoopNode) -> bool;
    /// The constant at the low end of the node's range.
    pub fn least(self, node: Node, signed: bool) -> Node;
    pub fn greatest(self, node: Node, signed: bool) -> Node;
    fn is_known_by_code(self, predicate: u32, left: Node, right: Node, at: Option<Inst>) -> bool;
    pub fn backedge_count(self, of_loop: LoopNode, kind: CountKind) -> Option<Node>;
    pub fn exit_count(self, of_loop: LoopNode, exiting: Block, kind: CountKind) -> Option<Node>;
    pub fn trip_count(self, of_loop: LoopNode, backedges: Node) -> Node;
    pub fn trip_multiple(self, of_loop: LoopNode) -> u32;
    /// Of a load or a store.
    pub fn element_size(self, access: Inst) -> Node;
    /// The subscripts and then as many sizes, of an array with symbolic sizes. Empty on failure.
    pub fn parametric_shape(self, offset: Node, element_size: Node) -> Vec<Node>;
    /// The same for constant sizes, which LLVM finds from version 22.
    pub fn fixed_shape(self, offset: Node, element_size: Node) -> Vec<Node>;
    /// Empties each cache. The nodes live on.
    pub fn forget_answers(self);
    fn knows(self, value: Val) -> bool;
    fn forget_with_users(self, value: Val);
    fn retire_unknown(self, value: Val);
    fn delete(self);
}

freed_by_delete!(Evolution);

impl Evolution {
    /// Forgets the value's expression. As an unknown it gets a new node, since the expressions over
    /// the old one keep the wrap flags that its old range proved.
    pub fn forget(self, value: Val) {
        if value.ty().is_int() || value.ty().is_ptr() {
            if self.knows(value) {
                self.forget_with_users(value);
            }
            self.retire_unknown(value);
        }
    }

    pub fn is_known(
        self,
        predicate: IntPredicate,
        left: Node,
        right: Node,
        at: Option<Inst>,
    ) -> bool {
        self.is_known_by_code(Into::<LLVMIntPredicate>::into(predicate) as u32, left, right, at)
    }
}

impl Library {
    pub fn evolution(&self, function: Func, tree: DomTree, loops: LoopForest) -> Owned<Evolution> {
        self.facts.evolution(function, tree, loops)
    }
}
