//! What the passes of one line have done to a module.

use std::collections::HashMap;
use std::time::Instant;

use super::module::{Entity, Kind, Module};
use crate::lit::opt::Opt;
use crate::lit::script::Script;
use crate::lit::watch::CheckedOutput;
use crate::llvm::Source;
use crate::process::Server;
use crate::{Error, IrWorld, Result};

pub struct Change<'a> {
    pub before: Module<'a>,
    pub after: Module<'a>,
}

/// What a line would print if it ran no pass.
pub fn unchanged_text(
    output: &CheckedOutput,
    script: &Script,
    deadline: Instant,
) -> Result<String> {
    let call = output.first_opt.as_ref().and_then(|run| run.call.as_ref().ok());
    // In a process of its own, as the worker's forks must not inherit a target machine.
    let mut printer = Server::start(|()| {
        let (opt, bytes) = call.map_or((Opt::default(), &script.bytes), |it| (it.0.opt(), &it.1));
        let world = IrWorld::new();
        opt.read(&world, Source { name: &script.path, bytes }).map(|()| world.to_string())
    })?;
    let text = printer.ask(&(), Some(deadline)).map_err(|death| death.to_error()).flatten();
    text.map_err(|error| {
        let reason = error.to_string().lines().next().unwrap_or_default().to_owned();
        Error::new(format!("what its passes change is unknown, as their input is: {reason}"))
    })
}

impl<'a> Change<'a> {
    pub fn is_empty(&self) -> bool {
        let [before, after] =
            [&self.before, &self.after].map(|it| it.entities.iter().flat_map(Entity::code));
        before.eq(after)
    }

    /// The entities of the output, and each that is gone after the one that it used to follow.
    pub fn merged(&self) -> Vec<&Entity<'a>> {
        let (mut gone, mut survivor) = (HashMap::<&str, Vec<&Entity>>::new(), "");
        for entity in &self.before.entities {
            match self.is_gone(entity) {
                true => gone.entry(survivor).or_default().push(entity),
                false => survivor = entity.name,
            }
        }
        let mut merged = gone.remove("").unwrap_or_default();
        for entity in &self.after.entities {
            merged.push(entity);
            merged.extend(gone.remove(entity.name).unwrap_or_default());
        }
        merged
    }

    pub fn is_gone(&self, entity: &Entity) -> bool {
        self.after.get(entity.name).is_none_or(|it| it.kind != entity.kind)
    }

    /// Whether the passes have added, removed or altered something that has no body. An intrinsic
    /// or a type comes and goes with its uses, whose checks speak for it.
    pub fn touches(&self, entity: &Entity<'a>) -> bool {
        let meaning = |it: &Module<'a>| it.get(entity.name).map(|own| it.meaning(own.line));
        match [&self.before, &self.after].map(meaning) {
            [None, _] if entity.kind == Kind::Declaration => !entity.name.starts_with("@llvm."),
            [_, None] => !entity.name.starts_with('%'),
            [before, after] => before != after,
        }
    }
}
