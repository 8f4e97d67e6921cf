//! Code at a position in a function that exists. Its cost does not depend on the function's size.

use std::iter::successors;

use rustc_hash::{FxHashMap, FxHashSet};

use super::interpreter::{Binding, Interpreter, of_type};
use super::splice::Spliced;
use super::{Anchor, Control, Insertion, List, Op, Phi, Stmt, Type};
use crate::Result;
use crate::emit::Emitter;
use crate::llvm::eh::{CallSite, Personality, ScopePad};
use crate::llvm::{Block, Func, Inst, Opcode, Position};
use crate::world::label;

impl Interpreter<'_> {
    /// Gives the function that the position is in. After a failure, that is as it was.
    pub fn insert(&mut self, insertion: &'static Insertion) -> Result<Func> {
        let position = self.position(&insertion.anchor)?;
        let function = position.block.parent().expect("the anchor is in a function");
        self.check_within_reach(function)?;
        if !insertion.code.is_empty() {
            check_takes_code(position)?;
        }
        let world = self.world;
        world.inserting(function, || self.insert_all(insertion, position, function))?;
        Ok(function)
    }

    /// Gives the new instructions, or else leaves none of them.
    fn insert_all(
        &mut self,
        insertion: &'static Insertion,
        position: Position,
        function: Func,
    ) -> Result<Vec<Inst>> {
        let mut new = Vec::new();
        let built = self
            .insert_phis(insertion.phis, position, &mut new)
            .and_then(|()| self.insert_code(insertion.code, position, function, &mut new))
            .and_then(|()| {
                let mut phis = insertion.phis.iter().zip(&new);
                phis.try_for_each(|it| self.fill_phi(it, position.block))
            });
        if built.is_err() && self.world.check_usable().is_ok() {
            new.iter().for_each(|inst| inst.drop_operands());
            new.iter().for_each(|inst| inst.erase());
        }
        built.map(|()| new)
    }

    /// They join the phis of the block, wherever in it the position is, and have no inputs yet.
    fn insert_phis(&mut self, phis: List<Phi>, position: Position, new: &mut Vec<Inst>) -> Result {
        let Position { block, before } = position;
        for Phi(slot, ty, ..) in phis {
            let phi = self.ty(ty)?.new_phi();
            let end_of_phis = || block.instructions().find(|it| !is_phi(*it));
            phi.insert(block, before.filter(|it| is_phi(*it)).or_else(end_of_phis));
            phi.set_name(self.script.names[*slot]);
            self.bind(*slot, Binding::Value(*phi));
            new.push(phi);
        }
        Ok(())
    }

    /// Adds to `new` all that it built, even if it fails.
    fn insert_code(
        &mut self,
        code: List<Stmt>,
        Position { block, before }: Position,
        function: Func,
        new: &mut Vec<Inst>,
    ) -> Result {
        let (previous, start) = (before.map_or(block.last(), Inst::previous), new.len());
        let mut e = Emitter::continuing(block);
        (e.before, e.funclet) = (before, funclet_of(block, function));
        let built = self.statements(&mut e, code);
        let rest = successors(previous.map_or(block.first(), Inst::next), |inst| inst.next());
        new.extend(rest.take_while(|inst| Some(*inst) != before));
        built.and_then(|()| self.verify_new(&new[start..], function))?;
        locate_in_source(&new[start..], before.or(previous), function);
        Ok(())
    }

    fn position(&self, anchor: &Anchor) -> Result<Position> {
        let Spliced::Value(value) = self.spliced_values[0] else {
            bail!("a position is relative to an instruction or a block, and not to a number");
        };
        if value.function().is_none() && (value.as_inst().is_some() || value.as_block().is_some()) {
            bail!("{} is in no function, so it gives no position", label(value));
        }
        let at = |block, before| Ok(Position { block, before });
        match (anchor, value.as_inst().and_then(|it| Some((it, it.block()?))), value.as_block()) {
            (Anchor::Before, Some((inst, block)), _) => at(block, Some(inst)),
            (Anchor::After, Some((inst, _)), _) if inst.is_terminator() => bail!(
                "nothing can follow {}, which ends its block\nwrite `start_of(..)` a successor",
                label(value)
            ),
            (Anchor::After, Some((inst, block)), _) if is_phi(inst) => at(block, start_of(block)),
            (Anchor::After, Some((inst, block)), _) => at(block, inst.next()),
            (Anchor::StartOf, _, Some(block)) => at(block, start_of(block)),
            (Anchor::EndOf, _, Some(block)) => at(block, block.terminator()),
            (Anchor::Before | Anchor::After, ..) => bail!(
                "{} is not an instruction\nfor a block, write `start_of(..)` or `end_of(..)`",
                label(value)
            ),
            (Anchor::StartOf | Anchor::EndOf, ..) => bail!(
                "{} is not a block\nfor an instruction, write `before(..)` or `after(..)`",
                label(value)
            ),
        }
    }

    /// LLVM frees a function or a module without looking for users outside it.
    fn check_within_reach(&self, function: Func) -> Result {
        if function.module() != Some(self.world.ir()) {
            bail!("{} is not in this world's module", label(*function));
        }
        for spliced in &self.spliced_values {
            let &Spliced::Value(value) = spliced else { continue };
            let is_foreign = match value.is_constant() {
                true => value.is_global() && value.module() != function.module(),
                false => value.function() != Some(function),
            };
            if is_foreign {
                bail!(
                    "{} cannot be used in {}, as it belongs elsewhere",
                    label(value),
                    label(*function)
                );
            }
        }
        Ok(())
    }

    /// The inputs keep their order, and a predecessor gets one for each of its edges.
    fn fill_phi(&self, (Phi(_, _, modifiers, inputs), phi): (&Phi, &Inst), block: Block) -> Result {
        let (edges, mut unlisted) = (block.incoming_edges(), FxHashMap::<Block, usize>::default());
        edges.iter().for_each(|from| *unlisted.entry(*from).or_default() += 1);
        for (source, input) in *inputs {
            let value = of_type(self.constant(input, Some(phi.ty()))?, phi.ty())?;
            let sources = match source.map(|index| self.spliced_values[index]) {
                None => edges.iter().rev().copied().collect(),
                Some(Spliced::Value(from)) if let Some(from) = from.as_block() => {
                    if !unlisted.contains_key(&from) {
                        let problem =
                            if edges.contains(&from) { "is listed twice as" } else { "is not" };
                        bail!("{} {problem} a predecessor of {}", label(*from), label(*block));
                    }
                    vec![from]
                }
                Some(_) => bail!("an input of a phi comes from a block, as in `#block: value`"),
            };
            for from in sources {
                (0..unlisted.remove(&from).unwrap_or(0))
                    .for_each(|_| phi.add_phi_edge(value, from));
            }
        }
        if let Some(from) = edges.iter().find(|from| unlisted.contains_key(from)) {
            bail!(
                "{} has no input from {}, which is a predecessor\nto fill it in later, end with `_: poison`",
                label(**phi),
                label(**from)
            );
        }
        self.modify(*phi, &Op::Control(Control::Phi(Type::Open)), modifiers)
    }

    /// The verifier sees copies of the new instructions in a function of their own, with `poison`
    /// for each variable. The few that make sense only in their place get the whole function's verdict.
    fn verify_new(&self, code: &[Inst], function: Func) -> Result {
        if code.is_empty() {
            return Ok(());
        }
        let trial = self.world.ir().add_function("", self.ctx.void_type().returned_by(&[], false));
        let block = trial.append_block("");
        for copy in code.iter().map(|inst| inst.duplicate()) {
            for index in (0..copy.operand_count()).filter(|it| !copy.operand(*it).is_constant()) {
                copy.set_operand(index, copy.operand(index).ty().poison());
            }
            copy.insert(block, None);
        }
        block.append_return();
        let verify = |it: Func| self.world.contain(|| "LLVM's verifier".to_owned(), || it.verify());
        let complaints = verify(trial)?;
        trial.drop_contents();
        trial.erase_global();
        let Some(complaints) = complaints else { return Ok(()) };
        if function.detached_operand().is_none() && verify(function)?.is_none() {
            return Ok(());
        }
        let listing: String = code.iter().map(|inst| format!("\n  {}", **inst)).collect();
        bail!(
            "the new code does not verify: {}{listing}",
            complaints.lines().next().unwrap_or_default()
        )
    }
}

