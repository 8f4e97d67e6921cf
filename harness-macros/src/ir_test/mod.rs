//! `#[ir_test]`: parse, check, render.

mod check;
mod launch;
mod parse;
mod render;

use proc_macro2::TokenStream;

pub fn expand(options: TokenStream, function: TokenStream) -> TokenStream {
    let checked = parse::test(options, function).and_then(check::test);
    checked.map_or_else(syn::Error::into_compile_error, render::test)
}

pub fn expand_launch(options: TokenStream, function: TokenStream) -> TokenStream {
    parse::test(options, function).map_or_else(syn::Error::into_compile_error, launch::function)
}
