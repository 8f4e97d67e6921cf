//! Whether a difference between two runs is a fault.

use rustc_hash::FxHashMap;

use super::BEFORE;
use super::attempt::{Conditions, Outcome};
use super::choices::Explanation;
use super::input::{Content, Input, Source};
use super::pair::Pair;
use super::subject::Subject;
use crate::interpret::{AccessKind, ChoiceKind, Event, MemoryAccess, Object, ObjectKind, Site};
use crate::llvm::read::MetadataNode;

/// The later run is taken to be endless at this many times the steps of the earlier one.
const RUNAWAY_FACTOR: u64 = 1000;
const RUNAWAY_STEPS: u64 = 2_000_000;
const PLACEMENTS: u64 = 8;
/// The root of a tree of `!tbaa` types may name itself.
const MAX_TYPE_DEPTH: usize = 32;

pub enum Finding {
    /// The later run is one that the earlier function allows.
    Explained,
    Fault,
    /// The input says nothing about the function, for this reason.
    SetAside(String),
    /// The function may be wrong.
    Doubt(String),
}

/// What an instruction's metadata says about the memory that it accesses.
#[derive(Clone, Copy, Default)]
struct Claims {
    tag: Option<MetadataNode>,
    /// Whether the tag is a `!tbaa.struct`, which lists those of several fields.
    has_fields: bool,
    is_in_scope: bool,
    excludes_scopes: bool,
    is_invariant: bool,
    is_parallel: bool,
}

impl Pair<'_> {
    /// Raises the limit of the later run in `conditions`, if that is what it takes.
    pub fn confirm(
        &mut self,
        subject: &Subject,
        input: &mut Input,
        conditions: &mut Conditions,
    ) -> Finding {
        let mismatch = loop {
            match self.attempt(subject, input, *conditions).outcome {
                Outcome::Differs(mismatch)
                    if mismatch.is_runaway && conditions.later_steps == 0 =>
                {
                    if !input.is_tame() {
                        return Finding::SetAside("the later function runs much longer".to_owned());
                    }
                    let steps = self.machines[BEFORE].steps();
                    conditions.later_steps =
                        (RUNAWAY_FACTOR * steps).clamp(RUNAWAY_STEPS, 100 * RUNAWAY_STEPS);
                }
                Outcome::Differs(mismatch) => break mismatch,
                _ => return Finding::Explained,
            }
        };
        let is_endless = self.machines[BEFORE].steps() * RUNAWAY_FACTOR <= conditions.later_steps
            && input.is_tame();
        if mismatch.is_runaway && !is_endless {
            return Finding::Doubt("the later function runs much longer".to_owned());
        }
        let explanation = match mismatch.is_runaway && self.machines[BEFORE].choices.is_unwidened {
            true => Explanation::Unknown(ChoiceKind::Unspecified),
            false => self.explain_by_choice(subject, input, *conditions, &mismatch),
        };
        if explanation == Explanation::Unknown(ChoiceKind::Undef)
            && mismatch.has_undef
            && input.later_undef.is_none()
        {
            return self.confirm_instances(subject, input, conditions);
        }
        if explanation == Explanation::Found {
            return Finding::Explained;
        }
        if subject.has_alias_claims && self.may_break_alias_claims(subject, input, *conditions) {
            return Finding::SetAside(
                "accesses overlap that metadata may declare apart".to_owned(),
            );
        }
        let (reason, is_excused) =
            match (mismatch.doubt.or(self.doubt_of(subject).map(str::to_owned)), explanation) {
                (Some(reason), _) => (reason, false),
                (None, Explanation::Unknown(kind)) => {
                    let is_float = matches!(
                        kind,
                        ChoiceKind::Approximation
                            | ChoiceKind::Nan
                            | ChoiceKind::ZeroSign
                            | ChoiceKind::Fusion
                    );
                    (
                        format!("the results differ, which {} may explain", freedom(kind)),
                        is_float && !input.is_tame(),
                    )
                }
                (None, _) if self.is_defined_by_luck(subject, input, *conditions) => {
                    return Finding::Explained;
                }
                (None, _) => return Finding::Fault,
            };
        if is_excused || input.is_unruly() {
            Finding::SetAside(reason)
        } else {
            Finding::Doubt(reason)
        }
    }

    /// An access may be more aligned than its object promises, and fit only where that happens to be.
    fn is_defined_by_luck(
        &mut self,
        subject: &Subject,
        input: &mut Input,
        conditions: Conditions,
    ) -> bool {
        let is_placed =
            |object: &Object| matches!(object.kind, ObjectKind::Stack(_) | ObjectKind::Heap(_));
        self.machines[BEFORE].memory.objects().any(is_placed)
            && (1..=PLACEMENTS).any(|scattering| {
                let conditions = Conditions { scattering, later_steps: 0, ..conditions };
                matches!(self.attempt(subject, input, conditions).outcome, Outcome::Undefined(_))
            })
    }

    /// No one choice of the earlier run gives `undef`, but each of its values may have one.
    fn confirm_instances(
        &mut self,
        subject: &Subject,
        input: &mut Input,
        conditions: &mut Conditions,
    ) -> Finding {
        for bit in [true, false] {
            input.later_undef = Some(bit);
            match self.confirm(subject, input, conditions) {
                Finding::Explained => input.later_undef = None,
                finding => return finding,
            }
        }
        Finding::Explained
    }

    /// The interpreter does not check them, so the earlier run may have had undefined behaviour.
    fn may_break_alias_claims(
        &mut self,
        subject: &Subject,
        input: &mut Input,
        conditions: Conditions,
    ) -> bool {
        let attempt = self.tracing(|pair| pair.attempt(subject, input, conditions));
        let callee_writes = input.cells.iter().any(|(place, cell)| {
            matches!((place.source, &cell.content), (Source::Writes(_), Content::Number(mask)) if !mask.is_zero())
        });
        let mut claims = FxHashMap::<Site, Claims>::default();
        let mut accessors = FxHashMap::<u64, Vec<&MemoryAccess>>::default();
        for event in &attempt.events[BEFORE] {
            let Event::Access(access) = event else { continue };
            let own = *claims.entry(access.site).or_insert_with(|| self.claims_of(access.site));
            if own.is_invariant && callee_writes {
                return true;
            }
            for address in
                access.pointer.address..access.pointer.address.saturating_add(access.size)
            {
                let others = accessors.entry(address).or_default();
                others.retain(|other| {
                    other.pointer.provenance.object() == access.pointer.provenance.object()
                        || other.pointer.provenance.0 <= 1
                });
                let clashes = |other: &&MemoryAccess| {
                    (access.kind == AccessKind::Write || other.kind == AccessKind::Write)
                        && own.may_exclude(claims[&other.site])
                };
                if others.iter().any(clashes) {
                    return true;
                }
                if !others
                    .iter()
                    .any(|other| (other.site, other.kind) == (access.site, access.kind))
                {
                    others.push(access);
                }
            }
        }
        false
    }

    fn claims_of(&self, site: Site) -> Claims {
        let Some(instruction) = self.explainer(BEFORE).original(site).and_then(|it| it.as_inst())
        else {
            return Claims::default();
        };
        let has = |kind| instruction.metadata_of_kind(kind).is_some();
        Claims {
            tag: instruction
                .metadata_of_kind("tbaa")
                .or(instruction.metadata_of_kind("tbaa.struct")),
            has_fields: !has("tbaa") && has("tbaa.struct"),
            is_in_scope: has("alias.scope"),
            excludes_scopes: has("noalias"),
            is_invariant: has("invariant.load") || has("invariant.group"),
            is_parallel: has("llvm.access.group"),
        }
    }
}

