//! Which files under a folder are tests.

use std::fs::{self, File};
use std::io::Read;
use std::path::Path;

use walkdir::WalkDir;

use crate::{Error, Result};

const CONFIGURATIONS: [&str; 4] = ["lit.cfg", "lit.cfg.py", "lit.local.cfg", "lit.local.cfg.py"];
/// Of files that may quote a `RUN:` line or be the copy of a test.
const NEVER_TESTS: [&str; 12] =
    [".md", ".rst", ".snap", ".log", ".out", ".diff", ".patch", ".orig", ".rej", ".bak", "~", "#"];

/// Each test's name and absolute path.
pub fn find_files(folder: &Path) -> Result<Vec<(String, String)>> {
    let root = folder
        .canonicalize()
        .map_err(|error| Error::new(format!("cannot read {}: {error}", folder.display())))?;
    let is_skipped = |path: &Path| {
        let name = path.file_name().unwrap_or_default().to_string_lossy();
        name.starts_with('.') || name == "Inputs" || name == "Output"
    };
    let above: Vec<&Path> = root.ancestors().skip(1).collect();
    // Those in force in each folder on the way down, from the one above the root.
    let mut suffixes = vec![above.iter().rev().fold(None, |outer, it| suffixes_in(it, outer))];
    let mut files = Vec::new();
    for entry in WalkDir::new(&root)
        .follow_links(true)
        .sort_by_file_name()
        .into_iter()
        .filter_entry(|entry| entry.depth() == 0 || !is_skipped(entry.path()))
    {
        let entry = match entry {
            Ok(entry) => entry,
            // An editor's lock is a link to nothing.
            Err(error) if error.path().is_some_and(is_skipped) => continue,
            Err(error) => bail!("{error}"),
        };
        let (depth, path) = (entry.depth(), entry.path());
        suffixes.truncate(depth + 1);
        if entry.file_type().is_dir() {
            suffixes.push(suffixes_in(path, suffixes[depth].clone()));
        } else if entry.file_type().is_file() && (depth == 0 || is_test(path, &suffixes[depth])) {
            let name =
                if depth == 0 { entry.file_name().as_ref() } else { path.strip_prefix(&root)? };
            let Some(path) = path.to_str() else {
                bail!("the path {} is not UTF-8, as a RUN line must be", path.display());
            };
            files.push((name.display().to_string(), path.to_owned()));
        }
    }
    if files.is_empty() {
        bail!(
            "there is no `.ll` file or other test under {}, so nothing would be tested",
            folder.display()
        );
    }
    Ok(files)
}

fn is_test(path: &Path, suffixes: &Option<Vec<String>>) -> bool {
    let name = path.file_name().unwrap_or_default().to_string_lossy();
    match suffixes {
        _ if name.ends_with(".ll") => true,
        _ if path.extension().is_none() || CONFIGURATIONS.contains(&&*name) => false,
        Some(suffixes) => suffixes.iter().any(|suffix| name.ends_with(suffix)),
        None => !NEVER_TESTS.iter().any(|end| name.ends_with(end)) && has_run_line(path),
    }
}

fn has_run_line(path: &Path) -> bool {
    const MAX_BYTES: u64 = 1 << 20;
    let mut bytes = Vec::new();
    let read = File::open(path).and_then(|file| file.take(MAX_BYTES).read_to_end(&mut bytes));
    let starts_with_run = |line: &str| {
        line.trim_start_matches(|it: char| it.is_whitespace() || "\u{feff};/*#!-@%".contains(it))
            .starts_with("RUN:")
    };
    read.is_ok()
        && !bytes.contains(&0)
        && String::from_utf8_lossy(&bytes).lines().any(starts_with_run)
}

/// The quoted suffixes that a folder's configuration assigns or adds to `config.suffixes`.
fn suffixes_in(folder: &Path, mut suffixes: Option<Vec<String>>) -> Option<Vec<String>> {
    for text in CONFIGURATIONS.iter().filter_map(|name| fs::read_to_string(folder.join(name)).ok())
    {
        let code: Vec<&str> = text.lines().filter_map(|line| line.split('#').next()).collect();
        for statement in code.join("\n").split("config.suffixes").skip(1) {
            let list = statement.split([']', ')', '}']).next().unwrap_or_default();
            let quoted = list.split(['"', '\'']).skip(1).step_by(2);
            let named: Vec<String> =
                quoted.filter(|it| it.starts_with('.')).map(str::to_owned).collect();
            match &mut suffixes {
                _ if named.is_empty() => {}
                _ if statement.trim_start().starts_with('=') => suffixes = Some(named),
                Some(known) if statement.starts_with(".remove") => {
                    known.retain(|it| !named.contains(it))
                }
                Some(known) => known.extend(named),
                None => {}
            }
        }
    }
    suffixes
}
