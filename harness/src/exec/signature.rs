use std::fmt;

use crate::llvm::{Func, Ty, TypeKind};

/// The types that cross between Rust and executed code.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub enum Kind {
    Void,
    Int(u32),
    Float,
    Double,
    Pointer,
}

#[derive(Clone, PartialEq, Eq, Hash, Debug)]
pub struct Signature {
    pub result: Kind,
    pub parameters: Vec<Kind>,
}

impl Kind {
    fn of(ty: Ty) -> Option<Kind> {
        match ty.kind() {
            TypeKind::LLVMVoidTypeKind => Some(Kind::Void),
            TypeKind::LLVMIntegerTypeKind if ty.bit_width() <= 64 => {
                Some(Kind::Int(ty.bit_width()))
            }
            TypeKind::LLVMFloatTypeKind => Some(Kind::Float),
            TypeKind::LLVMDoubleTypeKind => Some(Kind::Double),
            TypeKind::LLVMPointerTypeKind => Some(Kind::Pointer),
            _ => None,
        }
    }
}

impl Signature {
    /// `None` for a function with a type that cannot cross. Variadic arguments are left out.
    pub(crate) fn of(function: Func) -> Option<Signature> {
        let ty = function.signature();
        let parameters = ty.parameters().into_iter().map(Kind::of).collect::<Option<_>>()?;
        Some(Signature { result: Kind::of(ty.return_type())?, parameters })
    }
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
        }
    }
}

impl fmt::Display for Signature {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        let parameters: Vec<String> = self.parameters.iter().map(Kind::to_string).collect();
        write!(formatter, "{} ({})", self.result, parameters.join(", "))
    }
}
