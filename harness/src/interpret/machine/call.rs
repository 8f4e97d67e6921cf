//! Calls and returns, with the attributes of both sides.

use super::Machine;
use super::frame::{BOXED, Frame, VariadicArgument};
use crate::interpret::{
    Attributes, Body, Call, CallAttributes, CallSite, Constant, Event, Flags, Function, FunctionId,
    Host, Instruction, Layout, ObjectKind, Operation, Pointer, Program, Provenance, Reply, Step,
    Stop, Value,
};

/// Up to this depth a `musttail` call keeps its caller's frame, so that a message shows the calls.
const KEPT_TAIL_FRAMES: usize = 64;

impl Machine {
    pub(super) fn enter_from_outside(
        &mut self,
        program: &Program,
        id: FunctionId,
        arguments: &[Value],
    ) -> Step {
        let callee = &program.functions[id];
        let mut frame = self.new_frame(id, callee)?;
        frame.is_outermost = true;
        let (arguments, rest) = arguments.split_at(callee.signature.parameters.len());
        let word = |value: &Value| VariadicArgument {
            ty: Layout::int(64),
            value: value.clone(),
            byval: None,
        };
        frame.variadic_arguments = (!rest.is_empty()).then(|| rest.iter().map(word).collect());
        for (index, argument) in arguments.iter().enumerate() {
            let sets = [&*callee.attributes.parameters[index]];
            let value = self.pass(&sets, &callee.signature.parameters[index], argument.clone())?;
            self.set(frame.base + callee.first_parameter() + index, value);
        }
        self.push_frame(frame, callee, &callee.attributes, Flags::NONE)
    }

    pub(super) fn call_site(
        &mut self,
        host: &mut dyn Host,
        program: &Program,
        caller: &Function,
        instruction: &Instruction,
        site: &CallSite,
    ) -> Step<Option<Reply>> {
        let base = self.frame().base;
        let Some(id) = self.callee(caller, instruction, site)? else {
            return self.finish_call(caller, instruction, Value::Void).map(|()| None);
        };
        let callee = &program.functions[id];
        let slots = &instruction.operands[..site.attributes.parameters.len()];
        check_fit(caller, site, callee, slots)?;
        self.check_funclet_bundle(site, callee)?;
        let frame = if callee.is_defined() { Some(self.new_frame(id, callee)?) } else { None };
        let mut arguments = Vec::with_capacity(slots.len());
        for (index, &slot) in slots.iter().enumerate() {
            let (ty, own) = (&caller.types[slot as usize], &site.attributes.parameters[index]);
            let sets = [&**own, callee.attributes.parameters.get(index).unwrap_or(own)];
            let (register, memory) = (base + slot as usize, &self.memory);
            let value = self.get_as(register, ty);
            arguments.push(
                match sets.iter().all(|set| set.surely_admits(self.registers[register], memory)) {
                    true => value,
                    false if frame.is_some() => self.pass(&sets, ty, value)?,
                    false => self.hold_to(&sets, ty, value)?,
                },
            );
        }
        let Some(mut frame) = frame else {
            let call = Call {
                caller,
                callee,
                site,
                flags: instruction.flags,
                arguments: &arguments,
                slots,
            };
            return match self.call_declared(host, &call)? {
                Reply::Return(value) => {
                    check_returns(&callee.attributes)?;
                    let value = self.received(instruction, site, Some(callee), value)?;
                    self.finish_call(caller, instruction, value).map(|()| None)
                }
                Reply::Throw(_) if callee.attributes.function.nounwind => {
                    Err(super::unwind::broke_nounwind())
                }
                Reply::Throw(exception) => self.unwind(program, exception),
            };
        };
        let fixed = callee.signature.parameters.len();
        if callee.signature.is_variadic {
            let rest =
                arguments.drain(fixed..).zip(fixed..).map(|(value, index)| VariadicArgument {
                    ty: caller.types[slots[index] as usize].clone(),
                    byval: site.attributes.parameters[index].byval.clone(),
                    value,
                });
            frame.variadic_arguments = Some(rest.collect());
            if instruction.flags.has(Flags::MUSTTAIL) {
                frame.variadic_arguments = self.frame().variadic_arguments.clone();
            }
        }
        if instruction.flags.has(Flags::MUSTTAIL) && self.may_replace_frame(program, &frame) {
            self.pop_frame(true);
            self.forget_funclets();
            frame = self.new_frame(id, callee)?;
        }
        for (index, value) in arguments.into_iter().enumerate() {
            self.set(frame.base + callee.first_parameter() + index, value);
        }
        self.push_frame(frame, callee, &site.attributes, instruction.flags).map(|()| None)
    }

