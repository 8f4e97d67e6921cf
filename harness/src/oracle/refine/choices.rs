//! Whether some choice that is open to the earlier run explains the later one.

use rustc_hash::FxHashSet;

use super::attempt::{Conditions, Outcome};
use super::input::Input;
use super::mismatch::Mismatch;
use super::pair::Pair;
use super::palette::{any_bits, boundary};
use super::subject::Subject;
use super::{AFTER, BEFORE};
use crate::interpret::{
    Cast, Choice, ChoiceKind, Domain, Event, Format, Int, IntOp, Operation, Program, Site,
    Steering, Value,
};
use crate::random::Random;

/// The most runs of a search through all answers, and of one by trial.
const MAX_LISTED: usize = 520;
const MAX_TRIED: usize = 160;
const MAX_CANDIDATES: usize = 40;
const SCATTERINGS: u64 = 48;

#[derive(Clone)]
pub enum Answer {
    /// By its position in the domain.
    Nth(usize),
    Is(Int),
}

#[derive(PartialEq)]
pub enum Explanation {
    Found,
    /// No choice gives the later behaviour.
    Impossible,
    /// None was found among those that were tried, of which this kind is the least tractable.
    Unknown(ChoiceKind),
}

/// Gives the answers, and then the defaults.
pub fn replay(answers: Vec<Answer>) -> Steering {
    Box::new(move |index, choice| match (answers.get(index)?, &choice.domain) {
        (Answer::Is(answer), _) => Some(answer.clone()),
        (Answer::Nth(nth), Domain::OneOf(options)) => options.get(*nth).cloned(),
        (Answer::Nth(nth), Domain::Bits(mask)) => {
            let (zero, one) = (Int::zero(mask.width()), Int::new(mask.width(), 1));
            let places = (0..mask.width()).filter(|&place| mask.bit(place)).zip(0..usize::BITS);
            Some(
                places
                    .filter(|(_, bit)| nth >> bit & 1 == 1)
                    .fold(zero, |all, (place, _)| all.or(&one.shl(place))),
            )
        }
        (Answer::Nth(_), Domain::Unknown) => None,
    })
}

/// Answers at random, and alike on both sides as long as they ask alike.
pub fn steer(seed: u64) -> Option<Steering> {
    let answer = move |index: usize, choice: &Choice| {
        let index = match (choice.kind, &choice.domain) {
            // Equal zeros get equal answers, since a pass may repeat an `nsz` operation.
            (ChoiceKind::ZeroSign, Domain::OneOf(options)) => usize::from(options[0].is_zero()),
            _ => index,
        };
        let mut random = Random(seed.wrapping_add(index as u64));
        match &choice.domain {
            // A machine makes these alike each time, so a pass that repeats an operation is harmless.
            _ if matches!(
                choice.kind,
                ChoiceKind::Nan | ChoiceKind::Fusion | ChoiceKind::Pad | ChoiceKind::Unspecified
            ) =>
            {
                None
            }
            Domain::OneOf(options) => Some(options[random.below(options.len())].clone()),
            Domain::Bits(mask) if random.one_in(3) => Some(any_bits(&mut random, mask.width())),
            Domain::Bits(mask) => Some(boundary(&mut random, mask.width())),
            Domain::Unknown => None,
        }
    };
    (seed != 0).then(|| Box::new(answer) as Steering)
}

fn size(domain: &Domain) -> usize {
    match domain {
        Domain::Bits(mask) => 1 << mask.count_ones().min(32),
        Domain::OneOf(options) => options.len(),
        Domain::Unknown => 1,
    }
}

/// The state of a search for an explanation.
struct Inquiry<'a, 'p> {
    pair: &'a mut Pair<'p>,
    subject: &'a Subject,
    input: &'a mut Input,
    conditions: Conditions<'a>,
    runs: usize,
    /// The kinds of choice that any run made, and whether each of those runs ended.
    kinds: Vec<ChoiceKind>,
    is_complete: bool,
    is_always_less_defined: bool,
    /// Whether an answer for `undef` stands for all that may come of it.
    is_undef_exact: bool,
}

