use std::sync::{Mutex, PoisonError};

use rustc_hash::FxHashSet;

use super::IrWorld;
use crate::llvm::{Block, Inst, Mod, Val, with_deep_stack};

impl Drop for IrWorld {
    fn drop(&mut self) {
        if self.abandoned.get().is_none() {
            self.admit_used_sequence();
        }
        let Some(mut state) = self.state.take() else { return };
        if self.abandoned.get().is_some() {
            return self.keep_unfreed(state);
        }
        state.parts.free();
        state.owner.drop_builder();
        // The harness's own edits leave nothing detached, and no use across functions.
        if self.revision().is_none() {
            Detached::reachable_from(state.owner.raw_module(), state.slots.live_values()).free();
            state.owner.raw_module().inspect(|module| module.drop_instruction_operands());
        }
        // The fields of `State` do the rest: watches, then the module, then the context.
        with_deep_stack(|| drop(state));
    }
}

impl IrWorld {
    /// Never frees something that refers into an abandoned world.
    ///
    /// Its address is kept, so that a leak checker sees it as kept and not as lost.
    pub(crate) fn keep_unfreed<T>(&self, owner: T) {
        static KEPT: Mutex<Vec<usize>> = Mutex::new(Vec::new());
        KEPT.lock()
            .unwrap_or_else(PoisonError::into_inner)
            .push(Box::into_raw(Box::new(owner)) as usize);
    }
}

/// Instructions that are in no block and blocks that are in no function, which LLVM never frees.
#[derive(Default)]
struct Detached {
    instructions: Vec<Inst>,
    blocks: Vec<Block>,
    seen: FxHashSet<Val>,
    unexplored: Vec<Val>,
}

impl Detached {
    fn reachable_from(module: Option<Mod>, handled: Vec<Val>) -> Detached {
        let mut found = Detached::default();
        handled.into_iter().for_each(|value| found.meet(value));
        for global in module.iter().flat_map(|module| module.globals()) {
            found.explore(global);
            let Some(function) = global.as_func() else { continue };
            function.arguments().into_iter().for_each(|argument| found.explore(argument));
            function.blocks().for_each(|block| found.explore(*block));
        }
        while let Some(value) = found.unexplored.pop() {
            found.explore(value);
        }
        found
    }

    fn explore(&mut self, value: Val) {
        for user in value.users() {
            self.meet(user);
            // A constant expression may be all that links a global to a detached instruction.
            if user.is_constant() && !user.is_global() && self.seen.insert(user) {
                self.unexplored.push(user);
            }
        }
        if let Some(inst) = value.as_inst() {
            inst.operands().for_each(|operand| self.meet(operand));
        } else if let Some(block) = value.as_block() {
            block.instructions().for_each(|inst| self.explore(*inst));
        }
    }

    fn meet(&mut self, value: Val) {
        if let Some(inst) = value.as_inst() {
            match inst.block() {
                Some(block) => self.meet_block(block),
                None if self.seen.insert(value) => {
                    self.instructions.push(inst);
                    self.unexplored.push(value);
                }
                None => {}
            }
        } else if let Some(block) = value.as_block() {
            self.meet_block(block);
        }
    }

    fn meet_block(&mut self, block: Block) {
        if block.parent().is_none() && self.seen.insert(*block) {
            self.blocks.push(block);
            self.unexplored.push(*block);
        }
    }

    fn free(self) {
        let in_blocks = self.blocks.iter().flat_map(|block| block.instructions());
        let instructions: Vec<Inst> = in_blocks.chain(self.instructions.iter().copied()).collect();
        instructions.iter().for_each(|inst| inst.drop_operands());
        // The module is freed after these, so its instructions must let go of them first.
        for value in
            instructions.iter().map(|inst| **inst).chain(self.blocks.iter().map(|block| **block))
        {
            let users: Vec<Inst> = value.users().filter_map(Val::as_inst).collect();
            users.into_iter().for_each(Inst::drop_operands);
        }
        self.instructions.into_iter().for_each(Inst::delete);
        self.blocks.into_iter().for_each(Block::delete);
    }
}
