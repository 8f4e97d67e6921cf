use super::hooks::{HookNames, function_named};
use crate::Result;
use crate::emit::declare_personality;
use crate::llvm::eh::{Personality, Platform};
use crate::llvm::{Func, Mod, Val};

/// The personality for functions that have none. It is declared when the first one needs it.
pub struct DefaultPersonality<'a> {
    module: Mod,
    requested: Option<&'a str>,
    chosen: Option<Val>,
}

impl<'a> DefaultPersonality<'a> {
    pub fn new(module: Mod, requested: Option<&'a str>, hooks: &HookNames) -> Result<Self> {
        if let Some(name) = requested {
            function_named(module, "personality", name)?;
            if name == hooks.entry || name == hooks.exit {
                bail!("`@{name}` cannot be both a hook and the personality");
            }
        }
        Ok(DefaultPersonality { module, requested, chosen: None })
    }

    /// The function's own personality, or else the default, which it is given.
    pub fn ensure(&mut self, function: Func) -> Personality {
        let personality = function.personality_used().unwrap_or_else(|| {
            let default = self.chosen.unwrap_or_else(|| self.choose());
            function.use_personality(*self.chosen.insert(default));
            default
        });
        personality.personality_kind()
    }

    fn choose(&self) -> Val {
        match self.requested {
            Some(name) => self.declare(name),
            None => self.in_use().unwrap_or_else(|| self.declare(native(self.module.platform()))),
        }
    }

    /// Its runtime is linked already, and LLVM inlines only between equal personalities.
    fn in_use(&self) -> Option<Val> {
        use Personality::*;
        let mut used = self.module.functions().filter_map(Func::personality_used);
        used.find(|used| matches!(used.personality_kind(), GnuCxx | Rust | MsvcCxx | Wasm))
    }

    fn declare(&self, name: &str) -> Val {
        self.module.global(name).unwrap_or_else(|| declare_personality(self.module, name))
    }
}

/// One that runs cleanups, and where the target has a choice, needs no C++ library.
fn native(platform: Platform) -> &'static str {
    match platform {
        Platform::Msvc => "__CxxFrameHandler3",
        Platform::GnuOnSeh => "__gcc_personality_seh0",
        Platform::SetJump => "__gcc_personality_sj0",
        Platform::Wasm => "__gxx_wasm_personality_v0",
        Platform::Ps5 => "__gxx_personality_v0",
        Platform::Aix => "__xlcxx_personality_v1",
        Platform::Zos => "__zos_cxx_personality_v2",
        Platform::Other => "__gcc_personality_v0",
    }
}
