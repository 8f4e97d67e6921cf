//! The one source of all that LLVM's semantics leave open.

use super::{Int, Site};

/// Past this many, choices are still made but no longer recorded.
const MAX_RECORDED: usize = 1 << 16;

#[derive(Clone, PartialEq, Debug)]
pub struct Choice {
    pub kind: ChoiceKind,
    pub domain: Domain,
    pub site: Site,
}

#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum ChoiceKind {
    /// One use of `undef` bits, by an operation whose result cannot be written as such bits.
    ///
    /// The result is then fixed, though LLVM lets each use of it choose again. So a run with this
    /// choice shows all that may happen only if the result is used once, and not where `undef` is
    /// undefined behaviour.
    Undef,
    Freeze,
    /// The sign and the payload of a NaN result.
    Nan,
    /// The sign of a zero under `nsz`, or which of two zeros is the smaller.
    ZeroSign,
    /// Whether `llvm.fmuladd` rounds once or twice.
    Fusion,
    /// A float that fast-math flags, a subnormal mode or an inexact function may change.
    Approximation,
    /// The run saw an object's address, which another placement would change.
    Address,
    /// Whether a weak `cmpxchg` fails for no reason.
    SpuriousFailure,
    /// Whether a landing pad is entered for an exception that none of its clauses names. Inlining
    /// adds clauses, so each pad must be ready for that.
    Pad,
    /// A result that is only loosely specified, such as that of `llvm.objectsize`.
    Unspecified,
}

#[derive(Clone, PartialEq, Debug)]
pub enum Domain {
    /// Any setting of the bits of this mask. The default is zero.
    Bits(Int),
    /// One of at least two. The default is the first.
    OneOf(Vec<Int>),
    /// The other outcomes cannot be listed, so there is nothing to answer.
    Unknown,
}

/// Answers a choice, given how many came before it. `None` takes the default.
pub type Steering = Box<dyn FnMut(usize, &Choice) -> Option<Int>>;

/// With no steering every choice takes its default, so a run can always be repeated.
#[derive(Default)]
pub struct Choices {
    pub steering: Option<Steering>,
    /// Whether to fill `made`.
    pub is_recording: bool,
    /// The choices of this run with their answers. Of an unknown domain, the first of each kind.
    pub made: Vec<(Choice, Option<Int>)>,
    /// How many had an answer, recorded or not.
    pub count: usize,
    /// Whether one run stands for all answers: `freeze` gives `undef`, and an instruction that makes
    /// any other choice gives poison. It needs `is_recording`.
    pub is_widening: bool,
    /// Whether a choice was made that no result has been widened for yet. The addresses of given
    /// objects and of writable globals do not count, since no pass moves them.
    pub is_unwidened: bool,
}

impl Choices {
    pub(super) fn restart(&mut self) {
        self.made.clear();
        (self.count, self.is_unwidened) = (0, false);
    }

    /// Whether anyone could tell that a choice was skipped in favour of its default.
    #[inline(always)]
    pub(super) fn are_observed(&self) -> bool {
        self.is_recording || self.steering.is_some()
    }

    /// An answer outside the domain is masked, or replaced by the default.
    pub(super) fn answer(&mut self, choice: Choice) -> Int {
        let wanted = self.steering.as_mut().and_then(|steer| steer(self.count, &choice));
        let answer = match (&choice.domain, wanted) {
            (Domain::Bits(mask), Some(wanted)) => wanted.zext(mask.width()).and(mask),
            (Domain::Bits(mask), None) => Int::zero(mask.width()),
            (Domain::OneOf(options), Some(wanted)) if options.contains(&wanted) => wanted,
            (Domain::OneOf(options), _) => options[0].clone(),
            (Domain::Unknown, _) => panic!("an unknown domain is noted, not answered"),
        };
        self.count += 1;
        self.is_unwidened = true;
        if self.is_recording && self.made.len() < MAX_RECORDED {
            self.made.push((choice, Some(answer.clone())));
        }
        answer
    }

    pub(super) fn note(&mut self, kind: ChoiceKind, site: Site) {
        self.is_unwidened = true;
        let is_same =
            |(made, answer): &(Choice, Option<Int>)| made.kind == kind && answer.is_none();
        if self.is_recording && !self.made.iter().any(is_same) {
            self.made.push((Choice { kind, domain: Domain::Unknown, site }, None));
        }
    }
}
