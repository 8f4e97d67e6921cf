//! The part of the shell's language that the runner understands: `|`, `&&`, quotes and redirections.

use std::iter::Peekable;
use std::str::Chars;

#[derive(Default)]
pub struct Command {
    /// For the shell. A parenthesis inside a word is escaped, since lit takes it as text.
    pub text: String,
    pub words: Vec<String>,
    pub input: Option<String>,
    pub output: Sink,
    pub errors: Sink,
    /// Only the shell knows what the fields above should be, as with `$x`, `*.ll` or `>>`.
    pub is_opaque: bool,
    /// As in `-pass-remarks=.*`, which stays as it is unless a file's name starts with `-`.
    pub has_wildcard_flag: bool,
}

#[derive(Clone, Default, PartialEq, Eq)]
pub enum Sink {
    /// Where the stream goes without a redirection.
    #[default]
    Usual,
    /// Where standard output usually goes.
    Pipe,
    File(String),
}

/// The pipelines that must all succeed, or nothing if the line has any other structure.
pub fn parse(line: &str) -> Option<Vec<Vec<Command>>> {
    let mut lexer = Lexer { characters: line.chars().peekable(), command: Command::default() };
    let (mut pipelines, mut pipeline) = (Vec::new(), Vec::new());
    loop {
        pipeline.push(lexer.command()?);
        match (lexer.characters.next(), lexer.characters.peek()) {
            (Some('|'), _) => {}
            (Some('&'), Some('&')) => {
                lexer.characters.next();
                pipelines.push(std::mem::take(&mut pipeline));
            }
            (None, _) => return Some(pipelines.into_iter().chain([pipeline]).collect()),
            _ => return None,
        }
    }
}

/// These are other files in each process.
const OWN_FILES: [&str; 3] = ["/dev/std", "/dev/fd/", "/proc/self/"];

struct Lexer<'a> {
    characters: Peekable<Chars<'a>>,
    command: Command,
}

impl Lexer<'_> {
    fn command(&mut self) -> Option<Command> {
        self.command.output = Sink::Pipe;
        loop {
            self.skip_blanks();
            let start = self.command.text.len();
            match self.characters.peek() {
                None | Some('|' | '&' | ';') => break,
                Some('<' | '>') => self.redirection("")?,
                Some(_) => {
                    let word = self.word()?;
                    let is_stream =
                        self.command.text[start..].bytes().all(|byte| byte.is_ascii_digit());
                    match self.characters.peek() {
                        Some('<' | '>') if is_stream => self.redirection(&word)?,
                        _ => self.command.words.push(word),
                    }
                }
            }
        }
        let is_keyword = ["!", "{", "[[", "time"].contains(&self.command.words.first()?.as_str());
        (!is_keyword).then(|| std::mem::take(&mut self.command))
    }

    fn redirection(&mut self, stream: &str) -> Option<()> {
        let operator: String =
            std::iter::from_fn(|| self.take_if(|next| "<>&".contains(next))).collect();
        self.skip_blanks();
        let (target, command) = (self.word()?, &mut self.command);

        match (stream, &*operator, &*target) {
            ("" | "0", "<", _) => command.input = Some(target),
            ("" | "1", ">", _) => command.output = Sink::File(target),
            ("2", ">", _) => command.errors = Sink::File(target),
            ("2", ">&", "1") => command.errors = command.output.clone(),
            _ => command.is_opaque = true,
        }
        Some(())
    }

    fn word(&mut self) -> Option<String> {
        self.characters.peek().filter(|first| !"#()|&;<>".contains(**first))?;
        let (mut word, mut open_quote) = (String::new(), None);
        while let Some(next) =
            self.take_if(|next| open_quote.is_some() || !" \t|&;<>".contains(next))
        {
            match (next, open_quote) {
                _ if open_quote == Some(next) => open_quote = None,
                (_, Some('\'')) => word.push(next),
                ('"' | '\'', None) => open_quote = Some(next),
                ('\\', None) => word.push(self.take_if(|_| true)?),
                ('\\', _) => {
                    word.push(self.take_if(|next| "\"\\$`".contains(next)).unwrap_or('\\'))
                }
                ('`', _) => return None,
                ('$', _) if self.characters.peek().is_some_and(|next| "({'".contains(*next)) => {
                    return None;
                }
                ('*' | '?' | '[', None) if word.starts_with('-') => {
                    self.command.has_wildcard_flag = true;
                    word.push(next);
                }
                ('$', _) | ('*' | '?' | '[' | '{' | '~', None) => {
                    self.command.is_opaque = true;
                    word.push(next);
                }
                ('(' | ')', None) => {
                    self.command.text.insert(self.command.text.len() - 1, '\\');
                    word.push(next);
                }
                _ => word.push(next),
            }
        }
        self.command.is_opaque |= OWN_FILES.iter().any(|path| word.contains(path));
        open_quote.is_none().then_some(word)
    }

    fn skip_blanks(&mut self) {
        while self.take_if(|next| next == ' ' || next == '\t').is_some() {}
    }

    fn take_if(&mut self, is_wanted: impl FnOnce(char) -> bool) -> Option<char> {
        self.characters
            .next_if(|next| is_wanted(*next))
            .inspect(|next| self.command.text.push(*next))
    }
}
