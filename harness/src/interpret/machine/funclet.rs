//! Funclets, as MSVC's C++ personality runs them.
//!
//! A funclet is open from its pad until it returns, or until an exception reaches a pad outside it.

use super::Machine;
use crate::interpret::{
    Body, Call, CallSite, Function, Host, Instruction, Operation, Pointer, Program, Reason, Reply,
    Slot, Step, Stop, Thrown, Value,
};

pub struct Funclet {
    /// How many frames there were when it was entered.
    depth: usize,
    pad: Slot,
    exception: Pointer,
    is_handler: bool,
}

impl Machine {
    /// Runs a `catchswitch`, a pad or a return from one.
    pub(super) fn step_funclet(
        &mut self,
        host: &mut dyn Host,
        program: &Program,
        function: &Function,
        instruction: &Instruction,
    ) -> Step<Option<Reply>> {
        let Instruction { operation, operands, edges, .. } = instruction;
        let (exception, pad) = (self.frame().unwinding, self.frame().position);
        let first_of = |block: u32| {
            &function.instructions[function.blocks[block as usize].after_phis as usize]
        };
        match operation {
            Operation::CatchSwitch => {
                self.leave_funclets(host, Some(operands[0]), exception)?;
                let is_handler = |block| matches!(first_of(block).operation, Operation::CatchPad);
                for edge in edges.iter().filter(|edge| is_handler(edge.block)) {
                    if self.handles(first_of(edge.block), exception)? {
                        return self.take(function, edge).map(|()| None);
                    }
                }
                match edges.iter().find(|edge| !is_handler(edge.block)) {
                    Some(onwards) => self.take(function, onwards).map(|()| None),
                    None => self.unwind(program, exception),
                }
            }
            Operation::CatchPad | Operation::CleanupPad => {
                let is_handler = matches!(operation, Operation::CatchPad);
                match is_handler {
                    true => self.initialize_handler(host, instruction, exception)?,
                    false => self.leave_funclets(host, operands.last().copied(), exception)?,
                }
                self.funclets.push(Funclet {
                    depth: self.frames.len(),
                    pad,
                    exception,
                    is_handler,
                });
                self.define(function, Value::Void);
                self.frame().position += 1;
                Ok(None)
            }
            _ => {
                let depth = self.frames.len();
                let Some(funclet) =
                    self.funclets.pop_if(|it| it.depth == depth && it.pad == operands[0])
                else {
                    return Err(Stop::undefined(
                        "return from a pad that is not the innermost open one",
                    ));
                };
                if funclet.is_handler {
                    self.release_exception(host, funclet.exception)?;
                }
                self.frame().unwinding = funclet.exception;
                match edges.first() {
                    Some(edge) => self.take(function, edge).map(|()| None),
                    None => self.unwind(program, funclet.exception),
                }
            }
        }
    }

    /// Closes the funclets that an exception has left, to get to a pad inside `parent`.
    fn leave_funclets(
        &mut self,
        host: &mut dyn Host,
        parent: Option<Slot>,
        in_flight: Pointer,
    ) -> Step {
        let depth = self.frames.len();
        let is_left =
            |it: &mut Funclet| it.depth > depth || it.depth == depth && Some(it.pad) != parent;
        while let Some(funclet) = self.funclets.pop_if(is_left) {
            if funclet.exception != in_flight {
                self.release_exception(host, funclet.exception)?;
            }
        }
        Ok(())
    }

    fn release_exception(&mut self, host: &mut dyn Host, exception: Pointer) -> Step {
        if self.funclets.iter().any(|funclet| funclet.exception == exception) {
            return Ok(());
        }
        let Some(index) = self.thrown.iter().rposition(|thrown| thrown.handle == exception) else {
            return Ok(());
        };
        let thrown = self.thrown.remove(index);
        self.destroy_msvc(host, &thrown)
    }

    /// The innermost open funclet of the running frame.
    fn open_funclet(&self) -> Option<&Funclet> {
        self.funclets.last().filter(|funclet| funclet.depth == self.frames.len())
    }

    /// Code generation drops a call that does not name the funclet that it is in.
    pub(super) fn check_funclet_bundle(&self, site: &CallSite, callee: &Function) -> Step {
        let Some(funclet) = self.open_funclet() else { return Ok(()) };
        let is_named =
            site.bundles.iter().any(|it| &*it.tag == "funclet" && *it.operands == [funclet.pad]);
        if is_named || matches!(callee.body, Body::Intrinsic(..)) {
            return Ok(());
        }
        Err(Stop::undefined("a call in a funclet lacks the `funclet` bundle of its pad"))
    }

    /// Before an exception unwinds the running frame.
    pub(super) fn leave_frame_by(&mut self, function: &Function, exception: Pointer) -> Step {
        let depth = self.frames.len();
        for funclet in self.funclets.iter().rev().filter(|it| it.depth == depth) {
            if unwinds_to_a_pad(function, funclet) {
                return Err(Stop::refused(
                    "unwinding to the caller from a funclet that unwinds to a pad",
                ));
            }
        }
        // MSVC's exception object stays in the frame that threw it, until its handler ends.
        let first = self.frame().first_stack_object;
        let is_thrown = |object: &Pointer| object.provenance == exception.provenance.object();
        if let Some(index) = self.stack_objects[first..].iter().position(is_thrown) {
            self.stack_objects.swap(first, first + index);
            self.frame().first_stack_object += 1;
            self.frame().stack_top = *self.memory.stack_top();
        }
        Ok(())
    }

    /// When a frame returns, or an exception reaches Rust.
    pub(super) fn forget_funclets(&mut self) {
        let depth = self.frames.len();
        while self.funclets.pop_if(|funclet| funclet.depth > depth).is_some() {}
    }
}

fn unwinds_to_a_pad(function: &Function, funclet: &Funclet) -> bool {
    let instructions = &function.instructions;
    if funclet.is_handler {
        let switch = instructions[funclet.pad as usize].operands.last().expect("it has a parent");
        let first =
            function.blocks[instructions[*switch as usize].edges[0].block as usize].after_phis;
        return !matches!(instructions[first as usize].operation, Operation::CatchPad);
    }
    instructions.iter().any(|it| {
        matches!(it.operation, Operation::CleanupReturn)
            && it.operands[0] == funclet.pad
            && !it.edges.is_empty()
    })
}

/// `_CxxThrowException`, which throws again when it is given no object.
pub fn throw_msvc(machine: &mut Machine, _: &mut dyn Host, call: &Call) -> Step<Reply> {
    let (handle, type_info) = (call.pointer(0)?, call.pointer(1)?);
    if handle.is_null() {
        let handled = machine.funclets.iter().rfind(|funclet| funclet.is_handler);
        let stop =
            || Stop::new(Reason::Abort).with_detail("`std::terminate`, with nothing to rethrow");
        return handled.map(|funclet| Reply::Throw(funclet.exception)).ok_or_else(stop);
    }
    // The runtime keeps the object, whatever the pointer was lent for.
    let handle = Pointer { provenance: handle.provenance.object(), ..handle };
    let type_name =
        machine.symbol_at(type_info).map(|symbol| symbol.name.clone()).unwrap_or_default();
    machine.thrown.push(Thrown { handle, type_name, type_info, adjusted: handle });
    Ok(Reply::Throw(handle))
}
