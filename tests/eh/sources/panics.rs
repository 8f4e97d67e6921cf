//! Panics through drops, catches the panic, and passes it on.

use std::panic::{catch_unwind, resume_unwind, set_hook};

struct Noisy(u32);

impl Drop for Noisy {
    fn drop(&mut self) {
        println!("drop {}", self.0);
    }
}

fn descend(level: u32, fails_at: u32) -> u32 {
    let _noisy = Noisy(level);
    assert!(level != fails_at, "level {level}");
    if level == 0 { 0 } else { descend(level - 1, fails_at) + 1 }
}

fn main() {
    set_hook(Box::new(|_| println!("panicking")));
    for fails_at in 0..5 {
        let outcome = catch_unwind(|| {
            catch_unwind(|| descend(3, fails_at)).unwrap_or_else(|payload| resume_unwind(payload))
        });
        println!("{:?}", outcome.map_err(|payload| payload.downcast::<String>().ok()));
    }
}
