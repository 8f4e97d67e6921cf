//! Calls into a user's C++, for the code that `ir-harness-build` generates.
//!
//! That code declares the C++ to `cxx`, and passes each of LLVM's objects as its address. Here an
//! argument is checked before it becomes an address, and an address becomes a checked result.

#![allow(missing_docs, reason = "only generated code names these, through `__support`")]

use std::any::Any;

use super::query::Query;
use super::subject::{Edition, Stale, Subject};
use super::{Expr, IntoExpr, Loop, RawAnalyses, RawExpr};
use crate::error::Blame;
use crate::llvm::analysis::{Address, RawLoop, RawValue};
use crate::process::activity::Step;
use crate::world::{AsFunction, AsValue, ValueHandle, label};
use crate::{Error, IrWorld, Result};

/// Declares a module with the C++ functions and classes of a file of declarations, as safe Rust.
///
/// The module has the name of the file, which the build script must have compiled with
/// `ir-harness-build`. That crate's documentation has a whole example.
///
/// ```compile_fail
/// // No build script has compiled a `strides.rs` here.
/// ir_harness::include_cpp!(strides);
/// ```
#[macro_export]
macro_rules! include_cpp {
    ($visibility:vis $name:ident) => {
        #[allow(dead_code, non_camel_case_types, non_snake_case, unsafe_code, clippy::all)]
        $visibility mod $name {
            include!(concat!(
                env!("OUT_DIR", "`include_cpp!` needs a build script that calls `ir_harness_build::cpp`"),
                "/ir-harness/",
                stringify!($name),
                "/bindings.rs"
            ));
        }
    };
}

pub mod support {
    pub use super::{Call, Class, Object, call};
    pub use crate::llvm::analysis::{RawExpr, RawLoop, RawValue};
}

/// One call of a C++ function.
pub struct Call<'s, 'w> {
    pub raw: RawAnalyses<'s, 'w>,
    name: &'static str,
}

/// A subclass of `llvm::Value` or `llvm::SCEV`, with its `isa`.
#[derive(Clone, Copy)]
pub struct Class(pub &'static str, pub fn(usize) -> bool);

/// A C++ object, which the analyses of one edition of a function own.
#[derive(Clone, Copy)]
pub struct Object<'w> {
    edition: Edition<'w>,
    class: &'static str,
    pub address: usize,
}

/// Calls the C++ function `name`, with the analyses of `function` as it is now.
#[track_caller]
pub fn call<'w, T>(
    world: &'w IrWorld,
    function: &dyn AsFunction,
    name: &'static str,
    body: impl FnOnce(&Call<'_, 'w>) -> Result<T>,
) -> T {
    world.expose();
    let subject = Subject::new(world, function).or_panic();
    subject.ask(|query| Call::run(query, name, body)).or_panic()
}

impl<'w> Object<'w> {
    pub fn is_current(self) -> bool {
        self.edition.ask(|_| Ok(())).is_ok()
    }

    /// Calls its method `name`.
    #[track_caller]
    pub fn call<T>(self, name: &'static str, body: impl FnOnce(&Call<'_, 'w>) -> Result<T>) -> T {
        let called = self.edition.ask(|query| Ok(Call::run(query, name, body)));
        let reworded =
            |error: Error| if error.detail::<Stale>().is_some() { self.stale() } else { error };
        called.map_err(reworded).flatten().or_panic()
    }

    fn stale(self) -> Error {
        Error::new(format!(
            "this `{}` is stale: {} has changed since it was made\n\
             make a new one; only appending to a proxy sequence keeps a C++ object",
            self.class,
            self.edition.subject.label()
        ))
    }
}

impl<'s, 'w> Call<'s, 'w> {
    fn run<T>(
        query: &'s Query<'s, 'w>,
        name: &'static str,
        body: impl FnOnce(&Call<'s, 'w>) -> Result<T>,
    ) -> Result<T> {
        let (world, call) = (query.world, Call { raw: RawAnalyses::of(query), name });
        let culprit = format!("`{name}`");
        let _step = Step::begin(&culprit);
        world.keeping_builder_seated(|| world.contain(|| culprit, || body(&call)))?
    }

    pub fn lend_value(&self, value: &dyn AsValue, class: Class) -> Result<usize> {
        let value = self.raw.query.value(value)?;
        self.of_class(value.address(), class, || label(value))
    }

    pub fn lend_expr(&self, expr: &dyn IntoExpr<'w>, class: Class) -> Result<usize> {
        let query = self.raw.query;
        let node = query.node(expr.expr_or_number().map_err(|number| {
            Error::new(format!(
                "`{}` takes an expression, and the number {number} has no type\n\
                 give it one with `scev.constant(ty, {number})`",
                self.name
            ))
        })?)?;
        self.of_class(node.address(), class, || query.describe(node))
    }

    pub fn lend_loop(&self, natural_loop: Loop<'w>) -> Result<usize> {
        Ok(self.raw.query.loop_node(natural_loop)?.address().pointer() as usize)
    }

    pub fn lend_object(&self, object: Object<'w>) -> Result<usize> {
        let current = self.raw.query.edition();
        if object.edition.subject != current.subject {
            bail!(
                "this `{}` was made for another function, and cannot be used with {}",
                object.class,
                current.subject.label()
            );
        }
        if object.edition.number == current.number {
            Ok(object.address)
        } else {
            Err(object.stale())
        }
    }

    pub fn adopt_value(&self, value: RawValue) -> Option<ValueHandle<'w>> {
        value.0.map(|value| self.raw.query.world.watch(value))
    }

    pub fn adopt_expr(&self, expr: RawExpr) -> Option<Expr<'w>> {
        self.raw.adopt(expr)
    }

    pub fn adopt_loop(&self, natural_loop: RawLoop) -> Option<Loop<'w>> {
        natural_loop.0.map(|node| self.raw.query.natural_loop(node))
    }

    /// `owner` destroys the object at `address`, which may be null.
    pub fn adopt_object(
        &self,
        class: &'static str,
        address: usize,
        owner: Box<dyn Any>,
    ) -> Option<Object<'w>> {
        let query = self.raw.query;
        (address != 0).then(|| {
            query.session.objects.borrow_mut().push(owner);
            Object { edition: query.edition(), class, address }
        })
    }

    /// For a result that is declared without `Option`.
    pub fn required<T>(&self, result: Option<T>, class: &str) -> Result<T> {
        result.ok_or_else(|| {
            Error::new(format!(
                "`{}` returned null or `SCEVCouldNotCompute` in the place of a `{class}`\n\
                 if it may do that, declare `Option<{class}>`",
                self.name
            ))
        })
    }

    fn of_class(
        &self,
        object: Address,
        Class(class, is_of_class): Class,
        describe: impl FnOnce() -> String,
    ) -> Result<usize> {
        let address = object.pointer() as usize;
        if !is_of_class(address) {
            bail!("`{}` takes an `llvm::{class}`, and {} is not one", self.name, describe());
        }
        Ok(address)
    }
}
