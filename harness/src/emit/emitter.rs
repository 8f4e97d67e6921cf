use super::scope::{Dispatch, Label, Scope};
use super::variable::{Resolved, Variable, Variables};
use crate::llvm::{Block, Ctx, Func, Inst, Mod, Ty, Val};

/// Appends code to one function.
pub(crate) struct Emitter {
    pub(super) ctx: Ctx,
    pub(super) module: Mod,
    function: Func,
    /// Absent after a terminator.
    pub(super) open: Option<Block>,
    /// What the code goes in front of, if not at the end of its block. It then has no branch.
    pub(super) before: Option<Inst>,
    variables: Variables,
    /// Innermost last.
    pub(super) scopes: Vec<Scope>,
    pub(super) labels: Vec<Label>,
    /// Holds a returned value while cleanups run.
    pub(super) result: Option<Variable>,
    /// Where an exception goes that no scope takes.
    pub(super) resume: Dispatch,
    pub(super) uses_funclets: bool,
    /// The pad of the funclet that the code is in.
    pub(super) funclet: Option<Inst>,
}

impl Emitter {
    /// Starts the body of a function that has none.
    pub fn new(function: Func) -> Emitter {
        Emitter::continuing(function.append_block("entry"))
    }

    /// Goes on at the end of a block.
    pub fn continuing(block: Block) -> Emitter {
        let function = block.parent().expect("the block is in a function");
        Emitter {
            ctx: function.context(),
            module: function.module().expect("the function is in a module"),
            function,
            open: Some(block),
            before: None,
            variables: Variables::default(),
            scopes: Vec::new(),
            labels: Vec::new(),
            result: None,
            resume: Dispatch::default(),
            uses_funclets: false,
            funclet: None,
        }
    }

    pub fn function(&self) -> Func {
        self.function
    }

    /// Whether the last block still lacks its terminator.
    pub fn is_open(&self) -> bool {
        self.open.is_some()
    }

    /// The block that the next instruction goes into.
    pub fn block(&mut self) -> Block {
        match self.open {
            Some(block) => block,
            None => *self.open.insert(self.function.append_block("dead.code")),
        }
    }

    pub fn new_block(&self, name: &str) -> Block {
        self.function.append_block(name)
    }

    /// Goes on in `block`, which becomes the function's last if it is empty. Adds no branch.
    pub fn enter(&mut self, block: Block) {
        if block.first().is_none() {
            block.move_to_end();
        }
        self.open = Some(block);
    }

    /// Appends a new instruction.
    pub fn push(&mut self, inst: Inst) -> Inst {
        inst.insert(self.block(), self.before);
        if inst.is_terminator() {
            self.open = None;
        }
        inst
    }

    pub fn br(&mut self, to: Block) -> Inst {
        self.push(to.new_br())
    }

    pub fn unreachable(&mut self) -> Inst {
        self.push(self.ctx.new_unreachable())
    }

    /// A stack slot, allocated on entry to the function.
    pub(super) fn entry_slot(&self, ty: Ty) -> Val {
        let entry = self.function.entry().expect("the function has a body");
        let slot = self.module.new_alloca(ty, None);
        slot.insert(entry, entry.first());
        *slot
    }

    /// A mutable variable, which is `poison` until it is set. Its phis get the name.
    pub fn variable(&mut self, ty: Ty, name: &'static str) -> Variable {
        self.variables.add(ty, name)
    }

    pub fn get(&mut self, variable: Variable) -> Val {
        let block = self.block();
        self.variables.get(block, variable)
    }

    pub fn set(&mut self, variable: Variable, value: Val) {
        let block = self.block();
        self.variables.set(block, variable, value);
    }

    /// Completes the phis, once every edge exists. An open block is left open.
    pub fn finish(mut self) -> Resolved {
        assert!(self.scopes.is_empty(), "a scope was begun and not ended");
        self.emit_resume();
        self.variables.resolve()
    }
}
