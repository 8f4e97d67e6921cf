//! The `ir!` macro and the `#[ir_test]` attribute. Use them through the `ir-harness` crate.

mod datum;
mod ir;
mod ir_test;

use proc_macro::TokenStream;

/// This macro is part of the crate `ir-harness`, whose prelude exports it.
#[proc_macro]
pub fn ir(input: TokenStream) -> TokenStream {
    ir::expand(input.into()).into()
}

/// This attribute is part of the crate `ir-harness`, whose prelude exports it.
#[proc_macro_attribute]
pub fn ir_test(options: TokenStream, function: TokenStream) -> TokenStream {
    ir_test::expand(options.into(), function.into()).into()
}

/// What `#[ir_test]` puts on each test function. It is re-exported as `test`: rstest takes
/// such an attribute in place of `#[test]`, and hands it on to the function of each case.
#[doc(hidden)]
#[proc_macro_attribute]
pub fn launched_test(options: TokenStream, function: TokenStream) -> TokenStream {
    ir_test::expand_launch(options.into(), function.into()).into()
}

/// For the types that `ir!` hands to the harness.
#[doc(hidden)]
#[proc_macro_derive(Decode)]
pub fn derive_decode(input: TokenStream) -> TokenStream {
    ir::derive_decode(input.into()).into()
}

/// Lets a struct cross to and from executed code, as a struct of IR with the same fields.
///
/// One that is `#[repr(C)]` and `Copy`, and holds only numbers, raw pointers and arrays or such
/// structs of those, can also cross by reference.
#[proc_macro_derive(Datum)]
pub fn derive_datum(input: TokenStream) -> TokenStream {
    datum::expand(input.into()).into()
}
