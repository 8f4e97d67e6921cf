use std::borrow::Cow;
use std::rc::Rc;

use rustc_hash::FxHashMap;

use super::listing::{Function, Listing};
use super::locals::{self, Renaming, UNNAMED_ENTRY};
use super::tag::{Tag, with_ordinal};
use crate::ir_text::{block_address_before, is_numbered, label_of, references};

/// Writes lines of a listing under their new names, and then the definitions that they mention.
pub struct Writer<'a> {
    listing: &'a Listing<'a>,
    functions: FxHashMap<&'a str, &'a Function<'a>>,
    renamings: FxHashMap<&'a str, Rc<Renaming<'a>>>,
    /// Of unnamed globals and metadata nodes.
    new_names: FxHashMap<&'a str, String>,
    holders: FxHashMap<String, usize>,
    /// The definitions that no line has mentioned yet.
    unmentioned: FxHashMap<&'a str, &'a str>,
    mentioned: Vec<&'a str>,
}

impl<'a> Writer<'a> {
    pub fn new(listing: &'a Listing<'a>) -> Writer<'a> {
        let mut writer = Writer {
            listing,
            functions: listing
                .functions
                .iter()
                .map(|function| (function.reference, function))
                .collect(),
            renamings: FxHashMap::default(),
            new_names: FxHashMap::default(),
            holders: FxHashMap::default(),
            unmentioned: listing.definitions.iter().map(|(name, line)| (*name, &**line)).collect(),
            mentioned: Vec::new(),
        };
        for variable in &listing.unnamed_variables {
            writer.give_name(variable, Tag::EMPTY.add_shape(&listing.definitions[variable]));
        }
        for function in listing.functions.iter().filter(|function| is_numbered(function.reference))
        {
            writer.give_name(function.reference, Tag::EMPTY.add_shape(&function.lines[0]));
        }
        writer
    }

    pub fn module(mut self) -> String {
        let listing = self.listing;
        let mut sections = vec![self.lines(&listing.globals, &Renaming::default())];
        let functions = listing.functions.iter().filter(|function| !function.is_intrinsic);
        sections.extend(functions.map(|function| self.lines_of(function)));
        sections.push(self.lines(&listing.named_metadata, &Renaming::default()));
        listing.unnamed_variables.iter().for_each(|variable| self.mention(variable));
        self.finish(sections)
    }

    pub fn function(mut self, position: usize) -> String {
        let text = self.lines_of(&self.listing.functions[position]);
        self.finish(vec![text])
    }

    fn finish(mut self, sections: Vec<String>) -> String {
        let mut definitions = Vec::new();
        while let Some(&line) = self.mentioned.get(definitions.len()) {
            let mut text = String::new();
            self.write(line, &Renaming::default(), &mut text);
            definitions.push(text);
        }
        definitions.sort();
        let (metadata, others) =
            definitions.split_at(definitions.partition_point(|line| line.starts_with('!')));
        let sections = [others.concat()].into_iter().chain(sections).chain([metadata.concat()]);
        sections.filter(|section| !section.is_empty()).collect::<Vec<_>>().join("\n")
    }

    fn lines_of(&mut self, function: &'a Function) -> String {
        let locals = self.renaming_of(function.reference);
        self.lines(&function.lines, &locals)
    }

    fn lines(&mut self, lines: &'a [Cow<str>], locals: &Renaming) -> String {
        let mut text = String::new();
        lines.iter().for_each(|line| self.write(line, locals, &mut text));
        text
    }

    fn write(&mut self, line: &'a str, locals: &Renaming, out: &mut String) {
        if let Some(label) = label_of(line).and_then(|label| locals.get(label)) {
            return out.extend([label, ":\n"]);
        }
        let mut done = 0;
        for range in references(line) {
            let reference = &line[range.clone()];
            out.push_str(&line[done..range.start]);
            done = range.end;
            self.mention(reference);
            match reference.as_bytes()[0] {
                b'%' => match block_address_before(line, range.start) {
                    Some(function) => write_local(reference, &self.renaming_of(function), out),
                    None => write_local(reference, locals, out),
                },
                b'#' => {
                    out.push_str(self.listing.attribute_groups.get(reference).unwrap_or(&reference))
                }
                _ => out.push_str(self.new_names.get(reference).map_or(reference, String::as_str)),
            }
        }
        out.push_str(&line[done..]);
        out.push('\n');
    }

    fn renaming_of(&mut self, function: &'a str) -> Rc<Renaming<'a>> {
        let rename = || {
            let function = self.functions.get(function);
            Rc::new(
                function.map(|function| locals::rename(function, self.listing)).unwrap_or_default(),
            )
        };
        self.renamings.entry(function).or_insert_with(rename).clone()
    }

    fn mention(&mut self, reference: &'a str) {
        let Some(line) = self.unmentioned.remove(reference) else { return };
        self.mentioned.push(line);
        if let Some(node) = self.listing.body_of(reference).filter(|_| reference.starts_with('!')) {
            // Tuples look much alike, so their elements help to tell them apart.
            let is_tuple = node.trim_start_matches("distinct ").starts_with("!{");
            let elements = references(if is_tuple { node } else { "" });
            let elements = elements.filter_map(|element| self.listing.body_of(&node[element]));
            self.give_name(reference, elements.fold(Tag::EMPTY.add_shape(node), Tag::add_shape));
        }
    }

    fn give_name(&mut self, reference: &'a str, tag: Tag) {
        let name = tag.name(&reference[..1]);
        let holders = self.holders.entry(name.clone()).or_default();
        *holders += 1;
        self.new_names.insert(reference, with_ordinal(&name, *holders));
    }
}

fn write_local(reference: &str, locals: &Renaming, out: &mut String) {
    out.push('%');
    out.push_str(match locals.get(&reference[1..]) {
        Some(name) => name,
        // The one number that no line defines is that of an unnamed entry block.
        None if is_numbered(reference) => UNNAMED_ENTRY,
        None => &reference[1..],
    });
}
