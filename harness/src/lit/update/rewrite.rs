//! Takes the old checks out of a file, and puts the new ones in.

use std::collections::{BTreeSet, HashMap};

use super::change::Change;
use super::checks::{Run, Writer};
use super::coverage::{Coverage, Rigour};
use super::layout::Layout;
use super::module::Kind;
use super::options::Options;
use super::source::{GENERATED, HANDWRITTEN, Source};
use super::stripped::{Stripped, UNUSED};
use crate::Result;
use crate::ir_text::{Body, bodies};
use crate::lit::watch::CheckedOutput;

pub const SCRIPT: &str = "update_test_checks.py";

/// A `RUN:` line that is to get new checks.
pub struct Target<'a> {
    pub output: &'a CheckedOutput,
    /// Those of its prefixes that the update owns.
    pub prefixes: Vec<String>,
    /// What it would print with no pass.
    pub unchanged: &'a str,
    pub change: Change<'a>,
}

/// The file with the plainest checks that fail if a line runs no pass. `kept` are the prefixes that
/// are not the update's. An error says why the file is to be left alone.
pub fn rewrite(source: &Source, targets: &[Target], kept: &BTreeSet<&str>) -> Result<Vec<u8>> {
    if source.lines.iter().any(|line| line.contains("UTC_ARGS:") && !line.contains(GENERATED)) {
        bail!("it changes `UTC_ARGS` on the way, which only LLVM's script follows");
    }
    let bodies = bodies(&source.lines);
    let write = |arguments: &str, rigour| write(source, &bodies, targets, kept, arguments, rigour);
    let sees_changes = |bytes: &Vec<u8>| {
        let mut changed = targets.iter().filter(|target| !target.change.is_empty());
        changed.all(|it| !it.output.accepts(bytes, &it.output.prefixes, it.unchanged))
    };
    let Some((_, arguments)) = source.generator() else {
        let arguments = first_arguments(source, &bodies, targets)?;
        // A pass may change nothing but names.
        for arguments in [arguments.clone(), format!("-p {arguments}")] {
            for rigour in [Rigour::Changes, Rigour::Exact] {
                let bytes = write(&arguments, rigour)?;
                if sees_changes(&bytes) {
                    return Ok(bytes);
                }
            }
        }
        bail!("generated checks would also pass without its passes");
    };
    let plainest = write(arguments, Rigour::AsBefore)?;
    if plainest == source.bytes() || sees_changes(&plainest) {
        return Ok(plainest);
    }
    // What its `UTC_ARGS` leave unchecked, such as names, was unchecked before.
    let stricter = [Rigour::Changes, Rigour::Exact].into_iter();
    Ok(stricter.flat_map(|rigour| write(arguments, rigour)).find(sees_changes).unwrap_or(plainest))
}

fn write<'s>(
    source: &'s Source,
    bodies: &[Body<'s>],
    targets: &'s [Target<'s>],
    kept: &BTreeSet<&str>,
    arguments: &str,
    rigour: Rigour,
) -> Result<Vec<u8>> {
    let options = Options::parse(arguments)?;
    let prefixes = Vec::from_iter(targets.iter().flat_map(|it| &it.prefixes).map(|it| &**it));
    let mut file = Stripped::new(source, bodies, &prefixes, options);
    let header = source.lines.iter().position(|line| line.contains(GENERATED));
    if header.is_none() {
        file.insert(0, [format!("; {GENERATED}utils/{SCRIPT} UTC_ARGS: {arguments}")]);
    }
    let is_listed =
        |prefix: &&str| header.is_none() || source.listed_prefixes().any(|it| it == *prefix);
    let listed = Vec::from_iter(kept.iter().copied().filter(is_listed));
    if !listed.is_empty() {
        file.insert(header.map_or(0, |at| at + 1), [HANDWRITTEN.to_owned() + &listed.join(", ")]);
    }

    let runs = targets.iter().map(|Target { prefixes, change, .. }| {
        let (globals, mentioned) = Default::default();
        Run { prefixes, change, globals, mentioned }
    });
    let old = file.old.values().flatten();
    let reserved = old.clone().flat_map(|(_, it)| global_names(it.pattern)).collect();
    let coverage = Coverage::new(options, rigour, old);
    let used_prefixes = file.kept_prefixes.clone();
    let mut writer = Writer { runs: runs.collect(), used_prefixes, reserved };
    Layout { file: &mut file, writer: &mut writer, coverage: &coverage }.add_checks(bodies)?;
    if writer.used_prefixes.is_empty() {
        bail!("the output has nothing to check");
    }

    let strict = targets.iter().filter(|it| !it.output.request.switches.allow_unused_prefixes);
    let mut unused = BTreeSet::from_iter(strict.flat_map(|target| &target.prefixes));
    unused.retain(|prefix| !writer.used_prefixes.contains(prefix.as_str()));
    if !unused.is_empty() {
        let lines = unused.iter().map(|prefix| format!("; {prefix}: {{{{.*}}}}"));
        file.insert(source.lines.len(), [UNUSED.to_owned()].into_iter().chain(lines));
    }
    Ok(source.encode(&file.text()))
}

/// The `UTC_ARGS` for a file that has none yet: enough to check all that the pipelines change.
fn first_arguments(source: &Source, bodies: &[Body], targets: &[Target]) -> Result<String> {
    if targets.iter().any(|target| !target.output.text.starts_with("; ModuleID")) {
        bail!("its checks may be for the messages that `opt` prints beside the module");
    }
    let mut modules = targets.iter().map(|target| &target.change.after);
    let places: HashMap<_, _> = bodies.iter().map(|it| (it.name, it.opening)).collect();
    let has_other_functions = modules.clone().any(|module| {
        let places = module.all(Kind::Definition).map(|function| places.get(function.name));
        places.clone().any(|place| place.is_none()) || !places.is_sorted()
    });
    let has_globals = modules.any(|module| {
        module.entities.iter().any(|it| matches!(it.kind, Kind::Variable | Kind::AttributeGroup))
    });
    let checks_attributes = source
        .lines
        .iter()
        .any(|line| line.contains(": Function Attrs:") || line.contains(": ; Function Attrs:"));
    let flags = [
        (checks_attributes, "--check-attributes "),
        (has_globals, "--check-globals all "),
        (has_other_functions, "--include-generated-funcs "),
        (true, "--version 5"),
    ];
    Ok(flags.iter().filter(|(is_set, _)| *is_set).map(|(_, flag)| *flag).collect())
}

/// The variables that a pattern defines for numbered globals.
fn global_names(pattern: &str) -> impl Iterator<Item = String> {
    let definitions = pattern.split("[[").skip(1).filter_map(|rest| rest.split_once(':'));
    let globals =
        definitions.filter(|(_, regex)| regex.trim_start_matches('!').starts_with("[0-9]+]]"));
    globals.map(|(name, _)| name.to_owned())
}
