use std::ffi::c_void;

use crate::random::Random;

/// While it lives, the next objects that LLVM makes get addresses in no particular order.
///
/// An allocator hands out first what was freed last, so this leaves holes of the sizes that values
/// have, freed in a random order. What stays allocated keeps the holes from merging.
pub struct ScrambledHeap {
    kept: Vec<*mut c_void>,
}

impl ScrambledHeap {
    pub fn new(seed: u64, instructions: usize) -> ScrambledHeap {
        const MAX_HOLES_OF_A_SIZE: usize = 512;
        let count = (instructions + 8).min(MAX_HOLES_OF_A_SIZE);
        let (mut random, mut kept, mut holes) = (Random(seed), Vec::new(), Vec::new());
        for size in (72..=232).step_by(16) {
            for _ in 0..count {
                // SAFETY: `malloc` takes any size.
                let (hole, wall) = unsafe { (libc::malloc(size), libc::malloc(size)) };
                holes.push(hole);
                kept.push(wall);
            }
        }
        while !holes.is_empty() {
            // SAFETY: each comes from `malloc`, and leaves the list as it is freed.
            unsafe { libc::free(holes.swap_remove(random.below(holes.len()))) };
        }
        ScrambledHeap { kept }
    }
}

impl Drop for ScrambledHeap {
    fn drop(&mut self) {
        // SAFETY: each comes from `malloc`, and has no other owner.
        self.kept.iter().for_each(|wall| unsafe { libc::free(*wall) });
    }
}
