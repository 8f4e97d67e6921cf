//! A verdict for each function of a module.
//!
//! A pass that sees all the callers of an internal function may rely on what they pass, and change
//! its signature. So a difference in such a function counts only if a caller shows it.

use super::difference::Item;
use super::pair::Pair;
use super::search::{Findings, Search};
use super::subject::Subject;
use super::{AFTER, BEFORE, Evidence, Verdict};
use crate::interpret::{Attributes, Function, FunctionId, Operation};

const MAX_NAMED_BLOCKS: usize = 12;
const MAX_SCALARS: u64 = 1 << 12;

/// The search of a function that anyone may call.
struct Entry {
    id: FunctionId,
    callees: Vec<FunctionId>,
    verdict: Verdict,
    coverage: Vec<bool>,
}

impl Pair<'_> {
    pub fn verdicts(&mut self) -> Vec<(String, Verdict)> {
        let programs = self.programs.clone();
        let (before, after) = (&*programs[BEFORE], &*programs[AFTER]);
        let escapes = &self.is_address_taken;
        let twins = self.difference.twins.functions[BEFORE].clone();
        let twin_of = |id: FunctionId| twins[id].filter(|&twin| after.functions[twin].is_defined());
        let is_open = |id: FunctionId| {
            twin_of(id).is_some_and(|twin| {
                !before.functions[id].symbol.is_local && !after.functions[twin].symbol.is_local
                    || escapes[BEFORE][id] && escapes[AFTER][twin]
                    || self.options.is_function_by_function
            })
        };
        let differing = (0..twins.len())
            .filter(|&id| before.functions[id].is_defined() && self.difference.has(id));
        let (open, closed): (Vec<_>, Vec<_>) = differing.partition(|&id| is_open(id));
        let is_wanted = |id: &FunctionId| {
            self.options
                .only
                .as_deref()
                .is_none_or(|name| *before.functions[*id].symbol.name == *name)
        };
        let closed: Vec<FunctionId> = closed.into_iter().filter(is_wanted).collect();
        let (mut entries, mut verdicts) = (Vec::new(), Vec::new());
        for id in open {
            let reaches_closed = || {
                self.difference
                    .closure(BEFORE, id)
                    .iter()
                    .any(|item| matches!(item, Item::Function(it) if closed.contains(it)))
            };
            if is_wanted(&id) || !closed.is_empty() && reaches_closed() {
                entries.push((id, is_wanted(&id)));
            }
        }
        let entries: Vec<Entry> = (entries.into_iter())
            .map(|(id, is_wanted)| {
                let entry = self.examine([id, twin_of(id).expect("an open function has a twin")]);
                verdicts.extend(is_wanted.then(|| (id, entry.verdict.clone())));
                entry
            })
            .collect();
        for id in closed {
            match twin_of(id) {
                Some(twin) => verdicts.push((id, self.judge_internal([id, twin], &entries))),
                None if self.is_discardable(id) => {}
                None => verdicts.push((
                    id,
                    Verdict::Undecided("the later module does not define it".to_owned()),
                )),
            }
        }
        verdicts.sort_by_key(|(id, _)| *id);
        verdicts.into_iter().map(|(id, verdict)| (self.name_of(id), verdict)).collect()
    }

    pub fn name_of(&self, id: FunctionId) -> String {
        let symbol = &self.programs[BEFORE].functions[id].symbol;
        match symbol.name.is_empty() {
            true => self.modules[BEFORE].globals()[symbol.position].reference()[1..].to_owned(),
            false => symbol.name.to_string(),
        }
    }

    fn is_discardable(&self, id: FunctionId) -> bool {
        let symbol = &self.programs[BEFORE].functions[id].symbol;
        symbol.is_local
            || self.modules[BEFORE].function(&symbol.name).is_some_and(|it| it.is_discardable())
    }

    pub fn verdict(&mut self, functions: [FunctionId; 2]) -> Verdict {
        self.examine(functions).verdict
    }

    /// Why the two cannot be called alike.
    pub fn obstacle(&self, functions: [FunctionId; 2]) -> Option<String> {
        let [before, after] =
            [BEFORE, AFTER].map(|side| &self.programs[side].functions[functions[side]]);
        let parameters = &before.signature.parameters;
        let layouts = self.programs.each_ref().map(|it| (it.is_big_endian, &it.pointer));
        let reason = match parameters.iter().find_map(|ty| ty.unmodelled.as_ref()) {
            Some(name) => return Some(format!("the interpreter has no model of {name}")),
            _ if !before.is_defined() || !after.is_defined() => "it is a hook",
            _ if layouts[BEFORE] != layouts[AFTER] => "the modules have different data layouts",
            _ if before.signature != after.signature => "its signature changed",
            _ if before.convention != after.convention || !keeps_extensions(before, after) => {
                "its calling convention changed"
            }
            _ if parameters.iter().any(|ty| ty.scalars > MAX_SCALARS) => "a parameter is too large",
            _ => return None,
        };
        Some(reason.to_owned())
    }

    fn examine(&mut self, functions: [FunctionId; 2]) -> Entry {
        let (id, subject) = (functions[BEFORE], self.subject(functions));
        let (verdict, coverage) = match self.obstacle(functions) {
            Some(reason) => (Verdict::Undecided(reason), Vec::new()),
            None => {
                let mut findings = Search::run(self, &subject, self.options.effort());
                (
                    self.conclude(&subject, &mut findings),
                    std::mem::take(&mut findings.coverage[BEFORE]),
                )
            }
        };
        let [callees, _] = subject.callees;
        Entry { id, callees, verdict, coverage }
    }

    fn conclude(&mut self, subject: &Subject, findings: &mut Findings) -> Verdict {
        if let Some((input, conditions)) = findings.fault.take() {
            if self.options.is_unexplained {
                return Verdict::Fails(String::new());
            }
            let small = self.shrink(subject, input.clone(), conditions);
            let text = self
                .narrate_fault(subject, small, conditions)
                .or_else(|| self.narrate_fault(subject, input, conditions));
            return text.map_or_else(
                || Verdict::Undecided("a difference did not recur".to_owned()),
                Verdict::Fails,
            );
        }
        let obstacle = findings.obstacles.iter().max_by_key(|(reason, count)| (**count, *reason));
        let is_complete = findings.is_exhaustive
            || findings.is_always_undefined
                && findings.agreed + findings.set_aside + findings.unfinished == 0;
        let blocks_not_run = self.blocks_not_run(
            subject.functions.map(Some),
            [&findings.coverage[BEFORE], &findings.coverage[AFTER]],
        );
        let reason = match (findings.doubt.take(), obstacle) {
            (Some(doubt), _) => doubt,
            _ if self.adds_rewrites(subject) => {
                "only the later function has fast-math flags that allow rewrites".to_owned()
            }
            (None, Some((reason, &count)))
                if findings.agreed == 0
                    || count > findings.agreed && !blocks_not_run.is_empty() =>
            {
                reason.clone()
            }
            _ if findings.agreed > 0 || is_complete => {
                let inputs = findings.agreed
                    + if findings.is_exhaustive && findings.agreed > 0 {
                        findings.undefined
                    } else {
                        0
                    };
                let set_aside = findings.set_aside + findings.unfinished;
                let blocks_not_run = if inputs == 0 { Vec::new() } else { blocks_not_run };
                return Verdict::Refines(Evidence {
                    inputs,
                    is_exhaustive: is_complete,
                    set_aside,
                    blocks_not_run,
                    is_through_callers: false,
                });
            }
            _ if findings.unfinished > 0 => {
                "the earlier function did not end within the limits on any input that was tried"
                    .to_owned()
            }
            _ => "the earlier function has undefined behaviour on each input that was tried"
                .to_owned(),
        };
        Verdict::Undecided(reason)
    }

    fn judge_internal(&mut self, functions: [FunctionId; 2], entries: &[Entry]) -> Verdict {
        let id = functions[BEFORE];
        let first_block = self.programs[BEFORE].functions[id].first_block;
        let callers =
            || entries.iter().filter(|entry| entry.id != id && entry.callees.contains(&id));
        let failing = callers().find(|entry| matches!(entry.verdict, Verdict::Fails(_)));
        let alone = self.verdict(functions);
        if matches!(alone, Verdict::Refines(_))
            || matches!(alone, Verdict::Fails(_)) && failing.is_some()
        {
            return alone;
        }
        let mut evidence = Evidence { is_through_callers: true, ..Evidence::default() };
        let mut coverage = vec![false; self.programs[BEFORE].block_count];
        for entry in callers() {
            if let (Verdict::Refines(own), Some(true)) =
                (&entry.verdict, entry.coverage.get(first_block))
            {
                evidence.inputs += own.inputs;
                evidence.set_aside += own.set_aside;
                coverage.iter_mut().zip(&entry.coverage).for_each(|(all, ran)| *all |= ran);
            }
        }
        let reason = match (failing, callers().next()) {
            (Some(_), ..) => "it is internal, and a caller of it fails",
            _ if evidence.inputs > 0 => {
                evidence.blocks_not_run = self.blocks_not_run([Some(id), None], [&coverage, &[]]);
                return Verdict::Refines(evidence);
            }
            (_, None) => {
                "it is internal and no visible function calls it, so a pass may change it freely"
            }
            _ => "it is internal, and no caller that was decided reached it",
        };
        Verdict::Undecided(reason.to_owned())
    }

    /// A block that ends in `unreachable` at once is not meant to run.
    fn blocks_not_run(
        &self,
        functions: [Option<FunctionId>; 2],
        coverage: [&[bool]; 2],
    ) -> Vec<String> {
        let (mut names, mut more) = (Vec::new(), 0);
        for (side, when) in [(BEFORE, "before"), (AFTER, "after")] {
            let Some(function) = functions[side].map(|id| &self.programs[side].functions[id])
            else {
                continue;
            };
            for (block, &ran) in function.blocks.iter().zip(&coverage[side][function.first_block..])
            {
                if ran
                    || matches!(
                        function.instructions[block.after_phis as usize].operation,
                        Operation::Unreachable
                    )
                {
                    continue;
                }
                let original = || {
                    self.explainer(side).original(function.site(block.start))?.as_inst()?.block()
                };
                match (names.len() < MAX_NAMED_BLOCKS).then(original).flatten() {
                    Some(block) => names.push(format!("{} {when}", block.reference())),
                    None => more += 1,
                }
            }
        }
        names.extend((more > 0).then(|| format!("and {more} more")));
        names
    }
}

/// Whether narrow integers are still passed and returned as the callers expect.
fn keeps_extensions(before: &Function, after: &Function) -> bool {
    let keeps = |from: &Attributes, to: &Attributes| {
        ["zeroext", "signext"].iter().all(|kind| !from.has(kind) || to.has(kind))
    };
    let mut parameters = before.attributes.parameters.iter().zip(&after.attributes.parameters);
    keeps(&before.attributes.result, &after.attributes.result)
        && parameters.all(|(own, twin)| keeps(twin, own))
}
