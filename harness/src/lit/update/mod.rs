//! Rewrites the checks of `opt | FileCheck` lines from what `opt` prints, in the layout of LLVM's
//! `update_test_checks.py`, so that either can take over from the other.

mod checks;
mod module;
mod names;
mod options;
mod pattern;
mod rewrite;
mod source;
mod stripped;

use self::rewrite::{SCRIPT, rewrite};
use self::source::Source;
use super::script::Script;
use super::watch::{Outputs, Watch};
use super::worker::{File, Worker};
use crate::{Error, Result, write_file};

impl Worker<'_> {
    /// Gives a note on what it did. A file changes only if it passes afterwards.
    ///
    /// Checks that a person wrote are replaced only if they fail, or if the file `is_named` alone.
    pub(super) fn update(&mut self, file: &mut File, is_named: bool) -> Result<Option<String>> {
        let path = file.test.path.clone();
        let source = Source::new(&file.script.bytes);
        let is_kept =
            !is_named && source.generator().is_none_or(|(script, _)| !script.ends_with(SCRIPT));
        if is_kept && self.run(file, &mut Watch::Nothing).is_ok() {
            return Ok(None);
        }
        let refusal = |reason: &str| Ok(Some(format!("not updated: {reason}")));
        let mut watch = Watch::Outputs(Outputs { path: path.clone(), ..Outputs::default() });
        if self.run(file, &mut watch).is_err() {
            return refusal("it fails in a command or a check that an update does not write");
        }
        let Watch::Outputs(outputs) = watch else { unreachable!("a watch keeps its kind") };
        if outputs.checked.is_empty() || !path.ends_with(".ll") {
            return refusal(
                "it is no `.ll` file in which `opt -S` pipes a module into `FileCheck %s`",
            );
        }
        let bytes = match rewrite(&source, &outputs) {
            Ok(bytes) if bytes == file.script.bytes => return Ok(None),
            Ok(bytes) => bytes,
            Err(reason) => return refusal(&reason.to_string()),
        };

        let write = |bytes: &[u8]| {
            write_file(&path, bytes)
                .map_err(|error| Error::new(format!("cannot write {path}: {error}")))
        };
        if Script::read(&path)?.bytes != file.script.bytes {
            return refusal("it was changed while it ran");
        }
        write(&bytes)?;
        let old = std::mem::replace(&mut file.script.bytes, bytes);
        let Err(failure) = self.run(file, &mut Watch::Nothing) else {
            return Ok(Some("updated".to_owned()));
        };
        write(&old)?;
        file.script.bytes = old;
        let failure = failure.to_string();
        let cause = failure.lines().find(|line| line.contains("error:")).or(failure.lines().next());
        refusal(&format!("the new checks would fail: {}", cause.unwrap_or_default()))
    }
}
