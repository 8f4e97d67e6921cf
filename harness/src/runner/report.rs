use super::caught::Stop;
use super::excerpt;
use crate::check::graphviz;
use crate::error::FailingPath;
use crate::shape::{Input, Shape};
use crate::world::AsFunction;
use crate::{IrWorld, artifacts};

/// A shrunk case that failed, and what it left.
pub(super) struct Failure<'a> {
    pub name: &'a str,
    /// The arguments, as Rust.
    pub bindings: Vec<String>,
    pub shape: Option<&'a Shape>,
    /// The input on which an execution went wrong.
    pub input: Option<Input>,
    pub world: &'a IrWorld,
    pub stop: Stop,
}

impl Failure<'_> {
    /// Also writes the case's files.
    pub fn describe(&self) -> String {
        let message = self.stop.message();
        let mut parts =
            vec![message.clone(), format!("the shrunk case:\n  {}", self.bindings.join("\n  "))];
        let mut files = Vec::new();
        let at_failure = excerpt::text_of(self.world);
        let mut picture = self.picture_of_checked_path();
        let mut as_built = String::new();
        if let Some(shape) = self.shape {
            let world = IrWorld::new();
            let function = shape.build(&world).function_in(&world).expect("it was just built");
            as_built = excerpt::text_of(&world);
            parts.push(format!("its IR:\n{}", excerpt::cut(&as_built, &message)));
            files.push(format!("IR for opt: {}", artifacts::write(self.name, "ll", &as_built)));
            let path = self.input.as_ref().and_then(|input| shape.path(input).ok());
            picture.get_or_insert_with(|| graphviz(function, &path.unwrap_or_default()));
        }
        if at_failure != as_built && self.world.check_usable().is_ok() {
            parts.push(format!("the IR at the failure:\n{}", excerpt::cut(&at_failure, &message)));
            files.push(format!(
                "IR at the failure: {}",
                artifacts::write(self.name, "after.ll", &at_failure)
            ));
        }
        files.extend(
            picture.map(|picture| {
                format!("picture: {}", artifacts::write(self.name, "dot", &picture))
            }),
        );
        parts.push(files.join("\n"));
        parts.join("\n\n")
    }

    fn picture_of_checked_path(&self) -> Option<String> {
        let Stop::Failed(error) = &self.stop else { return None };
        let FailingPath { function, blocks } = error.detail()?;
        Some(graphviz(self.world.definition_of(&function.as_str()).ok()?, blocks))
    }
}
