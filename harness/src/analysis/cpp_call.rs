//! Calls into a user's C++, for the code that `ir-harness-build` generates.
//!
//! That code declares the C++ to `cxx`, and passes each of LLVM's objects as its address. Here an
//! argument is checked before it becomes an address, and an address becomes a checked result.

#![allow(missing_docs, reason = "only generated code names these, through `__support`")]

use std::any::Any;
use std::cell::OnceCell;
use std::fmt::Display;

use rustc_hash::FxHashMap;

use super::query::Query;
use super::subject::{Edition, Stale, Subject};
use super::{Expr, IntoExpr, Loop, RawAnalyses};
use crate::error::Blame;
use crate::llvm::analysis::{Address, LoopNode, RawValue};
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
    pub use crate::llvm::analysis::RawValue;
}

/// One call of a C++ function.
pub struct Call<'s, 'w> {
    pub raw: RawAnalyses<'s, 'w>,
    name: &'static str,
    loops_by_address: OnceCell<FxHashMap<usize, LoopNode>>,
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

/// Destroys a C++ object as a step of its own, so that a crash or a hang is blamed on it.
struct Owner {
    class: &'static str,
    object: Option<Box<dyn Any>>,
}

impl Drop for Owner {
    fn drop(&mut self) {
        let _step = Step::begin(&format!("the destructor of `{}`", self.class));
        self.object = None;
    }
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
        let world = query.world;
        let call = Call { raw: RawAnalyses::of(query), name, loops_by_address: OnceCell::new() };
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

    pub fn adopt_expr(&self, address: usize) -> Result<Option<Expr<'w>>> {
        let (query, evolution) = (self.raw.query, self.raw.query.evolution());
        if address == 0 || address == evolution.could_not_compute().address().pointer() as usize {
            return Ok(None);
        }
        let node = evolution.node_at(address);
        Ok(Some(query.expr(node.ok_or_else(|| self.foreign("an expression", "ScalarEvolution"))?)))
    }

    pub fn adopt_loop(&self, address: usize) -> Result<Option<Loop<'w>>> {
        if address == 0 {
            return Ok(None);
        }
        let query = self.raw.query;
        let loops = self.loops_by_address.get_or_init(|| {
            let (mut loops, mut pending) =
                (FxHashMap::default(), query.session.loops().outermost());
            while let Some(node) = pending.pop() {
                loops.insert(node.address().pointer() as usize, node);
                pending.extend(node.children());
            }
            loops
        });
        let node = loops.get(&address).ok_or_else(|| self.foreign("a loop", "LoopInfo"))?;
        Ok(Some(query.natural_loop(*node)))
    }

    fn foreign(&self, result: &str, analysis: &str) -> Error {
        Error::new(format!(
            "`{}` returned {result} that is not from the `{analysis}` of {}\n\
             it may be from a `{analysis}` of the C++'s own, or from a cache that has outlived \
             another function or an edit\n\
             declare a parameter `_: {analysis}`, and return what that one gives",
            self.name,
            self.raw.query.edition().subject.label()
        ))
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
            query.session.objects.borrow_mut().push(Box::new(Owner { class, object: Some(owner) }));
            Object { edition: query.edition(), class, address }
        })
    }

    /// For a result that is declared without `Option`.
    pub fn required<T>(&self, result: Option<T>, class: &str) -> Result<T> {
        let advice = || format!("if it may do that, declare `Option<{class}>`");
        result.ok_or_else(|| self.missing(class, &advice()))
    }

    pub fn required_in_list<T>(&self, element: Option<T>, class: &str) -> Result<T> {
        let advice = "a list has no gaps, so filter it in an inline function of a header";
        element.ok_or_else(|| self.missing(class, advice))
    }

    fn missing(&self, class: &str, advice: &str) -> Error {
        let or_uncomputed =
            if class.starts_with("SCEV") { " or `SCEVCouldNotCompute`" } else { "" };
        let name = self.name;
        Error::new(format!(
            "`{name}` returned null{or_uncomputed} in the place of a `{class}`\n{advice}"
        ))
    }

    pub fn threw(&self, exception: impl Display) -> Error {
        Error::new(format!("`{}` threw {exception}", self.name))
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
