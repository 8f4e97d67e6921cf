//! Makes a test function hand itself to a worker process.

use proc_macro2::TokenStream;
use quote::{quote, quote_spanned};
use syn::{Attribute, Meta};

use super::check::is_named;
use super::parse::ParsedTest;

/// With rstest, the function is that of one case, so its fixtures are made in the worker too.
pub fn function(test: ParsedTest) -> TokenStream {
    let ParsedTest { attributes, visibility, signature, body, .. } = test;
    let find = |name| attributes.iter().find(|attribute| is_named(attribute, name));
    let registration = find("test").is_none().then(|| quote!(#[::core::prelude::v1::test]));
    let expected = match find("should_panic") {
        None => quote!(None),
        Some(Attribute { meta: Meta::Path(_), .. }) => quote!(Any),
        Some(_) => quote!(Named),
    };
    let name = signature.ident.to_string();
    let launch = quote_spanned! {signature.ident.span()=>
        ::ir_harness::__support::launch(
            ::core::concat!(::core::module_path!(), "::", #name),
            || #body,
            ::ir_harness::__support::ExpectedPanic::#expected,
        )
    };
    quote!(#(#attributes)* #registration #visibility #signature { #launch })
}
