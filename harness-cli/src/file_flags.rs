//! The flags with which a regression test asks to be checked.

use std::path::Path;
use std::time::Duration;

use clap::Parser;

use crate::check_flags::CheckFlags;
use crate::hook_flags::HookFlags;
use crate::pass_flags::seconds;

const COMMAND: &str = "ir-harness check %s";

/// Those that follow `ir-harness check %s` in a comment.
#[derive(Parser)]
#[command(no_binary_name = true)]
pub struct FileFlags {
    #[command(flatten)]
    pub check_flags: CheckFlags,
    #[command(flatten)]
    pub hook_flags: HookFlags,
    #[arg(long, value_parser = seconds)]
    pub timeout: Option<Duration>,
}

impl FileFlags {
    /// None if the file has no such comment, or its command does more than this one can say.
    pub fn of(path: &Path) -> Option<FileFlags> {
        let bytes = std::fs::read(path).ok()?;
        let text = String::from_utf8_lossy(&bytes);
        let flags = text.split_once(COMMAND)?.1.lines().next().unwrap_or_default();
        FileFlags::try_parse_from(shlex::split(&flags.replace("%%", "%"))?).ok()
    }
}
