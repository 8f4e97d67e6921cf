//! The references that cross as a `ptr`. Each one points to the data, never to a Rust header.

use std::cell::Cell;
use std::ffi::{CStr, CString};
use std::slice;

use super::{Argument, Kind, Passed, Plain};
use crate::llvm::exec::{bytes_of, writable_bytes_of};

/// What a reference that is passed to executed code may lead to: a [`Plain`] value, or a slice,
/// `Vec` or boxed slice of them.
///
/// Anything else would show the code a Rust header, and does not compile:
///
/// ```compile_fail,E0277
/// # let world = ir_harness::IrWorld::new();
/// # let jit = world.jit().compile().unwrap();
/// jit.call::<()>("f", (&vec![vec![1, 2]],));
/// ```
#[diagnostic::on_unimplemented(
    message = "executed code cannot be given a reference to `{Self}`",
    label = "not a number, a raw pointer, or an array, slice or `Vec` of those",
    note = "pass a raw pointer, or implement `Plain` for a `#[repr(C)]` struct"
)]
pub trait Data {
    /// The type of one element.
    type Item: Plain;

    /// The elements, in the order in which executed code sees them.
    fn items(&self) -> &[Self::Item];

    /// The same elements, to be written.
    fn items_mut(&mut self) -> &mut [Self::Item];
}

#[diagnostic::do_not_recommend]
impl<T: Plain> Data for T {
    type Item = T;

    fn items(&self) -> &[T] {
        slice::from_ref(self)
    }

    fn items_mut(&mut self) -> &mut [T] {
        slice::from_mut(self)
    }
}

macro_rules! sequences {
    ($($ty:ty),*) => {$(
        impl<T: Plain> Data for $ty {
            type Item = T;

            fn items(&self) -> &[T] {
                self
            }

            fn items_mut(&mut self) -> &mut [T] {
                self
            }
        }
    )*};
}

sequences!([T], Vec<T>, Box<[T]>);

macro_rules! references {
    ($([$($generics:tt)*] $ty:ty, |$value:ident| $passed:expr;)*) => {$(
        impl<$($generics)*> Argument for $ty {
            const KIND: Kind = Kind::Pointer;

            fn pass<'a>(self) -> Passed<'a>
            where
                Self: 'a,
            {
                let $value = self;
                $passed
            }
        }
    )*};
}

references! {
    [T: Data + ?Sized] &T, |data| Passed::Shared(bytes_of(data.items()));
    [T: Data + ?Sized] &mut T, |data| writable(Cell::from_mut(data.items_mut()).as_slice_of_cells());
    [T: Plain] &Cell<T>, |cell| writable(slice::from_ref(cell));
    [] &CStr, |text| Passed::Shared(text.to_bytes_with_nul());
    [] &CString, |text| text.as_c_str().pass();
    [] &str, |text| Passed::Text([text.as_bytes(), &[0]].concat());
    [] &String, |text| text.as_str().pass();
}

fn writable<T: Plain>(items: &[Cell<T>]) -> Passed<'_> {
    Passed::Writable(writable_bytes_of(items))
}
