use std::ffi::OsStr;
use std::hash::{Hash, Hasher};
use std::io::{self, Read, Write};
use std::os::unix::ffi::OsStrExt;
use std::path::Path;
use std::str::FromStr;
use std::sync::Arc;
use std::{fmt, fs};

use borsh::{BorshDeserialize, BorshSerialize};

use super::effect::Outline;
use super::parents::MAX_PARENT_BYTES;
use crate::error::Blame;
use crate::llvm::{Mod, Source, TargetOverride};
use crate::{Error, IrWorld, Result};

/// A module that verifies, held as LLVM's text. It belongs to no world, and prints as that text.
///
/// ```
/// # use ir_harness::prelude::*;
/// # let world = &IrWorld::new();
/// let program: Program = "define i8 @f(i8 %x) { %y = add i8 %x, 1  ret i8 %y }".parse()?;
/// program.build(world)?;
/// assert_eq!(world.interpret("f").call((1i8,))?.result::<i8>()?, 2);
/// # Ok::<(), Error>(())
/// ```
#[derive(Clone)]
pub struct Program {
    text: Arc<str>,
    file: Option<Arc<Path>>,
    /// Of one that this process has printed, and that is small enough to be a parent.
    outline: Option<Outline>,
}

impl Program {
    /// Reads a file of text IR or bitcode.
    #[track_caller]
    pub fn load(path: impl AsRef<Path>) -> Result<Program> {
        let world = IrWorld::new();
        world.load(&path)?;
        Ok(Program::of_module(world.ir()).with_file(Some(path.as_ref().into())))
    }

    /// Like [`load`](Program::load), but text is kept as it is written, and an error in it shows only
    /// in [`build`](Program::build) or [`reduce`](Program::reduce). That spares a large module one
    /// parse and one print, which are a third of the time that it takes to reduce it.
    #[track_caller]
    pub fn load_unchecked(path: impl AsRef<Path>) -> Result<Program> {
        let path = path.as_ref();
        // A pipe can be read only once, and may hold bitcode.
        match path.is_file().then(|| fs::read_to_string(path)) {
            Some(Ok(text)) => {
                Ok(Program { text: text.into(), file: Some(path.into()), outline: None })
            }
            _ => Program::load(path),
        }
    }

    /// As LLVM prints it, if it verifies.
    pub(crate) fn checked(&self) -> Result<Program> {
        let (world, name) = (IrWorld::new(), self.file().map(Path::to_string_lossy));
        let source = self.source();
        world.read(Source { name: name.as_deref().unwrap_or(source.name), ..source })?;
        Ok(Program::of_module(world.ir()).with_file(self.file.clone()))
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

    /// The file that it was read from, or that it is a mutant or a reduction of.
    pub fn file(&self) -> Option<&Path> {
        self.file.as_deref()
    }

    /// Takes the name off a module that verifies, so that the text does not depend on a path.
    pub(crate) fn of_module(module: Mod) -> Program {
        module.remove_own_name();
        let text: Arc<str> = module.to_string().trim_start().into();
        let outline = (text.len() <= MAX_PARENT_BYTES).then(|| Outline::of(module));
        Program { text, file: None, outline }
    }

    pub(super) fn outline(&self) -> Option<&Outline> {
        self.outline.as_ref()
    }

    pub(super) fn with_file(self, file: Option<Arc<Path>>) -> Program {
        Program { file, ..self }
    }

    /// For text that was cut from its own, and is yet to be parsed.
    pub(super) fn with_unchecked_text(&self, text: String) -> Program {
        Program { text: text.into(), file: self.file.clone(), outline: None }
    }

    /// The module as `edit` leaves it, unless that gives up or it no longer verifies.
    pub(super) fn edited(&self, edit: impl FnOnce(Mod) -> Option<()>) -> Option<Program> {
        self.respelt(&self.text, edit)
    }

    /// Likewise, from other text, which may not parse.
    pub(super) fn respelt(
        &self,
        text: &str,
        edit: impl FnOnce(Mod) -> Option<()>,
    ) -> Option<Program> {
        Some(Program::made(text, |world| edit(world.ir()))?.with_file(self.file.clone()))
    }

    /// Likewise, a program that comes from no other.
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

/// By the text alone.
impl PartialEq for Program {
    fn eq(&self, other: &Program) -> bool {
        self.text == other.text
    }
}

impl Eq for Program {}

impl Hash for Program {
    fn hash<H: Hasher>(&self, hasher: &mut H) {
        self.text.hash(hasher);
    }
}

impl BorshSerialize for Program {
    fn serialize<W: Write>(&self, writer: &mut W) -> io::Result<()> {
        (self.text(), self.file().map(|file| file.as_os_str().as_bytes())).serialize(writer)
    }
}

impl BorshDeserialize for Program {
    fn deserialize_reader<R: Read>(reader: &mut R) -> io::Result<Program> {
        let (text, file): (String, Option<Vec<u8>>) = BorshDeserialize::deserialize_reader(reader)?;
        Ok(Program {
            text: text.into(),
            file: file.map(|it| Path::new(OsStr::from_bytes(&it)).into()),
            outline: None,
        })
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
