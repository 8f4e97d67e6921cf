#![expect(
    private_interfaces,
    reason = "a private type in its signature keeps users from calling a method"
)]

use std::path::{Path, PathBuf};

use inkwell::module::Module;

use super::IrWorld;
use crate::llvm::{Mod, Source};
use crate::{Error, Result};

/// What [`IrWorld::adopt`] and [`IrWorld::link`] take: an inkwell module of any context, text IR,
/// the bytes of bitcode or text, or the `Path` of a file with either.
#[diagnostic::on_unimplemented(
    message = "a `{Self}` is not a module, text, bytes or a path",
    note = "for a module of another version of inkwell, pass `module.write_bitcode_to_memory().as_slice()`"
)]
pub trait IrSource {
    /// Whether it is a module that is freed once it has been read.
    #[doc(hidden)]
    const IS_OWNED_MODULE: bool = false;

    #[doc(hidden)]
    fn input(&self) -> Input<'_>;

    #[doc(hidden)]
    fn hand_to(self, world: &IrWorld) -> Result
    where
        Self: Sized,
    {
        world.adopt_copy(self.input())
    }
}

#[derive(Clone, Copy)]
pub(super) enum Input<'a> {
    Module(Mod),
    Bytes(&'a [u8]),
    File(&'a Path),
}

impl Input<'_> {
    /// Gives `read` the input as text or bitcode.
    pub(super) fn serialized<T>(self, read: impl FnOnce(Source) -> Result<T>) -> Result<T> {
        match self {
            Input::Bytes(bytes) => {
                let source = Source { name: "<text>", bytes };
                if source.is_bitcode() {
                    return read(Source { name: "<bitcode>", bytes });
                }
                let is_file_name =
                    !bytes.contains(&b'\n') && (bytes.ends_with(b".ll") || bytes.ends_with(b".bc"));
                let hint = "\na string is read as IR: for a file, pass `Path::new(..)`";
                read(source).map_err(|error| match is_file_name {
                    true => error.map_message(|it| format!("{it}{hint}")),
                    false => error,
                })
            }
            Input::File(path) => {
                let name = path.to_string_lossy();
                let bytes = std::fs::read(path)
                    .map_err(|error| Error::new(format!("cannot read {name}: {error}")))?;
                read(Source { name: &name, bytes: &bytes })
            }
            Input::Module(module) => {
                verify_outsider(module)?;
                read(Source { name: &module.name(), bytes: &module.bitcode() })
            }
        }
    }
}

/// LLVM can copy only a module that verifies. This one may have been through any edit.
pub(super) fn verify_outsider(module: Mod) -> Result {
    let judge = IrWorld::new();
    judge.expose();
    judge.verify_module(module)
}

impl IrSource for Module<'_> {
    const IS_OWNED_MODULE: bool = true;

    fn input(&self) -> Input<'_> {
        Input::Module(Mod::of(self))
    }

    fn hand_to(self, world: &IrWorld) -> Result {
        match Mod::of(&self).context() == world.ctx() {
            true => world.adopt_own(self),
            false => world.adopt_copy(self.input()),
        }
    }
}

impl<T: IrSource + ?Sized> IrSource for &T {
    fn input(&self) -> Input<'_> {
        T::input(self)
    }
}

macro_rules! sources {
    ($($variant:ident: $($ty:ty),*;)*) => {$($(
        impl IrSource for $ty {
            fn input(&self) -> Input<'_> {
                Input::$variant(self.as_ref())
            }
        }
    )*)*};
}

sources! {
    Bytes: str, String, [u8], Vec<u8>;
    File: Path, PathBuf;
}

impl<const LENGTH: usize> IrSource for [u8; LENGTH] {
    fn input(&self) -> Input<'_> {
        Input::Bytes(self)
    }
}
