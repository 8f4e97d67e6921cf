//! Rust's closures, standing for the functions that a module declares.

use std::cell::RefCell;
use std::slice;

use super::arguments::{for_each_scalar, kind_of, pass};
use super::inspect::Inspected;
use super::{Call, Int, Machine, Reason, Reply, Step, Stop, Value};
use crate::IrWorld;
use crate::exec::{Exception, External, Memory};
use crate::llvm::exec::Word;

impl External<'_> {
    pub(super) fn interpret(
        &self,
        world: &IrWorld,
        machine: &mut Machine,
        call: &Call,
    ) -> Step<Reply> {
        let kinds =
            Vec::from_iter((0..call.arguments.len()).map(|it| kind_of(call.argument_type(it))));
        let words = call.words(machine)?;
        let memory = Inspected { world, machine: RefCell::new(&mut *machine) };
        let answer = self.answer(Memory(&memory), (&kinds, &words), false);
        match answer.map_err(|error| Stop::new(Reason::Halted).with_detail(error))? {
            Ok(scalars) => {
                let (mut values, _) = pass(machine, &scalars, slice::from_ref(call.result_type()))?;
                Ok(Reply::Return(values.remove(0)))
            }
            Err(exception) => machine.raise(&exception).map(Reply::Throw),
        }
    }
}

impl Call<'_> {
    /// The scalars of the arguments. Rust cannot be given poison.
    fn words(&self, machine: &mut Machine) -> Step<Vec<Word>> {
        let mut words = Vec::new();
        let mut add = |scalar: &Value| {
            machine.pick(scalar).map(|int| words.push(int.low128())).map_err(|_| {
                let problem = format_args!("`@{}` is called with poison", self.name());
                Stop::new(Reason::Halted).with_detail(problem).because_of(scalar)
            })
        };
        self.arguments.iter().try_for_each(|argument| for_each_scalar(argument, &mut add))?;
        Ok(words)
    }

    pub fn reply(&self, machine: &mut Machine, ended: Result<Word, Exception>) -> Step<Reply> {
        match ended {
            Ok(word) => Ok(Reply::Return(Value::filled(self.result_type(), &mut |ty| {
                Value::from_bits(ty, Int::new(ty.width(), word))
            }))),
            Err(exception) => machine.raise(&exception).map(Reply::Throw),
        }
    }
}
