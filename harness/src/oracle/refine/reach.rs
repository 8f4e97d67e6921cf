//! What a callee outside the module may do at one call.
//!
//! It errs towards less. A callee that did what LLVM assumes it cannot would raise a false alarm.

use rustc_hash::FxHashSet;

use super::BEFORE;
use super::input::Owner;
use super::matcher::Image;
use super::scene::Scene;
use crate::interpret::{
    Access, Attributes, Call, Effects, Flags, Machine, ObjectKind, Operation, Pointer, Program,
    Provenance, Site, Value,
};

/// What the attributes of a call, and of each call that it is nested in, allow together.
pub struct Terms {
    pub effects: Effects,
    pub may_unwind: bool,
    pub will_return: bool,
    pub must_progress: bool,
    pub nofree: bool,
    pub nosync: bool,
}

/// An object that the callee can get at.
pub struct Reach {
    pub start: Pointer,
    pub size: u64,
    /// `None` if the callee gets there in another way than through an argument.
    pub argument: Option<usize>,
    pub access: Access,
    pub must_write: bool,
    /// What the callee may read there.
    pub image: Option<Image>,
}

/// The function attributes of each function on a stack, and of the call that it is at.
pub fn enclosing(
    program: &Program,
    stack: impl Iterator<Item = Site>,
) -> impl Iterator<Item = &Attributes> {
    stack.filter_map(|site| program.locate(site)).flat_map(|(function, slot)| {
        let call = match &function.instructions[slot as usize].operation {
            Operation::Call(site) => Some(site),
            _ => None,
        };
        let callee = call.and_then(|site| site.callee).map(|id| &program.functions[id].attributes);
        let sets = [Some(&function.attributes), call.map(|site| &site.attributes), callee];
        sets.into_iter().flatten().map(|attributes| &*attributes.function)
    })
}

impl Terms {
    pub fn of(machine: &Machine, call: &Call) -> Terms {
        let mut terms = Terms {
            effects: call.effects(),
            may_unwind: call.may_unwind(),
            will_return: false,
            must_progress: false,
            nofree: false,
            nosync: false,
        };
        let own = [&*call.callee.attributes.function];
        for set in enclosing(&machine.program, machine.stack()).chain(own) {
            // The arguments of the calls around it are other ones, which their loans look after.
            terms.effects = terms.effects & Effects { argument: Access::ALL, ..set.effects };
            terms.will_return |= set.has("willreturn");
            terms.must_progress |= set.has("mustprogress");
            terms.nofree |= set.nofree;
            terms.nosync |= set.nosync;
        }
        terms
    }

    pub fn changes_the_world(&self) -> bool {
        self.effects.other.write || self.effects.inaccessible.write
    }
}

/// The attributes of an argument, and of its parameter.
pub fn attributes_of<'a>(call: &Call<'a>, index: usize) -> [&'a Attributes; 2] {
    let own = &call.site.attributes.parameters[index];
    [own, call.callee.attributes.parameters.get(index).unwrap_or(own)]
}

pub fn argument_access(call: &Call, index: usize) -> Access {
    let [own, callee] = attributes_of(call, index);
    call.effects().argument & own.access & callee.access
}

/// How many bytes a `byval` argument copies.
pub fn copied_size(call: &Call, index: usize) -> Option<u64> {
    attributes_of(call, index).iter().find_map(|set| set.byval.as_ref()).map(|ty| ty.size)
}

/// Whether the callee may keep a pointer argument, or return it.
pub fn may_capture(machine: &Machine, call: &Call, index: usize) -> bool {
    let Value::Pointer(pointer) = &call.arguments[index] else { return false };
    attributes_of(call, index)
        .iter()
        .all(|set| set.access_after == Access::ALL && set.byval.is_none())
        && machine.memory.lasting_access(pointer.provenance) == Access::ALL
}

/// Finds the objects that a call of the earlier run can reach.
pub struct Survey<'a> {
    machine: &'a mut Machine,
    scene: &'a Scene,
    /// A `tail` call promises to leave the stack alone.
    is_tail: bool,
    found: Vec<Reach>,
    /// The objects that the callee may only write, or has all the access to that it can get.
    closed: FxHashSet<Provenance>,
}

