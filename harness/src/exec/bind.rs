//! Binds the external names in the copy of a module that runs.

use rustc_hash::{FxHashMap, FxHashSet};

use super::convention::Convention;
use super::thunks::Thunk;
use super::{External, Signature};
use crate::llvm::exec::{Streams, process_symbol, stand_in};
use crate::llvm::{Func, Inst, Mod, Opcode, Val};
use crate::world::label;
use crate::{Error, Result};

/// One way in which the code calls a closure. Its position is the number that a thunk passes.
pub(super) struct Binding {
    /// A position in the list of closures.
    pub external: usize,
    pub signature: Signature,
    /// Whether the call may have variadic arguments that do not cross.
    pub is_incomplete: bool,
}

pub(super) fn bind_closures(module: Mod, externals: &[External]) -> Result<Vec<Binding>> {
    let (mut bindings, mut thunks) = (Vec::new(), FxHashMap::default());
    let mut bind = |external: usize, function: Func| -> Result {
        let convention = Convention::of(function).map_err(|reason| {
            let name = &externals[external].name;
            Error::new(format!("`@{name}` has the type `{}`, and {reason}", function.signature()))
        })?;
        let key = (external, convention);
        if !thunks.contains_key(&key) {
            let thunk = Thunk::Callee(key.1.clone(), bindings.len() as u32).address()?;
            let (signature, is_incomplete) = (key.1.signature.clone(), key.1.is_variadic);
            bindings.push(Binding { external, signature, is_incomplete });
            thunks.insert(key.clone(), thunk);
        }
        function.replace_uses_with(module.context().pointer_to(thunks[&key]));
        Ok(())
    };
    for (position, external) in externals.iter().enumerate() {
        let function = external.resolve(module)?;
        function.copy_attributes_to_calls();
        // Only a call knows the types of its variadic arguments, so each gets a callee of its own.
        for call in variadic_calls(function) {
            let callee = call.declare_callee();
            if Convention::of(callee).is_ok() {
                call.call_instead(callee);
                bind(position, callee)?;
            }
            callee.erase_global();
        }
        if !function.signature().is_variadic() || function.users().next().is_some() {
            bind(position, function)?;
        }
    }
    Ok(bindings)
}

fn variadic_calls(function: Func) -> Vec<Inst> {
    let mut calls: Vec<Inst> = function.users().filter_map(Val::as_inst).collect();
    let mut seen = FxHashSet::default();
    calls.retain(|call| call.is_plain_variadic_call_of(function) && seen.insert(*call));
    calls
}

/// The calls that only keep a value alive for analyses.
pub(super) fn erase_keeps(module: Mod) {
    let is_keep = |it: &Func| it.is_declaration() && it.name().starts_with("keep.");
    for keep in module.functions().filter(is_keep) {
        let calls: Vec<Inst> = keep.users().filter_map(Val::as_inst).collect();
        calls
            .into_iter()
            .filter(|call| call.opcode() == Opcode::LLVMCall && call.ty().is_void())
            .for_each(Inst::erase);
    }
}

/// Binds all other declarations to this process's libraries. `streams` take what the code prints.
pub(super) fn bind_libraries(module: Mod, streams: Option<&Streams>) -> Result {
    let (context, mut unknown) = (module.context(), Vec::new());
    let is_needed = |global: &Val| global.is_declaration() && global.users().next().is_some();
    for global in module.globals().into_iter().filter(is_needed) {
        let name = global.name();
        let address = streams.and_then(|it| it.stand_in(&name)).or_else(|| stand_in(&name));
        if let Some(address) = address.filter(|_| global.ty() == context.ptr_type(0)) {
            global.replace_uses_with(context.pointer_to(address));
        } else if !name.starts_with("llvm.")
            && !global.is_weak_declaration()
            && !process_symbol(&name)
        {
            unknown.push(global);
        }
    }
    let Some(first) = unknown.first() else { return Ok(()) };
    let advice = match first.as_func() {
        Some(_) => "a body, or a closure with `world.jit().define(name, closure)`",
        None => "an initialiser, or a value with `world.jit().define_variable(name, &value)`",
    };
    let labels: Vec<String> = unknown.iter().copied().map(label).collect();
    bail!(
        "the module uses {}, which nothing defines\ngive {} {advice}",
        labels.join(", "),
        labels[0]
    );
}
