#![expect(
    private_interfaces,
    reason = "a private type in its signature keeps users from calling a method"
)]

use std::fmt;
use std::hash::{Hash, Hasher};
use std::ops::Deref;

use inkwell::basic_block::BasicBlock;
use inkwell::values::{AnyValueEnum, FunctionValue, InstructionValue};

use super::IrWorld;
use crate::error::Blame;
use crate::llvm::{Block, FromValue, Func, Inst, ToValue, Val};
use crate::{Error, Result};

/// A value, block or function of a world, which knows when it has been deleted.
///
/// It dereferences to the inkwell type `T`. Any use after the value was deleted, or with another
/// world, fails with the value's name. The inkwell value itself follows inkwell's rules.
///
/// The world cannot see what is done with an inkwell value, so once one has been handed out each
/// query of an analysis first looks for edits. The handle's own methods hand none out.
///
/// ```
/// # use ir_harness::prelude::*;
/// # let world = &IrWorld::new();
/// world.parse("define i32 @f(i32 %x) { %y = add i32 %x, 0  ret i32 %y }")?;
/// let y = world.function("f")?.instruction("y")?;
/// assert_eq!(y.opcode(), "add");
/// world.run("instsimplify")?;
/// assert!(!y.is_alive());
/// # Ok::<(), Error>(())
/// ```
#[derive(Clone, Copy)]
pub struct Handle<'w, T> {
    world: &'w IrWorld,
    slot: usize,
    /// Absent only in a [`ValueHandle`] to something that inkwell has no value type for.
    inkwell: Option<T>,
}

/// A handle to a value of any kind. [`Handle::cast`] gives it a more exact type.
pub type ValueHandle<'w> = Handle<'w, AnyValueEnum<'w>>;
/// A handle to a function.
pub type FunctionHandle<'w> = Handle<'w, FunctionValue<'w>>;
/// A handle to a block.
pub type BlockHandle<'w> = Handle<'w, BasicBlock<'w>>;
/// A handle to an instruction.
pub type InstructionHandle<'w> = Handle<'w, InstructionValue<'w>>;

/// A handle, or a plain inkwell value or block.
pub trait AsValue {
    #[doc(hidden)]
    fn value_in(&self, world: &IrWorld) -> Result<Val>;
}

/// A function: its handle, its inkwell value, its name, or what `ir!` returned.
///
/// Only the harness can get LLVM's unchecked object from one:
///
/// ```compile_fail
/// use ir_harness::world::{AsFunction, IrWorld};
///
/// let unchecked = "f".function_in(&IrWorld::new());
/// ```
pub trait AsFunction {
    #[doc(hidden)]
    fn function_in(&self, world: &IrWorld) -> Result<Func>;
}

/// Names a value in a message, in constant time.
pub(crate) fn label(value: Val) -> String {
    let name = value.name();
    if !name.is_empty() {
        return [if value.is_global() { "`@" } else { "`%" }, &name, "`"].concat();
    }
    match value.as_inst() {
        Some(inst) => format!("an unnamed `{}`", inst.opcode_name()),
        None if value.as_block().is_some() => "an unnamed block".to_owned(),
        None if value.is_constant() => "a constant".to_owned(),
        None => "an unnamed value".to_owned(),
    }
}

impl IrWorld {
    /// A checked handle to a plain inkwell value or block of this world.
    ///
    /// The world frees whatever has a handle. So this is also how to hand it an instruction or
    /// block that is detached and that neither uses nor is used by anything in the module.
    ///
    /// ```
    /// # use ir_harness::prelude::*;
    /// # let world = &IrWorld::new();
    /// let f = ir!(world, fn f(x: i32) -> i32 { let y = x + 0; y });
    /// let raw = f.function().get_first_basic_block().unwrap().get_first_instruction().unwrap();
    /// let y = world.handle(raw);
    /// world.run("instsimplify")?; // `raw` now dangles
    /// assert!(!y.is_alive());
    /// # Ok::<(), Error>(())
    /// ```
    #[track_caller]
    pub fn handle<'w, T: FromValue<'w>>(&'w self, value: T) -> Handle<'w, T> {
        self.watch(value.value_in(self).or_panic())
    }

    /// A handle to a value of this world that is known to be a `T`.
    pub(crate) fn watch<'w, T: FromValue<'w>>(&'w self, value: Val) -> Handle<'w, T> {
        let slots = &self.state().slots;
        let slot = slots.find_or_add(value);
        if self.revision().is_none() {
            slots.watch_all();
        }
        Handle { world: self, slot, inkwell: T::from_value(value) }
    }

    pub(crate) fn block_of(&self, block: &impl AsValue) -> Result<Block> {
        let value = block.value_in(self)?;
        value.as_block().ok_or_else(|| wrong_kind(value, BasicBlock::KIND))
    }

    pub(crate) fn instruction_of(&self, instruction: &impl AsValue) -> Result<Inst> {
        let value = instruction.value_in(self)?;
        value.as_inst().ok_or_else(|| wrong_kind(value, InstructionValue::KIND))
    }

    /// A function of the module that has a body, with any proxy sequence terminated.
    pub(crate) fn definition_of(&self, function: &(impl AsFunction + ?Sized)) -> Result<Func> {
        let function = function.function_in(self)?;
        self.settle();
        if function.module() != Some(self.ir()) {
            bail!(
                "{} is not in this world's module\nhand its module over with `world.adopt(module)`",
                label(*function)
            );
        }
        if function.is_declaration() {
            bail!("{} is only declared, and has no body", label(*function));
        }
        Ok(function)
    }
}

fn wrong_kind(value: Val, kind: &str) -> Error {
    Error::new(format!("{} is not {kind}: its type is `{}`", label(value), value.ty()))
}

impl<'w, T> Handle<'w, T> {
    /// Whether the value still exists.
    #[track_caller]
    pub fn is_alive(&self) -> bool {
        self.world.state().slots.get(self.slot).is_some()
    }

    /// The same value as another inkwell type, such as `IntValue` or `InstructionValue`.
    #[track_caller]
    pub fn cast<U: FromValue<'w>>(&self) -> Result<Handle<'w, U>> {
        let value = self.checked().at_caller()?;
        let inkwell = U::from_value(value).ok_or_else(|| wrong_kind(value, U::KIND)).at_caller()?;
        Ok(Handle { world: self.world, slot: self.slot, inkwell: Some(inkwell) })
    }

    /// The world that the value belongs to.
    pub fn world(&self) -> &'w IrWorld {
        self.world
    }

    pub(crate) fn checked(&self) -> Result<Val> {
        self.world.check_usable()?;
        let slots = &self.world.state().slots;
        match slots.get(self.slot) {
            Some(value) => Ok(value),
            None => bail!(
                "{} was deleted, by an edit or a pass, after this handle to it was made\n\
                 look up what took its place, or ask `is_alive()` first",
                slots.label(self.slot)
            ),
        }
    }

    #[track_caller]
    pub(crate) fn live(&self) -> Val {
        self.checked().or_panic()
    }

    /// For a reader of whole blocks, which in a sequence may hold a placeholder too many.
    #[track_caller]
    pub(super) fn settled(&self) -> Val {
        let value = self.live();
        if value.as_func().or(value.function()).is_some_and(|it| self.world.is_sequence(it)) {
            self.world.settle();
        }
        self.live()
    }
}

impl<'w, T: FromValue<'w>> Handle<'w, T> {
    /// The inkwell value, for a caller that does not pass it on.
    #[track_caller]
    pub(super) fn unexposed(&self) -> &T {
        let value = self.live();
        self.inkwell.as_ref().ok_or_else(|| wrong_kind(value, T::KIND)).or_panic()
    }
}

