//! A call of a function that the module does not have: recorded, matched and acted out.

use std::rc::Rc;

use super::describe::{self, Contrast};
use super::input::{Content, HALTS, Numbers, Owner, Place, RETURNS, Source, THROWS};
use super::matcher::{Bindings, Matcher};
use super::mismatch::Mismatch;
use super::outside::Outside;
use super::reach::{Survey, Terms, attributes_of, copied_size, may_capture};
use super::record::{Action, Callee, Discord, OutsideCall, printed};
use super::scene::Scene;
use super::{AFTER, BEFORE};
use crate::interpret::{
    Access, Attributes, Call, Layout, Machine, Origin, Pointer, Reason, Reply, Step, Stop, Value,
};

/// The instructions that a call counts as, besides the memory that it reaches.
const CALL_COST: u64 = 12;
const EXCEPTION_BITS: u32 = 8 * 64;

/// A recorded call that the running one matches, and where that one has each reached object.
pub(super) struct Match {
    recorded: Rc<OutsideCall>,
    starts: Vec<Option<Pointer>>,
    bindings: Bindings,
}

pub(super) type Refusal = (Discord, Box<Mismatch>);

impl Outside<'_> {
    pub fn answer(&mut self, machine: &mut Machine, call: &Call) -> Step<Reply> {
        for (index, argument) in call.arguments.iter().enumerate() {
            if let Some(size) = copied_size(call, index) {
                let pointer = machine.dereference(argument, call.argument_type(index), 1)?;
                machine.check_dereferenceable(pointer, call.argument_type(index), size)?;
            }
        }
        let (terms, callee) = (Terms::of(machine, call), Callee::of(machine, call));
        let found = match self.side {
            BEFORE => self.find_or_record(machine, call, callee, terms),
            _ => match self.find_recorded(machine, call, &callee, &terms)? {
                Some(found) => found,
                None => return Ok(Reply::Return(Value::zero(call.result_type()))),
            },
        };
        let images = found.recorded.reach.iter().filter_map(|reach| reach.image.as_ref());
        let size = images.map(|image| 8 + image.bytes.len()).sum::<usize>()
            + self.scene.borrow().moment(self.side) / 8;
        machine.spend(
            CALL_COST + (size + self.record.queries.len() + machine.stack().count()) as u64,
        )?;
        self.act(machine, call, found)
    }

    pub(super) fn compare(
        &self,
        machine: &mut Machine,
        recorded: &Rc<OutsideCall>,
        callee: &Callee,
        call: &Call,
    ) -> Result<Match, Refusal> {
        let mut scene = self.scene.borrow_mut();
        for reach in &recorded.reach {
            if let Some(owner) = scene.owner(BEFORE, reach.start.provenance) {
                scene.origin(&mut machine.memory, owner);
            }
        }
        let mut matcher =
            Matcher::new(&mut scene, &machine.memory, self.side, &self.progress.bindings);
        if let Err(discord) = recorded.compare(&mut matcher, callee, call) {
            return Err((discord, Mismatch::of(&matcher, self.progress.actions).into()));
        }
        let starts =
            recorded.reach.iter().map(|reach| recorded.locate(reach, &matcher, call)).collect();
        Ok(Match { recorded: recorded.clone(), starts, bindings: matcher.bindings })
    }

    /// A call that reads nothing that it may write, and repeats the one before it, adds nothing to that one.
    fn find_repeated(&self, machine: &mut Machine, callee: &Callee, call: &Call) -> Option<Match> {
        let Action::Call(last) = &self.record.actions[self.progress.actions.checked_sub(1)?] else {
            return None;
        };
        let effects = last.terms.effects;
        if effects.argument | effects.other == Access::ALL || effects.inaccessible == Access::ALL {
            return None;
        }
        self.compare(machine, last, callee, call).ok()
    }

    fn find_or_record(
        &mut self,
        machine: &mut Machine,
        call: &Call,
        callee: Callee,
        terms: Terms,
    ) -> Match {
        let is_ordered = terms.changes_the_world();
        let earlier = match is_ordered {
            true => self.find_repeated(machine, &callee, call),
            false => self.find_query(machine, &callee, call).ok(),
        };
        if let Some(found) = earlier {
            if found.recorded.check_promises(machine, call, &terms).is_err() {
                self.progress.doubt = Some("a call is repeated on other terms".to_owned());
            }
            return found;
        }
        let (mut scene, number) = (self.scene.borrow_mut(), self.record.call_count);
        self.record.call_count += 1;
        if self.is_explaining {
            let name = if call.callee.is_stand_in() {
                "a pointer".to_owned()
            } else {
                format!("@{}", call.name())
            };
            self.record.callees.push(name);
        }
        let mut known = self.progress.known.clone();
        known.retain(|&it| machine.memory.object(it).is_some_and(|object| object.is_live()));
        let reach = Survey::of(machine, &scene, call, &terms, &mut known);
        let may_halt = !terms.will_return && (is_ordered || !terms.must_progress);
        if may_halt {
            self.record.last_haltable = Some(number);
        }
        let indices = 0..call.arguments.len();
        let recorded = Rc::new(OutsideCall {
            ending: self.ending(&mut scene, number, call, &terms, may_halt),
            arguments: call.arguments.to_vec(),
            captures: indices.clone().map(|index| may_capture(machine, call, index)).collect(),
            returned: indices
                .into_iter()
                .find(|&at| attributes_of(call, at).iter().any(|set| set.returned)),
            versions: self.progress.versions,
            printed: printed(machine),
            convention: call.site.convention,
            text: if self.is_explaining {
                describe::call(self.explainer(machine), call)
            } else {
                String::new()
            },
            number,
            callee,
            known,
            reach,
            terms,
            is_ordered,
        });
        let mut matcher =
            Matcher::new(&mut scene, &machine.memory, BEFORE, &self.progress.bindings);
        recorded.known.iter().for_each(|&provenance| matcher.bind_to_itself(provenance));
        let starts = recorded.reach.iter().map(|reach| Some(reach.start)).collect();
        let found = Match { recorded: recorded.clone(), starts, bindings: matcher.bindings };
        if is_ordered {
            self.progress.known.clone_from(&recorded.known);
            self.record.actions.push(Action::Call(recorded));
            self.advance(&found);
        } else {
            self.record.queries.push(recorded);
        }
        found
    }

    fn ending(
        &self,
        scene: &mut Scene,
        number: u32,
        call: &Call,
        terms: &Terms,
        may_halt: bool,
    ) -> u64 {
        let types = self.knowledge.exception_types.len();
        let wanted = scene.decision(Source::Ending(number), |scene| {
            let odds = 4 + 2 * number as usize;
            match scene.random.below(if scene.input.style.has_failures { odds } else { 1 }) {
                1 => HALTS,
                2 | 3 => THROWS + scene.random.below(types) as u64,
                _ => RETURNS,
            }
        });
        let may_return =
            !call.site.attributes.function.noreturn && !call.callee.attributes.function.noreturn;
        match wanted {
            THROWS.. if terms.may_unwind => wanted,
            _ if may_halt && (wanted == HALTS || !may_return) => HALTS,
            _ if terms.may_unwind && !may_return => THROWS,
            _ => RETURNS,
        }
    }

    /// `None` for a call that the later run may make on its own account.
    fn find_recorded(
        &mut self,
        machine: &mut Machine,
        call: &Call,
        callee: &Callee,
        terms: &Terms,
    ) -> Step<Option<Match>> {
        let mut nearest = None;
        let mut found = None;
        // One callee may be a query at one call, and ordered at another.
        let is_query = !terms.changes_the_world() && self.find_query(machine, callee, call).is_ok();
        if let Some(Action::Call(next)) =
            self.record.actions.get(self.progress.actions).filter(|_| !is_query)
        {
            match self.compare(machine, next, callee, call) {
                Ok(next) => found = Some(next),
                Err(refusal) => nearest = Some((next.clone(), refusal)),
            }
        }
        let is_next = found.is_some();
        let found = match found
            .or_else(|| self.find_repeated(machine, callee, call).filter(|_| !is_query))
        {
            Some(found) => Ok(found),
            None => self.find_query(machine, callee, call),
        };
        let nearest = match found {
            Ok(found) => match found.recorded.check_promises(machine, call, terms) {
                Ok(()) => {
                    let is_ambiguous = match is_next {
                        true => self.find_repeated(machine, callee, call).is_some(),
                        false => {
                            !found.recorded.is_ordered
                                && self.matches_another_query(machine, &found.recorded, call)
                        }
                    };
                    if is_ambiguous {
                        self.progress.doubt =
                            Some("a call may stand for several earlier ones".to_owned());
                    }
                    if is_next {
                        self.advance(&found);
                    }
                    return Ok(Some(found));
                }
                Err(discord) => {
                    Some((found.recorded, (discord, Mismatch::at(self.progress.actions).into())))
                }
            },
            Err(_)
                if call.callee.attributes.function.has("speculatable")
                    && !terms.changes_the_world() =>
            {
                return Ok(None);
            }
            Err(query) => query.or(nearest),
        };
        if self.may_pass_others(callee, terms) {
            self.progress.doubt = Some(
                "calls changed places that may or may not share inaccessible memory".to_owned(),
            );
        }
        let Some((recorded, (discord, mismatch))) = nearest else {
            let text = || describe::new_call(self.explainer(machine), call, self.knowledge.before);
            let contrast =
                self.is_explaining.then(|| Contrast { before: self.expected(), after: text() });
            return Err(self.diverge(Mismatch::at(self.progress.actions), contrast));
        };
        let contrast = self.is_explaining.then(|| {
            describe::discord(
                self.explainer(machine),
                &recorded,
                call,
                &discord,
                &mismatch,
                self.knowledge.before,
            )
        });
        Err(self.diverge(*mismatch, contrast))
    }

    /// Whether the call is early, and it or the one that is due has only inaccessible memory.
    fn may_pass_others(&self, callee: &Callee, terms: &Terms) -> bool {
        let is_apart = |terms: &Terms| {
            terms.will_return && terms.effects.other | terms.effects.argument == Access::NONE
        };
        let [Action::Call(due), rest @ ..] = &self.record.actions[self.progress.actions..] else {
            return false;
        };
        (is_apart(terms) || is_apart(&due.terms))
            && due.callee != *callee
            && rest
                .iter()
                .any(|action| matches!(action, Action::Call(later) if later.callee == *callee))
    }

    /// Counts an ordered call as done.
    fn advance(&mut self, Match { recorded, bindings, .. }: &Match) {
        let progress = &mut self.progress;
        progress.actions += 1;
        progress.versions[0] += usize::from(recorded.terms.effects.other.write);
        progress.versions[1] += usize::from(recorded.terms.effects.inaccessible.write);
        let known = recorded.known.iter().map(|provenance| provenance.object());
        progress
            .bindings
            .extend(known.filter_map(|object| Some((object, *bindings.get(&object)?))));
    }

    /// Does what the input says that the callee does.
    fn act(
        &mut self,
        machine: &mut Machine,
        call: &Call,
        Match { recorded, starts, .. }: Match,
    ) -> Step<Reply> {
        let (mut scene, number) = (self.scene.borrow_mut(), recorded.number);
        if recorded.ending == HALTS {
            self.progress.halted = Some(number);
            return Err(Stop::new(Reason::Halted));
        }
        for ((reach, start), nth) in recorded.reach.iter().zip(starts).zip(0u32..) {
            // The earlier run has counted all that the callee may write as written, and so may read it.
            if let Some(start) = start.filter(|_| reach.access.write && self.side == AFTER) {
                machine.memory.count_as_written(start.provenance);
            }
            if !reach.access.write
                || scene.writes(number) >> (nth % 32) & 1 == 0 && !reach.must_write
            {
                continue;
            }
            match start.and_then(|start| Some((start, machine.memory.object(start.provenance)?))) {
                Some((start, object)) if object.is_live() && !object.is_read_only() => {
                    let (first, end) = (start.address.max(object.base), object.base + object.size);
                    let size =
                        start.address.saturating_add(reach.size).min(end).saturating_sub(first);
                    let (source, part) =
                        (Source::Written(number, nth), Pointer { address: first, ..start });
                    if reach.argument.is_none() && self.side == AFTER {
                        machine.memory.grant(start.provenance, Access::WRITE);
                    }
                    scene.unset(&mut machine.memory, part, size, source, start.address);
                }
                _ => {
                    self.progress.doubt =
                        Some("a callee writes to an object that only one side has".to_owned())
                }
            }
        }
        if let Some(nth) = recorded.ending.checked_sub(THROWS) {
            self.progress.has_unlikely_throw |= !self.knowledge.handles_exceptions
                && (recorded.terms.will_return || !recorded.is_ordered);
            let types = self.knowledge.exception_types;
            let ty = Layout::int(EXCEPTION_BITS);
            let handle = machine.new_exception(
                &types[nth as usize % types.len()],
                &ty,
                &Value::zero(&ty),
            )?;
            scene.unset(
                &mut machine.memory,
                handle,
                ty.size,
                Source::Written(number, u32::MAX),
                handle.address,
            );
            return Ok(Reply::Throw(handle));
        }
        if let Some(index) =
            recorded.returned.filter(|&at| call.argument_type(at) == call.result_type())
        {
            return Ok(Reply::Return(call.arguments[index].clone()));
        }
        // A pass may refine the argument, and then merge the call with any other.
        if !recorded.is_ordered
            && recorded.arguments.iter().any(|it| it.ill_defined_part().is_some())
            && self.side == BEFORE
        {
            return Ok(Reply::Return(Value::poison(call.result_type(), Origin::INPUT)));
        }
        let promises = [&*call.site.attributes.result, &*call.callee.attributes.result];
        if !call.result_type().is_pointer() {
            return Ok(Reply::Return(scene.value(
                &mut machine.memory,
                Source::Reply(number),
                call.result_type(),
                &promises,
            )));
        }
        if !recorded.is_ordered && promises.iter().any(|set| set.noalias) && self.side == BEFORE {
            self.progress.doubt = Some(
                "a callee allocates, though its attributes say that it changes nothing".to_owned(),
            );
        }
        Ok(Reply::Return(match scene.pointer_reply(&recorded, call, &promises) {
            Content::Argument(index) => call.arguments[index].clone(),
            content => scene.realise(&mut machine.memory, content, call.result_type()),
        }))
    }
}

