//! Takes the old checks out of a file, and puts the new ones in.

use std::collections::{HashMap, HashSet};

use super::checks::{Run, Writer};
use super::module::Module;
use super::options::{Globals, Options};
use super::pattern::Pattern;
use super::source::{Definition, GENERATED, Source};
use super::stripped::{SEPARATOR, Stripped, UNUSED};
use crate::Result;
use crate::lit::watch::Outputs;

pub const SCRIPT: &str = "update_test_checks.py";

/// An error says why the file is to be left alone.
pub fn rewrite(source: &Source, outputs: &Outputs) -> Result<Vec<u8>> {
    let prefixes =
        Vec::from_iter(outputs.checked.iter().flat_map(|it| &it.prefixes).map(|it| &**it));
    if let Some(shared) = outputs.other_prefixes.iter().find(|it| prefixes.contains(&it.as_str())) {
        bail!("the prefix `{shared}` also checks something other than a module from `opt`");
    }
    let runs = outputs.checked.iter().map(|output| {
        let (module, (globals, mentioned)) = (Module::parse(&output.text), Default::default());
        Run { prefixes: &output.prefixes, module, globals, mentioned }
    });
    let (runs, definitions) = (Vec::from_iter(runs), source.definitions());
    let arguments = match source.generator() {
        Some((script, arguments)) if script.ends_with(SCRIPT) => arguments.to_owned(),
        Some((script, _)) => bail!("its checks are those of {script}"),
        None => first_arguments(source, &definitions, &runs, outputs)?,
    };
    let options = Options::parse(&arguments)?;
    if source.lines.iter().any(|line| line.contains("UTC_ARGS:") && !line.contains(GENERATED)) {
        bail!("it changes `UTC_ARGS` on the way, which only LLVM's script follows");
    }

    let mut file = Stripped::new(source, &definitions, &prefixes, options);
    if !source.is_generated() {
        file.insert(0, [format!("; {GENERATED}utils/{SCRIPT} UTC_ARGS: {arguments}")]);
    }
    let reserved =
        file.old.values().flatten().flat_map(|(_, it)| global_names(it.pattern)).collect();
    let mut writer = Writer { runs, used_prefixes: file.kept_prefixes.clone(), reserved };
    add_checks(&mut file, &mut writer, &definitions, options)?;
    if writer.used_prefixes.is_empty() {
        bail!("the output has nothing to check");
    }

    let strict = outputs.checked.iter().filter(|output| !output.allows_unused_prefixes);
    let mut unused = Vec::from_iter(strict.flat_map(|output| &output.prefixes));
    unused.retain(|prefix| !writer.used_prefixes.contains(prefix.as_str()));
    unused.sort();
    unused.dedup();
    if !unused.is_empty() {
        let lines = unused.iter().map(|prefix| format!("; {prefix}: {{{{.*}}}}"));
        file.insert(source.lines.len(), [UNUSED.to_owned()].into_iter().chain(lines));
    }
    Ok(source.encode(&file.text()))
}

/// The `UTC_ARGS` for a file that has none yet: enough to check all that the pipelines change.
fn first_arguments(
    source: &Source,
    definitions: &[Definition],
    runs: &[Run],
    outputs: &Outputs,
) -> Result<String> {
    if outputs.checked.iter().any(|output| !output.text.starts_with("; ModuleID")) {
        bail!("its checks may be for the messages that `opt` prints beside the module");
    }
    let places: HashMap<_, _> = definitions.iter().map(|it| (it.name, it.opening)).collect();
    let has_other_functions = runs.iter().any(|run| {
        let places = run.module.functions.iter().map(|function| places.get(function.name));
        places.clone().any(|place| place.is_none()) || !places.is_sorted()
    });
    let has_globals =
        |run: &Run| !run.module.variables.is_empty() || !run.module.attribute_groups.is_empty();
    let checks_attributes = source
        .lines
        .iter()
        .any(|line| line.contains(": Function Attrs:") || line.contains(": ; Function Attrs:"));
    let flags = [
        (checks_attributes, "--check-attributes "),
        (runs.iter().any(has_globals), "--check-globals all "),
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

fn add_checks<'s>(
    file: &mut Stripped<'s>,
    writer: &mut Writer<'s>,
    definitions: &[Definition<'s>],
    options: Options,
) -> Result {
    let end = file.source.lines.len();
    if options.globals == Globals::All {
        let first = definitions.first().map_or(end, |first| first.lines.start);
        add_globals(file, writer, first, "a global variable", &|run| run.module.variables.clone())?;
    }
    let places: Vec<(&str, usize)> = match options.includes_new_functions {
        true => {
            let mut seen = HashSet::new();
            let functions = writer.runs.iter().flat_map(|run| &run.module.functions);
            functions.filter(|it| seen.insert(it.name)).map(|it| (it.name, end)).collect()
        }
        false => definitions.iter().map(|it| (it.name, file.place_of(it))).collect(),
    };
    for (name, at) in places {
        let old = file.old.get(name).map_or(&[][..], |old| old);
        let blocks =
            writer.blocks(&format!("`{name}`"), old, &|run| match run.module.function(name) {
                Some(function) => Pattern::of_function(function, options),
                None => Vec::new(),
            })?;
        let is_missed = !old.is_empty() || !file.source.is_generated();
        let blocks = match blocks.is_empty() && is_missed {
            true => writer.blocks(name, old, &|_| vec![Pattern::of_absence(name)])?,
            false => blocks,
        };
        blocks
            .into_iter()
            .for_each(|block| file.insert(at, block.into_iter().chain([";".to_owned()])));
    }
    if options.globals == Globals::All {
        add_globals(file, writer, end, "an attribute", &|run| run.module.attribute_groups.clone())?;
    }
    add_globals(file, writer, end, "the metadata", &|run| match options.globals {
        Globals::None => Vec::new(),
        Globals::Referenced => run.module.metadata_behind(run.mentioned.clone()),
        Globals::All => run.module.metadata.clone(),
    })
}

fn add_globals<'s>(
    file: &mut Stripped<'s>,
    writer: &mut Writer<'s>,
    at: usize,
    subject: &str,
    lines_of: &dyn Fn(&Run<'s>) -> Vec<&'s str>,
) -> Result {
    let old = file.old.get("").map_or(&[][..], |old| old);
    let patterns_of = |run: &Run<'s>| lines_of(run).into_iter().map(Pattern::of_global).collect();
    for block in writer.blocks(subject, old, &patterns_of)? {
        if !file.has_separator_at(at) {
            file.insert(at, [SEPARATOR.to_owned()]);
        }
        file.insert(at, block.into_iter().chain([SEPARATOR.to_owned()]));
    }
    Ok(())
}
