//! The normal form. It is a stored format: `docs/snapshots.md` specifies it, and any change here
//! invalidates users' snapshots.

mod listing;
mod locals;
mod spelling;
mod splat_masks;
mod tag;
mod writer;

use inkwell::module::Module;
use inkwell::values::FunctionValue;

use self::listing::Listing;
pub(super) use self::locals::UNNAMED_ENTRY;
pub(super) use self::splat_masks::is_with_splat_masks;
use self::writer::Writer;
use crate::emit::script::Built;
use crate::error::Blame;
use crate::llvm::{Func, Mod, ToValue, with_deep_stack};
use crate::world::{FunctionHandle, IrWorld};

/// IR that has a text fit for storing.
///
/// ```
/// # use ir_harness::prelude::*;
/// # let world = &IrWorld::new();
/// let f = ir!(world, fn f(x: i32) -> i32 { x + 1 });
/// assert!(f.to_string().contains("%0 = add i32 %x, 1"));
/// assert!(f.normal_form().contains("%add#"));
/// ```
pub trait NormalForm {
    /// LLVM's text without host, path or version, and without the numbers that shift at each edit.
    fn normal_form(&self) -> String;
}

impl NormalForm for IrWorld {
    #[track_caller]
    fn normal_form(&self) -> String {
        self.settle();
        self.module().normal_form()
    }
}

impl NormalForm for Module<'_> {
    fn normal_form(&self) -> String {
        let module = Mod::of(self);
        Writer::new(&Listing::of(module, &text_of(module))).module()
    }
}

impl NormalForm for FunctionHandle<'_> {
    #[track_caller]
    fn normal_form(&self) -> String {
        self.checked().or_panic();
        self.world().settle();
        (**self).normal_form()
    }
}

impl<Names> NormalForm for Built<'_, Names> {
    #[track_caller]
    fn normal_form(&self) -> String {
        self.function().normal_form()
    }
}

impl NormalForm for FunctionValue<'_> {
    fn normal_form(&self) -> String {
        of_function(self.to_value().as_func().expect("the value's type says so"))
    }
}

impl<T: NormalForm + ?Sized> NormalForm for &T {
    #[track_caller]
    fn normal_form(&self) -> String {
        T::normal_form(self)
    }
}

/// A function printed alone lacks its attributes and metadata, so this starts from the module.
pub(super) fn of_function(function: Func) -> String {
    let module = function.module().expect("a function is in a module");
    let position = module.functions().position(|other| other == function);
    Writer::new(&Listing::of(module, &text_of(module))).function(position.expect("it is there"))
}

/// In LLVM's text an unnamed struct looks like an unnamed value, so each has a name for a moment.
fn text_of(module: Mod) -> String {
    let unnamed = with_deep_stack(|| module.unnamed_structs());
    (1..).zip(&unnamed).for_each(|(number, ty)| ty.set_struct_name(&format!("type#{number}")));
    let text = module.to_string();
    unnamed.iter().for_each(|ty| ty.set_struct_name(""));
    text
}
