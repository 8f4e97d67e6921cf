//! What the earlier run did to the world outside, and whether a later call does the same.

use std::rc::Rc;

use super::matcher::Matcher;
use super::reach::{Reach, Terms, argument_access, copied_size, may_capture};
use crate::interpret::{
    Access, Call, Flags, Machine, MemoryAccess, ObjectKind, Pointer, Provenance, Value,
};

#[derive(Default)]
pub struct Record {
    /// What must happen again, in this order.
    pub actions: Vec<Action>,
    /// The calls whose outcome depends only on what they can read, so that a pass may move, merge
    /// or drop them.
    pub queries: Vec<Rc<OutsideCall>>,
    pub call_count: u32,
    /// The callee of each call, if the run is explained.
    pub callees: Vec<String>,
    /// The last call that might have never returned.
    pub last_haltable: Option<u32>,
}

pub enum Action {
    Call(Rc<OutsideCall>),
    Volatile(MemoryAccess, String),
}

#[derive(PartialEq)]
pub enum Callee {
    Named(Rc<str>),
    At(u64),
}

pub struct OutsideCall {
    /// It names the call's cells.
    pub number: u32,
    pub callee: Callee,
    pub arguments: Vec<Value>,
    /// For each argument, whether the callee may keep it.
    pub captures: Vec<bool>,
    /// The objects that the world outside knows from then on.
    pub known: Vec<Provenance>,
    pub reach: Vec<Reach>,
    pub terms: Terms,
    pub is_ordered: bool,
    /// How often earlier calls had written to other memory, and to inaccessible memory.
    pub versions: [usize; 2],
    /// The value of its [`Source::Ending`](super::input::Source::Ending) that its terms allow.
    pub ending: u64,
    pub returned: Option<usize>,
    pub convention: u32,
    /// How many bytes the run had printed.
    pub printed: usize,
    /// Only if the run is explained.
    pub text: String,
}

/// Why a call is not the recorded one.
#[derive(PartialEq)]
pub enum Discord {
    /// Another callee, or other arguments.
    Call,
    Memory,
    Output,
    /// With what the later attributes rule out.
    Promise(&'static str),
}

pub fn printed(machine: &Machine) -> usize {
    machine.library.output.stdout.len() + machine.library.output.stderr.len()
}

impl Action {
    pub fn text(&self) -> &str {
        match self {
            Action::Call(call) => &call.text,
            Action::Volatile(_, text) => text,
        }
    }
}

impl Callee {
    pub fn of(machine: &Machine, call: &Call) -> Callee {
        let pointer = || {
            let (function, slot) = machine.program.locate(machine.site())?;
            match machine.value(*function.instructions[slot as usize].operands.last()?) {
                Value::Pointer(pointer) => Some(pointer.address),
                _ => None,
            }
        };
        match call.callee.is_stand_in() {
            true => Callee::At(pointer().unwrap_or_default()),
            false => Callee::Named(call.callee.symbol.name.clone()),
        }
    }
}

impl OutsideCall {
    /// Whether the state of the world outside is the same, as far as the callee can read it.
    pub fn is_current(&self, versions: [usize; 2]) -> bool {
        let effects = self.terms.effects;
        let sees = [effects.other, effects.inaccessible].map(|access| access != Access::NONE);
        (0..2).all(|kind| !sees[kind] || self.versions[kind] == versions[kind])
    }

    /// Holds a call against this one. The given objects that this one reached exist on both sides.
    pub fn compare(
        &self,
        matcher: &mut Matcher,
        callee: &Callee,
        call: &Call,
    ) -> Result<(), Discord> {
        if self.callee != *callee || self.arguments.len() != call.arguments.len() {
            matcher.misses += self.arguments.len() + 1;
            return Err(Discord::Call);
        }
        for (index, (earlier, later)) in self.arguments.iter().zip(call.arguments).enumerate() {
            let is_copied =
                |reach: &Reach| reach.argument == Some(index) && reach.access == Access::NONE;
            let is_copy = copied_size(call, index).is_some() && self.reach.iter().any(is_copied);
            if !is_copy || !matches!(later, Value::Pointer(_)) {
                matcher.value(earlier, later, !self.is_ordered || !self.captures[index]);
            }
        }
        if matcher.misses > 0 {
            return Err(Discord::Call);
        }
        for reach in &self.reach {
            if let (Some(image), Some(start)) = (&reach.image, self.locate(reach, matcher, call)) {
                matcher.image(image, start);
            }
        }
        if matcher.misses > 0 { Err(Discord::Memory) } else { Ok(()) }
    }

    /// Where a matching call has the memory that this one reached.
    pub fn locate(&self, reach: &Reach, matcher: &Matcher, call: &Call) -> Option<Pointer> {
        let Some(index) = reach.argument else { return matcher.counterpart(reach.start) };
        let (Value::Pointer(earlier), Value::Pointer(later)) =
            (&self.arguments[index], &call.arguments[index])
        else {
            return None;
        };
        let provenance = matcher.memory.object_of(*later)?.provenance;
        let address = reach.start.address.wrapping_add(later.address.wrapping_sub(earlier.address));
        Some(Pointer { address, provenance })
    }

    /// Whether the later attributes allow all that the earlier ones did.
    pub fn check_promises(
        &self,
        machine: &mut Machine,
        call: &Call,
        terms: &Terms,
    ) -> Result<(), Discord> {
        let covers = |allowed: Access, wanted: Access| allowed & wanted == wanted;
        let broken = |what| Err(Discord::Promise(what));
        if self.convention != call.site.convention {
            return broken("count on its calling convention");
        }
        if self.is_ordered && self.terms.effects.other.write && self.printed != printed(machine) {
            return Err(Discord::Output);
        }
        for reach in &self.reach {
            let Some(index) = reach.argument else { continue };
            let Value::Pointer(pointer) = call.arguments[index] else { continue };
            let Some(object) = machine.memory.object(pointer.provenance) else { continue };
            let is_own = |site| {
                machine.program.locate(site).is_some_and(|(it, _)| std::ptr::eq(it, call.caller))
            };
            if call.flags.has(Flags::TAIL)
                && reach.access != Access::NONE
                && matches!(object.kind, ObjectKind::Stack(site) if is_own(site))
                && machine.stack().filter(|&site| is_own(site)).count() == 1
            {
                return broken("access the caller's stack, from a `tail` call");
            }
            let wanted =
                reach.access & if object.is_read_only() { Access::WRITE } else { Access::ALL };
            let allowed =
                argument_access(call, index) & machine.memory.grant(pointer.provenance, wanted);
            if !covers(allowed, wanted) {
                return broken(if allowed.write || !wanted.write {
                    "read through its argument"
                } else {
                    "write through its argument"
                });
            }
        }
        let is_kept = |index: usize| self.captures[index] && self.is_ordered;
        if (0..self.captures.len())
            .any(|index| is_kept(index) && !may_capture(machine, call, index))
        {
            return broken("capture its argument");
        }
        let (earlier, later) = (self.terms.effects, terms.effects);
        if !covers(later.other, earlier.other) || !covers(later.inaccessible, earlier.inaccessible)
        {
            return broken("access memory that is not its arguments'");
        }
        match earlier.other.write {
            true if terms.nofree && !self.terms.nofree => broken("free memory"),
            true if terms.nosync && !self.terms.nosync => broken("synchronise with another thread"),
            _ => Ok(()),
        }
    }
}
