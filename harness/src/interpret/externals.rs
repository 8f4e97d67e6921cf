//! Rust's closures, standing for the functions that a module declares.

use super::arguments::{fit, fits};
use super::{Call, Machine, Reason, Reply, Step, Stop, Value};
use crate::exec::{Exception, External};
use crate::llvm::exec::Word;

impl External<'_> {
    pub(super) fn answer(&self, machine: &mut Machine, call: &Call) -> Step<Reply> {
        let (signature, declared) = (&self.signature, &call.callee.signature);
        if !fit(&signature.parameters, &declared.parameters)
            || !fits(signature.result, &declared.result)
        {
            let problem = format_args!(
                "the closure for `@{}` has the type `{signature}`, which is not the function's",
                self.name
            );
            return Err(Stop::new(Reason::Halted).with_detail(problem));
        }
        let words = call.words(machine)?;
        let ended = self.body.borrow_mut()(&words[..declared.parameters.len()]);
        call.reply(machine, ended)
    }
}

impl Call<'_> {
    /// The arguments as Rust gets them. It cannot be given poison.
    pub fn words(&self, machine: &mut Machine) -> Step<Vec<Word>> {
        let word = |argument: &Value| match argument {
            Value::Int(int) if int.width() > 1 => Ok(int.low_signed() as Word),
            Value::List(_) | Value::Void => {
                Err(Stop::refused("passing a vector or an aggregate to Rust"))
            }
            scalar => machine.pick(scalar).map(|int| int.low()).map_err(|_| {
                let problem = format_args!("`@{}` is called with poison", self.name());
                Stop::new(Reason::Halted).with_detail(problem).because_of(scalar)
            }),
        };
        self.arguments.iter().map(word).collect()
    }

    pub fn reply(&self, machine: &mut Machine, ended: Result<Word, Exception>) -> Step<Reply> {
        match ended {
            Ok(word) => Ok(Reply::Return(Value::filled(self.result_type(), &mut |ty| {
                Value::from_bits(ty, super::Int::new(ty.width(), word.into()))
            }))),
            Err(exception) => machine.raise(&exception).map(Reply::Throw),
        }
    }
}
