//! A module as `opt -S` prints it.

use std::collections::{HashMap, HashSet};

use crate::ir_text::{
    before, bodies, code_of, first_global, is_numbered, references, with_references,
};

pub struct Module<'a> {
    /// In the order of the text.
    pub entities: Vec<Entity<'a>>,
    index: HashMap<&'a str, usize>,
}

/// What starts at the left margin.
pub struct Entity<'a> {
    pub kind: Kind,
    /// Such as `@f`, `#0`, `!llvm.ident` or `target triple`.
    pub name: &'a str,
    /// The header, for a function.
    pub line: &'a str,
    /// The comment that spells out those of a function.
    pub attributes: Option<&'a str>,
    /// An empty line parts two blocks.
    pub body: Vec<&'a str>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Kind {
    /// The target, module assembly, a type or a comdat.
    Preamble,
    /// Also an alias or an ifunc.
    Variable,
    Declaration,
    Definition,
    AttributeGroup,
    NamedMetadata,
    Node,
}

impl<'a> Module<'a> {
    pub fn parse(text: &'a str) -> Module<'a> {
        let lines = Vec::from_iter(text.lines().skip_while(|it| !it.starts_with("; ModuleID")));
        let ends: HashMap<_, _> =
            bodies(&lines).iter().map(|body| (body.lines.start, body.lines.end)).collect();
        let (mut entities, mut at) = (Vec::new(), 1);
        while let Some(line) = lines.get(at).map(|line| code_of(line)) {
            let end = ends.get(&at).copied().unwrap_or(at + 1);
            entities.extend(identify(line).map(|(kind, name)| Entity {
                kind,
                name,
                line,
                attributes:
                    lines[at - 1].strip_prefix("; ").filter(|it| it.starts_with("Function Attrs:")),
                body: lines.get(at + 1..end - 1).unwrap_or_default().to_vec(),
            }));
            at = end;
        }
        let index = entities.iter().map(|entity| entity.name).zip(0..).collect();
        Module { entities, index }
    }

    pub fn get(&self, name: &str) -> Option<&Entity<'a>> {
        self.index.get(name).map(|index| &self.entities[*index])
    }

    pub fn function(&self, name: &str) -> Option<&Entity<'a>> {
        self.get(name).filter(|entity| entity.kind == Kind::Definition)
    }

    pub fn all(&self, kind: Kind) -> impl Iterator<Item = &Entity<'a>> + Clone {
        self.entities.iter().filter(move |entity| entity.kind == kind)
    }

    /// The nodes and attribute groups that some texts refer to, directly or not, in their order.
    pub fn behind(&self, mut texts: Vec<&'a str>) -> Vec<&Entity<'a>> {
        let mut seen = HashSet::new();
        while let Some(text) = texts.pop() {
            let names = references(text).map(|reference| &text[reference]);
            let found =
                names.filter(|it| it.starts_with(['!', '#'])).flat_map(|it| self.index.get(it));
            texts.extend(found.filter(|at| seen.insert(**at)).map(|at| self.entities[*at].line));
        }
        let mut places = Vec::from_iter(seen);
        places.sort_unstable();
        places.into_iter().map(|at| &self.entities[at]).collect()
    }

    /// What a line says, whatever the numbers of the nodes and groups that say it.
    pub fn meaning(&self, line: &'a str) -> Vec<String> {
        let behind = self.behind(vec![line]).into_iter().map(|entity| entity.line);
        let unnumbered =
            |it| with_references(it, |name| name.starts_with(['!', '#']).then_some(""));
        [line].into_iter().chain(behind).map(unnumbered).collect()
    }
}

impl Entity<'_> {
    /// Without comments.
    pub fn code(&self) -> impl Iterator<Item = &str> {
        [self.line].into_iter().chain(self.body.iter().map(|line| code_of(line)))
    }
}

/// What a line of a module is about, or a pattern that starts as such a line does.
pub fn identify(line: &str) -> Option<(Kind, &str)> {
    let name = before(line, " =");
    Some(match line.split(' ').next()? {
        "define" => (Kind::Definition, first_global(line)?),
        "declare" => (Kind::Declaration, first_global(line)?),
        "attributes" => (Kind::AttributeGroup, name.strip_prefix("attributes ")?),
        "target" | "module" => (Kind::Preamble, name),
        _ => match line.chars().next()? {
            '%' | '$' => (Kind::Preamble, name),
            '@' => (Kind::Variable, name),
            '!' if is_numbered(name) => (Kind::Node, name),
            '!' => (Kind::NamedMetadata, name),
            _ => return None,
        },
    })
}
