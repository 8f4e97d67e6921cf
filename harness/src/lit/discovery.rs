//! Which files under a folder are tests, and which only look like one.

use std::collections::{BTreeMap, HashSet};
use std::fs::File;
use std::io::Read;
use std::path::{Path, PathBuf};
use std::time::Duration;

use walkdir::{DirEntry, WalkDir};

use super::Suite;
use super::configuration::{self, Location, Setup, is_configuration};
use super::plan::Plan;
use super::script::Script;
use crate::{Error, Result};

/// Of files that may quote a `RUN:` line or be the copy of a test.
const NEVER_TESTS: [&str; 12] =
    [".md", ".rst", ".snap", ".log", ".out", ".diff", ".patch", ".orig", ".rej", ".bak", "~", "#"];

pub struct Test {
    pub name: String,
    /// Absolute.
    pub path: String,
    pub setup: Option<Setup>,
}

impl Test {
    pub fn plan(&self, script: &Script, suite: &Suite) -> Result<Plan> {
        let Some(setup) = &self.setup else { return Plan::of(script, suite) };
        setup.plan.clone().or_else(|problem| {
            script.require_run_line()?;
            bail!("{}: {problem}", self.path)
        })
    }
}

#[derive(Default)]
pub struct Found {
    /// The folder of the sources, or the one file.
    pub root: PathBuf,
    /// Those of the suites below, each with the way to it from `root`.
    pub other_roots: Vec<(PathBuf, PathBuf)>,
    pub tests: Vec<Test>,
    /// For one file, if the configuration sets it.
    pub timeout: Option<Duration>,
    pub is_configured: bool,
}

impl Found {
    /// With `only`, the other tests may be missing.
    pub fn in_suite(suite: &Suite, only: Option<&str>) -> Result<Found> {
        let folder = suite.folder.display();
        let found = match Location::find(&suite.folder)? {
            Some(location) => configuration::evaluate(suite, &location, only)?,
            None => Found::without_configuration(&suite.folder)?,
        };
        if !found.tests.is_empty() || only.is_some() && found.is_configured {
            return Ok(found);
        }
        if !found.root.exists() {
            bail!("cannot read {folder}: there is no {}", found.root.display());
        }
        let problem = match found.is_configured {
            true => "its configuration selects no test",
            false => "there is no `.ll` file or other test",
        };
        let others =
            found.passed_over().into_iter().map(|(name, why)| format!("\n  {name}: {why}"));
        bail!("{problem} under {folder}, so nothing would be tested{}", String::from_iter(others))
    }

    fn without_configuration(folder: &Path) -> Result<Found> {
        let root = folder
            .canonicalize()
            .map_err(|error| Error::new(format!("cannot read {}: {error}", folder.display())))?;
        let mut tests = Vec::new();
        for entry in walk(&root).filter_entry(|entry| !is_set_aside(entry)) {
            let entry = match entry {
                Ok(entry) => entry,
                // An editor's lock is a link to nothing.
                Err(error) if error.path().is_some_and(has_reserved_name) => continue,
                Err(error) => bail!("{error}"),
            };
            let (is_root, path) = (entry.depth() == 0, entry.path());
            if entry.file_type().is_file() && (is_root || is_test(path)) {
                let name =
                    if is_root { entry.file_name().as_ref() } else { path.strip_prefix(&root)? };
                let Some(path) = path.to_str() else {
                    bail!("the path {} is not UTF-8, as a RUN line must be", path.display());
                };
                let (name, path) = (name.display().to_string(), path.to_owned());
                tests.push(Test { name, path, setup: None });
            }
        }
        Ok(Found { root, tests, ..Found::default() })
    }

    /// The name of each file that has a `RUN:` line and is no test, with the reason.
    pub fn passed_over(&self) -> Vec<(String, &'static str)> {
        let mut all = BTreeMap::from_iter(self.passed_over_in(&self.root, Path::new("")));
        for (root, way) in self.other_roots.iter().filter(|it| !it.0.starts_with(&self.root)) {
            all.extend(self.passed_over_in(root, way));
        }
        all.into_iter().collect()
    }

    fn passed_over_in(&self, root: &Path, way: &Path) -> Vec<(String, &'static str)> {
        let tests: HashSet<&Path> = self.tests.iter().map(|test| test.path.as_ref()).collect();
        let is_generated = |entry: &DirEntry| {
            entry.depth() > 0
                && ["Output", ".git", ".svn"].iter().any(|it| entry.file_name() == *it)
        };
        let entries = walk(root).filter_entry(|entry| !is_generated(entry)).flatten();
        let files = entries.filter(|it| it.file_type().is_file() && !tests.contains(it.path()));
        files
            .filter(|file| !is_configuration(file.file_name()) && has_run_line(file.path()))
            .map(|file| {
                let name = file.path().strip_prefix(root).unwrap_or(file.path());
                let name = if name == "" { file.file_name().as_ref() } else { name };
                let reason = if self.is_configured {
                    "`config.suffixes` or `config.excludes` leaves it out"
                } else if name.ancestors().any(has_reserved_name) {
                    "it is hidden, or in a folder named `Inputs`"
                } else {
                    "it has no suffix, or that of a document or a backup"
                };
                (way.join(name).display().to_string(), reason)
            })
            .collect()
    }
}

fn walk(root: &Path) -> walkdir::IntoIter {
    WalkDir::new(root).follow_links(true).sort_by_file_name().into_iter()
}

pub fn is_set_aside(entry: &DirEntry) -> bool {
    entry.depth() > 0 && has_reserved_name(entry.path())
}

fn has_reserved_name(path: &Path) -> bool {
    let name = path.file_name().unwrap_or_default().to_string_lossy();
    name.starts_with('.') || name == "Inputs" || name == "Output"
}

fn is_test(path: &Path) -> bool {
    let name = path.file_name().unwrap_or_default().to_string_lossy();
    name.ends_with(".ll")
        || path.extension().is_some()
            && !NEVER_TESTS.iter().any(|end| name.ends_with(end))
            && has_run_line(path)
}

fn has_run_line(path: &Path) -> bool {
    const SNIFFED_BYTES: u64 = 4096;
    let read = || {
        let (mut file, mut bytes) = (File::open(path).ok()?, Vec::new());
        file.by_ref().take(SNIFFED_BYTES).read_to_end(&mut bytes).ok()?;
        (!bytes.contains(&0)).then(|| file.read_to_end(&mut bytes))?.ok().map(|_| bytes)
    };
    let is_comment_mark = |it: char| it.is_whitespace() || "\u{feff};/*#!-@%<({".contains(it);
    let starts_with_run = |line: &str| line.trim_start_matches(is_comment_mark).starts_with("RUN:");
    read().is_some_and(|bytes| String::from_utf8_lossy(&bytes).lines().any(starts_with_run))
}
