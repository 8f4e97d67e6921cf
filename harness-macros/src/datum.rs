//! `#[derive(Datum)]`: a struct crosses as its fields, in order.

use proc_macro2::TokenStream;
use quote::quote;
use syn::{Data, DeriveInput, Error, Meta, Result, Token, parse_quote};

pub fn expand(input: TokenStream) -> TokenStream {
    syn::parse2(input).and_then(|it| render(&it)).unwrap_or_else(Error::into_compile_error)
}

fn render(input: &DeriveInput) -> Result<TokenStream> {
    let (name, exec) = (&input.ident, quote!(::ir_harness::exec));
    let Data::Struct(data) = &input.data else {
        return Err(Error::new_spanned(name, "only a struct can cross to executed code"));
    };
    let members: Vec<_> = data.fields.members().collect();
    let types: Vec<_> = data.fields.iter().map(|field| &field.ty).collect();
    let header = |name_of_trait: TokenStream, bounds: Vec<syn::WherePredicate>| {
        let mut generics = input.generics.clone();
        generics.make_where_clause().predicates.extend(bounds);
        let (parameters, arguments, bounds) = generics.split_for_impl();
        quote!(impl #parameters #exec::#name_of_trait for #name #arguments #bounds)
    };
    let each_is = |bound| types.iter().map(|ty| parse_quote!(#ty: #exec::#bound)).collect();
    let [argument, datum] =
        [quote!(Argument), quote!(Datum)].map(|it| header(it.clone(), each_is(it)));

    // With `for`, a bound that does not hold is no error, and the struct is merely not plain.
    let plain = has_c_layout(input).then(|| {
        let fields = types.iter().map(|ty| parse_quote!(for<'any> #ty: #exec::Plain));
        let copy = parse_quote!(for<'any> Self: ::core::marker::Copy);
        let header = header(quote!(Plain), fields.chain([copy]).collect());
        quote! {
            #[automatically_derived]
            unsafe #header {
                fn layout() -> ::core::option::Option<#exec::support::Kind> {
                    ::core::option::Option::Some(#exec::support::Kind::record(::std::vec![#((
                        <#types as #exec::Plain>::layout()?,
                        ::core::mem::offset_of!(Self, #members),
                    )),*]))
                }
            }
        }
    });
    Ok(quote! {
        #[automatically_derived]
        #argument {
            fn kind() -> #exec::support::Kind {
                #exec::support::Kind::record(::std::vec![#((
                    <#types as #exec::Argument>::kind(),
                    ::core::mem::offset_of!(Self, #members),
                )),*])
            }

            fn pass<'pass>(self, scalars: &mut ::std::vec::Vec<#exec::support::Passed<'pass>>)
            where
                Self: 'pass,
            {
                #(#exec::Argument::pass(self.#members, scalars);)*
            }
        }

        #[automatically_derived]
        #datum {
            fn receive(from: &mut #exec::support::Received) -> ::ir_harness::Result<Self> {
                ::core::result::Result::Ok(Self { #(#members: #exec::Datum::receive(from)?),* })
            }
        }

        #plain
    })
}

fn has_c_layout(input: &DeriveInput) -> bool {
    let hints = input.attrs.iter().filter(|it| it.path().is_ident("repr")).filter_map(|it| {
        it.parse_args_with(syn::punctuated::Punctuated::<Meta, Token![,]>::parse_terminated).ok()
    });
    hints.flatten().any(|hint| hint.path().is_ident("C"))
}
