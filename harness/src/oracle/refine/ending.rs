//! Whether the later run ended as the earlier one did.

use super::attempt::Ended;
use super::describe::{self, Contrast};
use super::doubt::LABEL_BITS;
use super::draw::is_argument_memory;
use super::input::Owner;
use super::matcher::{Image, Matcher};
use super::mismatch::Mismatch;
use super::pair::Pair;
use super::record::Record;
use super::subject::Subject;
use super::{AFTER, BEFORE, Side};
use crate::interpret::{Limit, Pointer, Provenance, Reason, Reply, Step, Value};

impl Pair<'_> {
    pub fn judge(
        &mut self,
        subject: &Subject,
        record: &Record,
        [before, mut after]: [Ended; 2],
        is_explaining: bool,
    ) -> Option<Mismatch> {
        let (done, printed) = (after.progress.actions, self.compare_output(&after.ending));
        let is_visible = |owner| match owner {
            Owner::Global(index) => {
                self.globals[index as usize].is_visible && !self.globals[index as usize].is_constant
            }
            Owner::Given(number) => {
                !self.scene.borrow().input.objects[number as usize].is_exclusive
            }
        };
        let weakened =
            before.progress.weakened_in(&after.progress, is_visible).map(|access| Contrast {
                before: Some(format!("runs {}", self.explainer(BEFORE).instruction(access.site))),
                after: "has nothing there with so strong an ordering".to_owned(),
            });
        let mut mismatch = match after.progress.mismatch.take() {
            Some(mismatch) => mismatch,
            None if done < record.actions.len() => Mismatch::at(done),
            None if printed.is_some() => Mismatch { contrast: printed, ..Mismatch::at(done) },
            None => match (&before.ending, &after.ending) {
                (Ok(_), Ok(_)) if weakened.is_some() => {
                    Mismatch { contrast: weakened, ..Mismatch::at(done) }
                }
                (Ok(earlier), Ok(later)) => {
                    self.compare_replies(subject, [earlier, later], [&before, &after], done)?
                }
                (Err(earlier), Err(later))
                    if earlier.reason() == later.reason()
                        && before.progress.halted == after.progress.halted =>
                {
                    return None;
                }
                _ => Mismatch::at(done),
            },
        };
        let unlikely =
            "they differ only where a callee throws that promises to return or to change nothing";
        mismatch.doubt = before.progress.doubt.or(after.progress.doubt).or(mismatch.doubt);
        let breaks_nounwind = after.ending.as_ref().is_err_and(
            |stop| matches!(stop.reason(), Reason::Undefined(rule) if rule.contains("`nounwind`")),
        );
        if before.progress.has_unlikely_throw && !breaks_nounwind {
            mismatch.doubt.get_or_insert_with(|| unlikely.to_owned());
        }
        // The Language Reference stores such a vector as one integer, and passes keep its lanes apart.
        if self.machines[AFTER].memory.has_spread_poison.get() {
            mismatch.doubt =
                Some("a poison lane is stored in one byte with other lanes".to_owned());
        }
        if self.lends_null(subject, &before.arguments) {
            mismatch.doubt = Some("the attributes of a null pointer are not checked".to_owned());
        }
        if self.has_seen_label_bits(&mismatch) {
            mismatch.doubt = Some(LABEL_BITS.to_owned());
        }
        match after.ending.as_ref().err().map(|stop| (stop.reason(), &stop.0.detail)) {
            Some((Reason::Undefined(_), _)) if self.machines[BEFORE].memory.has_forbidden_read => {
                mismatch.doubt =
                    Some("the earlier function reads memory that it may not".to_owned());
            }
            Some((Reason::Undefined(_), _)) => mismatch.is_less_defined = true,
            // The global may well be no larger than it is declared.
            Some((Reason::Refused, what)) if what.starts_with("memory beyond") => {}
            Some((Reason::Limit(Limit::Steps), _)) => mismatch.is_runaway = true,
            Some((Reason::Limit(_), _)) => {
                mismatch.doubt = Some("the later function needs too much memory".to_owned())
            }
            Some((Reason::Refused, what)) => {
                mismatch.doubt = Some(format!("the interpreter has no model of {what}"))
            }
            _ => {}
        }
        if is_explaining {
            let ending = |side: Side, ending| {
                describe::ending(self.explainer(side), subject.functions[side], ending)
            };
            let mut contrast = mismatch.contrast.take().unwrap_or_else(|| {
                match mismatch.bytes.is_empty() || mismatch.misses > mismatch.bytes.len() {
                    true => Contrast {
                        before: record.actions.get(done).map(|action| action.text().to_owned()),
                        after: ending(AFTER, &after.ending)
                            + if mismatch.captures { describe::CAPTURED } else { "" },
                    },
                    false => {
                        let [earlier, later] =
                            describe::bytes(self.explainer(AFTER), &mismatch.bytes);
                        let note = if mismatch.captures { describe::CAPTURED } else { "" };
                        Contrast {
                            before: Some(format!("leaves {earlier}")),
                            after: format!("leaves {later}{note}"),
                        }
                    }
                }
            });
            contrast.before.get_or_insert_with(|| ending(BEFORE, &before.ending));
            mismatch.contrast = Some(contrast.after_actions(&record.actions[..done]));
        }
        Some(mismatch)
    }

    /// What the runs printed, unless the later one went wrong first.
    fn compare_output(&self, later: &Step<Reply>) -> Option<Contrast> {
        if later.as_ref().is_err_and(|stop| {
            matches!(stop.reason(), Reason::Undefined(_) | Reason::Limit(_) | Reason::Refused)
        }) {
            return None;
        }
        describe::output(self.machines.each_ref().map(|machine| &machine.library.output))
    }

    /// The result or the exception, and the memory that outlives the call.
    fn compare_replies(
        &mut self,
        subject: &Subject,
        replies: [&Reply; 2],
        [before, after]: [&Ended; 2],
        done: usize,
    ) -> Option<Mismatch> {
        let mut scene = self.scene.borrow_mut();
        let mut lasting: Vec<Provenance> = Vec::new();
        let [earlier, later] = &mut self.machines;
        for number in 0..scene.input.objects.len() as u32 {
            if scene.is_met(number) {
                let origins =
                    [(BEFORE, &mut *earlier), (AFTER, &mut *later)].map(|(side, machine)| {
                        scene.side = side;
                        scene.origin(&mut machine.memory, Owner::Given(number))
                    });
                lasting.extend(
                    (!scene.input.objects[number as usize].is_fresh)
                        .then_some(origins[BEFORE].provenance),
                );
            }
        }
        let (earlier, later) = (&*earlier, &*later);
        for &(index, _) in subject.variables.iter().filter(|(_, outlives)| *outlives) {
            let Some([own, _]) = self.globals[index as usize].variable else { continue };
            let start = self.globals[index as usize].start;
            let is_touched = |side: Side| {
                [earlier, later][side]
                    .memory
                    .object(start[side].provenance)
                    .is_some_and(|it| it.is_touched())
            };
            if is_touched(BEFORE)
                || is_touched(AFTER)
                || self.difference.is_reinitialized(own) && self.globals[index as usize].is_visible
            {
                lasting.push(start[BEFORE].provenance);
            }
        }
        lasting.extend(before.progress.known.iter().map(|it| it.object()));
        let mut matcher = Matcher::new(&mut scene, &later.memory, AFTER, &after.progress.bindings);
        matcher.earlier_memory = Some(&earlier.memory);
        match replies {
            [Reply::Return(own), Reply::Return(twin)] => {
                matcher.value(own, twin, false);
                pointers_in(own, &mut lasting);
            }
            [Reply::Throw(own), Reply::Throw(twin)] => {
                let names = [earlier.thrown(*own), later.thrown(*twin)]
                    .map(|it| it.map(|it| &it.type_name));
                if names[BEFORE] != names[AFTER] || !matcher.pointer(*own, *twin, false) {
                    return Some(Mismatch::at(done));
                }
                lasting.push(own.provenance.object());
            }
            _ => return Some(Mismatch::at(done)),
        }
        let has_thrown = matches!(replies[BEFORE], Reply::Throw(_));
        let sets = &earlier.program.functions[subject.functions[BEFORE]].attributes.parameters;
        let mut seen = Vec::new();
        for (argument, set) in before.arguments.iter().zip(sets) {
            if set.dead_on_return || set.dead_on_unwind && has_thrown || is_argument_memory(set) {
                pointers_in(argument, &mut seen);
            }
        }
        let mut index = 0;
        while let Some(&provenance) = lasting.get(index) {
            index += 1;
            let Some(start) = (!seen.contains(&provenance))
                .then(|| matcher.counterpart(Pointer { address: 0, provenance }))
                .flatten()
            else {
                continue;
            };
            seen.push(provenance);
            let is_live = later.memory.object(start.provenance).is_some_and(|it| it.is_live());
            match (
                earlier.memory.object(provenance).filter(|it| it.is_live()),
                matcher.scene.owner(BEFORE, provenance),
            ) {
                (Some(object), Some(Owner::Global(_))) if object.is_read_only() => {}
                (Some(object), owner) if is_live || !object.is_read_only() || owner.is_some() => {
                    let image = Image::of(matcher.scene, object, object.start(), object.size);
                    lasting.extend(image.pointees().map(Provenance::object));
                    matcher.image(&image, start.plus(object.base));
                }
                (None, Some(Owner::Given(number)))
                    if is_live && !matcher.scene.input.objects[number as usize].is_fresh =>
                {
                    let contrast = Contrast {
                        before: Some(format!("frees object {number}")),
                        after: "does not free it".to_owned(),
                    };
                    return Some(Mismatch { contrast: Some(contrast), ..Mismatch::at(done) });
                }
                _ => {}
            }
        }
        (matcher.misses > 0).then(|| Mismatch::of(&matcher, done))
    }
}

fn pointers_in(value: &Value, found: &mut Vec<Provenance>) {
    match value {
        Value::Pointer(pointer) => found.push(pointer.provenance.object()),
        Value::List(parts) => parts.iter().for_each(|part| pointers_in(part, found)),
        _ => {}
    }
}
