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

/// All that a caller and a callee must agree on.
#[derive(Clone, PartialEq, Eq, Hash)]
pub(super) struct Convention {
    pub signature: Signature,
    pub number: u32,
    pub result_attributes: String,
    pub parameter_attributes: Vec<String>,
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
    /// `None` for a variadic function, or one with a type that cannot cross.
    pub fn of(function: Func) -> Option<Signature> {
        let ty = Some(function.signature()).filter(|ty| !ty.is_variadic())?;
        let parameters = ty.parameters().into_iter().map(Kind::of).collect::<Option<_>>()?;
        Some(Signature { result: Kind::of(ty.return_type())?, parameters })
    }
}

impl Convention {
    pub fn of(function: Func) -> Option<Convention> {
        let signature = Signature::of(function)?;
        let parameters = 0..signature.parameters.len() as u32;
        let parameter_attributes: Vec<String> =
            parameters.map(|index| function.passing_attributes(false, index)).collect();
        // A thunk is in a module of its own, which knows no named type.
        if parameter_attributes.iter().any(|attributes| attributes.contains('%')) {
            return None;
        }
        let result_attributes = function.passing_attributes(true, 0);
        Some(Convention {
            signature,
            number: function.convention(),
            result_attributes,
            parameter_attributes,
        })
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
