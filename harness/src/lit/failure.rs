use crate::Error;
use crate::process::message_of_variants;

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

message_of_variants!(Failure: Status(problem), Abort(problem), Mistake(problem), OutOfTime);

impl<E: Into<Error>> From<E> for Failure {
    fn from(error: E) -> Failure {
        Failure::Mistake(error.into().to_string())
    }
}
