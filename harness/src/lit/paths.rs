//! lit's own substitutions, such as `%s`.

use std::path::Path;

use super::shell::VERBATIM;

/// What `%%` becomes: a verbatim `%`, which starts no substitution.
pub const PERCENT: &str = "\0%\0";

#[derive(Default)]
pub struct Paths {
    file: String,
    folder: String,
    name: String,
    scratch: String,
}

impl Paths {
    pub fn new(file: &Path, scratch: &Path) -> Paths {
        let text = |path: &Path| path.to_string_lossy().into_owned();
        Paths {
            file: text(file),
            folder: text(file.parent().unwrap_or(file)),
            name: text(file.file_name().unwrap_or_default().as_ref()),
            scratch: text(scratch),
        }
    }

    /// Each goes in as verbatim text, so nothing in a path has a meaning.
    pub fn insert_into(&self, line: &str) -> String {
        let line = line.replace("%%", PERCENT);
        let mut pieces = line.split('%');
        let first = pieces.next().unwrap_or_default().to_owned();
        pieces.fold(first, |done, piece| match self.lookup(piece) {
            Some((path, rest)) => format!("{done}{VERBATIM}{path}{VERBATIM}{rest}"),
            None => done + "%" + piece,
        })
    }

    pub fn has_temporary(line: &str) -> bool {
        let mut names =
            line.split('%').skip(1).map(|it| it.trim_start_matches(['{', '/', ':', 'e']));
        names.any(|name| name.starts_with(['t', 'T']))
    }

    /// The value of the substitution that the text after a `%` starts with, and the rest.
    pub fn lookup<'t>(&self, text: &'t str) -> Option<(String, &'t str)> {
        if let Some(inside) = text.strip_prefix('{') {
            let (name, rest) = inside.split_once('}')?;
            return Some((self.in_braces(name)?, rest));
        }
        if let Some(rest) = text.strip_prefix("basename_t") {
            return Some((self.name.clone(), rest));
        }
        let lettered = ["/e", "/", ":"].iter().find_map(|start| text.strip_prefix(start));
        let (letter, rest) = lettered.unwrap_or(text).split_at_checked(1)?;
        let path = self.of_letter(letter).filter(|_| letter == "t" || !text.starts_with("/e"))?;
        Some((if text.starts_with(':') { path.replacen('/', "", 1) } else { path }, rest))
    }

    fn in_braces(&self, name: &str) -> Option<String> {
        match name {
            "s:basename" | "t:stem" => Some(self.name.clone()),
            "pathsep" => Some(":".to_owned()),
            "fs-sep" | "fs-src-root" | "fs-tmp-root" => Some("/".to_owned()),
            _ => match name.split_once(':')? {
                (letter, "real") => self.of_letter(letter.strip_prefix('/').unwrap_or(letter)),
                (letter, "regex_replacement") => {
                    let path = self.of_letter(letter.strip_prefix('/')?)?;
                    Some(path.replace('@', "\\@").replace('&', "\\&"))
                }
                _ => None,
            },
        }
    }

    fn of_letter(&self, letter: &str) -> Option<String> {
        match letter {
            "s" => Some(self.file.clone()),
            "S" | "p" => Some(self.folder.clone()),
            "t" => Some(format!("{}/{}.tmp", self.scratch, self.name)),
            "T" => Some(self.scratch.clone()),
            _ => None,
        }
    }
}
