//! The files that a failure leaves under `target/`.

use std::path::PathBuf;
use std::sync::OnceLock;
use std::{env, fs, thread};

use crate::{fnv, write_file};

/// `target/ir-harness/<program>/<stem>.<extension>`. An installed program uses `ir-harness-out/`.
pub(crate) fn path(stem: &str, extension: &str) -> PathBuf {
    folder().join(format!("{}.{extension}", file_name(stem)))
}

/// Writes the file at [`path`], and says where that is, or why it is not there.
pub(crate) fn write(stem: &str, extension: &str, contents: &str) -> String {
    let path = path(stem, extension);
    let written = fs::create_dir_all(folder()).and_then(|()| write_file(&path, contents));
    match written {
        Ok(()) => path.display().to_string(),
        Err(error) => format!("{} (not written: {error})", path.display()),
    }
}

/// libtest names a test's thread after the test.
pub(crate) fn test_name() -> String {
    thread::current().name().unwrap_or("unnamed").to_owned()
}

/// A short file name that is different for each text, and in which nothing has a meaning.
pub(crate) fn file_name(text: &str) -> String {
    const MOST_CHARACTERS: usize = 120;
    let is_plain = |character: char| character.is_ascii_alphanumeric() || character == '_';
    let kept =
        text.replace("::", "-").replace(|character| !is_plain(character) && character != '-', "_");
    if kept.len() <= MOST_CHARACTERS && text.split("::").all(|part| part.chars().all(is_plain)) {
        return kept;
    }
    let hash = fnv::extend(fnv::EMPTY, text);
    format!("{}-{hash:08x}", &kept[..kept.len().min(MOST_CHARACTERS)])
}

/// Quotes a word for a command that the user is meant to paste into a shell.
pub(crate) fn quoted(word: &str) -> String {
    shlex::try_quote(word).map_or_else(|_| format!("{word:?}"), Into::into)
}

static KEPT_FOLDER: OnceLock<PathBuf> = OnceLock::new();

/// For a process that is about to change its current folder.
#[cfg(feature = "lit")]
pub(crate) fn keep_folder() {
    let _ = KEPT_FOLDER.set(folder());
}

fn folder() -> PathBuf {
    if let Some(kept) = KEPT_FOLDER.get() {
        return kept.clone();
    }
    let program = env::current_exe().unwrap_or_default();
    // Cargo marks its target folder, wherever the user has put it.
    let target = program.ancestors().find(|folder| folder.join("CACHEDIR.TAG").exists());
    let name = program.file_stem().unwrap_or_default().to_string_lossy();
    let is_hash = |end: &str| end.len() == 16 && end.bytes().all(|byte| byte.is_ascii_hexdigit());
    let name = name.rsplit_once('-').filter(|(_, end)| is_hash(end)).map_or(&*name, |it| it.0);
    match target {
        Some(target) => target.join("ir-harness").join(name),
        None => env::current_dir().unwrap_or_default().join("ir-harness-out"),
    }
}
