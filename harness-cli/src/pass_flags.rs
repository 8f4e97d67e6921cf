//! The flags of every command that runs a pipeline.

use std::ffi::{OsStr, OsString};
use std::path::{Path, PathBuf};
use std::time::Duration;

use ir_harness::process::Settings;
use ir_harness::{IrWorld, Result};

#[derive(clap::Args, Clone, Debug)]
pub struct PassFlags {
    /// A C++ plugin whose passes the pipeline may name
    #[arg(long, value_name = "PATH")]
    load_pass_plugin: Vec<PathBuf>,
    /// How long one run of the pipeline may take [default: 10, and 2 on generated programs]
    #[arg(long, value_name = "SECONDS", value_parser = seconds)]
    pub timeout: Option<Duration>,
    /// An option of LLVM or of a plugin. It may also stand alone, as in -inline-threshold 5
    #[arg(long, value_name = "OPTION", allow_hyphen_values = true)]
    pub llvm_option: Vec<String>,
}

impl PassFlags {
    /// For the workers that run the pipeline.
    pub fn settings(&self) -> Settings {
        let mut settings = Settings::default();
        settings.pass_time_limit = self.timeout;
        settings.llvm_options.clone_from(&self.llvm_option);
        settings
    }

    /// As `check` takes it, if one was given.
    pub fn timeout_flag(&self) -> Option<String> {
        self.timeout.map(|limit| format!("--timeout={}", limit.as_secs_f64()))
    }

    pub fn plugins(&self) -> &[PathBuf] {
        &self.load_pass_plugin
    }

    /// The same plugins and options, as `opt` takes them.
    pub fn for_opt(&self) -> impl Iterator<Item = String> {
        let plugins = self.load_pass_plugin.iter();
        let plugins = plugins.map(|plugin| format!("-load-pass-plugin={}", plugin.display()));
        plugins.chain(self.llvm_option.iter().cloned())
    }

    /// In such a worker, lets a world's pipelines name the plugins' passes.
    pub fn apply_to(&self, world: &IrWorld) -> Result {
        self.load_pass_plugin.iter().try_for_each(|path| world.load_plugin(path))
    }
}

pub fn seconds(text: &str) -> Result<Duration, &'static str> {
    let duration = text.parse().ok().and_then(|number| Duration::try_from_secs_f64(number).ok());
    duration.filter(|it| !it.is_zero()).ok_or("expected a number of seconds, more than zero")
}

/// Lets a command with [`PassFlags`] be called as `opt` is. Its own flags may have one dash, and
/// any other flag becomes the value of an `--llvm-option`.
pub fn spell_out_llvm_options(mut program: clap::Command, words: Vec<OsString>) -> Vec<OsString> {
    program.build();
    let command = words.get(1).and_then(|name| program.find_subcommand(name));
    let flags: Vec<&clap::Arg> = command.into_iter().flat_map(|it| it.get_arguments()).collect();
    let is_own = |name: &str| flags.iter().any(|flag| flag.get_long() == Some(name));
    if !is_own("llvm-option") {
        return words;
    }
    let spell_out = |word: &str| {
        let flag = word.strip_prefix("--").or(word.strip_prefix('-'))?;
        let name = flag.split('=').next()?;
        let is_long = name.len() > 1 && name.starts_with(char::is_alphabetic);
        is_long.then(|| match is_own(name) {
            true => format!("--{flag}"),
            false => format!("--llvm-option={word}"),
        })
    };
    let takes_files = flags.iter().any(|flag| flag.is_positional());
    let mut spelt: Vec<OsString> = Vec::new();
    for word in words {
        let is_value = spelt.last().is_some_and(|flag| flag == "--llvm-option");
        match (word.to_str().filter(|_| !is_value).and_then(spell_out), spelt.last_mut()) {
            (Some(long_form), _) => spelt.push(long_form.into()),
            (None, Some(option)) if lacks_value(option) && may_be_value(&word, takes_files) => {
                option.extend([OsStr::new("="), &word]);
            }
            (None, _) => spelt.push(word),
        }
    }
    spelt
}

fn lacks_value(option: &OsStr) -> bool {
    let option = option.to_str().and_then(|it| it.strip_prefix("--llvm-option="));
    option.is_some_and(|it| !it.contains('='))
}

/// Whether a plugin's option takes a value is not known yet, so the word itself must tell.
fn may_be_value(word: &OsStr, takes_files: bool) -> bool {
    let (path, text) = (Path::new(word), word.to_string_lossy());
    let is_file = path.exists() || path.extension().is_some_and(|it| it == "ll" || it == "bc");
    text.parse::<f64>().is_ok() || !(text.starts_with('-') || takes_files && is_file)
}
