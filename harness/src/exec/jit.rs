use std::cell::{Cell, OnceCell};

use rustc_hash::FxHashMap;

use super::compile::{Compiled, Export};
use super::convention::Convention;
use super::loans::{Loans, Shelves};
use super::thunks::Thunk;
use super::{
    Arguments, Backend, Contents, Datum, Exception, Kind, Memory, Passed, Received, Setup,
    Signature, Variable,
};
use crate::error::Blame;
use crate::llvm::Crash;
use crate::llvm::exec::{
    Address, Host, Interruption, Streams, Word, enter, free_lost_exceptions, read_memory,
    read_string, write_memory,
};
use crate::process::activity;
use crate::world::{bare, unknown_name};
use crate::{Error, IrWorld, Result};

/// The machine code of a copy of the module. Later edits to the world do not reach it.
///
/// The code runs in the test's process: a crash is caught, but a stray store is not.
pub struct Jit<'a> {
    world: &'a IrWorld,
    compiled: Compiled,
    /// The position of each export, and of each variable.
    positions: [FxHashMap<String, usize>; 2],
    callers: Vec<OnceCell<Address>>,
    setup: Setup<'a>,
    shelves: Shelves,
    /// How many handlers the last call began and never ended.
    pub(crate) open_handlers: Cell<usize>,
}

/// The scalars of a result, or what was thrown.
type Ended = Result<Vec<Word>, Exception>;

thread_local! {
    static LOADED: Cell<usize> = const { Cell::new(0) };
}

