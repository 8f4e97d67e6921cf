//! Both functions on one input.

use super::choices::{self, Answer};
use super::input::{Input, Owner, Source};
use super::mismatch::Mismatch;
use super::outside::{Operands, Outside, Progress};
use super::pair::Pair;
use super::reach::enclosing;
use super::record::Record;
use super::subject::Subject;
use super::{AFTER, BEFORE, Side};
use crate::interpret::{Event, Function, Layout, Machine, Reason, Reply, Step, Stop, Value};

/// The later run may take this many times the steps of the earlier one, and a few more.
const SLOWDOWN: u64 = 16;
const SPARE_STEPS: u64 = 4000;
const MAX_VARIADIC: usize = 6;
pub const MEMORY_LIMIT: u64 = 64 << 20;

#[derive(Clone, Copy, Default)]
pub struct Conditions<'a> {
    /// The limit of the earlier run.
    pub steps: u64,
    /// The least limit of the later run.
    pub later_steps: u64,
    /// For the earlier run's choices, in place of the input's steering.
    pub answers: Option<&'a [Answer]>,
    pub is_widening: bool,
    /// Seeds the addresses of the earlier run's own objects.
    pub scattering: u64,
    pub is_explaining: bool,
    pub observes_comparisons: bool,
}

pub struct Attempt {
    pub outcome: Outcome,
    pub comparisons: Vec<Operands>,
    pub events: [Vec<Event>; 2],
}

pub enum Outcome {
    Agrees,
    /// The earlier run has undefined behaviour, which allows anything.
    Undefined(Stop),
    /// The earlier run reached a limit. With the last call that might have never returned.
    Unfinished(Option<u32>),
    /// The earlier run needs something that has no model.
    Refused(String),
    Differs(Box<Mismatch>),
}

/// One side's run, after its end.
pub struct Ended {
    pub arguments: Vec<Value>,
    pub ending: Step<Reply>,
    pub progress: Progress,
}

