use std::rc::Rc;

use super::Pass;
use super::inspector::Inspection;
use super::registry::{OWN_PREFIX, Registry, with_own_names};
use super::supervisor::{Checks, Supervisor};
use crate::llvm::pass::PipelineRun;
use crate::llvm::{Machine, Owned};
use crate::{Error, IrWorld, Result};

/// A pipeline string with those of `opt`'s flags that go with it. A plain `&str` is a pass too.
///
/// ```
/// # use ir_harness::prelude::*;
/// # let world = &IrWorld::new();
/// ir!(world, fn f(#[noalias] p: *i32, q: *i32) -> i32 { *p = 1; *q = 2; *p });
/// world.run(Pipeline::new("gvn").alias_analyses("basic-aa"))?;
/// world.filecheck("CHECK: ret i32 1")?;
/// # Ok::<(), Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct Pipeline {
    text: String,
    alias_pipeline: Option<String>,
}

impl Pipeline {
    /// A pipeline as `opt -passes` takes it.
    pub fn new(text: impl Into<String>) -> Pipeline {
        Pipeline { text: text.into(), alias_pipeline: None }
    }

    /// The alias analyses to ask, as `opt -aa-pipeline` takes them.
    pub fn alias_analyses(self, text: impl Into<String>) -> Pipeline {
        Pipeline { alias_pipeline: Some(text.into()), ..self }
    }

    /// Does only what `opt` does between its own two verifications: no more checks, and no remarks
    /// but those that LLVM's options ask for, which go to `world.take_diagnostics()`.
    ///
    /// `machine` replaces the triple's plain one. `finish` runs where `opt` writes its output.
    #[cfg(feature = "lit")]
    pub(crate) fn apply_as_opt(
        &self,
        world: &IrWorld,
        machine: Option<Machine>,
        finish: &mut dyn FnMut(),
    ) -> Result {
        self.apply_with(world, Checks::AsOpt, machine, finish)
    }

    fn apply_with(
        &self,
        world: &IrWorld,
        checks: Checks,
        machine: Option<Machine>,
        finish: &mut dyn FnMut(),
    ) -> Result {
        let registry = world.part::<Registry>();
        let plugins: Vec<_> =
            registry.plugins.borrow().iter().map(|(_, plugin)| ***plugin).collect();
        let rust_passes = registry.rust_passes.borrow().clone();
        let checks = match checks {
            Checks::AfterChanges if !plugins.is_empty() => Checks::AfterEveryPass,
            other => other,
        };
        let mut text = with_own_names(&self.text, &rust_passes);
        if world.part::<Inspection>().0.borrow().as_ref().is_some_and(|it| !it.expects_fixpoint()) {
            text = without_fixpoint_check(&text);
        }
        // LLVM guesses the level of a list from its first name, which a Rust pass can mislead.
        let mut spellings = vec![text];
        if !rust_passes.is_empty() {
            spellings
                .extend(["module", "function"].map(|level| format!("{level}({})", spellings[0])));
        }

        let supervisor = Supervisor::new(world, &self.text, rust_passes, checks);
        let plain_machine = machine_for(world);
        let run = PipelineRun {
            machine: machine.or(plain_machine.as_ref().map(|machine| ***machine)),
            plugins: &plugins,
            alias_pipeline: self.alias_pipeline.as_deref(),
            wants_remarks: checks != Checks::AsOpt,
            observer: &supervisor,
        };
        let module = world.ir();
        if !plugins.is_empty() {
            world.expose();
        }
        let ended = world.editing(|| {
            world.contain(|| supervisor.culprit(), || run.run(module, &spellings, finish))
        });
        supervisor.verdict()?;
        ended?.map_err(|complaint| {
            Error::new(format!(
                "invalid pipeline `{}`: {}\n\
                 `opt -print-passes` lists LLVM's passes; the program adds yours with \
                 `--load-pass-plugin`, and a test with `load_plugin` or `register_pass`",
                self.text,
                complaint.trim_end().replace(OWN_PREFIX, "")
            ))
        })
    }
}

/// Named in a pipeline, `instcombine` aborts if a second sweep would do more, which is no fault.
/// A later `verify-fixpoint` among its parameters still wins.
fn without_fixpoint_check(pipeline: &str) -> String {
    let spell = |element: &str| match element.strip_prefix("instcombine") {
        Some(end @ ("" | "," | ")")) => format!("instcombine<no-verify-fixpoint>{end}"),
        Some(rest) if rest.starts_with('<') => {
            format!("instcombine<no-verify-fixpoint;{}", &rest[1..])
        }
        _ => element.to_owned(),
    };
    pipeline.split_inclusive([',', '(', ')']).map(spell).collect()
}

/// Like `opt`, passes go on without a target where the triple names none that LLVM has.
fn machine_for(world: &IrWorld) -> Option<Rc<Owned<Machine>>> {
    let triple = world.ir().triple();
    if triple.is_empty() { None } else { Machine::shared(&triple).ok() }
}

impl Pass for Pipeline {
    type Output = ();

    fn name(&self) -> String {
        self.text.clone()
    }

    fn apply(&mut self, world: &IrWorld) -> Result {
        self.apply_with(world, Checks::AfterChanges, None, &mut || {})
    }

    fn is_pipeline(&self) -> bool {
        true
    }

    fn opt_flags(&self, world: &IrWorld) -> Option<Vec<String>> {
        world.check_usable().ok()?;
        let registry = world.part::<Registry>();
        let plugins = registry.plugins.borrow();
        let flags = plugins.iter().map(|(path, _)| format!("-load-pass-plugin={path}"));
        let flags =
            flags.chain(self.alias_pipeline.iter().map(|text| format!("-aa-pipeline={text}")));
        let flags = flags.chain([format!("-passes={}", self.text)]);
        registry.rust_passes.borrow().is_empty().then(|| flags.collect())
    }
}

macro_rules! text_is_a_pipeline {
    ($($text:ty),*) => {$(
        impl Pass for $text {
            type Output = ();

            fn name(&self) -> String {
                self.to_string()
            }

            fn apply(&mut self, world: &IrWorld) -> Result {
                Pipeline::new(self.name()).apply(world)
            }

            fn is_pipeline(&self) -> bool {
                true
            }

            fn opt_flags(&self, world: &IrWorld) -> Option<Vec<String>> {
                Pipeline::new(self.name()).opt_flags(world)
            }
        }
    )*};
}

text_is_a_pipeline!(&str, String, &String);
