//! `!tbaa`, in the tree of types that clang has for C. So it agrees with the tags of clang's code.

use super::interpreter::Interpreter;
use crate::llvm::emit::Md;
use crate::llvm::{Inst, Opcode, Ty, TypeKind, Val};

const ROOT: &str = "Simple C/C++ TBAA";
/// The ancestor of all other types, which may alias any of them.
const CHAR: &str = "omnipotent char";

impl Interpreter<'_> {
    /// The tag for an access to a type, given its name and those of its ancestors below `char`.
    pub fn tbaa_of_names(&self, names: &[&str]) -> Md {
        let scalar = self.scalar_node(names);
        self.tag(scalar, scalar, 0)
    }

    /// The tag that clang would give a load, a store or an atomic update, with the path of fields
    /// that the `gep`s of its address take.
    pub fn tbaa_of_access(&self, access: Inst) -> Md {
        let (mut ty, mut address) = match access.opcode() {
            Opcode::LLVMLoad => (access.ty(), access.operand(0)),
            Opcode::LLVMStore => (access.operand(0).ty(), access.operand(1)),
            _ => (access.operand(1).ty(), access.operand(0)),
        };
        let Some(name) = name_in_c(ty) else { return self.tbaa_of_names(&[]) };
        let mut offset = 0;
        while let Some((gep, field_offset)) = self.field_address(address, ty) {
            (ty, address, offset) = (gep.indexed_type(), gep.operand(0), offset + field_offset);
            if gep.operand(1).as_signed() != Some(0) {
                break;
            }
        }
        self.tag(self.type_node(ty), self.scalar_node(&[name]), offset)
    }

    /// The `gep`, and the offset in its struct, if the address is that of a field of type `ty`.
    fn field_address(&self, address: Val, ty: Ty) -> Option<(Inst, u64)> {
        let gep = address.as_inst().filter(|it| it.opcode() == Opcode::LLVMGetElementPtr)?;
        let (mut part, mut offset) = (gep.indexed_type(), 0);
        for index in gep.operands().skip(2) {
            part.own_name()?;
            let index = index.as_signed()? as u32;
            offset += self.world.ir().field_offset(part, index);
            part = part.part_at(&[index])?;
        }
        (part == ty && gep.operand_count() > 2).then_some((gep, offset))
    }

    fn tag(&self, base: Md, access: Md, offset: u64) -> Md {
        self.ctx.md_tuple(&[base, access, self.offset(offset)])
    }

    fn type_node(&self, ty: Ty) -> Md {
        let Some(name) = ty.own_name() else { return self.scalar_node(name_in_c(ty).as_slice()) };
        let mut operands = vec![self.ctx.md_string(name.strip_prefix("struct.").unwrap_or(&name))];
        for (index, field) in (0..).zip(ty.contained_types()) {
            operands.extend([
                self.type_node(field),
                self.offset(self.world.ir().field_offset(ty, index)),
            ]);
        }
        self.ctx.md_tuple(&operands)
    }

    fn scalar_node(&self, names: &[&str]) -> Md {
        let child =
            |parent, name| self.ctx.md_tuple(&[self.ctx.md_string(name), parent, self.offset(0)]);
        let below_char = names.iter().copied().filter(|name| !matches!(*name, "char" | CHAR));
        below_char.chain([CHAR]).rfold(self.ctx.md_tuple(&[self.ctx.md_string(ROOT)]), child)
    }

    fn offset(&self, bytes: u64) -> Md {
        self.ctx.int_type(64).const_integer(bytes.into()).as_md()
    }
}

fn name_in_c(ty: Ty) -> Option<&'static str> {
    Some(match ty.kind() {
        TypeKind::LLVMIntegerTypeKind => match ty.bit_width() {
            1 => "_Bool",
            8 => CHAR,
            16 => "short",
            32 => "int",
            64 => "long",
            128 => "__int128",
            _ => return None,
        },
        TypeKind::LLVMHalfTypeKind => "_Float16",
        TypeKind::LLVMFloatTypeKind => "float",
        TypeKind::LLVMDoubleTypeKind => "double",
        TypeKind::LLVMPointerTypeKind => "any pointer",
        _ => return None,
    })
}
