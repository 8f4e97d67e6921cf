//! The world outside the module, and what it may see of a run.

use super::{
    Atomicity, CallSite, Effects, Flags, Function, FunctionId, Int, Machine, Pointer, Site, Slot,
    Step, Stop, Type, Value,
};

pub trait Host {
    /// Is offered each call of a declared function before the library is. `None` passes it on.
    fn call(&mut self, _machine: &mut Machine, _call: &Call) -> Step<Option<Reply>> {
        Ok(None)
    }

    /// Gets what [`Observing`] asks for, in order, right after the instruction that caused it.
    fn observe(&mut self, _machine: &Machine, _event: Event) -> Step {
        Ok(())
    }
}

/// Leaves every call to the library.
impl Host for () {}

/// How a call ended, if the run goes on.
#[derive(Clone, PartialEq, Debug)]
pub enum Reply {
    Return(Value),
    /// With the pointer that a landing pad gets. [`Machine::thrown`] says what it stands for.
    Throw(Pointer),
}

/// A call of a function that has no body. The arguments' attributes have been applied.
pub struct Call<'a> {
    pub caller: &'a Function,
    pub callee: &'a Function,
    pub site: &'a CallSite,
    pub flags: Flags,
    pub arguments: &'a [Value],
    /// The caller's slot for each argument.
    pub slots: &'a [Slot],
}

/// Which events the host gets. The defaults are none, which is fastest.
#[derive(Clone, Default)]
pub struct Observing {
    pub comparisons: bool,
    /// Volatile and atomic accesses, and fences.
    pub ordered_accesses: bool,
    /// The functions that report each value, block and access. They run much slower.
    pub traced: Vec<FunctionId>,
}

#[derive(Clone, Debug)]
pub enum Event {
    /// The operands of a scalar `icmp`, `fcmp` or `switch`, which has its default on the right.
    Comparison {
        site: Site,
        left: Int,
        right: Int,
    },
    Access(MemoryAccess),
    /// A traced function was entered. The values of its parameters follow.
    Enter(FunctionId),
    /// A traced function returned or was unwound.
    Leave(FunctionId),
    /// A block of a traced function was entered. The values of its phis follow.
    Block(FunctionId, u32),
    /// A parameter or an instruction of a traced function has this value, which may be void.
    Value(Site, Value),
}

#[derive(Clone, Debug)]
pub struct MemoryAccess {
    pub site: Site,
    pub kind: AccessKind,
    pub pointer: Pointer,
    pub size: u64,
    /// What was loaded or stored. Void for `memcpy` and its kin.
    pub value: Value,
    pub is_volatile: bool,
    pub atomicity: Atomicity,
}

#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum AccessKind {
    Read,
    Write,
    Fence,
}

impl Call<'_> {
    pub fn name(&self) -> &str {
        &self.callee.symbol.name
    }

    pub fn result_type(&self) -> &Type {
        &self.site.signature.result
    }

    pub fn argument_type(&self, index: usize) -> &Type {
        &self.caller.types[self.slots[index] as usize]
    }

    /// What the attributes of the callee and of the call site both allow.
    pub fn effects(&self) -> Effects {
        self.site.attributes.function.effects & self.callee.attributes.function.effects
    }

    pub fn may_unwind(&self) -> bool {
        !self.site.attributes.function.nounwind && !self.callee.attributes.function.nounwind
    }

    /// An argument that must be a well-defined integer or float.
    pub fn int(&self, index: usize) -> Step<&Int> {
        match self.arguments.get(index) {
            Some(Value::Int(int)) => Ok(int),
            other => Err(self.bad_argument(other)),
        }
    }

    /// An argument that must be a well-defined pointer.
    pub fn pointer(&self, index: usize) -> Step<Pointer> {
        match self.arguments.get(index) {
            Some(Value::Pointer(pointer)) => Ok(*pointer),
            other => Err(self.bad_argument(other)),
        }
    }

    fn bad_argument(&self, argument: Option<&Value>) -> Stop {
        match argument {
            Some(value @ (Value::Poison(_) | Value::Undef(_))) => {
                Stop::undefined("an argument that the callee depends on is poison or undef")
                    .because_of(value)
            }
            _ => Stop::refused(format_args!("`@{}` with these parameters", self.name())),
        }
    }
}
