//! The commands that lit's shell runs itself. All but `echo` ignore their redirections.

use std::path::{Path, PathBuf};
use std::{fs, io};

use super::echo::echo;
use super::lexer::Word;
use super::redirection::Redirections;
use super::{Ending, Shell};
use crate::lit::failure::Failure;

pub fn is_built_in(name: &str) -> bool {
    matches!(
        name,
        ":" | "cd" | "echo" | "export" | "mkdir" | "popd" | "pushd" | "rm" | "ulimit" | "umask"
    )
}

impl Shell {
    pub(super) fn run_built_in(
        &mut self,
        words: &[Word],
        redirections: &[(String, Word)],
        output: &mut Vec<u8>,
    ) -> Result<Ending, Failure> {
        let (name, arguments) = (words[0].text.as_str(), &words[1..]);
        let misuse = |form: &str| Failure::Abort(format!("lit's shell takes only `{name}{form}`"));
        match (name, arguments) {
            (":", _) => {}
            ("echo", _) => echo(arguments, &Redirections::new(redirections, self)?, output)?,
            ("cd", [folder]) => self.change_folder(folder.as_text()?),
            ("pushd", [folder]) => {
                self.pushed_folders.push(self.folder.clone());
                self.change_folder(folder.as_text()?);
            }
            ("cd" | "pushd", _) => return Err(misuse(" FOLDER")),
            ("popd", []) => {
                let unmatched = || Failure::Abort("`popd` has no `pushd` before it".to_owned());
                self.folder = self.pushed_folders.pop().ok_or_else(unmatched)?;
            }
            ("export", [_]) => drop(self.environment.update(arguments)?),
            ("export", _) => return Err(misuse(" NAME=VALUE")),
            ("umask", [mask]) if u32::from_str_radix(&mask.text, 8).is_ok() => {
                self.set_limit("umask".to_owned(), mask.text.clone());
            }
            ("umask", _) => return Err(misuse(" OCTAL")),
            ("ulimit", _) => {
                let (flag, value) =
                    limit(arguments).ok_or_else(|| misuse(" -f|-n|-s|-v NUMBER"))?;
                self.set_limit(format!("ulimit {flag}"), value);
            }
            ("mkdir", _) => {
                let (flags, paths) =
                    self.operands(arguments, "p").ok_or_else(|| misuse(" [-p] FOLDER.."))?;
                return Ok(for_each(&paths, |path| make_folder(path, flags.contains('p'))));
            }
            ("rm", _) => {
                let (flags, paths) =
                    self.operands(arguments, "frR").ok_or_else(|| misuse(" [-rf] PATH.."))?;
                return Ok(for_each(&paths, |path| remove(path, &flags)));
            }
            _ => return Err(misuse("")),
        }
        Ok(Ending::Success)
    }

    /// As in lit, a folder that does not exist fails only the next program.
    fn change_folder(&mut self, path: &str) {
        let folder = self.folder.join(path);
        self.folder = folder.canonicalize().unwrap_or(folder);
    }

    fn set_limit(&mut self, command: String, value: String) {
        self.limits.retain(|(earlier, _)| *earlier != command);
        self.limits.push((command, value));
    }

    /// The letters of all flags and at least one path, unless a letter is not `known`.
    fn operands(&self, arguments: &[Word], known: &str) -> Option<(String, Vec<PathBuf>)> {
        let (mut letters, mut paths, mut takes_flags) = (String::new(), Vec::new(), true);
        for word in arguments.iter().flat_map(|word| self.expand(word)) {
            match word.strip_prefix('-').filter(|flags| takes_flags && !flags.is_empty()) {
                Some("-") => takes_flags = false,
                Some(flags) => letters += flags,
                // An empty word would mean the folder itself.
                None if word.is_empty() => return None,
                None => paths.push(self.folder.join(word)),
            }
        }
        let is_valid = !paths.is_empty() && letters.chars().all(|letter| known.contains(letter));
        is_valid.then_some((letters, paths))
    }
}

/// The flag and the value for `sh`, which counts a file's size in blocks where lit counts bytes.
fn limit(arguments: &[Word]) -> Option<(&str, String)> {
    let [flag, value] = arguments else { return None };
    let unit = match flag.text.as_str() {
        "-f" => 512,
        "-n" | "-s" | "-v" => 1,
        _ => return None,
    };
    let number = value.text.parse::<u64>().ok().map(|number| (number / unit).to_string());
    Some((&flag.text, number.or((value.text == "unlimited").then(|| value.text.clone()))?))
}

fn for_each(paths: &[PathBuf], act: impl Fn(&Path) -> io::Result<()>) -> Ending {
    let problems = paths.iter().filter_map(|path| {
        act(path).err().map(|error| format!("failed on {}: {error}", path.display()))
    });
    problems.last().map_or(Ending::Success, Ending::Failure)
}

fn make_folder(path: &Path, makes_parents: bool) -> io::Result<()> {
    if path.is_dir() { Ok(()) } else { fs::DirBuilder::new().recursive(makes_parents).create(path) }
}

fn remove(path: &Path, flags: &str) -> io::Result<()> {
    if flags.contains('f') && !path.exists() {
        Ok(())
    } else if flags.contains(['r', 'R']) && path.symlink_metadata()?.is_dir() {
        fs::remove_dir_all(path)
    } else {
        fs::remove_file(path)
    }
}
