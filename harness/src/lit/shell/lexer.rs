use crate::Result;
use crate::artifacts::quoted;

/// Stands on both sides of text in which nothing has a meaning, such as a substituted path.
pub const VERBATIM: char = '\0';

pub enum Token {
    Word(Word),
    /// With the digits right before it, as in `2>`.
    Operator(String),
}

#[derive(Clone)]
pub struct Word {
    pub text: String,
    /// The word as a pattern of file names, if it has a `*` or a `?` outside quotes.
    pub wildcard: Option<String>,
}

const OPERATORS: [&str; 12] = ["||", "&&", "&>", ">&", ">>", "<&", "<>", ";", "|", "&", ">", "<"];

pub fn tokens(line: &str) -> Result<Vec<Token>> {
    let (mut lexer, mut tokens) = (Lexer { rest: line.trim_start() }, Vec::new());
    while !lexer.rest.is_empty() {
        tokens.push(lexer.token()?);
        lexer.rest = lexer.rest.trim_start();
    }
    Ok(tokens)
}

/// A line as a message shows it.
pub fn readable(line: &str) -> String {
    with_verbatim_parts(line, |part| if part == "%" { part.to_owned() } else { quoted(part) })
}

fn with_verbatim_parts(text: &str, spell: impl Fn(&str) -> String) -> String {
    let parts = text.split(VERBATIM).enumerate();
    parts.map(|(index, part)| if index % 2 == 1 { spell(part) } else { part.to_owned() }).collect()
}

struct Lexer<'a> {
    rest: &'a str,
}

impl Lexer<'_> {
    fn token(&mut self) -> Result<Token> {
        if let Some(operator) = self.operator() {
            return Ok(Token::Operator(operator.to_owned()));
        }
        let word = self.word()?;
        if self.rest.starts_with(['<', '>'])
            && let Ok(stream) = word.text.parse::<u32>()
            && let Some(operator) = self.operator()
        {
            return Ok(Token::Operator(format!("{stream}{operator}")));
        }
        Ok(Token::Word(word))
    }

    fn operator(&mut self) -> Option<&'static str> {
        self.rest.bytes().next().filter(|first| b"|&;<>".contains(first))?;
        let operator = OPERATORS.into_iter().find(|operator| self.rest.starts_with(operator))?;
        self.rest = &self.rest[operator.len()..];
        Some(operator)
    }

    fn word(&mut self) -> Result<Word> {
        let (start, mut text) = (self.rest, String::new());
        let (mut has_bare_wildcard, mut has_quoted_wildcard) = (false, false);
        while let Some(next) = self.rest.chars().next() {
            if next.is_whitespace() || matches!(next, '|' | '&' | ';' | '<' | '>') {
                break;
            }
            // lit treats the first character of a word apart, and these follow it in that.
            let is_first = self.rest.len() == start.len();
            self.rest = &self.rest[next.len_utf8()..];
            match next {
                '"' | '\'' => {
                    let inside = self.quoted(next)?;
                    let written = || inside.split(VERBATIM).step_by(2);
                    has_quoted_wildcard |= !is_first && written().any(|it| it.contains(['*', '?']));
                    text += &inside;
                }
                '\\' if !is_first => {
                    let Some(escaped) = self.next() else { bail!("the line ends in a lone `\\`") };
                    self.push(escaped, &mut text);
                }
                '*' | '?' => {
                    let up_to_a_blank = start.split(char::is_whitespace).next().unwrap_or(start);
                    has_bare_wildcard |=
                        !is_first || !up_to_a_blank.contains(|it| "|&;<>'\"\\".contains(it));
                    text.push(next);
                }
                _ => self.push(next, &mut text),
            }
        }
        if has_bare_wildcard && has_quoted_wildcard {
            bail!("`{}` has a wildcard both inside and outside quotes", readable(&text));
        }
        let wildcard = has_bare_wildcard.then(|| with_verbatim_parts(&text, glob::Pattern::escape));
        Ok(Word { text: text.replace(VERBATIM, ""), wildcard })
    }

    fn quoted(&mut self, quote: char) -> Result<String> {
        let mut text = String::new();
        loop {
            match self.next() {
                None => bail!("a `{quote}` is never closed"),
                Some(next) if next == quote => return Ok(text),
                Some('\\') if quote == '"' && self.rest.starts_with(['"', '\\', '$']) => {
                    text.extend(self.next());
                }
                Some(next) => self.push(next, &mut text),
            }
        }
    }

    /// Verbatim text is taken whole, and keeps its marks.
    fn push(&mut self, character: char, text: &mut String) {
        text.push(character);
        if character == VERBATIM {
            let length = self.rest.find(VERBATIM).map_or(self.rest.len(), |end| end + 1);
            text.push_str(&self.rest[..length]);
            self.rest = &self.rest[length..];
        }
    }

    fn next(&mut self) -> Option<char> {
        self.rest.chars().next().inspect(|next| self.rest = &self.rest[next.len_utf8()..])
    }
}
