//! How values cross between Rust and C. `shim.h` is the other half.
//!
//! The conversions are `inline(always)` because users run their tests unoptimised.

use std::ffi::{CStr, c_char, c_void};
use std::mem::ManuallyDrop;
use std::ops::Deref;
use std::{ptr, slice};

use super::sys::core::LLVMDisposeMessage;

/// Declares methods that each call one function of LLVM's C API with the same arguments.
macro_rules! c_api {
    ($owner:ident: $(
        $(#[$attribute:meta])*
        $visibility:vis fn $name:ident(self $(, $argument:ident: $ty:ty)*) $(-> $result:ty)? = $c:path;
    )*) => {
        impl $owner {$(
            $(#[$attribute])*
            #[inline(always)]
            $visibility fn $name(self $(, $argument: $ty)*) $(-> $result)? {
                use $crate::llvm::ffi::{FromC, ToC};
                // SAFETY: the wrapper types hold live pointers of the kind that the function takes.
                unsafe { FromC::from_c($c(self.to_c() $(, $argument.to_c())*)) }
            }
        )*}
    };
}

/// Declares methods that the shim defines as `irh_<Owner>_<method>`, in the same folder.
///
/// The build script reads these blocks, and has the C++ compiler check each signature.
macro_rules! shim {
    ($owner:ident: $(
        $(#[$attribute:meta])*
        $visibility:vis fn $name:ident($this:ident $(, $argument:ident: $ty:ty)* $(,)?) $(-> $result:ty)?;
    )*) => {
        impl $owner {$(
            $(#[$attribute])*
            #[inline(always)]
            $visibility fn $name($this $(, $argument: $ty)*) $(-> $result)? {
                use $crate::llvm::ffi::{Abi, FromC, ToC};
                unsafe extern "C" {
                    #[link_name = concat!("irh_", stringify!($owner), "_", stringify!($name))]
                    fn call(this: <$owner as Abi>::C $(, $argument: <$ty as Abi>::C)*)
                        $(-> <$result as Abi>::C)?;
                }
                // SAFETY: the signature was checked at build time, and the pointers are live.
                unsafe { FromC::from_c(call($this.to_c() $(, $argument.to_c())*)) }
            }
        )*}
    };
}

/// Declares `Copy` wrappers of a non-null pointer into LLVM.
macro_rules! pointer_types {
    ($($(#[$attribute:meta])* $visibility:vis struct $name:ident;)*) => {$(
        $(#[$attribute])*
        #[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
        #[repr(transparent)]
        $visibility struct $name(pub(in crate::llvm) std::ptr::NonNull<std::ffi::c_void>);

        // SAFETY: the type is a transparent `NonNull`.
        unsafe impl $crate::llvm::ffi::Pointer for $name {}
    )*};
}

/// Lets integers, flags and C enums cross unchanged.
macro_rules! plain_types {
    ($($ty:ty),*) => {$(
        impl $crate::llvm::ffi::Abi for $ty {
            type C = $ty;
        }
        impl $crate::llvm::ffi::ToC<$ty> for $ty {
            #[inline(always)]
            fn to_c(self) -> $ty {
                self
            }
        }
        impl $crate::llvm::ffi::FromC<$ty> for $ty {
            #[inline(always)]
            unsafe fn from_c(c: $ty) -> $ty {
                c
            }
        }
    )*};
}

/// Declares an enum that crosses unchanged. The build script declares it to the shim as well.
macro_rules! shim_enum {
    ($(#[$attribute:meta])* $visibility:vis enum $name:ident $variants:tt) => {
        $(#[$attribute])*
        #[derive(Clone, Copy, PartialEq, Eq)]
        #[repr(u32)]
        #[allow(dead_code, reason = "the shim makes some values")]
        $visibility enum $name $variants

        plain_types!($name);
    };
}

/// The type that stands for `Self` in a shim function.
pub trait Abi {
    type C;
}

pub trait ToC<C> {
    fn to_c(self) -> C;
}

pub trait FromC<C> {
    /// # Safety
    /// `c` is what LLVM or the shim returned for a value of this type.
    unsafe fn from_c(c: C) -> Self;
}

/// # Safety
/// The type has the layout of a `NonNull`.
pub unsafe trait Pointer: Copy {}

plain_types!((), bool, u8, u32, u64, i32, i64, usize, f64);

/// Reads a pointer as a wrapper or back, with no call in an unoptimised build.
union Pun<Wrapper: Copy, T> {
    wrapper: Wrapper,
    pointer: *mut T,
}

impl<P: Pointer> Abi for P {
    type C = *mut c_void;
}

impl<P: Pointer, T> ToC<*mut T> for P {
    #[inline(always)]
    fn to_c(self) -> *mut T {
        // SAFETY: the promise of `Pointer`.
        unsafe { Pun { wrapper: self }.pointer }
    }
}

impl<P: Pointer, T> FromC<*mut T> for P {
    #[inline(always)]
    unsafe fn from_c(pointer: *mut T) -> P {
        // SAFETY: the promise of `Pointer`.
        match unsafe { Pun { pointer }.wrapper } {
            Some(wrapper) => wrapper,
            None => panic!("LLVM returned null where ir-harness expects an object"),
        }
    }
}

impl<P: Pointer> Abi for Option<P> {
    type C = *mut c_void;
}

impl<P: Pointer, T> ToC<*mut T> for Option<P> {
    #[inline(always)]
    fn to_c(self) -> *mut T {
        // SAFETY: an optional `NonNull` has the layout of a pointer.
        unsafe { Pun { wrapper: self }.pointer }
    }
}

impl<P: Pointer, T> FromC<*mut T> for Option<P> {
    #[inline(always)]
    unsafe fn from_c(pointer: *mut T) -> Option<P> {
        // SAFETY: an optional `NonNull` has the layout of a pointer.
        unsafe { Pun { pointer }.wrapper }
    }
}

impl ToC<i32> for bool {
    #[inline(always)]
    fn to_c(self) -> i32 {
        self as i32
    }
}

impl FromC<i32> for bool {
    #[inline(always)]
    unsafe fn from_c(flag: i32) -> bool {
        flag != 0
    }
}

/// The C API's `LLVMIsA...` functions answer with a pointer.
impl<T> FromC<*mut T> for bool {
    #[inline(always)]
    unsafe fn from_c(pointer: *mut T) -> bool {
        pointer as usize != 0
    }
}

#[repr(C)]
#[derive(Clone, Copy)]
pub struct RawSlice {
    data: *const c_void,
    size: usize,
}

impl RawSlice {
    /// # Safety
    /// The shim lends these bytes, which are not null, for as long as the result is used.
    pub unsafe fn bytes(&self) -> &[u8] {
        // SAFETY: the caller's promise.
        unsafe { slice::from_raw_parts(self.data.cast(), self.size) }
    }
}

/// Text that the shim lends to a callback.
impl FromC<RawSlice> for String {
    unsafe fn from_c(text: RawSlice) -> String {
        // SAFETY: the shim passes a `rust::str`.
        unsafe { copy_text(text.data.cast(), text.size) }
    }
}

impl<T: Copy> Abi for &[T] {
    type C = RawSlice;
}

impl<T: Copy> ToC<RawSlice> for &[T] {
    #[inline(always)]
    fn to_c(self) -> RawSlice {
        RawSlice { data: self.as_ptr().cast(), size: self.len() }
    }
}

impl Abi for &str {
    type C = RawSlice;
}

impl ToC<RawSlice> for &str {
    #[inline(always)]
    fn to_c(self) -> RawSlice {
        self.as_bytes().to_c()
    }
}

impl ToC<*const c_char> for &CStr {
    #[inline(always)]
    fn to_c(self) -> *const c_char {
        self.as_ptr()
    }
}

/// Copies text that LLVM owns.
///
/// # Safety
/// `data` points to `size` bytes, unless `size` is zero.
pub unsafe fn copy_text(data: *const c_char, size: usize) -> String {
    if size == 0 {
        return String::new();
    }
    // SAFETY: the caller's promise.
    String::from_utf8_lossy(unsafe { slice::from_raw_parts(data.cast(), size) }).into_owned()
}

/// Text that the C API lends.
impl FromC<*const c_char> for String {
    unsafe fn from_c(text: *const c_char) -> String {
        // SAFETY: the C API's strings end in NUL.
        unsafe { CStr::from_ptr(text) }.to_string_lossy().into_owned()
    }
}

/// A message that the C API gives away.
impl FromC<*mut c_char> for String {
    unsafe fn from_c(message: *mut c_char) -> String {
        // SAFETY: the message is ours, and is not read after it is freed.
        unsafe {
            let text = String::from_c(message.cast_const());
            LLVMDisposeMessage(message);
            text
        }
    }
}

#[unsafe(no_mangle)]
unsafe extern "C" fn irh_new_string(data: *const c_char, size: usize) -> *mut c_void {
    // SAFETY: `text` in `shim.h` passes a `StringRef`.
    Box::into_raw(Box::new(unsafe { copy_text(data, size) })).cast()
}

impl Abi for String {
    type C = *mut c_void;
}

impl FromC<*mut c_void> for String {
    unsafe fn from_c(boxed: *mut c_void) -> String {
        // SAFETY: it comes from `irh_new_string`.
        *unsafe { Box::from_raw(boxed.cast()) }
    }
}

impl Abi for Option<String> {
    type C = *mut c_void;
}

impl FromC<*mut c_void> for Option<String> {
    unsafe fn from_c(boxed: *mut c_void) -> Option<String> {
        // SAFETY: it comes from `irh_new_string`.
        (!boxed.is_null()).then(|| unsafe { String::from_c(boxed) })
    }
}

#[unsafe(no_mangle)]
unsafe extern "C" fn irh_new_list(data: *const *mut c_void, size: usize) -> *mut c_void {
    // SAFETY: `list` in `shim.h` passes a `SmallVector`, whose data is never null.
    Box::into_raw(Box::new(unsafe { slice::from_raw_parts(data, size) }.to_vec())).cast()
}

impl<P: Pointer> Abi for Vec<P> {
    type C = *mut c_void;
}

impl<P: Pointer> FromC<*mut c_void> for Vec<P> {
    unsafe fn from_c(boxed: *mut c_void) -> Vec<P> {
        // SAFETY: it comes from `irh_new_list`, and holds non-null pointers, which is what `P` is.
        unsafe {
            let mut list = ManuallyDrop::new(*Box::<Vec<*mut c_void>>::from_raw(boxed.cast()));
            Vec::from_raw_parts(list.as_mut_ptr().cast(), list.len(), list.capacity())
        }
    }
}

pointer_types! {
    /// Where a shim function that returns null stores its reason.
    pub struct ErrorSlot;
}

pub fn fallible<T>(call: impl FnOnce(ErrorSlot) -> Option<T>) -> Result<T, String> {
    let mut reason = ptr::null_mut::<c_void>();
    let result = call(ErrorSlot(ptr::NonNull::from(&mut reason).cast()));
    // SAFETY: the slot holds null, or a string that the shim made.
    let reason = unsafe { Option::<String>::from_c(reason) };
    result.ok_or_else(|| reason.unwrap_or_default())
}

/// Collects what a pair of C API functions counts and then writes out.
///
/// # Safety
/// `write` stores exactly `count` non-null pointers.
pub unsafe fn written<P: Pointer, T>(count: u32, write: impl FnOnce(*mut T)) -> Vec<P> {
    let mut items = Vec::<P>::with_capacity(count as usize);
    write(items.as_mut_ptr().cast());
    // SAFETY: the caller's promise.
    unsafe { items.set_len(count as usize) };
    items
}

/// The array argument of a C API function, which only reads it.
#[inline(always)]
pub fn array<P: Pointer, T>(items: &[P]) -> *mut T {
    ptr::from_ref(items).cast_mut().cast()
}

/// An LLVM object that has one owner.
pub trait Free: Pointer {
    fn free(self);
}

/// Makes wrappers ownable, given a `delete` method.
macro_rules! freed_by_delete {
    ($($name:ident),*) => {$(
        impl $crate::llvm::ffi::Free for $name {
            fn free(self) {
                self.delete();
            }
        }
    )*};
}

/// Frees its object when dropped.
pub struct Owned<T: Free>(pub(in crate::llvm) T);

impl<T: Free> Owned<T> {
    /// Gives the object up, to LLVM or to nobody.
    pub fn release(self) -> T {
        ManuallyDrop::new(self).0
    }
}

impl<T: Free> Deref for Owned<T> {
    type Target = T;

    #[inline(always)]
    fn deref(&self) -> &T {
        &self.0
    }
}

impl<T: Free> Drop for Owned<T> {
    fn drop(&mut self) {
        self.0.free();
    }
}

impl<T: Free> Abi for Owned<T> {
    type C = *mut c_void;
}

impl<T: Free, C> FromC<*mut C> for Owned<T> {
    unsafe fn from_c(pointer: *mut C) -> Owned<T> {
        // SAFETY: the caller's promise.
        Owned(unsafe { T::from_c(pointer) })
    }
}

impl<T: Free> Abi for Option<Owned<T>> {
    type C = *mut c_void;
}

impl<T: Free, C> FromC<*mut C> for Option<Owned<T>> {
    unsafe fn from_c(pointer: *mut C) -> Option<Owned<T>> {
        // SAFETY: the caller's promise.
        unsafe { Option::<T>::from_c(pointer) }.map(Owned)
    }
}
