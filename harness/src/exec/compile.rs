//! Makes a copy of the module safe to run, binds its external names, and loads it.

use std::cell::RefCell;

use super::convention::Convention;
use super::guards::{add_guards, count_long_jumps};
use super::target::{check_triple, runnable_layout};
use super::thunks::Thunk;
use super::{Exception, Jit, Signature};
use crate::llvm::exec::{Engine, Word, process_symbol, stand_in};
use crate::llvm::{Func, Inst, Mod, Opcode, Val};
use crate::world::{label, unknown_name};
use crate::{Error, IrWorld, Result};

/// Rust code that stands for an external function.
pub(crate) struct External<'a> {
    pub name: String,
    pub signature: Signature,
    pub body: RefCell<Box<ExternalBody<'a>>>,
}

type ExternalBody<'a> = dyn FnMut(&[Word]) -> Result<Word, Exception> + 'a;

pub(crate) struct Setup<'a> {
    pub externals: Vec<External<'a>>,
    /// The name and the first bytes of external variables.
    pub variables: Vec<(String, Vec<u8>)>,
    /// How many loop iterations and calls one call may make.
    pub step_limit: u64,
    /// Only this function can be called, and no constructor runs.
    pub only: Option<Func>,
}

/// A function that Rust may call.
pub(super) struct Export {
    pub name: String,
    pub ty: String,
    /// Or why Rust cannot call it.
    pub convention: Result<Convention, &'static str>,
}

impl<'a> Setup<'a> {
    pub fn compile(mut self, world: &'a IrWorld) -> Result<Jit<'a>> {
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
        let exports = exports.collect();

        copy.strip_debug_info();
        copy.functions().filter(|function| function.is_declaration()).for_each(count_long_jumps);
        self.define_variables(*copy)?;
        self.bind_externals(*copy)?;
        let mut traps = Vec::new();
        functions.into_iter().for_each(|function| add_guards(function, &mut traps));
        let code = match world
            .contain(|| "LLVM's code generator".to_owned(), || engine.load(*copy, &exported))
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
        let jit = Jit::new(code, exports, self, traps);
        constructors.into_iter().try_for_each(|index| jit.construct(index))?;
        Ok(jit)
    }

    fn define_variables(&self, module: Mod) -> Result {
        let is_external = |global: &Val| global.is_global_variable() && global.is_declaration();
        for (name, bytes) in &self.variables {
            let Some(declared) = module.global(name).filter(is_external) else {
                let problem = format!(
                    "a value is given for `@{name}`, but the module declares no such external variable"
                );
                let names = module.globals().into_iter().filter(is_external).map(Val::name);
                return Err(unknown_name(&problem, name, names));
            };
            let ty = declared.content_type();
            if ty.has_size() && module.size_of(ty) > bytes.len() as u64 {
                bail!(
                    "`@{name}` has the type `{ty}` of {} bytes, but its value has {}",
                    module.size_of(ty),
                    bytes.len()
                );
            }
            declared.define_as_bytes(bytes);
        }
        Ok(())
    }

    fn bind_externals(&mut self, module: Mod) -> Result {
        let declared = || module.globals().into_iter().filter(|global| global.is_declaration());
        for keep in declared()
            .filter_map(Val::as_func)
            .filter(|function| function.name().starts_with("keep."))
        {
            let calls: Vec<Inst> = keep.users().filter_map(Val::as_inst).collect();
            calls
                .into_iter()
                .filter(|call| call.opcode() == Opcode::LLVMCall && call.ty().is_void())
                .for_each(Inst::erase);
        }
        for (id, External { name, signature, .. }) in self.externals.iter().enumerate() {
            let Some(function) = module.function(name).filter(|function| function.is_declaration())
            else {
                let problem = format!(
                    "a closure is given for `@{name}`, but the module declares no such external function"
                );
                if module.global(name).is_some_and(Val::is_global_variable) {
                    bail!("{problem}\nit is a variable: use `define_variable`");
                }
                let functions = declared().filter(|global| global.as_func().is_some());
                return Err(unknown_name(&problem, name, functions.map(Val::name)));
            };
            let convention = Convention::of(function).map_err(|reason| {
                Error::new(format!(
                    "`@{name}` has the type `{}`, and {reason}",
                    function.signature()
                ))
            })?;
            if convention.signature != *signature {
                bail!(
                    "`@{name}` has the type `{}`, but its closure has the type `{signature}`",
                    function.signature()
                );
            }
            function.copy_attributes_to_calls();
            function.replace_uses_with(
                module.context().pointer_to(Thunk::Callee(convention, id as u32).address()?),
            );
        }
        let mut unknown = Vec::new();
        for global in declared().filter(|global| global.users().next().is_some()) {
            let name = global.name();
            if let Some(address) =
                stand_in(&name).filter(|_| global.ty() == module.context().ptr_type(0))
            {
                global.replace_uses_with(module.context().pointer_to(address));
            } else if !name.starts_with("llvm.")
                && !global.is_weak_declaration()
                && !process_symbol(&name)
            {
                unknown.push(global);
            }
        }
        if let Some(first) = unknown.first() {
            let advice = match first.as_func() {
                Some(_) => "a body, or a closure with `world.jit().define(name, closure)`",
                None => {
                    "an initialiser, or a value with `world.jit().define_variable(name, &value)`"
                }
            };
            let labels: Vec<String> = unknown.iter().copied().map(label).collect();
            bail!(
                "the module uses {}, which nothing defines\ngive {} {advice}",
                labels.join(", "),
                labels[0]
            );
        }
        Ok(())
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
