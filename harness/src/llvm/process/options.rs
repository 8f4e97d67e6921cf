use std::ffi::{CString, c_char, c_void};

use crate::llvm::ffi::{FromC, RawSlice, ToC};
use crate::llvm::{guarded, initialize_targets};

/// LLVM answers these by ending the process.
const QUESTIONS: [&str; 6] =
    ["h", "help", "help-hidden", "help-list", "help-list-hidden", "version"];

unsafe extern "C" {
    fn irh_parse_options(count: i32, words: *const *const c_char) -> *mut c_void;
    safe fn irh_is_option(name: RawSlice) -> bool;
}

/// Sets LLVM's command-line options for the rest of the process, while no other thread uses LLVM.
pub fn set_options(options: &[String]) -> Result<(), String> {
    if let Some(question) = options.iter().find(|option| QUESTIONS.contains(&name_of(option))) {
        return Err(format!("`{question}` sets nothing: ask `opt {question}` instead"));
    }
    let words = ["opt"].into_iter().chain(options.iter().map(String::as_str)).map(CString::new);
    let words: Vec<CString> = words.collect::<Result<_, _>>().map_err(|error| error.to_string())?;
    let pointers: Vec<*const c_char> = words.iter().map(|word| word.as_ptr()).collect();
    initialize_targets();
    // SAFETY: the words outlive the call, and the shim returns null or a string.
    let parse = || unsafe {
        Option::<String>::from_c(irh_parse_options(pointers.len() as i32, pointers.as_ptr()))
    };
    match guarded(parse) {
        Ok(None) => Ok(()),
        Ok(Some(complaint)) => Err(format!("LLVM refused `{}`\n{complaint}", options.join(" "))),
        Err(crash) => Err(format!("setting `{}` {crash}", options.join(" "))),
    }
}

/// Whether LLVM's library knows the name in a word such as `-inline-threshold=5`.
pub fn is_option(word: &str) -> bool {
    irh_is_option(name_of(word).to_c())
}

fn name_of(word: &str) -> &str {
    word.trim_start_matches('-').split('=').next().unwrap_or_default()
}
