//! Runs of both sides that report each value, for checks that need more than what a function does.

use std::ops::ControlFlow;

use super::attempt::{Conditions, Outcome};
use super::input::{Input, Style};
use super::pair::Pair;
use super::search::{Effort, Search};
use super::{BEFORE, Refinement};
use crate::interpret::{Event, FunctionId, Machine};
use crate::llvm::{Func, Mod};
use crate::random::Random;

const EFFORT: Effort = Effort { inputs: 24, domain: 0, work: 30_000, longest_run: 1 << 18 };
const MAX_STEPS: u64 = 8000;

/// For the runs of one function: the search, the inputs drawn besides its own, and their steps.
const SAMPLING: Effort = Effort { inputs: 80, domain: 0, work: 120_000, longest_run: 1 << 18 };
const DRAWN_SAMPLES: usize = 100;
const SAMPLED_STEPS: u64 = 200_000;

/// The earlier and the later run of a function, which ended alike and made no free choice.
pub struct Traced<'a> {
    pub function: &'a str,
    /// Such as "with %x = i32 1".
    pub input: String,
    pub machines: [&'a Machine; 2],
    pub events: [&'a [Event]; 2],
}

/// Runs each function on up to `count` inputs, those that reach new blocks first. Both modules verify.
pub fn trace(
    before: Mod,
    after: Mod,
    functions: &[String],
    count: usize,
    each: &mut dyn FnMut(Traced) -> ControlFlow<()>,
) {
    let options = Refinement::new();
    let Ok(Some(mut pair)) = Pair::new(&options, [before, after], false) else { return };
    for function in functions {
        let [Some(own), Some(twin)] =
            pair.programs.each_ref().map(|it| it.function_named(function))
        else {
            continue;
        };
        if pair.obstacle([own, twin]).is_some() {
            continue;
        }
        let subject = pair.subject([own, twin]);
        let findings = Search::run(&mut pair, &subject, EFFORT);
        // The first inputs have small numbers, which hide most differences.
        let inputs = findings.witnesses.into_iter().chain(findings.samples.into_iter().rev());
        for mut input in inputs.filter(|input| !input.is_unruly()).take(count) {
            let flow = pair.tracing(|pair| {
                let attempt = pair.attempt(
                    &subject,
                    &mut input,
                    Conditions { steps: MAX_STEPS, ..Conditions::default() },
                );
                if !matches!(attempt.outcome, Outcome::Agrees)
                    || pair.machines.iter().any(|it| it.choices.is_unwidened)
                {
                    return ControlFlow::Continue(());
                }
                let (input, machines) = (pair.narrate(&subject, &input), pair.machines.each_ref());
                each(Traced {
                    function,
                    input,
                    machines,
                    events: [&attempt.events[BEFORE], &attempt.events[1 - BEFORE]],
                })
            });
            if flow.is_break() {
                return;
            }
        }
    }
}

impl Refinement {
    /// Gives runs of one function that end with no undefined behaviour, or says why there is none.
    pub(crate) fn sample(
        &self,
        module: Mod,
        function: Func,
        each: &mut dyn FnMut(FunctionId, Traced) -> ControlFlow<()>,
    ) -> Result<(), String> {
        let pair = Pair::new(self, [module; 2], false);
        let pair = pair.map_err(|stop| stop.into_refusal().to_string())?;
        let mut pair = pair.expect("no difference was asked for");
        let id = module.functions().position(|it| it == function).expect("it is in the module");
        pair.obstacle([id; 2]).map_or(Ok(()), Err)?;
        let subject = pair.subject([id; 2]);
        let findings = Search::run(&mut pair, &subject, SAMPLING);
        let mut random = Random(3);
        let drawn = (0..DRAWN_SAMPLES).map(|nth| {
            (Input { style: Style::draw(&mut random, nth), ..Input::default() }, MAX_STEPS)
        });
        let witnesses = findings.witnesses.into_iter().map(|input| (input, SAMPLING.longest_run));
        let (mut steps_run, mut has_run) = (0, false);
        pair.tracing(|pair| {
            for (mut input, steps) in witnesses.chain(drawn) {
                let attempt = pair.attempt(
                    &subject,
                    &mut input,
                    Conditions { steps, ..Conditions::default() },
                );
                steps_run += pair.machines[BEFORE].steps();
                let mut flow = ControlFlow::Continue(());
                if matches!(attempt.outcome, Outcome::Agrees | Outcome::Differs(_)) {
                    has_run = true;
                    let (function, events) =
                        (&function.name(), attempt.events.each_ref().map(Vec::as_slice));
                    let (input, machines) =
                        (pair.narrate(&subject, &input), pair.machines.each_ref());
                    flow = each(id, Traced { function, input, machines, events });
                }
                if flow.is_break() || has_run && steps_run > SAMPLED_STEPS {
                    break;
                }
            }
        });
        match findings.obstacles.into_keys().min() {
            _ if has_run => Ok(()),
            Some(obstacle) => Err(obstacle),
            None if findings.unfinished > 0 => {
                Err("no run ended within the limit of steps".to_owned())
            }
            None => Err("every run had undefined behaviour".to_owned()),
        }
    }
}
