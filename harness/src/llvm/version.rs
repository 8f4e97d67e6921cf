//! The LLVM in use, and what the code outside this boundary must know of it.

/// The major version of the LLVM in use.
pub const LLVM_MAJOR: u32 = match u32::from_str_radix(env!("IR_HARNESS_LLVM_MAJOR"), 10) {
    Ok(major) => major,
    Err(_) => panic!("the build script sets a number"),
};

/// Debug information is records beside the instructions. Before, it was calls of `llvm.dbg.*`.
pub const HAS_DEBUG_RECORDS: bool = LLVM_MAJOR >= 19;
/// A vector of one constant is printed as `splat (i32 1)`.
pub const PRINTS_SPLATS: bool = LLVM_MAJOR >= 20;
/// `captures(none)` has taken the place of `nocapture`.
pub const HAS_CAPTURES: bool = LLVM_MAJOR >= 21;
/// `llvm.lifetime.start` and `llvm.lifetime.end` take a size before the pointer.
pub const LIFETIMES_TAKE_A_SIZE: bool = LLVM_MAJOR < 22;
/// A masked load or store takes its alignment as an argument, after the pointer.
pub const MASKED_ACCESSES_TAKE_AN_ALIGNMENT: bool = LLVM_MAJOR < 22;

/// The folder with the tools of the LLVM in use, such as `opt` and `llvm-config`.
pub fn llvm_bin_dir() -> &'static std::path::Path {
    env!("IR_HARNESS_LLVM_BIN_DIR").as_ref()
}
