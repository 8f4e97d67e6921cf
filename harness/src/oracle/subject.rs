use std::rc::Rc;

use super::audit::Audit;
use crate::llvm::pass::{Level, PassStart};
use crate::llvm::{Func, Inst, Mod, Source, TargetOverride, Val};
use crate::pass::{Inspector, Run, step_in};
use crate::process::Reproducer;
use crate::{IrWorld, Result};

/// The pass under test, and its input.
pub struct Subject<'a> {
    pub world: &'a IrWorld,
    pub name: String,
    pub apply: &'a dyn Fn(&IrWorld) -> Result,
    /// Absent if any part of it is in Rust.
    pub opt_flags: Option<Vec<String>>,
    pub is_pipeline: bool,
    pub is_function_pass: bool,
    /// Whether it has any state, which may then refer to the world.
    pub may_hold_ir: bool,
    /// Whether this is not one of a property's many cases.
    pub is_alone: bool,
    pub input: String,
    pub data_layout: String,
    pub has_debug_info: bool,
    /// Whether the test itself has left an instruction outside the functions.
    pub had_stray: bool,
}

impl Subject<'_> {
    /// A world for the pass to run in, from the input or from what was made of it.
    pub fn parse(&self, text: &str) -> Result<IrWorld> {
        let world = self.world.with_same_passes();
        // The parser would give a module that has a triple and no layout the triple's layout.
        let infers_no_layout = self.data_layout.is_empty();
        world.override_target(TargetOverride { infers_no_layout, ..Default::default() });
        world.read(Source { name: "", bytes: text.as_bytes() })?;
        Ok(world)
    }

    pub fn apply(
        &self,
        world: &IrWorld,
        audit: &Rc<Audit>,
        reproducer: Option<&Reproducer>,
    ) -> Result<Run> {
        let apply = self.apply;
        world.inspecting(audit.clone(), || {
            if self.is_pipeline {
                return world.supervise(&self.name, reproducer, &mut || apply(world));
            }
            let name = self.name.as_bytes();
            audit.before(
                &PassStart { name, level: Level::Module, functions: &[], analyses: None },
                false,
            );
            let run = world.supervise(&self.name, reproducer, &mut || apply(world))?;
            audit.after(&self.name, true).map(|()| run)
        })
    }

    /// Starts a sentence about one of its passes, or about all of it.
    pub fn culprit(&self, pass: Option<&str>) -> String {
        match pass {
            Some(pass) if self.is_pipeline || pass != self.name => step_in(pass, &self.name),
            _ => format!("`{}`", self.name),
        }
    }
}

/// A module's text without the name that it was loaded under.
pub fn code(text: &str) -> &str {
    let rest = text.strip_prefix("; ModuleID").and_then(|rest| rest.split_once('\n'));
    rest.map_or(text, |(_, rest)| rest).trim_start()
}

/// An instruction that is in no function, and uses an argument or a block. The verifier finds one
/// that uses an instruction or a global.
pub fn first_stray(module: Mod) -> Option<Inst> {
    let locals =
        |function: Func| function.arguments().into_iter().chain(function.blocks().map(|it| *it));
    let used = module.functions().flat_map(locals);
    used.flat_map(Val::users).filter_map(Val::as_inst).find(|user| user.function().is_none())
}
