//! Exceptions with funclets, as clang lowers them for MSVC. A scope's dispatch block is its pad.

use super::Emitter;
use super::call::Effect;
use super::exception::{Caught, Handlers, external_constant, mangled};
use super::scope::{Scope, ScopeKind};
use crate::llvm::{Block, Inst, Ty, Val};

/// The bit of a handler's adjectives that marks `catch (...)`.
const CATCHES_ALL: u64 = 64;

impl Emitter {
    /// Where an exception goes from here, unless to the caller.
    pub(super) fn funclet_pad(&mut self) -> Option<Block> {
        let function = self.function();
        let mut scopes = self.scopes.iter_mut();
        let scope = scopes.rfind(|scope| !matches!(scope.kind, ScopeKind::CatchFunclet))?;
        let name = scope.kind.dispatch_name();
        Some(*scope.dispatch.block.get_or_insert_with(|| function.append_block(name)))
    }

    fn enter_pad_of(&mut self, scope: &Scope) {
        self.need_personality();
        self.enter(scope.dispatch.block.unwrap_or_else(|| self.new_block("catch.dispatch")));
    }

    pub(super) fn catch_switch(&mut self, scope: &Scope, handlers: usize) -> Handlers {
        self.enter_pad_of(scope);
        let (parent, onwards) = (self.funclet, self.funclet_pad());
        let switch = self.push(self.ctx.new_catch_switch(parent, onwards));
        let blocks: Vec<Block> = (0..handlers).map(|_| self.new_block("catch")).collect();
        blocks.iter().for_each(|block| switch.add_catch_handler(*block));
        Handlers { blocks, caught: Caught::Funclet { switch, parent } }
    }

    pub(super) fn begin_catch_funclet(&mut self, switch: Inst, ty: Option<Ty>) -> Option<Val> {
        let (null, int) = (self.ctx.ptr_type(0).zero(), self.ctx.int_type(32));
        let arguments = match ty {
            Some(ty) => [self.msvc_symbol("??_R0", ty, "@8"), int.zero(), self.entry_slot(ty)],
            None => [null, int.const_int(CATCHES_ALL, false), null],
        };
        self.funclet = Some(self.push(switch.new_catch_pad(&arguments)));
        self.begin_scope(ScopeKind::CatchFunclet);
        ty.map(|ty| *self.push(self.module.new_load(ty, arguments[2])))
    }

    pub(super) fn end_catch_funclet(&mut self, parent: Option<Inst>) {
        let pad = std::mem::replace(&mut self.funclet, parent).expect("a handler was begun");
        let scope = self.end_scope();
        self.run_on_every_way_out(scope, &mut |this| {
            let outside = this.new_block("catch.end");
            this.push(pad.new_catch_ret(outside));
            this.enter(outside);
        });
    }

    pub(super) fn cleanup_funclet(&mut self, scope: &Scope, code: &mut dyn FnMut(&mut Emitter)) {
        self.enter_pad_of(scope);
        let pad = self.push(self.ctx.new_cleanup_pad(self.funclet));
        let parent = self.funclet.replace(pad);
        code(self);
        self.funclet = parent;
        if self.is_open() {
            let onwards = self.funclet_pad();
            self.push(pad.new_cleanup_ret(onwards));
        }
    }

    /// With no value, throws again.
    pub(super) fn throw_msvc(&mut self, value: Option<Val>) -> Val {
        let mut arguments = [self.ctx.ptr_type(0).zero(); 2];
        if let Some(value) = value {
            arguments = [self.entry_slot(value.ty()), self.msvc_symbol("_TI1", value.ty(), "")];
            self.push(self.module.new_store(value, arguments[0]));
        }
        self.call_runtime("_CxxThrowException", self.ctx.void_type(), &arguments, Effect::Throws)
    }

    fn msvc_symbol(&self, prefix: &str, ty: Ty, suffix: &str) -> Val {
        let code = mangled(ty).expect("the type can be thrown").msvc;
        external_constant(self.module, &[prefix, code, suffix].concat())
    }
}
