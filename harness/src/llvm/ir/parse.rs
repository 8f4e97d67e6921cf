use std::ptr::NonNull;

use rustc_hash::FxHashSet;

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
    /// As in `llvm-as`, a source with no layout keeps none.
    pub infers_no_layout: bool,
}

pointer_types! {
    /// A `&TargetOverride`, on its way through the parser to `irh_choose_layout`.
    struct LayoutChooser;
    struct LayoutChoice;
}

shim! { Mod:
    fn parse_text(self, name: &str, text: &[u8], structs: &[Ty], chooser: LayoutChooser) -> Option<String>;
    /// Strips debug info that is of an old format. Fatal on a module that does not verify.
    pub fn upgrade_debug_info(self);
    pub fn has_current_debug_info(self) -> bool;
}

shim! { Ctx:
    fn structs_named_in(self, text: &[u8], only_defined: bool) -> Vec<Ty>;
    fn parse_bitcode(self, name: &str, bytes: &[u8], chooser: LayoutChooser, error: ErrorSlot) -> Option<Owned<Mod>>;
}

shim! { LayoutChoice:
    fn set(self, layout: &str);
}

impl Ctx {
    /// Defines the structs among `types`, which are of another context and include all their parts.
    pub fn copy_structs(self, types: &FxHashSet<Ty>) -> Result<(), String> {
        // A struct that is not literal prints as its definition.
        let lines = types.iter().map(|ty| format!("{ty}\n"));
        let definitions: String = lines.filter(|line| line.starts_with('%')).collect();
        let source = Source { name: "<structs>", bytes: definitions.as_bytes() };
        source.parse(self, &TargetOverride::default()).map(drop)
    }
}

impl Source<'_> {
    pub fn is_bitcode(&self) -> bool {
        self.bytes.starts_with(b"BC\xC0\xDE") || self.bytes.starts_with(b"\xDE\xC0\x17\x0B")
    }

    /// The context's structs whose names the text mentions. None for bitcode.
    pub fn structs_named(&self, context: Ctx) -> Vec<Ty> {
        if self.is_bitcode() { Vec::new() } else { context.structs_named_in(self.bytes, false) }
    }

    /// Those of them that the text does not define itself.
    fn structs_borrowed(&self, context: Ctx) -> Vec<Ty> {
        let mut named: FxHashSet<Ty> = self.structs_named(context).into_iter().collect();
        if !named.is_empty() {
            context.structs_named_in(self.bytes, true).iter().for_each(|ty| _ = named.remove(ty));
        }
        named.into_iter().collect()
    }

    /// The structs that the text borrows, and all the types inside them.
    pub fn types_borrowed(&self, context: Ctx) -> FxHashSet<Ty> {
        let (mut pending, mut types) = (self.structs_borrowed(context), FxHashSet::default());
        while let Some(ty) = pending.pop() {
            if types.insert(ty) {
                pending.extend(ty.contained_types());
            }
        }
        types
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
        self.parse_with(&[], module, target)
    }

    /// The same, for text that may use the named structs of the module's context.
    pub fn add_to(&self, module: Mod, target: &TargetOverride) -> Result<(), String> {
        self.parse_with(&self.structs_borrowed(module.context()), module, target)
    }

    fn parse_with(
        &self,
        structs: &[Ty],
        module: Mod,
        target: &TargetOverride,
    ) -> Result<(), String> {
        module.parse_text(self.name, self.bytes, structs, target.chooser()).map_or(Ok(()), Err)
    }
}

impl TargetOverride {
    /// The layout that replaces `written`. As in `opt`, a triple implies one where none is written.
    pub fn layout_for(&self, triple: &str, written: &str) -> Option<String> {
        let triple = self.triple.as_deref().unwrap_or(triple);
        let is_settled = self.data_layout.is_some() || self.infers_no_layout;
        if is_settled || !written.is_empty() || triple.is_empty() {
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
