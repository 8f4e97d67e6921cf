use std::ffi::OsStr;
use std::fs;
use std::path::{Component, Path, PathBuf, absolute};

use walkdir::WalkDir;

use crate::Result;
use crate::lit::discovery::is_set_aside;

const SITE: [&str; 2] = ["lit.site.cfg.py", "lit.site.cfg"];
const MAIN: [&str; 2] = ["lit.cfg.py", "lit.cfg"];
const LOCAL: [&str; 2] = ["lit.local.cfg.py", "lit.local.cfg"];

/// A configuration that bears on the tests under a path.
pub struct Location {
    /// As lit reads it: absolute, with its links. Under a build folder it need not exist.
    pub input: PathBuf,
    /// The nearest one.
    pub configuration: PathBuf,
    /// Where the suite starts, if no `lit.cfg` says so.
    pub unconfigured_root: Option<PathBuf>,
}

pub fn is_configuration(name: &OsStr) -> bool {
    [SITE, MAIN, LOCAL].as_flattened().iter().any(|known| name == *known)
}

impl Location {
    pub fn find(path: &Path) -> Result<Option<Location>> {
        let mut input = PathBuf::new();
        for component in absolute(path)?.components() {
            match component {
                Component::ParentDir => _ = input.pop(),
                _ => input.push(component),
            }
        }
        let main = input.ancestors().find_map(|it| file_in(it, SITE).or(file_in(it, MAIN)));
        if let Some(configuration) = main {
            return Ok(Some(Location { input, configuration, unconfigured_root: None }));
        }
        let above = input.ancestors().filter_map(|folder| file_in(folder, LOCAL)).last();
        let root = match &above {
            Some(local) => local.parent().unwrap_or(&input).to_owned(),
            None => input.clone(),
        };
        let below = || {
            let walk = WalkDir::new(&input).follow_links(true).sort_by_file_name().into_iter();
            let mut entries = walk.filter_entry(|it| !is_set_aside(it)).flatten();
            entries.find(|it| is_configuration(it.file_name())).map(|it| it.into_path())
        };
        let Some(configuration) = above.or_else(below) else { return Ok(None) };
        Ok(Some(Location { input, configuration, unconfigured_root: Some(root) }))
    }

    /// For a configuration that fails, perhaps for want of the one that CMake makes from a template.
    pub fn advice(&self) -> String {
        let folder = self.configuration.parent().unwrap_or(&self.configuration);
        let has_template = SITE.iter().any(|name| folder.join(format!("{name}.in")).is_file());
        if !has_template || file_in(folder, SITE).is_some() {
            return String::new();
        }
        let advice = "\nthis suite has a site configuration: name its folder in the build";
        let in_a_build = |project: &Path| {
            let builds = fs::read_dir(project).ok()?.flatten();
            let mut mirrors = builds.filter_map(|build| {
                let mirror =
                    |path: &Path| Some(build.path().join(path.strip_prefix(project).ok()?));
                file_in(&mirror(folder)?, SITE).and(mirror(&self.input))
            });
            mirrors.next()
        };
        match folder.ancestors().take(4).find_map(in_a_build) {
            Some(path) => format!("{advice}, such as {}", path.display()),
            None => advice.to_owned(),
        }
    }
}

fn file_in(folder: &Path, names: [&str; 2]) -> Option<PathBuf> {
    names.map(|name| folder.join(name)).into_iter().find(|path| path.is_file())
}
