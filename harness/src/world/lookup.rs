use inkwell::values::GlobalValue;

use super::{BlockHandle, FunctionHandle, Handle, InstructionHandle, IrWorld, ValueHandle, label};
use crate::error::Blame;
use crate::llvm::{FromValue, Val};
use crate::{Error, Result};

impl IrWorld {
    /// The function of that name, with or without its `@`.
    ///
    /// ```
    /// # use ir_harness::prelude::*;
    /// # let world = &IrWorld::new();
    /// world.parse("define i32 @first(i32 %x, i32 %y) { ret i32 %x }")?;
    /// assert_eq!(world.function("first")?.arguments().len(), 2);
    /// assert!(world.function("second").is_err());
    /// # Ok::<(), Error>(())
    /// ```
    #[track_caller]
    pub fn function(&self, name: &str) -> Result<FunctionHandle<'_>> {
        self.find_global("function", name).at_caller()
    }

    /// The global variable, alias or function of that name, with or without its `@`.
    ///
    /// ```
    /// # use ir_harness::prelude::*;
    /// # let world = &IrWorld::new();
    /// world.parse("@count = global i32 0  define void @f() { store i32 1, ptr @count  ret void }")?;
    /// assert_eq!(world.global("count")?.users().len(), 1);
    /// # Ok::<(), Error>(())
    /// ```
    #[track_caller]
    pub fn global(&self, name: &str) -> Result<Handle<'_, GlobalValue<'_>>> {
        self.find_global("global", name).at_caller()
    }

    /// The functions that have a body, in the module's order.
    ///
    /// ```
    /// # use ir_harness::prelude::*;
    /// # let world = &IrWorld::new();
    /// ir!(world, fn declared(); fn defined() {});
    /// assert_eq!(world.functions(), [world.function("defined")?]);
    /// # Ok::<(), Error>(())
    /// ```
    #[track_caller]
    pub fn functions(&self) -> Vec<FunctionHandle<'_>> {
        self.admit_used_sequence();
        let definitions = self.ir().functions().filter(|function| !function.is_declaration());
        definitions.map(|function| self.watch(*function)).collect()
    }

    fn find_global<'w, T: FromValue<'w>>(
        &'w self,
        noun: &str,
        name: &str,
    ) -> Result<Handle<'w, T>> {
        self.check_usable()?;
        self.admit_used_sequence();
        let (module, name) = (self.ir(), bare(name));
        let fits = |value: &Val| T::from_value(*value).is_some();
        let found = module.global(name).filter(fits).ok_or_else(|| {
            let names = module.globals().into_iter().filter(fits).map(Val::name);
            unknown_name(&format!("the module has no {noun} `@{name}`"), name, names)
        })?;
        Ok(self.watch(found))
    }
}

impl<'w> FunctionHandle<'w> {
    /// The argument or instruction of that name, with or without its `%`. `"3"` finds `%3`.
    #[track_caller]
    pub fn value(&self, name: &str) -> Result<ValueHandle<'w>> {
        self.find_local("value", name).at_caller()
    }

    /// The instruction of that name.
    #[track_caller]
    pub fn instruction(&self, name: &str) -> Result<InstructionHandle<'w>> {
        self.find_local("instruction", name).at_caller()
    }

    /// The block of that name.
    #[track_caller]
    pub fn block(&self, name: &str) -> Result<BlockHandle<'w>> {
        self.find_local("block", name).at_caller()
    }

    fn find_local<T: FromValue<'w>>(&self, noun: &str, name: &str) -> Result<Handle<'w, T>> {
        let function = self.checked()?.as_func().expect("the handle's type says so");
        let name = name.strip_prefix('%').unwrap_or(name);
        let fits = |value: &Val| T::from_value(*value).is_some();
        let numbered = || {
            function
                .nameable_locals()
                .filter(|value| value.name().is_empty())
                .nth(name.parse().ok()?)
        };
        let found = function.local(name).or_else(numbered).filter(fits).ok_or_else(|| {
            let mut numbers = 0..;
            let names = function.nameable_locals().map(|value| match value.name() {
                name if name.is_empty() => (value, numbers.next().unwrap_or_default().to_string()),
                name => (value, name),
            });
            let problem = format!("{} has no {noun} `%{name}`", label(*function));
            unknown_name(
                &problem,
                name,
                names.filter(|(value, _)| fits(value)).map(|(_, name)| name),
            )
        })?;
        Ok(self.world().watch(found))
    }
}

/// A failed look-up, which lists the names that exist, nearest first.
pub(crate) fn unknown_name(
    problem: &str,
    wanted: &str,
    names: impl Iterator<Item = String>,
) -> Error {
    const MOST_LISTED: usize = 12;
    let mut names: Vec<String> = names.filter(|name| !name.is_empty()).collect();
    names.sort_by_cached_key(|name| strsim::damerau_levenshtein(name, wanted));
    let listed = names[..names.len().min(MOST_LISTED)].join(", ");
    Error::new(match names.len() {
        0 => format!("{problem}, nor any other"),
        1..=MOST_LISTED => format!("{problem}\nit has: {listed}"),
        count => format!("{problem}\nit has: {listed}, and {} more", count - MOST_LISTED),
    })
}

/// A global's name, which users may write with its `@`.
pub(crate) fn bare(name: &str) -> &str {
    name.strip_prefix('@').unwrap_or(name)
}
