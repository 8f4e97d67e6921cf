//! Cuts a pipeline down to the passes that matter.

use std::process::{Command, Stdio};

use super::selection::Selection;
use crate::llvm_bin_dir;

/// A pass, or an adaptor such as `function(..)` with its passes.
#[derive(Clone)]
struct Element {
    name: String,
    inner: Option<Vec<Element>>,
}

/// The shortest pipeline that can be reached from this one while `is_interesting` holds.
pub(crate) fn cut_pipeline(text: &str, is_interesting: &mut dyn FnMut(&str) -> bool) -> String {
    let Some(mut best) = parse(text) else { return text.to_owned() };
    let mut is_better =
        |candidate: &[Element]| !candidate.is_empty() && is_interesting(&spell(candidate));
    let spelt_out: Vec<Element> = best.iter().cloned().flat_map(with_standard_passes).collect();
    if count(&spelt_out) > count(&best) && is_better(&spelt_out) {
        best = spelt_out;
    }
    loop {
        let (before, mut next) = (count(&best), Some(Selection::ALL));
        while let Some(mut selection) = next {
            let removed = selection.of(0..count(&best)).unwrap_or_default();
            let candidate = without(&best, &removed, &mut 0);
            if is_better(&candidate) {
                best = candidate;
            }
            next = selection.next();
        }
        if count(&best) == before {
            break;
        }
    }
    // A step on the way may not parse, as `function<no-rerun>(..)` does not outside `cgscc(..)`.
    let bare = passes_in(&best);
    if best.iter().any(|element| element.inner.is_some()) && is_better(&bare) {
        return spell(&bare);
    }
    while let [Element { inner: Some(inner), .. }] = &best[..]
        && is_better(inner)
    {
        best = inner.clone();
    }
    spell(&best)
}

/// LLVM takes `,`, `(` and `)` as punctuation wherever they stand. Nothing if they do not pair up.
fn parse(text: &str) -> Option<Vec<Element>> {
    let mut open: Vec<(String, Vec<Element>)> = vec![Default::default()];
    for word in text.split_inclusive([',', '(', ')']) {
        let name = word.trim_end_matches([',', '(', ')']).to_owned();
        if word.ends_with('(') {
            open.push((name, Vec::new()));
        } else if !name.is_empty() {
            open.last_mut()?.1.push(Element { name, inner: None });
        }
        if word.ends_with(')') {
            let (name, inner) = open.pop()?;
            open.last_mut()?.1.push(Element { name, inner: Some(inner) });
        }
    }
    open.pop().filter(|_| open.is_empty()).map(|(_, elements)| elements)
}

fn spell(elements: &[Element]) -> String {
    let each = elements.iter().map(|Element { name, inner }| match inner {
        Some(inner) => format!("{name}({})", spell(inner)),
        None => name.clone(),
    });
    each.collect::<Vec<_>>().join(",")
}

/// The passes of a name such as `default<O2>`, as `opt` lists them, and any other name itself.
fn with_standard_passes(element: Element) -> Vec<Element> {
    let listed = |name: &str| {
        let mut opt = Command::new(llvm_bin_dir().join("opt"));
        opt.args(["-print-pipeline-passes", "-disable-output", "-disable-verify", "-passes", name]);
        let output = opt.stdin(Stdio::null()).output().ok().filter(|it| it.status.success())?;
        parse(String::from_utf8_lossy(&output.stdout).trim())
    };
    match element {
        Element { name, inner: Some(inner) } => {
            vec![Element {
                name,
                inner: Some(inner.into_iter().flat_map(with_standard_passes).collect()),
            }]
        }
        pass => {
            pass.name.contains("<O").then(|| listed(&pass.name)).flatten().unwrap_or(vec![pass])
        }
    }
}

/// Without their adaptors.
fn passes_in(elements: &[Element]) -> Vec<Element> {
    let each =
        |element: &Element| element.inner.as_deref().map_or(vec![element.clone()], passes_in);
    elements.iter().flat_map(each).collect()
}

fn count(elements: &[Element]) -> usize {
    passes_in(elements).len()
}

/// Passes are numbered from `next` on. An adaptor goes with its last pass.
fn without(elements: &[Element], removed: &[usize], next: &mut usize) -> Vec<Element> {
    let remainder = |element: &Element| match &element.inner {
        Some(inner) => {
            let inner = Some(without(inner, removed, next)).filter(|inner| !inner.is_empty())?;
            Some(Element { name: element.name.clone(), inner: Some(inner) })
        }
        None => {
            *next += 1;
            (!removed.contains(&(*next - 1))).then(|| element.clone())
        }
    };
    elements.iter().filter_map(remainder).collect()
}
