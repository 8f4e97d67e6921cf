use super::lexer::{Token, Word, tokens};
use crate::Result;

pub struct Pipeline {
    pub joint: Joint,
    pub commands: Vec<Command>,
}

/// How a pipeline follows those before it. All joints bind alike, from left to right.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Joint {
    Always,
    AfterSuccess,
    AfterFailure,
    /// `&`, which lit reads but does not run.
    Background,
}

#[derive(Default)]
pub struct Command {
    /// At least one.
    pub words: Vec<Word>,
    /// Each operator, such as `2>`, with its target.
    pub redirections: Vec<(String, Word)>,
}

pub fn parse(line: &str) -> Result<Vec<Pipeline>> {
    let mut tokens = tokens(line)?.into_iter();
    let mut pipelines = Vec::new();
    if tokens.len() == 0 {
        return Ok(pipelines);
    }
    let mut pipeline = Pipeline { joint: Joint::Always, commands: Vec::new() };
    loop {
        let (command, separator) = command(&mut tokens)?;
        pipeline.commands.push(command);
        let joint = match separator.as_deref() {
            Some("|") => continue,
            Some("&&") => Joint::AfterSuccess,
            Some("||") => Joint::AfterFailure,
            Some("&") => Joint::Background,
            Some(_) => Joint::Always,
            None => break,
        };
        pipelines.push(std::mem::replace(&mut pipeline, Pipeline { joint, commands: Vec::new() }));
    }
    pipelines.push(pipeline);
    Ok(pipelines)
}

/// With the separator that ends it.
fn command(tokens: &mut impl Iterator<Item = Token>) -> Result<(Command, Option<String>)> {
    let mut command = Command::default();
    match tokens.next() {
        Some(Token::Word(word)) if !word.text.is_empty() => command.words.push(word),
        Some(Token::Operator(operator)) => bail!("expected a command before `{operator}`"),
        _ => bail!("a command is missing"),
    }
    loop {
        match tokens.next() {
            None => return Ok((command, None)),
            Some(Token::Word(word)) => command.words.push(word),
            Some(Token::Operator(operator)) if !operator.contains(['<', '>']) => {
                return Ok((command, Some(operator)));
            }
            Some(Token::Operator(operator)) => match tokens.next() {
                Some(Token::Word(target)) if !target.text.is_empty() => {
                    command.redirections.push((operator, target));
                }
                _ => bail!("expected a file's name after `{operator}`"),
            },
        }
    }
}
