//! Code that runs on every way out of a scope, as a destructor does.
//!
//! As in clang, there is one copy for unwinding, and one that all jumps share.

use super::Emitter;
use super::scope::{Exit, Scope, ScopeKind};
use crate::llvm::Block;

impl Emitter {
    pub fn begin_cleanup(&mut self) {
        self.begin_scope(ScopeKind::Cleanup);
    }

    /// `code` is called once or twice, to build each copy.
    pub fn end_cleanup(&mut self, mut code: impl FnMut(&mut Emitter)) {
        let scope = self.end_scope();
        if scope.exits.is_empty() && scope.dispatch.block.is_none() {
            // Even code that nothing reaches is built.
            self.block();
        }
        self.run_on_every_way_out(scope, &mut code);
    }

    pub(super) fn run_on_every_way_out(
        &mut self,
        mut scope: Scope,
        code: &mut dyn FnMut(&mut Emitter),
    ) {
        if !scope.exits.is_empty() {
            self.run_on_exits(std::mem::take(&mut scope.exits), code);
        } else if self.is_open() {
            code(self);
        }
        if scope.dispatch.block.is_some() {
            let after = self.open.take();
            if self.uses_funclets {
                self.cleanup_funclet(&scope, code);
            } else {
                self.cleanup_and_unwind(scope, code);
            }
            self.open = after;
        }
    }

    /// Leads the open block and the `exits` through `code`, and then each on its own way.
    fn run_on_exits(&mut self, mut exits: Vec<(Block, Exit)>, code: &mut dyn FnMut(&mut Emitter)) {
        let after = self.new_label("cleanup.end");
        exits.extend(self.open.take().map(|block| (block, Exit::To(after))));
        let mut ways = Vec::new();
        for (_, exit) in &exits {
            if !ways.contains(exit) {
                ways.push(*exit);
            }
        }
        let shared = self.new_block("cleanup.run");
        self.enter(shared);
        let int = self.ctx.int_type(32);
        let number = |way: usize| int.const_int(way as u64, false);
        let chosen = (ways.len() > 1).then(|| self.push(int.new_phi()));
        for (block, exit) in exits {
            shared.new_br().insert(block, None);
            if let (Some(chosen), Some(way)) = (chosen, ways.iter().position(|way| *way == exit)) {
                chosen.add_phi_edge(number(way), block);
            }
        }
        code(self);
        if !self.is_open() {
            return;
        }
        let Some(chosen) = chosen else { return self.leave(ways[0]) };
        chosen.set_name("cleanup.way");
        let blocks: Vec<Block> = ways.iter().map(|_| self.new_block("cleanup.exit")).collect();
        let switch = self.push(chosen.new_switch(blocks[0]));
        for (way, (exit, block)) in ways.into_iter().zip(blocks).enumerate() {
            if way > 0 {
                switch.add_switch_case(number(way), block);
            }
            self.enter(block);
            // The way on from the open block, if there is one, is the last.
            if exit != Exit::To(after) {
                self.leave(exit);
            }
        }
    }
}
