use std::fmt;
use std::path::Path;
use std::str::FromStr;
use std::sync::Arc;

use crate::error::Blame;
use crate::llvm::{Mod, Source, TargetOverride};
use crate::{Error, IrWorld, Result};

/// A module that verifies, held as LLVM's text. It belongs to no world, and prints as that text.
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Program {
    text: Arc<str>,
}

impl Program {
    /// Reads a file of text IR or bitcode.
    #[track_caller]
    pub fn load(path: impl AsRef<Path>) -> Result<Program> {
        let world = IrWorld::new();
        world.load(path)?;
        Ok(Program::of_module(world.ir()))
    }

    /// Makes the program the world's module, or adds it to the one that is there.
    #[track_caller]
    pub fn build(&self, world: &IrWorld) -> Result {
        world.read(self.source()).at_caller()
    }

    /// LLVM's text.
    pub fn text(&self) -> &str {
        &self.text
    }

    /// Takes the name off a module that verifies, so that the text does not depend on a path.
    pub(crate) fn of_module(module: Mod) -> Program {
        module.remove_own_name();
        Program { text: module.to_string().trim_start().into() }
    }

    /// Of what `text` gave in another process.
    pub(super) fn of_own_text(text: &str) -> Program {
        Program { text: text.into() }
    }

    /// The module as `edit` leaves it, unless that gives up or it no longer verifies.
    pub(super) fn edited(&self, edit: impl FnOnce(Mod) -> Option<()>) -> Option<Program> {
        Program::made(&self.text, |world| edit(world.ir()))
    }

    /// Likewise, from text that may not parse.
    pub(super) fn made(text: &str, make: impl FnOnce(&IrWorld) -> Option<()>) -> Option<Program> {
        let world = IrWorld::new();
        world.editing(|| {
            let source = Source { name: "", bytes: text.as_bytes() };
            source.parse_into(world.ir(), &TargetOverride::default()).ok()?;
            make(&world)
        })?;
        world.ir().verify().is_none().then(|| Program::of_module(world.ir()))
    }

    pub(super) fn source(&self) -> Source<'_> {
        Source { name: "<program>", bytes: self.text.as_bytes() }
    }
}

impl FromStr for Program {
    type Err = Error;

    fn from_str(text: &str) -> Result<Program> {
        let world = IrWorld::new();
        world.parse(text)?;
        Ok(Program::of_module(world.ir()))
    }
}

impl fmt::Display for Program {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str(&self.text)
    }
}

/// Rust code that makes the program again.
impl fmt::Debug for Program {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        let mut fence = String::from("#");
        while self.text.contains(&format!("\"{fence}")) {
            fence.push('#');
        }
        write!(formatter, "r{fence}\"\n{self}\"{fence}.parse::<Program>()?")
    }
}
