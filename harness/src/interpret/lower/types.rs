use std::rc::Rc;

use super::{Lowering, Unmodelled};
use crate::interpret::{Format, Kind, Layout, Signature, Type};
use crate::llvm::read::AttrIndex;
use crate::llvm::{Ty, TypeKind};

/// The most scalars in a value that an instruction takes or gives.
const MAX_SCALARS: u64 = 1 << 16;
const MAX_WIDTH: u32 = 1 << 16;

impl Lowering {
    pub(super) fn ty(&mut self, ty: Ty) -> Type {
        if let Some(known) = self.types.get(&ty) {
            return known.clone();
        }
        let layout = Rc::new(self.layout(ty));
        self.types.insert(ty, layout.clone());
        layout
    }

    fn layout(&mut self, ty: Ty) -> Layout {
        let scale = if ty.is_scalable() { self.vscale().into() } else { 1 };
        let (kind, unmodelled) = match self.kind(ty, scale) {
            Some(kind) => (kind, None),
            None => (Kind::Void, Some(ty.to_string().into())),
        };
        let (scalars, unmodelled) = match &kind {
            Kind::Vector(part, count) | Kind::Array(part, count) => {
                (part.scalars.max(1).saturating_mul(*count), part.unmodelled.clone())
            }
            Kind::Struct(fields) => (
                fields.iter().fold(0, |sum: u64, (field, _)| sum.saturating_add(field.scalars)),
                fields.iter().find_map(|(field, _)| field.unmodelled.clone()),
            ),
            _ => (1, unmodelled),
        };
        let (size, stride, alignment) = match ty.has_size() {
            false => (0, 0, 1),
            true => {
                (self.module.store_size(ty), self.module.stride(ty), self.module.abi_alignment(ty))
            }
        };
        let (size, stride) = (size.saturating_mul(scale), stride.saturating_mul(scale));
        Layout { kind, size, stride, alignment, is_scalable: ty.is_scalable(), scalars, unmodelled }
    }

    fn kind(&mut self, ty: Ty, scale: u64) -> Option<Kind> {
        use TypeKind::*;
        Some(match ty.kind() {
            LLVMVoidTypeKind | LLVMTokenTypeKind | LLVMMetadataTypeKind => Kind::Void,
            LLVMIntegerTypeKind if ty.bit_width() <= MAX_WIDTH => Kind::Int(ty.bit_width()),
            LLVMHalfTypeKind => Kind::Float(Format::Half),
            LLVMBFloatTypeKind => Kind::Float(Format::BFloat),
            LLVMFloatTypeKind => Kind::Float(Format::Single),
            LLVMDoubleTypeKind => Kind::Float(Format::Double),
            LLVMX86_FP80TypeKind => Kind::Float(Format::X87),
            LLVMFP128TypeKind => Kind::Float(Format::Quad),
            LLVMPointerTypeKind => {
                let space = ty.address_space();
                let width = Some(self.module.pointer_width(space)).filter(|&width| width <= 64)?;
                self.address_width = self.address_width.min(width);
                Kind::Pointer { space, width, index_width: self.module.index_width(space) }
            }
            LLVMVectorTypeKind | LLVMScalableVectorTypeKind => {
                Kind::Vector(self.ty(ty.contained_types()[0]), ty.element_count() * scale)
            }
            LLVMArrayTypeKind => Kind::Array(self.ty(ty.contained_types()[0]), ty.element_count()),
            LLVMStructTypeKind if ty.has_size() => {
                let fields = ty.contained_types().into_iter().zip(0..);
                let field =
                    |(field, index)| (self.ty(field), self.module.field_offset(ty, index) * scale);
                Kind::Struct(fields.map(field).collect())
            }
            _ => return None,
        })
    }

    pub(super) fn signature(&mut self, ty: Ty) -> Rc<Signature> {
        if let Some(known) = self.signatures.get(&ty) {
            return known.clone();
        }
        let signature = Rc::new(Signature {
            result: self.ty(ty.return_type()),
            parameters: ty.parameters().into_iter().map(|ty| self.ty(ty)).collect(),
            is_variadic: ty.is_variadic(),
        });
        self.signatures.insert(ty, signature.clone());
        signature
    }

    pub(super) fn vscale(&mut self) -> u32 {
        let vscale = self.vscale.or(self.wanted_vscale).unwrap_or_else(|| {
            let attributes =
                self.module.functions().flat_map(|it| it.attributes(AttrIndex::Function));
            let ranges = attributes.filter(|it| it.spelling().starts_with("vscale_range("));
            ranges.fold(2, |vscale, range| {
                match ((range.integer() >> 32) as u32, range.integer() as u32) {
                    (least, 0) => vscale.max(least),
                    (least, most) => vscale.max(least).min(most),
                }
            })
        });
        *self.vscale.insert(vscale)
    }
}

/// Refuses a type whose values a register cannot hold.
pub fn check_modelled(ty: &Layout) -> Result<(), Unmodelled> {
    match &ty.unmodelled {
        Some(name) => Err(format!("the type `{name}`")),
        None if ty.scalars > MAX_SCALARS => {
            Err(format!("a value of more than {MAX_SCALARS} scalars"))
        }
        None => Ok(()),
    }
}
