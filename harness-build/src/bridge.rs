//! The `cxx` bridge to the adapters. An object crosses as its address.

use crate::declarations::*;

pub fn module(declarations: &Declarations, namespace: &str) -> String {
    let mut items = "include!(\"ir_harness_adapters.h\");\n".to_owned();
    items.extend((0..declarations.classes.len()).map(|index| format!("type Class{index};\n")));
    for class in declarations.checked_classes().keys() {
        items += &format!("fn is_{class}(address: usize) -> bool;\n");
    }
    for (index, function) in declarations.functions.iter().enumerate() {
        let receiver = matches!(function.role, Role::Method(_)).then(|| "usize".to_owned());
        let types = receiver.into_iter().chain(function.parameters.iter().filter_map(parameter));
        let parameters: String = types.zip(0..).map(|(ty, at)| format!("a{at}: {ty}, ")).collect();
        let result = function.result.as_ref().map_or("()".to_owned(), result);
        items += &format!("fn adapter{index}({parameters}) -> Result<{result}>;\n");
    }
    format!(
        "#[cxx::bridge(namespace = \"{namespace}\")]\nmod ffi {{\n\
         struct ReturnedText {{ text: String, is_null: bool }}\n\
         unsafe extern \"C++\" {{\n{items}}}\n}}\n"
    )
}

fn parameter(parameter: &Parameter) -> Option<String> {
    match parameter {
        Parameter::Stream => None,
        Parameter::Lent(_) => Some("usize".to_owned()),
        Parameter::Given { ty, .. } => Some(match (ty.count, &ty.element) {
            (_, Element::Text) => "&str".to_owned(),
            (Count::List, element) => format!("&[{}]", carried(element)),
            (_, element) => carried(element).to_owned(),
        }),
    }
}

fn result(ty: &Type) -> String {
    match (ty.count, &ty.element) {
        (_, Element::Object(class)) => format!("UniquePtr<Class{class}>"),
        (Count::One, element) => carried(element).to_owned(),
        (_, element) => format!("Vec<{}>", carried(element)),
    }
}

fn carried(element: &Element) -> &'static str {
    match element {
        Element::Number(number) => number.rust,
        Element::Text => "ReturnedText",
        _ => "usize",
    }
}
