use rustc_hash::{FxHashMap, FxHashSet};

use crate::llvm::eh::{CallSite, ScopePad};
use crate::llvm::{Block, Func, Opcode};

/// The pads from which no exception goes straight to the caller.
///
/// LLVM rules that out for a pad that some edge leaves for another pad, and so for all inside it.
pub fn confined_pads(function: Func) -> FxHashSet<ScopePad> {
    let pads = outer_first(function);
    let mut levels = FxHashMap::default();
    for pad in &pads {
        levels.insert(*pad, pad.parent().map_or(0, |parent| levels[&parent] + 1));
    }
    // For each pad, the outermost level at which an edge from within it lands.
    let mut landings = FxHashMap::<ScopePad, usize>::default();
    for (source, target) in function.blocks().filter_map(local_edge) {
        if let Some(&level) = levels.get(&target) {
            lower(&mut landings, source, level);
        }
    }
    for pad in pads.iter().rev() {
        if let Some((parent, &level)) = pad.parent().zip(landings.get(pad)) {
            lower(&mut landings, parent, level);
        }
    }
    let mut confined = FxHashSet::default();
    for pad in pads {
        let is_left = landings.get(&pad).is_some_and(|&level| level <= levels[&pad]);
        if is_left || pad.parent().is_some_and(|parent| confined.contains(&parent)) {
            confined.insert(pad);
        }
    }
    confined
}

fn lower(landings: &mut FxHashMap<ScopePad, usize>, pad: ScopePad, level: usize) {
    landings.entry(pad).and_modify(|known| *known = level.min(*known)).or_insert(level);
}

/// The pad in which a block's unwind edge starts, and the pad at which it ends.
fn local_edge(block: Block) -> Option<(ScopePad, ScopePad)> {
    let end = block.terminator()?;
    let source = match end.opcode() {
        Opcode::LLVMCatchSwitch => ScopePad::of(end),
        Opcode::LLVMCleanupRet => ScopePad::ended_by(end),
        Opcode::LLVMInvoke => CallSite::of(end).funclet()?,
        _ => return None,
    };
    Some((source, ScopePad::starting(end.unwind_destination()?)?))
}

/// The function's pads, each after its parent.
fn outer_first(function: Func) -> Vec<ScopePad> {
    let mut children = FxHashMap::<Option<ScopePad>, Vec<ScopePad>>::default();
    for pad in function.blocks().filter_map(ScopePad::starting) {
        children.entry(pad.parent()).or_default().push(pad);
    }
    let mut pads = children.remove(&None).unwrap_or_default();
    let mut next = 0;
    while let Some(&pad) = pads.get(next) {
        pads.extend(children.remove(&Some(pad)).unwrap_or_default());
        next += 1;
    }
    pads
}
