use std::cell::OnceCell;
use std::mem::transmute;

use inkwell::basic_block::BasicBlock;
use inkwell::builder::Builder;
use inkwell::context::Context;
use inkwell::module::Module;
use inkwell::values::InstructionValue;

use super::context::DiagnosticLog;
use super::{Block, Ctx, Diagnostic, FromValue, Inst, Mod};
use crate::llvm::Owned;
use crate::llvm::ffi::{FromC, ToC};
use crate::llvm::sys::core::*;

/// A context with its module and inkwell builder, which borrow from it.
///
/// The fields drop in the order in which they are declared.
pub struct Owner {
    builder: OnceCell<Builder<'static>>,
    /// Takes the place of `first`, which stays because references to it may be out.
    second: OnceCell<Module<'static>>,
    first: OnceCell<Module<'static>>,
    context: Context,
    diagnostics: Box<DiagnosticLog>,
}

/// Where a builder inserts. The objects may have been deleted: compare them before using them.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Position {
    pub block: Block,
    /// `None` is the end of the block.
    pub before: Option<Inst>,
}

pointer_types! {
    struct Cursor;
}

c_api! { Cursor:
    fn block(self) -> Option<Block> = LLVMGetInsertBlock;
}

shim! { Cursor:
    fn next_instruction(self) -> Option<Inst>;
}

impl Owner {
    pub fn new() -> Owner {
        let owner = Owner {
            builder: OnceCell::new(),
            second: OnceCell::new(),
            first: OnceCell::new(),
            context: Context::create(),
            diagnostics: Box::default(),
        };
        // SAFETY: the log is boxed, and dropped after the context.
        unsafe { owner.ctx().log_diagnostics_to(&owner.diagnostics) };
        owner.ctx().respect_remark_filters();
        owner
    }

    pub fn context(&self) -> &Context {
        &self.context
    }

    pub fn ctx(&self) -> Ctx {
        // SAFETY: inkwell's context is never null.
        unsafe { Ctx::from_c(self.context.raw()) }
    }

    pub fn take_diagnostics(&self) -> Vec<Diagnostic> {
        self.diagnostics.take()
    }

    pub fn module(&self) -> Option<&Module<'_>> {
        let module = self.second.get().or(self.first.get())?;
        // SAFETY: `'static` stands for the context's lifetime, which the borrow of `self` is within.
        Some(unsafe { transmute::<&Module<'static>, &Module<'_>>(module) })
    }

    pub fn raw_module(&self) -> Option<Mod> {
        self.module().map(Mod::of)
    }

    pub fn replaced_module(&self) -> Option<Mod> {
        self.second.get().and(self.first.get()).map(Mod::of)
    }

    /// Makes a module of this context the current one, unless one has been replaced already.
    pub fn supply(&self, module: Module<'_>) -> bool {
        assert!(module.get_context() == self.context, "the module is of another context");
        let vacant = [&self.first, &self.second].into_iter().find(|cell| cell.get().is_none());
        // SAFETY: the module is dropped before its context.
        let module = unsafe { transmute::<Module<'_>, Module<'static>>(module) };
        vacant.is_some_and(|cell| cell.set(module).is_ok())
    }

    pub fn wrap(&self, module: Owned<Mod>) -> Module<'_> {
        assert_eq!(module.context(), self.ctx(), "the module is of another context");
        // SAFETY: the module has no other owner, and its context lives as long as `self`.
        unsafe { Module::new(module.release().to_c()) }
    }

    pub fn builder(&self) -> &Builder<'_> {
        // SAFETY: the builder is new, and is dropped before its context.
        self.builder
            .get_or_init(|| unsafe { Builder::new(LLVMCreateBuilderInContext(self.context.raw())) })
    }

    pub fn has_builder(&self) -> bool {
        self.builder.get().is_some()
    }

    pub fn builder_position(&self) -> Option<Position> {
        let cursor = self.cursor();
        Some(Position { block: cursor.block()?, before: cursor.next_instruction() })
    }

    /// Through inkwell, which keeps its own record of whether the builder has a position.
    pub fn move_builder(&self, position: Option<Position>) {
        let Some(Position { block, before }) = position else {
            return self.builder().clear_insertion_position();
        };
        let block = BasicBlock::from_value(*block).expect("it is a block");
        match before.and_then(|inst| InstructionValue::from_value(*inst)) {
            Some(before) => self.builder().position_at(block, &before),
            None => self.builder().position_at_end(block),
        }
    }

    pub fn drop_builder(&mut self) {
        self.builder.take();
    }

    fn cursor(&self) -> Cursor {
        // SAFETY: inkwell's builder is never null.
        unsafe { Cursor::from_c(self.builder().as_mut_ptr()) }
    }
}
