use std::mem;

/// Where a function is in this program, in a form that holds in another process of the same file.
#[derive(Clone, Copy)]
pub struct Entry(pub u64);

fn origin() -> u64 {
    origin as *const () as u64
}

impl Entry {
    pub fn of(function: fn()) -> Entry {
        Entry((function as *const () as u64).wrapping_sub(origin()))
    }

    /// The entry must come from [`Entry::of`], in a process of the same file.
    pub fn function(self) -> fn() {
        // SAFETY: the program is loaded in one piece, so its functions keep their distances.
        unsafe { mem::transmute::<*const (), fn()>(self.0.wrapping_add(origin()) as *const ()) }
    }
}
