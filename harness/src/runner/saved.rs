//! Failing cases on disk. This is a stored format: `docs/fuzzing.md` specifies it.

use std::io::ErrorKind;
use std::path::PathBuf;
use std::rc::Rc;
use std::{fmt, fs};

use crate::case::{Case, restore};
use crate::{Error, Result, files};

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
}

impl Origin {
    pub fn seed(seed: u64) -> Origin {
        Origin { seed, stored: Vec::new() }
    }

    fn lines(&self) -> String {
        let line = |(name, case): &(String, Rc<dyn Case>)| {
            format!("{} {name} {}\n", case.word(), case.stored())
        };
        format!("seed {}\n{}", self.seed, self.stored.iter().map(line).collect::<String>())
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

    /// Other runs may be adding to the file too.
    pub fn add(&self, case: &Origin) -> Result {
        let _turn = files::lock(&self.file)?;
        let (mut text, lines) = (self.text()?, case.lines());
        if self.parse(&text)?.iter().any(|known| known.lines() == lines) {
            return Ok(());
        }
        if text.trim().is_empty() {
            text = format!("{HEADER}{VERSION}\n");
        }
        Ok(files::write_file(&self.file, format!("{text}\n{lines}"))?)
    }

    fn parse(&self, text: &str) -> Result<Vec<Origin>> {
        let lines = text.trim_start_matches('\u{feff}').lines().map(str::trim).zip(1..);
        let mut cases = Vec::new();
        for (line, number) in lines.filter(|(line, _)| !line.is_empty() && !line.starts_with('#')) {
            read_line(line, &mut cases)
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

fn read_line(line: &str, cases: &mut Vec<Origin>) -> Result {
    let words: Vec<&str> = line.split_whitespace().collect();
    match (&words[..], cases.last_mut()) {
        (["format", _], _) if words.join(" ") == VERSION => {}
        (["format", _], _) => {
            bail!("this release reads `{VERSION}`, not `{line}`\nupgrade ir-harness")
        }
        (["seed", seed], _) => cases.push(Origin::seed(seed.parse()?)),
        ([word, name, text @ ..], Some(case))
            if let Some(value) = restore(word, &text.join(" ")) =>
        {
            case.stored.push((name.to_string(), value?.into()))
        }
        _ => {
            bail!("expected `seed NUMBER`, or `shape PARAMETER TEXT` after one, and found `{line}`")
        }
    }
    Ok(())
}

impl fmt::Display for SavedCases {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        self.file.display().fmt(formatter)
    }
}
