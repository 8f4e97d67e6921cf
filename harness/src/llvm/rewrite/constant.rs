//! The parts of types, and the numbers in constants.

use crate::llvm::{Ty, Val};

shim! { Ty:
    /// Of an integer or a float, or of each lane of a vector of them. Otherwise zero.
    pub fn lane_bits(self) -> u32;
    /// The lanes of a fixed vector, the elements of an array or the fields of a struct. Otherwise zero.
    pub fn part_count(self) -> u64;
}

shim! { Val:
    fn is_uniform_int(self) -> bool;
    fn uniform_int_half(self, high: bool) -> u64;
    fn is_uniform_float(self) -> bool;
    fn rounded_uniform_float(self) -> f64;
    /// Zero, null or `zeroinitializer`.
    pub fn is_all_zeros(self) -> bool;
}

impl Val {
    /// The signed value of an integer constant or of a splat of one, cut to 128 bits.
    pub fn uniform_int(self) -> Option<i128> {
        if !self.is_uniform_int() {
            return None;
        }
        Some((self.uniform_int_half(true) as i128) << 64 | self.uniform_int_half(false) as i128)
    }

    /// The value of a float constant or of a splat of one, rounded.
    pub fn uniform_float(self) -> Option<f64> {
        self.is_uniform_float().then(|| self.rounded_uniform_float())
    }
}
