//! How a program starts and ends.

use super::Handler;
use super::bytes::OWN;
use crate::interpret::{
    FunctionId, Host, Int, Kind, Machine, Pointer, Reason, Reply, Signature, Step, Stop, Type,
    Value,
};

#[derive(Default)]
pub struct AtExit {
    /// Each function with its argument.
    handlers: Vec<(Pointer, Pointer)>,
    has_begun: bool,
}

pub fn find(name: &str) -> Option<Handler> {
    Some(match name {
        "atexit" => |machine, _, call| {
            machine.library.at_exit.handlers.push((call.pointer(0)?, Pointer::NULL));
            call.returns(0)
        },
        "__cxa_atexit" | "__cxa_thread_atexit" => |machine, _, call| {
            machine.library.at_exit.handlers.push((call.pointer(0)?, call.pointer(1)?));
            call.returns(0)
        },
        "exit" => |machine, host, call| {
            let status = call.signed(0)? as i32;
            machine.shut_down(host).and(Err(Stop::new(Reason::Exit(status))))
        },
        "_exit" | "_Exit" => |_, _, call| Err(Stop::new(Reason::Exit(call.signed(0)? as i32))),
        "abort" | "__stack_chk_fail" | "__cxa_pure_virtual" | "__cxa_deleted_virtual" => {
            |_, _, call| Err(Stop::new(Reason::Abort).with_detail(format_args!("`{}`", call.name())))
        }
        "__assert_fail" => |machine, _, call| {
            let mut text = |index| {
                Step::Ok(
                    String::from_utf8_lossy(&machine.read_string(call.pointer(index)?)?)
                        .into_owned(),
                )
            };
            let (condition, file, line) = (text(0)?, text(1)?, call.size(2)?);
            Err(Stop::new(Reason::Abort)
                .with_detail(format_args!("the assertion `{condition}` at {file}:{line}")))
        },
        _ => return None,
    })
}

/// Whether a function takes none or the first few of `argc`, `argv` and `envp`, and gives a status
/// or nothing.
pub fn suits_main(signature: &Signature) -> bool {
    let is_right = |(index, ty): (usize, &Type)| match index {
        0 => matches!(ty.kind, Kind::Int(_)),
        _ => index < 3 && ty.is_pointer(),
    };
    matches!(signature.result.kind, Kind::Int(_) | Kind::Void)
        && signature.parameters.iter().enumerate().all(is_right)
}

impl Machine {
    /// The global to lower as a root, for `exit`.
    pub const DESTRUCTORS: &str = "llvm.global_dtors";

    /// Runs a whole program, and gives its exit status as an `i32`.
    pub fn run_main(
        &mut self,
        host: &mut dyn Host,
        main: FunctionId,
        words: &[Vec<u8>],
    ) -> Step<Value> {
        let ended = self.run_to_exit(host, main, words);
        let flushed = self.library.output.flush();
        match ended {
            Err(stop) if let Reason::Exit(status) = stop.reason() => {
                flushed.map(|()| Int::signed(32, status.into()).into())
            }
            _ => ended.and_then(|status| flushed.map(|()| status)),
        }
    }

    fn run_to_exit(
        &mut self,
        host: &mut dyn Host,
        main: FunctionId,
        words: &[Vec<u8>],
    ) -> Step<Value> {
        let signature = self.program.functions[main].signature.clone();
        self.construct(host)?;
        let arguments = self.command_line(words, &signature.parameters)?;
        let status = match self.call(host, main, &arguments)? {
            Reply::Return(Value::Int(status)) => status.sext(32),
            Reply::Return(Value::Void) => Int::zero(32),
            Reply::Return(other) => {
                return Err(
                    Stop::undefined("the exit status is poison or undef").because_of(&other)
                );
            }
            Reply::Throw(handle) => {
                let name =
                    self.thrown(handle).map(|thrown| thrown.type_name.clone()).unwrap_or_default();
                return Err(self.terminate(
                    host,
                    &format!("an exception of the type `{name}` that nothing catches"),
                ));
            }
        };
        self.shut_down(host).map(|()| status.into())
    }

    /// What `main` gets for as many of `argc`, `argv` and `envp` as it takes. The environment is empty.
    fn command_line(&mut self, words: &[Vec<u8>], parameters: &[Type]) -> Step<Vec<Value>> {
        let size = self.word_size();
        let vector = self.reserve(OWN, (words.len() as u64 + 1) * size, size)?;
        let end = vector.plus(words.len() as u64 * size);
        for (word, index) in words.iter().zip(0..) {
            let text = self.new_string(OWN, word)?;
            self.poke_pointer(vector.plus(index * size), text);
        }
        self.poke_pointer(end, Pointer::NULL);
        let count = parameters.first().map(|ty| Value::int(ty.width(), words.len() as u64));
        Ok(count.into_iter().chain([vector.into(), end.into()]).take(parameters.len()).collect())
    }

    /// Runs what `atexit` was given, last first, and then the module's destructors.
    fn shut_down(&mut self, host: &mut dyn Host) -> Step {
        if std::mem::replace(&mut self.library.at_exit.has_begun, true) {
            return Err(Stop::undefined("`exit` is called while the program exits"));
        }
        while let Some((function, argument)) = self.library.at_exit.handlers.pop() {
            if let Reply::Throw(_) = self.call_back(host, function, &[argument])? {
                return Err(self.terminate(host, "an exception that left a handler of `exit`"));
            }
        }
        self.call_listed(host, Machine::DESTRUCTORS, true)
    }
}
