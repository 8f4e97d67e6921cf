//! The world outside the module. It records the earlier run, and holds the later one to the record.

use std::cell::RefCell;

use super::describe::{self, Contrast};
use super::input::Source;
use super::matcher::{Bindings, Matcher};
use super::mismatch::Mismatch;
use super::pair::Knowledge;
use super::record::{Action, Record};
use super::scene::Scene;
use super::{AFTER, BEFORE, Side};
use crate::interpret::{
    AccessKind, Body, Call, ChoiceKind, Event, Explainer, Host, Int, Machine, MemoryAccess,
    Provenance, Reason, Reply, Site, Step, Stop, Value,
};

const FALLIBLE_ALLOCATORS: [&str; 4] = ["malloc", "calloc", "realloc", "aligned_alloc"];
/// How many of one run's comparisons are kept for each instruction.
const COMPARISONS_PER_SITE: u8 = 3;
const MAX_COMPARISONS: usize = 256;

pub struct Outside<'a> {
    pub side: Side,
    pub scene: &'a RefCell<Scene>,
    pub knowledge: Knowledge<'a>,
    pub record: &'a mut Record,
    pub is_explaining: bool,
    pub progress: Progress,
}

/// What one run has done so far.
#[derive(Default)]
pub struct Progress {
    /// How many of the recorded actions.
    pub actions: usize,
    pub versions: [usize; 2],
    pub bindings: Bindings,
    /// The pointers that the world outside has got.
    pub known: Vec<Provenance>,
    /// The call that never returned.
    pub halted: Option<u32>,
    pub mismatch: Option<Mismatch>,
    /// Why a difference would prove nothing.
    pub doubt: Option<String>,
    pub comparisons: Vec<Operands>,
    comparison_counts: Vec<u8>,
    /// Of a traced run.
    pub events: Vec<Event>,
}

/// Of a comparison that ran.
#[derive(Clone)]
pub struct Operands {
    pub side: Side,
    pub site: Site,
    pub left: Int,
    pub right: Int,
}

impl Host for Outside<'_> {
    fn call(&mut self, machine: &mut Machine, call: &Call) -> Step<Option<Reply>> {
        if self.knowledge.options.is_hook(call.name()) {
            return Ok(Some(Reply::Return(Value::zero(call.result_type()))));
        }
        if matches!(call.callee.body, Body::Declared(Some(_))) {
            let fails = FALLIBLE_ALLOCATORS.contains(&call.name()) && self.is_exhausted(machine);
            return Ok(fails.then(|| Reply::Return(Value::zero(call.result_type()))));
        }
        self.note_doubts(machine, call);
        self.answer(machine, call).map(Some)
    }

    fn observe(&mut self, machine: &Machine, event: Event) -> Step {
        match event {
            Event::Comparison { site, left, right } => {
                self.progress.add_comparison(Operands { side: self.side, site, left, right })
            }
            Event::Access(access) if access.is_volatile => {
                self.progress.events.push(Event::Access(access.clone()));
                return self.volatile(machine, access);
            }
            event => self.progress.events.push(event),
        }
        Ok(())
    }
}

impl Progress {
    fn add_comparison(&mut self, operands: Operands) {
        self.comparison_counts.resize(MAX_COMPARISONS, 0);
        let count = &mut self.comparison_counts[operands.site.0 as usize % MAX_COMPARISONS];
        // A `switch` compares one value with each of its cases.
        let is_case = self.comparisons.last().is_some_and(|last| {
            last.site == operands.site && last.left == operands.left && last.right != operands.right
        });
        if (is_case || *count < COMPARISONS_PER_SITE) && self.comparisons.len() < MAX_COMPARISONS {
            *count += u8::from(!is_case);
            self.comparisons.push(operands);
        }
    }
}