impl<'a> Jit<'a> {
    pub(super) fn new(world: &'a IrWorld, compiled: Compiled, setup: Setup<'a>) -> Jit<'a> {
        LOADED.set(LOADED.get() + 1);
        let functions = compiled.exports.iter().map(|it| it.name.clone()).zip(0..).collect();
        let variables = compiled.variables.iter().map(|it| it.name.clone()).zip(0..).collect();
        Jit {
            world,
            positions: [functions, variables],
            callers: vec![OnceCell::new(); compiled.exports.len()],
            compiled,
            shelves: Shelves::new(setup.externals.iter().any(|it| it.uses_addresses)),
            setup,
            open_handlers: Cell::new(0),
        }
    }

    /// Calls a function, whose type must be the one that `arguments` and `R` spell.
    ///
    /// An exception that leaves it is an error, as are a crash, `unreachable`, an endless loop,
    /// a write through a shared reference, and one past the end of a reference.
    #[track_caller]
    pub fn call<R: Datum>(&self, name: &str, arguments: impl Arguments) -> Result<R> {
        let threw = |exception| {
            Error::new(format!("`@{name}` threw {exception}\nuse `try_call` if it should"))
        };
        self.try_call(name, arguments)?.map_err(threw).at_caller()
    }

    /// Like [`call`](Jit::call), and gives an exception that leaves the function as the inner `Err`.
    #[track_caller]
    pub fn try_call<R: Datum>(
        &self,
        name: &str,
        arguments: impl Arguments,
    ) -> Result<Result<R, Exception>> {
        let ((parameters, scalars), name) = (arguments.pass_all(), bare(name));
        let signature = Signature { result: R::kind(), parameters };
        let (kind, loans, ended) = self.call_by_name(name, &signature, &scalars).at_caller()?;
        let mut words = match ended {
            Ok(words) => words,
            Err(exception) => return Ok(Err(exception)),
        };
        for (word, (kind, _)) in words.iter_mut().zip(kind.scalars()) {
            if *kind == Kind::Pointer {
                *word = loans.original(*word as usize) as Word;
            }
        }
        let unreadable = |it| format!("cannot read the result of `@{name}`: {it}");
        let result = Received::read(kind, &words, self.memory());
        result.map(Ok).map_err(|error| error.map_message(unreadable)).at_caller()
    }

    /// The code's memory, with its global variables.
    ///
    /// ```
    /// # use ir_harness::prelude::*;
    /// # let world = &IrWorld::new();
    /// world.parse("@pair = global [2 x i32] [i32 1, i32 2]")?;
    /// let jit = world.jit().compile()?;
    /// jit.memory().set_variable("pair", &[3, 4])?;
    /// jit.memory().write(jit.memory().address_of::<i32>("pair")?, &5)?;
    /// assert_eq!(jit.variable::<[i32; 2]>("pair")?, [5, 4]);
    /// # Ok::<(), Error>(())
    /// ```
    pub fn memory(&self) -> Memory<'_> {
        Memory(self)
    }

    /// The value of a global variable, whose type must be the one that `T` spells.
    #[track_caller]
    pub fn variable<T: Datum>(&self, name: &str) -> Result<T> {
        self.memory().variable(name)
    }

    /// What the code has written to standard output, in its constructors and in all calls so far.
    pub fn stdout(&self) -> Vec<u8> {
        self.streams().map(|it| it.contents(0)).unwrap_or_default()
    }

    /// What it has written to standard error.
    pub fn stderr(&self) -> Vec<u8> {
        self.streams().map(|it| it.contents(1)).unwrap_or_default()
    }

    /// [`stdout`](Jit::stdout) as text.
    ///
    /// ```
    /// # use ir_harness::prelude::*;
    /// # let world = &IrWorld::new();
    /// ir!(world, fn puts(_: ptr) -> i32; fn say(text: ptr) { @puts(text); });
    /// let jit = world.jit().compile()?;
    /// jit.call::<()>("say", ("hello",))?;
    /// assert_eq!(jit.printed(), "hello\n");
    /// # Ok::<(), Error>(())
    /// ```
    pub fn printed(&self) -> String {
        String::from_utf8_lossy(&self.stdout()).into_owned()
    }

    /// Forgets what the code has written to either stream.
    ///
    /// ```
    /// # use ir_harness::prelude::*;
    /// # let world = &IrWorld::new();
    /// ir!(world, fn putchar(_: i32) -> i32; fn put(c: i32) { @putchar(c); });
    /// let jit = world.jit().compile()?;
    /// jit.call::<()>("put", ('a' as i32,))?;
    /// jit.clear_output();
    /// jit.call::<()>("put", ('b' as i32,))?;
    /// assert_eq!((jit.stdout(), jit.stderr()), (b"b".to_vec(), Vec::new()));
    /// # Ok::<(), Error>(())
    /// ```
    pub fn clear_output(&self) {
        self.streams().inspect(|streams| streams.clear());
    }

    /// Gives the result's type, and the loans that its pointers may lead into.
    fn call_by_name<'s>(
        &'s self,
        name: &str,
        signature: &Signature,
        scalars: &'s [Passed<'s>],
    ) -> Result<(&'s Kind, Loans<'s>, Ended)> {
        let &index = self.positions[0].get(name).ok_or_else(|| {
            let names = self.compiled.exports.iter().map(|export| export.name.clone());
            unknown_name(&format!("the module defines no function `@{name}`"), name, names)
        })?;
        let convention = self.compiled.exports[index].convention_for(signature)?;
        // Each scalar's type, and the position of the parameter that it is in.
        let (mut kinds, mut owners) = (Vec::new(), Vec::new());
        for (position, parameter) in convention.signature.parameters.iter().enumerate() {
            kinds.extend(parameter.scalars().into_iter().map(|(kind, _)| kind));
            owners.resize(kinds.len(), position);
        }
        for (scalar, &position) in scalars.iter().zip(&owners) {
            let Passed::Reference(reference) = scalar else { continue };
            scalar.check_layout(self.world)?;
            let (size, needed) = (reference.size() as u64, convention.pointee_sizes[position]);
            if size < needed {
                bail!(
                    "argument {} of `@{name}` has {size} bytes, but its attributes need {needed}",
                    position + 1
                );
            }
        }
        let mut loans = self.shelves.lend(scalars, &kinds)?;
        let ended = self.call_export(index, signature, &loans.words);
        if let Some(misuse) = loans.take_back() {
            bail!("`@{name}` {}", misuse.describe(|scalar| owners[scalar] + 1));
        }
        Ok((&convention.signature.result, loans, ended?))
    }

    /// Refuses an access that starts in a variable or an argument, and goes past its end.
    fn check_bounds(&self, address: u64, size: u64) -> Result {
        let (address, extents) = (address as usize, &self.compiled.extents);
        let before = &extents[..extents.partition_point(|it| it.start <= address)];
        let variable = before.last().filter(|it| it.contains(&address)).cloned();
        match variable.or_else(|| self.shelves.loan_at(address)) {
            Some(object) if size > (object.end - address) as u64 => Err(Error::fault(format!(
                "an access out of bounds: {size} bytes at offset {} of an object of {}",
                address - object.start,
                object.len()
            ))),
            _ => Ok(()),
        }
    }

    pub(super) fn construct(&self, index: usize) -> Result {
        let signature = Signature { result: Kind::Void, parameters: Vec::new() };
        let name = &self.compiled.exports[index].name;
        let threw = |exception| Error::new(format!("the constructor `@{name}` threw {exception}"));
        self.call_export(index, &signature, &[])?.map(drop).map_err(threw)
    }

    /// Takes the scalars of the arguments, and gives those of the result.
    pub(crate) fn call_export(
        &self,
        index: usize,
        signature: &Signature,
        words: &[Word],
    ) -> Result<Ended> {
        let export = &self.compiled.exports[index];
        let convention = export.convention_for(signature)?;
        let caller = match self.callers[index].get() {
            Some(known) => *known,
            None => Thunk::Caller(convention.clone()).address()?,
        };
        self.callers[index].get_or_init(|| caller);
        let subject = ["the call of `@", &export.name, "`"].concat();
        let _step = activity::Step::begin(&subject);
        let (mut words, count) = (words.to_vec(), signature.result.scalar_count() as usize);
        words.resize(words.len().max(count), 0);
        let function = self.compiled.code.exports[index];
        let ended = enter(self, self.setup.step_limit, caller, function, &mut words);
        let ended = ended.map_err(|crash| {
            let may_be_sealed =
                crash == Crash::Signal(libc::SIGSEGV) && self.shelves.have_sealed_data();
            let hint = match may_be_sealed {
                true => "\nit may have used a pointer that was kept from a reference",
                false => "",
            };
            Error::new(format!("{subject} {crash}{hint}{}", activity::aftermath(&crash)))
        })?;
        if self.streams().is_some_and(Streams::have_overflowed) {
            bail!(
                "{subject} printed more than the 256 MiB that are kept\nuse `clear_output` between calls"
            );
        }
        words.truncate(count);
        Ok(ended.map(|()| words))
    }
}

