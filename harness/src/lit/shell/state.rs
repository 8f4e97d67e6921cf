use std::ffi::{OsStr, OsString};
use std::path::{Path, PathBuf};
use std::{env, fs};

use glob::{MatchOptions, Pattern};

use super::lexer::Word;
use super::{Call, Environment};
use crate::lit::configuration::Setup;
use crate::lit::failure::Failure;
use crate::lit::host::tool_name;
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
    /// Whether a pipeline fails with any of its commands, or only with the last.
    pub pipefail: bool,
    /// A configuration chooses the tools and the variables.
    pub(super) is_configured: bool,
    /// The script that adds the suite's plugins to the real `opt`, if it exists.
    opt_wrapper: PathBuf,
}

impl Shell {
    pub fn new(folder: &Path, wrappers: &Path, setup: Option<&Setup>) -> Result<Shell> {
        let inherited = env::var_os("PATH").unwrap_or_default();
        let mut folders: Vec<PathBuf> = env::split_paths(&inherited).collect();
        let at = if setup.is_some() { folders.len() } else { 0 };
        folders.splice(at..at, tool_folders());
        folders.insert(0, wrappers.to_owned());
        Ok(Shell {
            folder: folder.to_owned(),
            pushed_folders: Vec::new(),
            environment: Environment::default(),
            search_path: env::join_paths(folders)?,
            limits: Vec::new(),
            pipefail: setup.is_none_or(|setup| setup.pipefail),
            is_configured: setup.is_some(),
            opt_wrapper: wrappers.join("opt"),
        })
    }

    /// Whether the call is of a tool of the LLVM in use, by whatever path.
    pub fn calls_this_llvm(&self, call: &Call) -> bool {
        let program = &call.words[0];
        if !self.is_configured && !program.contains(['/', '-']) {
            return true;
        }
        let Some(found) = self.find_program(program, &call.environment) else { return false };
        let own = tool_folders().map(|folder| folder.join(tool_name(program)));
        let is_own =
            |real: PathBuf| own.iter().any(|it| it.canonicalize().is_ok_and(|it| it == real));
        found == self.opt_wrapper || own.contains(&found) || found.canonicalize().is_ok_and(is_own)
    }

    /// Without a configuration, a path or a version asks for the real program.
    pub fn lets_a_host_run(&self, call: &Call) -> bool {
        let program = &call.words[0];
        (self.is_configured || program == tool_name(program)) && self.calls_this_llvm(call)
    }

    /// The file to start. `opt` gets the suite's plugins by whatever path it is called.
    pub(super) fn program_of(&self, call: &Call) -> Option<PathBuf> {
        let is_wrapped = tool_name(&call.words[0]) == "opt"
            && self.is_configured
            && self.opt_wrapper.is_file()
            && self.calls_this_llvm(call);
        let wrapper = is_wrapped.then(|| self.opt_wrapper.clone());
        // A regression test calls the program that may be running it.
        let own = || env::current_exe().ok().filter(|it| it.ends_with("ir-harness"));
        let own = (call.words[0] == "ir-harness").then(own).flatten();
        wrapper.or(own).or_else(|| self.find_program(&call.words[0], &call.environment))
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

/// conda-forge keeps `not`, `count` and `FileCheck` in the second.
fn tool_folders() -> [PathBuf; 2] {
    [llvm_bin_dir().to_owned(), llvm_bin_dir().with_file_name("libexec/llvm")]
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
