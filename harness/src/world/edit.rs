use rustc_hash::FxHashSet;

use super::{AsValue, IrWorld, LocalEdit, label};
use crate::Result;
use crate::error::Blame;
use crate::llvm::{Block, Inst, Mod, Opcode, Ty, Val, with_deep_stack};

impl IrWorld {
    /// Makes every user of `old` use `new`, which must have the same type.
    ///
    /// ```
    /// # use ir_harness::prelude::*;
    /// # let world = &IrWorld::new();
    /// let f = ir!(world, fn f(x: i32) -> i32 { let y = x * 1; y });
    /// world.replace_uses(f.y, f.x)?;
    /// world.filecheck("CHECK: ret i32 %x")?;
    /// # Ok::<(), Error>(())
    /// ```
    #[track_caller]
    pub fn replace_uses(&self, old: impl AsValue, new: impl AsValue) -> Result {
        let replace = || {
            let (old, new) = (old.value_in(self)?, new.value_in(self)?);
            self.check_replaceable(old, new)?;
            if old == new {
                return Ok(());
            }
            if old.is_constant() {
                check_global_replaceable(old, new)?;
                self.editing(|| with_deep_stack(|| old.replace_uses_with(new)));
            } else {
                let mut users = old.users().filter_map(Val::as_inst);
                users.try_for_each(|user| self.check_usable_by(user, old, new))?;
                let function = old.function().filter(|_| old.as_block().is_none());
                let edit = LocalEdit::ReplaceUses { old, new };
                self.editing_locally(function, edit, || old.replace_uses_with(new));
            }
            Ok(())
        };
        replace().at_caller()
    }

    /// Sets one operand of an instruction to a value of the same type.
    ///
    /// ```
    /// # use ir_harness::prelude::*;
    /// # let world = &IrWorld::new();
    /// let f = ir!(world, fn f(x: i32) -> i32 { let y = x * 2; y });
    /// world.set_operand(f.y, 1, f.x)?;
    /// world.filecheck("CHECK: %y = mul i32 %x, %x")?;
    /// # Ok::<(), Error>(())
    /// ```
    #[track_caller]
    pub fn set_operand(
        &self,
        instruction: impl AsValue,
        index: usize,
        value: impl AsValue,
    ) -> Result {
        let set = || {
            let (inst, value) = (self.instruction_of(&instruction)?, value.value_in(self)?);
            if index >= inst.operand_count() as usize {
                bail!(
                    "{} has {} operands, so none has the index {index}",
                    label(*inst),
                    inst.operand_count()
                );
            }
            let (index, old) = (index as u32, inst.operand(index as u32));
            self.check_replaceable(old, value)?;
            self.check_usable_by(inst, old, value)?;
            if inst.needs_constant_operand(index) && !value.is_constant_int() {
                bail!(
                    "operand {index} of {} must stay a constant, and {} is none",
                    label(*inst),
                    label(value)
                );
            }
            if old == value {
                return Ok(());
            }
            let is_index = inst.opcode() == Opcode::LLVMGetElementPtr && index > 0;
            let target = is_index.then(|| gep_target_with(inst, index, value)).transpose()?;
            let function = inst.function().filter(|_| old.as_block().is_none());
            let edit = LocalEdit::SetOperand { user: inst, index, new: value };
            self.editing_locally(function, edit, || {
                inst.set_operand(index, value);
                target.inspect(|target| inst.set_gep_target(*target));
            });
            Ok(())
        };
        set().at_caller()
    }

    /// Moves an instruction to just before another of the same function.
    ///
    /// A terminator or a pad cannot be moved, and a phi only among the phis of its block. Its
    /// operands and its users may follow in any order: dominance is checked when the function is
    /// next analysed or verified.
    ///
    /// ```
    /// # use ir_harness::prelude::*;
    /// # let world = &IrWorld::new();
    /// let f = ir!(world, fn f(n: i64) { for i in 0..n { let square = n * n; keep(square + i); } });
    /// world.run("loop-simplify")?;
    /// let each = world.loops(f).all()[0];
    /// world.move_before(f.square, each.preheader().unwrap().terminator().unwrap())?;
    /// assert!(!each.contains(f.square));
    /// # Ok::<(), Error>(())
    /// ```
    #[track_caller]
    pub fn move_before(&self, instruction: impl AsValue, next: impl AsValue) -> Result {
        let inst = self.instruction_of(&instruction).at_caller()?;
        let next = self.instruction_of(&next).at_caller()?;
        let block = check_movable(inst, next).at_caller()?;
        if inst != next && inst.next() != Some(next) {
            self.editing_locally(block.parent(), LocalEdit::Move(inst), || {
                self.keeping_builder_seated(|| inst.move_before(next));
            });
        }
        Ok(())
    }

