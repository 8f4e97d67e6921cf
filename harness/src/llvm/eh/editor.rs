use std::ffi::CStr;

use super::{CallSite, Comparison, LandingPad, PhiNode, ScopePad, SourceLocation};
use crate::llvm::ffi::{Free, FromC, ToC, array};
use crate::llvm::sys::core::*;
use crate::llvm::{Block, Ctx, Func, Inst, Owned, Ty, Val};

pointer_types! {
    /// An `llvm::IRBuilder` for pads and the code around them. Operands must fit the instruction.
    pub struct Editor;
    struct Bundle;
}

c_api! { Ctx:
    pub fn new_editor(self) -> Owned<Editor> = LLVMCreateBuilderInContext;
}

c_api! { Editor:
    pub fn branch_if(self, condition: Val, then: Block, otherwise: Block) -> Inst = LLVMBuildCondBr;
    pub fn resume(self, exception: Val) -> Inst = LLVMBuildResume;
    pub fn cleanup_return(self, pad: ScopePad, unwind: Option<Block>) -> Inst = LLVMBuildCleanupRet;
    pub fn field(self, aggregate: Val, index: u32, name: &CStr) -> Val = LLVMBuildExtractValue;
    pub fn or(self, left: Val, right: Val, name: &CStr) -> Val = LLVMBuildOr;
    pub fn resize(self, value: Val, ty: Ty, signed: bool, name: &CStr) -> Val = LLVMBuildIntCast2;
    fn phi(self, ty: Ty, name: &CStr) -> PhiNode = LLVMBuildPhi;
    fn new_landing_pad(self, ty: Ty, personality: Option<Val>, clauses: u32, name: &CStr)
        -> LandingPad = LLVMBuildLandingPad;
    fn new_catch_switch(self, parent: Option<ScopePad>, unwind: Block, handlers: u32, name: &CStr)
        -> ScopePad = LLVMBuildCatchSwitch;
    fn position(self, block: Block, before: Option<Inst>) = LLVMPositionBuilder;
    fn locate(self, location: Option<SourceLocation>) = LLVMSetCurrentDebugLocation2;
    fn dispose(self) = LLVMDisposeBuilder;
}

c_api! { ScopePad:
    fn append_handler(self, handler: Block) = LLVMAddHandler;
}

c_api! { Bundle:
    fn dispose(self) = LLVMDisposeOperandBundle;
}

impl Free for Editor {
    fn free(self) {
        self.dispose();
    }
}

impl Editor {
    pub fn go_before(self, inst: Inst, location: Option<SourceLocation>) {
        self.position(inst.block().expect("the instruction is in a block"), Some(inst));
        self.locate(location);
    }

    pub fn go_to_end(self, block: Block, location: Option<SourceLocation>) {
        self.position(block, None);
        self.locate(location);
    }

    pub fn compare(self, comparison: Comparison, left: Val, right: Val) -> Val {
        // SAFETY: the values are live.
        unsafe {
            let (left, right) = (left.to_c(), right.to_c());
            Val::from_c(LLVMBuildICmp(self.to_c(), comparison, left, right, c"".as_ptr()))
        }
    }

    /// A call that is marked as one that does not throw.
    pub fn call(self, callee: Func, arguments: &[Val], funclet: Option<ScopePad>) -> Val {
        const TAG: &str = "funclet";
        // SAFETY: each array holds as many items as its count says, and LLVM copies the bundle.
        let call = unsafe {
            let bundle = funclet.map(|pad| {
                let tag = TAG.as_ptr().cast();
                Bundle::from_c(LLVMCreateOperandBundle(tag, TAG.len(), array(&[pad]), 1))
            });
            let call = CallSite::from_c(LLVMBuildCallWithOperandBundles(
                self.to_c(),
                callee.signature().to_c(),
                callee.to_c(),
                array(arguments),
                arguments.len() as u32,
                array(bundle.as_slice()),
                bundle.as_slice().len() as u32,
                c"".as_ptr(),
            ));
            bundle.into_iter().for_each(Bundle::dispose);
            call
        };
        call.set_convention(callee.own_convention());
        call.mark_as_hook_call();
        *call.inst()
    }

    /// `landingpad ty cleanup`.
    pub fn cleanup_landing_pad(self, ty: Ty) -> Val {
        let pad = self.new_landing_pad(ty, None, 0, c"");
        pad.set_cleanup(true);
        *pad.inst()
    }

    /// `cleanuppad within none []`.
    pub fn outermost_cleanup_pad(self) -> ScopePad {
        let none = std::ptr::null_mut();
        // SAFETY: no parent stands for `none`, and there are no arguments to read.
        unsafe {
            ScopePad::from_c(LLVMBuildCleanupPad(self.to_c(), none, none.cast(), 0, c"".as_ptr()))
        }
    }

    /// A copy of a `catchswitch` that unwinds to the caller, which unwinds to `unwind`.
    pub fn catch_switch_like(self, old: ScopePad, unwind: Block) -> Inst {
        let handlers = old.inst().successor_count();
        let new = self.new_catch_switch(old.parent(), unwind, handlers, c"");
        (0..handlers).for_each(|index| new.append_handler(old.inst().successor(index)));
        new.inst()
    }

    /// A phi with no edges yet.
    pub fn fast_math_phi(self, ty: Ty, flags: u32) -> PhiNode {
        let phi = self.phi(ty, c"");
        phi.inst().set_fast_math_bits(flags);
        phi
    }
}
