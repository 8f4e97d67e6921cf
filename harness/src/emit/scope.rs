//! The scopes around the code being built, and jumps that leave them.

use super::Emitter;
use crate::llvm::{Block, Inst, Ty, Val};

pub(super) struct Scope {
    pub kind: ScopeKind,
    pub dispatch: Dispatch,
    /// Shared by all calls of which this is the innermost scope.
    pub landing_pad: Option<Block>,
    /// Blocks that leave through this scope's code. They get their branch when it is built.
    pub exits: Vec<(Block, Exit)>,
}

pub(super) enum ScopeKind {
    /// The body of a `try`, with the type of each handler; `None` catches all.
    Try(Vec<Option<Ty>>),
    /// Code runs on every way out. A handler of the Itanium ABI is one too, since it must be ended.
    Cleanup,
    /// A `catchpad`, which a jump must return from and an exception just leaves.
    CatchFunclet,
    /// An exception specification.
    Filter(Vec<Ty>),
    /// The code of a cleanup while it unwinds, which no second exception may leave.
    Terminate,
}

impl ScopeKind {
    pub fn dispatch_name(&self) -> &'static str {
        match self {
            ScopeKind::Try(_) => "catch.dispatch",
            ScopeKind::Cleanup | ScopeKind::CatchFunclet => "eh.cleanup",
            ScopeKind::Filter(_) => "filter.dispatch",
            ScopeKind::Terminate => "eh.terminate",
        }
    }
}

/// Where a scope looks at an exception. The block is made when something first unwinds to it.
#[derive(Default)]
pub(super) struct Dispatch {
    pub block: Option<Block>,
    /// The Itanium ABI passes the exception along each edge.
    pub arrivals: Vec<(Block, InFlight)>,
}

#[derive(Clone, Copy)]
pub(super) struct InFlight {
    pub exception: Val,
    pub selector: Val,
}

/// The end of a structured jump. The block is made when something first jumps to it.
pub(super) struct Label {
    block: Option<Block>,
    name: &'static str,
    /// How many scopes are around it.
    depth: usize,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) struct LabelId(usize);

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Exit {
    To(LabelId),
    Return,
}

impl Emitter {
    pub(super) fn begin_scope(&mut self, kind: ScopeKind) {
        let dispatch = Dispatch::default();
        self.scopes.push(Scope { kind, dispatch, landing_pad: None, exits: Vec::new() });
    }

    pub(super) fn end_scope(&mut self) -> Scope {
        self.scopes.pop().expect("a scope was begun")
    }

    pub(super) fn new_label(&mut self, name: &'static str) -> LabelId {
        self.labels.push(Label { block: None, name, depth: self.scopes.len() });
        LabelId(self.labels.len() - 1)
    }

    pub(super) fn block_at(&mut self, label: LabelId) -> Block {
        let function = self.function();
        let Label { block, name, .. } = &mut self.labels[label.0];
        *block.get_or_insert_with(|| function.append_block(name))
    }

    /// Goes on at the label. If nothing has jumped there, the open block just continues.
    pub(super) fn place(&mut self, label: LabelId) {
        if let Some(block) = self.labels[label.0].block {
            self.fall_to(label);
            self.enter(block);
        }
    }

    /// Jumps, unless the code before has.
    pub(super) fn fall_to(&mut self, label: LabelId) {
        if self.is_open() {
            self.leave(Exit::To(label));
        }
    }

    /// Returns, after the cleanups around. If there are none, the result is the `ret`.
    pub fn ret(&mut self, value: Option<Val>) -> Option<Inst> {
        if self.scope_with_exit_code(0).is_none() {
            return Some(self.push(self.ctx.new_ret(value)));
        }
        if let Some(value) = value {
            let result = self.result.unwrap_or_else(|| self.variable(value.ty(), "return.value"));
            self.result = Some(result);
            self.set(result, value);
        }
        self.leave(Exit::Return);
        None
    }

    pub(super) fn leave(&mut self, exit: Exit) {
        let depth = match exit {
            Exit::To(label) => self.labels[label.0].depth,
            Exit::Return => 0,
        };
        if let Some(index) = self.scope_with_exit_code(depth) {
            let block = self.block();
            self.scopes[index].exits.push((block, exit));
            self.open = None;
        } else if let Exit::To(label) = exit {
            let block = self.block_at(label);
            self.br(block);
        } else {
            let value = self.result.map(|result| self.get(result));
            self.push(self.ctx.new_ret(value));
        }
    }

    /// The innermost one, among those from `depth` inwards.
    fn scope_with_exit_code(&self, depth: usize) -> Option<usize> {
        let has_code =
            |scope: &Scope| matches!(scope.kind, ScopeKind::Cleanup | ScopeKind::CatchFunclet);
        Some(depth + self.scopes[depth..].iter().rposition(has_code)?)
    }
}
