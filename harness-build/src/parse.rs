//! Reads a file of declarations, whose syntax is Rust's.

use syn::ext::IdentExt;
use syn::parse::{ParseStream, Parser};
use syn::spanned::Spanned;
use syn::{Attribute, Error, FnArg, GenericArgument, Ident, LitStr, Macro, Pat, PathArguments};
use syn::{PatType, Result, ReturnType, Signature, Token, Visibility, braced};

use crate::declarations::*;

/// An error starts with its line and column.
pub fn parse(source: &str) -> std::result::Result<Declarations, String> {
    file.parse_str(source).map_err(|error| {
        let start = error.span().start();
        format!("{}:{}: {error}", start.line, start.column + 1)
    })
}

/// A function whose types are not yet looked up, as they may name a later class.
struct Written {
    cxx_name: Option<String>,
    signature: Signature,
    class: Option<usize>,
}

fn file(input: ParseStream) -> Result<Declarations> {
    let (mut declarations, mut written) = (Declarations::default(), Vec::new());
    input.call(Attribute::parse_inner)?;
    while !input.is_empty() {
        let cxx_name = cxx_name(input)?;
        if input.parse::<Option<Token![impl]>>()?.is_some() {
            let (name, body): (Ident, _);
            name = input.parse()?;
            braced!(body in input);
            if declarations.classes.iter().any(|class| name == class.name) {
                return Err(Error::new(name.span(), format!("`{name}` has an `impl` already")));
            }
            while !body.is_empty() {
                let class = Some(declarations.classes.len());
                written.push(function(&body, self::cxx_name(&body)?, class)?);
            }
            declarations.classes.push(Class {
                name: name.to_string(),
                cxx_name: cxx_name.unwrap_or_else(|| name.to_string()),
                line: name.span().start().line,
            });
        } else if input.parse::<Option<Token![use]>>()?.is_some() {
            declarations.namespaces.push(namespace(input)?);
        } else if input.peek2(Token![!]) {
            declarations.headers.push(header(input)?);
        } else {
            written.push(function(input, cxx_name, None)?);
        }
    }
    for function in written {
        let function = declarations.resolve(function)?;
        declarations.functions.push(function);
    }
    Ok(declarations)
}

fn cxx_name(input: ParseStream) -> Result<Option<String>> {
    let mut name = None;
    for attribute in input.call(Attribute::parse_outer)? {
        match attribute.meta.require_name_value().map(|pair| &pair.value) {
            _ if attribute.path().is_ident("doc") => {}
            Ok(syn::Expr::Lit(syn::ExprLit { lit: syn::Lit::Str(text), .. }))
                if attribute.path().is_ident("cxx_name") =>
            {
                name = Some(text.value());
            }
            _ => return Err(Error::new(attribute.span(), "expected `#[cxx_name = \"..\"]`")),
        }
    }
    Ok(name)
}

fn header(input: ParseStream) -> Result<String> {
    let include: Macro = input.parse()?;
    if !include.path.is_ident("include") {
        return Err(Error::new(include.path.span(), "expected `include!(\"header.h\");`"));
    }
    input.parse::<Token![;]>()?;
    Ok(include.parse_body::<LitStr>()?.value())
}

fn namespace(input: ParseStream) -> Result<String> {
    let mut names = Vec::new();
    while names.is_empty() || input.parse::<Option<Token![*]>>()?.is_none() {
        names.push(input.call(Ident::parse_any)?.to_string());
        input.parse::<Token![::]>().map_err(|error| {
            Error::new(error.span(), "`use` opens a whole namespace, as in `use llvm::*;`")
        })?;
    }
    input.parse::<Token![;]>()?;
    Ok(names.join("::"))
}

fn function(input: ParseStream, cxx_name: Option<String>, class: Option<usize>) -> Result<Written> {
    input.parse::<Visibility>()?;
    if !input.peek(Token![fn]) {
        return Err(input.error("expected `fn`, `impl`, `use` or `include!`"));
    }
    let signature = input.parse()?;
    input.parse::<Token![;]>()?;
    Ok(Written { cxx_name, signature, class })
}

impl Declarations {
    fn resolve(&self, Written { cxx_name, signature, class }: Written) -> Result<Function> {
        let name = &signature.ident;
        let refuse = |message: &str| Err(Error::new(name.span(), message));
        let role = match (class, signature.receiver()) {
            (None, None) => Role::Free,
            (None, Some(_)) => return refuse("a function with `self` belongs in an `impl`"),
            (Some(class), Some(_)) => Role::Method(class),
            (Some(class), None) => match cxx_name.clone().unwrap_or_else(|| name.to_string()) {
                called if called == "new" => Role::Constructor(class),
                _ => Role::Static(class),
            },
        };
        if self.functions.iter().any(|other| other.role.class() == class && *name == other.name) {
            return refuse(&format!(
                "`{name}` is declared twice\n\
                 give each overload a name of its own, with `#[cxx_name = \"{name}\"]` above it"
            ));
        }
        let typed = signature.inputs.iter().filter_map(|input| match input {
            FnArg::Typed(typed) => Some(typed),
            FnArg::Receiver(_) => None,
        });
        let function = Function {
            name: name.to_string(),
            cxx_name: cxx_name.unwrap_or_else(|| name.unraw().to_string()),
            line: name.span().start().line,
            role,
            parameters: typed.map(|typed| self.parameter(typed, class)).collect::<Result<_>>()?,
            result: match &signature.output {
                ReturnType::Default => None,
                ReturnType::Type(_, ty) => Some(self.result(ty, class)?),
            },
        };
        let returns = |element| {
            function
                .result
                .as_ref()
                .is_some_and(|ty| ty.count == Count::One && ty.element == element)
        };
        match role {
            _ if function.prints() && !returns(Element::Text) => {
                refuse("what a `raw_ostream` is given is the result, so declare `-> String`")
            }
            Role::Constructor(class) if !returns(Element::Object(class)) => {
                refuse("`new` is the constructor, so declare `-> Self`")
            }
            _ => Ok(function),
        }
    }

