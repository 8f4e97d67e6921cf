//! Cuts functions out of a program's text, which spares parsing a large module for each try.
//!
//! In LLVM's own print, a function runs from `define` to a lone `}`, and all else that stands at the
//! top level is one line. The parts of other text may not parse, and are then not interesting.

use rustc_hash::FxHashMap;

use super::selection::Selection;
use crate::ir_text::{end_of_parentheses, first_global, is_numbered, names, references};
use crate::program::Program;

/// The linkages that only a definition can have.
const LINKAGES: [&str; 7] =
    ["private", "internal", "available_externally", "linkonce", "linkonce_odr", "weak", "weak_odr"];

/// What stands at the top level of a module.
struct Outline<'a> {
    items: Vec<&'a str>,
    /// With its sigil, as in `@f` or `!3`.
    by_name: FxHashMap<&'a str, usize>,
    /// Those that stay though nothing refers to them.
    roots: Vec<usize>,
    definitions: Vec<usize>,
}

/// What becomes of an item.
#[derive(Clone, Copy, PartialEq, PartialOrd)]
enum Fate {
    Dropped,
    /// A function is only declared.
    Referred,
    Whole,
}

impl Program {
    /// The fewest functions for which `is_interesting` holds, with all that they refer to. It starts
    /// with the one that `suspect` names. None if it holds for no part of the program.
    pub(crate) fn with_fewest_functions(
        &self,
        suspect: Option<&str>,
        is_interesting: &mut dyn FnMut(&Program) -> bool,
    ) -> Option<Program> {
        let text = self.text().replace("\r\n", "\n");
        let outline = Outline::of(&text);
        let mut part_with = |functions: &[usize]| {
            Some(self.with_unchecked_text(outline.text_with(functions)))
                .filter(|it| is_interesting(it))
        };
        let (mut kept, mut best) = (outline.definitions.clone(), None);
        if let Some(suspect) = suspect.and_then(|name| outline.find(name)) {
            let mut guesses = vec![vec![suspect], outline.reached_from(suspect)];
            guesses.dedup();
            let guessed = guesses.into_iter().find_map(|guess| Some((part_with(&guess)?, guess)));
            if let Some((part, functions)) = guessed {
                (best, kept) = (Some(part), functions);
            }
        }
        let (mut next, mut misses) = (Some(Selection::ALL), 0);
        while let Some(mut selection) = next {
            if let Some(run) = selection.of(0..kept.len()).filter(|run| run.len() < kept.len()) {
                let others = [&kept[..run[run.len() - 1]], &kept[run[0] + 1..]].concat();
                match part_with(&others) {
                    Some(part) => (best, kept) = (Some(part), others),
                    None => misses += 1,
                }
                // Neither half will do. The failure may need a global that no function refers to.
                if best.is_none() && misses == 2 {
                    best = Some(part_with(&kept)?);
                }
            }
            next = selection.next();
        }
        best?.edited(|_| Some(()))
    }
}

impl<'a> Outline<'a> {
    fn of(mut text: &'a str) -> Outline<'a> {
        let (items, by_name, roots, definitions) = Default::default();
        let mut outline = Outline { items, by_name, roots, definitions };
        while !text.is_empty() {
            let end = if is_definition(text) { "\n}\n" } else { "\n" };
            let (item, rest) =
                text.split_at(text.find(end).map_or(text.len(), |at| at + end.len()));
            if !item.starts_with([';', '\n']) {
                outline.add(item);
            }
            text = rest;
        }
        outline
    }

    fn add(&mut self, item: &'a str) {
        let is_function = is_definition(item) || item.starts_with("declare ");
        let name = if is_function { first_global(item) } else { names(item).next() };
        // Some versions of LLVM allow no gap in the numbers of globals.
        let is_root = name.is_none_or(|name| match name.starts_with('@') {
            true => is_numbered(name),
            false => name.starts_with('!') && !is_numbered(name),
        });
        let position = self.items.len();
        self.items.push(item);
        self.by_name.extend(name.map(|name| (name, position)));
        self.roots.extend(is_root.then_some(position));
        self.definitions.extend(is_definition(item).then_some(position));
    }

    fn find(&self, function: &str) -> Option<usize> {
        let spellings = [format!("@{function}"), format!("@\"{function}\"")];
        let found = spellings.iter().find_map(|name| self.by_name.get(name.as_str()));
        found.copied().filter(|position| is_definition(self.items[*position]))
    }

    /// The function, and those that it may call.
    fn reached_from(&self, function: usize) -> Vec<usize> {
        let fates = self.fates(&[function], Fate::Whole);
        self.definitions.iter().copied().filter(|it| fates[*it] == Fate::Whole).collect()
    }

    /// `of_referred` is the fate of a function that these refer to.
    fn fates(&self, functions: &[usize], of_referred: Fate) -> Vec<Fate> {
        let mut fates = vec![Fate::Dropped; self.items.len()];
        let mut pending: Vec<(usize, Fate)> =
            functions.iter().map(|it| (*it, Fate::Whole)).collect();
        pending.extend(self.roots.iter().map(|it| (*it, Fate::Referred)));
        while let Some((position, fate)) = pending.pop() {
            if fates[position] >= fate {
                continue;
            }
            fates[position] = fate;
            let item = self.items[position];
            let is_declared = fate == Fate::Referred && is_definition(item);
            let text = if is_declared { first_line(item) } else { item };
            let needs_bodies = text.contains("blockaddress(")
                || text.starts_with('@') && (text.contains(" alias ") || text.contains(" ifunc "));
            let fate = if needs_bodies { Fate::Whole } else { of_referred };
            // A comdat that has the name of its global is not spelt out.
            let comdat =
                first_global(text).filter(|_| !is_declared).map(|name| name.replacen('@', "$", 1));
            let referred = names(text).chain(comdat.as_deref());
            let referred = referred.filter_map(|name| self.by_name.get(name));
            pending.extend(referred.map(|position| (*position, fate)));
        }
        fates
    }

    /// A module in which only these functions have bodies.
    fn text_with(&self, functions: &[usize]) -> String {
        let mut text = String::new();
        for (item, fate) in self.items.iter().zip(self.fates(functions, Fate::Referred)) {
            match fate {
                Fate::Dropped => {}
                Fate::Referred if is_definition(item) => text += &declaration(first_line(item)),
                _ => text += item,
            }
        }
        text
    }
}

fn is_definition(item: &str) -> bool {
    item.starts_with("define ")
}

fn first_line(item: &str) -> &str {
    item.lines().next().unwrap_or_default()
}

/// Of the line that starts a definition.
fn declaration(header: &str) -> String {
    let header = header.trim_start_matches("define ");
    let header =
        header.split_once(' ').filter(|it| LINKAGES.contains(&it.0)).map_or(header, |it| it.1);
    let name = references(header).find(|name| header[name.start..].starts_with('@'));
    let end = name.and_then(|name| Some(name.end + end_of_parentheses(&header[name.end..])?));
    let (signature, rest) = header.split_at(end.unwrap_or(header.len()));
    let is_allowed = |word: &&str| {
        word.ends_with("unnamed_addr") || word.starts_with("addrspace(") || word.starts_with('#')
    };
    let rest: Vec<&str> = rest.split_whitespace().take_while(is_allowed).collect();
    format!("declare {signature} {}\n", rest.join(" "))
}
