//! Names, variables and structured code.

use super::exact::THROWABLE;
use super::interpreter::{Binding, Interpreter, mismatch};
use super::{Expr, Flags, Handler, List, Modifier, Slot, Stmt};
use crate::Result;
use crate::emit::{Emitter, Loop};
use crate::llvm::{Block, Val};

impl Interpreter<'_> {
    pub fn statements(&mut self, e: &mut Emitter, mut statements: List<Stmt>) -> Result {
        while let [statement, rest @ ..] = statements {
            self.statement(e, statement)?;
            statements = rest;
        }
        Ok(())
    }

    fn statement(&mut self, e: &mut Emitter, statement: &'static Stmt) -> Result {
        match statement {
            Stmt::Do(expr) => _ = self.evaluate(e, expr, None)?,
            Stmt::Let(slot, expr) => {
                let value =
                    self.evaluate(e, expr, None)?.expect("the macro has seen that it has one");
                self.name_result(expr, value, *slot, "");
                self.bind(*slot, Binding::Value(value));
            }
            Stmt::LetMut(slot, expr) => self.declare_variable(e, *slot, expr)?,
            Stmt::Assign(slot, expr) => match self.bindings[*slot] {
                Binding::Variable(variable, first) => {
                    let value = self.operand_of(e, expr, first.ty())?;
                    self.name_result(expr, value, *slot, ".next");
                    e.set(variable, value);
                    if !self.is_copy {
                        self.fields[*slot] = Some(value);
                    }
                }
                _ => self.declare_variable(e, *slot, expr)?,
            },
            Stmt::Flags(flags, body) => {
                let flags = flags.iter().fold(Flags::NONE, |all, flag| all | *flag);
                let outer = std::mem::replace(&mut self.default_flags, flags);
                self.statements(e, body)?;
                self.default_flags = outer;
            }
            Stmt::Tbaa(body) => {
                let outer = std::mem::replace(&mut self.tags_accesses, true);
                self.statements(e, body)?;
                self.tags_accesses = outer;
            }
            Stmt::If(condition, then, otherwise, modifiers) => {
                let (condition, block) = (self.condition(e, condition)?, e.block());
                let branch = e.begin_if(condition, otherwise.is_some());
                self.annotate_branches(&[block], modifiers)?;
                self.statements(e, then)?;
                if let Some(otherwise) = otherwise {
                    e.begin_else(branch);
                    self.statements(e, otherwise)?;
                }
                e.end_if(branch);
            }
            Stmt::Loop(label, condition, body, hints) => {
                let this = e.begin_loop();
                if let Some(condition) = condition {
                    let condition = self.condition(e, condition)?;
                    e.leave_unless(this, condition);
                }
                self.loop_body(e, *label, this, body, hints)?;
            }
            Stmt::For(label, counter, range, body, hints) => {
                let this = self.begin_for(e, *counter, range)?;
                self.loop_body(e, *label, this, body, hints)?;
            }
            Stmt::Break(label) => e.break_loop(self.loop_at(*label)),
            Stmt::Continue(label) => e.continue_loop(self.loop_at(*label)),
            Stmt::Try(body, handlers) => self.try_catch(e, body, handlers)?,
            Stmt::Cleanup(body, cleanup) => {
                e.begin_cleanup();
                self.statements(e, body)?;
                let (mut outcome, was_copy) = (Ok(()), self.is_copy);
                e.end_cleanup(|e| {
                    if outcome.is_ok() {
                        let depth = e.scopes.len();
                        outcome = self.statements(e, cleanup);
                        // A failure leaves its scopes open.
                        e.scopes.truncate(depth);
                        self.is_copy = true;
                    }
                });
                self.is_copy = was_copy;
                outcome?;
            }
            Stmt::Blocks(blocks) => self.blocks(e, blocks)?,
        }
        Ok(())
    }

    /// Names an instruction that `expr` has made, and leaves any other value as it is.
    fn name_result(&self, expr: &Expr, value: Val, slot: Slot, suffix: &str) {
        let name = self.script.names[slot];
        match expr {
            Expr::Typed(inner, _) => self.name_result(inner, value, slot, suffix),
            Expr::Op(..) | Expr::Record(..)
                if !name.is_empty() && !value.is_constant() && !value.ty().is_void() =>
            {
                value.set_name_with_suffix(name, suffix);
            }
            _ => {}
        }
    }

    fn declare_variable(&mut self, e: &mut Emitter, slot: Slot, expr: &'static Expr) -> Result {
        let value = self.operand(e, expr, None)?;
        self.name_result(expr, value, slot, ".first");
        let variable = e.variable(value.ty(), self.script.names[slot]);
        e.set(variable, value);
        self.bind(slot, Binding::Variable(variable, value));
        Ok(())
    }

    pub fn condition(&mut self, e: &mut Emitter, expr: &'static Expr) -> Result<Val> {
        self.operand_of(e, expr, self.ctx.int_type(1))
    }

    fn begin_for(
        &mut self,
        e: &mut Emitter,
        counter: Slot,
        [start, limit, step]: &'static [Expr; 3],
    ) -> Result<Loop> {
        let (start, limit) = self.pair(e, start, limit, Some(self.ctx.int_type(64)))?;
        if !start.ty().is_int() {
            return Err(mismatch(start, "an integer"));
        }
        let step = self.operand_of(e, step, start.ty())?;
        if step == step.ty().zero() {
            bail!("a loop with a step of 0 never ends");
        }
        let (this, value) = e.begin_for(self.script.names[counter], start, limit, step);
        self.bind(counter, Binding::Value(value));
        Ok(this)
    }

    fn loop_body(
        &mut self,
        e: &mut Emitter,
        label: Slot,
        this: Loop,
        body: List<Stmt>,
        hints: &[Modifier],
    ) -> Result {
        if !self.script.names[label].is_empty() {
            this.header.set_name(self.script.names[label]);
        }
        self.bind(label, Binding::Loop(this));
        let entries = if hints.is_empty() { Vec::new() } else { this.header.incoming_edges() };
        self.statements(e, body)?;
        e.end_loop(this);
        if hints.is_empty() {
            return Ok(());
        }
        let mut latches = this.header.incoming_edges();
        latches.retain(|block| !entries.contains(block));
        self.annotate_branches(&latches, hints)
    }

    /// Gives the terminators of the blocks the same metadata.
    fn annotate_branches(&self, blocks: &[Block], modifiers: &[Modifier]) -> Result {
        for modifier in modifiers {
            let Modifier::Metadata(attachment) = modifier else {
                unreachable!("only a call has attributes")
            };
            let branches: Vec<Val> =
                blocks.iter().filter_map(|block| Some(*block.terminator()?)).collect();
            self.attach(&branches, attachment)?;
        }
        Ok(())
    }

    fn loop_at(&self, label: Slot) -> Loop {
        match self.bindings[label] {
            Binding::Loop(this) => this,
            _ => unreachable!("the macro has resolved the label"),
        }
    }

    fn try_catch(&mut self, e: &mut Emitter, body: List<Stmt>, handlers: List<Handler>) -> Result {
        let mut types = Vec::new();
        for (caught, _) in handlers {
            let ty = caught.as_ref().map(|(_, ty)| self.ty(ty)).transpose()?;
            if let Some(ty) = ty.filter(|ty| !THROWABLE.1(*ty)) {
                bail!("expected {}, and not `{ty}`", THROWABLE.0);
            }
            types.push(ty);
        }
        let mut this = e.begin_try(&types);
        self.statements(e, body)?;
        for (caught, code) in handlers {
            if let (Some(value), Some((slot, _))) = (e.begin_catch(&mut this), caught) {
                value.set_name(self.script.names[*slot]);
                self.bind(*slot, Binding::Value(value));
            }
            self.statements(e, code)?;
        }
        e.end_try(this);
        Ok(())
    }
}
