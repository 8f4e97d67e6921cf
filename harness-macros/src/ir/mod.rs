//! `ir!`: tokens are parsed to a syntax tree, which is checked and lowered to a script, which is
//! rendered as a string for `ir_harness`'s interpreter.

#[cfg(test)]
mod any_tokens;
mod ast;
mod check;
mod decode;
mod error;
mod opcodes;
mod parse;
mod render;
mod script;
mod types;

use proc_macro2::TokenStream;

pub use self::decode::derive as derive_decode;

pub fn expand(input: TokenStream) -> TokenStream {
    let mut errors = Vec::new();
    let checked = parse::parse(input, &mut errors).map(|call| {
        let mut script = check::check(&call.input, &mut errors);
        script.needs_verifier |= !call.rust.types.is_empty() || !call.rust.values.is_empty();
        (script, call.rust)
    });
    match checked {
        Some((script, rust)) if errors.is_empty() => render::expansion(&script, rust),
        _ => render::errors(errors),
    }
}
