use super::query::Query;
use super::{Expr, ExprKind, Scev};
use crate::error::Blame;
use crate::llvm::{Inst, Opcode, Val};
use crate::world::{AsValue, label};

/// An address, read as `base[subscripts[0]][subscripts[1]]...` of a many-dimensional array.
///
/// LLVM infers the shape from the strides. It does not prove that a subscript is within its size.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct ArrayAccess<'w> {
    /// The array.
    pub base: Expr<'w>,
    /// One for each dimension, the outermost first.
    pub subscripts: Vec<Expr<'w>>,
    /// The size of each dimension but the outermost, which no address tells.
    pub sizes: Vec<Expr<'w>>,
    /// In bytes.
    pub element_size: Expr<'w>,
}

impl<'w> Scev<'w> {
    /// The subscripts of a load or a store, if LLVM can recover them from its address.
    #[track_caller]
    pub fn delinearize(self, access: impl AsValue) -> Option<ArrayAccess<'w>> {
        let access = self.subject.ask(|query| {
            let access = query.instruction(&access)?;
            let address = match access.opcode() {
                Opcode::LLVMLoad => access.operand(0),
                Opcode::LLVMStore => access.operand(1),
                _ => bail!("{} is neither a load nor a store", label(*access)),
            };
            Ok(query.array_access(access, address))
        });
        access.or_panic()
    }
}

impl<'w> Query<'_, 'w> {
    fn array_access(&self, access: Inst, address: Val) -> Option<ArrayAccess<'w>> {
        self.watch_tables();
        let evolution = self.evolution();
        let scope = self.session.loops().innermost(access.block()?);
        let address = evolution.at_scope(self.node_of(address), scope)?;
        let base = Some(evolution.pointer_base(address))
            .filter(|base| base.kind() == ExprKind::Unknown)?;
        let (offset, element_size) =
            (evolution.pointer_offset(address), evolution.element_size(access));
        let mut shape = evolution.parametric_shape(offset, element_size);
        if shape.is_empty() {
            shape = evolution.fixed_shape(offset, element_size);
        }
        let (subscripts, sizes) = shape.split_at(shape.len() / 2);
        let (element_size, sizes) = sizes.split_last()?;
        Some(ArrayAccess {
            base: self.expr(base),
            subscripts: self.exprs(subscripts),
            sizes: self.exprs(sizes),
            element_size: self.expr(*element_size),
        })
    }
}
