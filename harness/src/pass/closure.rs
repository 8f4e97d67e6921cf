use inkwell::module::Module;

use super::Pass;
use super::run::PerFunction;
use crate::process::activity;
use crate::world::FunctionHandle;
use crate::{IrWorld, Outcome, Result};

/// A pass that calls `body` on each function that has a body when the pass starts.
///
/// [`Handle::world`](crate::world::Handle::world) leads to the analyses and the builder.
///
/// ```
/// # use ir_harness::prelude::*;
/// # let world = &IrWorld::new();
/// let f = ir!(world, fn f(p: ptr) { let unused = load(i32, p); });
/// world.run(function_pass(|function| {
///     let loads = function.with_opcode("load").into_iter();
///     loads.filter(|load| load.users().is_empty()).try_for_each(|load| world.erase(load))
/// }))?;
/// assert!(!f.unused.is_alive());
/// # Ok::<(), Error>(())
/// ```
pub fn function_pass<R: Outcome<Value = ()>>(
    mut body: impl FnMut(FunctionHandle) -> R,
) -> impl Pass<Output = ()> {
    FunctionPass(move |function: FunctionHandle| body(function).into_result())
}

/// A pass that calls `body` on the module.
///
/// ```
/// # use ir_harness::prelude::*;
/// # let world = &IrWorld::new();
/// world.run(module_pass(|module| {
///     module.add_global(module.get_context().i64_type(), None, "counter");
/// }))?;
/// world.filecheck("CHECK: @counter = external global i64")?;
/// # Ok::<(), Error>(())
/// ```
pub fn module_pass<R: Outcome<Value = ()>>(
    mut body: impl FnMut(&Module) -> R,
) -> impl Pass<Output = ()> {
    ModulePass(move |module: &Module| body(module).into_result())
}

struct FunctionPass<F>(F);

impl<F: FnMut(FunctionHandle) -> Result> Pass for FunctionPass<F> {
    type Output = ();

    fn name(&self) -> String {
        "function_pass".to_owned()
    }

    fn apply(&mut self, world: &IrWorld) -> Result {
        // The pass may delete a function before its turn.
        let mut functions = world.functions().into_iter().filter(FunctionHandle::is_alive);
        let mut run = || {
            functions.try_for_each(|function| {
                activity::note_function(&function.name());
                self.0(function)
            })
        };
        // A plain function, or a closure that captures nothing, holds no borrow of the world.
        if size_of::<F>() == 0 { world.sealed(run) } else { run() }
    }

    fn per_function(&mut self) -> Option<&mut PerFunction<'_>> {
        Some(&mut self.0)
    }
}

struct ModulePass<F>(F);

impl<F: FnMut(&Module) -> Result> Pass for ModulePass<F> {
    type Output = ();

    fn name(&self) -> String {
        "module_pass".to_owned()
    }

    fn apply(&mut self, world: &IrWorld) -> Result {
        self.0(world.module())
    }
}
