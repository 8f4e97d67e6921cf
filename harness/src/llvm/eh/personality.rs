use crate::llvm::Val;

/// The runtime behind a personality function. What each does is for its reader to know.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Personality {
    /// Unknown, Ada's, or that of GCC's Objective-C runtime.
    Other,
    GnuC,
    /// That of libstdc++ or libc++abi, or one that hands its work to them.
    Cxx,
    /// That of libobjc2.
    GnustepObjC,
    Rust,
    MsvcCxx,
    MsvcSeh,
    CoreClr,
    Wasm,
}

impl Personality {
    pub fn of(function: Val) -> Personality {
        Personality::named(&function.name())
    }

    pub fn named(name: &str) -> Personality {
        // ARM64EC puts `#` before a function's name.
        match name.strip_prefix('#').unwrap_or(name) {
            "__gcc_personality_v0" | "__gcc_personality_sj0" | "__gcc_personality_seh0" => {
                Personality::GnuC
            }
            "__gxx_personality_v0"
            | "__gxx_personality_sj0"
            | "__gxx_personality_seh0"
            | "__xlcxx_personality_v1"
            | "__zos_cxx_personality_v2"
            | "__objc_personality_v0"
            | "__gnustep_objcxx_personality_v0" => Personality::Cxx,
            "__gnustep_objc_personality_v0" => Personality::GnustepObjC,
            "__CxxFrameHandler3" => Personality::MsvcCxx,
            "__C_specific_handler" | "_except_handler3" | "_except_handler4" => {
                Personality::MsvcSeh
            }
            "ProcessCLRException" => Personality::CoreClr,
            "__gxx_wasm_personality_v0" => Personality::Wasm,
            // Newer versions of rustc mangle it.
            name if name.ends_with("rust_eh_personality") => Personality::Rust,
            _ => Personality::Other,
        }
    }

    /// Whether LLVM wants `cleanuppad` and its kin under it, and no `landingpad`.
    pub fn uses_funclets(self) -> bool {
        use Personality::*;
        matches!(self, MsvcCxx | MsvcSeh | CoreClr | Wasm)
    }
}
