//! Rust's data as the bytes that executed code sees.

use std::cell::Cell;
use std::hint::black_box;
use std::{ptr, slice};

use super::Word;

/// A type that is nothing but its bytes: a number, a raw pointer, or an array of those.
///
/// # Safety
/// The type has no padding and no interior mutability, and any bytes are a value of it. That holds
/// for a `#[repr(C)]` struct of such types with no gaps.
pub unsafe trait Plain: Copy {}

macro_rules! plain {
    ($($ty:ty),*) => {$(
        // SAFETY: any bytes are a number.
        unsafe impl Plain for $ty {}
    )*};
}

plain!(i8, i16, i32, i64, i128, isize, u8, u16, u32, u64, u128, usize, f32, f64);

// SAFETY: a thin pointer may hold any address.
unsafe impl<T> Plain for *const T {}
// SAFETY: as above.
unsafe impl<T> Plain for *mut T {}
// SAFETY: an array has no padding of its own.
unsafe impl<T: Plain, const LENGTH: usize> Plain for [T; LENGTH] {}

pub fn bytes_of<T: Plain>(items: &[T]) -> &[u8] {
    // SAFETY: the promise of `Plain`.
    unsafe { slice::from_raw_parts(items.as_ptr().cast(), size_of_val(items)) }
}

pub fn writable_bytes_of<T: Plain>(items: &[Cell<T>]) -> &[Cell<u8>] {
    // SAFETY: the promise of `Plain`, and a cell has the layout of its content.
    unsafe { slice::from_raw_parts(items.as_ptr().cast(), size_of_val(items)) }
}

/// Shared data that executed code gets in place, so that addresses into it keep their meaning.
///
/// Whatever the code wrote there is undone when this is dropped.
pub struct SharedLoan<'a> {
    data: &'a [u8],
    original: Vec<u8>,
}

impl<'a> SharedLoan<'a> {
    pub fn new(data: &'a [u8]) -> SharedLoan<'a> {
        SharedLoan { data, original: data.to_vec() }
    }

    pub fn address(&self) -> Word {
        self.data.as_ptr().expose_provenance() as Word
    }

    pub fn was_written(&self) -> bool {
        // The compiler may otherwise assume that shared data is as it was.
        *black_box(self.data) != *self.original
    }
}

impl Drop for SharedLoan<'_> {
    fn drop(&mut self) {
        if self.was_written() {
            let data = ptr::with_exposed_provenance_mut::<u8>(black_box(self.address() as usize));
            // SAFETY: the memory is writable, as it was just written, and gets back the value that
            // its other borrowers rely on.
            unsafe { data.copy_from_nonoverlapping(self.original.as_ptr(), self.original.len()) }
        }
    }
}