    fn check_replaceable(&self, old: Val, new: Val) -> Result {
        // Until then, a sequence that plain inkwell built is in a module of its own.
        self.admit_used_sequence();
        if old.ty() != new.ty() {
            bail!(
                "cannot replace {} of type `{}` with {} of type `{}`",
                label(old),
                old.ty(),
                label(new),
                new.ty()
            );
        }
        Ok(())
    }

    /// LLVM frees a function or a module without looking for users outside it, and casts some
    /// operands without looking at them.
    fn check_usable_by(&self, user: Inst, old: Val, new: Val) -> Result {
        use Opcode::*;
        if let Some((here, there)) =
            user.function().zip(new.function()).filter(|(here, there)| here != there)
        {
            bail!(
                "cannot replace {} in {} with {}, which is in {}",
                label(old),
                label(*here),
                label(new),
                label(*there)
            );
        }
        if new.function().is_none() || user.function().is_none() {
            check_same_module(new, user.module().or(self.state().owner.raw_module()))?;
        }
        let opcode = |value: Val| value.as_inst().map(Inst::opcode);
        let needed = match (user.opcode(), opcode(old)) {
            _ if old.as_block().is_some() && new.as_block().is_none() => "a block",
            (LLVMLandingPad, _) if !new.is_constant() => "a constant",
            (
                LLVMCleanupRet | LLVMCatchRet | LLVMCatchPad,
                pad @ Some(LLVMCleanupPad | LLVMCatchPad | LLVMCatchSwitch),
            ) if pad != opcode(new) => "the same kind of pad",
            _ => return Ok(()),
        };
        bail!("that operand of {} must stay {needed}, and {} is not", label(*user), label(new))
    }
}

/// Gives the block of `next`.
fn check_movable(inst: Inst, next: Inst) -> Result<Block> {
    let is_phi = |inst: Inst| inst.opcode() == Opcode::LLVMPHI;
    let reason = match next.block() {
        None => "that is in no block",
        _ if inst.block().is_none() => "it is in no block",
        _ if inst.function() != next.function() => "they are in different functions",
        _ if inst.is_terminator() => "a terminator must end its block",
        _ if inst.is_exception_pad() => "a pad must start its block",
        _ if is_phi(inst) && (!is_phi(next) || inst.block() != next.block()) => {
            "a phi can only go before another phi of its block"
        }
        _ if !is_phi(inst) && (is_phi(next) || next.is_exception_pad()) => {
            "phis and pads must start their block"
        }
        Some(block) => return Ok(block),
    };
    bail!("cannot move {} before {}: {reason}", label(*inst), label(*next))
}

fn check_global_replaceable(old: Val, new: Val) -> Result {
    if !old.is_global() || !new.is_constant() {
        bail!(
            "cannot replace {} with {}: of constants only a global can be replaced, and only by a constant\n\
             use `set_operand` on the instructions that use it",
            label(old),
            label(new)
        );
    }
    if !new.is_global() && old.users_through_constants().contains(&new) {
        bail!("cannot replace {} with `{new}`, which would then contain itself", label(old));
    }
    check_same_module(new, old.module())?;
    let is_stuck =
        |user: &Val| user.is_block_address() || user.wraps_a_global() && new.as_func().is_none();
    match old.users().find(is_stuck) {
        Some(user) => bail!("cannot replace {} with {} in `{user}`", label(old), label(new)),
        None => Ok(()),
    }
}

/// Of the value, and of each global in it if it is a constant.
fn check_same_module(value: Val, module: Option<Mod>) -> Result {
    let (mut pending, mut seen) = (vec![value], FxHashSet::default());
    while let Some(part) = pending.pop() {
        match part.module() {
            Some(other) if Some(other) != module => bail!(
                "{} is in another module, which may be freed first\ndeclare it in this one",
                label(part)
            ),
            None if part.is_constant() && !part.is_plain_data() && seen.insert(part) => {
                pending.extend(part.constituents());
            }
            _ => {}
        }
    }
    Ok(())
}

/// A field's number decides what the later indices mean, and what the result points to.
fn gep_target_with(gep: Inst, index: u32, value: Val) -> Result<Ty> {
    let mut indices: Vec<Val> = gep.operands().skip(1).collect();
    indices[index as usize - 1] = value;
    let ty = gep.indexed_type();
    let Some(target) = ty.gep_target(&indices) else {
        bail!("with `{value}` as operand {index}, {} leads to no part of `{ty}`", label(*gep));
    };
    Ok(target)
}
