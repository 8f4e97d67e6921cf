//! The boundary: all unsafe code, and the C++ shim.
//!
//! A wrapper type such as [`Inst`] says what kind of object a pointer leads to, and its methods
//! are safe for every object of that kind, within the range that each one documents. As with
//! inkwell, a wrapper is good only until its object is deleted. That is why none is public: users
//! get checked handles, and the layers above keep no wrapper across a user's code unwatched.
//!
//! Folders share C++ translation units, so their static names must differ. What differs between
//! LLVM versions stays in here.

#[macro_use]
mod ffi;

pub mod analysis;
pub mod audit;
pub mod check;
pub mod eh;
pub mod emit;
pub mod exec;
mod ir;
pub mod pass;
pub mod process;
pub mod read;
mod rewrite;
mod runtime;
pub mod version;

use inkwell::llvm_sys as sys;

pub use self::ffi::Owned;
pub use self::ir::*;
pub use self::runtime::*;
pub use self::version::{LLVM_MAJOR, llvm_bin_dir};
