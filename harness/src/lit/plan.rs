use super::Suite;
use super::script::Script;
use super::substitution::Substitutions;
use crate::Result;

/// What is to be done with a file.
#[derive(Clone)]
pub enum Plan {
    Skip(String),
    Run(Steps),
}

#[derive(Clone)]
pub struct Steps {
    /// Each with its line's number, and with all substituted but `%%` and the paths.
    pub commands: Vec<(usize, String)>,
    pub is_expected_to_fail: bool,
    pub retries: u32,
}

impl Plan {
    /// For a file without a configuration.
    pub fn of(script: &Script, suite: &Suite) -> Result<Plan> {
        script.require_run_line()?;
        let features = &suite.features;
        let (is_expected_to_fail, retries) =
            (script.is_expected_to_fail(features)?, script.retries()?);
        if let Some(reason) = script.unmet(features)? {
            return Ok(Plan::Skip(reason));
        }
        let commands = Substitutions::new(&suite.substitutions, features).commands(script)?;
        Ok(Plan::Run(Steps { commands, is_expected_to_fail, retries }))
    }
}
