//! Instructions that compute, and what all instructions share.

use super::calls::Exits;
use super::interpreter::{INTEGER, INTEGERS, Interpreter, Kind, mismatch};
use super::{Expr, Flags, List, Memory, Modifier, Op, Opcode, Slot};
use crate::Result;
use crate::emit::Emitter;
use crate::llvm::{Inst, LLVM_MAJOR, Ty, Val};

const VECTOR: Kind = ("a vector", Ty::has_lanes);
const NUMBERS: Kind = ("a number", |ty| ty.lane_type().is_int() || ty.lane_type().is_float());

impl Interpreter<'_> {
    /// Only a `ret` that has cleanups to run gives nothing.
    pub fn instruction(
        &mut self,
        e: &mut Emitter,
        op: &'static Op,
        modifiers: List<Modifier>,
        values: List<Expr>,
        labels: List<Slot>,
        hint: Option<Ty>,
    ) -> Result<Option<Val>> {
        let inst = match op {
            Op::Control(control) => match self.control(e, control, values, labels)? {
                Some(value) if let Some(inst) = value.as_inst() => inst,
                other => return Ok(other),
            },
            Op::Call(result) => {
                self.call(e, values, Exits::of(labels, modifiers), self.type_or(result, hint)?)?
            }
            Op::CallAs(result) => {
                self.call_as(e, values, Exits::of(labels, modifiers), self.result_type(result)?)?
            }
            Op::Proxy(ty) => e.call(self.world.proxy_source(self.ty(ty)?), &[]),
            Op::Keep => {
                let kept = self.operand(e, &values[0], None)?;
                e.call(self.world.keep_sink(kept.ty()), &[kept])
            }
            Op::Memory(memory) => {
                let inst = self.memory(e, memory, values)?;
                self.push_access(e, inst)
            }
            _ => {
                let inst = self.computation(e, op, values, hint)?;
                e.push(inst)
            }
        };
        if !modifiers.is_empty() || self.default_flags != Flags::NONE {
            self.modify(inst, op, modifiers)?;
        }
        Ok(Some(*inst))
    }

    pub fn modify(&self, inst: Inst, op: &Op, modifiers: &[Modifier]) -> Result {
        let mut flags = Flags::NONE;
        for modifier in modifiers {
            match *modifier {
                Modifier::Flag(flag, _) if inst.takes_flags(flag) => flags = flags | flag,
                Modifier::Flag(_, name) => bail!(
                    "in LLVM {LLVM_MAJOR}, a `{}` of type `{}` cannot have the flag `{name}`",
                    inst.opcode_name(),
                    inst.ty()
                ),
                Modifier::Attribute(site, ref attribute) => {
                    self.add_attribute(*inst, site, attribute)?
                }
                Modifier::Metadata(ref attachment) => self.attach(&[*inst], attachment)?,
                Modifier::Align(bytes) => inst.align_to(bytes),
                Modifier::Atomic(ordering) => inst.set_ordering(ordering),
                Modifier::Tail(tail) if inst.opcode() == Opcode::LLVMCall => inst.set_tail(tail),
                Modifier::Tail(_) => {
                    bail!("a call that may throw inside `try` cannot be a tail call")
                }
            }
        }
        if flags == Flags::NONE {
            // A default `nsw` or `nuw` is meant for arithmetic.
            flags = match op {
                Op::Cast(Opcode::LLVMTrunc, _) | Op::Proxy(_) => Flags::NONE,
                Op::Memory(Memory::Gep(_) | Memory::Field(..)) => {
                    self.default_flags.without(Flags::NUW)
                }
                _ => self.default_flags,
            };
        }
        inst.with_flags(flags);
        Ok(())
    }

    fn computation(
        &mut self,
        e: &mut Emitter,
        op: &Op,
        values: List<Expr>,
        hint: Option<Ty>,
    ) -> Result<Inst> {
        let first = &values[0];
        Ok(match op {
            Op::Binary(opcode) => {
                let (left, right) = self.pair(e, first, &values[1], hint)?;
                left.new_binary(*opcode, right)
            }
            Op::Arithmetic(int, float) => {
                let (left, right) = self.pair(e, first, &values[1], hint)?;
                left.new_binary(if left.ty().lane_type().is_float() { *float } else { *int }, right)
            }
            Op::Compare(predicate) => {
                let (left, right) = self.pair(e, first, &values[1], None)?;
                left.new_compare(*predicate, right)
            }
            Op::Comparison(int, pointer, float) => {
                let (left, right) = self.pair(e, first, &values[1], None)?;
                let lane = left.ty().lane_type();
                let other = if lane.is_float() { float } else { pointer };
                left.new_compare(*if lane.is_int() { int } else { other }, right)
            }
            Op::Negate => match self.operand_that_is(e, first, hint, NUMBERS)? {
                value if value.ty().lane_type().is_float() => value.new_fneg(),
                value => value.ty().zero().new_binary(Opcode::LLVMSub, value),
            },
            Op::Not => {
                let value = self.operand_that_is(e, first, hint, INTEGERS)?;
                value.new_binary(Opcode::LLVMXor, value.ty().const_integer(-1))
            }
            Op::FNeg => self.operand(e, first, hint)?.new_fneg(),
            Op::Freeze => self.operand(e, first, hint)?.new_freeze(),
            Op::Cast(opcode, to) => self.operand(e, first, None)?.new_cast(*opcode, self.ty(to)?),
            Op::VaArg(ty) => self.operand(e, first, None)?.new_va_arg(self.ty(ty)?),
            Op::Select => {
                let condition = self.operand(e, first, Some(self.ctx.int_type(1)))?;
                let (yes, no) = self.pair(e, &values[1], &values[2], hint)?;
                condition.new_select(yes, no)
            }
            _ => return self.rearrangement(e, op, values, hint),
        })
    }

    /// The instructions on aggregates and vectors.
    fn rearrangement(
        &mut self,
        e: &mut Emitter,
        op: &Op,
        values: List<Expr>,
        hint: Option<Ty>,
    ) -> Result<Inst> {
        let part_of = |whole: Val, path: &[u32]| {
            whole.ty().part_at(path).ok_or_else(|| mismatch(whole, &format!("a part at {path:?}")))
        };
        let first = &values[0];
        Ok(match op {
            Op::ExtractValue(path) => {
                let whole = self.operand(e, first, None)?;
                part_of(whole, path).map(|_| whole.new_extract_value(path))?
            }
            Op::InsertValue(path) => {
                let whole = self.operand(e, first, hint)?;
                whole.new_insert_value(self.operand_of(e, &values[1], part_of(whole, path)?)?, path)
            }
            Op::ExtractField(name) => {
                let whole = self.operand(e, first, None)?;
                whole.new_extract_value(&[self.field(whole.ty(), name)?.0])
            }
            Op::InsertField(names) => {
                let whole = self.operand(e, first, None)?;
                let (mut path, mut part) = (Vec::new(), whole.ty());
                for name in *names {
                    let (index, ty) = self.field(part, name)?;
                    path.push(index);
                    part = ty;
                }
                whole.new_insert_value(self.operand_of(e, &values[1], part)?, &path)
            }
            Op::ExtractElement => {
                let vector = self.operand_that_is(e, first, None, VECTOR)?;
                vector.new_extract_element(self.operand_that_is(e, &values[1], None, INTEGER)?)
            }
            Op::InsertElement => {
                let vector = self.operand_that_is(e, first, hint, VECTOR)?;
                let lane = self.operand_of(e, &values[1], vector.ty().lane_type())?;
                vector.new_insert_element(lane, self.operand_that_is(e, &values[2], None, INTEGER)?)
            }
            Op::ShuffleVector => {
                let (left, right) = self.pair(e, first, &values[1], None)?;
                let mask = self.operand(e, &values[2], None)?;
                if !left.can_shuffle(right, mask) {
                    bail!("`{mask}` is no mask for a `shufflevector` of two `{}`", left.ty());
                }
                left.new_shuffle(right, mask)
            }
            _ => unreachable!("the caller builds the other instructions"),
        })
    }
}
