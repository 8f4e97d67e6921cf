//! Exceptions with landing pads, as clang lowers them for the Itanium C++ ABI.
//!
//! A pad passes the exception to the dispatch block of its innermost scope. That handles it or
//! passes it outwards, and at last to a `resume`.

use super::call::Effect;
use super::exception::{Caught, Handlers, external_constant, mangled};
use super::scope::{Dispatch, InFlight, Scope, ScopeKind};
use super::{Emitter, Predicate};
use crate::llvm::{Block, Inst, Ty, Val};

impl Emitter {
    /// The pad for a call in the innermost scope.
    pub(super) fn landing_pad(&mut self) -> Block {
        let innermost = self.scopes.len() - 1;
        if let Some(pad) = self.scopes[innermost].landing_pad {
            return pad;
        }
        self.need_personality();
        let pad = self.new_block("lpad");
        self.scopes[innermost].landing_pad = Some(pad);
        let caller = self.open.replace(pad);
        let landed = self.push(self.pair_type().new_landing_pad());
        self.add_clauses(landed);
        let exception = *self.push(landed.new_extract_value(&[0]));
        let selector = *self.push(landed.new_extract_value(&[1]));
        self.unwind(InFlight { exception, selector });
        self.open = caller;
        pad
    }

    /// Those of all scopes, out to the first that stops everything.
    fn add_clauses(&self, pad: Inst) {
        let mut listed = Vec::new();
        let mut has_cleanup = false;
        for scope in self.scopes.iter().rev() {
            let types = match &scope.kind {
                ScopeKind::Try(types) => &types[..],
                ScopeKind::Terminate => &[None],
                ScopeKind::Cleanup | ScopeKind::CatchFunclet => {
                    has_cleanup = true;
                    continue;
                }
                ScopeKind::Filter(allowed) => {
                    let infos: Vec<Val> = allowed.iter().map(|ty| self.type_info(*ty)).collect();
                    pad.add_pad_clause(self.ctx.ptr_type(0).const_array(&infos));
                    break;
                }
            };
            for ty in types {
                let Some(ty) = *ty else { return pad.add_pad_clause(self.ctx.ptr_type(0).zero()) };
                if !listed.contains(&ty) {
                    listed.push(ty);
                    pad.add_pad_clause(self.type_info(ty));
                }
            }
        }
        pad.set_pad_cleanup(has_cleanup);
    }

    fn pair_type(&self) -> Ty {
        self.ctx.struct_type(&[self.ctx.ptr_type(0), self.ctx.int_type(32)])
    }

    fn type_info(&self, ty: Ty) -> Val {
        external_constant(
            self.module,
            &["_ZTI", mangled(ty).expect("the type can be thrown").itanium].concat(),
        )
    }

    /// Records an edge from the open block to the innermost scope, and returns its end.
    fn unwind_edge(&mut self, in_flight: InFlight) -> Block {
        let (from, function) = (self.block(), self.function());
        let (dispatch, name) = match self.scopes.last_mut() {
            Some(scope) => (&mut scope.dispatch, scope.kind.dispatch_name()),
            None => (&mut self.resume, "eh.resume"),
        };
        dispatch.arrivals.push((from, in_flight));
        *dispatch.block.get_or_insert_with(|| function.append_block(name))
    }

    fn unwind(&mut self, in_flight: InFlight) {
        let to = self.unwind_edge(in_flight);
        self.br(to);
    }

    /// Goes on in the dispatch block of a scope that has ended.
    fn enter_dispatch_of(&mut self, scope: Scope) -> InFlight {
        if let Some(pad) = scope.landing_pad {
            pad.move_to_end();
        }
        self.enter_dispatch(scope.dispatch)
    }

    fn enter_dispatch(&mut self, Dispatch { block, arrivals }: Dispatch) -> InFlight {
        let block = block.unwrap_or_else(|| self.new_block("catch.dispatch"));
        self.enter(block);
        let merge = |ty: Ty, name: &str, part: fn(&InFlight) -> Val| match &arrivals[..] {
            [] => ty.poison(),
            [(_, only)] => part(only),
            _ => {
                let phi = ty.new_phi();
                phi.insert(block, None);
                phi.set_name(name);
                arrivals.iter().for_each(|(from, arrival)| phi.add_phi_edge(part(arrival), *from));
                *phi
            }
        };
        InFlight {
            exception: merge(self.ctx.ptr_type(0), "eh.exception", |it| it.exception),
            selector: merge(self.ctx.int_type(32), "eh.selector", |it| it.selector),
        }
    }

