//! `#[derive(Decode)]`: the reading side of what `render` writes, for the types of a script.

use proc_macro2::TokenStream;
use quote::quote;
use syn::{Data, DeriveInput, Fields};

pub fn derive(input: TokenStream) -> TokenStream {
    let DeriveInput { ident, data, .. } = syn::parse2(input).expect("a derive is given a type");
    let name = ident.to_string();
    let body = match data {
        Data::Struct(item) => {
            let fields = decode(&item.fields);
            quote!(tokens.expect(#name); Self #fields)
        }
        Data::Enum(item) => {
            let arms = item.variants.iter().map(|variant| {
                let (ident, fields) = (&variant.ident, decode(&variant.fields));
                let word = ident.to_string();
                quote!(#word => Self::#ident #fields,)
            });
            quote!(match tokens.word() { #(#arms)* other => tokens.refuse(other, #name) })
        }
        Data::Union(_) => quote!(compile_error!("a script has no unions")),
    };
    quote!(impl Decode for #ident { fn decode(tokens: &mut Tokens) -> Self { #body } })
}

fn decode(fields: &Fields) -> TokenStream {
    let parts = fields.iter().map(|field| match &field.ident {
        Some(ident) => {
            let name = ident.to_string();
            quote!(#ident: { tokens.expect(#name); Decode::decode(tokens) })
        }
        None => quote!(Decode::decode(tokens)),
    });
    match fields {
        Fields::Named(_) => quote!({ #(#parts),* }),
        Fields::Unnamed(_) => quote!((#(#parts),*)),
        Fields::Unit => TokenStream::new(),
    }
}
