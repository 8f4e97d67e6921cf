//! A shape as text. This is a stored format: `docs/fuzzing.md` specifies it.

use std::fmt;
use std::iter::Peekable;
use std::str::{FromStr, SplitWhitespace};

use super::Shape;
use super::statement::{Body, Kind, MOST_DEPTH, Statement};
use crate::world::unknown_name;
use crate::{Error, Result};

const VERSION: &str = "v1";
const FUNCLETS: &str = "funclets";

impl fmt::Display for Shape {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str(VERSION)?;
        if self.uses_funclets {
            write!(formatter, " {FUNCLETS}")?;
        }
        write_body(formatter, &self.body)
    }
}

fn write_body(formatter: &mut fmt::Formatter, body: &Body) -> fmt::Result {
    formatter.write_str(" {")?;
    for Statement { kind, numbers, bodies } in body {
        write!(formatter, " {}", kind.word())?;
        numbers[..kind.number_count()]
            .iter()
            .try_for_each(|number| write!(formatter, " {number}"))?;
        bodies.iter().try_for_each(|body| write_body(formatter, body))?;
    }
    formatter.write_str(" }")
}

type Words<'a> = Peekable<SplitWhitespace<'a>>;

impl FromStr for Shape {
    type Err = Error;

    fn from_str(text: &str) -> Result<Shape> {
        let mut words = text.split_whitespace().peekable();
        if words.next_if_eq(&VERSION).is_none() {
            bail!(
                "a shape starts with its format, and this release reads `{VERSION}`, not {}",
                found(words.next())
            );
        }
        let uses_funclets = words.next_if_eq(&FUNCLETS).is_some();
        let body = read_body(&mut words, 0)?;
        match words.next() {
            None => Ok(Shape { body, uses_funclets }),
            word => bail!("a shape ends with its last `}}`, but {} follows", found(word)),
        }
    }
}

fn read_body(words: &mut Words, depth: usize) -> Result<Body> {
    if words.next_if_eq(&"{").is_none() {
        bail!("expected `{{` in the shape, found {}", found(words.next()));
    }
    if depth > MOST_DEPTH {
        bail!("a shape's bodies nest at most {MOST_DEPTH} deep");
    }
    let mut body = Vec::new();
    while words.next_if_eq(&"}").is_none() {
        body.push(read_statement(words, depth)?);
    }
    Ok(body)
}

fn read_statement(words: &mut Words, depth: usize) -> Result<Statement> {
    let word = words.next();
    let Some(&kind) = Kind::ALL.iter().find(|kind| Some(kind.word()) == word) else {
        let problem = format!("expected a statement or `}}` in the shape, found {}", found(word));
        return Err(unknown_name(
            &problem,
            word.unwrap_or_default(),
            Kind::ALL.iter().map(|kind| kind.word().to_owned()),
        ));
    };
    let mut statement = Statement { kind, numbers: [0; 4], bodies: Vec::new() };
    for number in &mut statement.numbers[..kind.number_count()] {
        let word = words.next();
        let Some(parsed) = word.and_then(|word| word.parse().ok()) else {
            bail!(
                "`{}` takes {} numbers from 0 to 255, found {}",
                kind.word(),
                kind.number_count(),
                found(word)
            );
        };
        *number = parsed;
    }
    let counts = kind.body_counts();
    while statement.bodies.len() < *counts.start()
        || (statement.bodies.len() < *counts.end() && words.peek() == Some(&"{"))
    {
        statement.bodies.push(read_body(words, depth + 1)?);
    }
    Ok(statement)
}

fn found(word: Option<&str>) -> String {
    word.map_or("the end".to_owned(), |word| format!("`{word}`"))
}
