//! What gets past a landing pad, by the source of each personality's runtime.

use crate::llvm::eh::{Clause, LandingPad, Personality};

/// How an exception can pass a pad without entering it.
#[derive(Clone, Copy, PartialEq)]
pub enum Bypass {
    /// It matches no clause. With the `cleanup` flag it enters, and its selector says why.
    Unmatched,
    /// It is forced, and the first clause is a filter. The flag does not help, and selectors are zero.
    ForcedPastFilter,
    /// It is forced, and the pad has a catch-all. No form of the pad both catches and sees it.
    ForcedPastCatchAll,
}

pub fn bypass(pad: LandingPad, personality: Personality) -> Option<Bypass> {
    let catches_all = || pad.clauses().any(|clause| clause == Clause::CatchAll);
    match personality {
        // libgcc's unwind-c.c reads no clause.
        Personality::GnuC => None,
        // std's sys/personality reads the first clause only.
        Personality::Rust => {
            let starts_with_filter =
                matches!(pad.clauses().next(), Some(Clause::Filter | Clause::FilterAll));
            starts_with_filter.then_some(Bypass::ForcedPastFilter)
        }
        // libobjc2's eh_personality.c stops reading at a catch-all, and then finds no cleanup.
        Personality::GnustepObjC if catches_all() => Some(Bypass::ForcedPastCatchAll),
        _ if pad.is_cleanup() => None,
        // An empty filter is not enough: libc++abi ignores filters in forced unwinding.
        Personality::Cxx if catches_all() => None,
        // GCC's libobjc ignores every clause for a foreign or forced exception. So might any other.
        _ => Some(Bypass::Unmatched),
    }
}

/// Whether LLVM takes the pad to stop everything, so that it infers `nounwind` from it.
pub fn seems_total(pad: LandingPad) -> bool {
    pad.clauses().any(|clause| matches!(clause, Clause::CatchAll | Clause::FilterAll))
}
