//! The search for an input on which two functions differ.

use rustc_hash::FxHashMap;

use super::attempt::{Conditions, Outcome};
use super::confirm::Finding;
use super::input::{Cell, Content, HALTS, Input, Place, Source, Style};
use super::outside::Operands;
use super::pair::Pair;
use super::steer::Frontier;
use super::subject::Subject;
use super::{AFTER, BEFORE};
use crate::interpret::{Int, Kind, Operation, Stop, Type};
use crate::random::Random;

/// The work of an attempt, besides its instructions, and of each of its cells.
const ATTEMPT_COST: u64 = 40;
const CELL_COST: u64 = 20;
/// After this many inputs in doubt, more of them would not help.
const MAX_DOUBTS: usize = 12;
const MAX_SAMPLES: usize = 16;

/// How hard a search tries.
#[derive(Clone, Copy)]
pub struct Effort {
    pub inputs: usize,
    /// The largest domain that is exhausted.
    pub domain: u64,
    /// In instructions: of all the usual runs together, and of the longest run.
    pub work: u64,
    pub longest_run: u64,
}

impl Effort {
    /// For one case of many, where more programs find more than more inputs do.
    pub const BRIEF: Effort =
        Effort { inputs: 48, domain: 300, work: 30_000, longest_run: 1 << 17 };
    /// For most cases of a long search, which meets each rewrite many times. Its inputs are the
    /// first of a brief search's, so that one finds its faults again.
    pub const CURSORY: Effort = Effort { inputs: 16, ..Effort::BRIEF };
    pub const USUAL: Effort =
        Effort { inputs: 160, domain: 600, work: 120_000, longest_run: 1 << 20 };
    pub const THOROUGH: Effort =
        Effort { inputs: 2000, domain: 70_000, work: 2_500_000, longest_run: 1 << 27 };
}

/// What a search found.
#[derive(Default)]
pub struct Findings {
    pub fault: Option<(Input, Conditions<'static>)>,
    /// How many inputs had which outcome.
    pub agreed: usize,
    pub undefined: usize,
    pub unfinished: usize,
    pub set_aside: usize,
    pub doubts: usize,
    pub is_exhaustive: bool,
    /// The undefined behaviour of the earlier function does not depend on any value of the input.
    pub is_always_undefined: bool,
    pub doubt: Option<String>,
    /// Why inputs were set aside, and how many for each reason.
    pub obstacles: FxHashMap<String, usize>,
    /// For each side, whether each block of its program ran on an input that agreed.
    pub coverage: [Vec<bool>; 2],
    /// The inputs that agreed, and were the first to reach something.
    pub witnesses: Vec<Input>,
    /// The first few others that agreed.
    pub samples: Vec<Input>,
}

pub struct Search<'a, 'p> {
    pub pair: &'a mut Pair<'p>,
    pub subject: &'a Subject,
    pub random: Random,
    pub findings: Findings,
    pub frontier: Frontier,
    pub attempts: usize,
    /// The inputs that others are made from.
    pub parents: Vec<Input>,
    pub effort: Effort,
    /// The limit of a usual run, and what is left for longer ones.
    steps: u64,
    long_steps: u64,
    last_work: u64,
    /// Whether any run drew more than its arguments, and whether a later one made a choice.
    needs_more: bool,
    /// Whether any input had a value, and not only decisions.
    has_values: bool,
    pub has_choices: bool,
}

impl<'a, 'p> Search<'a, 'p> {
    pub fn run(pair: &'a mut Pair<'p>, subject: &'a Subject, effort: Effort) -> Findings {
        pair.scene.borrow_mut().random = Random(1);
        let size: usize = subject.callees[BEFORE]
            .iter()
            .map(|&id| pair.programs[BEFORE].functions[id].instructions.len())
            .sum();
        let coverage = pair.programs.each_ref().map(|program| vec![false; program.block_count]);
        let mut search = Search {
            random: Random(2),
            findings: Findings { coverage, ..Findings::default() },
            frontier: Frontier::default(),
            attempts: 0,
            parents: Vec::new(),
            steps: effort.work / 60 + 8 * size.min(4000) as u64,
            long_steps: effort.longest_run,
            last_work: pair.work + effort.work + 100 * size.min(2000) as u64,
            needs_more: false,
            has_values: false,
            has_choices: false,
            pair,
            subject,
            effort,
        };
        search.exhaust();
        if !search.findings.is_exhaustive || search.has_choices {
            search.explore();
        }
        search.findings.is_always_undefined |=
            !search.has_values && search.attempts >= effort.inputs;
        search.findings.is_exhaustive &=
            search.findings.set_aside + search.findings.unfinished == 0;
        search.findings
    }

    pub fn is_over(&self) -> bool {
        self.findings.fault.is_some()
            || self.findings.doubts >= MAX_DOUBTS
            || self.pair.work > self.last_work
    }

