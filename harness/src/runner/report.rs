use super::excerpt;
use super::parameter::Parameter;
use super::shrink::Shrunk;
use super::trial::{Failure, picture_of};
use crate::case::{as_case, as_program};
use crate::{IrWorld, artifacts};

/// A case that failed, and what it left.
pub(super) struct Report<'a> {
    pub name: &'a str,
    pub parameters: &'a [Parameter],
    pub shrunk: &'a Shrunk,
    pub message: &'a str,
    /// Where the case's program is, if it has one.
    pub program_file: Option<String>,
    /// Whether that file is a regression test.
    pub is_test: bool,
}

impl Report<'_> {
    /// Also writes the case's other files.
    pub fn describe(self) -> String {
        let Report { name, parameters, shrunk, message, program_file, is_test } = self;
        let (ir, picture) = match &shrunk.failure {
            Failure::Reported(evidence) => (evidence.ir.as_ref(), evidence.picture.clone()),
            Failure::Died(_) => (None, picture_of(&shrunk.values)),
        };
        // The IR of the first program is shown below.
        let shown = shrunk.values.iter().position(|value| as_case(&**value).is_some());
        let bindings: String = (parameters.iter().zip(&shrunk.values).enumerate())
            .filter(|(position, (_, value))| {
                Some(*position) != shown || as_program(&***value).is_none()
            })
            .map(|(_, (parameter, value))| format!("\n  let {} = {value:?};", parameter.name))
            .collect();
        let heading = match shrunk.repeats {
            true => "the shrunk case:",
            false => {
                "it passes when it is run again, so it depends on more than its case: on addresses, \
                 on memory that was not initialised, or on what earlier cases left\n\n\
                 the case, which is not shrunk:"
            }
        };
        let mut parts = vec![message.to_owned(), format!("{heading}{bindings}")];
        let mut files = Vec::new();
        let as_built = shown.and_then(|position| {
            let (case, world) = (as_case(&*shrunk.values[position])?, IrWorld::new());
            case.build_in(&world).ok().map(|()| excerpt::text_of(&world))
        });
        match &as_built {
            Some(text) if bindings.is_empty() => {
                parts[1] += &format!("\n{}", excerpt::cut(text, message))
            }
            Some(text) => parts.push(format!("its IR:\n{}", excerpt::cut(text, message))),
            None => {}
        }
        let write = |extension, text: &str| artifacts::write(name, extension, text);
        let has_program = program_file.is_some();
        let file = program_file.or_else(|| as_built.as_ref().map(|text| write("ll", text)));
        let label = if is_test { "regression test" } else { "IR for opt" };
        files.extend(file.map(|file| format!("{label}: {file}")));
        if let Some(text) = ir.filter(|text| Some(*text) != as_built.as_ref() && !text.is_empty()) {
            parts.push(format!("the IR at the failure:\n{}", excerpt::cut(text, message)));
            // A reduced program is shown whole, and is the one file of its failure.
            files.extend(
                (!has_program).then(|| format!("IR at the failure: {}", write("after.ll", text))),
            );
        }
        files.extend(picture.map(|picture| format!("picture: {}", write("dot", &picture))));
        parts.push(files.join("\n"));
        parts.join("\n\n")
    }
}