impl Scene {
    fn writes(&mut self, number: u32) -> u64 {
        self.decision(Source::Writes(number), |scene| match scene.random.below(4) {
            _ if scene.input.style.numbers == Numbers::Zero => 0,
            0 => 0,
            1 => scene.random.next(),
            _ => u64::MAX,
        })
    }

    fn pointer_reply(
        &mut self,
        recorded: &OutsideCall,
        call: &Call,
        promises: &[&Attributes],
    ) -> Content {
        let (place, ty) = (Place::of(Source::Reply(recorded.number)), call.result_type());
        let is_allocation = promises.iter().any(|set| set.noalias);
        let may_return = |index: usize| {
            !is_allocation
                && recorded.captures.get(index) == Some(&true)
                && call.argument_type(index) == ty
        };
        // A changed input may lead to another call than the one that the cell was drawn for.
        let fits = self.input.cells.get(&place).is_none_or(|cell| match cell.content {
            Content::Argument(index) => may_return(index),
            Content::Into(Owner::Given(number), _) => {
                self.input.objects[number as usize].is_fresh == is_allocation
            }
            Content::Into(Owner::Global(_), _) => !is_allocation,
            _ => true,
        });
        if !fits && self.side == BEFORE {
            self.input.cells.remove(&place);
        }
        self.cell(place, ty, |scene| {
            let index = scene.random.below(2 * recorded.captures.len() + 1);
            match scene.input.style.has_odd_pointers && may_return(index) {
                true => Content::Argument(index),
                false => scene.draw(place.source, ty, promises),
            }
        })
    }
}