impl Outside<'_> {
    /// A pass may remove an allocation, so the earlier run is always free to succeed.
    fn is_exhausted(&mut self, machine: &mut Machine) -> bool {
        let mut scene = self.scene.borrow_mut();
        if self.side == AFTER {
            return scene.input.exhausts_memory();
        }
        let draw =
            |scene: &mut Scene| (scene.input.style.has_failures && scene.random.one_in(4)).into();
        scene.decision(Source::Exhaustion, draw) != 0
            && machine.choose_among(ChoiceKind::SpuriousFailure, [true.into(), false.into()]).bit(0)
    }

    fn note_doubts(&mut self, machine: &Machine, call: &Call) {
        if self.progress.doubt.is_some() {
            return;
        }
        let name = call.name();
        let has_variants =
            |spelling: &String| spelling.starts_with("\"vector-function-abi-variant\"");
        let sets = [&call.site.attributes.function, &call.callee.attributes.function];
        self.progress.doubt = if let Body::Intrinsic(stem, _) = &call.callee.body {
            Some(format!("the interpreter has no model of the intrinsic `{stem}`"))
        } else if self.knowledge.llvm_knows(&machine.program, call.callee) {
            Some(format!("LLVM knows what `@{name}` does, and the interpreter has no model of it"))
        } else if self.side == AFTER && self.knowledge.was_defined(&machine.program, call.callee) {
            Some("the body of a callee was dropped".to_owned())
        } else if sets.iter().any(|set| set.spellings.iter().any(has_variants)) {
            Some("a callee has vector variants".to_owned())
        } else {
            None
        };
    }

    pub fn explainer<'m>(&self, machine: &'m Machine) -> Explainer<'m> {
        Explainer { machine, module: self.knowledge.module }
    }

    fn volatile(&mut self, machine: &Machine, access: MemoryAccess) -> Step {
        let text = |outside: &Self| describe::volatile(outside.explainer(machine), &access);
        let mut scene = self.scene.borrow_mut();
        if self.side == BEFORE {
            if access.value == Value::Void
                && scene.owner(BEFORE, access.pointer.provenance).is_none()
            {
                self.progress.doubt =
                    Some("a pass may split a volatile copy of local memory".to_owned());
            }
            let text = if self.is_explaining { text(self) } else { String::new() };
            self.record.actions.push(Action::Volatile(access, text));
            self.progress.actions += 1;
            return Ok(());
        }
        let mut matcher = Matcher::new(&mut scene, &machine.memory, AFTER, &self.progress.bindings);
        match self.record.actions.get(self.progress.actions) {
            Some(Action::Volatile(earlier, _))
                if (earlier.kind, earlier.size) == (access.kind, access.size) =>
            {
                matcher.value(&earlier.pointer.into(), &access.pointer.into(), true);
                // A pass may change the type of a store.
                let shape = |value: &Value| {
                    (value.parts().len(), matches!(value.lane(0), Value::Pointer(_)))
                };
                let is_poison = matches!(access.value, Value::Poison(_));
                if access.kind == AccessKind::Write
                    && (is_poison || shape(&earlier.value) == shape(&access.value))
                {
                    matcher.value(&earlier.value, &access.value, false);
                }
            }
            _ => matcher.misses += 1,
        }
        if matcher.misses == 0 {
            self.progress.actions += 1;
            return Ok(());
        }
        let mismatch = Mismatch::of(&matcher, self.progress.actions);
        let contrast =
            self.is_explaining.then(|| Contrast { before: self.expected(), after: text(self) });
        Err(self.diverge(mismatch, contrast))
    }

    /// What the earlier run did next. `None` if it ended.
    pub fn expected(&self) -> Option<String> {
        self.record.actions.get(self.progress.actions).map(|action| action.text().to_owned())
    }

    /// Ends the later run.
    pub fn diverge(&mut self, mismatch: Mismatch, contrast: Option<Contrast>) -> Stop {
        self.progress.mismatch = Some(Mismatch { contrast, ..mismatch });
        Stop::new(Reason::Halted)
    }
}
