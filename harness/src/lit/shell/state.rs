use std::ffi::{OsStr, OsString};
use std::path::{Path, PathBuf};
use std::{env, fs};

use glob::{MatchOptions, Pattern};

use super::Environment;
use super::lexer::Word;
use crate::lit::failure::Failure;
use crate::{Result, llvm_bin_dir};

/// What a file's commands can change for those after them.
pub struct Shell {
    pub folder: PathBuf,
    pub(super) pushed_folders: Vec<PathBuf>,
    pub(super) environment: Environment,
    /// `PATH`, unless the file sets it.
    pub(super) search_path: OsString,
    /// The `umask` and `ulimit` commands so far, each by its first words, as `sh` takes them.
    pub(super) limits: Vec<(String, String)>,
}

impl Shell {
    pub fn new(folder: &Path, wrappers: &Path) -> Result<Shell> {
        let inherited = env::var_os("PATH").unwrap_or_default();
        // conda-forge keeps `not`, `count` and `FileCheck` there.
        let utilities = llvm_bin_dir().with_file_name("libexec/llvm");
        let own = [wrappers, llvm_bin_dir(), &utilities].map(Path::to_owned);
        Ok(Shell {
            folder: folder.to_owned(),
            pushed_folders: Vec::new(),
            environment: Environment::default(),
            search_path: env::join_paths(own.into_iter().chain(env::split_paths(&inherited)))?,
            limits: Vec::new(),
        })
    }

    pub fn has_limits(&self) -> bool {
        !self.limits.is_empty()
    }

    /// The files that a wildcard matches, by their whole paths, or else the word as it is.
    pub(super) fn expand(&self, word: &Word) -> Vec<String> {
        let Some(wildcard) = &word.wildcard else { return vec![word.text.clone()] };
        let folder = Pattern::escape(&self.folder.to_string_lossy());
        let mut pattern = Path::new(&folder).join(wildcard).to_string_lossy().into_owned();
        // To lit, `**` is no more than `*`.
        while pattern.contains("**") {
            pattern = pattern.replace("**", "*");
        }
        let wants_hidden_files = wildcard.rsplit('/').next().is_some_and(|it| it.starts_with('.'));
        let options = MatchOptions {
            require_literal_leading_dot: !wants_hidden_files,
            ..MatchOptions::new()
        };
        let paths = glob::glob_with(&pattern, options).into_iter().flatten().flatten();
        let mut paths: Vec<String> = paths.map(|it| it.to_string_lossy().into_owned()).collect();
        paths.retain(|path| !path.ends_with("/.") && !path.ends_with("/.."));
        paths.sort();
        if paths.is_empty() { vec![word.text.clone()] } else { paths }
    }

    /// Replaces each `%{readfile:PATH}` with what the file holds now.
    pub fn read_files_into(&self, word: &Word) -> Result<Word, Failure> {
        let (mut text, mut rest) = (String::new(), word.text.as_str());
        while word.wildcard.is_none()
            && let Some((before, inside)) = rest.split_once("%{readfile:")
            && let Some((path, after)) = inside.split_once('}')
        {
            let path = self.folder.join(path);
            // A pipe might never end.
            if !path.is_file() {
                let problem = format!(
                    "`%{{readfile:}}` finds no file {}: an earlier line must write it",
                    path.display()
                );
                return Err(Failure::Abort(problem));
            }
            text = text + before + &fs::read_to_string(path)?.replace("\r\n", "\n");
            rest = after;
        }
        Ok(Word { text: text + rest, wildcard: word.wildcard.clone() })
    }

    pub(super) fn find_program(&self, name: &str, environment: &Environment) -> Option<PathBuf> {
        let beside = name.starts_with('.').then(|| self.folder.join(name));
        let own_path = environment.search_path().or(self.environment.search_path());
        let folders = env::split_paths(own_path.map_or(&*self.search_path, OsStr::new));
        beside.into_iter().chain(folders.map(|it| it.join(name))).find(|path| path.is_file())
    }
}

impl Word {
    /// For the places where lit expands no wildcard, and stops at one.
    pub(super) fn as_text(&self) -> Result<&str, Failure> {
        match self.wildcard {
            None => Ok(&self.text),
            Some(_) => Err(Failure::Mistake(format!(
                "the wildcard in `{}` cannot stand here: put it in quotes",
                self.text
            ))),
        }
    }
}
