use crate::process::{message_of_fields, message_of_variants};

/// What became of one file.
#[derive(Default)]
pub struct Outcome {
    pub verdict: Verdict,
    /// For the end of the run, whatever the verdict.
    pub notes: Vec<String>,
    /// The changed functions that the check of passes found right, wrong and undecided.
    pub functions: [usize; 3],
}

#[derive(Clone, Default)]
pub enum Verdict {
    #[default]
    Passed,
    Skipped(String),
    Failed(String),
}

message_of_fields!(Outcome: verdict, notes, functions);
message_of_variants!(Verdict: Passed, Skipped(reason), Failed(message));

impl Outcome {
    pub fn failure(message: String) -> Outcome {
        Outcome { verdict: Verdict::Failed(message), ..Outcome::default() }
    }
}
