//! Runs of both sides that report each value, for checks that need more than what a function does.

use std::ops::ControlFlow;

use super::attempt::{Conditions, Outcome};
use super::pair::Pair;
use super::search::{Effort, Search};
use super::{BEFORE, Refinement};
use crate::interpret::{Event, Machine};
use crate::llvm::Mod;

const EFFORT: Effort = Effort { inputs: 24, domain: 0, work: 30_000, longest_run: 0 };
const MAX_STEPS: u64 = 4000;

/// The earlier and the later run of a function, which ended alike and made no free choice.
pub struct Traced<'a> {
    pub function: &'a str,
    /// Such as "with %x = i32 1".
    pub input: String,
    pub machines: [&'a Machine; 2],
    pub events: [&'a [Event]; 2],
}

/// Runs each function on up to `count` inputs that reach different blocks. Both modules verify.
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
        let witnesses = Search::run(&mut pair, &subject, EFFORT).witnesses;
        for mut input in witnesses.into_iter().filter(|input| !input.is_unruly()).take(count) {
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
