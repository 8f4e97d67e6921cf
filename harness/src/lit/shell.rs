use std::env;
use std::ffi::OsString;
use std::os::fd::OwnedFd;
use std::path::Path;
use std::process::Command;
use std::time::Instant;

use super::host::Streams;
use super::server::{Channel, is_timeout};
use crate::artifacts::quoted;
use crate::llvm::process::ProcessGroup;
use crate::{Error, Result, llvm_bin_dir};

/// One `bash` for all the lines of a file, so that `cd` and `export` last as they do in lit.
pub struct Shell {
    /// Started by the first command that needs it.
    bash: Option<(Channel, ProcessGroup)>,
    search_path: OsString,
    pub folder: String,
    /// The environment asks for another `opt` or `FileCheck` than the usual ones.
    pub has_own_tools: bool,
}

impl Shell {
    pub fn new(folder: &Path, wrappers: &Path) -> Result<Shell> {
        let inherited = env::var_os("PATH").unwrap_or_default();
        // conda-forge keeps `not`, `count` and `FileCheck` there.
        let utilities = llvm_bin_dir().with_file_name("libexec/llvm");
        let folders = [wrappers, llvm_bin_dir(), &utilities]
            .map(Path::to_owned)
            .into_iter()
            .chain(env::split_paths(&inherited));
        Ok(Shell {
            bash: None,
            search_path: env::join_paths(folders)?,
            folder: folder.to_string_lossy().into_owned(),
            has_own_tools: env::var_os("FILECHECK_OPTS").is_some_and(|flags| !flags.is_empty()),
        })
    }

    /// The exit status, or nothing if the time ran out.
    pub fn run(&mut self, text: &str, streams: &Streams, deadline: Instant) -> Result<Option<i32>> {
        let (mut channel, mut group) = self.bash.take().map_or_else(|| self.start(streams), Ok)?;
        // The shell's standard input is the channel, so it replies there.
        let request = format!(
            "eval {} <{}\n{{ printf '%s\\0%s\\0%s' $? \"$PWD\" \"$PATH${{FILECHECK_OPTS-}}\"; declare -F opt FileCheck || :; printf '\\377'; }} >&0\n",
            quoted(text),
            streams.input.path()
        );
        let reply = match channel
            .write(request.as_bytes())
            .and_then(|()| channel.receive(Some(deadline)))
        {
            Ok(reply) => reply,
            Err(error) if is_timeout(&error) => return Ok(None),
            Err(_) => return Ok(Some(group.end()?.code().unwrap_or(1))),
        };
        let [status, folder, tools] = reply.split('\0').collect::<Vec<_>>()[..] else {
            bail!("the line has changed the shell so that it cannot report its status");
        };
        self.folder = folder.to_owned();
        self.has_own_tools = tools != self.search_path.to_string_lossy();
        self.bash = Some((channel, group));
        Ok(Some(status.parse()?))
    }

    fn start(&self, streams: &Streams) -> Result<(Channel, ProcessGroup)> {
        let (channel, far_end) = Channel::pair()?;
        let mut bash = Command::new("bash");
        bash.args(["--norc", "-o", "pipefail"])
            .env("PATH", &self.search_path)
            .current_dir(&self.folder);
        bash.stdin(OwnedFd::from(far_end))
            .stdout(streams.output.share()?)
            .stderr(streams.errors.share()?);
        let group = ProcessGroup::start(&mut bash);
        Ok((
            channel,
            group.map_err(|error| {
                Error::new(format!("this line needs bash, which did not start: {error}"))
            })?,
        ))
    }
}
