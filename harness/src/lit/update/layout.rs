//! Puts the new checks where FileCheck meets them in the order of the output.

use std::collections::{HashMap, HashSet};

use super::checks::{Run, Writer};
use super::coverage::Coverage;
use super::module::{Entity, Kind};
use super::pattern::Pattern;
use super::stripped::{SEPARATOR, Stripped};
use crate::Result;
use crate::ir_text::Body;

pub struct Layout<'l, 's> {
    pub file: &'l mut Stripped<'s>,
    pub writer: &'l mut Writer<'s>,
    pub coverage: &'l Coverage<'s>,
}

/// Entities without a body that are checked in one place.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Section<'s> {
    BeforeFunctions,
    DeclarationsBefore(&'s str),
    LastDeclarations,
    NamedMetadata,
}

/// For each run, by its place among them.
type Sections<'s> = Vec<HashMap<Section<'s>, Vec<&'s Entity<'s>>>>;

impl<'s> Layout<'_, 's> {
    pub fn add_checks(&mut self, bodies: &[Body<'s>]) -> Result {
        let (coverage, end) = (self.coverage, self.file.source.lines.len());
        let sections: Sections = self.writer.runs.iter().map(sections_of).collect();
        let add_section = |layout: &mut Self, section, at, subject| {
            layout.add_globals(at, subject, &|index, run| {
                let entities = sections[index].get(&section).into_iter().flatten();
                entities.filter_map(|entity| coverage.of_global(run, entity)).collect()
            })
        };
        let first = bodies.first().map_or(end, |first| first.lines.start);
        add_section(self, Section::BeforeFunctions, first, "a global variable")?;
        for (name, header, body) in self.places_of_functions(bodies) {
            add_section(self, Section::DeclarationsBefore(name), header, "a declaration")?;
            self.add_function(name, body)?;
        }
        add_section(self, Section::LastDeclarations, end, "a declaration")?;
        let numbered = |kind| move |_, run: &Run<'s>| coverage.of_numbered(run, kind);
        self.add_globals(end, "an attribute", &numbered(Kind::AttributeGroup))?;
        add_section(self, Section::NamedMetadata, end, "the metadata")?;
        self.add_globals(end, "the metadata", &numbered(Kind::Node))
    }

    /// Each name, with the line for the checks of what comes before it, and the line for its own.
    fn places_of_functions(&self, bodies: &[Body<'s>]) -> Vec<(&'s str, usize, usize)> {
        if !self.coverage.options.includes_new_functions {
            return bodies
                .iter()
                .map(|it| (it.name, it.lines.start, self.file.place_of(it)))
                .collect();
        }
        let (end, mut seen) = (self.file.source.lines.len(), HashSet::new());
        let entities = self.writer.runs.iter().flat_map(|run| run.change.merged());
        let functions = entities.filter(|it| it.kind == Kind::Definition && seen.insert(it.name));
        functions.map(|function| (function.name, end, end)).collect()
    }

    fn add_function(&mut self, name: &'s str, at: usize) -> Result {
        let (coverage, subject) = (self.coverage, format!("`{name}`"));
        let old = self.file.old.get(name).map_or(&[][..], |old| old);
        let is_up_to_date = coverage.is_up_to_date(name, old, &self.writer.runs);
        let present = |run: &Run<'s>| coverage.of_function(run, name, is_up_to_date);
        let had_checks = |run: &Run| {
            let is_own = |prefix| run.prefixes.iter().any(|own| own == prefix);
            old.iter().any(|(_, check)| is_own(check.prefix))
        };
        let blocks = self.writer.blocks(&subject, old, &|_, run| {
            let lost = coverage.of_lost_function(run, name, had_checks(run));
            lost.map_or_else(|| present(run), |absence| vec![absence])
        })?;
        for block in blocks {
            self.file.insert(at, block.into_iter().chain([";".to_owned()]));
        }
        Ok(())
    }

    fn add_globals(
        &mut self,
        at: usize,
        subject: &str,
        patterns_of: &dyn Fn(usize, &Run<'s>) -> Vec<Pattern<'s>>,
    ) -> Result {
        let old = self.file.old.get("").map_or(&[][..], |old| old);
        for block in self.writer.blocks(subject, old, patterns_of)? {
            if !self.file.has_separator_at(at) {
                self.file.insert(at, [SEPARATOR.to_owned()]);
            }
            self.file.insert(at, block.into_iter().chain([SEPARATOR.to_owned()]));
        }
        Ok(())
    }
}

fn sections_of<'s>(run: &Run<'s>) -> HashMap<Section<'s>, Vec<&'s Entity<'s>>> {
    let (mut sections, mut declarations) = (HashMap::<_, Vec<_>>::new(), Vec::new());
    for entity in run.change.merged() {
        let mut add =
            |section, entities: Vec<_>| sections.entry(section).or_default().extend(entities);
        match entity.kind {
            Kind::Preamble | Kind::Variable => add(Section::BeforeFunctions, vec![entity]),
            Kind::Declaration => declarations.push(entity),
            Kind::Definition => {
                add(Section::DeclarationsBefore(entity.name), std::mem::take(&mut declarations));
            }
            Kind::NamedMetadata => add(Section::NamedMetadata, vec![entity]),
            Kind::AttributeGroup | Kind::Node => {}
        }
    }
    sections.insert(Section::LastDeclarations, declarations);
    sections
}
