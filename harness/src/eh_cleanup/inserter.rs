use crate::llvm::eh::{CallSite, SourceLocation};
use crate::llvm::{Block, Func, Inst, Position, Val};

/// A place for new instructions, and the debug location that they get.
#[derive(Clone, Copy)]
pub struct Inserter {
    position: Position,
    location: Option<SourceLocation>,
}

impl Inserter {
    pub fn before(inst: Inst, location: Option<SourceLocation>) -> Inserter {
        let block = inst.block().expect("the instruction is in a block");
        Inserter { position: Position { block, before: Some(inst) }, location }
    }

    pub fn at_end(block: Block, location: Option<SourceLocation>) -> Inserter {
        Inserter { position: Position { block, before: None }, location }
    }

    pub fn push(self, inst: Inst) -> Inst {
        inst.insert(self.position.block, self.position.before);
        if let Some(location) = self.location {
            inst.set_source_location(location);
        }
        inst
    }

    /// A call that is marked as one that does not throw.
    pub fn call(self, callee: Func, arguments: &[Val], funclet: Option<Inst>) -> Val {
        let call = self.push(callee.new_call(callee.signature(), arguments, funclet));
        call.set_call_convention(callee.convention());
        CallSite::of(call).mark_as_hook_call();
        *call
    }
}