/// An answer explains the later run.
struct Explained;

impl Pair<'_> {
    /// The machines have just run this input, with this mismatch.
    pub fn explain_by_choice(
        &mut self,
        subject: &Subject,
        input: &mut Input,
        conditions: Conditions,
        mismatch: &Mismatch,
    ) -> Explanation {
        if !self.machines[BEFORE].choices.is_unwidened {
            return Explanation::Impossible;
        }
        let is_later_fixed = !self.machines[AFTER].choices.is_unwidened;
        let (kinds, is_always_less_defined) = (Vec::new(), mismatch.is_less_defined);
        let mut inquiry = Inquiry {
            pair: self,
            subject,
            input,
            conditions,
            runs: 0,
            kinds,
            is_complete: true,
            is_always_less_defined,
            is_undef_exact: !mismatch.has_undef,
        };
        let made = inquiry.made();
        let count = made
            .iter()
            .fold(1usize, |count, (choice, _)| count.saturating_mul(size(&choice.domain)));
        let is_listed = match count <= MAX_LISTED {
            true => inquiry.list_all(),
            false => Ok(false),
        };
        let Ok(is_listed) = is_listed else { return Explanation::Found };
        let only = |inquiry: &Inquiry, kinds: &[ChoiceKind]| {
            inquiry.kinds.iter().all(|kind| kinds.contains(kind))
        };
        use ChoiceKind::*;
        // After one use of `undef`, LLVM lets each later use choose again, which no answer shows.
        let listable = [Freeze, Nan, ZeroSign, Fusion, SpuriousFailure, Pad, Undef];
        let listable = &listable[..listable.len() - usize::from(!inquiry.is_undef_exact)];
        if is_listed && only(&inquiry, listable) || inquiry.differs_when_widened() {
            return Explanation::Impossible;
        }
        if is_later_fixed && only(&inquiry, &[Address]) {
            match inquiry.is_alike_at_any_address(mismatch) {
                Ok(true) => return Explanation::Impossible,
                Ok(false) => {}
                Err(Explained) => return Explanation::Found,
            }
        }
        if !is_listed && inquiry.try_likely(made, mismatch).is_err() {
            return Explanation::Found;
        }
        // A frozen value is never poison, and each value of the later run has been tried in its place.
        if inquiry.is_complete && inquiry.is_always_less_defined && only(&inquiry, &[Freeze]) {
            return Explanation::Impossible;
        }
        let by_tractability = [
            Approximation,
            Unspecified,
            Undef,
            Freeze,
            Nan,
            ZeroSign,
            Fusion,
            SpuriousFailure,
            Pad,
        ];
        Explanation::Unknown(
            by_tractability
                .into_iter()
                .find(|kind| inquiry.kinds.contains(kind))
                .unwrap_or(Address),
        )
    }
}

impl Inquiry<'_, '_> {
    /// The choices of the last run that had an answer.
    fn made(&mut self) -> Vec<(Choice, Int)> {
        let made = &self.pair.machines[BEFORE].choices.made;
        let program = &self.pair.programs[BEFORE];
        for (choice, _) in made {
            self.is_undef_exact = self.is_undef_exact
                && self.subject.callees[BEFORE].len() == 1
                && (choice.kind != ChoiceKind::Undef || is_used_once(program, choice.site));
            if !self.kinds.contains(&choice.kind) {
                self.kinds.push(choice.kind);
            }
        }
        made.iter().filter_map(|(choice, answer)| Some((choice.clone(), answer.clone()?))).collect()
    }

