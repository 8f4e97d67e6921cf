use super::Emitter;
use crate::llvm::emit::{AttributeSite, Tail};
use crate::llvm::{Block, Func, Inst, Mod, Ty, Val};

/// The module's function of that name, or else a new declaration with these function attributes.
pub(crate) fn declare(module: Mod, name: &str, signature: Ty, attributes: &[&str]) -> Func {
    module.function(name).unwrap_or_else(|| {
        let function = module.add_function(name, signature);
        for attribute in attributes {
            let known = function.mark(AttributeSite::Function, attribute);
            assert!(known, "`{attribute}` is no plain function attribute");
        }
        function
    })
}

/// What a call site calls, and with what.
#[derive(Clone, Copy)]
pub(super) struct Call<'a> {
    pub callee: Val,
    pub signature: Ty,
    pub arguments: &'a [Val],
}

impl Call<'_> {
    pub fn direct(callee: Func, arguments: &[Val]) -> Call<'_> {
        Call { callee: *callee, signature: callee.signature(), arguments }
    }
}

impl Emitter {
    /// A call, or an invoke if the callee may throw and a scope would see that.
    pub fn call(&mut self, callee: Func, arguments: &[Val]) -> Inst {
        self.call_or_invoke(Call::direct(callee, arguments))
    }

    /// A `musttail` call and the return of its result, outside all scopes.
    pub fn must_tail_call(&mut self, callee: Func, arguments: &[Val]) -> Inst {
        let call = self.call_site(Call::direct(callee, arguments), None);
        call.set_tail(Tail::LLVMTailCallKindMustTail);
        self.ret((!call.ty().is_void()).then_some(*call));
        call
    }

    pub(super) fn call_or_invoke(&mut self, call: Call) -> Inst {
        if self.scopes.is_empty() || call.callee.as_func().is_some_and(Func::never_unwinds) {
            return self.call_site(call, None);
        }
        self.block();
        let pad = if self.uses_funclets { self.funclet_pad() } else { Some(self.landing_pad()) };
        let Some(pad) = pad else { return self.call_site(call, None) };
        let normal = self.new_block("invoke.cont");
        let invoke = self.call_site(call, Some((normal, pad)));
        self.enter(normal);
        invoke
    }

    /// An invoke with these normal and unwind edges, or else a call.
    pub(super) fn call_site(&mut self, call: Call, edges: Option<(Block, Block)>) -> Inst {
        let Call { callee, signature, arguments } = call;
        let site = match edges {
            Some((normal, pad)) => {
                callee.new_invoke(signature, arguments, self.funclet, normal, pad)
            }
            None => callee.new_call(signature, arguments, self.funclet),
        };
        if let Some(function) = callee.as_func() {
            site.set_call_convention(function.convention());
        }
        self.push(site)
    }

    /// A call into the C++ run-time library. The module may have declared the function in any way.
    pub(super) fn call_runtime(
        &mut self,
        name: &str,
        result: Ty,
        arguments: &[Val],
        effect: Effect,
    ) -> Val {
        let parameters: Vec<Ty> = arguments.iter().map(|argument| argument.ty()).collect();
        let signature = result.returned_by(&parameters, false);
        let call =
            Call { callee: *declare(self.module, name, signature, &[]), signature, arguments };
        let site = match effect {
            Effect::MayThrow | Effect::Throws => self.call_or_invoke(call),
            Effect::Returns | Effect::Escapes => self.call_site(call, None),
        };
        match effect {
            Effect::MayThrow => {}
            Effect::Returns => _ = site.mark(AttributeSite::Function, "nounwind"),
            Effect::Throws | Effect::Escapes => {
                site.mark(AttributeSite::Function, "noreturn");
                self.unreachable();
            }
        }
        *site
    }
}

/// How a call of the run-time library ends.
#[derive(Clone, Copy)]
pub(super) enum Effect {
    Returns,
    MayThrow,
    Throws,
    /// It does not return, and no scope of this function sees what it throws.
    Escapes,
}
