//! Reading tokens. The macro runs unoptimised, so each is asked for its text only once.

use proc_macro2::{Delimiter, Spacing, Span, TokenStream, TokenTree};

use crate::ir::ast::{Name, Rust};
use crate::ir::error::{Error, Result};

/// Bounds the recursion of the macro, of rustc and of the interpreter.
const MOST_LEVELS: usize = 128;

pub struct Parser {
    tokens: Vec<Token>,
    pub position: usize,
    /// Where a mistake at the end of the current group is shown.
    end: Span,
    pub depth: usize,
    pub errors: Vec<Error>,
    pub rust: Rust,
    /// The names of the call's structs and statics, which may be used before they are defined.
    pub structs: Vec<String>,
    pub statics: Vec<String>,
}

pub struct Token {
    pub kind: Kind,
    pub tree: TokenTree,
}

#[derive(PartialEq)]
pub enum Kind {
    Word(String),
    /// With whether another mark follows at once.
    Mark(char, bool),
    Literal,
    Group(Delimiter),
}

/// What a `macro_rules!` fragment wraps is unwrapped if it is one name, label or literal, and
/// otherwise stands in parentheses.
fn tokens_of(stream: TokenStream) -> Vec<Token> {
    let mut tokens = Vec::new();
    for tree in stream {
        let kind = match &tree {
            TokenTree::Ident(ident) => {
                let text = ident.to_string();
                Kind::Word(text.strip_prefix("r#").map(str::to_owned).unwrap_or(text))
            }
            TokenTree::Punct(mark) => Kind::Mark(mark.as_char(), mark.spacing() == Spacing::Joint),
            TokenTree::Literal(_) => Kind::Literal,
            TokenTree::Group(group) if group.delimiter() != Delimiter::None => {
                Kind::Group(group.delimiter())
            }
            TokenTree::Group(fragment) => match tokens_of(fragment.stream()) {
                inner
                    if inner.len() == 1
                        || inner.len() == 2 && inner[0].kind == Kind::Mark('\'', true) =>
                {
                    tokens.extend(inner);
                    continue;
                }
                _ => Kind::Group(Delimiter::Parenthesis),
            },
        };
        tokens.push(Token { kind, tree });
    }
    tokens
}

impl Parser {
    pub fn new(stream: TokenStream) -> Parser {
        Parser {
            tokens: tokens_of(stream),
            position: 0,
            end: Span::call_site(),
            depth: 0,
            errors: Vec::new(),
            rust: Rust::default(),
            structs: Vec::new(),
            statics: Vec::new(),
        }
    }

    pub fn kind_at(&self, offset: usize) -> Option<&Kind> {
        match self.tokens.get(self.position + offset) {
            Some(token) => Some(&token.kind),
            None => None,
        }
    }

    pub fn is_done(&self) -> bool {
        self.position >= self.tokens.len()
    }

    pub fn span(&self) -> Span {
        self.tokens.get(self.position).map_or(self.end, |token| token.tree.span())
    }

    /// Of a parser that is not done.
    pub fn take(&mut self) -> TokenTree {
        self.position += 1;
        self.tokens[self.position - 1].tree.clone()
    }

    pub fn expected(&self, what: &str) -> Error {
        let found = match self.tokens.get(self.position) {
            None => return Error::new(self.end, format!("expected {what}")),
            Some(Token { kind: Kind::Group(delimiter), .. }) => opening(*delimiter).to_owned(),
            Some(token) => token.tree.to_string(),
        };
        Error::new(self.span(), format!("expected {what}, found `{found}`"))
    }

    /// A mistake at the next token.
    pub fn refuse<T>(&self, message: &str) -> Result<T> {
        Err(Error::new(self.span(), message))
    }

    /// Whether these marks come next, with no space between them.
    pub fn sees(&self, marks: &str) -> bool {
        let (marks, mut offset) = (marks.as_bytes(), 0);
        while offset < marks.len() {
            match self.kind_at(offset) {
                Some(&Kind::Mark(mark, joint))
                    if mark == marks[offset] as char && (joint || offset + 1 == marks.len()) =>
                {
                    offset += 1;
                }
                _ => return false,
            }
        }
        true
    }

    pub fn eat(&mut self, marks: &str) -> bool {
        let seen = self.sees(marks);
        self.position += if seen { marks.len() } else { 0 };
        seen
    }

    pub fn expect(&mut self, marks: &str) -> Result<()> {
        if self.eat(marks) { Ok(()) } else { Err(self.expected(&format!("`{marks}`"))) }
    }

    pub fn word(&self) -> Option<&str> {
        match self.kind_at(0) {
            Some(Kind::Word(word)) => Some(word),
            _ => None,
        }
    }

    pub fn eat_word(&mut self, word: &str) -> bool {
        let seen = self.word() == Some(word);
        self.position += usize::from(seen);
        seen
    }

    pub fn expect_word(&mut self, word: &str) -> Result<()> {
        if self.eat_word(word) { Ok(()) } else { Err(self.expected(&format!("`{word}`"))) }
    }

