//! Unwinding, and landing pads as each personality treats them.

use std::rc::Rc;

use super::Machine;
use crate::interpret::{
    ChoiceKind, Function, Instruction, Layout, Operation, Personality, Pointer, Program, Reply,
    Step, Stop, Value, library,
};

/// An exception, as far as a personality looks at it.
#[derive(Clone, Debug)]
pub struct Thrown {
    /// What a landing pad gets.
    pub handle: Pointer,
    /// The name of its `type_info`, such as `_ZTIi`. Empty for an exception of another language.
    pub type_name: Rc<str>,
    /// Null if the module does not have it.
    pub type_info: Pointer,
    /// What `__cxa_begin_catch` gives: the object, or the part of it that the handler asked for.
    pub adjusted: Pointer,
}

impl Thrown {
    fn is_foreign(&self) -> bool {
        self.type_name.is_empty() && self.type_info.is_null()
    }
}

pub(super) fn broke_nounwind() -> Stop {
    Stop::undefined("an exception leaves a `nounwind` function or call")
}

impl Machine {
    pub fn thrown(&self, handle: Pointer) -> Option<&Thrown> {
        self.thrown.iter().rfind(|thrown| thrown.handle.address == handle.address)
    }

    /// What `llvm.eh.typeid.for` gives. It is positive, and stays the same when a pass runs.
    pub fn type_id(&self, type_info: Pointer) -> u64 {
        1 + type_info.address % 0x7fff_fffe
    }

    /// An exception comes out of the running instruction. Finds the pad that it reaches.
    pub(super) fn unwind(&mut self, program: &Program, exception: Pointer) -> Step<Option<Reply>> {
        loop {
            let frame = self.frame();
            let function = &program.functions[frame.function];
            let instruction = &function.instructions[frame.position as usize];
            if let Operation::Call(site) = &instruction.operation {
                if site.attributes.function.nounwind {
                    return Err(broke_nounwind());
                }
                if let Some(edge) = instruction.edges.get(1) {
                    let pad = function.blocks[edge.block as usize].after_phis;
                    if self
                        .selector(function, &function.instructions[pad as usize], exception)?
                        .is_some()
                        || self.enters_anyway()
                    {
                        self.frame().unwinding = exception;
                        return self.take(function, edge).map(|()| None);
                    }
                }
            }
            if function.attributes.function.nounwind {
                return Err(broke_nounwind());
            }
            self.leave_frame_by(function, exception)?;
            if self.pop_frame(false).is_outermost {
                self.forget_funclets();
                return Ok(Some(Reply::Throw(exception)));
            }
        }
    }

    /// No unwinder does so of itself, so only a comparison of two functions asks.
    fn enters_anyway(&mut self) -> bool {
        self.choices.is_recording
            && self.choose_among(ChoiceKind::Pad, [false.into(), true.into()]).bit(0)
    }

    /// `None` if the unwinder may skip the pad.
    fn selector(
        &mut self,
        function: &Function,
        pad: &Instruction,
        exception: Pointer,
    ) -> Step<Option<u64>> {
        let is_cleanup = match (&pad.operation, function.personality) {
            (Operation::LandingPad { .. }, Personality::C | Personality::Rust) => {
                return Ok(Some(0));
            }
            (Operation::LandingPad { is_cleanup }, Personality::Cxx) => *is_cleanup,
            (Operation::CatchSwitch | Operation::CleanupPad, Personality::MsvcCxx) => {
                return Ok(Some(0));
            }
            (Operation::Refuse(name), _) => return Err(Stop::refused(name)),
            _ => return Err(Stop::refused("this personality with this kind of pad")),
        };
        let mut filters = 0u64;
        for &slot in &pad.operands {
            match self.value(slot) {
                Value::List(allowed) => {
                    filters += 1;
                    // Only an empty filter stops an exception that has no type.
                    let is_foreign = self.thrown(exception).is_some_and(Thrown::is_foreign);
                    let mut is_allowed = is_foreign && !allowed.is_empty();
                    for type_info in allowed.iter() {
                        is_allowed |= self.catches(type_info, exception)?;
                    }
                    if !is_allowed {
                        self.library.exceptions.broken_filter = allowed.to_vec();
                        return Ok(Some(filters.wrapping_neg()));
                    }
                }
                clause @ Value::Pointer(type_info) if self.catches(&clause, exception)? => {
                    return Ok(Some(self.type_id(type_info)));
                }
                _ => {}
            }
        }
        Ok(is_cleanup.then_some(0))
    }

    fn catches(&mut self, clause: &Value, exception: Pointer) -> Step<bool> {
        let &Value::Pointer(type_info) = clause else {
            return Err(Stop::refused("a clause that is not a pointer"));
        };
        let Some(index) = self.thrown.iter().rposition(|it| it.handle.address == exception.address)
        else {
            return Ok(type_info.is_null());
        };
        let adjusted = library::catches(self, type_info, &self.thrown[index].clone())?;
        self.thrown[index].adjusted = adjusted.unwrap_or(self.thrown[index].adjusted);
        Ok(adjusted.is_some())
    }

    pub(super) fn landing_pad(
        &mut self,
        function: &Function,
        pad: &Instruction,
        ty: &Layout,
    ) -> Step<Value> {
        let exception = self.frame().unwinding;
        let selector = self.selector(function, pad, exception)?.unwrap_or(0);
        Ok(Value::filled(ty, &mut |ty| match ty.is_pointer() {
            true => exception.into(),
            false => Value::int(ty.width(), selector),
        }))
    }

    pub(super) fn resume(&mut self, program: &Program, pair: &Value) -> Step<Option<Reply>> {
        match pair.parts().first() {
            Some(&Value::Pointer(exception)) if self.thrown(exception).is_some() => {
                self.unwind(program, exception)
            }
            _ => Err(Stop::refused("a `resume` of something that is not an exception in flight")),
        }
    }
}
