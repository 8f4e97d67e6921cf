//! Translates what a Rust file shares with the shim into C++: an enum for each `shim_enum!`, and an
//! assertion on a function's type for each declaration in a `shim!` block.

use std::fs;
use std::path::Path;

use syn::parse::ParseStream;
use syn::{Attribute, FnArg, GenericArgument, Ident, Item, ItemEnum, PathArguments, ReturnType};
use syn::{Signature, Token, Type, Visibility};

/// The C++ that goes before the shim's own, and the C++ that goes after it.
#[derive(Default)]
pub struct Translation {
    pub enums: String,
    pub checks: String,
}

impl Translation {
    pub fn add(&mut self, file: &Path) {
        let source = fs::read_to_string(file).expect("the crate's sources are readable");
        // rustc reports a syntax error better than a build script can.
        let parsed = if source.contains("shim") { syn::parse_file(&source).ok() } else { None };
        for item in parsed.into_iter().flat_map(|file| file.items) {
            let Item::Macro(item) = item else { continue };
            if item.mac.path.is_ident("shim") {
                self.checks.extend(item.mac.parse_body_with(block));
            } else if item.mac.path.is_ident("shim_enum") {
                self.enums.extend(item.mac.parse_body().map(enumeration));
            }
        }
    }
}

fn enumeration(item: ItemEnum) -> String {
    let names: Vec<String> =
        item.variants.iter().map(|variant| variant.ident.to_string()).collect();
    format!(
        "namespace rust {{ enum class {} : unsigned {{ {} }}; }}\n",
        item.ident,
        names.join(", ")
    )
}

fn block(input: ParseStream) -> syn::Result<String> {
    let owner: Ident = input.parse()?;
    input.parse::<Token![:]>()?;
    let mut checks = String::new();
    while !input.is_empty() {
        input.call(Attribute::parse_outer)?;
        input.parse::<Visibility>()?;
        checks += &check(&owner, &input.parse()?);
        input.parse::<Token![;]>()?;
    }
    Ok(checks)
}

fn check(owner: &Ident, signature: &Signature) -> String {
    let parameters = signature.inputs.iter().map(|input| match input {
        FnArg::Receiver(_) => format!("rust::{owner}"),
        FnArg::Typed(parameter) => cpp_type(&parameter.ty),
    });
    let parameters = parameters.collect::<Vec<_>>().join(", ");
    let result = match &signature.output {
        ReturnType::Default => "void".to_owned(),
        ReturnType::Type(_, ty) => cpp_type(ty),
    };
    format!("CHECK_SIGNATURE(irh_{owner}_{}, {result}({parameters}));\n", signature.ident)
}

/// The type's name in namespace `rust` of `shim.h`.
fn cpp_type(ty: &Type) -> String {
    match ty {
        Type::Reference(reference) => cpp_type(&reference.elem),
        Type::Slice(slice) => format!("rust::Slice<{}>", cpp_type(&slice.elem)),
        Type::Path(path) => {
            let segment = path.path.segments.last().expect("a path has a segment");
            match &segment.arguments {
                PathArguments::AngleBracketed(generics) => match generics.args.first() {
                    Some(GenericArgument::Type(inner)) => {
                        format!("rust::{}<{}>", segment.ident, cpp_type(inner))
                    }
                    _ => format!("rust::{}", segment.ident),
                },
                _ if segment.ident == "bool" => "bool".to_owned(),
                _ => format!("rust::{}", segment.ident),
            }
        }
        _ => panic!("a shim function takes and returns only named types, slices and references"),
    }
}