    /// Whether the frame of a `musttail` call may take the place of the running one, which is then
    /// in the middle of a long chain of such calls, with nothing to check or report on its return.
    fn may_replace_frame(&self, program: &Program, next: &Frame) -> bool {
        let [.., below, frame] = &*self.frames else { return false };
        let call = &program.functions[below.function].instructions[below.position as usize];
        let has_copies =
            self.stack_objects.len() > next.first_stack_object || next.variadic_arguments.is_some();
        self.frames.len() > KEPT_TAIL_FRAMES
            && call.flags.has(Flags::MUSTTAIL)
            && !(frame.is_guarded || frame.is_traced || frame.is_outermost || has_copies)
    }

    /// `None` for inline assembly that does nothing.
    fn callee(
        &mut self,
        caller: &Function,
        instruction: &Instruction,
        site: &CallSite,
    ) -> Step<Option<FunctionId>> {
        if site.callee.is_some() {
            return Ok(site.callee);
        }
        let slot = instruction.operands[instruction.operands.len() - 1];
        if let Some(Constant::Text(text)) = caller.constant(slot) {
            let is_idle = text.as_deref().is_some_and(|text| text.trim().is_empty());
            return match is_idle && site.signature.result.size == 0 && instruction.edges.len() <= 1
            {
                true => Ok(None),
                false => Err(Stop::refused("inline assembly")),
            };
        }
        match self.value(slot) {
            Value::Pointer(pointer) => match self.function_at(pointer) {
                Some(function) => Ok(Some(function)),
                None if pointer.is_null() && !self.null_is_valid(&caller.types[slot as usize]) => {
                    Err(Stop::undefined("call through a null pointer"))
                }
                None => {
                    let kind = self.memory.object(pointer.provenance).map(|object| object.kind);
                    let stand_in = self.program.stand_in(&site.signature);
                    stand_in
                        .filter(|_| matches!(kind, Some(ObjectKind::Given(_))))
                        .map(Some)
                        .ok_or_else(|| {
                            Stop::refused(
                                "a call through a pointer to something that is not a function",
                            )
                        })
                }
            },
            other => Err(Stop::undefined("call through a pointer that is poison or undef")
                .because_of(&other)),
        }
    }

    fn call_declared(&mut self, host: &mut dyn Host, call: &Call) -> Step<Reply> {
        match &call.callee.body {
            Body::Intrinsic(_, Some(handler)) => handler(self, call).map(Reply::Return),
            body => match (host.call(self, call)?, body) {
                (Some(reply), _) => Ok(reply),
                (None, Body::Declared(Some(handler))) => handler(self, host, call),
                (None, Body::Intrinsic(name, _)) => {
                    Err(Stop::refused(format_args!("the intrinsic `{name}`")))
                }
                (None, _) => Err(Stop::refused(format_args!(
                    "`@{}`, which the module only declares",
                    call.name()
                ))),
            },
        }
    }

    /// An argument as a defined callee gets it: held to its attributes, and copied if `byval`.
    fn pass(&mut self, sets: &[&Attributes], ty: &Layout, value: Value) -> Step<Value> {
        let value = self.hold_to(sets, ty, value)?;
        let Some(copied) = sets.iter().rev().find_map(|set| set.byval.as_ref()) else {
            return Ok(value);
        };
        let original = self.dereference(&value, ty, 1)?;
        let alignment = sets.iter().map(|set| set.alignment).fold(copied.alignment, u64::max);
        let copy = self.allocate_on_stack(copied.stride, alignment)?;
        self.memory.copy(copy, original, copied.size, self.site())?;
        Ok(copy.into())
    }

