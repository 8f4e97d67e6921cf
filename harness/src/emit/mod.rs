//! Builds function bodies, for both `ir!` and shapes. Nothing is folded, and nothing is checked:
//! operands have the types that LLVM asks for.
//!
//! ```text
//! let note = declare(module, "note", void.returned_by(&[i32], false), &["nounwind"]);
//! let mut e = Emitter::new(module.add_function("f", signature));    // stands in a new `entry`
//! let sum = e.variable(i32, "sum");
//! e.set(sum, i32.zero());
//! let (each, i) = e.begin_for("i", i32.zero(), e.function().parameter(0), one);
//!     let before = e.get(sum);
//!     let after = e.push(before.new_binary(Opcode::LLVMAdd, i).with_flags(Flags::NSW));
//!     e.set(sum, *after);
//!     e.call(note, &[i]);
//! e.end_loop(each);
//! let total = e.get(sum);
//! e.ret(Some(total));
//! e.finish();
//! ```
//!
//! | Area | Calls |
//! |---|---|
//! | Instructions | `push` takes any `new_*` of `llvm/emit/instruction.rs`, terminators too |
//! | Blocks by hand | `new_block`, `enter`, `block`, `is_open`, `br`, `push(c.new_cond_br(a, b))`, `push(x.new_switch(default)).add_switch_case(k, to)` |
//! | Variables | `variable`, `get`, `set`; `finish` makes their phis, over every edge that exists by then |
//! | Calls | `call`: an invoke wherever a scope would see the exception. `must_tail_call` |
//! | `if` | `begin_if`, `begin_else`, `end_if` |
//! | Loops | `begin_loop` (then `leave_unless`, for a `while`) or `begin_for`; `break_loop`, `continue_loop`; `end_loop` |
//! | `try` | `begin_try(&[Some(i32), None])`, the body, `begin_catch` and a handler for each entry, `end_try` |
//! | Destructor | `begin_cleanup`, the body, `end_cleanup(code)`: `code` runs on every way out |
//! | `throw(T..)` | `begin_filter`, the body, `end_filter` |
//! | Throwing | `throw(value)`, `rethrow()` |
//! | MSVC | `use_funclets()` before the first scope |
//!
//! - After a terminator the emitter is not open, and further code starts a block that nothing
//!   leads to. Ask `is_open` to avoid that. Structure makes no other dead block, except the
//!   handlers of a `try` in which nothing can throw.
//! - `ret`, `break_loop` and `continue_loop` run the cleanups and end the handlers that they leave.
//!   They must not leave the code of a cleanup.
//! - An edge made by hand runs no cleanup. It may enter any block of `if`, `begin_loop` or a `try`
//!   body, but not a `for` or a handler, whose values are not variables.
//! - What `get` returned may be deleted by `finish`, whose result tells what took its place.

mod call;
mod cleanup;
mod control;
mod emitter;
mod exception;
mod funclet;
mod itanium;
mod scope;
pub mod script;
mod variable;

pub(crate) use self::call::declare;
pub(crate) use self::control::Loop;
pub(crate) use self::emitter::Emitter;
pub(crate) use self::exception::declare_personality;
pub(crate) use self::variable::Variable;
pub(crate) use crate::llvm::emit::{Flags, Predicate};
