use std::cell::RefCell;
use std::path::Path;
use std::rc::Rc;

use super::Pass;
use super::run::PerFunction;
use crate::error::Blame;
use crate::llvm::Owned;
use crate::llvm::pass::Plugin;
use crate::process::set_known_options;
use crate::world::Part;
use crate::{Error, IrWorld, Result};

/// The passes that a world's pipelines can name, beyond LLVM's own.
#[derive(Default)]
pub(super) struct Registry {
    pub plugins: RefCell<Vec<(String, Rc<Owned<Plugin>>)>>,
    pub rust_passes: RefCell<Vec<RustPass>>,
}

#[derive(Clone)]
pub(super) struct RustPass {
    pub name: String,
    pub pass: Rc<RefCell<dyn Pass<Output = ()>>>,
}

impl Part for Registry {}

impl IrWorld {
    /// Loads a C++ pass plugin, as `opt -load-pass-plugin` does, so that pipelines can name its passes.
    ///
    /// ```no_run
    /// # use ir_harness::prelude::*;
    /// # let world = &IrWorld::new();
    /// world.load_plugin("build/libMyPass.so")?;
    /// world.load("tests/ir/input.ll")?;
    /// world.check_pass("mem2reg,my-pass")?;
    /// # Ok::<(), Error>(())
    /// ```
    #[track_caller]
    pub fn load_plugin(&self, path: impl AsRef<Path>) -> Result {
        let path = path.as_ref();
        // `dlopen` would look for a bare file name everywhere but here.
        let loaded = path.canonicalize().map_err(|error| error.to_string()).and_then(|path| {
            let path = path.to_string_lossy().into_owned();
            let plugins = self.part::<Registry>();
            let plugins = plugins.plugins.borrow();
            let earlier: Vec<&str> = plugins.iter().map(|(path, _)| &**path).collect();
            Plugin::load(&path, &earlier).map(|plugin| (path, Rc::new(plugin)))
        });
        let loaded = loaded.map_err(|reason| {
            Error::new(format!(
                "cannot load the plugin {}: {reason}\n\
                 it must be a shared library, built against LLVM {}, that defines `llvmGetPassPluginInfo`",
                path.display(),
                crate::LLVM_MAJOR
            ))
        });
        self.part::<Registry>().plugins.borrow_mut().push(loaded.at_caller()?);
        set_known_options();
        Ok(())
    }

    /// Gives a Rust pass a name that pipelines can use, beside LLVM's passes and those of plugins.
    ///
    /// It hides a pass of theirs that has the same name. A [`function_pass`](super::function_pass) may also stand inside
    /// `function(..)`.
    ///
    /// ```
    /// # use ir_harness::prelude::*;
    /// # let world = &IrWorld::new();
    /// ir!(world, fn f(x: i32) -> i32 { x * 8 });
    /// world.register_pass("no-products", function_pass(|f| assert!(f.with_opcode("mul").is_empty())));
    /// world.run("instcombine,no-products")?;
    /// # Ok::<(), Error>(())
    /// ```
    #[track_caller]
    pub fn register_pass(&self, name: &str, pass: impl Pass + 'static) {
        let registry = self.part::<Registry>();
        let mut passes = registry.rust_passes.borrow_mut();
        passes.retain(|known| known.name != name);
        passes.push(RustPass {
            name: name.to_owned(),
            pass: Rc::new(RefCell::new(DropsOutput(pass))),
        });
    }

    /// An empty world whose pipelines can name the same passes.
    pub(crate) fn with_same_passes(&self) -> IrWorld {
        let other = IrWorld::new();
        let (ours, its) = (self.part::<Registry>(), other.part::<Registry>());
        its.plugins.replace(ours.plugins.borrow().clone());
        its.rust_passes.replace(ours.rust_passes.borrow().clone());
        drop(its);
        other
    }

    pub(crate) fn has_plugins(&self) -> bool {
        !self.part::<Registry>().plugins.borrow().is_empty()
    }

    pub(crate) fn hooks_of_registered_passes(&self) -> Vec<String> {
        let registry = self.part::<Registry>();
        let passes = registry.rust_passes.borrow();
        passes.iter().flat_map(|known| known.pass.borrow().hooks()).collect()
    }
}

/// LLVM looks for its own passes first, so it is given Rust passes under other names.
pub(super) const OWN_PREFIX: &str = "rust:";

pub(super) fn with_own_names(pipeline: &str, passes: &[RustPass]) -> String {
    let prefixed = |element: &'_ str| {
        let is_own = passes.iter().any(|pass| pass.name == element.trim_end_matches([',', ')']));
        [if is_own { OWN_PREFIX } else { "" }, element].concat()
    };
    pipeline.split_inclusive([',', '(', ')']).map(prefixed).collect()
}

struct DropsOutput<P>(P);

impl<P: Pass> Pass for DropsOutput<P> {
    type Output = ();

    fn name(&self) -> String {
        self.0.name()
    }

    fn apply(&mut self, world: &IrWorld) -> Result {
        self.0.apply(world).map(drop)
    }

    fn hooks(&self) -> Vec<String> {
        self.0.hooks()
    }

    fn per_function(&mut self) -> Option<&mut PerFunction<'_>> {
        self.0.per_function()
    }
}