    fn run(&mut self, answers: &[Answer]) -> Result<Option<Box<Mismatch>>, Explained> {
        self.runs += 1;
        let conditions = Conditions { answers: Some(answers), ..self.conditions };
        match self.pair.attempt(self.subject, self.input, conditions).outcome {
            Outcome::Agrees | Outcome::Undefined(_) => Err(Explained),
            Outcome::Differs(mismatch) if mismatch.doubt.is_none() => {
                self.is_always_less_defined &= mismatch.is_less_defined;
                self.is_undef_exact &= !mismatch.has_undef;
                Ok(Some(mismatch))
            }
            Outcome::Differs(mismatch) => {
                self.is_complete = false;
                Ok(Some(mismatch))
            }
            Outcome::Unfinished(_) | Outcome::Refused(_) => {
                self.is_complete = false;
                Ok(None)
            }
        }
    }

    /// Walks the tree of answers. Gives whether it saw all of it.
    fn list_all(&mut self) -> Result<bool, Explained> {
        let mut positions: Vec<usize> = Vec::new();
        while self.runs < MAX_LISTED {
            self.run(&positions.iter().map(|&nth| Answer::Nth(nth)).collect::<Vec<_>>())?;
            let made = self.made();
            positions.resize(made.len(), 0);
            let has_more = |at: &usize| positions[*at] + 1 < size(&made[*at].0.domain);
            let Some(last) = (0..made.len()).rfind(has_more) else { return Ok(self.is_complete) };
            positions.truncate(last + 1);
            positions[last] += 1;
        }
        Ok(false)
    }

    /// Whether the runs differ even where the earlier one stands for all of its choices.
    fn differs_when_widened(&mut self) -> bool {
        let conditions = Conditions { is_widening: true, ..self.conditions };
        let outcome = self.pair.attempt(self.subject, self.input, conditions).outcome;
        matches!(outcome, Outcome::Differs(mismatch) if mismatch.doubt.is_none())
            && !self.pair.machines[BEFORE].choices.is_unwidened
    }

    /// Whether the runs differ in the same way wherever the earlier one's objects are.
    fn is_alike_at_any_address(&mut self, first: &Mismatch) -> Result<bool, Explained> {
        let program = self.pair.programs[BEFORE].clone();
        let mut instructions =
            self.subject.callees[BEFORE].iter().flat_map(|&id| &program.functions[id].instructions);
        if program.address_width < 64
            || instructions.any(|it| matches!(it.operation, Operation::Cast(Cast::AddressSpace, _)))
        {
            return Ok(false);
        }
        for scattering in 1..=SCATTERINGS {
            let conditions = Conditions { scattering, ..self.conditions };
            match self.pair.attempt(self.subject, self.input, conditions).outcome {
                Outcome::Agrees | Outcome::Undefined(_) => return Err(Explained),
                Outcome::Differs(other)
                    if !first.hints.is_empty()
                        && (other.progress, &other.hints) == (first.progress, &first.hints) => {}
                _ => return Ok(false),
            }
        }
        Ok(true)
    }

    /// Changes one answer at a time, and keeps each change that brings the runs nearer.
    fn try_likely(
        &mut self,
        mut made: Vec<(Choice, Int)>,
        first: &Mismatch,
    ) -> Result<(), Explained> {
        let has_bits = made.iter().any(|(choice, _)| matches!(choice.domain, Domain::Bits(_)));
        let seen = if has_bits { self.values_of_later_run() } else { Vec::new() };
        let (mut nearest, mut at, limit) = (None::<Box<Mismatch>>, 0, self.runs + MAX_TRIED);
        while at < made.len() && self.runs < limit {
            let best = nearest.as_deref().unwrap_or(first);
            let options = candidates(&made[at], &best.hints, &seen);
            let mut answers: Vec<Answer> =
                made.iter().map(|(_, it)| Answer::Is(it.clone())).collect();
            // The lanes of a vector, or the trips of a loop, often need one answer.
            let site = made[at].0.site;
            let alike: Vec<usize> =
                (at..made.len()).filter(|&other| made[other].0.site == site).collect();
            let is_first_of_many =
                alike.len() > 1 && made[..at].iter().all(|(it, _)| it.site != site);
            for option in options.iter().take(8).filter(|_| is_first_of_many) {
                let mut answers = answers.clone();
                alike.iter().for_each(|&other| answers[other] = Answer::Is(option.clone()));
                self.run(&answers)?;
            }
            for option in options {
                answers[at] = Answer::Is(option);
                let (mismatch, now) = (self.run(&answers)?, self.made());
                if let Some(mismatch) =
                    mismatch.filter(|it| it.is_nearer_than(nearest.as_deref().unwrap_or(first)))
                {
                    (nearest, made) = (Some(mismatch), now);
                    break;
                }
            }
            at += 1;
        }
        self.is_complete &= at >= made.len();
        Ok(())
    }

