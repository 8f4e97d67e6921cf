use std::fmt;

use super::Shape;
use super::statement::Kind;
use super::survey::{survey, survey_world};
use crate::IrWorld;

macro_rules! features {
    ($($(#[$documentation:meta])* $feature:ident,)*) => {
        /// Something that the IR of a shape may have.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        #[non_exhaustive]
        pub enum Feature {
            $($(#[$documentation])* $feature,)*
        }

        impl Feature {
            /// Every feature.
            pub const ALL: &[Feature] = &[$(Feature::$feature),*];
        }
    };
}

features! {
    /// A branch whose two arms meet again at once.
    Diamond,
    /// A `switch`.
    Switch,
    /// A `switch` with two cases that share a target.
    DuplicateTarget,
    /// A natural loop.
    Loop,
    /// A loop in a loop.
    NestedLoop,
    /// A loop that is left from more than one block.
    MultiExitLoop,
    /// A cycle with more than one entry.
    IrreducibleLoop,
    /// A block that branches to itself.
    SelfLoop,
    /// An edge from a block with several successors to one with several predecessors.
    CriticalEdge,
    /// A block that nothing leads to.
    DeadBlock,
    /// More than one `ret` in a function.
    SeveralReturns,
    /// An `unreachable`.
    Unreachable,
    /// A `musttail` call.
    MustTail,
    /// A phi.
    Phi,
    /// A load or store of `%memory`.
    MemoryAccess,
    /// An access whose address is affine in a loop's counter.
    AffineAccess,
    /// A call of an internal function, which a pass may inline.
    InternalCall,
    /// A call of a `nounwind` function.
    NounwindCall,
    /// A call of an external function that may throw.
    ThrowingCall,
    /// A handler for one type.
    TypedCatch,
    /// A pad that leads to the handlers of more than one `try`.
    NestedCatch,
    /// A handler for every type.
    CatchAll,
    /// A pad that runs a cleanup.
    Cleanup,
    /// An exception specification.
    Filter,
    /// A `throw` of a new exception.
    Throw,
    /// A `throw` of the exception that is being handled.
    Rethrow,
    /// A pad with more than one predecessor.
    SharedPad,
    /// A pad that starts with a phi.
    PadWithPhi,
    /// A `catchswitch` or a `cleanuppad`.
    Funclet,
}

#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Features(u32);

/// How often some shapes reach each feature. Collect it from the shapes.
#[derive(Clone, Debug, Default)]
pub struct Coverage {
    shapes: Vec<Features>,
}

impl Feature {
    /// The features that the generator leaves out by not making this statement.
    pub(super) fn made_by(kind: Kind) -> &'static [Feature] {
        match kind {
            Kind::Switch => &[Feature::Switch],
            Kind::For | Kind::While => &[Feature::Loop],
            Kind::Irreducible => &[Feature::IrreducibleLoop],
            Kind::Spin => &[Feature::SelfLoop, Feature::Loop],
            Kind::Dead => &[Feature::DeadBlock],
            Kind::Unreachable => &[Feature::Unreachable],
            Kind::TailCall => &[Feature::MustTail],
            Kind::Load | Kind::Store => &[Feature::MemoryAccess],
            Kind::Helper => &[Feature::InternalCall],
            Kind::Note => &[Feature::NounwindCall],
            Kind::Call => &[Feature::ThrowingCall],
            Kind::Cleanup => &[Feature::Cleanup],
            Kind::Filter => &[Feature::Filter],
            Kind::Throw => &[Feature::Throw],
            Kind::Rethrow => &[Feature::Rethrow],
            _ => &[],
        }
    }
}

impl Features {
    pub fn add(&mut self, feature: Feature) {
        self.0 |= 1 << feature as u32;
    }

    pub fn has(self, feature: Feature) -> bool {
        self.0 & 1 << feature as u32 != 0
    }

    /// Whether the shape has any of these.
    pub fn are_in(self, shape: &Shape) -> bool {
        self.0 != 0 && self.0 & survey(shape).0 != 0
    }
}

impl Shape {
    /// The features that the shape's IR has.
    pub fn features(&self) -> Vec<Feature> {
        let found = survey(self);
        Feature::ALL.iter().copied().filter(|feature| found.has(*feature)).collect()
    }
}

impl Coverage {
    /// Counts the IR of a world as one more case.
    pub(crate) fn add(&mut self, world: &IrWorld) {
        self.shapes.push(survey_world(world));
    }

    /// The share of the shapes, from 0 to 1, that have the feature.
    pub fn share(&self, feature: Feature) -> f64 {
        self.shapes.iter().filter(|features| features.has(feature)).count() as f64
            / self.shapes.len().max(1) as f64
    }
}

impl FromIterator<Shape> for Coverage {
    fn from_iter<Shapes: IntoIterator<Item = Shape>>(shapes: Shapes) -> Coverage {
        Coverage { shapes: shapes.into_iter().map(|shape| survey(&shape)).collect() }
    }
}

/// One line for each feature.
impl fmt::Display for Coverage {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        Feature::ALL.iter().try_for_each(|feature| {
            writeln!(formatter, "{:5.1}%  {feature:?}", 100.0 * self.share(*feature))
        })
    }
}
