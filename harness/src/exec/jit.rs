use std::cell::{Cell, OnceCell, RefCell};

use super::compile::Export;
use super::thunks::Thunk;
use super::{Arguments, Closure, Data, Exception, External, Passed, Scalar, Setup, Signature};
use crate::error::Blame;
use crate::llvm::exec::{
    Address, Code, Host, SharedLoan, Word, bytes_of, enter, free_lost_exceptions,
};
use crate::process::activity;
use crate::world::{bare, unknown_name};
use crate::{Error, IrWorld, Result};

/// Sets up a [`Jit`]. Made by [`IrWorld::jit`].
#[must_use = "nothing is compiled until `compile`"]
pub struct JitBuilder<'a> {
    world: &'a IrWorld,
    setup: Setup<'a>,
}

/// The machine code of a copy of the module. Later edits to the world do not reach it.
///
/// The code runs in the test's process: a crash is caught, but a stray store is not.
pub struct Jit<'a> {
    code: Code,
    exports: Vec<Export>,
    callers: Vec<OnceCell<Address>>,
    setup: Setup<'a>,
    traps: Vec<String>,
    /// The copies of string arguments, to which the code may keep or return pointers.
    texts: RefCell<Vec<Vec<u8>>>,
    /// How many handlers the last call began and never ended.
    pub(crate) open_handlers: Cell<usize>,
}

thread_local! {
    static LOADED: Cell<usize> = const { Cell::new(0) };
}

impl IrWorld {
    /// Starts to set up the execution of the module on this machine.
    pub fn jit(&self) -> JitBuilder<'_> {
        JitBuilder {
            world: self,
            setup: Setup {
                externals: Vec::new(),
                variables: Vec::new(),
                step_limit: 100_000_000,
                only: None,
            },
        }
    }
}

impl<'a> JitBuilder<'a> {
    /// Gives a closure for a declared function. It throws by returning `Err(Exception)`.
    ///
    /// A declared function with no closure is looked for in the C and C++ libraries.
    pub fn define<Parameters, Body: Closure<Parameters> + 'a>(
        mut self,
        name: &str,
        mut body: Body,
    ) -> Self {
        let name = bare(name);
        self.setup.externals.retain(|known| known.name != name);
        self.setup.externals.push(External {
            name: name.to_owned(),
            signature: Body::signature(),
            body: RefCell::new(Box::new(move |arguments| body.call(arguments))),
        });
        self
    }

    /// Gives the first value of a declared global variable. The code gets a copy.
    pub fn define_variable(mut self, name: &str, value: &(impl Data + ?Sized)) -> Self {
        let name = bare(name);
        self.setup.variables.retain(|(known, _)| known != name);
        self.setup.variables.push((name.to_owned(), bytes_of(value.items()).to_vec()));
        self
    }

    /// How many loop iterations, and calls of the module's functions, one call may make. The default is 100 million.
    pub fn step_limit(mut self, steps: u64) -> Self {
        self.setup.step_limit = steps;
        self
    }

    /// Verifies the module, compiles a copy of it, and runs its constructors.
    #[track_caller]
    pub fn compile(self) -> Result<Jit<'a>> {
        self.setup.compile(self.world).at_caller()
    }
}

