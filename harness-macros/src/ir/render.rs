//! The expansion. It is written as text and lexed once, which is far quicker than token by token.

use std::fmt::Write;

use proc_macro2::{Span, TokenStream};
use quote::{quote, quote_spanned};

use super::ast::Rust;
use super::error::Error;
use super::script::{Field, FieldKind, Node, Script, Text};
use super::types::{Late, Type};

const SUPPORT: &str = "::ir_harness::__support::script";

/// The user's own Rust stays outside the blocks that import and declare names.
pub fn expansion(script: &Script, rust: Rust) -> TokenStream {
    let mut text = "Script { names [".to_owned();
    script.names.iter().for_each(|name| _ = write!(text, "{},", Text(name)));
    text.push_str("], items ");
    write_list(&mut text, &script.items, script);
    _ = write!(text, ", needs_verifier {} }}", script.needs_verifier);

    let mut structs = String::new();
    let names = write_struct(&mut structs, "Names", &script.fields);
    let result = format!("use {SUPPORT}::*; {structs} fields.built({names})");

    let lex = |code: String| code.parse::<TokenStream>().expect("the renderer writes valid tokens");
    let (lazy, result, world) = (lex(format!("{SUPPORT}::LazyScript")), lex(result), rust.world);
    let script = quote!({ static SCRIPT: #lazy = #lazy::new(#text); &SCRIPT });
    let (values, types) = (borrowed(rust.values), borrowed(rust.types));
    quote!({
        let fields = ::ir_harness::__support::script::build(&(#world), #script, &[#values], &[#types]);
        { #result }
    })
}

/// A value of the wrong type is shown on the user's token, while lints see that a macro wrote this.
fn borrowed(expressions: Vec<(Span, TokenStream)>) -> TokenStream {
    let borrow =
        |(span, expression)| quote_spanned!(Span::call_site().located_at(span)=> &#expression,);
    expressions.into_iter().map(borrow).collect()
}

/// The last is the block's value, so that no use of the result draws a further error.
pub fn errors(errors: Vec<Error>) -> TokenStream {
    let errors = errors
        .iter()
        .map(|Error { span, message }| quote_spanned!(*span=> ::core::compile_error!(#message)));
    quote!({ #(#errors);* })
}

/// Declares a struct, and gives the expression that makes it.
fn write_struct(out: &mut String, name: &str, fields: &[Field]) -> String {
    let (mut declared, mut made) = (String::new(), String::new());
    for Field { name, slot, kind } in fields {
        let (ty, value) = match kind {
            FieldKind::Handle(ty) => {
                (format!("handles::{ty}<'w>"), format!("{}({slot})", ty.to_lowercase()))
            }
            FieldKind::Loop(inner) => {
                let (ty, lifetime) =
                    (format!("Loop{slot}"), if inner.is_empty() { "" } else { "<'w>" });
                let names = write_struct(out, &ty, inner);
                (format!("LabelledLoop<'w, {ty}{lifetime}>"), format!("labelled({slot}, {names})"))
            }
        };
        _ = write!(declared, "r#{name}: {ty},");
        _ = write!(made, "r#{name}: fields.{value},");
    }
    let lifetime = if fields.is_empty() { "" } else { "<'w>" };
    _ = write!(out, "#[derive(Clone, Copy)] struct {name}{lifetime} {{ {declared} }}");
    format!("{name} {{ {made} }}")
}

fn write_node(out: &mut String, node: &Node, script: &Script) {
    match node {
        Node::Word(word) => out.push_str(word),
        Node::Code(code) => out.push_str(code),
        Node::Number(number) => _ = write!(out, "{number}"),
        Node::Type(Type::Variable(index)) => {
            write_type(out, script.inferred[*index].as_ref(), script)
        }
        Node::Type(ty) => write_type(out, Some(ty), script),
        Node::Apply(name, parts) => {
            out.push_str(name);
            out.push('(');
            write_all(out, parts, script);
            out.push(')');
        }
        Node::Record(name, fields) => {
            _ = write!(out, "{name} {{");
            for (name, value) in fields {
                _ = write!(out, "{name} ");
                write_node(out, value, script);
                out.push(',');
            }
            out.push('}');
        }
        Node::List(items) => write_list(out, items, script),
    }
}

fn write_list(out: &mut String, items: &[Node], script: &Script) {
    out.push('[');
    write_all(out, items, script);
    out.push(']');
}

fn write_all(out: &mut String, nodes: &[Node], script: &Script) {
    for (position, node) in nodes.iter().enumerate() {
        if position > 0 {
            out.push(',');
        }
        write_node(out, node, script);
    }
}

fn write_type(out: &mut String, ty: Option<&Type>, script: &Script) {
    let parts: Vec<Node> = ty.map_or(Vec::new(), |ty| ty.parts().iter().map(Node::from).collect());
    _ = match ty {
        None | Some(Type::Variable(_)) => write!(out, "Type::Open"),
        Some(Type::Void) => write!(out, "Type::Void"),
        Some(Type::Int(bits)) => write!(out, "Type::Int({bits})"),
        Some(Type::Float(bits)) => write!(out, "Type::Float({bits})"),
        Some(Type::Ptr(space, _)) => write!(out, "Type::Ptr({space})"),
        Some(Type::Named(name)) => write!(out, "Type::Named({})", Text(name)),
        Some(Type::Late(late)) => match &**late {
            Late::Spliced(index) => write!(out, "Type::Spliced({index})"),
            Late::Of(index) => write!(out, "Type::Of({index})"),
            Late::Named(name) => write!(out, "Type::Named({})", Text(name)),
            Late::Field(whole, name) => {
                out.push_str("Type::Field(");
                write_type(out, Some(whole), script);
                write!(out, ", {})", Text(name))
            }
            Late::Element(array) => {
                out.push_str("Type::Element(");
                write_type(out, Some(array), script);
                write!(out, ")")
            }
        },
        Some(Type::Row(row, count, _)) => {
            _ = write!(out, "Type::{row:?}(Count::{count:?}, ");
            write_all(out, &parts, script);
            write!(out, ")")
        }
        Some(Type::Struct(_)) => {
            out.push_str("Type::Struct(");
            write_list(out, &parts, script);
            write!(out, ")")
        }
    };
}
