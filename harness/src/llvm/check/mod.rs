//! LLVM's FileCheck engine, and what a snapshot needs beyond a module's text.

mod filecheck;

pub use self::filecheck::Request;
use super::sys::core::LLVMGetIntrinsicID;
use super::{Func, Mod, Ty};

c_api! { Func:
    pub fn intrinsic_number(self) -> u32 = LLVMGetIntrinsicID;
}

shim! { Mod:
    /// The structs that it uses which are printed as `%0`, `%1` and so on.
    pub fn unnamed_structs(self) -> Vec<Ty>;
}

shim! { Ty:
    /// Of a struct that is not literal.
    pub fn set_struct_name(self, name: &str);
}

impl Func {
    /// LLVM dictates the type and the attributes of such a function.
    pub fn is_known_intrinsic(self) -> bool {
        self.intrinsic_number() != 0
    }
}