    /// Tries each setting of the arguments, if there are few and nothing else is read.
    fn exhaust(&mut self) {
        let program = self.pair.programs[BEFORE].clone();
        let function = &program.functions[self.subject.functions[BEFORE]];
        let mut scalars = Vec::new();
        for (ty, index) in function.signature.parameters.iter().zip(0..) {
            let lanes = if ty.is_vector() { ty.scalars } else { 1 };
            let lane = if ty.is_vector() { ty.part(0).0 } else { ty };
            if !matches!(lane.kind, Kind::Int(..=16) | Kind::Float(_))
                || lane.width() > 16
                || lanes > 16
            {
                return;
            }
            scalars.extend(
                (0..lanes as i64).map(|offset| {
                    (Place { source: Source::Argument(index), offset }, lane.clone())
                }),
            );
        }
        let size = |ty: &Type| (1u64 << ty.width()) + 1;
        let count = scalars.iter().fold(1u64, |count, (_, ty)| count.saturating_mul(size(ty)));
        if count > self.effort.domain || function.signature.is_variadic {
            return;
        }
        self.last_work += count * 3 * ATTEMPT_COST;
        for mut rest in 0..count {
            let mut input = Input { keeps_initializers: true, ..Input::default() };
            for (place, ty) in &scalars {
                let digit = rest % size(ty);
                rest /= size(ty);
                let content = match digit + 1 == size(ty) {
                    true => Content::Poison,
                    false => Content::Number(Int::new(ty.width(), digit.into())),
                };
                input.cells.insert(*place, Cell { ty: ty.clone(), content, is_used: true });
            }
            self.try_input(&mut input, false);
            self.needs_more |= input.cells.len() > scalars.len() || self.has_free_globals();
            if self.is_over() && count > 1 || self.needs_more {
                return;
            }
        }
        self.findings.is_exhaustive = true;
    }

    fn has_free_globals(&self) -> bool {
        self.subject.variables.iter().any(|&(index, _)| {
            let global = &self.pair.globals[index as usize];
            !global.is_constant && (global.is_visible || self.pair.options.is_function_by_function)
        })
    }

    fn explore(&mut self) {
        let (start, wanted) = (self.attempts, self.effort.inputs);
        let wanted = if self.findings.is_exhaustive { wanted / 4 } else { wanted };
        let (agreed, mut fresh) = (self.findings.agreed, 0);
        // The first inputs run whatever the earlier ones cost.
        while self.findings.fault.is_none() && fresh < 2
            || !self.is_over()
                && self.findings.agreed - agreed < wanted
                && self.attempts - start < 3 * wanted
        {
            // Steering gets at most every other attempt, so that fresh inputs keep coming.
            if fresh >= 2 && 2 * self.frontier.spent < self.attempts - start && self.steer() {
                continue;
            }
            let mut input = match fresh >= 8 && !self.parents.is_empty() && self.random.one_in(2) {
                true => self.mutant(),
                false => {
                    fresh += 1;
                    let style = Style::draw(&mut self.random, fresh - 1);
                    Input {
                        style,
                        keeps_initializers: fresh == 2 || fresh > 2 && self.random.one_in(8),
                        ..Input::default()
                    }
                }
            };
            if self.has_choices && self.random.one_in(2) {
                input.steering = self.random.next();
            }
            self.try_input(&mut input, true);
        }
        if self.findings.is_exhaustive {
            self.findings.agreed = agreed;
        }
    }

    /// Gives the comparisons that ran, if they were asked for.
    pub fn try_input(&mut self, input: &mut Input, observes_comparisons: bool) -> Vec<Operands> {
        self.attempts += 1;
        for side in [BEFORE, AFTER] {
            for &id in &self.subject.callees[side] {
                let function = &self.pair.programs[side].functions[id];
                self.pair.machines[side].coverage[function.first_block..][..function.blocks.len()]
                    .fill(false);
            }
        }
        input.cells.values_mut().for_each(|cell| cell.is_used = false);
        self.pair.scene.borrow_mut().palette.start_input();
        let mut conditions =
            Conditions { steps: self.steps, observes_comparisons, ..Conditions::default() };
        let first = self.pair.attempt(self.subject, input, conditions);
        let (comparisons, mut outcome) = (first.comparisons, first.outcome);
        conditions.observes_comparisons = false;
        if let Outcome::Unfinished(haltable) = outcome {
            outcome = self.finish(input, &mut conditions, haltable);
        }
        self.pair.work += ATTEMPT_COST + CELL_COST * input.cells.len() as u64;
        input.cells.retain(|_, cell| cell.is_used);
        self.has_values = self.has_values || input.cells.keys().any(|it| it.source.holds_values());
        let is_new = self.frontier.add(input, &comparisons);
        match outcome {
            Outcome::Agrees => self.agree(input, is_new),
            Outcome::Undefined(stop) => {
                self.findings.undefined += 1;
                self.findings.is_always_undefined |= self.is_unconditional(&stop);
                self.parents.extend((is_new && self.findings.agreed == 0).then(|| input.clone()));
            }
            Outcome::Unfinished(_) => self.findings.unfinished += 1,
            Outcome::Refused(what) => {
                self.set_aside(format!("the interpreter has no model of {what}"))
            }
            Outcome::Differs(_) => match self.pair.confirm(self.subject, input, &mut conditions) {
                Finding::Explained => self.agree(input, is_new),
                Finding::Fault => self.findings.fault = Some((input.clone(), conditions)),
                Finding::SetAside(reason) => self.set_aside(reason),
                Finding::Doubt(reason) => {
                    self.findings.doubts += 1;
                    self.findings.doubt.get_or_insert(reason);
                }
            },
        }
        comparisons
    }

