//! Rust functions that the JIT's code calls directly.

use super::closure::declaration;
use super::{Argument, Signature, UncheckedFunction};
use crate::Result;
use crate::llvm::Mod;
use crate::llvm::emit::AttributeSite;
use crate::llvm::exec::Address;

/// What [`define_address`](super::JitBuilder::define_address) takes: an `extern "C"` function
/// pointer of [`CType`]s, whose type is checked, or an [`UncheckedFunction`].
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not a function pointer with numbers and raw pointers",
    note = "cast the function: `f as extern \"C\" fn(_, _) -> _`, or use `UncheckedFunction` for any other type"
)]
pub trait NativeFunction {
    #[doc(hidden)]
    fn into_native(self) -> Native;
}

/// A type that C and LLVM pass in the same way: `()`, `bool`, an integer of up to 64 bits, a float
/// or a raw pointer.
pub trait CType: Argument {
    /// The attribute by which a caller fills the rest of the register, which Rust relies on.
    #[doc(hidden)]
    const EXTENSION: Option<&str> = None;
}

macro_rules! c_types {
    ($($extension:expr => $($ty:ty),*;)*) => {$($(
        impl CType for $ty {
            const EXTENSION: Option<&str> = $extension;
        }
    )*)*};
}

c_types! {
    None => (), i32, i64, isize, u32, u64, usize, f32, f64;
    Some("signext") => i8, i16;
    Some("zeroext") => bool, u8, u16;
}

impl<T> CType for *const T {}
impl<T> CType for *mut T {}

#[expect(unnameable_types, reason = "only hidden methods use it")]
pub struct Native {
    address: Address,
    signature: Option<Signature>,
    extensions: Vec<Option<&'static str>>,
}

impl NativeFunction for UncheckedFunction {
    fn into_native(self) -> Native {
        Native { address: self.0, signature: None, extensions: Vec::new() }
    }
}

macro_rules! functions {
    ($($ty:ident $index:tt),*) => {
        functions!(@ extern "C" fn($($ty),*) -> R; $($ty)*);
        functions!(@ unsafe extern "C" fn($($ty),*) -> R; $($ty)*);
    };
    (@ $function:ty; $($ty:ident)*) => {
        impl<R: CType, $($ty: CType),*> NativeFunction for $function {
            fn into_native(self) -> Native {
                let signature = Signature { result: R::kind(), parameters: vec![$($ty::kind()),*] };
                let (address, extensions) = (Address(self as usize), vec![$($ty::EXTENSION),*]);
                Native { address, signature: Some(signature), extensions }
            }
        }
    };
}

functions!();
for_each_arity!(functions);

impl Native {
    /// Takes the place of a declaration in the copy that runs.
    pub(super) fn bind(&self, module: Mod, name: &str) -> Result {
        let function = declaration(module, name, self.signature.as_ref(), "Rust function")?;
        if self.address.0 == 0 {
            bail!("the address given for `@{name}` is null");
        }
        if let Some(signature) = &self.signature {
            let moves = |position| {
                let site = AttributeSite::Parameter(position as u32);
                ["byval", "nest", "swiftself", "swifterror", "swiftasync", "inalloca"]
                    .iter()
                    .any(|it| function.attribute_text(site, it).is_some())
            };
            if function.convention() != 0
                || *signature != Signature::of(function)
                || (0..signature.parameters.len()).any(moves)
            {
                bail!(
                    "`@{name}` is not called as C calls a `{signature}`\ngive it a closure with `define`"
                );
            }
        }
        for (extension, position) in self.extensions.iter().zip(0..) {
            let Some(extension) = extension else { continue };
            let site = AttributeSite::Parameter(position);
            let other = if *extension == "signext" { "zeroext" } else { "signext" };
            if function.attribute_text(site, other).is_some() {
                bail!(
                    "parameter {} of `@{name}` is `{other}`, but its Rust type needs `{extension}`",
                    position + 1
                );
            }
            function.mark(site, extension);
        }
        function.copy_attributes_to_calls();
        function.replace_uses_with(module.context().pointer_to(self.address));
        Ok(())
    }
}
