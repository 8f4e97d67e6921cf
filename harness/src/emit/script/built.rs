//! What `ir!` returns.

#![expect(
    private_interfaces,
    reason = "a private type in its signature keeps users from calling a method"
)]

use std::fmt;
use std::ops::Deref;

use super::interpreter::Interpreter;
use super::{Script, Slot, SplicedType, SplicedValue};
use crate::error::Blame;
use crate::llvm::{Func, Val};
use crate::world::{AsFunction, AsValue, BlockHandle, FunctionHandle};
use crate::{Error, IrWorld, Result};

/// What `ir!` built. It has a field for each name, and stands for the function if there is one.
#[derive(Clone, Copy)]
pub struct Built<'w, Names> {
    function: Option<FunctionHandle<'w>>,
    names: Names,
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
    function: Option<FunctionHandle<'w>>,
    values: Vec<Option<Val>>,
}

/// Builds the script in the world. Any failure is a mistake in the test, and panics.
#[track_caller]
pub fn build<'w>(
    world: &'w IrWorld,
    script: &'static Script,
    values: &[&dyn SplicedValue],
    types: &[&dyn SplicedType],
) -> Fields<'w> {
    let built = world.editing(|| Interpreter::new(world, script, values, types)?.run());
    let in_macro = |error: Error| {
        // What was half built may be detached.
        world.expose();
        error.map_message(|message| format!("in `ir!`: {message}"))
    };
    let (function, values) = built.map_err(in_macro).or_panic();
    Fields { world, function: function.map(|function| world.watch(*function)), values }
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
        Built { function: self.function, names }
    }

    /// The field for a loop's label.
    pub fn labelled<Names>(&self, slot: Slot, names: Names) -> LabelledLoop<'w, Names> {
        LabelledLoop { header: self.block(slot), names }
    }
}

fn sole(function: Option<FunctionHandle<'_>>) -> Result<FunctionHandle<'_>> {
    match function {
        Some(function) => Ok(function),
        None => bail!(
            "this `ir!` does not define exactly one function, so its result stands for none\n\
             use the field that has the function's name, or `world.function(name)`"
        ),
    }
}

impl<'w, Names> Built<'w, Names> {
    /// The one function that was defined, or the one that holds the sequence.
    #[track_caller]
    pub fn function(&self) -> FunctionHandle<'w> {
        sole(self.function).or_panic()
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
        sole(self.function)?.function_in(world)
    }
}

impl<Names> AsValue for Built<'_, Names> {
    fn value_in(&self, world: &IrWorld) -> Result<Val> {
        sole(self.function)?.value_in(world)
    }
}

/// LLVM's exact text of the function.
impl<Names> fmt::Display for Built<'_, Names> {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        fmt::Display::fmt(&self.function(), formatter)
    }
}

impl<Names> fmt::Debug for Built<'_, Names> {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.debug_struct("Built").field("function", &self.function).finish_non_exhaustive()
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
