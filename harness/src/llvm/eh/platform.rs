use crate::llvm::Mod;

shim_enum! {
    /// Targets, as far as they differ in how they unwind.
    pub enum Platform {
        /// The module names no triple.
        Unspecified,
        Other,
        /// Its code generator fails on an `invoke`.
        NoLandingPads,
        /// Its code generator fails on any call.
        NoCalls,
        /// Also UEFI.
        Msvc,
        /// MinGW and Cygwin, except on 32-bit x86.
        GnuOnSeh,
        /// Apple's 32-bit ARM, except watchOS.
        SetJump,
        Wasm,
        /// It has WebAssembly's exceptions, and by default landing pads that JavaScript emulates.
        Emscripten,
        Ps5,
        Aix,
        Zos,
    }
}

shim! { Mod:
    pub fn platform(self) -> Platform;
    /// As with MSVC's `/EHa`, under which a hardware fault unwinds C++ frames.
    pub fn has_asynchronous_exceptions(self) -> bool;
    /// On a 64-bit processor, as in x32.
    pub fn has_narrow_pointers(self) -> bool;
    /// Whether the code generator fails on `llvm.returnaddress`.
    pub fn lacks_return_address(self) -> bool;
    fn defaults_to_libstdcxx(self) -> bool;
}

impl Mod {
    /// Whether the C++ runtime is libstdc++, by the target and the names in use, and not libc++abi.
    ///
    /// Both call their personality `__gxx_personality_v0`. Takes time linear in the functions.
    pub fn uses_libstdcxx(self) -> bool {
        self.defaults_to_libstdcxx() && !self.functions().any(|it| it.name().contains("St3__1"))
    }
}
