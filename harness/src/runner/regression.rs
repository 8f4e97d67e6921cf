//! The regression test that comes of a reduced program. It fails until the fault is mended.

use std::path::{Component, Path, PathBuf};

use super::Reduced;
use crate::artifacts::quoted;

const PLUGIN_FLAG: &str = "-load-pass-plugin=";

impl Reduced {
    /// Says where the [regression test](Reduced::regression_test) will be, as that names plugins from
    /// its own folder. The default is the current folder, or the one in which `Fuzz` writes the file.
    pub fn in_folder(self, folder: impl Into<PathBuf>) -> Reduced {
        Reduced { folder: folder.into(), ..self }
    }

    /// The text of a `.ll` file: RUN lines that give `opt` these flags, the start of the message,
    /// which has the input that shows a miscompile, and the program.
    ///
    /// If `opt` alone would not fail, as on a miscompile, a further line runs `ir-harness check`.
    pub fn regression_test(&self, opt_flags: &[String]) -> String {
        self.regression_test_with(opt_flags, &[])
    }

    /// Like [`regression_test`](Reduced::regression_test), with flags for `ir-harness check`.
    pub fn regression_test_with(&self, opt_flags: &[String], check_flags: &[String]) -> String {
        let words = |flags: &[String]| -> String {
            flags.iter().map(|flag| format!(" {}", self.word(flag))).collect()
        };
        let opt = format!("; RUN: opt{}", words(opt_flags));
        let check = format!("ir-harness check %s{}", words(check_flags));
        let commands = match self.symptom.shows_in_opt() {
            true => {
                format!("{opt} -verify-each -disable-output %s\n; For a fuller test: {check}\n")
            }
            // The check comes first, as it has a time limit.
            false => format!(
                "; RUN: {check}\n{opt} -S %s -o %t\n;\n\
                 ; `ir-harness` must be on the PATH. It checks the pipeline of the `opt` line.\n"
            ),
        };
        format!("{commands};\n{}", self.with_message())
    }

    /// A flag as a RUN line spells it.
    fn word(&self, flag: &str) -> String {
        let escaped = |text: &str| text.replace(['\n', '\r'], " ").replace('%', "%%");
        let plugin = flag.strip_prefix(PLUGIN_FLAG);
        let word = match plugin.map(|plugin| path_from(&self.folder, Path::new(plugin))) {
            Some(path) => format!("{PLUGIN_FLAG}%S/{}", escaped(&path.to_string_lossy())),
            None => escaped(flag),
        };
        let is_plain = |letter: char| letter.is_ascii_alphanumeric() || "-_=,./".contains(letter);
        if word.chars().all(is_plain) { word } else { quoted(&word) }
    }

    /// The program, under the start of the message as a comment.
    pub(super) fn with_message(&self) -> String {
        const MAX_LINES: usize = 32;
        // What follows names this machine's files, repeats the IR, or is advice.
        const LATER_PARTS: [&str; 6] =
            ["backtrace:", "to reproduce:", "its input is in", "  at ", "@@", "if "];
        const LIT_KEYWORDS: [&str; 6] =
            ["RUN:", "DEFINE:", "REQUIRES:", "UNSUPPORTED:", "XFAIL:", "ALLOW_RETRIES:"];
        let is_summary =
            |line: &&str| !line.is_empty() && !LATER_PARTS.iter().any(|it| line.starts_with(it));
        let lines = self.message.lines().take_while(is_summary).take(MAX_LINES);
        // Neither lit nor LLVM may find a line of their own in it.
        let comment: String =
            lines.map(|line| format!("; {}\n", line.replace('\r', " "))).collect();
        let comment = LIT_KEYWORDS
            .iter()
            .fold(comment, |text, keyword| text.replace(keyword, &keyword.replace(':', " :")));
        format!("{comment}\n{}", self.program)
    }
}

/// The way from a folder to a file, neither of which need exist.
fn path_from(folder: &Path, file: &Path) -> PathBuf {
    // `..` leads out of the real folder, and not out of a link to it.
    fn real(folder: &Path) -> PathBuf {
        let folder = std::path::absolute(Path::new(".").join(folder)).unwrap_or_default();
        folder.canonicalize().unwrap_or_else(|_| match folder.parent().zip(folder.file_name()) {
            Some((parent, name)) => real(parent).join(name),
            None => folder.clone(),
        })
    }
    let (from, to) = (real(folder), real(file.parent().unwrap_or(file)));
    let common = from.components().zip(to.components()).take_while(|(a, b)| a == b).count();
    let up = from.components().skip(common).map(|_| Component::ParentDir);
    up.chain(to.components().skip(common)).chain(file.components().next_back()).collect()
}
