//! Makes a copy of the module safe to run, binds its external names, and loads it.

use std::cell::RefCell;

use rustc_hash::FxHashSet;

use super::signature::Convention;
use super::thunks::Thunk;
use super::{Exception, Jit, Signature};
use crate::llvm::exec::{Engine, Word, process_symbol, stand_in, ticker, trap};
use crate::llvm::{Block, Func, Inst, Mod, Opcode, Val};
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
    /// How many loop iterations and tail calls one call may make.
    pub step_limit: u64,
    /// Only this function can be called, and no constructor runs.
    pub only: Option<Func>,
}

/// A function that Rust may call.
pub(super) struct Export {
    pub name: String,
    pub ty: String,
    /// Absent if Rust has no type for it.
    pub convention: Option<Convention>,
}

impl<'a> Setup<'a> {
    pub fn compile(mut self, world: &'a IrWorld) -> Result<Jit<'a>> {
        world.verify()?;
        let engine = Engine::of_this_thread().map_err(Error::new)?;
        check_target(&world.ir().triple(), engine.triple())?;
        let copy = world.ir().copy();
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
        self.bind_externals(*copy)?;
        let mut traps = Vec::new();
        for function in functions {
            separate_phis_after_invokes(function);
            add_guards(function, &mut traps);
        }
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
                return Err(unknown_name(&problem, name, declared().map(Val::name)));
            };
            let Some(convention) =
                Convention::of(function).filter(|convention| convention.signature == *signature)
            else {
                bail!(
                    "`@{name}` has the type `{}`, but its closure has the type `{signature}`",
                    function.signature()
                );
            };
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
                unknown.push(label(global));
            }
        }
        if !unknown.is_empty() {
            bail!(
                "the module uses {}, which nothing defines\ngive it a body, or a closure with `world.jit().define(name, closure)`",
                unknown.join(", ")
            );
        }
        Ok(())
    }
}

fn check_target(triple: &str, host: &str) -> Result {
    let architecture = |triple: &'_ str| triple.split('-').next().map(str::to_owned);
    let is_for_host = architecture(triple) == architecture(host)
        && (triple.contains("linux") || !triple.contains('-') || triple.ends_with("unknown"));
    if !triple.is_empty() && !is_for_host {
        bail!("the module is for `{triple}`, and cannot run on this machine, which is `{host}`");
    }
    Ok(())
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

/// If a pad and the normal destination have equal phis, LLVM's code generator may give both one
/// register and fill it after the call, so that the pad reads a stale value. A block on the normal
/// edge makes the phis differ.
fn separate_phis_after_invokes(function: Func) {
    let has_phis = |block: &Block| block.phi_nodes().next().is_some();
    for block in function.blocks().collect::<Vec<_>>() {
        let end = block.terminator().expect("the function verifies");
        if end.is_call_site()
            && has_phis(&end.successor(0))
            && block.successors().skip(1).any(|other| has_phis(&other))
        {
            end.successor(0).split_edge_from(block);
        }
    }
}

/// Counts steps, so that no call is endless, and traps at each `unreachable`.
fn add_guards(function: Func, traps: &mut Vec<String>) {
    let context = function.context();
    let (ticker, trap) = (context.pointer_to(ticker()), context.pointer_to(trap()));
    let mut earlier = FxHashSet::<Block>::default();
    for block in function.blocks() {
        earlier.insert(block);
        let end = block.terminator().expect("the function verifies");
        let last_call = Some(end)
            .filter(|end| matches!(end.opcode(), Opcode::LLVMRet | Opcode::LLVMUnreachable))
            .and_then(Inst::previous)
            .filter(|inst| inst.is_call_site());
        // Each cycle has a tail call, a `longjmp`, or an edge that goes back in the order of the blocks.
        // Or it has a `resume`: after a pad has caught an exception, resuming it enters that pad again.
        let may_repeat = last_call.is_some()
            || end.opcode() == Opcode::LLVMResume
            || block.successors().any(|next| earlier.contains(&next));
        if end.opcode() == Opcode::LLVMUnreachable {
            end.call_before(trap, traps.len() as u64);
            traps.push(format!(
                "reached `unreachable` in {} of {}",
                label(*block),
                label(*function)
            ));
        }
        if may_repeat {
            last_call.unwrap_or(end).call_before(ticker, 0);
        }
    }
}
