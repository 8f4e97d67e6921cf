//! LLVM's options in this process. A plugin's are unknown until it is loaded, so they wait.

use std::sync::{Mutex, MutexGuard, PoisonError};

use crate::llvm::process::{is_option, set_options};
use crate::{Error, Result};

struct Options {
    set: Vec<String>,
    /// Each is a flag and its values, with LLVM's complaint about it.
    waiting: Vec<(Vec<String>, String)>,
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
            Err(complaint) => options().waiting.push((option.to_vec(), complaint)),
        }
    }
    Ok(())
}

/// To be called when a plugin has been loaded.
pub fn set_known_options() {
    let Options { set, waiting } = &mut *options();
    waiting.retain_mut(|(option, complaint)| {
        !is_option(&option[0])
            || set_options(option)
                .map(|()| set.append(option))
                .map_err(|it| *complaint = it)
                .is_err()
    });
}

/// Fails if an option was never set.
pub fn check_llvm_options() -> Result {
    options().waiting.first().map_or(Ok(()), |(_, complaint)| Err(Error::new(complaint)))
}

/// Those that are in force.
pub fn llvm_options() -> Vec<String> {
    options().set.clone()
}
