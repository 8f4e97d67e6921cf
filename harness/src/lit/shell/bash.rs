//! For a suite whose configuration asks for bash. Most lines mean the same to both shells.

use super::lexer::{VERBATIM, Word};
use super::{Command, Joint, Pipeline, Shell, parse};
use crate::artifacts::quoted;

/// The programs that lit's shell replaces, and the flags with which that makes no difference.
const REPLACED: [(&str, &[&str]); 5] =
    [("cat", &[]), ("diff", &["-u"]), ("echo", &[]), ("mkdir", &["-p"]), ("rm", &["-f", "-rf"])];
/// Programs that one of the shells has built in, with a meaning of its own.
const BUILT_IN: [&str; 7] = ["cd", "env", "kill", "pwd", "time", "ulimit", "umask"];

impl Shell {
    /// Whether this shell is sure to do with a line what bash does.
    pub fn agrees_with_bash(&self, line: &str) -> bool {
        let is_plain = |(piece, quote): &(&str, Option<char>)| match quote {
            _ if piece.starts_with(VERBATIM) => true,
            Some('\'') => true,
            Some(_) => !piece.contains(['$', '`', '\\']),
            None => {
                let piece = piece.replace("2>&1", "").replace("&&", "");
                !piece.contains(|it| "$`\\#(){}[]~*?!&\n".contains(it))
                    && !["<<", "<>", ">|"].iter().any(|it| piece.contains(it))
            }
        };
        let agrees = |pipeline: &Pipeline| {
            pipeline.commands.iter().all(|it| self.is_program(it, pipeline.commands.len() > 1))
        };
        pieces(line).iter().all(is_plain) && parse(line).is_ok_and(|it| it.iter().all(agrees))
    }

    fn is_program(&self, command: &Command, is_piped: bool) -> bool {
        let mut words = command.words.iter().map(|it| &*it.text).skip_while(|it| *it == "not");
        let Some(name) = words.next() else { return false };
        let is_usual = |(operator, _): &(String, Word)| {
            ["<", ">", ">>", "2>", "2>>", "2>&"].contains(&&**operator)
        };
        command.redirections.iter().all(is_usual)
            && match REPLACED.iter().find(|(replaced, _)| *replaced == name) {
                Some(_) if is_piped && ["mkdir", "rm"].contains(&name) => false,
                Some((_, flags)) => words.all(|it| !it.starts_with('-') || flags.contains(&it)),
                None if BUILT_IN.contains(&name) || name.contains('=') => false,
                // An earlier line may build it.
                None if name.starts_with('/') => true,
                None => self.find_program(name, &self.environment).is_some(),
            }
    }

    /// One call of bash that runs a file's lines, each with its number, until one fails.
    pub fn bash_script(&self, lines: &[(usize, String)]) -> Pipeline {
        let lines = lines.iter().filter(|(_, line)| !line.is_empty()).map(|(number, line)| {
            let line = spelt_for_bash(line);
            let complaint = quoted(&format!("line {number} failed: {line}"));
            format!("{{ {line}; }} || {{ printf '%s\\n' {complaint} >&2; exit 1; }}\n")
        });
        let start = if self.pipefail { "set -o pipefail\n" } else { "" };
        let words =
            ["bash".to_owned(), "-c".to_owned(), start.to_owned() + &String::from_iter(lines)];
        let words = words.map(|text| Word { text, wildcard: None }).into();
        Pipeline { joint: Joint::Always, commands: vec![Command { words, ..Command::default() }] }
    }
}

fn spelt_for_bash(line: &str) -> String {
    let spell = |(piece, quote): (&str, Option<char>)| match piece.strip_prefix(VERBATIM) {
        None => piece.to_owned(),
        Some("%") => "%".to_owned(),
        Some(text) if !quoted(text).contains('\'') => text.to_owned(),
        Some(text) => {
            let quote = String::from_iter(quote);
            format!("{quote}{}{quote}", quoted(text))
        }
    };
    let line: String = pieces(line).into_iter().map(spell).collect();
    let mut parts = line.split("%{readfile:");
    let first = parts.next().unwrap_or_default().to_owned();
    parts.fold(first, |done, part| done + "$(cat " + &part.replacen('}', ")", 1))
}

/// Cuts a line at its quotes and its verbatim text, which keeps the mark in front. Each piece
/// comes with the quote that it is in.
fn pieces(line: &str) -> Vec<(&str, Option<char>)> {
    let (mut pieces, mut quote, mut rest) = (Vec::new(), None, line);
    while let Some(at) = rest.find([VERBATIM, '\'', '"', '\\']) {
        let (mark, after) = (char::from(rest.as_bytes()[at]), &rest[at + 1..]);
        if mark == VERBATIM {
            let (text, later) = after.split_once(VERBATIM).unwrap_or((after, ""));
            pieces.extend([(&rest[..at], quote), (&rest[at..=at + text.len()], quote)]);
            rest = later;
            continue;
        }
        let is_escape = mark == '\\' && quote != Some('\'') && after.starts_with(['\'', '"', '\\']);
        let (piece, later) = rest.split_at(at + 1 + usize::from(is_escape));
        pieces.push((piece, quote));
        quote = match quote {
            None if mark != '\\' => Some(mark),
            Some(open) if open == mark => None,
            _ => quote,
        };
        rest = later;
    }
    pieces.push((rest, quote));
    pieces
}
