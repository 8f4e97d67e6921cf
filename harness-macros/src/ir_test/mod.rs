use proc_macro2::TokenStream;

pub fn expand(_: TokenStream, function: TokenStream) -> TokenStream {
    function
}
