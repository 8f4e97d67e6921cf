//! Rust closures that stand for the functions that a module declares.

use std::any::type_name;
use std::cell::RefCell;
use std::ops::Deref;

use super::{Argument, Datum, Exception, Kind, Memory, Passed, Received, Signature};
use crate::llvm::exec::Word;
use crate::llvm::{Func, Mod, Val};
use crate::world::{bare, unknown_name};
use crate::{Error, Result};

/// The scalars of a closure's result, or what it throws.
type Answer = Result<Vec<Passed<'static>>, Exception>;

/// The call that a closure answers. It is also the [`Memory`] of the calling code.
///
/// A closure gets it by taking `&mut Caller` first, and then returns a [`Result`].
///
/// ```
/// # use ir_harness::prelude::*;
/// # let world = &IrWorld::new();
/// use ir_harness::exec::Caller;
///
/// world.parse(
///     "declare i32 @sum(i32, ...)
///      define i32 @f() {
///        %r = call i32 (i32, ...) @sum(i32 2, i32 30, i32 12)
///        ret i32 %r
///      }",
/// )?;
/// let sum = |caller: &mut Caller, count: i32| -> Result<i32> {
///     (0..count).map(|_| caller.next_argument::<i32>()).sum()
/// };
/// assert_eq!(world.jit().define("sum", sum).compile()?.call::<i32>("f", ())?, 42);
/// # Ok::<(), Error>(())
/// ```
pub struct Caller<'a> {
    memory: Memory<'a>,
    /// The types of the arguments that are left, and their scalars.
    pub(crate) kinds: &'a [Kind],
    pub(crate) words: &'a [Word],
    taken: usize,
    /// Whether variadic arguments may have been left out.
    is_incomplete: bool,
}

impl Caller<'_> {
    /// The next argument of a variadic function, whose type must be the one that `T` spells.
    pub fn next_argument<T: Datum>(&mut self) -> Result<T> {
        let number = self.taken + 1;
        let Some((kind, rest)) = self.kinds.split_first() else {
            self.arguments_left()?;
            bail!("argument {number} is read, but the call has only {}", self.taken);
        };
        if !T::kind().stands_for(kind) {
            bail!("argument {number} has the type `{kind}`, but is read as `{}`", type_name::<T>());
        }
        let (words, later) = self.words.split_at(kind.scalar_count() as usize);
        (self.kinds, self.words, self.taken) = (rest, later, number);
        Received::read(kind, words, self.memory)
            .map_err(|error| error.map_message(|it| format!("cannot read argument {number}: {it}")))
    }

    /// How many variadic arguments have not been read.
    pub fn arguments_left(&self) -> Result<usize> {
        if self.is_incomplete {
            bail!(
                "on the JIT, variadic arguments cross only in a direct call that is not `musttail`\n\
                 use the interpreter"
            );
        }
        Ok(self.kinds.len())
    }
}

impl<'a> Deref for Caller<'a> {
    type Target = Memory<'a>;

    fn deref(&self) -> &Memory<'a> {
        &self.memory
    }
}

/// What a [`Closure`] returns: a [`Datum`], or a `Result` of one whose [`Exception`] is thrown.
pub trait ClosureResult {
    #[doc(hidden)]
    type Value: Argument;

    #[doc(hidden)]
    fn into_answer(self) -> Answer;
}

impl<T: Argument + 'static> ClosureResult for T {
    type Value = T;

    fn into_answer(self) -> Answer {
        let mut scalars = Vec::new();
        self.pass(&mut scalars);
        Ok(scalars)
    }
}

impl<T: Argument + 'static> ClosureResult for Result<T, Exception> {
    type Value = T;

    fn into_answer(self) -> Answer {
        self?.into_answer()
    }
}

/// A closure of up to twelve [`Datum`]s, which can stand for an external function.
///
/// If it takes a [`&mut Caller`](Caller) first, it returns a [`Result`], whose error ends the run.
pub trait Closure<Parameters> {
    #[doc(hidden)]
    const USES_ADDRESSES: bool = false;

    #[doc(hidden)]
    fn signature() -> Signature;

    #[doc(hidden)]
    fn call(&mut self, caller: &mut Caller) -> Result<Answer>;
}

