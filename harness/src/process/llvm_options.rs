//! LLVM's options in this process. A plugin's are unknown until it is loaded, so they wait.

use std::fmt::Write;
use std::process;
use std::sync::{Mutex, MutexGuard, PoisonError};

use crate::llvm::Record;
use crate::llvm::process::{is_option, set_options};
use crate::{Error, Result};

struct Options {
    set: Vec<String>,
    waiting: Vec<Waiting>,
}

/// An option that neither LLVM nor a plugin has taken in this process.
struct Waiting {
    /// The flag and its values.
    words: Vec<String>,
    complaint: String,
    /// The process that fails if it is never set. None does, once a worker has set it.
    owner: Option<u32>,
}

static OPTIONS: Mutex<Options> = Mutex::new(Options { set: Vec::new(), waiting: Vec::new() });

fn options() -> MutexGuard<'static, Options> {
    OPTIONS.lock().unwrap_or_else(PoisonError::into_inner)
}

/// Sets options for the rest of the process, while no other thread uses LLVM.
pub fn add_options(words: &[String]) -> Result {
    let is_value = |word: &String| !word.starts_with('-') || word.parse::<f64>().is_ok();
    for option in words.chunk_by(|_, next| is_value(next)) {
        match set_options(option) {
            Ok(()) => options().set.extend_from_slice(option),
            Err(complaint) if is_option(&option[0]) => bail!("{complaint}"),
            Err(complaint) => options().waiting.push(Waiting {
                words: option.to_vec(),
                complaint,
                owner: Some(process::id()),
            }),
        }
    }
    Ok(())
}

/// To be called when a plugin has been loaded.
pub fn set_known_options() {
    let Options { set, waiting } = &mut *options();
    waiting.retain_mut(|Waiting { words, complaint, .. }| {
        if !is_option(&words[0]) {
            return true;
        }
        if let Err(refusal) = set_options(words) {
            *complaint = refusal;
            return true;
        }
        if let Some(record) = Record::of_this_worker() {
            let _ = writeln!(&record.plugin_options, "{}", flag_of(words));
        }
        set.append(words);
        false
    });
}

/// An option of this process has served its purpose if a worker has loaded its plugin.
pub(super) fn accept_options_of(worker: &Record) {
    if worker.plugin_options.is_empty() {
        return;
    }
    let flags = worker.plugin_options.get();
    for option in &mut options().waiting {
        if flags.lines().any(|flag| flag == flag_of(&option.words)) {
            option.owner = None;
        }
    }
}

fn flag_of(words: &[String]) -> &str {
    words[0].split_once('=').map_or(&words[0], |(flag, _)| flag)
}

/// Fails if an option of this process was never set.
pub fn check_llvm_options() -> Result {
    let options = options();
    let unset = options.waiting.iter().find(|option| option.owner == Some(process::id()));
    unset.map_or(Ok(()), |option| Err(Error::new(&option.complaint)))
}

/// A test's own failure comes first, since it may have come before the plugin was loaded.
pub fn with_unset_options(failure: &str) -> String {
    match check_llvm_options() {
        Ok(()) => failure.to_owned(),
        Err(error) => format!(
            "{failure}\nan option was not set, perhaps as its plugin was not loaded yet: {error}"
        ),
    }
}

/// Those that are in force.
pub fn llvm_options() -> Vec<String> {
    options().set.clone()
}
