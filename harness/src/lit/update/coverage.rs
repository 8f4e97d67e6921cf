//! Which checks each part of a module gets.

use std::collections::{HashMap, HashSet};

use super::checks::{Old, Run};
use super::module::{Entity, Kind, identify};
use super::names::outline;
use super::options::{Globals, Options};
use super::pattern::Pattern;
use super::tighten::{anchor_all, anchor_shortened, close_gaps, unreachable_blocks};

/// How far the checks go beyond what `UTC_ARGS` asks for.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Rigour {
    /// To what the old checks speak of. A function whose checks are up to date keeps them.
    AsBefore,
    /// To all that the passes change.
    Changes,
    /// The same, with whole lines and no gaps.
    Exact,
}

pub struct Coverage<'s> {
    pub options: Options,
    rigour: Rigour,
    /// The outlines of the old checks of each entity that has no body, by prefix and name.
    mentions: HashMap<(&'s str, &'s str), HashSet<String>>,
}

impl<'s> Coverage<'s> {
    pub fn new<'o>(
        options: Options,
        rigour: Rigour,
        old: impl Iterator<Item = &'o Old<'s>>,
    ) -> Coverage<'s>
    where
        's: 'o,
    {
        let mut mentions = HashMap::<_, HashSet<_>>::new();
        for (_, check) in old {
            if let Some((_, name)) = identify(check.pattern.trim_start_matches("{{^}}")) {
                mentions.entry((check.prefix, name)).or_default().insert(outline(check.pattern).0);
            }
        }
        Coverage { options, rigour, mentions }
    }

    /// Whether the checks of a function are already the usual ones, so that none is to be added.
    pub fn is_up_to_date(&self, name: &str, old: &[Old], runs: &[Run<'s>]) -> bool {
        let agrees = |run: &Run<'s>| {
            let Some(function) = run.change.after.function(name) else { return true };
            let own = old.iter().filter(|(_, it)| run.prefixes.iter().any(|own| own == it.prefix));
            let usual = Pattern::of_function(function, self.options);
            own.map(|(_, check)| outline(check.pattern).0).eq(usual.iter().map(outline_of))
        };
        self.rigour == Rigour::AsBefore && runs.iter().all(agrees)
    }

    pub fn of_function(&self, run: &Run<'s>, name: &str, is_up_to_date: bool) -> Vec<Pattern<'s>> {
        let Some(after) = run.change.after.function(name) else { return Vec::new() };
        let mut patterns = Pattern::of_function(after, self.options);
        let before = run.change.before.function(name);
        let Some(before) = before.filter(|it| !is_up_to_date && !it.code().eq(after.code())) else {
            return patterns;
        };
        self.anchor(&mut patterns, &Pattern::of_function(before, self.options));
        let may_hide_a_block =
            self.rigour == Rigour::Exact || unreachable_blocks(before) > unreachable_blocks(after);
        if may_hide_a_block { close_gaps(patterns) } else { patterns }
    }

    /// For a function that the passes have removed.
    pub fn of_lost_function(
        &self,
        run: &Run<'s>,
        name: &str,
        had_checks: bool,
    ) -> Option<Pattern<'s>> {
        let function = run.change.before.function(name).filter(|it| run.change.is_gone(it))?;
        let is_wanted =
            had_checks || self.rigour > Rigour::AsBefore || self.is_mentioned(run, name);
        is_wanted.then(|| Pattern::of_absence(function))
    }

    /// For anything without a body.
    pub fn of_global(&self, run: &Run<'s>, entity: &Entity<'s>) -> Option<Pattern<'s>> {
        let (change, is_gone) = (run.change, run.change.is_gone(entity));
        let is_asked_for = entity.kind == Kind::Variable && self.options.globals == Globals::All;
        let is_wanted = is_asked_for && !is_gone
            || self.is_mentioned(run, entity.name)
            || self.rigour > Rigour::AsBefore && change.touches(entity);
        if !is_wanted || is_gone {
            return is_wanted.then(|| Pattern::of_absence(entity));
        }
        let mut pattern = [Pattern::of_global(entity.line)];
        let outline = outline_of(&pattern[0]);
        let is_up_to_date = self.rigour == Rigour::AsBefore
            && self.mentions_of(run, entity.name).any(|outlines| outlines.contains(&outline));
        if let Some(before) = change.before.get(entity.name).filter(|it| it.line != entity.line)
            && !is_up_to_date
        {
            self.anchor(&mut pattern, &[Pattern::of_global(before.line)]);
        }
        pattern.into_iter().next()
    }

    /// For the attribute groups or the metadata nodes, once all that refers to them has its checks.
    pub fn of_numbered(&self, run: &Run<'s>, kind: Kind) -> Vec<Pattern<'s>> {
        let module = &run.change.after;
        let entities = match (self.options.globals, kind) {
            (Globals::All, _) => module.all(kind).collect(),
            (Globals::Referenced, Kind::Node) => module.behind(run.mentioned.clone()),
            _ => Vec::new(),
        };
        let lines = entities.into_iter().filter(|it| it.kind == kind).map(|it| it.line);
        lines.map(Pattern::of_global).collect()
    }

    fn anchor(&self, patterns: &mut [Pattern], earlier: &[Pattern]) {
        match self.rigour {
            Rigour::Exact => anchor_all(patterns),
            _ => anchor_shortened(patterns, earlier),
        }
    }

    fn is_mentioned(&self, run: &Run<'s>, name: &str) -> bool {
        self.mentions_of(run, name).next().is_some()
    }

    fn mentions_of<'a>(
        &'a self,
        run: &Run<'s>,
        name: &'a str,
    ) -> impl Iterator<Item = &'a HashSet<String>> {
        let mentions: &'a HashMap<(&'a str, &'a str), _> = &self.mentions;
        let prefixes: &'a [String] = run.prefixes;
        prefixes.iter().filter_map(move |prefix| mentions.get(&(prefix.as_str(), name)))
    }
}

fn outline_of(pattern: &Pattern) -> String {
    outline(&pattern.text(&mut |_| "V".into())).0
}
