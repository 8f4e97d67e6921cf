//! Writing a user's file, so that no failure and no other run leaves half of one.

use std::fs::{self, File};
use std::io::{self, Write};
use std::os::unix::fs::{MetadataExt, PermissionsExt};
use std::path::{Path, PathBuf};

/// Replaces a file's contents in one step. After an error the file is as it was.
///
/// A symbolic link stays one, and a file keeps its permissions. A read-only file is an error. A
/// device, a pipe and a file with several hard links are written in place.
///
/// ```
/// let file = std::env::temp_dir().join("ir-harness-example.ll");
/// ir_harness::write_file(&file, b"define void @f() { ret void }")?;
/// # std::fs::remove_file(file)?;
/// # Ok::<(), std::io::Error>(())
/// ```
pub fn write_file(path: impl AsRef<Path>, contents: impl AsRef<[u8]>) -> io::Result<()> {
    replace(path.as_ref(), contents.as_ref())
}

fn replace(path: &Path, contents: &[u8]) -> io::Result<()> {
    let existing = fs::metadata(path).ok();
    if existing.as_ref().is_some_and(|file| !file.is_file()) {
        return fs::write(path, contents);
    }
    if existing.as_ref().is_some_and(|file| file.permissions().readonly()) {
        return Err(io::Error::new(io::ErrorKind::PermissionDenied, "it is read-only"));
    }
    if existing.as_ref().is_some_and(|file| file.nlink() > 1) {
        let old = fs::read(path)?;
        return overwrite(path, contents).inspect_err(|_| _ = overwrite(path, &old));
    }
    let path = link_target(path)?;
    let mut file = tempfile::Builder::new()
        .prefix(".ir-harness")
        .permissions(fs::Permissions::from_mode(0o666))
        .tempfile_in(folder_of(&path))?;
    if let Some(existing) = existing {
        file.as_file().set_permissions(existing.permissions())?;
    }
    file.as_file_mut().write_all(contents)?;
    file.as_file().sync_data()?;
    Ok(file.persist(path).map(drop)?)
}

/// It frees no room before the end, so on a full disk the old contents still fit.
fn overwrite(path: &Path, contents: &[u8]) -> io::Result<()> {
    let mut file = File::options().write(true).open(path)?;
    file.write_all(contents)?;
    file.set_len(contents.len() as u64)
}

/// Keeps other runs from changing the file until the result is dropped. It makes the file's folder,
/// and locks that, since a write replaces the file itself.
pub(crate) fn lock(path: &Path) -> io::Result<File> {
    let path = link_target(path)?;
    fs::create_dir_all(folder_of(&path))?;
    let folder = File::open(folder_of(&path))?;
    folder.lock()?;
    Ok(folder)
}

/// Unlike `canonicalize`, this also follows a link to a file that does not exist yet.
fn link_target(path: &Path) -> io::Result<PathBuf> {
    const MAX_LINKS: usize = 40;
    let mut path = path.to_owned();
    for _ in 0..MAX_LINKS {
        match fs::read_link(&path) {
            Ok(target) => path = folder_of(&path).join(target),
            Err(_) => return Ok(path),
        }
    }
    Err(io::Error::other("its symbolic links form a loop"))
}

fn folder_of(path: &Path) -> &Path {
    path.parent().filter(|folder| *folder != "").unwrap_or(".".as_ref())
}

/// Differs once a file has been written again.
pub(crate) fn stamp(path: &Path) -> String {
    let facts = fs::metadata(path).ok().map(|file| (file.len(), file.modified().ok()));
    format!("{} {facts:?}", path.display())
}

/// The `.ll` and `.bc` files under a folder, in the order of their names, or one file of any name.
///
/// It is an error if there is none.
///
/// ```
/// # use ir_harness::prelude::*;
/// # let folder = tempfile::tempdir()?;
/// # let tests = folder.path();
/// # std::fs::write(tests.join("f.ll"), "define void @f() { ret void }")?;
/// for file in ir_harness::ir_files_under(tests)? {
///     let world = IrWorld::new();
///     world.load(file)?;
///     world.check_pass("default<O1>")?;
/// }
/// # Ok::<(), Error>(())
/// ```
pub fn ir_files_under(path: impl AsRef<Path>) -> crate::Result<Vec<PathBuf>> {
    let (path, mut files) = (path.as_ref(), Vec::new());
    for entry in walkdir::WalkDir::new(path).follow_links(true).sort_by_file_name() {
        let entry = match entry {
            Ok(entry) => entry,
            // An editor's lock is a link to nothing.
            Err(error) if error.depth() > 0 && error.path().is_some_and(|it| !it.exists()) => {
                continue;
            }
            Err(error) => bail!("cannot read {}: {error}", path.display()),
        };
        let is_ir = entry.path().extension().is_some_and(|it| it == "ll" || it == "bc");
        if !entry.file_type().is_dir() && (is_ir || entry.depth() == 0) {
            files.push(entry.into_path());
        }
    }
    if files.is_empty() {
        bail!("{} has no .ll or .bc file", path.display());
    }
    Ok(files)
}
