use std::sync::LazyLock;

use crate::llvm::ffi::{FromC, ToC, array};
use crate::llvm::sys::core::*;
use crate::llvm::{Func, LLVM_MAJOR, Mod};

/// An intrinsic, as far as exceptions and the splitting of blocks tell one from another.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Intrinsic {
    /// It calls or throws, and can be invoked, unless it is [`Mod::uninvocable_thrower`].
    Throwing,
    Deoptimize,
    /// It must stay in its block, and its operands are constants, allocas or from other blocks.
    Pinned,
    /// It is invoked to mark where a hardware fault goes.
    FaultScope,
    TypeId,
    Lifetime,
    Other,
}

const TYPE_ID: &str = "llvm.eh.typeid.for";
const WASM_THROW: &str = "llvm.wasm.throw";

const KNOWN: &[(&str, Intrinsic)] = &[
    ("llvm.lifetime.start", Intrinsic::Lifetime),
    ("llvm.lifetime.end", Intrinsic::Lifetime),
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
        let index = number(name) as usize;
        table.resize(table.len().max(index + 1), Intrinsic::Other);
        table[index] = intrinsic;
    }
    // Zero stands for every name that this LLVM does not know.
    table[0] = Intrinsic::Other;
    table
});

fn number(name: &str) -> u32 {
    // SAFETY: LLVM reads that many bytes.
    unsafe { LLVMLookupIntrinsicID(name.as_ptr().cast(), name.len()) }
}

impl Intrinsic {
    pub(super) fn of(function: Func) -> Intrinsic {
        // SAFETY: the function is live.
        let index = unsafe { LLVMGetIntrinsicID(function.to_c()) } as usize;
        BY_NUMBER.get(index).copied().unwrap_or(Intrinsic::Other)
    }
}

impl Mod {
    /// The intrinsic that throws and that this LLVM does not let be invoked, if the module has it.
    pub fn uninvocable_thrower(self) -> Option<Func> {
        if LLVM_MAJOR >= 21 { None } else { self.function(WASM_THROW) }
    }

    pub fn declare_type_id(self) -> Func {
        self.declare_for_pointers(TYPE_ID)
    }

    pub fn declare_return_address(self) -> Func {
        self.declare_for_pointers("llvm.returnaddress")
    }

    /// For an intrinsic that newer versions of LLVM overload on a pointer type.
    fn declare_for_pointers(self, name: &str) -> Func {
        let (id, pointer) = (number(name), [self.context().ptr_type(0)]);
        // SAFETY: LLVM has the intrinsic, and reads one type if it is overloaded.
        unsafe {
            let count = usize::from(LLVMIntrinsicIsOverloaded(id) != 0);
            Func::from_c(LLVMGetIntrinsicDeclaration(self.to_c(), id, array(&pointer), count))
        }
    }
}