    /// Gives a run that reached its limit more steps, or else ends it in a call that never returns.
    fn finish(
        &mut self,
        input: &mut Input,
        conditions: &mut Conditions,
        haltable: Option<u32>,
    ) -> Outcome {
        // A run with no input has no shorter sibling, so it may take all.
        let is_alone = input.cells.is_empty()
            || input.keeps_initializers && self.findings.agreed == 0 && haltable.is_none();
        let steps = if haltable.is_some() {
            8 * conditions.steps
        } else if is_alone {
            self.long_steps
        } else {
            (self.effort.longest_run / 64).min(self.long_steps)
        };
        if steps > conditions.steps
            && (is_alone || self.long_steps > self.effort.longest_run / 32 * 31)
        {
            let (work, longer) = (self.pair.work, Conditions { steps, ..*conditions });
            let outcome = self.pair.attempt(self.subject, input, longer).outcome;
            self.long_steps -= self.pair.machines[BEFORE].steps().min(self.long_steps);
            self.last_work += self.pair.work - work;
            if !matches!(outcome, Outcome::Unfinished(_)) {
                *conditions = longer;
                return outcome;
            }
        }
        let Some(call) = haltable else { return Outcome::Unfinished(None) };
        let place = Place::of(Source::Ending(call));
        let width = input.cells[&place].ty.width();
        *input = input.with(place, Content::Number(Int::new(width, HALTS.into())));
        input.cells.values_mut().for_each(|cell| cell.is_used = false);
        conditions.steps *= 2;
        self.pair.attempt(self.subject, input, *conditions).outcome
    }

    fn set_aside(&mut self, reason: String) {
        self.findings.set_aside += 1;
        *self.findings.obstacles.entry(reason).or_default() += 1;
    }

    fn agree(&mut self, input: &Input, mut is_new: bool) {
        self.findings.agreed += 1;
        self.has_choices |= self.pair.machines[AFTER].choices.count > 0;
        for side in [BEFORE, AFTER] {
            let (ran, covered) =
                (&self.pair.machines[side].coverage, &mut self.findings.coverage[side]);
            for &id in &self.subject.callees[side] {
                let function = &self.pair.programs[side].functions[id];
                for block in function.first_block..function.first_block + function.blocks.len() {
                    if ran[block] && !covered[block] {
                        (covered[block], is_new) = (true, true);
                    }
                }
            }
        }
        if is_new {
            self.parents.push(input.clone());
            self.findings.witnesses.push(input.clone());
        } else if self.findings.samples.len() < MAX_SAMPLES {
            self.findings.samples.push(input.clone());
        }
        if (is_new || self.random.one_in(8))
            && let Some(mut tight) = self.pair.tightened(input)
        {
            let undefined = self.findings.undefined;
            self.try_input(&mut tight, false);
            if self.findings.undefined > undefined && tight.objects.iter().any(|it| it.is_read_only)
            {
                tight.objects.iter_mut().for_each(|object| object.is_read_only = false);
                self.try_input(&mut tight, false);
            }
        }
    }

    /// Whether the entry block stops at an instruction that no input has a say in.
    fn is_unconditional(&self, stop: &Stop) -> bool {
        let program = &self.pair.programs[BEFORE];
        let &[site] = &stop.0.stack[..] else { return false };
        let Some((function, slot)) = program.locate(site) else { return false };
        if function.signature.is_variadic {
            return false;
        }
        let mut is_fixed = vec![false; function.types.len()];
        is_fixed[function.first_constant()..].fill(true);
        for (index, instruction) in function.instructions[..=slot as usize].iter().enumerate() {
            let reads = match &instruction.operation {
                // A call may never return, which would come first.
                Operation::Call(site)
                    if site.callee.is_none_or(|id| {
                        !program.functions[id].attributes.function.has("willreturn")
                    }) =>
                {
                    return false;
                }
                Operation::Load(_) | Operation::Update(..) | Operation::CompareExchange(_) => true,
                _ => false,
            };
            let is_last = index == slot as usize;
            is_fixed[index] = (is_last
                || !reads && !matches!(instruction.operation, Operation::Call(_)))
                && instruction.operands.iter().all(|&operand| is_fixed[operand as usize]);
        }
        slot < function.blocks[0].end && is_fixed[slot as usize]
    }
}