/// Tells the closures that take a [`Caller`] from the others.
#[expect(unnameable_types, reason = "it is always inferred")]
pub struct WithCaller<Parameters>(Parameters);

macro_rules! closures {
    ($($ty:ident $index:tt),*) => {
        impl<Body, R, $($ty: Datum),*> Closure<($($ty,)*)> for Body
        where
            Body: FnMut($($ty),*) -> R,
            R: ClosureResult,
        {
            const USES_ADDRESSES: bool = $($ty::IS_RAW_POINTER |)* false;

            fn signature() -> Signature {
                Signature { result: R::Value::kind(), parameters: vec![$($ty::kind()),*] }
            }

            fn call(&mut self, _caller: &mut Caller) -> Result<Answer> {
                Ok(self($(_caller.next_argument::<$ty>()?),*).into_answer())
            }
        }

        impl<Body, R, $($ty: Datum),*> Closure<WithCaller<($($ty,)*)>> for Body
        where
            Body: FnMut(&mut Caller, $($ty),*) -> Result<R>,
            R: ClosureResult,
        {
            fn signature() -> Signature {
                Signature { result: R::Value::kind(), parameters: vec![$($ty::kind()),*] }
            }

            fn call(&mut self, caller: &mut Caller) -> Result<Answer> {
                let _fixed = ($(caller.next_argument::<$ty>()?,)*);
                self(caller, $(_fixed.$index),*).map(R::into_answer)
            }
        }
    };
}

closures!();
for_each_arity!(closures);

/// Rust code that stands for an external function.
pub(crate) struct External<'a> {
    pub name: String,
    pub signature: Signature,
    /// Whether it takes a raw pointer and no [`Caller`], and so may hold that against Rust's own.
    pub uses_addresses: bool,
    pub body: RefCell<Box<Body<'a>>>,
}

type Body<'a> = dyn FnMut(&mut Caller) -> Result<Answer> + 'a;

impl<'a> External<'a> {
    pub fn new<Parameters, C: Closure<Parameters> + 'a>(name: &str, mut body: C) -> External<'a> {
        External {
            name: bare(name).to_owned(),
            signature: C::signature(),
            uses_addresses: C::USES_ADDRESSES,
            body: RefCell::new(Box::new(move |caller| body.call(caller))),
        }
    }

    /// The declaration that this stands for.
    pub fn resolve(&self, module: Mod) -> Result<Func> {
        declaration(module, &self.name, Some(&self.signature), "closure")
    }

    /// `kinds` are the types of the call's arguments, and `words` their scalars.
    pub fn answer(
        &self,
        memory: Memory,
        (kinds, words): (&[Kind], &[Word]),
        is_incomplete: bool,
    ) -> Result<Answer> {
        let mut caller = Caller { memory, kinds, words, taken: 0, is_incomplete };
        let answer = self.body.borrow_mut()(&mut caller).and_then(|answer| {
            answer.iter().flatten().try_for_each(|it| it.check_layout(memory.0.world()))?;
            Ok(answer)
        });
        answer.map_err(|error| {
            error.map_message(|it| format!("the closure for `@{}` failed: {it}", self.name))
        })
    }
}

/// The declaration for which Rust gives a `substitute`, of this type if it is known.
pub(super) fn declaration(
    module: Mod,
    name: &str,
    signature: Option<&Signature>,
    substitute: &str,
) -> Result<Func> {
    let Some(function) = module.function(name).filter(|function| function.is_declaration()) else {
        let problem =
            format!("the module declares no function `@{name}` for a {substitute} to define");
        return Err(match module.global(name) {
            Some(global) if global.is_global_variable() => {
                Error::new(format!("{problem}\nit is a variable: use `define_variable`"))
            }
            Some(_) => Error::new(format!("{problem}\nit has a definition already")),
            None => {
                let declared = module.functions().filter(|function| function.is_declaration());
                unknown_name(&problem, name, declared.map(|it| Val::name(*it)))
            }
        });
    };
    match signature.filter(|it| !it.stands_for(&Signature::of(function))) {
        Some(signature) => bail!(
            "`@{name}` has the type `{}`, but its {substitute} has the type `{signature}`",
            function.signature()
        ),
        None => Ok(function),
    }
}