impl<'w, T: FromValue<'w>> Deref for Handle<'w, T> {
    type Target = T;

    #[track_caller]
    fn deref(&self) -> &T {
        if self.live().is_plain_data() {
            self.world.lend_context()
        } else {
            self.world.expose()
        }
        self.unexposed()
    }
}

impl<T> AsValue for Handle<'_, T> {
    fn value_in(&self, world: &IrWorld) -> Result<Val> {
        let value = self.checked()?;
        if std::ptr::eq(self.world, world) { Ok(value) } else { Err(foreign(value)) }
    }
}

impl<T> AsValue for &Handle<'_, T> {
    fn value_in(&self, world: &IrWorld) -> Result<Val> {
        Handle::value_in(self, world)
    }
}

impl<T: ToValue> AsValue for T {
    fn value_in(&self, world: &IrWorld) -> Result<Val> {
        world.check_usable()?;
        let value = self.to_value();
        if value.context() != world.ctx() {
            return Err(foreign(value));
        }
        // It may be from a module that the user made with the context, and can edit or free.
        if !value.is_constant() || value.is_global() {
            world.expose();
        }
        Ok(value)
    }
}

fn foreign(value: Val) -> Error {
    Error::new(format!(
        "{} belongs to another world\neach world has its own context, so values cannot cross",
        label(value)
    ))
}

impl AsFunction for FunctionHandle<'_> {
    fn function_in(&self, world: &IrWorld) -> Result<Func> {
        Ok(self.value_in(world)?.as_func().expect("the handle's type says so"))
    }
}

impl AsFunction for FunctionValue<'_> {
    fn function_in(&self, world: &IrWorld) -> Result<Func> {
        Ok(self.value_in(world)?.as_func().expect("the value's type says so"))
    }
}

impl AsFunction for str {
    fn function_in(&self, world: &IrWorld) -> Result<Func> {
        world.function(self)?.function_in(world)
    }
}

impl AsFunction for String {
    fn function_in(&self, world: &IrWorld) -> Result<Func> {
        self.as_str().function_in(world)
    }
}

impl<T: AsFunction + ?Sized> AsFunction for &T {
    fn function_in(&self, world: &IrWorld) -> Result<Func> {
        T::function_in(self, world)
    }
}

/// Two handles are equal if they lead to the same value, whatever their types.
impl<T, U> PartialEq<Handle<'_, U>> for Handle<'_, T> {
    fn eq(&self, other: &Handle<'_, U>) -> bool {
        std::ptr::eq(self.world, other.world) && self.slot == other.slot
    }
}

impl<T> Eq for Handle<'_, T> {}

impl<T> Hash for Handle<'_, T> {
    fn hash<H: Hasher>(&self, hasher: &mut H) {
        self.slot.hash(hasher);
    }
}

/// LLVM's exact text of the value.
impl<T> fmt::Display for Handle<'_, T> {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        let value = self.settled();
        self.world.forget_erased_blocks();
        value.fmt(formatter)
    }
}

/// The value as an operand is written, such as `%x`.
impl<T> fmt::Debug for Handle<'_, T> {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        match self.checked() {
            Ok(value) if value.ty().is_void() => write!(formatter, "{value}"),
            Ok(value) => formatter.write_str(&value.reference()),
            Err(error) => {
                write!(formatter, "<{}>", error.to_string().lines().next().unwrap_or_default())
            }
        }
    }
}
