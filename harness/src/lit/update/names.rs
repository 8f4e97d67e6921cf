//! The names of variables. A value keeps the name that the old checks had for it, so that an
//! update changes only the lines in which the output did.

use std::cmp::Reverse;
use std::collections::{BTreeMap, HashMap, HashSet};

use similar::{Algorithm, DiffOp, capture_diff_slices};

use super::pattern::{Pattern, Value};

/// The variables that are defined so far.
#[derive(Clone, Default)]
pub struct Names {
    by_key: HashMap<String, String>,
    taken: HashSet<String>,
}

impl Names {
    pub fn get(&self, key: &str) -> Option<&str> {
        self.by_key.get(key).map(String::as_str)
    }

    pub fn is_taken(&self, name: &str) -> bool {
        self.taken.contains(name)
    }

    pub fn define(&mut self, key: &str, name: &str) {
        self.by_key.insert(key.to_owned(), name.to_owned());
        self.taken.insert(name.to_owned());
    }
}

/// What the old checks say of the new ones.
pub struct Inheritance<'a, 'o> {
    /// By the value's key. No two have the same.
    pub names: HashMap<&'a str, &'o str>,
    /// For each new line, the old one that differs at most in blanks and variables.
    pub counterparts: Vec<Option<usize>>,
}

pub fn inherit<'a, 'o>(old: &[&'o str], new: &[Pattern<'a>]) -> Inheritance<'a, 'o> {
    let (old_outlines, old_names): (Vec<_>, Vec<_>) = old.iter().map(|it| outline(it)).unzip();
    let new_outlines: Vec<_> =
        new.iter().map(|it| outline(&it.text(&mut |_| "V".into())).0).collect();
    let mut counterparts = vec![None; new.len()];
    // How often a name stands where a value does.
    let mut votes = BTreeMap::<(&'a str, &'o str), usize>::new();
    let mut vote = |old: usize, new: &Pattern<'a>, limit: usize, weight: usize| {
        let pairs = new.values().zip(old_names[old].iter().copied()).take(limit);
        pairs.for_each(|(value, name)| *votes.entry((value.key, name)).or_default() += weight);
    };
    for operation in capture_diff_slices(Algorithm::Patience, &old_outlines, &new_outlines) {
        let pairs = operation.old_range().zip(operation.new_range());
        for (old, at) in pairs {
            if matches!(operation, DiffOp::Equal { .. }) {
                counterparts[at] = Some(old);
                vote(old, &new[at], usize::MAX, 2);
            } else if old_names[old].len() == new[at].values().count() {
                // A line that was changed in place.
                vote(old, &new[at], usize::MAX, 1);
            } else if [&old_outlines[old], &new_outlines[at]].iter().all(|it| it.starts_with("\0="))
            {
                vote(old, &new[at], 1, 1);
            }
        }
    }

    let mut votes = Vec::from_iter(votes);
    votes.sort_by_key(|(_, count)| Reverse(*count));
    // A name that the IR gives to a value stays with that value.
    let is_named = |value: &Value| {
        !value
            .key
            .trim_start_matches(|it: char| !it.is_alphanumeric())
            .starts_with(char::is_numeric)
    };
    let own: HashMap<String, &str> = new
        .iter()
        .flat_map(Pattern::values)
        .filter(is_named)
        .map(|it| (it.default_name(), it.key))
        .collect();
    let mut preferred =
        Vec::from_iter(votes.iter().filter(|((key, name), _)| own.get(*name) == Some(key)));
    preferred.extend(&votes);
    let (mut names, mut taken) = (HashMap::new(), HashSet::new());
    for ((key, name), _) in preferred {
        if !names.contains_key(key) && taken.insert(name) {
            names.insert(*key, *name);
        }
    }
    Inheritance { names, counterparts }
}

/// A pattern without its blanks and with a NUL for each variable, and the names of those.
pub fn outline(pattern: &str) -> (String, Vec<&str>) {
    let (mut outline, mut names, mut rest) = (String::new(), Vec::new(), pattern);
    while let Some((before, inside)) = rest.split_once("[[")
        && let Some((variable, after)) = inside.split_once("]]")
    {
        let name = variable.split(':').next().unwrap_or_default();
        let is_name =
            !name.is_empty() && name.chars().all(|it| it.is_ascii_alphanumeric() || it == '_');
        outline += before;
        if is_name {
            outline.push('\0');
            names.push(name);
            rest = after;
        } else {
            outline.push('[');
            rest = &rest[before.len() + 1..];
        }
    }
    outline += rest;
    (outline.split_whitespace().collect::<String>().trim_end_matches(':').to_owned(), names)
}
