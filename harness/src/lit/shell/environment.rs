use std::collections::BTreeMap;
use std::env;
use std::ffi::OsString;

use super::lexer::Word;
use crate::lit::failure::Failure;

/// The variables of a command, as what `export` and `env` have made of those of this process.
#[derive(Clone, Default)]
pub struct Environment {
    /// A variable that was removed has no value.
    pub changes: BTreeMap<OsString, Option<String>>,
}

impl Environment {
    /// Applies the `NAME=VALUE`, `-u NAME` and `-i` that `words` starts with, and gives the rest.
    pub fn update<'w>(&mut self, mut words: &'w [Word]) -> Result<&'w [Word], Failure> {
        while let [first, rest @ ..] = words {
            words = match (first.as_text()?, rest) {
                ("-i", _) => {
                    self.changes = env::vars_os().map(|(name, _)| (name, None)).collect();
                    rest
                }
                ("-u", []) => rest,
                ("-u", [name, rest @ ..]) => {
                    self.changes.insert(name.as_text()?.into(), None);
                    rest
                }
                (text, _) => {
                    let Some((name, value)) = text.split_once('=') else { break };
                    self.changes.insert(name.into(), Some(value.to_owned()));
                    rest
                }
            };
        }
        Ok(words)
    }

    pub fn search_path(&self) -> Option<&str> {
        self.changes.get(&OsString::from("PATH"))?.as_deref()
    }
}