impl Survey<'_> {
    /// `known` are the pointers that the world outside has. It gets those that it can find now.
    pub fn of(
        machine: &mut Machine,
        scene: &Scene,
        call: &Call,
        terms: &Terms,
        known: &mut Vec<Provenance>,
    ) -> Vec<Reach> {
        let is_tail = call.flags.has(Flags::TAIL | Flags::MUSTTAIL);
        let mut survey =
            Survey { machine, scene, is_tail, found: Vec::new(), closed: FxHashSet::default() };
        for (index, argument) in call.arguments.iter().enumerate() {
            if let Value::Pointer(pointer) = *argument {
                survey.argument(call, index, pointer, terms);
            }
        }
        if terms.effects.other != Access::NONE {
            survey.others(terms.effects.other, known);
        }
        // During the call, a copy of an argument can do no more than the argument.
        for (index, argument) in call.arguments.iter().enumerate() {
            if let Value::Pointer(pointer) = argument
                && may_capture(survey.machine, call, index)
            {
                survey.learn(pointer.provenance, known);
            }
        }
        survey.found
    }

    /// What the world outside knows, and what can be found from there.
    fn others(&mut self, wanted: Access, known: &mut Vec<Provenance>) {
        for provenance in self.scene.visible_objects() {
            self.add(provenance, None, wanted);
        }
        let (mut searched, mut visited) = (0, 0);
        while searched < self.found.len() || visited < known.len() {
            if let Some(reach) = self.found.get(searched) {
                reach.image.iter().flat_map(Image::pointees).for_each(|it| self.learn(it, known));
                searched += 1;
            } else {
                self.add(known[visited], None, wanted);
                visited += 1;
            }
        }
    }

    fn learn(&self, provenance: Provenance, known: &mut Vec<Provenance>) {
        let memory = &self.machine.memory;
        if memory.object(provenance).is_some_and(|object| object.is_live())
            && memory.lasting_access(provenance) == Access::ALL
            && !known.iter().any(|other| other.object() == provenance.object())
        {
            known.push(provenance);
        }
    }

    fn argument(&mut self, call: &Call, index: usize, pointer: Pointer, terms: &Terms) {
        let Some(object) = self.machine.memory.object(pointer.provenance) else { return };
        if let Some(size) = copied_size(call, index) {
            let image = Some(Image::of(self.scene, object, pointer, size));
            let (argument, access) = (Some(index), Access::NONE);
            return self.found.push(Reach {
                start: pointer,
                size,
                argument,
                access,
                must_write: false,
                image,
            });
        }
        let must_write = attributes_of(call, index).iter().any(|set| !set.initializes.is_empty());
        let wanted =
            argument_access(call, index) & if must_write { Access::WRITE } else { Access::ALL };
        if let Some(reach) = self.add(pointer.provenance, Some(index), wanted) {
            reach.must_write = must_write;
            if must_write || reach.access | terms.effects.other == reach.access {
                self.closed.insert(pointer.provenance.object());
            }
        }
    }

    fn add(
        &mut self,
        provenance: Provenance,
        argument: Option<usize>,
        wanted: Access,
    ) -> Option<&mut Reach> {
        let memory = &mut self.machine.memory;
        if argument.is_none() && !self.closed.insert(provenance.object())
            || self.is_tail && matches!(memory.object(provenance)?.kind, ObjectKind::Stack(_))
        {
            return None;
        }
        let access = memory.grant(provenance, wanted);
        let object = memory.object(provenance).filter(|object| object.is_live())?;
        // Its contents are all that tells one private constant from another.
        let is_shown = match (object.is_read_only(), self.scene.owner(BEFORE, provenance)) {
            (true, None) => true,
            (true, Some(Owner::Global(_))) => return None,
            _ => access.read,
        };
        if !is_shown && !access.write {
            return None;
        }
        let (start, size) = (object.start(), object.size);
        let image = is_shown.then(|| Image::of(self.scene, object, start, size));
        self.found.push(Reach { start, size, argument, access, must_write: false, image });
        self.found.last_mut()
    }
}
