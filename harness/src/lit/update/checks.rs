//! Writes the checks for one part of the output at a time, such as a function.

use std::collections::HashSet;

use super::change::Change;
use super::names::{Names, inherit};
use super::pattern::{Pattern, Value};
use super::source::Check;
use crate::Result;

/// One call of FileCheck.
pub struct Run<'a> {
    /// Those that the update owns.
    pub prefixes: &'a [String],
    pub change: &'a Change<'a>,
    /// The variables for attributes, metadata and unnamed globals.
    pub globals: Names,
    /// The keys of those.
    pub mentioned: Vec<&'a str>,
}

pub struct Writer<'a> {
    pub runs: Vec<Run<'a>>,
    pub used_prefixes: HashSet<&'a str>,
    /// The names that the old checks have anywhere for globals, which a new one must not take.
    pub reserved: HashSet<String>,
}

/// An old check, with its whole line.
pub type Old<'o> = (&'o str, Check<'o>);

impl<'a> Writer<'a> {
    /// The lines under each prefix. Runs that agree share the first prefix that only such runs have.
    pub fn blocks(
        &mut self,
        subject: &str,
        old: &[Old],
        patterns_of: &dyn Fn(usize, &Run<'a>) -> Vec<Pattern<'a>>,
    ) -> Result<Vec<Vec<String>>> {
        let patterns: Vec<_> =
            (0..).zip(&self.runs).map(|(at, run)| patterns_of(at, run)).collect();
        let as_printed = |it: &Vec<Pattern>| texts(it, &mut |value| value.key.to_owned());
        let choice = self.choose(&Vec::from_iter(patterns.iter().map(as_printed)));
        let choice =
            choice.or_else(|| self.choose(&Vec::from_iter(patterns.iter().map(|it| nameless(it)))));
        let Some(choice) = choice else {
            bail!(
                "{subject} differs between lines that share their prefixes: give each one of its own"
            );
        };
        let block = |(prefix, runs): (&'a str, Vec<usize>)| {
            self.used_prefixes.insert(prefix);
            // Where runs have parted or joined, the names come from another prefix of theirs.
            let mut candidates =
                std::iter::once(prefix).chain(self.runs[runs[0]].prefixes.iter().map(|it| &**it));
            let heir = candidates.find(|it| old.iter().any(|(_, check)| check.prefix == *it));
            let old = Vec::from_iter(old.iter().filter(|(_, check)| Some(check.prefix) == heir));
            self.lines(prefix, &runs, &patterns[runs[0]], &old)
        };
        Ok(choice.into_iter().map(block).collect())
    }

    /// Prefixes, each with its runs, so that every run with something to check has one.
    fn choose(&self, texts: &[Vec<String>]) -> Option<Vec<(&'a str, Vec<usize>)>> {
        let runs_of = |prefix: &'a String| {
            let has_it = |run: &usize| self.runs[*run].prefixes.contains(prefix);
            (prefix.as_str(), Vec::from_iter((0..self.runs.len()).filter(has_it)))
        };
        let mut candidates: Vec<_> =
            self.runs.iter().flat_map(|it| it.prefixes).map(runs_of).collect();
        candidates.retain(|(_, runs)| runs.iter().all(|run| texts[*run] == texts[runs[0]]));
        let cover = |candidates: &[(&'a str, Vec<usize>)]| {
            let mut is_done: Vec<bool> = texts.iter().map(Vec::is_empty).collect();
            let mut chosen = candidates.to_vec();
            chosen.retain(|(_, runs)| {
                let is_free = runs.iter().all(|run| !is_done[*run]);
                runs.iter().for_each(|run| is_done[*run] |= is_free);
                is_free
            });
            is_done.iter().all(|it| *it).then_some(chosen)
        };
        cover(&candidates).or_else(|| {
            candidates.sort_by_key(|(_, runs)| std::cmp::Reverse(runs.len()));
            cover(&candidates)
        })
    }

    fn lines(
        &mut self,
        prefix: &str,
        runs: &[usize],
        patterns: &[Pattern<'a>],
        old: &[&Old],
    ) -> Vec<String> {
        let inherited = inherit(&Vec::from_iter(old.iter().map(|(_, it)| it.pattern)), patterns);
        let claimed: HashSet<&str> = inherited.names.values().copied().collect();
        let mut locals = Names::default();
        let mut spell = |value: Value<'a>| {
            let known = |run: &usize| match value.is_global() {
                true => self.runs[*run].globals.get(value.key),
                false => locals.get(value.key),
            };
            if let Some(name) =
                known(&runs[0]).filter(|it| runs.iter().all(|run| known(run) == Some(it)))
            {
                return name.to_owned();
            }
            let is_free = |name: &str| {
                let is_own = |run: &usize| value.is_global() && known(run) == Some(name);
                !locals.is_taken(name)
                    && runs.iter().all(|it| is_own(it) || !self.runs[*it].globals.is_taken(name))
            };
            let name =
                inherited.names.get(value.key).map(|it| it.to_string()).filter(|it| is_free(it));
            let name = name.unwrap_or_else(|| {
                let is_reserved = |name: &str| value.is_global() && self.reserved.contains(name);
                let fits =
                    |it: &String| is_free(it) && !claimed.contains(&**it) && !is_reserved(it);
                variants(value.default_name()).find(fits).expect("there is no end of them")
            });
            if value.is_global() {
                for run in runs {
                    self.runs[*run].globals.define(value.key, &name);
                    self.runs[*run].mentioned.push(value.key);
                }
            } else {
                locals.define(value.key, &name);
            }
            format!("{name}:{}", value.regex)
        };
        let line = |(pattern, counterpart): (&Pattern<'a>, &Option<usize>)| {
            let Pattern { suffix, indent, .. } = pattern;
            let text = pattern.text(&mut spell);
            let is_same = |(_, old): &&Old| {
                (old.code, old.prefix, old.suffix) == ("", prefix, suffix)
                    && old.pattern.split_whitespace().eq(text.split_whitespace())
            };
            match counterpart.map(|index| old[index]).filter(is_same) {
                Some((line, _)) => line.trim_end_matches(['\r', '\n']).to_owned(),
                None => format!("; {prefix}{suffix}:{indent}{text}"),
            }
        };
        patterns.iter().zip(&inherited.counterparts).map(line).collect()
    }
}

fn texts<'a>(patterns: &[Pattern<'a>], spell: &mut dyn FnMut(Value<'a>) -> String) -> Vec<String> {
    patterns.iter().map(|pattern| pattern.text(spell)).collect()
}

/// The same for two functions that differ only in the names of their values.
fn nameless(patterns: &[Pattern]) -> Vec<String> {
    let mut numbers = std::collections::HashMap::new();
    texts(patterns, &mut |value| {
        let next = numbers.len();
        if value.is_global() {
            value.key.to_owned()
        } else {
            numbers.entry(value.key).or_insert(next).to_string()
        }
    })
}

/// The name itself, and then with ever higher numbers at its end.
fn variants(name: String) -> impl Iterator<Item = String> {
    let stem = name.trim_end_matches(|it: char| it.is_ascii_digit()).to_owned();
    let number = name[stem.len()..].parse::<u32>().map_or(0, u64::from);
    std::iter::once(name).chain((number + 1..).map(move |number| format!("{stem}{number}")))
}
