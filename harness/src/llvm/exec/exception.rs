//! Exceptions of the Itanium C++ ABI, as the C++ runtime throws and catches them.

use std::cell::RefCell;
use std::ffi::{CStr, c_char, c_void};
use std::fmt;

/// A C++ exception: one that left a function, or one for a Rust closure to throw.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum Exception {
    /// A `char`.
    I8(i8),
    /// A `short`.
    I16(i16),
    /// An `int`.
    I32(i32),
    /// A `long`.
    I64(i64),
    /// A `float`.
    F32(f32),
    /// A `double`.
    F64(f64),
    /// Any other type, by its mangled name. It cannot be thrown from Rust.
    Other(String),
}

#[repr(C)]
struct TypeInfo {
    virtual_table: *const c_void,
    name: *const c_char,
}

type Destructor = Option<unsafe extern "C" fn(*mut c_void)>;

unsafe extern "C-unwind" {
    fn __cxa_throw(object: *mut c_void, ty: *const TypeInfo, destructor: Destructor) -> !;
    fn __cxa_end_catch();
}

unsafe extern "C" {
    fn __cxa_allocate_exception(size: usize) -> *mut c_void;
    fn __cxa_free_exception(object: *mut c_void);
    fn __cxa_begin_catch(exception: *mut c_void) -> *mut c_void;
    fn __cxa_current_exception_type() -> *const TypeInfo;
}

macro_rules! scalar_exceptions {
    ($($variant:ident($scalar:ident): $type_info:ident, $mangled:literal;)*) => {
        unsafe extern "C" {
            $(static $type_info: TypeInfo;)*
        }

        $(impl From<$scalar> for Exception {
            fn from(value: $scalar) -> Exception {
                Exception::$variant(value)
            }
        })*

        impl fmt::Display for Exception {
            fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
                match self {
                    $(Exception::$variant(value) => write!(formatter, "{} {value:?}", stringify!($scalar)),)*
                    Exception::Other(name) => write!(formatter, "a `{name}`"),
                }
            }
        }

        impl Exception {
            /// # Safety
            /// `object` has the type with that mangled name.
            unsafe fn read(name: &CStr, object: *mut c_void) -> Exception {
                // SAFETY: the caller's promise.
                $(if name == $mangled { return Exception::$variant(unsafe { *object.cast() }); })*
                Exception::Other(name.to_string_lossy().into_owned())
            }

            /// Returns only for an exception that cannot be thrown.
            pub(super) fn throw(self) {
                // SAFETY: the object has the size and the type that the runtime is told.
                unsafe {
                    match self {
                        $(Exception::$variant(value) => {
                            let object = __cxa_allocate_exception(size_of::<$scalar>());
                            object.cast::<$scalar>().write(value);
                            throw_tracked(object, &raw const $type_info as _, None)
                        })*
                        Exception::Other(_) => {}
                    }
                }
            }
        }
    };
}

scalar_exceptions! {
    I8(i8): _ZTIc, c"c";
    I16(i16): _ZTIs, c"s";
    I32(i32): _ZTIi, c"i";
    I64(i64): _ZTIl, c"l";
    F32(f32): _ZTIf, c"f";
    F64(f64): _ZTId, c"d";
}

impl Exception {
    /// Catches and destroys the exception that a catch-all landing pad received.
    ///
    /// # Safety
    /// `exception` is that pad's pointer.
    pub(super) unsafe fn catch(exception: *mut c_void) -> Exception {
        // SAFETY: the caller's promise. The object and its type live until the catch ends.
        unsafe {
            let object = __cxa_begin_catch(exception);
            let caught = match __cxa_current_exception_type().as_ref().filter(|_| !object.is_null())
            {
                Some(ty) => Exception::read(CStr::from_ptr(ty.name), object),
                None => Exception::Other("foreign exception".to_owned()),
            };
            __cxa_end_catch();
            caught
        }
    }
}

thread_local! {
    /// Thrown and not yet destroyed. Wrong IR can drop an exception, which the runtime never frees.
    static LIVE: RefCell<Vec<(*mut c_void, Destructor)>> = const { RefCell::new(Vec::new()) };
}

/// Stands in for `__cxa_throw`.
pub(super) unsafe extern "C-unwind" fn throw_tracked(
    object: *mut c_void,
    ty: *const c_void,
    destructor: Destructor,
) -> ! {
    unsafe extern "C" fn destroy(object: *mut c_void) {
        let entry =
            LIVE.with_borrow_mut(|live| live.extract_if(.., |(known, _)| *known == object).next());
        if let Some((_, Some(destructor))) = entry {
            // SAFETY: it is the destructor that the object was thrown with.
            unsafe { destructor(object) }
        }
    }
    LIVE.with_borrow_mut(|live| live.push((object, destructor)));
    // SAFETY: the caller passes what `__cxa_throw` takes.
    unsafe { __cxa_throw(object, ty.cast(), Some(destroy)) }
}

/// Ends the handlers that executed code entered and never left, and gives their number.
pub(super) fn end_open_catches() -> usize {
    let mut count = 0;
    // SAFETY: Rust has no C++ handler open, so each of these is the executed code's.
    unsafe {
        while !__cxa_current_exception_type().is_null() {
            __cxa_end_catch();
            count += 1;
        }
    }
    count
}

/// Call this only when no code that could still refer to an exception is loaded on this thread.
pub fn free_lost_exceptions() {
    for (object, _) in LIVE.take() {
        // SAFETY: the runtime has not destroyed the object, so it has not freed it.
        unsafe { __cxa_free_exception(object) }
    }
}
