//! The checker of entry and exit hooks.
//!
//! **Model.** A path carries the number of open entries: calls of the entry hook that no call of
//! the exit hook has answered. It must never fall below zero, and must be zero wherever the function
//! is left. Unless nesting is allowed, it also rises just once, and all work is done while it is one.
//!
//! **Left** means a `ret`, or unwinding by a `resume`, a call that may throw, a landing pad that the
//! unwinder skips, or a funclet's edge to the caller. `unreachable`, `noreturn` and `nounwind` are
//! believed, except under SEH, and where `nounwind` rests on a pad that the runtime can skip. The
//! hooks are taken not to throw.
//!
//! **Branches** go both ways, unless they test a constant or the selector of the latest exception.
//!
//! **Cost.** A block is read for at most a few counts and selectors. Two counts are enough to find
//! a fault at any exit beyond it. Selectors are not followed from a pad with more than 16.
//!
//! **Not proved.** Hooks that pair up only because two other branches agree are reported as a fault.
//! `longjmp`, a failing guard and a hardware fault outside a marked scope are not seen.

mod check;
mod fault;
mod nesting;
mod report;
mod runtime;
mod selector;
mod visited;
mod walk;
mod work;

pub use self::check::Balance;
pub use self::report::{BalanceReport, NonLocalJump};
