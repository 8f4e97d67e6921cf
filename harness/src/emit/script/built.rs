//! What `ir!` returns.

#![expect(
    private_interfaces,
    reason = "a private type in its signature keeps users from calling a method"
)]

use std::fmt;
use std::ops::Deref;

use super::interpreter::Interpreter;
use super::{Item, LazyScript, Slot, SplicedType, SplicedValue};
use crate::error::Blame;
use crate::llvm::{Func, Val};
use crate::world::{AsFunction, AsValue, BlockHandle, FunctionHandle, ValueHandle};
use crate::{Error, IrWorld, Result};

/// What `ir!` built. It has a field for each name, and stands for the function if there is one.
/// As a value, code at a position stands for its last expression.
#[derive(Clone, Copy)]
pub struct Built<'w, Names> {
    whole: Whole<'w>,
    names: Names,
}

#[derive(Clone, Copy)]
enum Whole<'w> {
    Items(Option<FunctionHandle<'w>>),
    Insertion(FunctionHandle<'w>, Option<ValueHandle<'w>>),
}

/// A loop that has a label in `ir!`. It has a field for each name inside, and stands for its header.
#[derive(Clone, Copy)]
pub struct LabelledLoop<'w, Names> {
    header: BlockHandle<'w>,
    names: Names,
}

/// Makes the handles for the fields.
pub struct Fields<'w> {
    world: &'w IrWorld,
    whole: Whole<'w>,
    values: Vec<Option<Val>>,
}

/// Builds the script in the world. Any failure is a mistake in the test, and panics.
#[track_caller]
pub fn build<'w>(
    world: &'w IrWorld,
    script: &'static LazyScript,
    values: &[&dyn SplicedValue],
    types: &[&dyn SplicedType],
) -> Fields<'w> {
    let script = script.get();
    let built = Interpreter::new(world, script, values, types).and_then(|mut interpreter| {
        let whole = if let [Item::Insertion(insertion)] = script.items {
            let function = world.watch(*interpreter.insert(insertion)?);
            Whole::Insertion(
                function,
                interpreter.fields[insertion.result].map(|it| world.watch(it)),
            )
        } else {
            Whole::Items(world.editing(|| interpreter.run())?.map(|it| world.watch(*it)))
        };
        Ok(Fields { world, whole, values: interpreter.fields })
    });
    let in_macro = |error: Error| {
        // What was half built may be detached.
        world.expose();
        error.map_message(|message| format!("in `ir!`: {message}"))
    };
    built.map_err(in_macro).or_panic()
}

macro_rules! field_kinds {
    ($($alias:ident $method:ident $inkwell:ty;)*) => {
        /// The types of fields.
        #[allow(missing_docs, reason = "only expansions name them")]
        pub mod handles {
            use inkwell::basic_block::BasicBlock;
            use inkwell::values::*;

            $(pub type $alias<'w> = crate::world::Handle<'w, $inkwell>;)*
        }

        #[allow(missing_docs, reason = "only expansions call them")]
        impl<'w> Fields<'w> {$(
            pub fn $method(&self, slot: Slot) -> handles::$alias<'w> {
                self.world.watch(self.values[slot].expect("every name was built"))
            }
        )*}
    };
}

field_kinds! {
    Int int IntValue<'w>;
    Float float FloatValue<'w>;
    Pointer pointer PointerValue<'w>;
    Array array ArrayValue<'w>;
    Vector vector VectorValue<'w>;
    Scalable scalable ScalableVectorValue<'w>;
    Aggregate aggregate StructValue<'w>;
    Instruction instruction InstructionValue<'w>;
    Value value AnyValueEnum<'w>;
    Block block BasicBlock<'w>;
    Function function FunctionValue<'w>;
    Global global GlobalValue<'w>;
}

impl<'w> Fields<'w> {
    /// The result of `ir!`.
    pub fn built<Names>(&self, names: Names) -> Built<'w, Names> {
        Built { whole: self.whole, names }
    }

    /// The field for a loop's label.
    pub fn labelled<Names>(&self, slot: Slot, names: Names) -> LabelledLoop<'w, Names> {
        LabelledLoop { header: self.block(slot), names }
    }
}

impl<'w> Whole<'w> {
    fn function(self) -> Result<FunctionHandle<'w>> {
        match self {
            Whole::Items(Some(function)) | Whole::Insertion(function, _) => Ok(function),
            Whole::Items(None) => bail!(
                "this `ir!` does not define exactly one function, so its result stands for none\n\
                 use the field that has the function's name, or `world.function(name)`"
            ),
        }
    }

    fn value(self) -> Result<ValueHandle<'w>> {
        match self {
            Whole::Items(_) => self.function()?.cast(),
            Whole::Insertion(_, Some(value)) => Ok(value),
            Whole::Insertion(_, None) => bail!(
                "this `ir!` does not end in an expression, so its result stands for no value\n\
                 leave out the last `;`, or use the field of a `let`"
            ),
        }
    }
}

impl<'w, Names> Built<'w, Names> {
    /// The one function that was defined, or the one that holds the sequence or the position.
    #[track_caller]
    pub fn function(&self) -> FunctionHandle<'w> {
        self.whole.function().or_panic()
    }

    /// The last expression of code at a position, and otherwise the function.
    #[track_caller]
    pub fn value(&self) -> ValueHandle<'w> {
        self.whole.value().or_panic()
    }
}

impl<Names> Deref for Built<'_, Names> {
    type Target = Names;

    fn deref(&self) -> &Names {
        &self.names
    }
}

impl<Names> AsFunction for Built<'_, Names> {
    fn function_in(&self, world: &IrWorld) -> Result<Func> {
        self.whole.function()?.function_in(world)
    }
}

impl<Names> AsValue for Built<'_, Names> {
    fn value_in(&self, world: &IrWorld) -> Result<Val> {
        self.whole.value()?.value_in(world)
    }
}

/// LLVM's exact text of the function, or of the value that code at a position ends in.
impl<Names> fmt::Display for Built<'_, Names> {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        match self.whole {
            Whole::Insertion(_, Some(value)) => fmt::Display::fmt(&value, formatter),
            _ => fmt::Display::fmt(&self.function(), formatter),
        }
    }
}

impl<Names> fmt::Debug for Built<'_, Names> {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter
            .debug_struct("Built")
            .field("function", &self.whole.function().ok())
            .finish_non_exhaustive()
    }
}

impl<'w, Names> LabelledLoop<'w, Names> {
    /// The block that each iteration starts in.
    pub fn header(&self) -> BlockHandle<'w> {
        self.header
    }
}

impl<Names> Deref for LabelledLoop<'_, Names> {
    type Target = Names;

    fn deref(&self) -> &Names {
        &self.names
    }
}

impl<Names> AsValue for LabelledLoop<'_, Names> {
    fn value_in(&self, world: &IrWorld) -> Result<Val> {
        self.header.value_in(world)
    }
}
