use std::ptr;

use crate::llvm::ffi::{FromC, ToC, copy_text};
use crate::llvm::sys::core::*;
use crate::llvm::sys::debuginfo::*;
use crate::llvm::{Func, Inst, Mod, Val};

pointer_types! {
    /// An `llvm::DILocation`.
    pub struct SourceLocation;
    struct Subprogram;
}

c_api! { Func:
    pub fn use_personality(self, personality: Val) = LLVMSetPersonalityFn;
    fn names_personality(self) -> bool = LLVMHasPersonalityFn;
    fn named_personality(self) -> Val = LLVMGetPersonalityFn;
    fn subprogram(self) -> Option<Subprogram> = LLVMGetSubprogram;
}

c_api! { Inst:
    pub fn source_location(self) -> Option<SourceLocation> = LLVMInstructionGetDebugLoc;
    pub fn set_source_location(self, location: SourceLocation) = LLVMInstructionSetDebugLoc;
}

shim! { Func:
    pub fn is_nounwind(self) -> bool;
    pub fn is_naked(self) -> bool;
    pub fn declines_sanitizers(self) -> bool;
    /// Of an `ifunc`.
    pub fn is_resolver(self) -> bool;
    pub fn is_unsplit_coroutine(self) -> bool;
    pub fn returns_twice(self) -> bool;
    /// By its attributes and its stack, if it has no personality.
    pub fn gets_stack_protector(self) -> bool;
    /// A call that reaches code generation is an error, as with `__attribute__((error))`.
    pub fn must_not_be_called(self) -> bool;
    /// The name of its strategy of garbage collection.
    pub fn collector(self) -> Option<String>;
    pub fn target_features(self) -> String;
}

shim! { Mod:
    /// Brings the bodies of a few functions into the processor's cache, sooner than reading would.
    pub fn prefetch(self, functions: &[Func]);
}

shim! { Val:
    /// Also behind pointer casts.
    pub fn behind_aliases(self) -> Val;
    /// Whether it is a `byval` parameter.
    pub fn is_own_copy(self) -> bool;
}

impl Func {
    pub fn personality_used(self) -> Option<Val> {
        self.names_personality().then(|| self.named_personality())
    }

    /// The line on which the function starts, if it has debug info.
    pub fn opening_location(self) -> Option<SourceLocation> {
        // SAFETY: the subprogram is live.
        self.location_at(unsafe { LLVMDISubprogramGetLine(self.subprogram()?.to_c()) })
    }

    /// Line zero, which marks code that the compiler made up, if the function has debug info.
    pub fn artificial_location(self) -> Option<SourceLocation> {
        self.location_at(0)
    }

    fn location_at(self, line: u32) -> Option<SourceLocation> {
        let (scope, context) = (self.subprogram()?, self.context());
        // SAFETY: a subprogram is a scope, and the location is not inlined.
        unsafe {
            FromC::from_c(LLVMDIBuilderCreateDebugLocation(
                context.to_c(),
                line,
                0,
                scope.to_c(),
                ptr::null_mut(),
            ))
        }
    }
}

impl Inst {
    /// `file:line`, if debug info gives one.
    pub fn source_line(self) -> Option<String> {
        self.source_location()?;
        let mut size = 0;
        // SAFETY: the instruction has a location, and LLVM lends `size` bytes.
        let (file, line) = unsafe {
            let file = LLVMGetDebugLocFilename(self.to_c(), &mut size);
            (copy_text(file, size as usize), LLVMGetDebugLocLine(self.to_c()))
        };
        (line != 0).then(|| format!("{file}:{line}"))
    }
}
