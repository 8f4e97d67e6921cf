//! A module as `opt -S` prints it.

use std::collections::{HashMap, HashSet};

use super::source::{code_of, function_name};

#[derive(Default)]
pub struct Module<'a> {
    pub functions: Vec<Function<'a>>,
    index: HashMap<&'a str, usize>,
    pub variables: Vec<&'a str>,
    pub attribute_groups: Vec<&'a str>,
    pub metadata: Vec<&'a str>,
}

pub struct Function<'a> {
    /// With its `@`.
    pub name: &'a str,
    /// The comment that spells them out.
    pub attributes: Option<&'a str>,
    pub header: &'a str,
    /// Without comments. An empty line parts two blocks.
    pub body: Vec<&'a str>,
}

impl<'a> Module<'a> {
    pub fn parse(text: &'a str) -> Module<'a> {
        let (mut module, mut attributes) = (Module::default(), None);
        let mut lines = text.lines().skip_while(|line| !line.starts_with("; ModuleID"));
        while let Some(line) = lines.next() {
            let is_numbered = |it: &str| it.starts_with(|digit: char| digit.is_ascii_digit());
            if let Some(name) = function_name(line) {
                let body = lines.by_ref().take_while(|line| *line != "}").map(code_of).collect();
                module.index.insert(name, module.functions.len());
                module.functions.push(Function { name, attributes, header: code_of(line), body });
            } else if line.starts_with('@') {
                module.variables.push(line);
            } else if line.starts_with("attributes #") {
                module.attribute_groups.push(line);
            } else if line.strip_prefix('!').is_some_and(is_numbered) {
                module.metadata.push(line);
            }
            attributes = line.strip_prefix("; ").filter(|it| it.starts_with("Function Attrs:"));
        }
        module
    }

    pub fn function(&self, name: &str) -> Option<&Function<'a>> {
        self.index.get(name).map(|index| &self.functions[*index])
    }

    /// The definitions of some nodes, such as `!7`, and of all that those refer to.
    pub fn metadata_behind(&self, mut wanted: Vec<&'a str>) -> Vec<&'a str> {
        let definitions: HashMap<_, _> =
            self.metadata.iter().filter_map(|line| line.split_once(" = ")).collect();
        let mut seen = HashSet::new();
        while let Some(node) = wanted.pop() {
            if let Some(definition) = definitions.get(node).filter(|_| seen.insert(node)) {
                let words = definition.split([' ', ',', '{', '}', '(', ')']);
                wanted.extend(words.filter(|word| word.starts_with('!')));
            }
        }
        let is_seen = |line: &&str| line.split_once(" = ").is_some_and(|it| seen.contains(it.0));
        self.metadata.iter().copied().filter(is_seen).collect()
    }
}
