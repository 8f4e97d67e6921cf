use std::cell::RefCell;
use std::ffi::c_void;
use std::fmt;

use crate::llvm::ffi::{FromC, ToC};
use crate::llvm::sys::LLVMDiagnosticSeverity;
use crate::llvm::sys::core::*;
use crate::llvm::sys::prelude::LLVMDiagnosticInfoRef;

pointer_types! {
    /// An `llvm::LLVMContext`.
    pub(crate) struct Ctx;
}

/// Something that LLVM reported through its context.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Diagnostic {
    /// How serious it is.
    pub severity: Severity,
    /// LLVM's text.
    pub message: String,
}

/// How serious a [`Diagnostic`] is.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Severity {
    /// The work failed.
    Error,
    /// The work went on.
    Warning,
    /// A pass tells what it did or missed.
    Remark,
    /// More about the diagnostic before.
    Note,
}

/// As LLVM's tools print it.
impl fmt::Display for Diagnostic {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        let severity = format!("{:?}", self.severity).to_lowercase();
        write!(formatter, "{severity}: {}", self.message)
    }
}

pub(super) type DiagnosticLog = RefCell<Vec<Diagnostic>>;

impl Ctx {
    /// Without a handler, an error diagnostic ends the process.
    ///
    /// # Safety
    /// `log` outlives the context.
    pub(super) unsafe fn log_diagnostics_to(self, log: &DiagnosticLog) {
        // SAFETY: the caller's promise.
        unsafe {
            LLVMContextSetDiagnosticHandler(
                self.to_c(),
                Some(record),
                (&raw const *log).cast_mut().cast(),
            )
        }
    }
}

shim! { Ctx:
    /// Without this, the handler also gets the remarks that nobody asked for.
    pub(super) fn respect_remark_filters(self);
}

extern "C" fn record(info: LLVMDiagnosticInfoRef, log: *mut c_void) {
    // SAFETY: LLVM passes a live diagnostic, and the log given to `log_diagnostics_to`.
    let (severity, message, log) = unsafe {
        let message = String::from_c(LLVMGetDiagInfoDescription(info));
        (LLVMGetDiagInfoSeverity(info), message, &*log.cast::<DiagnosticLog>())
    };
    let severity = match severity {
        LLVMDiagnosticSeverity::LLVMDSError => Severity::Error,
        LLVMDiagnosticSeverity::LLVMDSWarning => Severity::Warning,
        LLVMDiagnosticSeverity::LLVMDSRemark => Severity::Remark,
        LLVMDiagnosticSeverity::LLVMDSNote => Severity::Note,
    };
    log.borrow_mut().push(Diagnostic { severity, message });
}
