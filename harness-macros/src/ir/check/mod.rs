//! Resolves names, infers and checks types, follows control flow, and lowers the tree to a script.
//!
//! Checking goes on after a mistake. What was wrong then has a type that agrees with every other.

mod attributes;
mod calls;
mod exact;
mod expressions;
mod flags;
mod inference;
mod insertion;
mod instructions;
mod items;
mod loop_hints;
mod memory;
mod metadata;
mod names;
mod requirements;
mod statements;
mod structs;
mod structure;

use std::collections::HashMap;

use proc_macro2::Span;

use self::exact::Labels;
use self::inference::Inference;
use self::items::Global;
use self::names::Names;
use self::structure::Enclosing;
use super::ast::{Input, Struct};
use super::error::Error;
use super::script::{Node, Script};
use super::types::Type;

pub fn check(input: &Input, errors: &mut Vec<Error>) -> Script {
    let mut checker = Checker {
        errors,
        types: Inference::default(),
        names: Names::default(),
        globals: HashMap::new(),
        structs: HashMap::new(),
        body: Body::returning(Type::Void),
        needs_verifier: false,
        derivations: Vec::new(),
        requirements: Vec::new(),
    };
    let items = checker.input(input);
    for derive in std::mem::take(&mut checker.derivations) {
        derive(&mut checker);
    }
    checker.types.apply_fallbacks();
    for require in std::mem::take(&mut checker.requirements) {
        require(&mut checker);
    }
    Script {
        items,
        needs_verifier: checker.needs_verifier || checker.types.needed_the_run(),
        inferred: checker.types.solutions(),
        fields: checker.names.fields(&checker.types),
        names: checker.names.into_texts(),
    }
}

struct Checker<'a> {
    errors: &'a mut Vec<Error>,
    types: Inference,
    names: Names,
    globals: HashMap<&'a str, Global<'a>>,
    structs: HashMap<&'a str, &'a Struct>,
    body: Body,
    /// Whether anything is built that these checks do not fully cover.
    needs_verifier: bool,
    /// Each infers a type from one that was not known when it was met.
    derivations: Vec<Later>,
    /// Checks that wait for all types.
    requirements: Vec<Later>,
}

type Later = Box<dyn FnOnce(&mut Checker)>;

/// Where the checker stands in a function.
struct Body {
    result: Type,
    /// Whether control can get here.
    is_live: bool,
    /// A part did not parse, so nothing can be said about control flow.
    is_broken: bool,
    /// The code goes into an existing block, which it must not split.
    is_insertion: bool,
    enclosing: Vec<Enclosing>,
    labels: Labels,
}

impl Body {
    fn returning(result: Type) -> Body {
        Body {
            result,
            is_live: true,
            is_broken: false,
            is_insertion: false,
            enclosing: Vec::new(),
            labels: Labels::default(),
        }
    }
}

/// A checked expression.
struct Value {
    node: Node,
    ty: Type,
    span: Span,
}

impl Checker<'_> {
    fn error(&mut self, span: Span, message: impl Into<String>) {
        self.errors.push(Error::new(span, message));
    }

    /// Stands for an expression whose mistake has been reported.
    fn broken(&mut self, span: Span) -> Value {
        Value { node: Node::Word(""), ty: self.types.known_at_run_time(), span }
    }

    fn fail(&mut self, span: Span, message: impl Into<String>) -> Value {
        self.error(span, message);
        self.broken(span)
    }
}
