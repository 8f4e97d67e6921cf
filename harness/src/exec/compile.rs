//! Makes a copy of the module safe to run, and loads it.

use std::ops::Range;

use super::bind::{Binding, bind_closures, bind_libraries, erase_keeps};
use super::convention::Convention;
use super::guards::{add_guards, count_long_jumps, trap_unfit_calls};
use super::native::Native;
use super::target::{check_triple, runnable_layout};
use super::{External, Jit, Supplied, Variable};
use crate::llvm::exec::{Code, Engine, Streams};
use crate::llvm::{Func, Mod, Val};
use crate::{Error, IrWorld, Result};

pub(crate) struct Setup<'a> {
    pub externals: Vec<External<'a>>,
    pub(super) natives: Vec<(String, Native)>,
    pub(super) variables: Vec<Supplied>,
    /// How many loop iterations and calls one call may make.
    pub(super) step_limit: u64,
    pub(super) inherits_output: bool,
    /// Only this function can be called, no constructor runs, and no variable can be read.
    pub only: Option<Func>,
}

/// A function that Rust may call.
pub(super) struct Export {
    pub name: String,
    pub ty: String,
    /// Or why Rust cannot call it.
    pub convention: Result<Convention, &'static str>,
}

/// A module's machine code, and what is needed to run it.
pub(super) struct Compiled {
    /// Before the code, which may have given them a buffer.
    pub streams: Option<Streams>,
    pub code: Code,
    pub exports: Vec<Export>,
    pub variables: Vec<Variable>,
    /// The memory of each variable that has any, in order.
    pub extents: Vec<Range<usize>>,
    pub bindings: Vec<Binding>,
    pub traps: Vec<String>,
}

impl<'a> Setup<'a> {
    pub fn new(step_limit: u64) -> Setup<'a> {
        let (externals, natives, variables) = Default::default();
        Setup { externals, natives, variables, step_limit, inherits_output: false, only: None }
    }

    pub fn compile(self, world: &'a IrWorld) -> Result<Jit<'a>> {
        world.verify()?;
        let engine = Engine::of_this_thread().map_err(Error::new)?;
        check_triple(&world.ir().triple(), engine.triple())?;
        let layout = runnable_layout(&world.ir().data_layout(), engine.data_layout())?;
        let copy = world.ir().copy();
        copy.set_data_layout(&layout);
        let functions: Vec<Func> =
            copy.functions().filter(|function| !function.is_declaration()).collect();
        let mut exported = functions.clone();
        if let Some(only) = self.only {
            let originals = world.ir().functions().zip(copy.functions());
            exported = originals
                .filter(|(original, _)| *original == only)
                .map(|(_, copied)| copied)
                .collect();
        }
        let constructors = take_constructors(*copy);
        let constructors = constructors
            .iter()
            .filter_map(|wanted| exported.iter().position(|function| function == wanted));
        let constructors: Vec<usize> = constructors.collect();
        let exports = exported.iter().map(|function| Export {
            name: function.name(),
            ty: function.signature().to_string(),
            convention: Convention::of(*function),
        });
        let exports: Vec<Export> = exports.collect();

        copy.strip_debug_info();
        copy.functions().filter(|function| function.is_declaration()).for_each(count_long_jumps);
        let (mut variables, globals): (Vec<Variable>, Vec<Val>) =
            self.define_variables(*copy)?.into_iter().unzip();
        let sizes = Vec::from_iter(globals.iter().map(|it| copy.stride(it.content_type())));
        erase_keeps(*copy);
        // Nothing says that the declaration of a library's function is right.
        let supplied = self.externals.iter().map(|it| &it.name);
        let supplied = supplied.chain(self.natives.iter().map(|(name, _)| name));
        let mut traps = Vec::new();
        for callee in supplied.filter_map(|name| copy.function(name)).chain(functions.clone()) {
            trap_unfit_calls(callee, &mut traps);
        }
        let bindings = bind_closures(*copy, &self.externals)?;
        self.natives.iter().try_for_each(|(name, native)| native.bind(*copy, name))?;
        let streams = (!self.inherits_output).then(Streams::new).transpose()?;
        bind_libraries(*copy, streams.as_ref())?;
        functions.into_iter().for_each(|function| add_guards(function, &mut traps));
        let wanted: Vec<Val> = exported.iter().map(|function| **function).chain(globals).collect();
        let code = match world
            .contain(|| "LLVM's code generator".to_owned(), || engine.load(*copy, &wanted))
        {
            Ok(loaded) => loaded
                .map_err(|complaint| Error::new(format!("cannot load the module: {complaint}")))?,
            Err(crash) => {
                world.keep_unfreed(copy);
                return Err(crash);
            }
        };
        if let Some(diagnostic) = world.take_error_diagnostic() {
            bail!("LLVM's code generator reported an {diagnostic}");
        }
        let addresses = &code.exports[exports.len()..];
        let mut extents = Vec::new();
        for ((variable, address), size) in variables.iter_mut().zip(addresses).zip(sizes) {
            variable.address = address.0 as u64;
            extents.extend((size > 0).then(|| address.0..address.0 + size as usize));
        }
        extents.sort_by_key(|extent| (extent.start, extent.end));
        let compiled = Compiled { streams, code, exports, variables, extents, bindings, traps };
        let jit = Jit::new(world, compiled, self);
        constructors.into_iter().try_for_each(|index| jit.construct(index))?;
        Ok(jit)
    }

    /// Supplies values, and gives the variables that Rust may read.
    fn define_variables(&self, module: Mod) -> Result<Vec<(Variable, Val)>> {
        let mut supplied = Vec::new();
        for value in &self.variables {
            let (global, bytes) = value.resolve(module)?;
            supplied.push(Variable::of(module, global));
            global.define_as_bytes(&bytes);
        }
        let is_readable = |global: &Val| self.only.is_none() && global.is_emitted_variable();
        let globals = module.globals().into_iter().filter(is_readable);
        let described = |global: Val| {
            let variable = Variable::of(module, global);
            let declared = supplied.iter().find(|it| it.name == variable.name);
            (declared.cloned().unwrap_or(variable), global)
        };
        Ok(globals.map(described).collect())
    }
}

/// The JIT loads a plain object file, so nothing else would run these. In order of priority.
fn take_constructors(module: Mod) -> Vec<Func> {
    let Some(list) = module.global("llvm.global_ctors").filter(|list| !list.is_declaration())
    else {
        return Vec::new();
    };
    let entries = (0..).map_while(|index| list.constant_element(index));
    let entry = |entry: Val| {
        Some((entry.constant_element(0)?.as_signed()?, entry.constant_element(1)?.as_func()?))
    };
    let mut constructors: Vec<(i64, Func)> = entries.filter_map(entry).collect();
    constructors.sort_by_key(|(priority, _)| *priority);
    list.erase_global();
    constructors.into_iter().map(|(_, function)| function).collect()
}
