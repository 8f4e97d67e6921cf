use super::{Intrinsic, ScopePad};
use crate::llvm::sys::LLVMTailCallKind;
use crate::llvm::sys::core::*;
use crate::llvm::{Block, Func, Inst, Val};

pointer_types! {
    /// A `call`, `invoke` or `callbr`.
    pub struct CallSite;
    struct Assembly;
}

plain_types!(LLVMTailCallKind);

c_api! { CallSite:
    fn tail_kind(self) -> LLVMTailCallKind = LLVMGetTailCallKind;
    fn convention(self) -> u32 = LLVMGetInstructionCallConv;
}

c_api! { Assembly:
    fn can_unwind(self) -> bool = LLVMGetInlineAsmCanUnwind;
}

c_api! { Val:
    fn as_assembly(self) -> Option<Assembly> = LLVMIsAInlineAsm;
}

shim! { CallSite:
    /// What is called, behind any casts and aliases.
    pub fn target(self) -> Val;
    /// By an attribute of the call or of the callee.
    pub fn is_nounwind(self) -> bool;
    /// By an attribute of the call or of the callee.
    pub fn is_noreturn(self) -> bool;
    /// What the `funclet` bundle names.
    pub fn funclet(self) -> Option<ScopePad>;
    /// Of a `call` that ends its block. The `invoke` has all of it that an `invoke` may have.
    pub fn become_invoke(self, normal: Block, unwind: Block) -> Inst;
    pub fn has_bundles(self) -> bool;
    pub fn has_bundle(self, tag: &str) -> bool;
    /// An indirect call with `nocf_check`, whose target need not be marked as one.
    pub fn is_untracked_jump(self) -> bool;
    /// Sets `nounwind`, and `strictfp` if the function around the call has it.
    pub fn mark_as_hook_call(self);
    fn called_intrinsic(self) -> Option<Func>;
}

impl CallSite {
    /// `inst` is a call site.
    #[inline(always)]
    pub fn of(inst: Inst) -> CallSite {
        CallSite(inst.0)
    }

    #[inline(always)]
    pub fn inst(self) -> Inst {
        Inst(self.0)
    }

    #[inline(always)]
    pub fn intrinsic(self) -> Option<Intrinsic> {
        self.called_intrinsic().map(Intrinsic::of)
    }

    /// The function that it is in.
    pub fn caller(self) -> Option<Func> {
        self.inst().function()
    }

    pub fn is_assembly(self) -> bool {
        self.inst().called_operand().as_assembly().is_some()
    }

    /// Inline assembly without the `unwind` keyword.
    #[inline(always)]
    pub fn is_assembly_that_stays(self) -> bool {
        matches!(self.inst().called_operand().as_assembly(), Some(assembly) if !assembly.can_unwind())
    }

    /// Of a `call`.
    pub fn is_musttail(self) -> bool {
        matches!(self.tail_kind(), LLVMTailCallKind::LLVMTailCallKindMustTail)
    }

    /// Of a `call`: it is marked `tail`, under a convention that turns the hint into a promise.
    pub fn is_promised_tail(self, caller: Func) -> bool {
        // llvm-sys names neither `tailcc` nor `swifttailcc`.
        const PROMISING: [u32; 2] = [18, 20];
        matches!(self.tail_kind(), LLVMTailCallKind::LLVMTailCallKindTail)
            && PROMISING.contains(&self.convention())
            && self.convention() == caller.convention()
    }
}

impl Func {
    /// The direct calls of it, and those of its aliases.
    pub fn call_sites(self) -> Vec<CallSite> {
        let (mut calls, mut names) = (Vec::new(), vec![*self]);
        while let Some(name) = names.pop() {
            for user in name.users() {
                match user.as_inst() {
                    Some(inst) if inst.callee() == Some(name) => calls.push(CallSite::of(inst)),
                    None if user != *self && user.behind_aliases() == *self => names.push(user),
                    _ => {}
                }
            }
        }
        calls
    }
}
