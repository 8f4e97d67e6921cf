use super::excerpt;
use super::parameter::{Parameter, Values};
use super::trial::{Evidence, Failure, picture_of};
use crate::case::as_case;
use crate::{IrWorld, artifacts};

/// A case that failed, and what it left.
pub(super) struct Report<'a> {
    pub name: &'a str,
    pub parameters: &'a [Parameter],
    pub values: Values,
    pub failure: Failure,
    pub repeats: bool,
}

impl Report<'_> {
    /// Also writes the case's files.
    pub fn describe(self) -> String {
        let Report { name, parameters, values, failure, repeats } = self;
        let Evidence { message, ir, picture } = match failure {
            Failure::Reported(evidence) => evidence,
            Failure::Died(death) => Evidence {
                message: death.to_error().to_string(),
                ir: None,
                picture: picture_of(&values),
            },
        };
        let bindings: String = (parameters.iter().zip(&values))
            .map(|(parameter, value)| format!("\n  let {} = {value:?};", parameter.name))
            .collect();
        let heading = match repeats {
            true => "the shrunk case:",
            false => {
                "it passes when it is run again, so it depends on more than its case: on addresses, \
                 on memory that was not initialised, or on what earlier cases left\n\n\
                 the case, which is not shrunk:"
            }
        };
        let mut parts = vec![message.clone(), format!("{heading}{bindings}")];
        let mut files = Vec::new();
        let as_built = values.iter().find_map(|value| {
            let (case, world) = (as_case(&**value)?, IrWorld::new());
            case.build_in(&world).ok().map(|()| excerpt::text_of(&world))
        });
        if let Some(text) = &as_built {
            parts.push(format!("its IR:\n{}", excerpt::cut(text, &message)));
            files.push(format!("IR for opt: {}", artifacts::write(name, "ll", text)));
        }
        if let Some(text) = ir.filter(|text| *text != as_built.unwrap_or_default()) {
            parts.push(format!("the IR at the failure:\n{}", excerpt::cut(&text, &message)));
            files.push(format!("IR at the failure: {}", artifacts::write(name, "after.ll", &text)));
        }
        files.extend(picture.map(|it| format!("picture: {}", artifacts::write(name, "dot", &it))));
        parts.push(files.join("\n"));
        parts.join("\n\n")
    }
}
