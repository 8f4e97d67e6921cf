use std::ops::Deref;

use super::flow::Flow;
use super::session::Session;
use super::subject::{Edition, Subject};
use super::tables::TableUse;
use super::trees::Trees;
use super::{Expr, Loop};
use crate::llvm::analysis::{Evolution, LoopNode, Node};
use crate::llvm::{Block, FromValue, Inst, Val, with_stack_for};
use crate::world::{AsValue, Handle, label};
use crate::{Error, IrWorld, Result};

/// One question about control flow that is known to be current. It checks what a user passes in,
/// and wraps what goes back.
pub(super) struct FlowQuery<'s, 'w> {
    pub world: &'w IrWorld,
    pub subject: Subject<'w>,
    pub flow: &'s Flow,
    pub trees: &'s Trees,
}

/// The same for a question to a session, which may be about values too.
pub(super) struct Query<'s, 'w> {
    pub session: &'s Session,
    of_flow: FlowQuery<'s, 'w>,
}

impl<'s, 'w> Deref for Query<'s, 'w> {
    type Target = FlowQuery<'s, 'w>;

    fn deref(&self) -> &FlowQuery<'s, 'w> {
        &self.of_flow
    }
}

impl<'s, 'w> Query<'s, 'w> {
    pub fn new(subject: Subject<'w>, session: &'s Session) -> Query<'s, 'w> {
        let (world, flow, trees) = (subject.world, &*session.flow, &*session.trees);
        Query { session, of_flow: FlowQuery { world, subject, flow, trees } }
    }

    /// Runs on a stack that is deep enough for any expression.
    pub fn run<T>(&self, question: impl FnOnce(&Self) -> Result<T>) -> Result<T> {
        match with_stack_for(self.session.weight(), || self.run_here(question)) {
            Ok(answer) => answer,
            Err(error) => bail!("cannot reserve a stack for {}: {error}", self.culprit()),
        }
    }

    pub fn run_here<T>(&self, question: impl FnOnce(&Self) -> Result<T>) -> Result<T> {
        self.world.contain(|| self.culprit(), || question(self))?
    }

    fn culprit(&self) -> String {
        format!("an analysis of {}", label(*self.session.function))
    }

    pub fn evolution(&self) -> Evolution {
        self.use_tables(TableUse::ForLoops);
        self.session.evolution()
    }

    pub fn expr(&self, node: Node) -> Expr<'w> {
        let mut expressions = self.session.expressions.borrow_mut();
        expressions.push(node);
        Expr { edition: self.edition(), index: expressions.len() - 1 }
    }

    pub fn exprs(&self, nodes: &[Node]) -> Vec<Expr<'w>> {
        nodes.iter().map(|node| self.expr(*node)).collect()
    }

    pub fn node(&self, expr: Expr) -> Result<Node> {
        self.check_edition(expr.edition)?;
        Ok(self.session.expressions.borrow()[expr.index])
    }

    /// The expression of an integer or a pointer that the function may use.
    pub fn node_of(&self, value: Val) -> Node {
        self.note_constant(value);
        self.session.dependence.borrow_mut().note_asked(value);
        self.evolution().of(value)
    }

    /// A value of the function, or a constant.
    pub fn value(&self, value: &dyn AsValue) -> Result<Val> {
        self.of_flow.value(value).inspect(|value| self.note_constant(*value))
    }

    pub fn stale(&self) -> Error {
        self.subject.stale()
    }

    fn note_constant(&self, value: Val) {
        if value.is_constant() && !value.is_plain_data() {
            self.session.evidence.add_constant(value);
        }
    }

    pub fn edition(&self) -> Edition<'w> {
        Edition { subject: self.subject, number: self.session.edition }
    }

    fn check_edition(&self, edition: Edition) -> Result {
        self.check_subject(edition)?;
        if edition.number == self.session.edition { Ok(()) } else { Err(self.stale()) }
    }
}

impl<'w> FlowQuery<'_, 'w> {
    pub fn natural_loop(&self, node: LoopNode) -> Loop<'w> {
        Loop {
            edition: Edition { subject: self.subject, number: self.flow.edition },
            header: node.header(),
        }
    }

    pub fn natural_loops(&self, nodes: Vec<LoopNode>) -> Vec<Loop<'w>> {
        nodes.into_iter().map(|node| self.natural_loop(node)).collect()
    }

    pub fn loop_node(&self, natural_loop: Loop) -> Result<LoopNode> {
        self.check_subject(natural_loop.edition)?;
        if natural_loop.edition.number != self.flow.edition {
            bail!(
                "this loop is stale: the control flow of {} has changed since it was obtained\n\
                 ask for it again, with `loops.containing(header)` for instance",
                self.subject.label()
            );
        }
        Ok(self.trees.loops().innermost(natural_loop.header).expect("the CFG is unchanged"))
    }

    /// A value of the function, or a constant.
    pub fn value(&self, value: &dyn AsValue) -> Result<Val> {
        let value = value.value_in(self.world)?;
        if value.is_constant() {
            if value.is_global() && value.module() != self.trees.function.module() {
                bail!("{} is not in this world's module", label(value));
            }
        } else if value.function() != Some(self.trees.function) {
            let place = value.function().map_or("no function".to_owned(), |other| label(*other));
            bail!(
                "{} is in {place}, and this analysis is of {}",
                label(value),
                label(*self.trees.function)
            );
        }
        Ok(value)
    }

    pub fn instruction(&self, instruction: &impl AsValue) -> Result<Inst> {
        self.value(instruction)?;
        self.world.instruction_of(instruction)
    }

    pub fn block(&self, block: &impl AsValue) -> Result<Block> {
        self.value(block)?;
        self.world.block_of(block)
    }

    /// A block, or an instruction with its block.
    pub fn place(&self, place: &dyn AsValue) -> Result<(Block, Option<Inst>)> {
        let value = self.value(place)?;
        let instruction = value.as_inst();
        match value.as_block().or_else(|| instruction?.block()) {
            Some(block) => Ok((block, instruction)),
            None => bail!("{} is neither a block nor an instruction", label(value)),
        }
    }

    /// Handles to blocks, each once, in the function's order.
    pub fn block_handles<T: FromValue<'w>>(&self, blocks: Vec<Block>) -> Vec<Handle<'w, T>> {
        self.ordered(blocks).into_iter().map(|block| self.world.watch(*block)).collect()
    }

    pub fn ordered(&self, blocks: Vec<Block>) -> Vec<Block> {
        let mut blocks = self.flow.in_layout_order(blocks, |block| *block);
        blocks.dedup();
        blocks
    }

    fn check_subject(&self, edition: Edition) -> Result {
        if edition.subject != self.subject {
            let same_world = std::ptr::eq(edition.subject.world, self.world);
            bail!(
                "this expression or loop belongs to {}, and cannot be used with one of {}",
                if same_world { edition.subject.label() } else { "another world".to_owned() },
                self.subject.label()
            );
        }
        Ok(())
    }
}
