//! Arguments and results in C's terms, and calls back through a pointer.

use crate::interpret::{
    Body, Call, CallAttributes, CallSite, Flags, Float, Function, Host, Int, Kind, Machine,
    Pointer, Reply, Slot, Step, Stop, Value,
};

/// A result, before it has the type that the module declares.
pub enum Answer {
    Nothing,
    Number(i128),
    Float(Float),
    Pointer(Pointer),
}

macro_rules! answers {
    ($($ty:ty => $answer:expr,)*) => {$(
        impl From<$ty> for Answer {
            fn from(it: $ty) -> Answer {
                $answer(it)
            }
        }
    )*};
}

answers! {
    () => |()| Answer::Nothing,
    bool => |it| Answer::Number(i128::from(it)),
    i32 => |it| Answer::Number(i128::from(it)),
    i64 => |it| Answer::Number(i128::from(it)),
    u64 => |it| Answer::Number(i128::from(it)),
    usize => |it| Answer::Number(it as i128),
    Float => Answer::Float,
    Pointer => Answer::Pointer,
    Option<Pointer> => |it: Option<Pointer>| Answer::Pointer(it.unwrap_or(Pointer::NULL)),
}

/// Why a library function ends early.
pub enum Interruption {
    Thrown(Pointer),
    Stopped(Stop),
}

/// For the steps of a function that may throw.
pub type Outcome<T = Reply> = Result<T, Interruption>;

impl From<Stop> for Interruption {
    fn from(stop: Stop) -> Interruption {
        Interruption::Stopped(stop)
    }
}

impl Interruption {
    pub fn into_reply(self) -> Step<Reply> {
        match self {
            Interruption::Thrown(exception) => Ok(Reply::Throw(exception)),
            Interruption::Stopped(stop) => Err(stop),
        }
    }
}

impl Call<'_> {
    pub(super) fn returns(&self, answer: impl Into<Answer>) -> Step<Reply> {
        Ok(Reply::Return(match (answer.into(), &self.result_type().kind) {
            (_, Kind::Void) => Value::Void,
            (Answer::Number(number), &Kind::Int(width)) => Int::signed(width, number).into(),
            (Answer::Float(float), &Kind::Float(format)) if float.format == format => float.into(),
            (Answer::Pointer(pointer), Kind::Pointer { .. }) => pointer.into(),
            _ => return Err(self.wrong_type()),
        }))
    }

    pub(super) fn wrong_type(&self) -> Stop {
        Stop::refused(format_args!("`@{}` with another type than the library's", self.name()))
    }

    fn integer(&self, index: usize) -> Step<&Int> {
        let int = self.int(index)?;
        if self.argument_type(index).format().is_some() { Err(self.wrong_type()) } else { Ok(int) }
    }

    pub(super) fn size(&self, index: usize) -> Step<u64> {
        Ok(self.integer(index)?.saturated())
    }

    pub(super) fn signed(&self, index: usize) -> Step<i64> {
        Ok(self.integer(index)?.low_signed())
    }

    /// An `int` that stands for a character.
    pub(super) fn byte(&self, index: usize) -> Step<u8> {
        Ok(self.integer(index)?.low() as u8)
    }
}

impl Machine {
    /// Calls a function of the module or of the library, whose parameters are all pointers.
    pub(super) fn call_back(
        &mut self,
        host: &mut dyn Host,
        function: Pointer,
        arguments: &[Pointer],
    ) -> Step<Reply> {
        let id = self.function_at(function).ok_or_else(|| {
            Stop::undefined("the library is to call a pointer that does not lead to a function")
        })?;
        let program = self.program.clone();
        let callee = &program.functions[id];
        let parameters = &callee.signature.parameters;
        if parameters.len() > arguments.len() || !parameters.iter().all(|ty| ty.is_pointer()) {
            return Err(Stop::refused(format_args!(
                "a call of `@{}` as a function of another type",
                callee.symbol.name
            )));
        }
        let arguments: Vec<Value> =
            arguments[..parameters.len()].iter().map(|&pointer| pointer.into()).collect();
        if callee.is_defined() {
            return self.call(host, id, &arguments);
        }
        let (site, slots) = (plain_site(callee), Vec::from_iter(0..arguments.len() as Slot));
        let (caller, flags, arguments, slots) = (callee, Flags::NONE, &arguments[..], &slots[..]);
        let call = Call { caller, callee, site: &site, flags, arguments, slots };
        match (host.call(self, &call)?, &callee.body) {
            (Some(reply), _) => Ok(reply),
            (None, Body::Declared(Some(handler))) => handler(self, host, &call),
            _ => Err(Stop::refused(format_args!(
                "`@{}`, which the module only declares",
                call.name()
            ))),
        }
    }
}

fn plain_site(callee: &Function) -> CallSite {
    let own = &callee.attributes;
    CallSite {
        callee: None,
        signature: callee.signature.clone(),
        attributes: CallAttributes {
            function: own.function.clone(),
            result: own.result.clone(),
            parameters: own.parameters.clone(),
            constrain_memory: own.constrain_memory,
        },
        convention: callee.convention,
        bundles: Box::default(),
    }
}