impl<'a> Jit<'a> {
    pub(super) fn new(
        code: Code,
        exports: Vec<Export>,
        setup: Setup<'a>,
        traps: Vec<String>,
    ) -> Jit<'a> {
        LOADED.set(LOADED.get() + 1);
        Jit {
            code,
            callers: vec![OnceCell::new(); exports.len()],
            exports,
            setup,
            traps,
            texts: RefCell::default(),
            open_handlers: Cell::new(0),
        }
    }

    /// Calls a function, whose type must be the one that `arguments` and `R` spell.
    ///
    /// An exception that leaves it is an error, as are a crash, `unreachable`, an endless loop
    /// and a write through a shared reference.
    #[track_caller]
    pub fn call<R: Scalar>(&self, name: &str, arguments: impl Arguments) -> Result<R> {
        let threw = |exception| {
            Error::new(format!("`@{name}` threw {exception}\nuse `try_call` if it should"))
        };
        self.try_call(name, arguments)?.map_err(threw).at_caller()
    }

    /// Like [`call`](Jit::call), and gives an exception that leaves the function as the inner `Err`.
    #[track_caller]
    pub fn try_call<R: Scalar>(
        &self,
        name: &str,
        arguments: impl Arguments,
    ) -> Result<Result<R, Exception>> {
        let (parameters, arguments) = arguments.pass_all();
        let ended = self
            .call_by_name(name, &Signature { result: R::KIND, parameters }, arguments)
            .at_caller()?;
        Ok(ended.map(R::from_word))
    }

    fn call_by_name(
        &self,
        name: &str,
        signature: &Signature,
        arguments: Vec<Passed>,
    ) -> Result<Result<Word, Exception>> {
        let name = bare(name);
        let index =
            self.exports.iter().position(|export| export.name == name).ok_or_else(|| {
                let names = self.exports.iter().map(|export| export.name.clone());
                unknown_name(&format!("the module defines no function `@{name}`"), name, names)
            })?;
        let ended = self.call_lending(index, signature, &arguments);
        for argument in arguments {
            if let Passed::Text(text) = argument {
                self.texts.borrow_mut().push(text);
            }
        }
        ended
    }

    fn call_lending(
        &self,
        index: usize,
        signature: &Signature,
        arguments: &[Passed],
    ) -> Result<Result<Word, Exception>> {
        let (mut words, mut loans) = (Vec::new(), Vec::new());
        for (argument, number) in arguments.iter().zip(1..) {
            let mut lend = |bytes| {
                let loan = SharedLoan::new(bytes);
                let address = loan.address();
                loans.push((number, loan));
                address
            };
            words.push(match argument {
                Passed::Word(word) => *word,
                Passed::Writable(bytes) => bytes.as_ptr() as Word,
                Passed::Shared(bytes) => lend(bytes),
                Passed::Text(bytes) => lend(bytes),
            });
        }
        let ended = self.call_export(index, signature, &words);
        if let Some((number, _)) = loans.iter().find(|(_, loan)| loan.was_written()) {
            bail!(
                "`@{}` wrote through argument {number}, which is a shared reference\npass `&mut` if it should",
                self.exports[index].name
            );
        }
        ended
    }

    pub(super) fn construct(&self, index: usize) -> Result {
        let signature = Signature { result: super::Kind::Void, parameters: Vec::new() };
        let threw = |exception| {
            Error::new(format!("the constructor `@{}` threw {exception}", self.exports[index].name))
        };
        self.call_export(index, &signature, &[])?.map(drop).map_err(threw)
    }

    pub(crate) fn call_export(
        &self,
        index: usize,
        signature: &Signature,
        words: &[Word],
    ) -> Result<Result<Word, Exception>> {
        let Export { name, ty, convention } = &self.exports[index];
        let convention = convention.as_ref().map_err(|reason| {
            Error::new(format!(
                "`@{name}` has the type `{ty}`, and {reason}\ncall it from a function that Rust can call"
            ))
        })?;
        if convention.signature != *signature {
            bail!("`@{name}` has the type `{ty}`, but is called as `{signature}`");
        }
        let caller = match self.callers[index].get() {
            Some(known) => *known,
            None => Thunk::Caller(convention.clone()).address()?,
        };
        self.callers[index].get_or_init(|| caller);
        let subject = ["the call of `@", name, "`"].concat();
        let _step = activity::Step::begin(&subject);
        enter(self, self.setup.step_limit, caller, self.code.exports[index], words).map_err(
            |crash| Error::new(format!("{subject} {crash}{}", activity::aftermath(&crash))),
        )
    }
}

impl Host for Jit<'_> {
    fn call(&self, id: u32, arguments: &[Word]) -> Result<Word, Exception> {
        self.setup.externals[id as usize].body.borrow_mut()(arguments)
    }

    fn note_open_handlers(&self, count: usize) {
        self.open_handlers.set(count);
    }

    fn explain_trap(&self, trap: u64) -> String {
        self.traps[trap as usize].clone()
    }

    fn explain_no_steps_left(&self) -> String {
        let advice = if self.setup.only.is_none() {
            "\nif the code is not endless, raise `step_limit`"
        } else {
            ""
        };
        format!("did not end within {} loop iterations and calls{advice}", self.setup.step_limit)
    }
}

impl Drop for Jit<'_> {
    fn drop(&mut self) {
        LOADED.set(LOADED.get() - 1);
        if LOADED.get() == 0 {
            free_lost_exceptions();
        }
    }
}
