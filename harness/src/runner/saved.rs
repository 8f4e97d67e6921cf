//! Failing cases on disk. This is a stored format: `docs/fuzzing.md` specifies it.

use std::io::ErrorKind;
use std::path::PathBuf;
use std::{fmt, fs};

use crate::shape::Shape;
use crate::{Error, Result};

const HEADER: &str =
    "# Failing cases that ir-harness runs first. Keep this file under version control.\n";
const VERSION: &str = "format 1";

/// One set of arguments.
#[derive(PartialEq)]
pub(super) struct Case {
    /// Gives the arguments that are not among `shapes`.
    pub seed: u64,
    /// By parameter. A shape is stored whole, so it outlives changes to the generator.
    pub shapes: Vec<(String, Shape)>,
}

pub(super) struct SavedCases {
    file: PathBuf,
}

impl SavedCases {
    pub fn at(file: PathBuf) -> SavedCases {
        SavedCases { file }
    }

    pub fn read(&self) -> Result<Vec<Case>> {
        let text = self.text()?;
        let lines = text.trim_start_matches('\u{feff}').lines().map(str::trim).zip(1..);
        let mut cases = Vec::new();
        for (line, number) in lines.filter(|(line, _)| !line.is_empty() && !line.starts_with('#')) {
            read_line(line, &mut cases)
                .map_err(|error| Error::new(format!("{self}:{number}: {error}")))?;
        }
        Ok(cases)
    }

    pub fn add(&self, case: &Case) -> Result {
        let mut text = self.text()?;
        if text.trim().is_empty() {
            text = format!("{HEADER}{VERSION}\n");
        }
        text += &format!("\nseed {}\n", case.seed);
        text.extend(case.shapes.iter().map(|(name, shape)| format!("shape {name} {shape}\n")));
        self.file.parent().map(fs::create_dir_all).transpose()?;
        Ok(fs::write(&self.file, text)?)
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

fn read_line(line: &str, cases: &mut Vec<Case>) -> Result {
    let words: Vec<&str> = line.split_whitespace().collect();
    match (&words[..], cases.last_mut()) {
        (["format", _], _) if words.join(" ") == VERSION => {}
        (["format", _], _) => {
            bail!("this release reads `{VERSION}`, not `{line}`\nupgrade ir-harness")
        }
        (["seed", seed], _) => cases.push(Case { seed: seed.parse()?, shapes: Vec::new() }),
        (["shape", name, text @ ..], Some(case)) => {
            case.shapes.push((name.to_string(), text.join(" ").parse()?))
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
