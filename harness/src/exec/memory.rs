use std::ffi::CString;

use super::reference::Item;
use super::variable::is_padding;
use super::{Data, Datum, Kind, Plain, Supplied, Variable};
use crate::error::Blame;
use crate::llvm::exec::{Lent, items_from};
use crate::world::bare;
use crate::{Error, IrWorld, Result};

/// The memory of executed code, on the JIT or in the interpreter.
///
/// A raw pointer from that code is only an address, and this reads and writes what is there
/// without `unsafe`. The interpreter checks each access as it does an instruction's. The JIT knows
/// the bounds of global variables and of the running call's references, and otherwise only whether
/// an address is mapped.
///
/// ```
/// # use ir_harness::prelude::*;
/// # let world = &IrWorld::new();
/// world.parse("@primes = global [3 x i16] [i16 2, i16 3, i16 5] \n define ptr @f() { ret ptr @primes }")?;
/// let run = world.interpret("f").call(())?;
/// assert_eq!(run.memory().slice(run.result::<*const i16>()?, 2)?, [2, 3]);
/// assert_eq!(run.memory().variable::<[i16; 3]>("primes")?, [2, 3, 5]);
/// # Ok::<(), Error>(())
/// ```
#[derive(Clone, Copy)]
pub struct Memory<'a>(pub(crate) &'a dyn Backend);

/// All that differs between the JIT's memory and the interpreter's.
pub(crate) trait Backend {
    fn world(&self) -> &IrWorld;
    fn read(&self, address: u64, size: u64) -> Result<Contents>;
    /// Up to the first NUL.
    fn read_string(&self, address: u64) -> Result<Vec<u8>>;
    fn write(&self, address: u64, bytes: &[u8]) -> Result;
    fn variable(&self, name: &str) -> Result<Variable>;
}

pub(crate) struct Contents {
    pub bytes: Vec<u8>,
    /// The offsets of the bytes that are poison or `undef`, in order.
    pub ill_defined: Vec<usize>,
}

impl Contents {
    /// `is_padding` tells the offsets at which anything will do.
    pub(super) fn defined(self, is_padding: impl Fn(usize) -> bool) -> Result<Vec<u8>> {
        match self.ill_defined.iter().find(|&&offset| !is_padding(offset)) {
            Some(offset) => Err(Error::fault(format!(
                "byte {offset} of the memory that is read is poison or was never written"
            ))),
            None => Ok(self.bytes),
        }
    }
}

impl Memory<'_> {
    /// The value that a pointer leads to.
    #[track_caller]
    pub fn read<T: Plain>(&self, pointer: *const T) -> Result<T> {
        Ok(self.slice(pointer, 1)?[0])
    }

    /// A copy of `count` elements.
    #[track_caller]
    pub fn slice<T: Plain>(&self, start: *const T, count: usize) -> Result<Vec<T>> {
        let bytes = self.read_items(start as u64, count, &Item::of::<T>()).at_caller()?;
        Ok(items_from(&bytes, count))
    }

    /// Text that ends in NUL, and is UTF-8.
    #[track_caller]
    pub fn string<T>(&self, start: *const T) -> Result<String> {
        let not_text = |error: std::ffi::IntoStringError| {
            let text = error.into_cstring();
            Error::new(format!("the string {text:?} is not UTF-8\nread it as a `CString`"))
        };
        self.c_string(start)?.into_string().map_err(not_text).at_caller()
    }

    /// Any bytes that end in NUL.
    #[track_caller]
    pub fn c_string<T>(&self, start: *const T) -> Result<CString> {
        let bytes = non_null(start as u64).and_then(|it| self.0.read_string(it)).at_caller()?;
        Ok(CString::new(bytes).expect("it was read up to the first NUL"))
    }

    /// Writes a value, or the elements of a slice.
    #[track_caller]
    pub fn write<D: Data + ?Sized>(&self, start: *mut D::Item, data: &D) -> Result {
        let bytes = Lent::new(data.items()).bytes();
        self.check_item(&Item::of::<D::Item>()).at_caller()?;
        if bytes.is_empty() {
            return Ok(());
        }
        non_null(start as u64).and_then(|address| self.0.write(address, &bytes)).at_caller()
    }

    /// The value of a global variable, whose type must be the one that `T` spells.
    #[track_caller]
    pub fn variable<T: Datum>(&self, name: &str) -> Result<T> {
        self.0.variable(bare(name)).and_then(|variable| variable.read(*self)).at_caller()
    }

    /// Gives a global variable a new value of its type.
    #[track_caller]
    pub fn set_variable(&self, name: &str, value: &(impl Data + ?Sized)) -> Result {
        let set = |variable: Variable| variable.write(&Supplied::new(name, value), *self);
        self.0.variable(bare(name)).and_then(set).at_caller()
    }

    /// Where a global variable is.
    #[track_caller]
    pub fn address_of<T>(&self, name: &str) -> Result<*mut T> {
        Ok(self.0.variable(bare(name)).at_caller()?.address as *mut T)
    }

    fn read_items(&self, address: u64, count: usize, item: &Item) -> Result<Vec<u8>> {
        const MAX_BYTES: usize = 1 << 30;
        self.check_item(item)?;
        let size = match count.checked_mul(item.size).filter(|size| *size <= MAX_BYTES) {
            Some(0) => return Ok(Vec::new()),
            Some(size) => size,
            None => bail!("{count} elements of `{}` are more than 1 GiB to read", item.name),
        };
        let contents = self.0.read(non_null(address)?, size as u64)?;
        let Some(kind) = item.kind.as_ref().filter(|_| !contents.ill_defined.is_empty()) else {
            return contents.defined(|_| false);
        };
        let scalars = kind.scalars();
        contents.defined(|at| is_padding(&scalars, at % item.size, size_of::<usize>()))
    }

    fn check_item(&self, item: &Item) -> Result {
        let module = self.0.world().ir();
        let is_pointer = |kind: &Kind| *kind == Kind::Pointer;
        let has_pointers = item.kind.as_ref().is_some_and(|kind| kind.contains(&is_pointer));
        if item.size > 1 && module.is_big_endian() != cfg!(target_endian = "big")
            || has_pointers && module.pointer_width(0) != usize::BITS
        {
            bail!(
                "the module's byte order or size of pointer is not that of `{}`\nread and write bytes",
                item.name
            );
        }
        item.check_layout(module)
    }
}

fn non_null(address: u64) -> Result<u64> {
    if address == 0 { Err(Error::fault("the pointer is null")) } else { Ok(address) }
}
