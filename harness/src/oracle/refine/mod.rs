//! Whether a function after a pass does only what it could do before.
//!
//! Both functions run on the interpreter, on one [input](input) and in one world [outside](outside)
//! the module. A [search](search) looks for an input on which they differ. A difference is a fault
//! only once it is [confirmed](confirm): no [choice](choices) that was open to the earlier function
//! explains it, and nothing that the interpreter does not model had a part in it.

mod attempt;
mod callee;
mod choices;
mod confirm;
mod describe;
mod difference;
mod doubt;
mod draw;
mod ending;
mod input;
mod judge;
mod matcher;
mod mismatch;
mod narrate;
mod outside;
mod pair;
mod palette;
mod query;
mod reach;
mod record;
mod scene;
mod search;
mod shrink;
mod steer;
mod subject;
mod trace;
mod verdict;

use self::pair::Pair;
use self::search::Effort;
pub(crate) use self::trace::{Traced, trace};
pub use self::verdict::{Comparison, Evidence, Verdict};
use crate::error::Blame;
use crate::interpret::Stop;
use crate::llvm::Mod;
use crate::world::AsFunction;
use crate::{IrWorld, Result, tally};

/// An index into whatever there is one of for each module.
type Side = usize;
const BEFORE: Side = 0;
const AFTER: Side = 1;

/// Compares IR before and after a change, by running both on inputs of its own making.
///
/// ```
/// use ir_harness::oracle::Refinement;
/// use ir_harness::prelude::*;
///
/// let (before, after) = (IrWorld::new(), IrWorld::new());
/// before.parse("define i8 @f(i8 %x) { %r = mul i8 %x, 2  ret i8 %r }")?;
/// after.parse("define i8 @f(i8 %x) { %r = shl nsw i8 %x, 1  ret i8 %r }")?;
/// assert_eq!(Refinement::new().compare(&before, &after)?.failed(), 1);
/// assert_eq!(Refinement::new().compare(&after, &before)?.passed(), 1);
/// # Ok::<(), Error>(())
/// ```
#[derive(Clone, Debug, Default)]
#[must_use = "nothing is compared until `compare`"]
pub struct Refinement {
    hooks: Vec<String>,
    only: Option<String>,
    is_thorough: bool,
    is_function_by_function: bool,
    is_unexplained: bool,
}

impl Refinement {
    /// With no hooks, and an effort that suits many functions.
    pub fn new() -> Refinement {
        Refinement::default()
    }

    /// Names a function that the change may add calls of, or a variable that it may count in.
    ///
    /// Such a call does nothing and returns zero, and the variable's contents are not compared.
    /// A `*` at the end of the name stands for any rest.
    pub fn hook(mut self, name: &str) -> Refinement {
        self.hooks.push(name.trim_start_matches('@').to_owned());
        self
    }

    /// Gives a verdict on this function alone.
    pub fn only(self, function: &str) -> Refinement {
        Refinement { only: Some(function.trim_start_matches('@').to_owned()), ..self }
    }

    /// Tries about ten times as many inputs and much longer runs, and exhausts 16 bits.
    pub fn thorough(self) -> Refinement {
        Refinement { is_thorough: true, ..self }
    }

    /// Says that the change looked at one function at a time, as a function pass does.
    ///
    /// An internal function then gets any arguments, and an internal variable any contents.
    /// Otherwise they get only what the module's visible functions give them.
    pub fn function_by_function(self) -> Refinement {
        Refinement { is_function_by_function: true, ..self }
    }

    /// A failure then has no text, which is quicker.
    pub(crate) fn unexplained(self) -> Refinement {
        Refinement { is_unexplained: true, ..self }
    }

    /// Compares each function of `before` with its namesake in `after`, if they differ in
    /// themselves or in something that they use.
    ///
    /// It fails only if a module does not verify. [`Comparison::check`] makes a fault an error.
    #[track_caller]
    pub fn compare(&self, before: &IrWorld, after: &IrWorld) -> Result<Comparison> {
        before.verify()?;
        after.verify()?;
        Ok(self.compare_modules(before.ir(), after.ir()))
    }

    /// Whether one function of a world refines another. The verdict has the name of `after`.
    #[track_caller]
    pub fn compare_functions(
        &self,
        world: &IrWorld,
        before: impl AsFunction,
        after: impl AsFunction,
    ) -> Result<Comparison> {
        let functions =
            [world.definition_of(&before).at_caller()?, world.definition_of(&after).at_caller()?];
        world.verify()?;
        let module = world.ir();
        let ids = functions.map(|function| {
            module.functions().position(|it| it == function).expect("it is in the module")
        });
        let options = self.clone().function_by_function();
        let verdict = match Pair::new(&options, [module; 2], false) {
            Ok(pair) => pair.expect("no difference was asked for").verdict(ids),
            Err(stop) => unplaced(&stop),
        };
        Ok(Comparison { functions: vec![(functions[AFTER].name(), verdict)] })
    }

    /// Both modules verify. They may be of different contexts.
    pub(crate) fn compare_modules(&self, before: Mod, after: Mod) -> Comparison {
        let functions = match Pair::new(self, [before, after], true) {
            Ok(pair) => pair.map(|mut pair| pair.verdicts()).unwrap_or_default(),
            Err(stop) => {
                let defined = before.functions().filter(|function| !function.is_declaration());
                defined.map(|function| (function.name(), unplaced(&stop))).collect()
            }
        };
        Comparison { functions }
    }

    fn is_hook(&self, name: &str) -> bool {
        let matches = |hook: &String| {
            hook.strip_suffix('*').map_or(hook == name, |start| name.starts_with(start))
        };
        self.hooks.iter().any(matches)
    }

    fn effort(&self) -> Effort {
        match self.is_thorough {
            true => Effort::THOROUGH,
            false if tally::is_cursory() => Effort::CURSORY,
            false if tally::is_in_case() => Effort::BRIEF,
            false => Effort::USUAL,
        }
    }
}

/// For modules whose globals cannot be laid out.
fn unplaced(stop: &Stop) -> Verdict {
    Verdict::Undecided(format!("the interpreter has no model of {}", stop.0.detail))
}
