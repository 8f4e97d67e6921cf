//! Instructions that address or access memory.

use super::interpreter::{INTEGERS, Interpreter, Kind, POINTER};
use super::{Expr, List, Memory, Opcode};
use crate::Result;
use crate::emit::Emitter;
use crate::llvm::{Inst, LLVM_MAJOR, Ty, Val};

const POINTERS: Kind = ("a pointer", |ty| ty.lane_type().is_ptr());

impl Interpreter<'_> {
    pub fn memory(&mut self, e: &mut Emitter, op: &Memory, values: List<Expr>) -> Result<Inst> {
        let module = e.module;
        let natural_alignment = |value: Val| module.size_of(value.ty()).next_power_of_two();
        Ok(match op {
            Memory::Alloca(ty) => {
                let count = values.first().map(|count| self.operand(e, count, None)).transpose()?;
                module.new_alloca(self.ty(ty)?, count)
            }
            Memory::Load(ty) => module.new_load(self.ty(ty)?, self.address(e, &values[0])?),
            Memory::Store => {
                let value = self.operand(e, &values[0], None)?;
                module.new_store(value, self.address(e, &values[1])?)
            }
            Memory::Gep(ty) => self.gep(e, self.ty(ty)?, values)?,
            Memory::Field(ty, name) => {
                let (mut address, (whole, pointer)) =
                    (self.address(e, &values[0])?, self.struct_behind(ty)?);
                if let Some(pointer) = pointer {
                    address = *self.push_access(e, module.new_load(pointer, address));
                }
                let indices = [0, self.field(whole, name)?.0];
                let field = address.new_gep(
                    whole,
                    &indices.map(|it| self.ctx.int_type(32).const_integer(it.into())),
                );
                self.unaligned.extend(whole.lacks_padding().then_some(*field));
                field
            }
            Memory::Fence(ordering) => self.ctx.new_fence(*ordering),
            Memory::CmpXchg(success, failure) => {
                let address = self.address(e, &values[0])?;
                let (expected, new) = self.pair(e, &values[1], &values[2], None)?;
                address.new_cmpxchg(expected, new, natural_alignment(new), *success, *failure)
            }
            Memory::AtomicRmw(name, ordering) => {
                let Some(operation) = self.ctx.rmw_operation(name) else {
                    bail!("LLVM {LLVM_MAJOR} has no `atomicrmw.{name}`");
                };
                let address = self.address(e, &values[0])?;
                let value = self.operand(e, &values[1], None)?;
                address.new_rmw(operation, value, natural_alignment(value), *ordering)
            }
        })
    }

    /// Appends any instruction on memory. As in C, a packed struct's field is accessed unaligned.
    pub fn push_access(&mut self, e: &mut Emitter, inst: Inst) -> Inst {
        let is_unaligned =
            |address| !self.unaligned.is_empty() && self.unaligned.contains(&inst.operand(address));
        match inst.opcode() {
            Opcode::LLVMGetElementPtr if is_unaligned(0) => _ = self.unaligned.insert(*inst),
            opcode @ (Opcode::LLVMLoad | Opcode::LLVMStore) => {
                if is_unaligned((opcode == Opcode::LLVMStore).into()) {
                    inst.align_to(1);
                }
                if self.tags_accesses {
                    inst.attach_md("tbaa", self.tbaa_of_access(inst));
                }
            }
            _ => {}
        }
        e.push(inst)
    }

    fn address(&mut self, e: &mut Emitter, expr: &'static Expr) -> Result<Val> {
        self.operand_that_is(e, expr, None, POINTER)
    }

    fn gep(&mut self, e: &mut Emitter, ty: Ty, values: List<Expr>) -> Result<Inst> {
        let base = self.operand_that_is(e, &values[0], None, POINTERS)?;
        let mut indices = Vec::with_capacity(values.len());
        let mut in_struct = false;
        for index in &values[1..] {
            let hint = self.ctx.int_type(if in_struct { 32 } else { 64 });
            indices.push(self.operand_that_is(e, index, Some(hint), INTEGERS)?);
            let Some(target) = ty.gep_target(&indices) else {
                bail!("index {} of a `gep` selects nothing in `{ty}`", indices.len());
            };
            in_struct = target.has_fields();
        }
        Ok(base.new_gep(ty, &indices))
    }
}
