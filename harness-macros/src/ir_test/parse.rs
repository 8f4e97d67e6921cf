use proc_macro2::{Group, TokenStream};
use syn::parse::{Parse, ParseStream, Parser};
use syn::punctuated::Punctuated;
use syn::{Attribute, Expr, Ident, Signature, Token, Visibility};

pub struct ParsedTest {
    pub options: Vec<TestOption>,
    pub attributes: Vec<Attribute>,
    pub visibility: Visibility,
    pub signature: Signature,
    /// Left as tokens: that is quicker, and leaves its errors to the compiler.
    pub body: Group,
}

/// `name` or `name = value`.
pub struct TestOption {
    pub name: Ident,
    pub value: Option<Expr>,
}

impl Parse for TestOption {
    fn parse(input: ParseStream) -> syn::Result<TestOption> {
        let name = input.parse()?;
        let value = input.parse::<Option<Token![=]>>()?.map(|_| input.parse()).transpose()?;
        Ok(TestOption { name, value })
    }
}

pub fn test(options: TokenStream, function: TokenStream) -> syn::Result<ParsedTest> {
    let options = Punctuated::<TestOption, Token![,]>::parse_terminated
        .parse2(options)?
        .into_iter()
        .collect();
    let parser = |input: ParseStream| {
        let (attributes, visibility) = (input.call(Attribute::parse_outer)?, input.parse()?);
        Ok(ParsedTest {
            options,
            attributes,
            visibility,
            signature: input.parse()?,
            body: input.parse()?,
        })
    };
    parser.parse2(function)
}
