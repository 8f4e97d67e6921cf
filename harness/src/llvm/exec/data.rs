//! Rust's data as the bytes that executed code sees, and that code's memory as bytes.

use std::cell::Cell;
use std::hint::black_box;
use std::marker::PhantomData;
use std::ops::Range;
use std::ptr;

use super::Kind;
use crate::llvm::{Crash, guarded};

/// A type that is nothing but its bytes: a number, a raw pointer, an array of those, or a
/// `#[repr(C)]` struct of those with `#[derive(Clone, Copy, Datum)]`.
///
/// # Safety
/// The type has no interior mutability, and any bytes are a value of it.
pub unsafe trait Plain: Copy {
    /// Its fields, if they are known.
    #[doc(hidden)]
    fn layout() -> Option<Kind> {
        None
    }
}

macro_rules! plain {
    ($($kind:expr => $($ty:ty),*;)*) => {$($(
        // SAFETY: any bytes are a number.
        unsafe impl Plain for $ty {
            fn layout() -> Option<Kind> {
                Some($kind)
            }
        }
    )*)*};
}

plain! {
    Kind::Int(Self::BITS) => i8, i16, i32, i64, i128, isize, u8, u16, u32, u64, u128, usize;
    Kind::Float => f32;
    Kind::Double => f64;
}

// SAFETY: a thin pointer may hold any address.
unsafe impl<T> Plain for *const T {
    fn layout() -> Option<Kind> {
        Some(Kind::Pointer)
    }
}

// SAFETY: as above.
unsafe impl<T> Plain for *mut T {
    fn layout() -> Option<Kind> {
        Some(Kind::Pointer)
    }
}

// SAFETY: an array is nothing but its elements.
unsafe impl<T: Plain, const LENGTH: usize> Plain for [T; LENGTH] {
    fn layout() -> Option<Kind> {
        Some(Kind::array::<T>(T::layout()?, LENGTH))
    }
}

/// Plain data that Rust has borrowed for executed code.
#[expect(unnameable_types, reason = "only hidden methods use it")]
pub struct Lent<'a> {
    start: usize,
    size: usize,
    is_writable: bool,
    borrow: PhantomData<&'a ()>,
}

impl<'a> Lent<'a> {
    pub fn new<T: Plain>(items: &'a [T]) -> Lent<'a> {
        Lent::of(items, false)
    }

    pub fn of_cells<T: Plain>(items: &'a [Cell<T>]) -> Lent<'a> {
        Lent::of(items, true)
    }

    fn of<T>(items: &'a [T], is_writable: bool) -> Lent<'a> {
        let (start, size) = (items.as_ptr().expose_provenance(), size_of_val(items));
        Lent { start, size, is_writable, borrow: PhantomData }
    }

    pub fn range(&self) -> Range<usize> {
        self.start..self.start + self.size
    }

    /// As they are now, with whatever is in the padding.
    pub fn bytes(&self) -> Vec<u8> {
        let mut bytes = vec![0; self.size];
        // SAFETY: the data is borrowed, and the vector is as long.
        unsafe { copy(bytes.as_mut_ptr().expose_provenance(), self.start, self.size) };
        bytes
    }

    /// Of cells.
    pub fn set(&self, bytes: &[u8]) {
        assert!(self.is_writable && bytes.len() == self.size);
        // SAFETY: cells can be written, and any bytes are a value of theirs.
        unsafe { copy(self.start, bytes.as_ptr().expose_provenance(), self.size) }
    }

    /// Undoes what executed code wrote, given what `bytes` gave before. Says whether it wrote.
    pub fn restore(&self, earlier: &[u8]) -> bool {
        assert_eq!(earlier.len(), self.size);
        let was_written = self.bytes() != earlier;
        if was_written {
            // SAFETY: the memory is writable, as it was just written, and gets back the value that
            // its other borrowers rely on.
            unsafe { copy(self.start, earlier.as_ptr().expose_provenance(), self.size) }
        }
        was_written
    }
}

/// The elements that these bytes hold.
pub fn items_from<T: Plain>(bytes: &[u8], count: usize) -> Vec<T> {
    assert_eq!(Some(bytes.len()), count.checked_mul(size_of::<T>()));
    let mut items = Vec::<T>::with_capacity(count);
    // SAFETY: there is room for the bytes, and any bytes are a `T`.
    unsafe {
        ptr::copy_nonoverlapping(bytes.as_ptr(), items.as_mut_ptr().cast(), bytes.len());
        items.set_len(count);
    }
    items
}

/// An address from executed code is trusted as far as that code is.
pub fn read_memory(address: u64, size: u64) -> Result<Vec<u8>, Crash> {
    let mut bytes = vec![0; size as usize];
    let to = bytes.as_mut_ptr().expose_provenance();
    // SAFETY: the vector is long enough, and a bad address is caught.
    guarded(|| unsafe { copy(to, address as usize, size as usize) }).map(|()| bytes)
}

pub fn read_string(address: u64) -> Result<Vec<u8>, Crash> {
    // SAFETY: it only reads, and a bad address is caught.
    let length = guarded(|| unsafe { libc::strlen(black_box(address as *const _)) })?;
    read_memory(address, length as u64)
}

pub fn write_memory(address: u64, bytes: &[u8]) -> Result<(), Crash> {
    // SAFETY: it writes where executed code asked, which could have written there itself.
    guarded(|| unsafe { copy(address as usize, bytes.as_ptr().expose_provenance(), bytes.len()) })
}

/// A copy that the compiler cannot see, so it assumes neither that padding is undefined nor that
/// shared data is as it was.
///
/// # Safety
/// As for `memmove`.
unsafe fn copy(to: usize, from: usize, size: usize) {
    let memmove = black_box(libc::memmove as unsafe extern "C" fn(_, _, _) -> _);
    // SAFETY: the caller's promise.
    unsafe {
        memmove(ptr::with_exposed_provenance_mut(to), ptr::with_exposed_provenance(from), size)
    };
}
