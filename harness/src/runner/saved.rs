//! Failing cases on disk. This is a stored format: `docs/fuzzing.md` specifies it.

use std::io::ErrorKind;
use std::path::{Path, PathBuf};
use std::rc::Rc;
use std::{fmt, fs};

use crate::case::{Case, as_program, restore};
use crate::program::{Program, Recipe};
use crate::{Error, Result, files, fnv};

const HEADER: &str =
    "# Failing cases that ir-harness runs first. Keep this file under version control.\n";
const VERSION: &str = "format 1";

/// Where one set of arguments comes from.
#[derive(Clone)]
pub(super) struct Origin {
    /// Gives the arguments that are not stored.
    pub seed: u64,
    /// By parameter. What is stored whole outlives changes to its generator.
    pub stored: Vec<(String, Rc<dyn Case>)>,
    /// For the first program, if that is not stored.
    pub recipe: Recipe,
}

impl Origin {
    pub fn seed(seed: u64) -> Origin {
        Origin { seed, stored: Vec::new(), recipe: Recipe::Fresh }
    }
}

pub(super) struct SavedCases {
    file: PathBuf,
}

impl SavedCases {
    pub fn at(file: PathBuf) -> SavedCases {
        SavedCases { file }
    }

    pub fn read(&self) -> Result<Vec<Origin>> {
        self.parse(&self.text()?)
    }

    /// Beside the file of cases, and named after that and the program.
    pub fn file_of(&self, program: &Program) -> PathBuf {
        self.file.with_extension(format!("{:08x}.ll", fnv::extend(fnv::EMPTY, program.text())))
    }

    /// `program_file` is the text to write for the first program. Other runs may be adding too.
    pub fn add(&self, case: &Origin, mut program_file: Option<&str>) -> Result {
        let _turn = files::lock(&self.file)?;
        let (mut text, lines) = (self.text()?, self.lines(case));
        if self.parse(&text)?.iter().any(|known| self.lines(known) == lines) {
            return Ok(());
        }
        for program in case.stored.iter().filter_map(|(_, value)| as_program(&**value)) {
            files::write_file(
                self.file_of(program),
                program_file.take().unwrap_or(program.text()),
            )?;
        }
        if text.trim().is_empty() {
            text = format!("{HEADER}{VERSION}\n");
        }
        Ok(files::write_file(&self.file, format!("{text}\n{lines}"))?)
    }

    /// Deletes the case that has this program, and the program's file.
    pub fn remove(&self, program: &Program) -> Result {
        const START_OF_CASE: &str = "\nseed ";
        let _turn = files::lock(&self.file)?;
        let (text, file) = (self.text()?, self.file_of(program));
        let name = file.file_name().unwrap_or_default().to_string_lossy();
        let kept = text.split(START_OF_CASE).filter(|case| !case.contains(&*name));
        files::write_file(&self.file, Vec::from_iter(kept).join(START_OF_CASE))?;
        Ok(fs::remove_file(&file)?)
    }

    fn lines(&self, case: &Origin) -> String {
        let line = |(name, value): &(String, Rc<dyn Case>)| {
            let file = as_program(&**value).map(|program| self.file_of(program));
            let file = file
                .as_deref()
                .and_then(Path::file_name)
                .map(|it| it.to_string_lossy().into_owned());
            format!("{} {name} {}\n", value.word(), file.unwrap_or_else(|| value.to_string()))
        };
        format!("seed {}\n{}", case.seed, case.stored.iter().map(line).collect::<String>())
    }

    fn parse(&self, text: &str) -> Result<Vec<Origin>> {
        let lines = text.trim_start_matches('\u{feff}').lines().map(str::trim).zip(1..);
        let mut cases = Vec::new();
        for (line, number) in lines.filter(|(line, _)| !line.is_empty() && !line.starts_with('#')) {
            read_line(line, self.file.parent().unwrap_or("".as_ref()), &mut cases)
                .map_err(|error| Error::new(format!("{self}:{number}: {error}")))?;
        }
        Ok(cases)
    }

    fn text(&self) -> Result<String> {
        match fs::read_to_string(&self.file) {
            Err(error) if error.kind() == ErrorKind::NotFound => Ok(String::new()),
            read => read.map_err(|error| {
                Error::new(format!("cannot read the saved cases in {self}: {error}"))
            }),
        }
    }
}

fn read_line(line: &str, folder: &Path, cases: &mut Vec<Origin>) -> Result {
    let words: Vec<&str> = line.split_whitespace().collect();
    match (&words[..], cases.last_mut()) {
        (["format", _], _) if words.join(" ") == VERSION => {}
        (["format", _], _) => {
            bail!("this release reads `{VERSION}`, not `{line}`\nupgrade ir-harness")
        }
        (["seed", seed], _) => cases.push(Origin::seed(seed.parse()?)),
        ([word, name, text @ ..], Some(case))
            if let Some(value) = restore(word, &text.join(" "), folder) =>
        {
            case.stored.push((name.to_string(), value?.into()))
        }
        _ => {
            bail!(
                "expected `seed NUMBER`, or after one `shape PARAMETER TEXT` or `program PARAMETER FILE`, and found `{line}`"
            )
        }
    }
    Ok(())
}

impl fmt::Display for SavedCases {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        self.file.display().fmt(formatter)
    }
}
