//! Compiles only the sources whose object is out of date, since each takes seconds for LLVM's
//! headers alone.

use std::fs;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use crate::depfile;

/// The object file of one source, and beside it a record of what it was made from.
pub struct Object {
    source: PathBuf,
    pub path: PathBuf,
}

impl Object {
    pub fn of(source: &Path, folder: &Path) -> Object {
        let mut hasher = DefaultHasher::new();
        source.hash(&mut hasher);
        Object { source: source.to_owned(), path: folder.join(format!("{:x}.o", hasher.finish())) }
    }

    /// The source, and each header that it read.
    pub fn inputs(&self) -> Vec<PathBuf> {
        depfile::inputs(&fs::read_to_string(self.path.with_extension("d")).unwrap_or_default())
    }

    fn record(&self) -> PathBuf {
        self.path.with_extension("record")
    }

    /// When each input was last changed, unless one is gone.
    fn input_times(&self) -> Option<Vec<SystemTime>> {
        self.inputs().iter().map(|input| fs::metadata(input).ok()?.modified().ok()).collect()
    }

    fn is_current(&self, command: &str) -> bool {
        let known = fs::read_to_string(self.record()).ok().zip(self.input_times());
        known.is_some_and(|(record, times)| record == format!("{command}\n{times:?}"))
    }
}

/// `build` has the flags, `-MD` among them, and no sources.
pub fn update(objects: &[Object], mut build: cc::Build) -> Result<(), cc::Error> {
    let command = format!("{:?}", build.try_get_compiler()?.to_command());
    let stale: Vec<&Object> = objects.iter().filter(|it| !it.is_current(&command)).collect();
    let start = SystemTime::now();
    let compiled = build.files(stale.iter().map(|it| &it.source)).try_compile_intermediates()?;
    for (object, compiled) in stale.into_iter().zip(compiled) {
        fs::write(object.record(), "")?;
        fs::rename(compiled.with_extension("d"), object.path.with_extension("d"))?;
        fs::rename(compiled, &object.path)?;
        // A file that was saved while the compiler ran may have been read before that.
        if let Some(times) = object.input_times().filter(|all| all.iter().all(|at| *at <= start)) {
            fs::write(object.record(), format!("{command}\n{times:?}"))?;
        }
    }
    Ok(())
}
