use std::any::Any;
use std::fmt;
use std::panic::Location;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

/// The result of a test, or of a step in one.
pub type Result<T = (), E = Error> = std::result::Result<T, E>;

/// A failure, as a message for the person who runs the test.
///
/// `?` makes one from any standard error. The `Debug` form is the message and the place in the
/// test where it arose, because that is what a failing test prints.
pub struct Error(Box<Failure>);

/// What an [`Error`] says about the code under test.
///
/// ```
/// # use ir_harness::prelude::*;
/// # let world = &IrWorld::new();
/// use ir_harness::ErrorKind;
///
/// let f = ir!(world, fn f(x: i32) -> i32 { 1 / x });
/// let error = world.interpret(f).call((0,)).unwrap_err();
/// assert_eq!(error.kind(), ErrorKind::Fault);
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum ErrorKind {
    /// It is wrong, or the transform refuses it.
    Fault,
    /// The check ran, and could show neither that it is right nor that it is wrong.
    Undecided,
    /// Nothing: the input was bad, or the work could not be done.
    Other,
}

struct Failure {
    kind: ErrorKind,
    message: String,
    location: Option<&'static Location<'static>>,
    detail: Option<Box<dyn Any + Send + Sync>>,
}

static ADVISES_FLAGS: AtomicBool = AtomicBool::new(false);

impl Error {
    /// An error with this message.
    pub fn new(message: impl Into<String>) -> Error {
        let (kind, message) = (ErrorKind::Other, message.into());
        Error(Box::new(Failure { kind, message, location: None, detail: None }))
    }

    /// An error of the kind [`ErrorKind::Fault`].
    pub fn fault(message: impl Into<String>) -> Error {
        Error::new(message).with_kind(ErrorKind::Fault)
    }

    /// An error of the kind [`ErrorKind::Undecided`].
    pub fn undecided(message: impl Into<String>) -> Error {
        Error::new(message).with_kind(ErrorKind::Undecided)
    }

    /// Tells a fault from a check that decided nothing, and from bad input.
    pub fn kind(&self) -> ErrorKind {
        self.0.kind
    }

    /// The same error, as one of another kind.
    pub fn with_kind(mut self, kind: ErrorKind) -> Error {
        self.0.kind = kind;
        self
    }

    /// From now on, advice names the flags of the `ir-harness` program, and nothing in Rust.
    pub fn advise_flags() {
        ADVISES_FLAGS.store(true, Relaxed);
    }

    /// Rewrites the message, and keeps the rest.
    pub(crate) fn map_message(mut self, rewrite: impl FnOnce(String) -> String) -> Error {
        self.0.message = rewrite(self.0.message);
        self
    }

    /// Attaches data for a layer above, such as the path to mark in a picture.
    pub(crate) fn with_detail(mut self, detail: impl Any + Send + Sync) -> Error {
        self.0.detail = Some(Box::new(detail));
        self
    }

    pub(crate) fn detail<T: Any>(&self) -> Option<&T> {
        self.0.detail.as_ref()?.downcast_ref()
    }
}

impl<E: std::error::Error> From<E> for Error {
    #[track_caller]
    fn from(error: E) -> Error {
        let causes = std::iter::successors(error.source(), |cause| cause.source());
        let mut error =
            Error::new(causes.fold(error.to_string(), |text, cause| format!("{text}: {cause}")));
        error.0.location = Some(Location::caller());
        error
    }
}

impl fmt::Display for Error {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str(self.0.message.trim_end())
    }
}

impl fmt::Debug for Error {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        write!(formatter, "{self}")?;
        self.0.location.map_or(Ok(()), |location| write!(formatter, "\n  at {location}"))
    }
}

/// What a closure that is given to the harness may return: `()`, or a [`Result`] to use `?`.
pub trait Outcome {
    /// What it holds on success.
    type Value;

    #[doc(hidden)]
    fn into_result(self) -> Result<Self::Value>;

    #[doc(hidden)]
    fn from_result(result: Result<Self::Value>) -> Self;
}

impl Outcome for () {
    type Value = ();

    fn into_result(self) -> Result {
        Ok(())
    }

    #[track_caller]
    fn from_result(result: Result) {
        result.or_panic();
    }
}

impl<T> Outcome for Result<T> {
    type Value = T;

    fn into_result(self) -> Result<T> {
        self
    }

    fn from_result(result: Result<T>) -> Result<T> {
        result
    }
}

/// How a public `#[track_caller]` function hands a failure to the user's own line.
pub(crate) trait Blame<T> {
    fn at_caller(self) -> Result<T>;

    /// For a failure that can only be a mistake in the test.
    fn or_panic(self) -> T;
}

impl<T> Blame<T> for Result<T> {
    #[track_caller]
    fn at_caller(mut self) -> Result<T> {
        if let Err(error) = &mut self {
            error.0.location = Some(Location::caller());
        }
        self
    }

    #[track_caller]
    fn or_panic(self) -> T {
        match self {
            Ok(value) => value,
            Err(error) => panic!("{error}"),
        }
    }
}

/// Returns an [`Error`] with a formatted message.
macro_rules! bail {
    ($($message:tt)*) => {
        return Err($crate::Error::new(format!($($message)*)))
    };
}

/// The path along which a check failed, as an error's detail.
pub(crate) struct FailingPath {
    pub function: String,
    /// Positions in the function's list of blocks.
    pub blocks: Vec<usize>,
}

/// The advice that the reader of a message can follow.
pub(crate) fn remedy<T>(in_rust: T, in_program: T) -> T {
    if ADVISES_FLAGS.load(Relaxed) { in_program } else { in_rust }
}

/// For a message: the start of a text, and how much is left out.
pub(crate) fn first_lines(text: &str, most: usize) -> String {
    let mut lines = text.lines();
    let shown = lines.by_ref().take(most).collect::<Vec<_>>().join("\n");
    match lines.count() {
        0 => shown,
        count => format!("{shown}\nand {count} more lines"),
    }
}

/// The text of a panic's payload.
pub(crate) fn panic_message(payload: &(dyn Any + Send)) -> &str {
    let text = payload.downcast_ref::<String>().map(String::as_str);
    text.or(payload.downcast_ref::<&str>().copied()).unwrap_or("a panic")
}
