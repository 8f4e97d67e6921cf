//! What each personality does at a landing pad.
//!
//! | Runtime | A catch-all | An empty filter | The `cleanup` flag |
//! |---|---|---|---|
//! | libgcc, for C | is not read | is not read | is not read: all enter |
//! | libstdc++ | takes all | takes all | lets the rest enter |
//! | libc++abi | takes all | misses forced unwinding | lets the rest enter |
//! | Rust's std | takes all | misses forced unwinding, as any filter does | counts only if alone |
//! | GCC's libobjc | misses foreign and forced exceptions | is not allowed | lets the rest enter |
//! | libobjc2 | misses forced unwinding | is not allowed | is not read after a catch-all |
//!
//! Under any other, only the flag is relied on.

use std::cell::OnceCell;

use super::fault::Exit;
use super::selector::Selector;
use crate::llvm::Mod;
use crate::llvm::eh::{Clause, LandingPad, Personality};

/// What a module shows of the runtime that will unwind it.
pub struct Runtime {
    module: Mod,
    is_libstdcxx: OnceCell<bool>,
}

/// What can become of the exceptions that reach a pad.
pub struct Arrivals {
    /// Each reason for which one can enter, unless the selector does not tell.
    pub selectors: Option<Vec<Selector>>,
    /// How one can go past it.
    pub skip: Option<Exit>,
}

impl Runtime {
    pub fn of(module: Mod) -> Runtime {
        Runtime { module, is_libstdcxx: OnceCell::new() }
    }

    pub fn unwinds_on_fault(&self, personality: Personality) -> bool {
        personality == Personality::MsvcSeh || self.module.has_asynchronous_exceptions()
    }

    pub fn arrivals(&self, personality: Personality, pad: LandingPad) -> Arrivals {
        match (personality, pad.clauses().next()) {
            (Personality::Rust, Some(Clause::Filter | Clause::FilterAll)) => {
                Arrivals { selectors: None, skip: Some(Exit::SkippedFilter) }
            }
            (Personality::Rust | Personality::GnuC, _) => Arrivals { selectors: None, skip: None },
            _ => self.match_clauses(personality, pad),
        }
    }

    fn match_clauses(&self, personality: Personality, pad: LandingPad) -> Arrivals {
        let (mut selectors, mut skip) = (Vec::new(), Exit::SkippedPad);
        for clause in pad.clauses() {
            selectors.push(match clause {
                Clause::Catch(type_info) => Selector::Type(type_info),
                Clause::CatchAll => Selector::AnyType,
                Clause::Filter | Clause::FilterAll => Selector::Filter,
            });
            let last = |selectors, skip| Arrivals { selectors: Some(selectors), skip };
            match (clause, personality) {
                (Clause::CatchAll, Personality::Cxx) => return last(selectors, None),
                (Clause::FilterAll, Personality::Cxx) if self.is_libstdcxx() => {
                    return last(selectors, None);
                }
                (Clause::CatchAll, Personality::GnustepObjC) => {
                    return last(selectors, Some(Exit::SkippedCatchAll));
                }
                (Clause::CatchAll, _) => skip = Exit::SkippedCatchAll,
                (Clause::FilterAll, _) => skip = Exit::SkippedFilter,
                _ => {}
            }
        }
        selectors.extend(pad.is_cleanup().then_some(Selector::Cleanup));
        Arrivals { selectors: Some(selectors), skip: (!pad.is_cleanup()).then_some(skip) }
    }

    fn is_libstdcxx(&self) -> bool {
        *self.is_libstdcxx.get_or_init(|| self.module.uses_libstdcxx())
    }
}
