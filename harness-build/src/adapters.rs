//! The C++ between cxx and the user's functions.
//!
//! cxx wants a function of exactly the declared type. An adapter is a template, so it has that
//! type, and makes an ordinary call: overloads and default arguments work as they do in C++.

use std::path::Path;

use crate::declarations::*;

pub const CONVERSIONS: &str = include_str!("conversions.h");

/// `source` is the file of declarations, at which the compiler's messages then point.
pub fn header(declarations: &Declarations, namespace: &str, source: &Path) -> String {
    let quoted_source = source.display().to_string().replace('\\', r"\\").replace('"', "\\\"");
    let at = |line| format!("#line {line} \"{quoted_source}\"\n");
    let mut text = "#pragma once\n#include \"ir_harness_conversions.h\"\n".to_owned();
    text.extend(declarations.headers.iter().map(|header| format!("#include \"{header}\"\n")));
    text.extend(LENT.iter().map(|lent| format!("namespace llvm {{ class {}; }}\n", lent.class)));
    text += &format!("namespace {namespace} {{\n");
    text.extend(declarations.namespaces.iter().map(|name| format!("using namespace {name};\n")));
    for (index, class) in declarations.classes.iter().enumerate() {
        text += &format!("{}using Class{index} = {};\n", at(class.line), class.cxx_name);
    }
    for (class, element) in declarations.checked_classes() {
        text +=
            &format!("inline bool is_{class}(size_t a) {{ return {}::isa(a); }}\n", kind(element));
    }
    for (index, function) in declarations.functions.iter().enumerate() {
        text += &format!("{}{}\n", at(function.line), adapter(function, index));
    }
    text + "}\n"
}

fn adapter(function: &Function, index: usize) -> String {
    let (mut carried, mut arguments) = (Vec::new(), Vec::new());
    let callee = match function.role {
        Role::Free => function.cxx_name.clone(),
        Role::Constructor(class) => format!("Class{class}"),
        Role::Static(class) => format!("Class{class}::{}", function.cxx_name),
        Role::Method(class) => {
            carried.push("self_".to_owned());
            format!("reinterpret_cast<Class{class} *>(self_)->{}", function.cxx_name)
        }
    };
    for (place, parameter) in function.parameters.iter().enumerate() {
        let name = format!("argument{}", place + 1);
        let take = match parameter {
            Parameter::Stream => {
                arguments.push("stream_".to_owned());
                continue;
            }
            Parameter::Lent(lent) => format!("ir_harness::Pointer<llvm::{}>::take", lent.class),
            Parameter::Given { ty, .. } => match ty.count {
                Count::One => format!("{}::take", kind(&ty.element)),
                Count::Optional => format!("{}::takeNullable", kind(&ty.element)),
                Count::List => format!("ir_harness::takeList<{}>", kind(&ty.element)),
            },
        };
        arguments.push(format!("{take}({name})"));
        carried.push(name);
    }
    let body = body(function, &format!("{callee}({})", arguments.join(", ")));
    let types: String = carried.iter().map(|name| format!(", class T_{name}")).collect();
    let parameters: Vec<String> = carried.iter().map(|name| format!("T_{name} {name}")).collect();
    format!("template <class R_{types}> R_ adapter{index}({}) {{ {body} }}", parameters.join(", "))
}

fn body(function: &Function, call: &str) -> String {
    let Some(Type { count, element }) = &function.result else { return format!("{call};") };
    let kind = kind(element);
    match (count, element) {
        _ if function.prints() => format!(
            "std::string text_; llvm::raw_string_ostream stream_(text_); {call}; \
             return {kind}::give<R_>(stream_.str());"
        ),
        (_, Element::Object(_)) => {
            format!(
                "return ir_harness::giveObject<R_>([&]() -> decltype(auto) {{ return {call}; }});"
            )
        }
        (Count::One, _) => format!("return {kind}::give<R_>({call});"),
        (Count::Optional, _) => format!("return ir_harness::giveOptional<R_, {kind}>({call});"),
        (Count::List, _) => format!("return ir_harness::giveList<R_, {kind}>({call});"),
    }
}

/// The struct of `conversions.h` that converts an element.
fn kind(element: &Element) -> String {
    let name = match element {
        Element::Number(number) => format!("Number<{}>", number.cxx),
        Element::Text => "Text".to_owned(),
        Element::Value(class) => format!("Pointer<llvm::{class}, llvm::Value>"),
        Element::Expr(class) => format!("Pointer<const llvm::{class}, const llvm::SCEV>"),
        Element::Loop => "Pointer<llvm::Loop>".to_owned(),
        Element::Object(class) => format!("Pointer<Class{class}>"),
    };
    format!("ir_harness::{name}")
}
