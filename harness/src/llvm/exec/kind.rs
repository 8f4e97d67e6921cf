//! The types that cross between Rust and executed code, and when two of them agree.

use std::fmt;
use std::rc::Rc;

use crate::llvm::{Ctx, Func, Mod, Ty, TypeKind};

/// A type of IR, or the one that a Rust type stands for. Offsets are those of its own side.
#[derive(Clone, PartialEq, Eq, Hash, Debug)]
#[doc(hidden)]
pub enum Kind {
    Void,
    Int(u32),
    Float,
    Double,
    Pointer,
    /// In Rust, an array stands for either.
    Sequence {
        element: Rc<Kind>,
        length: u64,
        stride: u64,
        is_vector: bool,
    },
    Struct {
        fields: Rc<[(Kind, u64)]>,
        is_packed: bool,
    },
    /// One that Rust has no type for, as LLVM writes it.
    Other(Rc<str>),
}

#[derive(Clone, PartialEq, Eq, Hash, Debug)]
#[expect(unnameable_types, reason = "only hidden methods use it")]
pub struct Signature {
    pub result: Kind,
    pub parameters: Vec<Kind>,
}

impl Kind {
    pub(crate) fn of(module: Mod, ty: Ty) -> Kind {
        use TypeKind::*;
        match ty.kind() {
            LLVMVoidTypeKind => Kind::Void,
            LLVMIntegerTypeKind if ty.bit_width() <= u128::BITS => Kind::Int(ty.bit_width()),
            LLVMFloatTypeKind => Kind::Float,
            LLVMDoubleTypeKind => Kind::Double,
            LLVMPointerTypeKind => Kind::Pointer,
            kind @ (LLVMArrayTypeKind | LLVMVectorTypeKind) if ty.has_size() => {
                let (element, is_vector) = (ty.contained_types()[0], kind == LLVMVectorTypeKind);
                let stride =
                    if is_vector { module.store_size(element) } else { module.stride(element) };
                let element = Rc::new(Kind::of(module, element));
                Kind::Sequence { element, length: ty.element_count(), stride, is_vector }
            }
            LLVMStructTypeKind if ty.has_size() => {
                let field = |(field, at)| (Kind::of(module, field), module.field_offset(ty, at));
                let fields = ty.contained_types().into_iter().zip(0..).map(field).collect();
                Kind::Struct { fields, is_packed: ty.has_packed_fields() }
            }
            _ => Kind::Other(ty.to_string().into()),
        }
    }

    /// A Rust struct or tuple, from each field and its offset.
    pub fn record(fields: Vec<(Kind, usize)>) -> Kind {
        let fields = fields.into_iter().map(|(kind, offset)| (kind, offset as u64)).collect();
        Kind::Struct { fields, is_packed: false }
    }

    /// A Rust array of `T`s.
    pub(crate) fn array<T>(element: Kind, length: usize) -> Kind {
        let (length, stride) = (length as u64, size_of::<T>() as u64);
        Kind::Sequence { element: Rc::new(element), length, stride, is_vector: false }
    }

    /// The type of IR that a Rust type spells.
    pub(crate) fn to_type(&self, context: Ctx) -> Ty {
        match self {
            Kind::Void | Kind::Other(_) => context.struct_type(&[]),
            Kind::Int(bits) => context.int_type(*bits),
            Kind::Float => context.f32_type(),
            Kind::Double => context.f64_type(),
            Kind::Pointer => context.ptr_type(0),
            Kind::Sequence { element, length, .. } => element.to_type(context).array_of(*length),
            Kind::Struct { fields, .. } => {
                context.struct_type(&Vec::from_iter(fields.iter().map(|it| it.0.to_type(context))))
            }
        }
    }

    /// Whether this Rust type stands for a type of IR. A width that Rust lacks takes the next
    /// larger one.
    pub(crate) fn stands_for(&self, ir: &Kind) -> bool {
        match (self, ir) {
            (Kind::Int(rust), Kind::Int(ir @ 2..)) => *rust == ir.next_power_of_two().max(8),
            (
                Kind::Sequence { element, length, .. },
                Kind::Sequence { element: its, length: count, .. },
            ) => length == count && element.stands_for(its),
            (Kind::Struct { fields, .. }, Kind::Struct { fields: its, .. }) => {
                fields.len() == its.len()
                    && fields.iter().zip(its.iter()).all(|(rust, ir)| rust.0.stands_for(&ir.0))
            }
            (rust, ir) => rust == ir,
        }
    }