impl Export {
    fn convention_for(&self, signature: &Signature) -> Result<&Convention> {
        let Export { name, ty, convention } = self;
        let convention = convention.as_ref().map_err(|reason| {
            Error::new(format!(
                "`@{name}` has the type `{ty}`, and {reason}\ncall it from a function that Rust can call"
            ))
        })?;
        if !signature.stands_for(&convention.signature) {
            bail!("`@{name}` has the type `{ty}`, but is called as `{signature}`");
        }
        Ok(convention)
    }
}

impl Host for Jit<'_> {
    fn call(&self, id: u32, words: &mut [Word]) -> Result<(), Interruption> {
        let binding = &self.compiled.bindings[id as usize];
        let stop = |error: Error| Interruption::Stop(format!("stopped, because {error}"));
        let arguments = (&binding.signature.parameters[..], &*words);
        let external = &self.setup.externals[binding.external];
        let answer = external.answer(self.memory(), arguments, binding.is_incomplete);
        for (word, scalar) in
            words.iter_mut().zip(&answer.map_err(stop)?.map_err(Interruption::Throw)?)
        {
            *word = self.shelves.word(scalar).map_err(stop)?;
        }
        Ok(())
    }

    fn streams(&self) -> Option<&Streams> {
        self.compiled.streams.as_ref()
    }

    fn note_open_handlers(&self, count: usize) {
        self.open_handlers.set(count);
    }

    fn explain_trap(&self, trap: u64) -> String {
        self.compiled.traps[trap as usize].clone()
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

impl Backend for Jit<'_> {
    fn world(&self) -> &IrWorld {
        self.world
    }

    fn read(&self, address: u64, size: u64) -> Result<Contents> {
        self.check_bounds(address, size)?;
        let bytes = read_memory(address, size).map_err(|_| inaccessible("read", address))?;
        Ok(Contents { bytes, ill_defined: Vec::new() })
    }

    fn read_string(&self, address: u64) -> Result<Vec<u8>> {
        let text = read_string(address).map_err(|_| inaccessible("read", address))?;
        self.check_bounds(address, text.len() as u64 + 1)?;
        Ok(text)
    }

    fn write(&self, address: u64, bytes: &[u8]) -> Result {
        self.check_bounds(address, bytes.len() as u64)?;
        write_memory(address, bytes).map_err(|_| inaccessible("written", address))
    }

    fn variable(&self, name: &str) -> Result<Variable> {
        let variables = &self.compiled.variables;
        let &index = self.positions[1].get(name).ok_or_else(|| {
            let names = variables.iter().map(|variable| variable.name.clone());
            unknown_name(&format!("the module has no variable `@{name}` with a value"), name, names)
        })?;
        Ok(variables[index].clone())
    }
}

fn inaccessible(verb: &str, address: u64) -> Error {
    Error::fault(format!("the memory at {address:#x} cannot be {verb}"))
}

impl Drop for Jit<'_> {
    fn drop(&mut self) {
        LOADED.set(LOADED.get() - 1);
        if LOADED.get() == 0 {
            free_lost_exceptions();
        }
    }
}