    /// A pass that moves a `freeze` gives the frozen value one that it computes.
    fn values_of_later_run(&mut self) -> Vec<Int> {
        let (subject, conditions) = (self.subject, self.conditions);
        let attempt = self.pair.tracing(|pair| pair.attempt(subject, self.input, conditions));
        let mut values = Vec::new();
        for event in &attempt.events[AFTER] {
            if let Event::Value(_, value) = event {
                values.extend(value.parts().iter().filter_map(|part| match part {
                    Value::Int(int) => Some(int.clone()),
                    Value::Pointer(pointer) => Some(Int::new(64, pointer.address.into())),
                    _ => None,
                }));
            }
        }
        values
    }
}

/// Whether a result goes to the `ret` of a function that is one block, by one chain of arithmetic.
fn is_used_once(program: &Program, site: Site) -> bool {
    let Some((function, mut slot)) = program.locate(site).filter(|(it, _)| it.blocks.len() == 1)
    else {
        return false;
    };
    loop {
        let uses = function.instructions.iter().zip(0..).flat_map(|(user, at)| {
            user.operands.iter().filter(move |it| **it == slot).map(move |_| (user, at))
        });
        match uses.collect::<Vec<_>>()[..] {
            [(user, _)] if matches!(user.operation, Operation::Return) => return true,
            [(user, at)]
                if matches!(
                    user.operation,
                    Operation::Int(
                        IntOp::Add | IntOp::Sub | IntOp::Mul | IntOp::And | IntOp::Or | IntOp::Xor
                    ) | Operation::ICmp(..)
                        | Operation::Cast(..)
                ) =>
            {
                slot = at
            }
            _ => return false,
        }
    }
}

fn candidates((choice, answer): &(Choice, Int), hints: &[Int], seen: &[Int]) -> Vec<Int> {
    let mask = match &choice.domain {
        Domain::Bits(mask) => mask,
        Domain::OneOf(options) => {
            return options.iter().filter(|it| *it != answer).cloned().collect();
        }
        Domain::Unknown => return Vec::new(),
    };
    let width = mask.width();
    let formats =
        [Format::Half, Format::Single, Format::Double].into_iter().filter(|it| it.width() == width);
    let floats =
        formats.flat_map(|it| [it.nan(), it.round_f64(1.0), it.infinity()]).map(|it| it.to_int());
    let ends = [
        Int::zero(width),
        Int::ones(width),
        Int::new(width, 1),
        Int::signed_min(width),
        Int::signed_max(width),
    ];
    let hinted =
        hints.iter().take(8).flat_map(|hint| [hint.sext(width), hint.sext(width).add(answer)]);
    let computed = seen.iter().filter(|value| value.width() == width).cloned();
    let mut known = FxHashSet::from_iter([answer.clone()]);
    let all = ends.into_iter().chain(floats).chain(hinted).chain(computed).map(|it| it.and(mask));
    all.filter(|it| known.insert(it.clone())).take(MAX_CANDIDATES).collect()
}
