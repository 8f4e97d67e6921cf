use super::session::Session;
use super::subject::{Edition, Subject};
use super::{Expr, Loop};
use crate::llvm::analysis::{Evolution, LoopNode, Node};
use crate::llvm::{Block, FromValue, Inst, Val, with_stack_for};
use crate::world::{AsValue, Handle, label};
use crate::{Error, IrWorld, Result};

/// One question to a session that is known to be current. It checks what a user passes in, and
/// wraps what goes back.
pub(super) struct Query<'s, 'w> {
    pub world: &'w IrWorld,
    pub session: &'s Session,
    subject: Subject<'w>,
}

impl<'s, 'w> Query<'s, 'w> {
    pub fn new(subject: Subject<'w>, session: &'s Session) -> Query<'s, 'w> {
        Query { world: subject.world, session, subject }
    }

    pub fn run<T>(&self, question: impl FnOnce(&Self) -> Result<T>) -> Result<T> {
        let culprit = || format!("an analysis of {}", label(*self.session.function));
        let contained = || self.world.contain(culprit, || question(self))?;
        match with_stack_for(self.session.weight(), contained) {
            Ok(answer) => answer,
            Err(error) => bail!("cannot reserve a stack for {}: {error}", culprit()),
        }
    }

    pub fn evolution(&self) -> Evolution {
        self.watch_tables_of_loops();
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
        self.evolution().of(value)
    }

    pub fn natural_loop(&self, node: LoopNode) -> Loop<'w> {
        Loop { edition: self.edition(), header: node.header() }
    }

    pub fn natural_loops(&self, nodes: Vec<LoopNode>) -> Vec<Loop<'w>> {
        nodes.into_iter().map(|node| self.natural_loop(node)).collect()
    }

    pub fn loop_node(&self, natural_loop: Loop) -> Result<LoopNode> {
        self.check_edition(natural_loop.edition)?;
        Ok(self.session.loops().innermost(natural_loop.header).expect("the CFG is unchanged"))
    }

    /// A value of the function, or a constant.
    pub fn value(&self, value: &dyn AsValue) -> Result<Val> {
        let value = value.value_in(self.world)?;
        if value.is_constant() {
            if value.is_global() && value.module() != self.session.function.module() {
                bail!("{} is not in this world's module", label(value));
            }
            self.note_constant(value);
        } else if value.function() != Some(self.session.function) {
            let place = value.function().map_or("no function".to_owned(), |other| label(*other));
            bail!(
                "{} is in {place}, and this analysis is of {}",
                label(value),
                label(*self.session.function)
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
        let mut blocks = self.session.in_layout_order(blocks, |block| *block);
        blocks.dedup();
        blocks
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
        if edition.subject != self.subject {
            let same_world = std::ptr::eq(edition.subject.world, self.world);
            bail!(
                "this expression or loop belongs to {}, and cannot be used with one of {}",
                if same_world { edition.subject.label() } else { "another world".to_owned() },
                self.subject.label()
            );
        }
        if edition.number == self.session.edition { Ok(()) } else { Err(self.stale()) }
    }
}
