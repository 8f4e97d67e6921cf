//! The world outside the module. It records the earlier run, and holds the later one to the record.

use std::cell::RefCell;

use super::describe::{self, Contrast};
use super::input::{Owner, Source};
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
/// What LLVM's sanitisers call in the place of atomic instructions, and of `memcpy` and its kin.
const REPLACEMENTS: [&str; 5] =
    ["__tsan_atomic", "__tsan_mem", "__asan_mem", "__hwasan_mem", "__msan_mem"];
/// How many of one run's comparisons are kept for each instruction.
const COMPARISONS_PER_SITE: u8 = 3;
const MAX_COMPARISONS: usize = 256;
const MAX_SYNCHRONISATIONS: usize = 64;
/// As in [`Atomicity`](crate::interpret::Atomicity). Above `release`, an ordering also acquires.
const MONOTONIC: u32 = 2;
const RELEASE: u32 = 5;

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
    /// Whether a callee threw that few people expect it of, in a module that handles no exception.
    pub has_unlikely_throw: bool,
    pub comparisons: Vec<Operands>,
    comparison_counts: Vec<u8>,
    /// The last end of a volatile copy. Its source comes before its target.
    last_copy: Option<MemoryAccess>,
    /// The fences and the atomic accesses that other threads can rely on.
    synchronisations: Vec<(MemoryAccess, Option<Owner>)>,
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
        if self.side == AFTER
            && REPLACEMENTS.iter().any(|prefix| call.name().starts_with(prefix))
            && self.knowledge.earlier_twin(&machine.program, call.callee).is_none()
        {
            self.progress.doubt = Some(format!(
                "`@{}` does the work of an instruction, and the interpreter has no model of it",
                call.name()
            ));
        }
        if self.knowledge.options.is_hook(call.name()) {
            return Ok(Some(Reply::Return(Value::zero(call.result_type()))));
        }
        if self.side == AFTER && self.knowledge.was_defined(&machine.program, call.callee) {
            self.progress.doubt = Some("the body of a callee was dropped".to_owned());
        }
        if let Body::Declared(Some(handler)) = call.callee.body {
            if FALLIBLE_ALLOCATORS.contains(&call.name())
                && (overflows(call) || self.is_exhausted(machine))
            {
                return Ok(Some(Reply::Return(Value::zero(call.result_type()))));
            }
            match handler(machine, self, call) {
                // A call that the library cannot make, such as one on a stream from outside.
                Err(stop) if stop.reason() == Reason::Refused && stop.0.stack.is_empty() => {
                    self.progress.doubt =
                        Some(format!("the interpreter has no model of {}", stop.0.detail));
                }
                reply => return reply.map(Some),
            }
        }
        if self.progress.doubt.is_none() {
            self.progress.doubt = self.doubt_of(machine, call);
        }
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
            Event::Access(access) if access.atomicity.ordering >= MONOTONIC => {
                let owner = self.scene.borrow().owner(self.side, access.pointer.provenance);
                self.progress.add_synchronisation(&access, owner);
                self.progress.events.push(Event::Access(access));
            }
            event => self.progress.events.push(event),
        }
        Ok(())
    }
}

/// Whether a `calloc` asks for more bytes than there are addresses.
fn overflows(call: &Call) -> bool {
    matches!(call.arguments, [Value::Int(count), Value::Int(size)]
        if call.name() == "calloc" && count.width() == size.width() && count.overflows(Int::mul, size, false))
}

impl Progress {
    fn add_synchronisation(&mut self, access: &MemoryAccess, owner: Option<Owner>) {
        let is_known = |known: &(MemoryAccess, _)| {
            (known.0.site, known.0.pointer) == (access.site, access.pointer)
        };
        if self.synchronisations.len() < MAX_SYNCHRONISATIONS
            && !self.synchronisations.iter().any(is_known)
        {
            self.synchronisations.push((access.clone(), owner));
        }
    }

    /// An access of this run that other threads can rely on, and that the later run has weakened.
    pub fn weakened_in(
        &self,
        later: &Progress,
        is_visible: impl Fn(Owner) -> bool,
    ) -> Option<&MemoryAccess> {
        let is_kept = |access: &MemoryAccess| {
            let covers = |other: u32| {
                access.atomicity.ordering == MONOTONIC
                    || other == access.atomicity.ordering
                    || other > access.atomicity.ordering.max(RELEASE)
            };
            let mut others = later.synchronisations.iter().map(|(other, _)| other);
            later.synchronisations.len() == MAX_SYNCHRONISATIONS
                || others.any(|other| {
                    other.pointer.address == access.pointer.address
                        && covers(other.atomicity.ordering)
                })
        };
        let shared = self.synchronisations.iter().filter(|(access, owner)| {
            access.kind == AccessKind::Fence || owner.is_some_and(&is_visible)
        });
        shared.map(|(access, _)| access).find(|access| !is_kept(access))
    }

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

    pub fn explainer<'m>(&self, machine: &'m Machine) -> Explainer<'m> {
        Explainer { machine, module: self.knowledge.module }
    }

    fn volatile(&mut self, machine: &Machine, access: MemoryAccess) -> Step {
        let text = |outside: &Self| describe::volatile(outside.explainer(machine), &access);
        let mut scene = self.scene.borrow_mut();
        let is_local = |scene: &Scene, access: &MemoryAccess| {
            scene.owner(self.side, access.pointer.provenance).is_none()
        };
        if self.side == BEFORE && access.value == Value::Void {
            let source =
                self.progress.last_copy.replace(access.clone()).filter(|it| it.site == access.site);
            if source.iter().chain([&access]).any(|end| is_local(&scene, end)) {
                self.progress.doubt =
                    Some("a pass may split a volatile copy of local memory".to_owned());
                for end in source.iter().chain([&access]) {
                    let range = end.pointer.address..end.pointer.address.saturating_add(end.size);
                    if !scene.input.split.contains(&range) {
                        scene.input.split.push(range);
                    }
                }
            }
        }
        let split = &scene.input.split;
        if !split.is_empty()
            && (is_local(&scene, &access)
                || split.iter().any(|it| it.contains(&access.pointer.address)))
        {
            return Ok(());
        }
        if self.side == BEFORE {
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
