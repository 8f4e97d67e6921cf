//! Tokens to the syntax tree. After a mistake, parsing goes on at the next statement or item.

mod attributes;
mod cursor;
mod expressions;
mod instructions;
mod items;
mod statements;
mod structs;
mod types;

use proc_macro2::TokenStream;

use self::cursor::Parser;
use super::ast::MacroCall;
use super::error::Error;

/// Gives nothing only if the call has no recognisable shape.
pub fn parse(tokens: TokenStream, errors: &mut Vec<Error>) -> Option<MacroCall> {
    let mut parser = Parser::new(tokens);
    let input = parser.input();
    errors.append(&mut parser.errors);
    let input = input.map_err(|error| errors.push(error)).ok()?;
    Some(MacroCall { input, rust: parser.rust })
}
