//! Reading and writing the IR of exceptions: call sites, pads and personalities.

mod call_site;
mod flow;
mod function;
mod intrinsic;
mod pad;

pub use self::call_site::CallSite;
pub use self::flow::{Comparison, PhiNode};
pub use self::function::{Personality, Platform, SourceLocation};
pub use self::intrinsic::Intrinsic;
pub use self::pad::{Clause, LandingPad, ScopePad};
