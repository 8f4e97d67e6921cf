use std::cell::{Cell, OnceCell};

use super::hooks::{HookNames, function_named};
use crate::Result;
use crate::emit::declare_personality;
use crate::llvm::eh::{Personality, Platform};
use crate::llvm::{Func, Mod, Val};

/// The personality of each function: its own, or else the one that it would be given.
pub struct Personalities<'a> {
    module: Mod,
    pub platform: Platform,
    requested: Option<&'a str>,
    default: OnceCell<(String, Personality)>,
    declared: OnceCell<Val>,
    /// Most modules use only one.
    latest: Cell<Option<(Val, Personality)>>,
}

impl<'a> Personalities<'a> {
    pub fn new(module: Mod, requested: Option<&'a str>, hooks: &HookNames) -> Result<Self> {
        if let Some(name) = requested {
            function_named(module, "personality", name)?;
            if name == hooks.entry || name == hooks.exit {
                bail!("`@{name}` cannot be both a hook and the personality");
            }
        }
        let (default, declared, latest) = Default::default();
        Ok(Self { module, platform: module.platform(), requested, default, declared, latest })
    }

    pub fn of(&self, function: Func) -> Personality {
        let Some(used) = function.personality_used() else { return self.default().1 };
        match self.latest.get() {
            Some((known, personality)) if known == used => personality,
            _ => {
                let personality = Personality::of(used);
                self.latest.set(Some((used, personality)));
                personality
            }
        }
    }

    pub fn name_of(&self, function: Func) -> String {
        function.personality_used().map_or_else(|| self.default().0.clone(), Val::name)
    }

    /// Gives the default to a function that has none, and declares it for the first.
    pub fn ensure(&self, function: Func) {
        if function.personality_used().is_none() {
            function.use_personality(*self.declared.get_or_init(|| {
                let name = &self.default().0;
                self.module.global(name).unwrap_or_else(|| declare_personality(self.module, name))
            }));
        }
    }

    /// Whether the target's code generator emits the tables that the personality reads.
    pub fn suits_target(&self, personality: Personality) -> bool {
        use Personality::*;
        match (personality, self.platform) {
            (_, Platform::Unspecified) => true,
            (MsvcCxx | MsvcSeh | CoreClr, on) => matches!(on, Platform::Msvc | Platform::GnuOnSeh),
            (Wasm, on) => matches!(on, Platform::Wasm | Platform::Emscripten),
            (_, on) => on != Platform::Msvc,
        }
    }

    fn default(&self) -> &(String, Personality) {
        self.default.get_or_init(|| {
            let chosen = self.requested.map(str::to_owned).or_else(|| self.in_use());
            let name = chosen.unwrap_or_else(|| self.native().to_owned());
            let personality = Personality::named(&name);
            (name, personality)
        })
    }

    /// Its runtime is linked already, it shows the model of exceptions that the front end chose, and
    /// LLVM inlines only between equal personalities.
    fn in_use(&self) -> Option<String> {
        use Personality::*;
        let first = |kinds: &[Personality]| {
            let mut users = self.module.functions().filter(|it| it.personality_used().is_some());
            users.find(|&it| kinds.contains(&self.of(it)) && self.suits_target(self.of(it)))
        };
        let user = first(&[Cxx, Rust, MsvcCxx, Wasm]).or_else(|| first(&[GnuC]))?;
        user.personality_used().map(Val::name)
    }

    /// One that runs cleanups, and where the target has a choice, needs no C++ library.
    fn native(&self) -> &'static str {
        let has_wasm_exceptions = |it: Func| it.target_features().contains("+exception-handling");
        match self.platform {
            Platform::Msvc => "__CxxFrameHandler3",
            Platform::GnuOnSeh => "__gcc_personality_seh0",
            Platform::SetJump => "__gcc_personality_sj0",
            Platform::Emscripten if !self.module.functions().any(has_wasm_exceptions) => {
                "__gxx_personality_v0"
            }
            Platform::Wasm | Platform::Emscripten => "__gxx_wasm_personality_v0",
            Platform::Ps5 => "__gxx_personality_v0",
            Platform::Aix => "__xlcxx_personality_v1",
            Platform::Zos => "__zos_cxx_personality_v2",
            Platform::Unspecified
            | Platform::Other
            | Platform::NoLandingPads
            | Platform::NoCalls => "__gcc_personality_v0",
        }
    }
}