    pub(crate) fn is_aggregate(&self) -> bool {
        matches!(self, Kind::Sequence { .. } | Kind::Struct { .. })
    }

    /// Whether it is, or has in it, a type of which `test` holds.
    pub(crate) fn contains(&self, test: &dyn Fn(&Kind) -> bool) -> bool {
        test(self)
            || match self {
                Kind::Sequence { element, .. } => element.contains(test),
                Kind::Struct { fields, .. } => fields.iter().any(|it| it.0.contains(test)),
                _ => false,
            }
    }

    /// How many scalars a value has. Each crosses as one word.
    pub(crate) fn scalar_count(&self) -> u64 {
        match self {
            Kind::Void => 0,
            Kind::Sequence { element, length, .. } => {
                element.scalar_count().saturating_mul(*length)
            }
            Kind::Struct { fields, .. } => {
                fields.iter().fold(0, |sum, it| sum.saturating_add(it.0.scalar_count()))
            }
            _ => 1,
        }
    }

    /// Each scalar in order, with its offset.
    pub(crate) fn scalars(&self) -> Vec<(&Kind, u64)> {
        let mut scalars = Vec::new();
        self.add_scalars(0, &mut scalars);
        scalars
    }

    fn add_scalars<'a>(&'a self, start: u64, scalars: &mut Vec<(&'a Kind, u64)>) {
        match self {
            Kind::Void => {}
            Kind::Sequence { element, length, stride, .. } => {
                (0..*length).for_each(|index| element.add_scalars(start + index * stride, scalars))
            }
            Kind::Struct { fields, .. } => {
                fields.iter().for_each(|(field, offset)| field.add_scalars(start + offset, scalars))
            }
            _ => scalars.push((self, start)),
        }
    }

    /// The bytes of a scalar in memory.
    pub(crate) fn size(&self, pointer_size: usize) -> usize {
        match self {
            Kind::Int(bits) => bits.div_ceil(8) as usize,
            Kind::Float => 4,
            Kind::Double => 8,
            _ => pointer_size,
        }
    }
}

impl Signature {
    /// Of a function in a module. Variadic arguments are left out.
    pub(crate) fn of(function: Func) -> Signature {
        let (ty, module) = (function.signature(), function.module().expect("it is in a module"));
        let parameters = ty.parameters().into_iter().map(|it| Kind::of(module, it)).collect();
        Signature { result: Kind::of(module, ty.return_type()), parameters }
    }

    pub(crate) fn stands_for(&self, ir: &Signature) -> bool {
        self.result.stands_for(&ir.result) && all_stand_for(&self.parameters, &ir.parameters)
    }

    /// The parameters and the result.
    pub(crate) fn kinds(&self) -> impl Iterator<Item = &Kind> {
        self.parameters.iter().chain([&self.result])
    }
}

pub fn all_stand_for(rust: &[Kind], ir: &[Kind]) -> bool {
    rust.len() == ir.len() && rust.iter().zip(ir).all(|(rust, ir)| rust.stands_for(ir))
}

pub fn listed<'a>(kinds: impl IntoIterator<Item = &'a Kind>) -> String {
    kinds.into_iter().map(Kind::to_string).collect::<Vec<_>>().join(", ")
}

/// As LLVM writes the type.
impl fmt::Display for Kind {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Kind::Void => formatter.write_str("void"),
            Kind::Int(bits) => write!(formatter, "i{bits}"),
            Kind::Float => formatter.write_str("float"),
            Kind::Double => formatter.write_str("double"),
            Kind::Pointer => formatter.write_str("ptr"),
            Kind::Sequence { element, length, is_vector: true, .. } => {
                write!(formatter, "<{length} x {element}>")
            }
            Kind::Sequence { element, length, .. } => write!(formatter, "[{length} x {element}]"),
            Kind::Struct { fields, is_packed } => {
                let (open, close) = if *is_packed { ("<{", "}>") } else { ("{", "}") };
                write!(formatter, "{open} {} {close}", listed(fields.iter().map(|it| &it.0)))
            }
            Kind::Other(text) => formatter.write_str(text),
        }
    }
}

impl fmt::Display for Signature {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        write!(formatter, "{} ({})", self.result, listed(&self.parameters))
    }
}
