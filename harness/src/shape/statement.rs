//! What a shape is made of.
//!
//! Every tree of statements means a valid function that ends and has no undefined behaviour: each
//! number is taken modulo its range, and a statement that cannot stand where it is, such as a
//! `break` outside a loop, is left out. So the shrinker may cut and move them freely.

pub(super) type Body = Vec<Statement>;

#[derive(Clone, PartialEq, Eq, Hash)]
pub(super) struct Statement {
    pub kind: Kind,
    /// What each means is in the documentation of its [`Kind`]. Zero is the simplest.
    pub numbers: [u8; 4],
    pub bodies: Vec<Body>,
}

/// The function has this many `i32` variables.
pub(super) const VARIABLES: usize = 4;
/// The function's memory has this many `i32` cells.
pub(super) const CELLS: usize = 16;
/// Bodies nest at most this deep, which bounds both recursion and running time.
pub(super) const MOST_DEPTH: usize = 6;

macro_rules! kinds {
    ($($(#[$documentation:meta])* $kind:ident $word:literal, numbers: $numbers:literal, bodies: $bodies:expr;)*) => {
        /// An *operand* is a variable (0 to 3), an argument (4 and 5) or a constant (6 and up).
        /// A *condition* is three numbers: a test and two operands.
        #[derive(Clone, Copy, PartialEq, Eq, Hash)]
        pub(super) enum Kind {
            $($(#[$documentation])* $kind,)*
        }

        impl Kind {
            pub const ALL: &[Kind] = &[$(Kind::$kind),*];

            /// Its name in a saved case.
            pub fn word(self) -> &'static str {
                match self { $(Kind::$kind => $word,)* }
            }

            pub fn number_count(self) -> usize {
                match self { $(Kind::$kind => $numbers,)* }
            }

            pub fn body_counts(self) -> std::ops::RangeInclusive<usize> {
                match self { $(Kind::$kind => $bodies,)* }
            }
        }
    };
}

kinds! {
    /// Variable, operator, two operands.
    Assign "assign", numbers: 4, bodies: 0..=0;
    /// Variable, cell operand, stride. With a stride, in a `for`, the cell is affine in its counter.
    Load "load", numbers: 3, bodies: 0..=0;
    /// Value operand, cell operand, stride.
    Store "store", numbers: 3, bodies: 0..=0;
    /// Operand, for an external function that does not throw.
    Note "note", numbers: 1, bodies: 0..=0;
    /// Variable and operand, for an external function that may throw.
    Call "call", numbers: 2, bodies: 0..=0;
    /// Variable and operand, for an internal function with this body.
    Helper "helper", numbers: 2, bodies: 1..=1;
    /// Condition; then, else.
    If "if", numbers: 3, bodies: 2..=2;
    /// Operand, and how many more cases there are than arms. The first arm is the default too.
    Switch "switch", numbers: 2, bodies: 1..=4;
    /// Limit operand, and step less one.
    For "for", numbers: 2, bodies: 1..=1;
    /// Condition. It also stops after a few rounds.
    While "while", numbers: 3, bodies: 1..=1;
    /// Variable, and the operand that is added to it in a loop of one block.
    Spin "spin", numbers: 2, bodies: 0..=0;
    /// Condition, which chooses the half at which a loop of two halves is entered.
    Irreducible "irreducible", numbers: 3, bodies: 2..=2;
    /// A body that nothing leads to.
    Dead "dead", numbers: 0, bodies: 1..=1;
    /// `unreachable`, behind a test that no input passes.
    Unreachable "unreachable", numbers: 0, bodies: 0..=0;
    /// How many loops to skip.
    Break "break", numbers: 1, bodies: 0..=0;
    /// How many loops to skip.
    Continue "continue", numbers: 1, bodies: 0..=0;
    /// Operand.
    Return "return", numbers: 1, bodies: 0..=0;
    /// Operand, and whether the callee of the `musttail` call may throw.
    TailCall "tail", numbers: 2, bodies: 0..=0;
    /// The first handler's type, and whether the last catches all; the body, then the handlers.
    Try "try", numbers: 2, bodies: 2..=4;
    /// The body, and what runs on every way out of it.
    Cleanup "cleanup", numbers: 0, bodies: 2..=2;
    /// The first type that may leave the body, and how many may.
    Filter "filter", numbers: 2, bodies: 1..=1;
    /// Type.
    Throw "throw", numbers: 1, bodies: 0..=0;
    Rethrow "rethrow", numbers: 0, bodies: 0..=0;
}

impl Kind {
    /// Whether it may throw or jump, which the code of a cleanup must not.
    pub fn may_leave(self) -> bool {
        use Kind::*;
        matches!(self, Call | Helper | Try | Cleanup | Filter) || self.ends_body()
    }

    pub fn is_loop(self) -> bool {
        matches!(self, Kind::For | Kind::While | Kind::Spin | Kind::Irreducible)
    }

    pub fn ends_body(self) -> bool {
        use Kind::*;
        matches!(self, Break | Continue | Return | TailCall | Throw | Rethrow)
    }
}