    /// A frame that is not yet on the stack, with room for its registers.
    pub(super) fn new_frame(&mut self, id: FunctionId, callee: &Function) -> Step<Frame> {
        let prepared = self.prepared.clone();
        let prepared = match prepared[id].get() {
            Some(known) => known,
            None => {
                self.preparing = Some(id);
                let made = self.prepare(id, callee);
                self.preparing = None;
                let made = made?;
                prepared[id].get_or_init(|| made)
            }
        };
        let base = self.reserve_registers(callee, &prepared.constants)?;
        Ok(self.frame_at(id, base, base + callee.types.len(), prepared.is_traced))
    }

    #[inline(always)]
    pub(super) fn frame_at(
        &mut self,
        function: FunctionId,
        base: usize,
        end: usize,
        is_traced: bool,
    ) -> Frame {
        Frame {
            function,
            position: 0,
            base,
            end,
            first_stack_object: self.stack_objects.len(),
            stack_top: *self.memory.stack_top(),
            births: self.memory.births(),
            is_guarded: false,
            is_traced,
            is_outermost: false,
            unwinding: Pointer::NULL,
            variadic_arguments: None,
        }
    }

    /// Starts a call whose arguments are in its registers.
    fn push_frame(
        &mut self,
        mut frame: Frame,
        callee: &Function,
        site: &CallAttributes,
        flags: Flags,
    ) -> Step {
        if callee.attributes.function.norecurse && self.running[frame.function] > 0 {
            return Err(Stop::undefined("a `norecurse` function is called while it runs"));
        }
        self.spend(callee.blocks[0].end.into())?;
        self.running[frame.function] += 1;
        self.coverage[callee.first_block] = true;
        self.guard(&mut frame, callee, site, flags);
        let (id, is_traced) = (frame.function, frame.is_traced);
        self.frames.push(frame);
        if is_traced {
            self.events.push(Event::Enter(id));
            for slot in (callee.first_parameter()..callee.first_constant()).map(|slot| slot as u32)
            {
                self.events.push(Event::Value(callee.site(slot), self.value(slot)));
            }
            self.events.push(Event::Block(id, 0));
        }
        Ok(())
    }

    /// Holds the call to what it promises about memory, if anything.
    pub(super) fn guard(
        &mut self,
        frame: &mut Frame,
        callee: &Function,
        site: &CallAttributes,
        flags: Flags,
    ) {
        let own = &callee.attributes;
        // A variadic `musttail` call passes on the `byval` copies that its caller got.
        let is_tail = if flags.has(Flags::MUSTTAIL) {
            !callee.signature.is_variadic
        } else {
            flags.has(Flags::TAIL)
        };
        let caller_births = match self.frames.last() {
            Some(caller) if is_tail && caller.first_stack_object < frame.first_stack_object => {
                Some(caller.births)
            }
            _ => None,
        };
        if !own.constrain_memory && !site.constrain_memory && caller_births.is_none() {
            return;
        }
        let effects = own.function.effects & site.function.effects;
        let may_free = !own.function.nofree && !site.function.nofree;
        frame.is_guarded =
            self.memory.loans.open_call(frame.births, caller_births, effects, may_free);
        if !frame.is_guarded {
            return;
        }
        if callee.signature.is_variadic {
            self.memory.loans.add_argument(Pointer::ANYWHERE, None);
        }
        for (index, ty) in callee.signature.parameters.iter().enumerate() {
            let place = frame.base + callee.first_parameter() + index;
            // Where null is valid, it leads to whichever object has the address.
            if ty.is_pointer()
                && self.registers[place].tag == Provenance::NONE.0
                && (own.function.null_is_valid || self.null_is_valid(ty))
            {
                self.memory.loans.add_argument(Pointer::ANYWHERE, None);
            }
            let word = &mut self.registers[place];
            if ty.is_pointer() && word.tag < BOXED {
                let (own, site) = (&own.parameters[index], &site.parameters[index]);

                let is_copy = own.byval.is_some() || site.byval.is_some();
                let has_terms = (own.constrains_memory || site.constrains_memory) && !is_copy;
                // The copy belongs to the caller, so a callee that only reads may not write to it.
                if is_copy && !(own.access & callee.attributes.function.effects.argument).write {
                    self.memory.set_read_only(word.pointer().provenance, true);
                }
                let terms = has_terms.then_some([&**own, &**site]);
                word.tag = self.memory.loans.add_argument(word.pointer(), terms).0;
            } else if ty.part_count().is_some() {
                self.memory.loans.add_argument(Pointer::ANYWHERE, None);
            }
        }
    }

