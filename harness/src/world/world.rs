use std::cell::{OnceCell, RefCell};
use std::fmt;

use inkwell::context::Context;
use inkwell::module::Module;

use super::builder::Seat;
use super::graveyard::Graveyard;
use super::parts::Parts;
use super::revision::Revisions;
use super::sequence::Sequence;
use super::slots::Slots;
use crate::error::Blame;
use crate::llvm::{self, Crash, Ctx, Diagnostic, Mod, Owner, TargetOverride};
use crate::process::activity;
use crate::{Error, Result};

/// Owns a context, a module, a builder and everything made with them, and frees it all in order.
///
/// `#[ir_test]` and [`IrWorld::scope`] make one, verify it at the end and show its IR beside a
/// failure. A plain [`IrWorld::new`] suits an rstest `#[fixture]`.
///
/// ```
/// # use ir_harness::prelude::*;
/// let world = IrWorld::new();
/// world.parse("define i32 @f(i32 %x) { %y = mul i32 %x, 8  ret i32 %y }")?;
/// world.check_pass("instcombine")?;
/// assert!(world.to_string().contains("shl i32 %x, 3"));
/// # Ok::<(), Error>(())
/// ```
pub struct IrWorld {
    /// Absent only while the world is dropped.
    pub(super) state: Option<Box<State>>,
    /// What crashed in this world. Its IR may then be half changed, so it is neither read nor freed.
    pub(super) abandoned: OnceCell<String>,
    pub(super) revisions: Revisions,
}

pub(super) struct State {
    pub parts: Parts,
    pub slots: Slots,
    pub sequence: RefCell<Option<Sequence>>,
    pub seat: RefCell<Option<Seat>>,
    pub target: RefCell<TargetOverride>,
    pub graveyard: Graveyard,
    pub owner: Owner,
}

impl IrWorld {
    /// An empty world. It has no target triple and LLVM's default data layout, on every host.
    pub fn new() -> IrWorld {
        let state = State {
            parts: Parts::default(),
            slots: Slots::default(),
            sequence: RefCell::default(),
            seat: RefCell::default(),
            target: RefCell::default(),
            graveyard: Graveyard::default(),
            owner: Owner::new(),
        };
        IrWorld {
            state: Some(Box::new(state)),
            abandoned: OnceCell::new(),
            revisions: Revisions::default(),
        }
    }

    /// The context, for plain inkwell code.
    #[track_caller]
    pub fn context(&self) -> &Context {
        self.lend_context();
        self.state().owner.context()
    }

    /// The world's one module, for plain inkwell code.
    ///
    /// ```
    /// # use ir_harness::prelude::*;
    /// # let world = &IrWorld::new();
    /// let ty = world.context().void_type().fn_type(&[], false);
    /// world.module().add_function("declared", ty, None);
    /// world.filecheck("CHECK: declare void @declared()")?;
    /// # Ok::<(), Error>(())
    /// ```
    #[track_caller]
    pub fn module(&self) -> &Module<'_> {
        self.expose();
        self.admit_used_sequence();
        self.forget_erased_blocks();
        self.ir();
        self.state().owner.module().expect("`ir` supplies a module")
    }

    /// The module, made empty if there is none yet.
    #[track_caller]
    pub(crate) fn ir(&self) -> Mod {
        let owner = &self.state().owner;
        owner.raw_module().unwrap_or_else(|| {
            let module = owner.ctx().new_module("test");
            let raw = *module;
            owner.supply(owner.wrap(module));
            raw
        })
    }

    #[track_caller]
    pub(crate) fn ctx(&self) -> Ctx {
        self.state().owner.ctx()
    }

    /// What LLVM has reported since the last call.
    pub(crate) fn take_diagnostics(&self) -> Vec<Diagnostic> {
        self.state().owner.take_diagnostics()
    }

    /// The first error among what LLVM has reported. The rest is dropped.
    pub(crate) fn take_error_diagnostic(&self) -> Option<Diagnostic> {
        self.take_diagnostics()
            .into_iter()
            .find(|diagnostic| diagnostic.severity == llvm::Severity::Error)
    }

    /// Runs code that may crash while it changes this world. If it does, the world is abandoned.
    ///
    /// `culprit` starts the message, as in "the parser".
    pub(crate) fn contain<T>(
        &self,
        culprit: impl FnOnce() -> String,
        body: impl FnOnce() -> T,
    ) -> Result<T> {
        self.check_usable()?;
        llvm::guarded(body).map_err(|crash: Crash| {
            let cause = self.abandoned.get_or_init(|| format!("{} {crash}", culprit()));
            Error::new(format!("{cause}{}", activity::aftermath(&crash)))
        })
    }

    pub(crate) fn check_usable(&self) -> Result {
        match self.abandoned.get() {
            Some(cause) => {
                bail!("this world was abandoned, because {cause}\nmake a new world to go on")
            }
            None => Ok(()),
        }
    }

    #[track_caller]
    #[inline]
    pub(super) fn state(&self) -> &State {
        if self.abandoned.get().is_some() {
            self.check_usable().or_panic();
        }
        self.state.as_ref().expect("the world is not being dropped")
    }
}

impl Default for IrWorld {
    fn default() -> IrWorld {
        IrWorld::new()
    }
}

/// LLVM's exact text of the module.
impl fmt::Display for IrWorld {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        if let Some(cause) = self.abandoned.get() {
            return write!(formatter, "; the IR is lost, because {cause}");
        }
        self.settle();
        self.ir().fmt(formatter)
    }
}

impl fmt::Debug for IrWorld {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.debug_struct("IrWorld").finish_non_exhaustive()
    }
}