    pub fn name(&mut self, what: &str) -> Result<Name> {
        let Some(word) = self.word() else { return Err(self.expected(what)) };
        let name = Name { text: word.to_owned(), span: self.span() };
        self.position += 1;
        Ok(name)
    }

    pub fn sees_label(&self) -> bool {
        self.sees("'")
    }

    pub fn label(&mut self) -> Result<Name> {
        if self.eat("'") {
            self.name("a label")
        } else {
            Err(self.expected("a label, such as `'exit`"))
        }
    }

    pub fn literal(&mut self) -> Option<syn::Lit> {
        let TokenTree::Literal(literal) = &self.tokens.get(self.position)?.tree else {
            return None;
        };
        self.position += 1;
        Some(syn::Lit::new(literal.clone()))
    }

    /// Takes a literal only if `convert` accepts it.
    pub fn literal_as<T>(&mut self, convert: impl FnOnce(syn::Lit) -> Option<T>) -> Option<T> {
        let converted = convert(self.literal()?);
        self.position -= usize::from(converted.is_none());
        converted
    }

    pub fn string(&mut self) -> Option<String> {
        self.literal_as(|it| if let syn::Lit::Str(text) = it { Some(text.value()) } else { None })
    }

    /// A number that `accepts` takes, which is described by `what`.
    pub fn number(&mut self, what: &str, accepts: fn(u64) -> bool) -> Result<u64> {
        let number = self.literal_as(|literal| match literal {
            syn::Lit::Int(number) => number.base10_parse().ok().filter(|it| accepts(*it)),
            _ => None,
        });
        number.ok_or_else(|| self.expected(what))
    }

    pub fn sees_group(&self, delimiter: Delimiter) -> bool {
        matches!(self.kind_at(0), Some(Kind::Group(seen)) if *seen == delimiter)
    }

    /// Whether the group at `offset` starts with a word and a colon, as no statement does.
    pub fn group_starts_with_field(&self, offset: usize) -> bool {
        let TokenTree::Group(group) = &self.tokens[self.position + offset].tree else {
            return false;
        };
        let mut trees = group.stream().into_iter();
        matches!(trees.next(), Some(TokenTree::Ident(_)))
            && matches!(trees.next(), Some(TokenTree::Punct(mark))
                if mark.as_char() == ':' && !matches!(trees.next(), Some(TokenTree::Punct(next)) if next.as_char() == ':'))
    }

    /// Parses all that is inside the next group. Even after a mistake, the group is consumed.
    pub fn group<T>(
        &mut self,
        delimiter: Delimiter,
        parse: impl FnOnce(&mut Parser) -> Result<T>,
    ) -> Result<T> {
        let group = match self.tokens.get(self.position) {
            Some(Token { tree: TokenTree::Group(group), .. }) if self.sees_group(delimiter) => {
                group
            }
            _ => return Err(self.expected(&format!("`{}`", opening(delimiter)))),
        };
        let (inner, end) = (tokens_of(group.stream()), group.span_close());
        let outer = (std::mem::replace(&mut self.tokens, inner), self.position + 1, self.end);
        (self.position, self.end) = (0, end);
        let parsed = self.nested(parse).and_then(|parsed| {
            if self.is_done() { Ok(parsed) } else { Err(self.expected("nothing more")) }
        });
        (self.tokens, self.position, self.end) = outer;
        parsed
    }

    /// Counts one more level, until the enclosing [`nested`](Parser::nested) ends.
    pub fn deepen(&mut self) -> Result<()> {
        self.depth += 1;
        if self.depth <= MOST_LEVELS {
            return Ok(());
        }
        let message =
            format!("this is nested more than {MOST_LEVELS} levels deep\nname a part with `let`");
        Err(Error::new(self.span(), message))
    }

    pub fn nested<T>(&mut self, parse: impl FnOnce(&mut Parser) -> Result<T>) -> Result<T> {
        let depth = self.depth;
        let parsed = self.deepen().and_then(|()| parse(self));
        self.depth = depth;
        parsed
    }

    /// A list to the end of the group, with commas between its items and perhaps after the last.
    pub fn list<T>(&mut self, mut item: impl FnMut(&mut Parser) -> Result<T>) -> Result<Vec<T>> {
        let mut items = Vec::new();
        while !self.is_done() {
            items.push(item(self)?);
            if !self.is_done() {
                self.expect(",")?;
            }
        }
        Ok(items)
    }

    /// Records the mistake in what began at `start`, and goes on where `ends` first holds after it.
    pub fn recover(&mut self, error: Error, start: usize, ends: fn(&Parser) -> bool) {
        self.errors.push(error);
        self.position = self.position.max(start + 1);
        while !self.is_done() && !ends(self) {
            self.position += 1;
        }
    }

    pub fn previous(&self) -> Option<&Kind> {
        Some(&self.tokens.get(self.position.checked_sub(1)?)?.kind)
    }
}

fn opening(delimiter: Delimiter) -> &'static str {
    match delimiter {
        Delimiter::Brace => "{",
        Delimiter::Bracket => "[",
        Delimiter::Parenthesis | Delimiter::None => "(",
    }
}
