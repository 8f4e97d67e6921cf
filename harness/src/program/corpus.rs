//! A user's own files, and mutants of them.

use std::fmt;
use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock};

use proptest::arbitrary::any;
use proptest::strategy::{NewTree, Strategy, ValueTree};
use proptest::test_runner::TestRunner;

use super::reduce::keep_only;
use super::{Program, Reduction};
use crate::llvm::Func;
use crate::shape::Random;
use crate::{Error, IrWorld, Result, files};

/// A proptest strategy of the [`Program`]s in a folder, and of mutants of them.
#[derive(Clone)]
#[must_use = "a strategy does nothing until a test uses it"]
pub struct Corpus {
    path: PathBuf,
    /// Or why there are none.
    files: Result<Arc<[File]>, String>,
}

/// Each is read when it is first needed, as a short run needs few.
struct File {
    path: PathBuf,
    content: OnceLock<Result<Content, String>>,
}

struct Content {
    whole: Program,
    parts: Part,
}

/// Some of a file's functions, with all that they use. A mutant is of one function, so that it
/// does not cost as much as its file. Halving gets there without reading the file for each.
struct Part {
    program: Program,
    functions: Vec<String>,
    halves: [OnceLock<Box<Part>>; 2],
}

/// The `.ll` and `.bc` files under a folder, or one such file, and mutants of their functions.
///
/// A file that does not parse or verify is left out, with a warning. It is an error if all are.
///
/// ```
/// # use ir_harness::prelude::*;
/// # let folder = tempfile::tempdir()?;
/// # let tests = folder.path();
/// std::fs::write(tests.join("sum.ll"), "define i8 @f(i8 %x) { %y = add i8 %x, 0  ret i8 %y }")?;
/// Fuzz::new(corpus(tests)).cases(4).run(|world, program| {
///     program.build(world)?;
///     world.check_pass("instsimplify").map(drop)
/// })?;
/// # Ok::<(), Error>(())
/// ```
pub fn corpus(path: impl AsRef<Path>) -> Corpus {
    let path = path.as_ref().to_owned();
    let files =
        files::ir_files_under(&path).map(|paths| paths.into_iter().map(File::unread).collect());
    Corpus { files: files.map_err(|error| error.to_string()), path }
}

impl Corpus {
    /// Keeps the files whose paths are wanted. It is an error if none is.
    pub fn only(self, is_wanted: impl Fn(&Path) -> bool) -> Corpus {
        let files = self.files.and_then(|files| {
            let wanted = files.iter().map(|file| &file.path).filter(|path| is_wanted(path));
            let wanted: Arc<[File]> = wanted.cloned().map(File::unread).collect();
            match wanted.is_empty() {
                true => Err(format!("no file of the corpus {} is wanted", self.path.display())),
                false => Ok(wanted),
            }
        });
        Corpus { files, path: self.path }
    }

    /// The program that a seed stands for: now and then a whole file, and otherwise a mutant.
    pub fn sample(&self, seed: u64) -> Result<Program> {
        let mut random = Random(seed);
        if random.one_in(16) { self.file(random.next()) } else { self.mutant(random) }
    }

    pub(super) fn file_count(&self) -> u64 {
        self.files.as_ref().map_or(0, |files| files.len() as u64)
    }

    pub(super) fn identity(&self) -> String {
        self.files
            .iter()
            .flat_map(|files| files.iter())
            .map(|file| files::stamp(&file.path))
            .collect()
    }

    pub(super) fn file(&self, number: u64) -> Result<Program> {
        Ok(self.content_from(number)?.whole.clone())
    }

    pub(super) fn mutant(&self, mut random: Random) -> Result<Program> {
        let parent = self.content_from(random.next())?.parts.some_function(&mut random);
        Ok(parent.mutant_near(&[], self.donor(&mut random), random))
    }

    /// Now and then, a function to copy code from.
    pub(crate) fn donor(&self, random: &mut Random) -> Option<&Program> {
        let file = random.one_in(6).then(|| random.next())?;
        Some(self.content_from(file).ok()?.parts.some_function(random))
    }

    /// The file with that number, or the next that has a function to mutate.
    fn content_from(&self, number: u64) -> Result<&Content> {
        let files = self.files.as_ref().map_err(Error::new)?;
        let (earlier, later) = files.split_at((number % files.len() as u64) as usize);
        let usable = later.iter().chain(earlier).find_map(|file| file.content().as_ref().ok());
        usable.ok_or_else(|| {
            let reason = files[0].content().as_ref().err().expect("none is usable");
            Error::new(format!(
                "no file of the corpus {} can be used: {reason}",
                self.path.display()
            ))
        })
    }
}

impl File {
    fn unread(path: PathBuf) -> File {
        File { path, content: OnceLock::new() }
    }

    fn content(&self) -> &Result<Content, String> {
        self.content.get_or_init(|| {
            let content = Content::read(&self.path).map_err(|error| error.to_string());
            if let Err(reason) = &content {
                let reason = reason.lines().next().unwrap_or_default();
                eprintln!("warning: {} is left out of the corpus: {reason}", self.path.display());
            }
            content
        })
    }
}

impl Content {
    fn read(path: &Path) -> Result<Content> {
        let world = IrWorld::new();
        world.load(path)?;
        let module = world.ir();
        let current = || Program::of_module(module).with_file(Some(path.into()));
        let whole = current();
        // An internal function comes with its callers, which are all that can reach it.
        let is_root = |it: &Func| {
            !it.is_declaration() && (!it.has_local_linkage() || it.users().next().is_none())
        };
        let mut roots: Vec<Func> = module.functions().filter(is_root).collect();
        if roots.is_empty() {
            roots.extend(module.functions().filter(|function| !function.is_declaration()));
        }
        if roots.is_empty() {
            bail!("it defines no function");
        }
        let unnamed: Vec<&Func> = roots.iter().filter(|root| root.name().is_empty()).collect();
        world.editing(|| unnamed.iter().for_each(|root| root.set_name("unnamed")));
        let program = if unnamed.is_empty() { whole.clone() } else { current() };
        let functions = roots.iter().map(|root| root.name()).collect();
        Ok(Content { whole, parts: Part { program, functions, halves: Default::default() } })
    }
}

impl Part {
    fn some_function(&self, random: &mut Random) -> &Program {
        self.function(random.below(self.functions.len()))
    }

    fn function(&self, index: usize) -> &Program {
        let (first, second) = self.functions.split_at(self.functions.len() / 2);
        let (side, functions, index) = match index.checked_sub(first.len()) {
            _ if first.is_empty() => return &self.program,
            None => (0, first, index),
            Some(index) => (1, second, index),
        };
        let half = self.halves[side].get_or_init(|| {
            let program = self.program.edited(|module| {
                keep_only(module, functions);
                Some(())
            });
            let program = program.unwrap_or_else(|| self.program.clone());
            Box::new(Part { program, functions: functions.to_vec(), halves: Default::default() })
        });
        half.function(index)
    }
}

impl fmt::Debug for Corpus {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        write!(formatter, "corpus({:?})", self.path)
    }
}

impl Strategy for Corpus {
    type Tree = Reduction;
    type Value = Program;

    fn new_tree(&self, runner: &mut TestRunner) -> NewTree<Corpus> {
        let program = self.sample(any::<u64>().new_tree(runner)?.current());
        Ok(Reduction::new(program.map_err(|error| error.to_string())?))
    }
}