    fn parameter(&self, typed: &PatType, class: Option<usize>) -> Result<Parameter> {
        let name = match &*typed.pat {
            Pat::Ident(pattern) => Some(pattern.ident.to_string()),
            _ => None,
        };
        let (count, element) = split(&typed.ty)?;
        match LENT.iter().find(|lent| element == lent.class) {
            _ if count != Count::One => {}
            // With a name, it is any function that the test passes.
            Some(_) if element == "Function" && name.is_some() => {}
            Some(lent) => return Ok(Parameter::Lent(lent)),
            None if element == "raw_ostream" => return Ok(Parameter::Stream),
            None => {}
        }
        let ty = Type { count, element: self.element(element, class)? };
        let refuse = |message| Err(Error::new(typed.span(), message));
        match (name, count, &ty.element) {
            (None, ..) => refuse("the test passes this argument, so give it a name"),
            (_, Count::Optional, Element::Number(_) | Element::Text | Element::Object(_)) => {
                refuse("only a value, an expression or a loop can be an optional argument")
            }
            (_, Count::List, Element::Text | Element::Object(_)) => {
                refuse("a list of arguments holds numbers, values, expressions or loops")
            }
            (Some(name), ..) => Ok(Parameter::Given { name, ty }),
        }
    }

    fn result(&self, ty: &syn::Type, class: Option<usize>) -> Result<Type> {
        let (count, element) = split(ty)?;
        match self.element(element, class)? {
            Element::Object(_) if count == Count::List => Err(Error::new(
                ty.span(),
                "a list of results holds numbers, text, values, expressions or loops",
            )),
            element => Ok(Type { count, element }),
        }
    }

    fn element(&self, written: &Ident, class: Option<usize>) -> Result<Element> {
        let name = written.to_string();
        let own = self.classes.iter().position(|class| class.name == name);
        if let Some(class) = own.or(class.filter(|_| name == "Self")) {
            return Ok(Element::Object(class));
        }
        if let Some(number) = NUMBERS.iter().find(|number| number.rust == name) {
            return Ok(Element::Number(number));
        }
        match name.as_str() {
            "str" | "String" => Ok(Element::Text),
            "Loop" => Ok(Element::Loop),
            _ if name.starts_with("SCEV") => Ok(Element::Expr(name)),
            _ if is_value_class(&name) => Ok(Element::Value(name)),
            _ => Err(Error::new(
                written.span(),
                format!(
                    "`{name}` cannot cross here\n\
                     arguments and results are numbers, `bool`, `&str`, `String`, `Loop`, `SCEV`, \
                     `Value`, the subclasses of those two, and classes that have an `impl` in this file\n\
                     the harness supplies parameters of the types {}",
                    LENT.map(|lent| format!("`{}`", lent.class)).join(", ")
                ),
            )),
        }
    }
}

fn is_value_class(name: &str) -> bool {
    const OTHERS: [&str; 10] = [
        "Value",
        "User",
        "Argument",
        "BasicBlock",
        "Function",
        "Instruction",
        "PHINode",
        "CallBase",
        "MemIntrinsic",
        "UnaryInstruction",
    ];
    OTHERS.contains(&name)
        || ["Constant", "Global"].iter().any(|prefix| name.starts_with(prefix))
        || ["Inst", "Operator"].iter().any(|suffix| name.ends_with(suffix))
}

/// A `&` means nothing, as the C++ may take a pointer or a reference alike.
fn split(ty: &syn::Type) -> Result<(Count, &Ident)> {
    let refusal = || Error::new(ty.span(), "expected `T`, `Option<T>`, `&[T]` or `Vec<T>`");
    let several = |count, inner| match split(inner)? {
        (Count::One, element) => Ok((count, element)),
        _ => Err(refusal()),
    };
    let segment = match ty {
        syn::Type::Reference(reference) => return split(&reference.elem),
        syn::Type::Slice(slice) => return several(Count::List, &slice.elem),
        syn::Type::Path(path) if path.path.segments.len() == 1 => &path.path.segments[0],
        _ => return Err(refusal()),
    };
    let PathArguments::AngleBracketed(generics) = &segment.arguments else {
        return Ok((Count::One, &segment.ident));
    };
    match generics.args.first() {
        Some(GenericArgument::Type(inner)) if segment.ident == "Option" => {
            several(Count::Optional, inner)
        }
        Some(GenericArgument::Type(inner)) if segment.ident == "Vec" => several(Count::List, inner),
        _ => Err(refusal()),
    }
}
