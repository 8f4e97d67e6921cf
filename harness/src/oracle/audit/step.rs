//! The checks around one pass.

use super::analyses::stale_relation;
use super::digest::{Change, Digest};
use super::locations::first_without_location;
use super::memory_ssa::stale_memory_ssa;
use super::{Audit, Breach, Depth, add_once};
use crate::llvm::audit::{CachedAnalyses, Relation, Roster};
use crate::llvm::pass::Level;
use crate::llvm::{Func, Inst, Owned, Watch};
use crate::oracle::Promise;

/// A pass that has started.
pub struct Step {
    pub level: Level,
    pub is_llvms: bool,
    pub functions: Vec<Owned<Watch>>,
    pub analyses: Option<CachedAnalyses>,
    pub steps_before: u32,
}

/// The IR before a pass. It serves the next pass too, if this one changes nothing.
pub struct Baseline {
    subject: (Level, bool, Vec<Func>),
    digest: Option<Digest>,
    pub roster: Option<Owned<Roster>>,
}

impl Audit {
    fn definitions(&self, step: &Step) -> Vec<Func> {
        let mut functions: Vec<Func> = match step.level {
            Level::Module => self.module.functions().collect(),
            _ => step.functions.iter().filter_map(|watch| watch.get()?.as_func()).collect(),
        };
        functions.retain(|function| !function.is_declaration() && function.module().is_some());
        functions
    }

    fn digest(&self, step: &Step, functions: &[Func]) -> Digest {
        Digest::of(functions, (step.level == Level::Module).then_some(self.module), !step.is_llvms)
    }

    /// The analyses, unless the first run has compared them already.
    fn to_compare(&self, step: &Step) -> Option<CachedAnalyses> {
        let is_known = step.is_llvms && self.depth == Depth::Thorough;
        step.analyses.filter(|_| self.promises.has(Promise::Analyses) && !is_known)
    }

    fn to_verify(&self, step: &Step) -> Option<CachedAnalyses> {
        step.analyses
            .filter(|_| self.promises.has(Promise::Analyses) && self.depth == Depth::Thorough)
    }

    fn checks_leaks(&self) -> bool {
        self.promises.has(Promise::NoLeaks) && self.depth == Depth::Thorough
    }

    pub(super) fn baseline(&self, step: &Step, spare: Option<Baseline>) -> Baseline {
        let functions = self.definitions(step);
        // A pass can only be caught out on an analysis that is cached when it starts.
        if let Some(analyses) = self.to_verify(step).filter(|_| !step.is_llvms) {
            for &function in &functions {
                analyses.fill_evolution(function);
                if step.level != Level::Loop {
                    analyses.fill_others(function);
                }
            }
        }
        let subject = (step.level, step.is_llvms, functions);
        if let Some(spare) = spare.filter(|spare| spare.subject == subject) {
            return spare;
        }
        let roster = (self.checks_leaks() || self.checks_locations).then(|| {
            let roster = self.module.context().new_roster();
            subject.2.iter().for_each(|function| roster.add(*function));
            roster
        });
        Baseline {
            digest: self.to_compare(step).map(|_| self.digest(step, &subject.2)),
            roster,
            subject,
        }
    }

    /// False if that is not known.
    pub(super) fn is_as_before(&self, step: &Step, baseline: &Baseline) -> bool {
        let now = || self.digest(step, &self.definitions(step));
        baseline.digest.as_ref().is_some_and(|earlier| now().change_since(earlier).is_none())
    }

    /// Of a pass that says that it preserves all analyses.
    pub(super) fn check_unchanged(&self, step: &Step, baseline: &Baseline) -> Result<(), Breach> {
        let Some(earlier) = &baseline.digest else { return Ok(()) };
        let function = match self.digest(step, &self.definitions(step)).change_since(earlier) {
            None => return Ok(()),
            Some(Change::Function(function)) => Some(function),
            Some(Change::Globals) => None,
        };
        let what = function.map_or("the module".to_owned(), |it| format!("`{}`", it.reference()));
        let complaint = format!(
            "changed {what}, and says that it preserves all analyses\n\
             the passes that follow it would use stale ones"
        );
        Err(breach(Promise::Analyses, function, complaint))
    }