fn is_phi(inst: Inst) -> bool {
    inst.opcode() == Opcode::LLVMPHI
}

/// What follows the phis and the pad. A `catchswitch` is a pad that nothing follows.
fn start_of(block: Block) -> Option<Inst> {
    block.instructions().find(|it| it.is_terminator() || !is_phi(*it) && !it.is_exception_pad())
}

fn check_takes_code(Position { before, .. }: Position) -> Result {
    let Some(next) = before else { return Ok(()) };
    if is_phi(next) || next.is_exception_pad() {
        bail!("only a phi can come before {}\nwrite `after(..)` or `start_of(..)`", label(*next));
    }
    match next
        .previous()
        .filter(|it| it.opcode() == Opcode::LLVMCall && CallSite::of(*it).is_musttail())
    {
        Some(call) => {
            bail!("nothing can come between {}, which is `musttail`, and its `ret`", label(*call))
        }
        None => Ok(()),
    }
}

/// The pad that a call in the block must name, or code generation would drop the call. Only under
/// a personality with funclets does this search, back to the nearest pad.
fn funclet_of(block: Block, function: Func) -> Option<Inst> {
    function.personality_used().filter(|it| Personality::of(*it).uses_funclets())?;
    let (mut pending, mut seen) = (vec![block], FxHashSet::default());
    while let Some(block) = pending.pop() {
        if let Some(pad) =
            block.instructions().find(|it| !is_phi(*it)).filter(|it| it.is_exception_pad())
        {
            return Some(pad);
        }
        for from in block.incoming_edges().into_iter().filter(|from| seen.insert(*from)) {
            match from.terminator() {
                Some(end) if end.opcode() == Opcode::LLVMCatchRet => {
                    return Some(ScopePad::ended_by(end).parent()?.parent()?.inst());
                }
                _ => pending.push(from),
            }
        }
    }
    None
}

/// As `IRBuilder` does, gives new code its neighbour's debug location. A call cannot go without one.
fn locate_in_source(code: &[Inst], neighbour: Option<Inst>, function: Func) {
    let location = neighbour.and_then(Inst::source_location);
    for inst in code {
        let needed = || inst.is_call_site().then(|| function.artificial_location()).flatten();
        location.or_else(needed).inspect(|it| inst.set_source_location(*it));
    }
}
