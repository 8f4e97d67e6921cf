//! `assert_ir_snapshot!`, and what it expands to.

use std::cell::Cell;
use std::fmt::Display;

use insta::{Comparator, Settings, Snapshot};

use super::NormalForm;
use super::normal::is_with_splat_masks;

/// Compares IR, or a report about it, with a snapshot that `cargo insta review` keeps up to date.
///
/// A world, a module or a function is stored in its [`NormalForm`]. Anything else is stored as it
/// displays, so `world.to_string()` gives LLVM's exact text.
///
/// You need not type a snapshot. Write `@""`, run `cargo insta test --review`, and accept the result.
///
/// ```
/// # use ir_harness::prelude::*;
/// # let world = &IrWorld::new();
/// let f = ir!(world, fn f(x: i32) -> i32 { x + 0 });
/// world.run("instsimplify")?;
/// assert_ir_snapshot!(f, @"
/// define i32 @f(i32 %x) {
/// entry:
///   ret i32 %x
/// }
/// ");
/// assert_ir_snapshot!(world.cfg(f)?, @"%entry: ret");
/// # Ok::<(), Error>(())
/// ```
///
/// Without the `@`, the snapshot is kept in a file. `assert_ir_snapshot!(world)` names that after
/// the test and its case, and `assert_ir_snapshot!("after_gvn", world)` gives it that name.
#[macro_export]
macro_rules! assert_ir_snapshot {
    ($value:expr, @$snapshot:literal $(,)?) => {{
        let text = $crate::__snapshot_text!($value);
        let _older = $crate::check::snapshot::accept_older_spellings();
        // Each case of a parametrised test comes by here.
        $crate::insta::allow_duplicates! {
            $crate::insta::assert_snapshot!(text, ::core::stringify!($value), @$snapshot)
        }
    }};
    ($value:expr $(,)?) => {
        $crate::assert_ir_snapshot!(::core::option::Option::<&str>::None, $value)
    };
    ($name:expr, $value:expr $(,)?) => {{
        let text = $crate::__snapshot_text!($value);
        let _older = $crate::check::snapshot::accept_older_spellings();
        let _case = $crate::check::snapshot::name_after_case(&|| ());
        $crate::insta::assert_snapshot!($name, text, ::core::stringify!($value))
    }};
}

#[doc(hidden)]
#[macro_export]
macro_rules! __snapshot_text {
    ($value:expr) => {{
        #[allow(unused_imports)]
        use $crate::check::snapshot::{Ir as _, Report as _};
        (&$crate::check::snapshot::Subject(&$value)).text()
    }};
}

/// Method look-up finds [`Ir`] one reference sooner than [`Report`], so the normal form wins.
pub struct Subject<'a, T: ?Sized>(pub &'a T);

pub trait Ir {
    fn text(&self) -> String;
}

impl<T: NormalForm + ?Sized> Ir for Subject<'_, T> {
    #[track_caller]
    fn text(&self) -> String {
        self.0.normal_form()
    }
}

pub trait Report {
    fn text(&self) -> String;
}

impl<T: Display + ?Sized> Report for &Subject<'_, T> {
    fn text(&self) -> String {
        self.0.to_string()
    }
}

thread_local! {
    /// Set by the runner while a case of a property runs.
    pub(crate) static IN_PROPERTY: Cell<bool> = const { Cell::new(false) };
}

/// Left alone, insta numbers the snapshots of one function in the order in which tests reach it.
/// This adds what tells those tests apart: the case, or the whole test if the function is a helper.
///
/// `marker` is a closure, whose type is named after the function that it stands in.
#[track_caller]
pub fn name_after_case<T>(_marker: &T) -> Option<impl Sized + use<T>> {
    assert!(
        !IN_PROPERTY.get(),
        "in a property this would store a snapshot for each case\nwrite it inline, as `assert_ir_snapshot!(x, @\"\")`, which all cases share"
    );
    let path = std::any::type_name::<T>().trim_end_matches("::{{closure}}");
    let function = path.rsplit("::").next()?;
    let thread = std::thread::current();
    let test: Vec<&str> = thread.name().filter(|name| *name != "main")?.split("::").collect();
    let case =
        test.rsplit(|segment| *segment == function).next().filter(|case| !case.is_empty())?;

    let mut settings = Settings::clone_current();
    let suffix: Vec<&str> = case.iter().copied().chain(settings.snapshot_suffix()).collect();
    settings.set_snapshot_suffix(suffix.join("-"));
    Some(settings.bind_to_scope())
}

/// Until the result is dropped, a snapshot that an earlier release spelt otherwise still matches.
pub fn accept_older_spellings() -> impl Sized {
    let mut settings = Settings::clone_current();
    settings.set_comparator(Box::new(OrOlderSpelling(settings.comparator().dyn_clone())));
    settings.bind_to_scope()
}

struct OrOlderSpelling(Box<dyn Comparator>);

impl Comparator for OrOlderSpelling {
    fn matches(&self, stored: &Snapshot, new: &Snapshot) -> bool {
        self.0.matches(stored, new)
            || stored.as_text().zip(new.as_text()).is_some_and(|(stored, new)| {
                is_with_splat_masks(&stored.to_string(), &new.to_string())
            })
    }

    fn matches_fully(&self, stored: &Snapshot, new: &Snapshot) -> bool {
        self.0.matches_fully(stored, new)
    }

    fn dyn_clone(&self) -> Box<dyn Comparator> {
        Box::new(OrOlderSpelling(self.0.dyn_clone()))
    }
}
