use std::fmt;
use std::ptr::NonNull;
use std::slice;

use super::Plugin;
use crate::llvm::audit::CachedAnalyses;
use crate::llvm::ffi::{FromC, RawSlice};
use crate::llvm::{Func, Machine, Mod, Owned};

/// What a pass said about its work, as `opt -pass-remarks` prints it.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Remark {
    /// Whether the pass did something, missed it, or explains.
    pub kind: RemarkKind,
    /// The pass, such as `inline`.
    pub pass: String,
    /// The remark's identifier, such as `NeverInline`.
    pub name: String,
    /// The function that it is about.
    pub function: String,
    /// The text.
    pub message: String,
}

/// The three kinds of [`Remark`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum RemarkKind {
    /// The pass made a change.
    Passed,
    /// The pass could not make a change.
    Missed,
    /// The pass explains a decision.
    Analysis,
}

impl fmt::Display for Remark {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        write!(formatter, "{} in @{}: {}", self.pass, self.function, self.message)
    }
}

shim_enum! {
    /// What a pass runs on.
    pub enum Level {
        Module,
        /// A component of the call graph.
        Component,
        Function,
        Loop,
    }
}

/// A pass that is about to run.
pub struct PassStart<'a> {
    pub name: &'a [u8],
    pub level: Level,
    /// The function, that of the loop, or those of the component. None for the module.
    pub functions: &'a [Func],
    /// Absent outside a pipeline.
    pub analyses: Option<CachedAnalyses>,
}

/// Hears from the pass manager. No method may unwind.
pub trait Observer {
    /// Whether to run a pass that the pass manager could skip.
    fn goes_on(&self) -> bool;
    fn has_failed(&self) -> bool;
    fn before_pass(&self, pass: &PassStart);
    fn after_pass(&self, claims_change: bool);
    fn remark(&self, remark: Remark);
    /// The index of the Rust pass with this name that can run on functions, or on the module.
    fn find_rust_pass(&self, name: &str, on_functions: bool) -> Option<u32>;
    fn run_rust_pass(&self, index: u32, function: Option<Func>);
}

/// One run of a pipeline, set up as `opt` sets it up.
pub struct PipelineRun<'a> {
    pub machine: Option<Machine>,
    pub plugins: &'a [Plugin],
    pub alias_pipeline: Option<&'a str>,
    pub wants_remarks: bool,
    pub observer: &'a dyn Observer,
}

pointer_types! {
    struct Manager;
    /// A `&&dyn Observer`.
    struct Listener;
}

shim! { Mod:
    fn new_manager(self, machine: Option<Machine>, listener: Listener) -> Owned<Manager>;
}

shim! { Manager:
    fn add_plugin(self, plugin: Plugin);
    fn set_alias_pipeline(self, text: &str) -> Option<String>;
    fn register_analyses(self);
    fn parse(self, text: &str) -> Option<String>;
    fn run(self, wants_remarks: bool);
    fn delete(self);
}

freed_by_delete!(Manager);

impl PipelineRun<'_> {
    /// Runs the first of `spellings` that parses. Fails with the complaint about the first.
    ///
    /// `finish` is called before the passes are destroyed, which is when some of them print.
    pub fn run(
        &self,
        module: Mod,
        spellings: &[String],
        finish: &mut dyn FnMut(),
    ) -> Result<(), String> {
        let manager =
            module.new_manager(self.machine, Listener(NonNull::from(&self.observer).cast()));
        self.plugins.iter().for_each(|plugin| manager.add_plugin(*plugin));
        if let Some(complaint) =
            self.alias_pipeline.and_then(|text| manager.set_alias_pipeline(text))
        {
            return Err(complaint);
        }
        manager.register_analyses();
        if let Some(complaint) = manager.parse(&spellings[0])
            && spellings[1..].iter().all(|text| manager.parse(text).is_some())
        {
            return Err(complaint);
        }
        manager.run(self.wants_remarks);
        if !self.observer.has_failed() {
            finish();
        }
        Ok(())
    }
}

/// What a `Listener` is on its way back from the shim. It borrows from `PipelineRun::run`.
type Heard<'a> = &'a &'a dyn Observer;

#[unsafe(no_mangle)]
extern "C" fn irh_goes_on(observer: Heard) -> bool {
    observer.goes_on()
}

#[unsafe(no_mangle)]
extern "C" fn irh_before_pass(
    observer: Heard,
    name: RawSlice,
    level: Level,
    functions: *const Func,
    count: usize,
    analyses: Option<CachedAnalyses>,
) {
    // SAFETY: the shim lends the name and the functions for this call.
    let (name, functions) = unsafe { (name.bytes(), slice::from_raw_parts(functions, count)) };
    observer.before_pass(&PassStart { name, level, functions, analyses });
}

#[unsafe(no_mangle)]
extern "C" fn irh_after_pass(observer: Heard, claims_change: bool) {
    observer.after_pass(claims_change);
}

#[unsafe(no_mangle)]
extern "C" fn irh_remark(observer: Heard, passed: bool, missed: bool, texts: &[RawSlice; 4]) {
    // SAFETY: the shim lends the texts for this call.
    let [pass, name, function, message] = texts.map(|text| unsafe { String::from_c(text) });
    let kind = match (passed, missed) {
        (true, _) => RemarkKind::Passed,
        (_, true) => RemarkKind::Missed,
        _ => RemarkKind::Analysis,
    };
    observer.remark(Remark { kind, pass, name, function, message });
}

#[unsafe(no_mangle)]
extern "C" fn irh_find_rust_pass(
    observer: Heard,
    name: RawSlice,
    on_functions: bool,
    index: &mut u32,
) -> bool {
    // SAFETY: the shim lends the name for this call.
    let found = observer.find_rust_pass(&unsafe { String::from_c(name) }, on_functions);
    found.inspect(|found| *index = *found).is_some()
}

#[unsafe(no_mangle)]
extern "C" fn irh_run_rust_pass(observer: Heard, index: u32, function: Option<Func>) {
    observer.run_rust_pass(index, function);
}