    pub(super) fn check_changed(
        &self,
        name: &str,
        step: &Step,
        baseline: Option<&Baseline>,
    ) -> Result<(), Breach> {
        let functions = self.definitions(step);
        for &function in &functions {
            // The supervisor verifies these only when their adaptor ends.
            if matches!(step.level, Level::Loop | Level::Component)
                && let Some(complaints) = function.verify()
            {
                let name = function.reference();
                let complaint = format!("made invalid IR: `{name}` does not verify: {complaints}");
                return Err(Breach { complaint, function: Some(name), ..Breach::default() });
            }
            self.check_analyses(name, step, function)?;
        }
        let Some(roster) = baseline.and_then(|it| it.roster.as_deref()) else { return Ok(()) };
        self.check_leaks(step, *roster)?;
        if self.checks_locations {
            self.check_locations(name, step, *roster, &functions)
        } else {
            Ok(())
        }
    }

    /// Reads no IR, so it may follow a pass whose output does not verify.
    pub(super) fn check_leaks(&self, step: &Step, roster: Roster) -> Result<(), Breach> {
        let Some(leaked) = roster.first_detached().filter(|_| self.checks_leaks()) else {
            return Ok(());
        };
        let function = step.functions.first().and_then(|watch| watch.get()?.as_func());
        Err(breach(Promise::NoLeaks, function, leak_of(leaked)))
    }

    fn check_analyses(&self, name: &str, step: &Step, function: Func) -> Result<(), Breach> {
        let stale = |analysis: &str, detail: &str| {
            let complaint = format!(
                "says that it preserves {analysis} of `{}`, and left that stale\n{detail}",
                function.reference()
            );
            breach(Promise::Analyses, Some(function), complaint)
        };
        // A pass on a loop answers for the others only when its adaptor ends.
        let is_on_loop = step.level == Level::Loop;
        let relations = [Relation::Dominators, Relation::Loops, Relation::PostDominators];
        if let Some(analyses) = self.to_compare(step) {
            let mut relations = relations.into_iter().take(if is_on_loop { 2 } else { 3 });
            if let Some((analysis, detail)) =
                relations.find_map(|relation| stale_relation(analyses, function, relation))
            {
                return Err(stale(analysis, &detail));
            }
        }
        let Some(analyses) = self.to_verify(step) else { return Ok(()) };
        if !is_on_loop && let Some(detail) = stale_memory_ssa(analyses, function) {
            return Err(stale("MemorySSA", &detail));
        }
        // LLVM's verifier does not come back if it objects, so the breach is on record beforehand.
        self.record(name, step, stale("ScalarEvolution", "LLVM's verifier of it has aborted"));
        analyses.verify_evolution(function);
        self.log.borrow_mut().breach = None;
        Ok(())
    }

    fn check_locations(
        &self,
        name: &str,
        step: &Step,
        roster: Roster,
        functions: &[Func],
    ) -> Result<(), Breach> {
        let note = format!("`{name}` made an instruction with no source location");
        if step.is_llvms && self.log.borrow().notes.contains(&note) {
            return Ok(());
        }
        let Some(instruction) = first_without_location(roster, functions) else { return Ok(()) };
        if step.is_llvms {
            add_once(&mut self.log.borrow_mut().notes, &note);
            return Ok(());
        }
        let function = instruction.function().expect("it was found in a function");
        let complaint = format!(
            "made an instruction with no source location in `{}`\n\
             give `{}` the location of what it stands for",
            function.reference(),
            *instruction
        );
        Err(breach(Promise::Locations, Some(function), complaint))
    }
}

fn breach(promise: Promise, function: Option<Func>, complaint: String) -> Breach {
    Breach {
        complaint: format!("{complaint}\n{}", promise.advice()),
        function: function.map(|function| function.reference()),
        ..Breach::default()
    }
}

/// The rest of a sentence about the pass that has left this instruction in no function.
pub fn leak_of(instruction: Inst) -> String {
    let opcode = instruction.opcode_name();
    format!("leaked an instruction\nit left one `{opcode}` in no function, and did not delete it")
}
