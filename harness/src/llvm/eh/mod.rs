//! Reading and writing the IR of exceptions: call sites, pads and personalities.

mod attributes;
mod call_site;
mod flow;
mod function;
mod intrinsic;
#[cfg(test)]
mod intrinsic_tests;
mod jump;
mod pad;
mod personality;
mod platform;
mod site;

pub use self::call_site::CallSite;
pub use self::flow::{Comparison, PhiNode};
pub use self::function::SourceLocation;
pub use self::intrinsic::Intrinsic;
pub use self::pad::{Clause, LandingPad, ScopePad};
pub use self::personality::Personality;
pub use self::platform::Platform;
pub use self::site::Site;