    pub(super) fn return_from(
        &mut self,
        program: &Program,
        callee: &Function,
        instruction: &Instruction,
    ) -> Step<Option<Reply>> {
        check_returns(&callee.attributes)?;
        let value = instruction.operands.first().map_or(Value::Void, |&slot| self.value(slot));
        let value = self.hold_to(&[&callee.attributes.result], &callee.signature.result, value)?;
        if let Some(index) = callee.attributes.parameters.iter().position(|set| set.returned) {
            check_returned(&self.value((callee.first_parameter() + index) as u32), &value)?;
        }
        let frame = self.pop_frame(true);
        self.forget_funclets();
        if frame.is_outermost {
            return Ok(Some(Reply::Return(value)));
        }
        let frame = self.frame();
        let caller = &program.functions[frame.function];
        let instruction = &caller.instructions[frame.position as usize];
        let Operation::Call(site) = &instruction.operation else {
            unreachable!("a caller is at a call")
        };
        let value = self.received(instruction, site, None, value)?;
        self.finish_call(caller, instruction, value).map(|()| None)
    }

    /// A result as the call site leaves it. A callee that has no body has not checked its own.
    fn received(
        &mut self,
        instruction: &Instruction,
        site: &CallSite,
        declared: Option<&Function>,
        value: Value,
    ) -> Step<Value> {
        check_returns(&site.attributes)?;
        let (ty, own) = (&site.signature.result, &*site.attributes.result);
        if ty.size == 0 && ty.part_count().is_none() {
            return Ok(Value::Void);
        }
        let is_modelled = declared.is_some_and(|it| matches!(it.body, Body::Intrinsic(_, Some(_))));
        // The model of an intrinsic has made its choices under `nsz`.
        let flags = Flags(instruction.flags.0 & if is_modelled { !Flags::NSZ.0 } else { !0 });
        let value = self.with_fast_math(flags, ty, value)?;
        let callee = declared.map_or(own, |callee| &callee.attributes.result);
        self.hold_to(&[callee, own, instruction.metadata.as_deref().unwrap_or(own)], ty, value)
    }

    fn finish_call(&mut self, caller: &Function, instruction: &Instruction, value: Value) -> Step {
        self.define(caller, value);
        match instruction.edges.first() {
            Some(normal) => self.take(caller, normal),
            None => {
                self.frame().position += 1;
                Ok(())
            }
        }
    }
}

/// C calls a function that has no prototype as a variadic one, so only the values must fit.
fn check_fit(caller: &Function, site: &CallSite, callee: &Function, slots: &[u32]) -> Step {
    let (called, actual) = (&site.signature, &callee.signature);
    if site.convention != callee.convention && callee.is_defined() {
        return Err(Stop::undefined("the calling conventions of a call and its callee differ"));
    }
    let fits = || {
        let types = slots.iter().map(|&slot| &caller.types[slot as usize]);
        called.result == actual.result
            && (slots.len() == actual.parameters.len() || actual.is_variadic)
            && types.take(actual.parameters.len()).eq(&actual.parameters)
    };
    if !std::rc::Rc::ptr_eq(called, actual) && !fits() {
        return Err(Stop::refused(format_args!(
            "a call of `@{}` as a function of another type",
            callee.symbol.name
        )));
    }
    Ok(())
}

fn check_returns(attributes: &CallAttributes) -> Step {
    if attributes.function.noreturn {
        Err(Stop::undefined("a `noreturn` function returns"))
    } else {
        Ok(())
    }
}

fn check_returned(argument: &Value, result: &Value) -> Step {
    let differs = match (argument, result) {
        (Value::Int(argument), Value::Int(result)) => argument != result,
        (Value::Pointer(argument), Value::Pointer(result)) => argument.address != result.address,
        _ => false,
    };
    if differs {
        Err(Stop::undefined("a function does not return its `returned` argument"))
    } else {
        Ok(())
    }
}
