use proc_macro2::{Delimiter, Group, TokenStream, TokenTree};
use quote::{ToTokens, quote, quote_spanned};
use syn::spanned::Spanned;
use syn::{PatType, ReturnType};

use super::check::Test;
use super::launch;
use super::parse::{ParsedTest, TestOption};

const PROPTEST_CHECKS: [&str; 4] =
    ["prop_assert", "prop_assert_eq", "prop_assert_ne", "prop_assume"];

pub fn test(test: Test) -> TokenStream {
    let Test { options, attributes, visibility, mut signature, world, strategies, body, .. } = test;
    let support = quote!(::ir_harness::__support);
    let returns = std::mem::replace(&mut signature.output, ReturnType::Default);
    let output = match &returns {
        ReturnType::Default => quote!(()),
        ReturnType::Type(_, ty) => ty.to_token_stream(),
    };
    let world = world.map_or(quote!(_: &::ir_harness::IrWorld), ToTokens::into_token_stream);
    let body = with_proptest_checks_wrapped(body, &support);
    let run = quote! {
        #[allow(unused_mut)]
        let mut __body = || -> #output #body;
        #support::TestResult::into_result(__body())
    };

    let name = signature.ident.span();
    let mut function = None;
    let call = if strategies.is_empty() && !test.uses_rstest {
        // A function compiles faster than a closure. insta names snapshots after it.
        let ident = &signature.ident;
        function = Some(quote!(fn #ident(#world) #returns #body));
        quote_spanned!(name=> run(#ident))
    } else if strategies.is_empty() {
        quote_spanned!(name=> once(::std::boxed::Box::new(|#world| { #run })))
    } else {
        let parameters = strategies.iter().map(|(PatType { pat, ty, .. }, strategy)| {
            let label: String = pat
                .to_token_stream()
                .to_string()
                .trim_start_matches("mut ")
                .split_whitespace()
                .collect();
            quote_spanned!(strategy.span()=> #support::Parameter::new::<#ty>(#label, #strategy))
        });
        let bindings = strategies.iter().map(|(parameter, _)| parameter);
        quote_spanned! {name=>
            property(::std::vec![#(#parameters),*], &mut |#world, mut __arguments| {
                #(let #bindings = __arguments.take();)*
                #run
            })
        }
    };
    let is_given = |name: &str| options.iter().any(|option| option.name == name);
    let unsaved = (test.should_panic && !is_given("save")).then(|| quote!(save: false,));
    // Every test has a process that no other has used, which is all that `isolated` asks for.
    let options = options.iter().filter(|option| option.name != "isolated").map(option);
    let body = quote! {
        #function
        #support::Test {
            crate_folder: ::core::env!("CARGO_MANIFEST_DIR"),
            crate_name: ::core::env!("CARGO_CRATE_NAME"),
            #(#options,)*
            #unsaved
            ..#support::Test::DEFAULT
        }
        .#call;
    };
    if test.uses_rstest {
        return quote!(#(#attributes)* #[#support::test] #visibility #signature { #body });
    }
    let body = Group::new(Delimiter::Brace, body);
    launch::function(ParsedTest { options: Vec::new(), attributes, visibility, signature, body })
}

fn option(TestOption { name, value }: &TestOption) -> TokenStream {
    match &*name.to_string() {
        "cases" | "time_limit" | "memory_limit" => {
            quote!(#name: ::core::option::Option::Some(#value))
        }
        "llvm_options" => quote!(#name: &#value),
        _ => quote!(#name: #value),
    }
}

/// Makes `prop_assert!` and its kin work whatever the test returns.
fn with_proptest_checks_wrapped(group: Group, support: &TokenStream) -> Group {
    let is_punct = |token: &TokenTree, wanted: char| matches!(token, TokenTree::Punct(punct) if punct.as_char() == wanted);
    let mut tokens: Vec<TokenTree> = Vec::new();
    for token in group.stream() {
        let TokenTree::Group(inner) = token else {
            tokens.push(token);
            continue;
        };
        match &tokens[..] {
            [.., TokenTree::Ident(name), bang]
                if is_punct(bang, '!') && PROPTEST_CHECKS.iter().any(|check| name == check) =>
            {
                let mut start = tokens.len() - 2;
                while let [before @ .., first, second] = &tokens[..start]
                    && is_punct(first, ':')
                    && is_punct(second, ':')
                {
                    start = before.len()
                        - usize::from(matches!(before.last(), Some(TokenTree::Ident(_))));
                }
                let check = tokens.split_off(start);
                tokens.extend(quote!({ #support::stop_unless(|| { #(#check)* #inner; ::core::result::Result::Ok(()) }) }));
            }
            _ => tokens.push(with_proptest_checks_wrapped(inner, support).into()),
        }
    }
    let mut wrapped = Group::new(group.delimiter(), tokens.into_iter().collect());
    wrapped.set_span(group.span());
    wrapped
}
