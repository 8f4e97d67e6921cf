//! Every way in which a test's body can end, as one value.

use std::any::Any;
use std::cell::{Cell, RefCell};
use std::fmt::Debug;
use std::panic::{self, AssertUnwindSafe};
use std::sync::Once;

use proptest::test_runner::{TestCaseError, TestCaseResult};

use crate::error::panic_message;
use crate::{Error, Result};

/// What the body of an `#[ir_test]` may return.
#[diagnostic::on_unimplemented(
    message = "an `#[ir_test]` returns `()` or `Result<(), E>`, not `{Self}`"
)]
pub trait TestResult {
    /// Unwinds if a case is rejected.
    fn into_result(self) -> Result;
}

impl TestResult for () {
    fn into_result(self) -> Result {
        Ok(())
    }
}

impl<E: Debug + 'static> TestResult for Result<(), E> {
    fn into_result(self) -> Result {
        let Err(error) = self else { return Ok(()) };
        let text = format!("{error:?}");
        match (Box::new(error) as Box<dyn Any>).downcast::<Error>() {
            Ok(ours) => Err(*ours),
            Err(other) => match other.downcast::<TestCaseError>() {
                Ok(verdict) => panic::resume_unwind(verdict),
                Err(_) => Err(Error::new(text)),
            },
        }
    }
}

/// Wraps a `prop_assert!`, whose own `return` would fit only one return type.
pub fn stop_unless(check: impl FnOnce() -> TestCaseResult) {
    if let Err(verdict) = check() {
        panic::resume_unwind(Box::new(verdict));
    }
}

/// Why a body did not pass.
pub(super) enum Stop {
    Failed(Error),
    /// The panic hook has printed it, unless the body ran quietly.
    Panicked {
        message: String,
        payload: Box<dyn Any + Send>,
    },
    Rejected(String),
}

impl Stop {
    pub fn message(&self) -> String {
        match self {
            Stop::Failed(error) => format!("{error:?}"),
            Stop::Panicked { message, .. } => message.clone(),
            Stop::Rejected(reason) => format!("the only case was rejected: {reason}"),
        }
    }
}

thread_local! {
    static IS_QUIET: Cell<bool> = const { Cell::new(false) };
    static QUIET_PANIC_PLACE: RefCell<Option<String>> = const { RefCell::new(None) };
}

pub(super) fn catch<T>(body: impl FnOnce() -> Result<T>) -> Result<T, Stop> {
    let payload = match panic::catch_unwind(AssertUnwindSafe(body)) {
        Ok(ended) => return ended.map_err(Stop::Failed),
        Err(payload) => payload,
    };
    Err(match payload.downcast::<TestCaseError>().map(|verdict| *verdict) {
        Ok(TestCaseError::Reject(reason)) => Stop::Rejected(reason.to_string()),
        Ok(TestCaseError::Fail(reason)) => Stop::Failed(Error::new(reason.to_string())),
        Err(payload) => {
            let place = QUIET_PANIC_PLACE.take().unwrap_or_default();
            Stop::Panicked {
                message: format!("{}{place}", panic_message(&*payload).trim_end()),
                payload,
            }
        }
    })
}

/// Lets [`quietly`] work. To be called before a fork, as a child may find the hook's lock held.
pub(super) fn install_panic_hook() {
    static HOOK: Once = Once::new();
    HOOK.call_once(|| {
        let usual = panic::take_hook();
        panic::set_hook(Box::new(move |info| match info.location().filter(|_| IS_QUIET.get()) {
            Some(place) => QUIET_PANIC_PLACE.set(Some(format!("\n  at {place}"))),
            None => usual(info),
        }));
    });
}

/// Keeps this thread's panics from being printed: the report of the shrunk case has the one that
/// matters.
pub(super) fn quietly<T>(body: impl FnOnce() -> T) -> T {
    let was_quiet = IS_QUIET.replace(true);
    let result = body();
    IS_QUIET.set(was_quiet);
    result
}