    /// Compares the selector with each type in turn.
    pub(super) fn select_handler(&mut self, scope: Scope, types: &[Option<Ty>]) -> Handlers {
        self.need_personality();
        let in_flight = self.enter_dispatch_of(scope);
        let blocks: Vec<Block> = types.iter().map(|_| self.new_block("catch")).collect();
        for (index, ty) in types.iter().enumerate() {
            let Some(ty) = *ty else {
                if self.is_open() {
                    self.br(blocks[index]);
                }
                break;
            };
            let id_of = self.module.declare_type_id(self.ctx.ptr_type(0));
            let id = self.call(id_of, &[self.type_info(ty)]);
            let matches = self.push(in_flight.selector.new_compare(Predicate::Eq, *id));
            let otherwise = match types.get(index + 1) {
                Some(Some(_)) => self.new_block("catch.next"),
                Some(None) => blocks[index + 1],
                None => self.unwind_edge(in_flight),
            };
            self.push(matches.new_cond_br(blocks[index], otherwise));
            if let Some(Some(_)) = types.get(index + 1) {
                self.enter(otherwise);
            }
        }
        Handlers { blocks, caught: Caught::Itanium(in_flight) }
    }

    pub(super) fn begin_itanium_handler(
        &mut self,
        in_flight: InFlight,
        ty: Option<Ty>,
    ) -> Option<Val> {
        let object = self.take_exception(in_flight);
        self.begin_cleanup();
        // For a pointer, the library returns the value and not its address.
        ty.map(|ty| if ty.is_ptr() { object } else { *self.push(self.module.new_load(ty, object)) })
    }

    fn take_exception(&mut self, in_flight: InFlight) -> Val {
        let ptr = self.ctx.ptr_type(0);
        self.call_runtime("__cxa_begin_catch", ptr, &[in_flight.exception], Effect::Returns)
    }

    pub(super) fn end_itanium_handler(&mut self, ty: Option<Ty>) {
        // An exception of unknown type may have a destructor that throws.
        let effect = if ty.is_some() { Effect::Returns } else { Effect::MayThrow };
        let scope = self.end_scope();
        self.run_on_every_way_out(scope, &mut |this| {
            this.call_runtime("__cxa_end_catch", this.ctx.void_type(), &[], effect);
        });
    }

    pub(super) fn cleanup_and_unwind(&mut self, scope: Scope, code: &mut dyn FnMut(&mut Emitter)) {
        let in_flight = self.enter_dispatch_of(scope);
        self.begin_scope(ScopeKind::Terminate);
        code(self);
        let terminate = self.end_scope();
        if self.is_open() {
            self.unwind(in_flight);
        }
        if terminate.dispatch.block.is_some() {
            let second = self.enter_dispatch_of(terminate);
            self.take_exception(second);
            self.call_runtime("_ZSt9terminatev", self.ctx.void_type(), &[], Effect::Escapes);
        }
    }

    /// Ends a filter's scope. A negative selector says that the exception is not allowed.
    pub(super) fn check_filter(&mut self) {
        let scope = self.end_scope();
        if scope.dispatch.block.is_none() {
            return;
        }
        let after = self.open.take();
        let in_flight @ InFlight { exception, selector } = self.enter_dispatch_of(scope);
        let fails = self.push(selector.new_compare(Predicate::Slt, selector.ty().zero()));
        let (unexpected, onwards) =
            (self.new_block("filter.unexpected"), self.unwind_edge(in_flight));
        self.push(fails.new_cond_br(unexpected, onwards));
        self.enter(unexpected);
        self.call_runtime(
            "__cxa_call_unexpected",
            self.ctx.void_type(),
            &[exception],
            Effect::Escapes,
        );
        self.open = after;
    }

    pub(super) fn emit_resume(&mut self) {
        if self.resume.block.is_some() {
            let dispatch = std::mem::take(&mut self.resume);
            let InFlight { exception, selector } = self.enter_dispatch(dispatch);
            let half = self.push(self.pair_type().poison().new_insert_value(exception, &[0]));
            let pair = self.push(half.new_insert_value(selector, &[1]));
            self.push(pair.new_resume());
        }
    }

    /// With no value, throws again.
    pub(super) fn throw_itanium(&mut self, value: Option<Val>) -> Val {
        let (void, ptr) = (self.ctx.void_type(), self.ctx.ptr_type(0));
        let Some(value) = value else {
            return self.call_runtime("__cxa_rethrow", void, &[], Effect::Throws);
        };
        let size_type = self.ctx.int_type(8 * self.module.size_of(ptr) as u32);
        let size = size_type.const_int(self.module.size_of(value.ty()), false);
        let object = self.call_runtime("__cxa_allocate_exception", ptr, &[size], Effect::Returns);
        self.push(self.module.new_store(value, object));
        let arguments = [object, self.type_info(value.ty()), ptr.zero()];
        self.call_runtime("__cxa_throw", void, &arguments, Effect::Throws)
    }
}
