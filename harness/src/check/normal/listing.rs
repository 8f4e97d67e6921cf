use std::borrow::Cow;

use rustc_hash::FxHashMap;

use super::spelling::respell;
use crate::ir_text::{before, definition, first_global, is_numbered};
use crate::llvm::Mod;

/// A module's text, sorted by what each line is, respelt, and without what a snapshot leaves out.
#[derive(Default)]
pub struct Listing<'a> {
    /// Module assembly, comdats and named globals.
    pub globals: Vec<Cow<'a, str>>,
    /// In the module's order.
    pub functions: Vec<Function<'a>>,
    pub named_metadata: Vec<Cow<'a, str>>,
    /// The line of each struct type, unnamed variable and metadata node, by its reference.
    pub definitions: FxHashMap<&'a str, Cow<'a, str>>,
    pub unnamed_variables: Vec<&'a str>,
    pub attribute_groups: FxHashMap<&'a str, &'a str>,
}

pub struct Function<'a> {
    pub reference: &'a str,
    pub is_intrinsic: bool,
    /// The header, then any body.
    pub lines: Vec<Cow<'a, str>>,
}

const LEFT_OUT: [&str; 3] = ["source_filename = ", "target ", "!llvm.ident = "];

impl<'a> Listing<'a> {
    pub fn of(module: Mod, text: &'a str) -> Listing<'a> {
        let mut listing = Listing::default();
        let mut functions = module.functions();
        let mut lines = text.lines().map(|line| before(line, ";"));
        while let Some(line) = lines.next() {
            if !line.starts_with("define ") && !line.starts_with("declare ") {
                listing.add(line);
                continue;
            }
            let mut function = Function {
                reference: first_global(line).expect("a function has a name or a number"),
                is_intrinsic: functions
                    .next()
                    .is_some_and(|function| function.is_known_intrinsic()),
                lines: vec![respell(line)],
            };
            if line.starts_with("define ") {
                function.lines.extend(lines.by_ref().take_while(|line| *line != "}").map(respell));
                function.lines.push("}".into());
            }
            listing.functions.push(function);
        }
        listing
    }

    fn add(&mut self, line: &'a str) {
        if line.is_empty() || LEFT_OUT.iter().any(|start| line.starts_with(start)) {
            return;
        }
        if let Some((group, attributes)) = line.strip_prefix("attributes ").and_then(definition) {
            self.attribute_groups.insert(group, attributes[1..attributes.len() - 1].trim());
            return;
        }
        match definition(line) {
            Some((reference, _)) if reference.starts_with('%') || is_numbered(reference) => {
                self.unnamed_variables.extend(reference.starts_with('@').then_some(reference));
                self.definitions.insert(reference, respell(line));
            }
            _ if line.starts_with('!') => self.named_metadata.push(line.into()),
            _ => self.globals.push(respell(line)),
        }
    }

    /// What follows the `=` in the definition of a reference.
    pub fn body_of(&self, reference: &str) -> Option<&str> {
        Some(definition(self.definitions.get(reference)?)?.1)
    }
}
