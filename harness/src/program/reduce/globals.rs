//! Steps on functions, variables and the module as a whole.

use rustc_hash::FxHashSet;

use super::selection::Selection;
use crate::llvm::{Func, Mod, Val};

fn is_unused(global: Val) -> bool {
    global.drop_dead_users();
    global
        .users()
        .all(|user| user.as_inst().and_then(|inst| inst.function()).is_some_and(|it| *it == global))
}

fn erase(global: Val) {
    global.drop_contents();
    global.drop_dead_users();
    global.erase_global();
}

/// Erases each global that these functions have no use for.
pub(in crate::program) fn keep_only(module: Mod, functions: &[String]) {
    let kept: FxHashSet<Val> = functions.iter().filter_map(|name| module.global(name)).collect();
    loop {
        let mut unused = module.globals();
        unused.retain(|global| !kept.contains(global) && is_unused(*global));
        if unused.is_empty() {
            return;
        }
        unused.into_iter().for_each(erase);
    }
}

pub(super) fn strip_debug_info(module: Mod, selection: &mut Selection) -> Option<()> {
    selection.of([()])?;
    module.strip_debug_info().then_some(())
}

pub(super) fn remove_bodies(module: Mod, selection: &mut Selection) -> Option<()> {
    let functions = selection.of(module.functions().filter(|it| !it.is_declaration()))?;
    functions.iter().for_each(|function| function.become_declaration());
    // An alias must be of a definition.
    let is_stranded =
        |alias: &Val| alias.aliased().is_some_and(|_| is_declared(alias.behind_aliases()));
    module.globals().into_iter().filter(is_stranded).for_each(remove_alias);
    // What remains is parsed for each later try, so it pays to drop these at once.
    functions
        .into_iter()
        .filter(|function| is_unused(**function))
        .for_each(|function| erase(*function));
    Some(())
}

fn is_declared(value: Val) -> bool {
    value.is_global() && value.is_declaration()
}

pub(super) fn remove_initializers(module: Mod, selection: &mut Selection) -> Option<()> {
    let is_defined = |global: &Val| global.is_global_variable() && !global.is_declaration();
    selection
        .of(module.globals().into_iter().filter(is_defined))?
        .into_iter()
        .for_each(Val::become_declaration);
    Some(())
}

pub(super) fn remove_aliases(module: Mod, selection: &mut Selection) -> Option<()> {
    let aliases = module.globals().into_iter().filter(|global| global.aliased().is_some());
    selection.of(aliases)?.into_iter().for_each(remove_alias);
    Some(())
}

fn remove_alias(alias: Val) {
    alias.aliased().into_iter().for_each(|target| alias.replace_uses_with(target));
    erase(alias);
}

/// Bodies have a step of their own.
pub(super) fn remove_unused(module: Mod, selection: &mut Selection) -> Option<()> {
    let has_body =
        |global: Val| global.as_func().is_some_and(|function| !function.is_declaration());
    let unused =
        module.globals().into_iter().filter(|global| !has_body(*global) && is_unused(*global));
    selection.of(unused)?.into_iter().for_each(erase);
    Some(())
}

pub(super) fn make_ordinary(module: Mod, selection: &mut Selection) -> Option<()> {
    selection.of(module.globals())?.into_iter().for_each(Val::become_ordinary);
    Some(())
}

/// Those of an intrinsic come back when the text is parsed.
pub(super) fn remove_attributes(module: Mod, selection: &mut Selection) -> Option<()> {
    let functions = module.functions().filter(|function| !function.name().starts_with("llvm."));
    let calls = module.functions().flat_map(Func::instructions).filter(|inst| inst.is_call_site());
    let holders = functions.map(|function| *function).chain(calls.map(|call| *call));
    let attributes =
        holders.flat_map(|holder| (0..holder.attribute_count()).map(move |index| (holder, index)));
    selection
        .of(attributes)?
        .into_iter()
        .for_each(|(holder, index)| holder.remove_attribute(index));
    Some(())
}

pub(super) fn remove_named_metadata(module: Mod, selection: &mut Selection) -> Option<()> {
    let indices = selection.of(0..module.named_metadata_count())?;
    indices.into_iter().for_each(|index| module.remove_named_metadata(index));
    Some(())
}

pub(super) fn remove_trimmings(module: Mod, selection: &mut Selection) -> Option<()> {
    const REMOVALS: [fn(Mod); 4] = [
        // A triple implies a layout, so the layout goes only with it.
        |module| {
            module.remove_triple();
            module.set_data_layout("");
        },
        Mod::remove_triple,
        Mod::remove_assembly,
        Mod::empty_compile_units,
    ];
    selection.of(REMOVALS)?.into_iter().for_each(|remove| remove(module));
    Some(())
}