impl Claims {
    /// Whether this is an access to no struct's field, in the other's type or in one above it, such as `char`.
    fn covers(self, other: Claims) -> bool {
        let types = |it: Claims| it.tag.filter(|_| !it.has_fields).map(MetadataNode::nodes);
        let (own, other) = (types(self), types(other));
        let (Some([base, access]), Some([_, other])) = (own.as_deref(), other.as_deref()) else {
            return false;
        };
        let mut ancestors = std::iter::successors(Some(*other), |it| it.nodes().first().copied())
            .take(MAX_TYPE_DEPTH);
        base == access && ancestors.any(|it| it == *access)
    }

    fn may_exclude(self, other: Claims) -> bool {
        self.tag.zip(other.tag).is_some_and(|(own, other)| own != other)
            && !self.covers(other)
            && !other.covers(self)
            || self.is_in_scope && other.excludes_scopes
            || self.excludes_scopes && other.is_in_scope
            || self.is_invariant
            || other.is_invariant
            || self.is_parallel && other.is_parallel
    }
}

fn freedom(kind: ChoiceKind) -> &'static str {
    match kind {
        ChoiceKind::Undef => "a use of `undef`",
        ChoiceKind::Freeze => "a `freeze`",
        ChoiceKind::Nan => "the payload of a NaN",
        ChoiceKind::ZeroSign => "the sign of a zero",
        ChoiceKind::Fusion => "the fusing of a multiplication and an addition",
        ChoiceKind::Approximation => "fast-math flags or an inexact function",
        ChoiceKind::Address => "the address of an object",
        ChoiceKind::SpuriousFailure => "a spurious failure",
        ChoiceKind::Pad => "a landing pad that is entered for another exception",
        ChoiceKind::Unspecified => "a loosely specified result",
    }
}
