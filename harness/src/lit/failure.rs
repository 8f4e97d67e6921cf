use crate::Error;

/// Why a command did not succeed.
pub enum Failure {
    /// It ran and failed. After `||` or `;` the line goes on.
    Status(String),
    /// The shell refuses it, which ends the file.
    Abort(String),
    /// The same, for what lit calls unresolved. `XFAIL:` does not excuse it.
    Mistake(String),
    OutOfTime,
}

impl<E: Into<Error>> From<E> for Failure {
    fn from(error: E) -> Failure {
        Failure::Mistake(error.into().to_string())
    }
}

/// For the way from one process to another.
pub fn encode(outcome: Result<(), Failure>) -> String {
    match outcome {
        Ok(()) => "P".to_owned(),
        Err(Failure::Status(problem)) => format!("S{problem}"),
        Err(Failure::Abort(problem)) => format!("A{problem}"),
        Err(Failure::Mistake(problem)) => format!("M{problem}"),
        Err(Failure::OutOfTime) => "T".to_owned(),
    }
}

pub fn decode(text: &str) -> Result<(), Failure> {
    match text.split_at(1) {
        ("P", _) => Ok(()),
        ("S", problem) => Err(Failure::Status(problem.to_owned())),
        ("A", problem) => Err(Failure::Abort(problem.to_owned())),
        ("M", problem) => Err(Failure::Mistake(problem.to_owned())),
        _ => Err(Failure::OutOfTime),
    }
}
