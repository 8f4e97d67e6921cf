use std::sync::LazyLock;

use crate::llvm::emit::IntrinsicId;
use crate::llvm::{Func, LLVM_MAJOR, Mod, Ty};

/// An intrinsic, as far as exceptions and the splitting of blocks tell one from another.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Intrinsic {
    /// It calls or throws, and can be invoked, unless it is [`Mod::uninvocable_thrower`].
    Throwing,
    Deoptimize,
    /// It must stay in its block, and its operands are constants, allocas or from other blocks.
    Pinned,
    /// It is invoked to mark where a hardware fault goes.
    FaultScope,
    TypeId,
    /// It begins or ends the life of stack memory.
    Lifetime,
    Other,
}

const TYPE_ID: &str = "llvm.eh.typeid.for";
const WASM_THROW: &str = "llvm.wasm.throw";

const KNOWN: &[(&str, Intrinsic)] = &[
    ("llvm.lifetime.start", Intrinsic::Lifetime),
    ("llvm.lifetime.end", Intrinsic::Lifetime),
    ("llvm.stackrestore", Intrinsic::Lifetime),
    (TYPE_ID, Intrinsic::TypeId),
    ("llvm.coro.resume", Intrinsic::Throwing),
    ("llvm.coro.destroy", Intrinsic::Throwing),
    ("llvm.coro.await.suspend.void", Intrinsic::Throwing),
    ("llvm.coro.await.suspend.bool", Intrinsic::Throwing),
    ("llvm.coro.await.suspend.handle", Intrinsic::Throwing),
    ("llvm.experimental.gc.statepoint", Intrinsic::Throwing),
    ("llvm.experimental.patchpoint.void", Intrinsic::Throwing),
    ("llvm.experimental.patchpoint.i64", Intrinsic::Throwing),
    ("llvm.wasm.rethrow", Intrinsic::Throwing),
    (WASM_THROW, Intrinsic::Throwing),
    ("llvm.experimental.deoptimize", Intrinsic::Deoptimize),
    ("llvm.localescape", Intrinsic::Pinned),
    ("llvm.gcroot", Intrinsic::Pinned),
    ("llvm.experimental.convergence.entry", Intrinsic::Pinned),
    ("llvm.experimental.convergence.loop", Intrinsic::Pinned),
    ("llvm.seh.try.begin", Intrinsic::FaultScope),
    ("llvm.seh.try.end", Intrinsic::FaultScope),
    ("llvm.seh.scope.begin", Intrinsic::FaultScope),
    ("llvm.seh.scope.end", Intrinsic::FaultScope),
];

/// Indexed by LLVM's number for an intrinsic.
static BY_NUMBER: LazyLock<Vec<Intrinsic>> = LazyLock::new(|| {
    let mut table = Vec::new();
    for &(name, intrinsic) in KNOWN {
        let Some(index) = IntrinsicId::named(name).map(|id| id.0 as usize) else { continue };
        table.resize(table.len().max(index + 1), Intrinsic::Other);
        table[index] = intrinsic;
    }
    table
});

impl Intrinsic {
    pub(super) fn of(function: Func) -> Intrinsic {
        BY_NUMBER.get(function.intrinsic_number() as usize).copied().unwrap_or(Intrinsic::Other)
    }
}

impl Func {
    pub fn is_intrinsic(self) -> bool {
        self.intrinsic_number() != 0
    }

    /// Whether a call of it needs no unwind edge, or may have none.
    pub fn never_unwinds(self) -> bool {
        if !self.is_intrinsic() {
            return self.is_nounwind();
        }
        !matches!(Intrinsic::of(self), Intrinsic::Throwing | Intrinsic::FaultScope)
            || self.module().and_then(Mod::uninvocable_thrower) == Some(self)
    }
}

impl Mod {
    /// The intrinsic that throws and that this LLVM does not let be invoked, if the module has it.
    pub fn uninvocable_thrower(self) -> Option<Func> {
        if LLVM_MAJOR >= 21 { None } else { self.function(WASM_THROW) }
    }

    pub fn declare_type_id(self, type_info: Ty) -> Func {
        IntrinsicId::named(TYPE_ID).expect("every LLVM has it").declare(self, &[type_info])
    }

    pub fn declare_return_address(self) -> Func {
        let id = IntrinsicId::named("llvm.returnaddress").expect("every LLVM has it");
        id.declare(self, &[self.context().ptr_type(0)])
    }
}
