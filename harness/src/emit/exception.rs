//! `try`, `throw` and exception specifications, for either ABI.

use super::Emitter;
use super::call::declare;
use super::scope::{InFlight, LabelId, ScopeKind};
use crate::llvm::{Block, Inst, Mod, Ty, TypeKind, Val};

/// A `try` that is being built.
pub(crate) struct Try {
    types: Vec<Option<Ty>>,
    end: LabelId,
    /// Known once the body has ended.
    handlers: Option<Handlers>,
    begun: usize,
}

pub(super) struct Handlers {
    pub blocks: Vec<Block>,
    pub caught: Caught,
}

/// What the handlers of a `try` start from.
#[derive(Clone, Copy)]
pub(super) enum Caught {
    Itanium(InFlight),
    Funclet { switch: Inst, parent: Option<Inst> },
}

/// How the two ABIs spell a C++ type in symbols.
pub(super) struct Mangled {
    pub itanium: &'static str,
    pub msvc: &'static str,
}

/// The C++ type that stands for `ty`, if it can be thrown.
pub(super) fn mangled(ty: Ty) -> Option<Mangled> {
    let (itanium, msvc) = match ty.kind() {
        TypeKind::LLVMIntegerTypeKind => match ty.bit_width() {
            1 => ("b", "_N"),
            8 => ("c", "D"),
            16 => ("s", "F"),
            32 => ("i", "H"),
            64 => ("l", "_J"),
            _ => return None,
        },
        TypeKind::LLVMFloatTypeKind => ("f", "M"),
        TypeKind::LLVMDoubleTypeKind => ("d", "N"),
        TypeKind::LLVMPointerTypeKind => ("Pv", "PEAX"),
        _ => return None,
    };
    Some(Mangled { itanium, msvc })
}

impl Emitter {
    /// Lowers exceptions as clang does for MSVC.
    pub fn use_funclets(&mut self) {
        self.uses_funclets = true;
    }

    /// `types` has an entry for each handler: `i1` to `i64`, `f32`, `f64` or `ptr`, and at the end
    /// perhaps `None`, which catches all.
    pub fn begin_try(&mut self, types: &[Option<Ty>]) -> Try {
        assert!(!types.is_empty(), "a try has a handler");
        let end = self.new_label("try.end");
        self.begin_scope(ScopeKind::Try(types.to_vec()));
        Try { types: types.to_vec(), end, handlers: None, begun: 0 }
    }

    /// Ends the body or the handler before, and begins the next. Gives what a typed handler caught.
    pub fn begin_catch(&mut self, this: &mut Try) -> Option<Val> {
        self.end_part(this);
        let handlers = this.handlers.get_or_insert_with(|| {
            let scope = self.end_scope();
            if self.uses_funclets {
                self.catch_switch(&scope, this.types.len())
            } else {
                self.select_handler(scope, &this.types)
            }
        });
        let ty = this.types[this.begun];
        self.enter(handlers.blocks[this.begun]);
        this.begun += 1;
        match handlers.caught {
            Caught::Itanium(in_flight) => self.begin_itanium_handler(in_flight, ty),
            Caught::Funclet { switch, .. } => self.begin_catch_funclet(switch, ty),
        }
    }

    pub fn end_try(&mut self, this: Try) {
        assert!(this.begun == this.types.len(), "each handler was begun");
        self.end_part(&this);
        self.place(this.end);
    }

    fn end_part(&mut self, this: &Try) {
        match this.handlers.as_ref().map(|handlers| handlers.caught) {
            None => {}
            Some(Caught::Itanium(_)) => self.end_itanium_handler(this.types[this.begun - 1]),
            Some(Caught::Funclet { parent, .. }) => self.end_catch_funclet(parent),
        }
        self.fall_to(this.end);
    }

    /// Lets only these types out, as `throw(T..)` does. MSVC ignores that, and so do funclets.
    pub fn begin_filter(&mut self, allowed: &[Ty]) {
        if !self.uses_funclets {
            self.begin_scope(ScopeKind::Filter(allowed.to_vec()));
        }
    }

    pub fn end_filter(&mut self) {
        if !self.uses_funclets {
            self.check_filter();
        }
    }

    /// The value has a type that `begin_try` takes.
    pub fn throw(&mut self, value: Val) {
        self.raise(Some(value));
    }

    /// Throws again what is being handled.
    pub fn rethrow(&mut self) {
        self.raise(None);
    }

    /// Gives the call that throws.
    pub(super) fn raise(&mut self, value: Option<Val>) -> Val {
        if self.uses_funclets { self.throw_msvc(value) } else { self.throw_itanium(value) }
    }

    /// Gives the function its ABI's personality, unless it has one.
    pub(super) fn need_personality(&self) {
        if self.function().personality_used().is_none() {
            let name =
                if self.uses_funclets { "__CxxFrameHandler3" } else { "__gxx_personality_v0" };
            self.function().use_personality(declare_personality(self.module, name));
        }
    }
}

/// Type information that the C++ run-time library defines.
pub(super) fn external_constant(module: Mod, name: &str) -> Val {
    module.global(name).unwrap_or_else(|| {
        let global = module.new_variable(module.context().ptr_type(0), name);
        global.set_read_only(true);
        global
    })
}

pub(crate) fn declare_personality(module: Mod, name: &str) -> Val {
    *declare(module, name, module.context().int_type(32).returned_by(&[], true), &[])
}