impl Pair<'_> {
    /// The input gets the cells that it lacked.
    pub fn attempt(
        &mut self,
        subject: &Subject,
        input: &mut Input,
        conditions: Conditions,
    ) -> Attempt {
        std::mem::swap(&mut self.scene.borrow_mut().input, input);
        let mut record = Record::default();
        let mut before = self.run(BEFORE, subject, &mut record, conditions, conditions.steps);
        let mut comparisons = std::mem::take(&mut before.progress.comparisons);
        let mut events = [std::mem::take(&mut before.progress.events), Vec::new()];
        let outcome = match before.ending {
            Err(stop) if matches!(stop.reason(), Reason::Undefined(_)) => Outcome::Undefined(stop),
            Err(stop) if matches!(stop.reason(), Reason::Limit(_)) => {
                Outcome::Unfinished(record.last_haltable)
            }
            Err(stop) if stop.reason() == Reason::Refused => Outcome::Refused(stop.0.detail),
            _ => {
                let steps = (SLOWDOWN * self.machines[BEFORE].steps() + SPARE_STEPS)
                    .max(conditions.later_steps);
                let mut after = self.run(AFTER, subject, &mut record, conditions, steps);
                comparisons.append(&mut after.progress.comparisons);
                events[AFTER] = std::mem::take(&mut after.progress.events);
                match self.judge(subject, &record, [before, after], conditions.is_explaining) {
                    Some(mismatch) => Outcome::Differs(mismatch.into()),
                    None => Outcome::Agrees,
                }
            }
        };
        std::mem::swap(&mut self.scene.borrow_mut().input, input);
        self.callees = record.callees;
        Attempt { outcome, comparisons, events }
    }

    fn run(
        &mut self,
        side: Side,
        subject: &Subject,
        record: &mut Record,
        conditions: Conditions,
        steps: u64,
    ) -> Ended {
        let (shared, program) = (self.scene.clone(), self.programs[side].clone());
        let frees_internals = self.options.is_function_by_function;
        let (machine, knowledge) = self.split(side);
        (machine.limits.steps, machine.limits.memory) = (steps, MEMORY_LIMIT);
        machine.reset();
        let seed = if side == BEFORE { conditions.scattering } else { 0 };
        (machine.memory.scattering, machine.memory.placement) =
            if program.address_width == 64 { (seed, 0) } else { (0, seed) };
        machine.observe_comparisons(conditions.observes_comparisons);
        let mut scene = shared.borrow_mut();
        machine.choices.is_widening = conditions.is_widening && side == BEFORE;
        machine.choices.steering = match conditions.answers {
            Some(answers) if side == BEFORE => Some(choices::replay(answers.to_vec())),
            _ => choices::steer(scene.input.steering),
        };
        scene.start_run(side);
        if scene.has_null_object {
            scene.give_null_object(&mut machine.memory);
        }
        for &(index, _) in &subject.variables {
            let global = &scene.globals[index as usize];
            let is_free = !global.is_constant && (global.is_visible || frees_internals);
            if global.is_unknown || is_free && !scene.input.keeps_initializers {
                let start = global.start[side];
                let size = machine.memory.object(start.provenance).map_or(0, |object| object.size);
                scene.unset(
                    &mut machine.memory,
                    start,
                    size,
                    Source::Initial(Owner::Global(index)),
                    start.address,
                );
            }
        }
        let function = &program.functions[subject.functions[side]];
        let parameters = function.signature.parameters.iter().zip(&function.attributes.parameters);
        let mut arguments = Vec::with_capacity(parameters.len());
        for ((ty, set), index) in parameters.zip(0..) {
            arguments.push(scene.value(&mut machine.memory, Source::Argument(index), ty, &[set]));
        }
        if function.signature.is_variadic {
            let count = scene
                .decision(Source::Variadic, |scene| scene.random.below(MAX_VARIADIC + 1) as u64);
            for index in (arguments.len() as u32..).take(MAX_VARIADIC.min(count as usize)) {
                arguments.push(scene.value(
                    &mut machine.memory,
                    Source::Argument(index),
                    &Layout::int(64),
                    &[],
                ));
            }
        }
        drop(scene);
        let (is_explaining, progress) = (conditions.is_explaining, Progress::default());
        let mut outside =
            Outside { side, scene: &shared, knowledge, record, is_explaining, progress };
        let mut ending = check_pointees(machine, function, &arguments)
            .and_then(|()| machine.call(&mut outside, subject.functions[side], &arguments));
        if let Err(stop) = &mut ending
            && matches!(stop.reason(), Reason::Halted | Reason::Exit(_) | Reason::Abort)
            && outside.progress.mismatch.is_none()
            && enclosing(&program, stop.0.stack.iter().copied()).any(|set| set.has("willreturn"))
        {
            stop.0.reason = Reason::Undefined("a `willreturn` function does not return");
        }
        // The function's own stack is gone by the time that its caller has the result.
        if let Ok(Reply::Return(result @ Value::Pointer(_))) = &ending
            && let Err(stop) = machine.hold_to(
                &[&function.attributes.result],
                &function.signature.result,
                result.clone(),
            )
        {
            ending = Err(stop);
        }
        let (progress, steps) = (outside.progress, machine.steps());
        self.work += steps;
        Ended { arguments, ending, progress }
    }
}

/// LLVM takes `sret` and its kin to point to a value of their type, and `writable` at its word.
fn check_pointees(machine: &Machine, function: &Function, arguments: &[Value]) -> Step {
    let parameters = function.signature.parameters.iter().zip(&function.attributes.parameters);
    for (argument, (ty, set)) in arguments.iter().zip(parameters) {
        if let Some(pointee) = &set.pointee {
            let alignment = if set.alignment == 0 { pointee.alignment } else { set.alignment };
            machine.check_dereferenceable(
                machine.dereference(argument, ty, alignment)?,
                ty,
                pointee.size,
            )?;
        }
        if let Value::Pointer(pointer) = argument
            && machine.memory.object(pointer.provenance).is_some_and(|object| object.is_read_only())
            && (set.pointee.is_some() || set.has("writable"))
        {
            return Err(Stop::undefined("a `writable` pointer is not"));
        }
    }
    Ok(())
}
