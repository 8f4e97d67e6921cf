use std::fs::{File, OpenOptions};
use std::path::{Path, PathBuf};

use super::Shell;
use super::lexer::Word;
use crate::lit::failure::Failure;

/// Where the three streams of a command lead.
pub struct Redirections {
    pub input: Option<PathBuf>,
    pub output: Sink,
    pub errors: Sink,
}

#[derive(Clone, PartialEq, Eq)]
pub enum Sink {
    /// The next command, or the report if there is none.
    Pipe,
    Report,
    /// Two streams share one opening of the file if they have it from the same `redirection`.
    File {
        path: PathBuf,
        appends: bool,
        redirection: usize,
    },
}

impl Redirections {
    pub(super) fn new(written: &[(String, Word)], shell: &Shell) -> Result<Redirections, Failure> {
        let mut streams = Redirections { input: None, output: Sink::Pipe, errors: Sink::Report };
        for (redirection, (operator, target)) in written.iter().enumerate() {
            let path = || match &shell.expand(target)[..] {
                [path] => Ok(shell.folder.join(path)),
                _ => Err(Failure::Abort(format!("`{}` matches several files", target.text))),
            };
            let appends = operator.ends_with(">>");
            let file = || path().map(|path| Sink::File { path, appends, redirection });
            match (operator.as_str(), target.text.as_str()) {
                ("<", _) => streams.input = Some(path()?),
                (">" | ">>", _) => streams.output = file()?,
                ("2>" | "2>>", _) => streams.errors = file()?,
                (">&" | "&>", _) => (streams.output, streams.errors) = (file()?, file()?),
                ("2>&", "1") => streams.errors = streams.output.clone(),
                ("2>&", "2") => {}
                (_, target) => {
                    return Err(Failure::Abort(format!(
                        "lit's shell has no redirection `{operator}{target}`\n\
                         it has `<`, `>`, `>>`, `2>`, `2>>`, `2>&1` and `&>`"
                    )));
                }
            }
        }
        Ok(streams)
    }

    pub fn files(&self) -> impl Iterator<Item = &Path> {
        [self.input.as_deref(), self.output.path(), self.errors.path()].into_iter().flatten()
    }

    pub fn open_input(&self) -> Result<Option<File>, Failure> {
        self.input.as_deref().map(|path| open(path, File::options().read(true))).transpose()
    }

    /// The files of standard output and standard error, for those that have one.
    pub fn open_sinks(&self) -> Result<[Option<File>; 2], Failure> {
        let output = self.output.open()?;
        let errors = match &output {
            Some(file) if self.errors == self.output => Some(file.try_clone()?),
            _ => self.errors.open()?,
        };
        Ok([output, errors])
    }
}

impl Sink {
    pub fn path(&self) -> Option<&Path> {
        if let Sink::File { path, .. } = self { Some(path) } else { None }
    }

    fn open(&self) -> Result<Option<File>, Failure> {
        let Sink::File { path, appends, .. } = self else { return Ok(None) };
        open(path, File::options().create(true).write(true).append(*appends).truncate(!appends))
            .map(Some)
    }
}

fn open(path: &Path, options: &OpenOptions) -> Result<File, Failure> {
    let problem = match options.open(path) {
        Ok(file) if !file.metadata()?.is_dir() => return Ok(file),
        Ok(_) => "it is a folder".to_owned(),
        Err(error) => error.to_string(),
    };
    Err(Failure::Mistake(format!("cannot open {}: {problem}", path.display())))
}

/// Whether it is a pipe, a device or another file in each process. Opening one may block.
pub fn is_special_file(path: &Path) -> bool {
    let text = path.as_os_str().as_encoded_bytes();
    if text == b"/dev/null" {
        return false;
    }
    [&b"/dev/std"[..], b"/dev/fd/", b"/proc/"].iter().any(|start| text.starts_with(start))
        || path.metadata().is_ok_and(|file| !file.is_file() && !file.is_dir())
}
