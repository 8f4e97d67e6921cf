use super::{Closure, Data, External, Jit, NativeFunction, Setup, Supplied};
use crate::error::Blame;
use crate::world::bare;
use crate::{IrWorld, Result};

/// Sets up a [`Jit`]. Made by [`IrWorld::jit`].
#[must_use = "nothing is compiled until `compile`"]
pub struct JitBuilder<'a> {
    world: &'a IrWorld,
    setup: Setup<'a>,
}

impl IrWorld {
    /// Starts to set up the execution of the module on this machine.
    ///
    /// ```
    /// # use ir_harness::prelude::*;
    /// # let world = &IrWorld::new();
    /// ir!(world, fn input() -> i32; fn f(x: i32) -> i32 { x * @input() });
    /// let jit = world.jit().define("input", || 6).compile()?;
    /// assert_eq!(jit.call::<i32>("f", (7,))?, 42);
    /// # Ok::<(), Error>(())
    /// ```
    pub fn jit(&self) -> JitBuilder<'_> {
        JitBuilder { world: self, setup: Setup::new(100_000_000) }
    }
}

impl<'a> JitBuilder<'a> {
    /// Gives a [closure](Closure) for a declared function. It throws by returning `Err(Exception)`.
    ///
    /// A declared function with no closure is looked for in the C and C++ libraries.
    pub fn define<Parameters>(mut self, name: &str, body: impl Closure<Parameters> + 'a) -> Self {
        self.forget(name);
        self.setup.externals.push(External::new(name, body));
        self
    }

    /// Gives an `extern "C"` function for a declared one. The code calls it directly.
    ///
    /// ```
    /// # use ir_harness::prelude::*;
    /// # let world = &IrWorld::new();
    /// extern "C" fn twice(x: i64) -> i64 {
    ///     2 * x
    /// }
    ///
    /// ir!(world, fn twice(_: i64) -> i64; fn f(x: i64) -> i64 { @twice(x) + 1 });
    /// let jit = world.jit().define_address("twice", twice as extern "C" fn(_) -> _).compile()?;
    /// assert_eq!(jit.call::<i64>("f", (20_i64,))?, 41);
    /// # Ok::<(), Error>(())
    /// ```
    pub fn define_address(mut self, name: &str, function: impl NativeFunction) -> Self {
        self.forget(name);
        self.setup.natives.push((bare(name).to_owned(), function.into_native()));
        self
    }

    /// Gives a global variable its first value, of which the code gets a copy. The variable is
    /// declared, or has an initialiser that this replaces.
    pub fn define_variable(mut self, name: &str, value: &(impl Data + ?Sized)) -> Self {
        self.setup.variables.retain(|known| known.name != bare(name));
        self.setup.variables.push(Supplied::new(name, value));
        self
    }

    /// How many loop iterations, and calls of the module's functions, one call may make. The default is 100 million.
    pub fn step_limit(mut self, steps: u64) -> Self {
        self.setup.step_limit = steps;
        self
    }

    /// Sends what the code prints to this process's own streams, rather than to [`Jit::stdout`] and
    /// [`Jit::stderr`].
    pub fn inherit_output(mut self) -> Self {
        self.setup.inherits_output = true;
        self
    }

    /// Verifies the module, compiles a copy of it, and runs its constructors.
    #[track_caller]
    pub fn compile(self) -> Result<Jit<'a>> {
        self.setup.compile(self.world).at_caller()
    }

    fn forget(&mut self, name: &str) {
        self.setup.externals.retain(|known| known.name != bare(name));
        self.setup.natives.retain(|(known, _)| known != bare(name));
    }
}
