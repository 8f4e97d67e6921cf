use std::ptr::NonNull;

use super::{Ctx, Mod, Ty};
use crate::llvm::ffi::{ErrorSlot, FromC, RawSlice, fallible};
use crate::llvm::{Machine, Owned};

/// IR as text or bitcode, and the name that messages give it.
#[derive(Clone, Copy)]
pub struct Source<'a> {
    pub name: &'a str,
    pub bytes: &'a [u8],
}

/// What replaces a source's own target lines, as `opt -mtriple` and `-data-layout` do.
#[derive(Clone, Default)]
pub struct TargetOverride {
    pub triple: Option<String>,
    pub data_layout: Option<String>,
}

pointer_types! {
    /// A `&TargetOverride`, on its way through the parser to `irh_choose_layout`.
    struct LayoutChooser;
    struct LayoutChoice;
}

shim! { Mod:
    fn parse_text(self, name: &str, text: &[u8], chooser: LayoutChooser) -> Option<String>;
    /// Strips debug info that is of an old format. Fatal on a module that does not verify.
    pub fn upgrade_debug_info(self);
    pub fn has_current_debug_info(self) -> bool;
}

shim! { Ctx:
    fn structs_named_in(self, text: &[u8]) -> Vec<Ty>;
    fn parse_bitcode(self, name: &str, bytes: &[u8], chooser: LayoutChooser, error: ErrorSlot) -> Option<Owned<Mod>>;
}

shim! { LayoutChoice:
    fn set(self, layout: &str);
}

impl Source<'_> {
    pub fn is_bitcode(&self) -> bool {
        self.bytes.starts_with(b"BC\xC0\xDE") || self.bytes.starts_with(b"\xDE\xC0\x17\x0B")
    }

    /// The context's structs whose names the text mentions. None for bitcode.
    pub fn structs_named(&self, context: Ctx) -> Vec<Ty> {
        if self.is_bitcode() { Vec::new() } else { context.structs_named_in(self.bytes) }
    }

    /// The module is not verified. Fails with LLVM's message.
    pub fn parse(&self, context: Ctx, target: &TargetOverride) -> Result<Owned<Mod>, String> {
        let module = if self.is_bitcode() {
            fallible(|error| context.parse_bitcode(self.name, self.bytes, target.chooser(), error))?
        } else {
            let module = context.new_module(self.name);
            self.parse_into(*module, target)?;
            module
        };
        Ok(module)
    }

    /// Adds text to a module, which keeps a part of it if this fails.
    pub fn parse_into(&self, module: Mod, target: &TargetOverride) -> Result<(), String> {
        module.parse_text(self.name, self.bytes, target.chooser()).map_or(Ok(()), Err)
    }
}

impl TargetOverride {
    /// The layout that replaces `written`. As in `opt`, a triple implies one where none is written.
    pub fn layout_for(&self, triple: &str, written: &str) -> Option<String> {
        let triple = self.triple.as_deref().unwrap_or(triple);
        if self.data_layout.is_some() || !written.is_empty() || triple.is_empty() {
            return self.data_layout.clone();
        }
        Some(Machine::shared(triple).ok()?.data_layout())
    }

    fn chooser(&self) -> LayoutChooser {
        LayoutChooser(NonNull::from(self).cast())
    }
}

#[unsafe(no_mangle)]
extern "C" fn irh_choose_layout(
    chooser: LayoutChooser,
    triple: RawSlice,
    written: RawSlice,
    choice: LayoutChoice,
) {
    // SAFETY: the chooser borrows from the caller of the parser, and the shim lends the texts.
    let (target, triple, written) = unsafe {
        (
            chooser.0.cast::<TargetOverride>().as_ref(),
            String::from_c(triple),
            String::from_c(written),
        )
    };
    if let Some(layout) = target.layout_for(&triple, &written) {
        choice.set(&layout);
    }
}
