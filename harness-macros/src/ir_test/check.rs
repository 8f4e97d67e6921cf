use proc_macro2::{Group, Span};
use quote::ToTokens;
use syn::{Attribute, Error, Expr, FnArg, Meta, PatType, Signature, Type, Visibility};

use super::parse::{ParsedTest, TestOption};

const OPTIONS: [&str; 8] =
    ["verify", "isolated", "llvm_options", "time_limit", "memory_limit", "cases", "seed", "save"];
const ORDER: &str = "write `#[ir_test]` first and `#[rstest]` below it";
const RSTEST_MARKS: [&str; 7] = ["case", "values", "from", "with", "files", "context", "by_ref"];

pub struct Test {
    pub options: Vec<TestOption>,
    pub attributes: Vec<Attribute>,
    pub visibility: Visibility,
    /// With only the parameters that are rstest's.
    pub signature: Signature,
    pub world: Option<PatType>,
    pub strategies: Vec<(PatType, Expr)>,
    pub body: Group,
    pub uses_rstest: bool,
    pub should_panic: bool,
}

pub fn test(parsed: ParsedTest) -> syn::Result<Test> {
    let ParsedTest { options, attributes, visibility, mut signature, body } = parsed;
    let has = |name: &str| attributes.iter().any(|attribute| is_named(attribute, name));
    // A function that rstest has generated has rstest's attribute as the source of its `fn`.
    if signature.fn_token.span.source_text().is_some_and(|source| source.contains("rstest")) {
        return Err(Error::new(
            Span::call_site(),
            format!("the attributes are in the wrong order: {ORDER}"),
        ));
    }
    let mut errors = Vec::new();
    let (mut world, mut strategies) = (None, Vec::new());
    for input in std::mem::take(&mut signature.inputs) {
        let FnArg::Typed(mut parameter) = input else {
            errors.push(Error::new_spanned(input, "a test is a free function, with no `self`"));
            continue;
        };
        if let Some(index) =
            parameter.attrs.iter().position(|attribute| is_named(attribute, "strategy"))
        {
            match parameter.attrs.remove(index).meta {
                Meta::NameValue(given) => strategies.push((parameter, given.value)),
                other => errors.push(Error::new_spanned(other, "write `#[strategy = shapes()]`")),
            }
        } else if is_world(&parameter.ty) && parameter.attrs.is_empty() {
            if world.is_some() {
                errors.push(Error::new_spanned(
                    &parameter,
                    "a test gets one world; make another with `IrWorld::new()`",
                ));
            }
            world = Some(parameter);
        } else {
            if !has("rstest") {
                errors.push(needs_rstest(&parameter));
            }
            signature.inputs.push(FnArg::Typed(parameter));
        }
    }
    errors.extend(
        signature.asyncness.map(|word| Error::new(word.span, "an `#[ir_test]` cannot be `async`")),
    );
    errors.extend(options.iter().enumerate().filter_map(|(index, option)| {
        let is_repeated = options[..index].iter().any(|earlier| earlier.name == option.name);
        Some(Error::new(
            option.name.span(),
            complaint(option, is_repeated, !strategies.is_empty())?,
        ))
    }));
    if let Some(all) = errors.into_iter().reduce(|mut all, error| {
        all.combine(error);
        all
    }) {
        return Err(all);
    }
    let (uses_rstest, should_panic) = (has("rstest"), has("should_panic"));
    Ok(Test {
        options,
        attributes,
        visibility,
        signature,
        world,
        strategies,
        body,
        uses_rstest,
        should_panic,
    })
}

fn complaint(option: &TestOption, is_repeated: bool, is_property: bool) -> Option<String> {
    let name = option.name.to_string();
    Some(match &*name {
        _ if !OPTIONS.contains(&&*name) => {
            format!("unknown option `{name}`; the options are {}", OPTIONS.join(", "))
        }
        _ if is_repeated => format!("`{name}` is given twice"),
        "isolated" if option.value.is_some() => "`isolated` takes no value".to_owned(),
        "isolated" => return None,
        _ if option.value.is_none() => format!("`{name}` needs a value: `{name} = ...`"),
        "cases" | "seed" | "save" if !is_property => {
            format!("`{name}` is for a test with a `#[strategy = ...]` parameter")
        }
        _ => return None,
    })
}

fn needs_rstest(parameter: &PatType) -> Error {
    let is_marked = parameter
        .attrs
        .iter()
        .any(|attribute| RSTEST_MARKS.iter().any(|mark| is_named(attribute, mark)));
    let message = if is_marked {
        format!("this parameter is rstest's: {ORDER}")
    } else {
        format!(
            "nothing supplies this parameter: make it `&IrWorld`, give it a `#[strategy = ...]`, or for a case or fixture {ORDER}"
        )
    };
    Error::new_spanned(parameter.pat.to_token_stream(), message)
}

pub fn is_named(attribute: &Attribute, name: &str) -> bool {
    attribute.path().segments.last().is_some_and(|segment| segment.ident == name)
}

fn is_world(ty: &Type) -> bool {
    match ty {
        Type::Group(group) => is_world(&group.elem),
        Type::Reference(reference) => {
            matches!(&*reference.elem, Type::Path(path) if path.path.segments.last().is_some_and(|last| last.ident == "IrWorld"))
        }
        _ => false,
    }
}
