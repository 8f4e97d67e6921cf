//! Checks a cached MemorySSA. LLVM's verifier of it is empty in a build without assertions.
//!
//! An updated MemorySSA need not be the one that would be built anew: it may have more phis, keep
//! a definition for a call that is now known to be harmless, and point a use past definitions that
//! cannot alias it. So it must have each access that a fresh one has, in the order of the
//! instructions, with each definition and phi linked to the definition that reaches it.

use std::collections::hash_map::Entry;

use rustc_hash::FxHashMap;

use crate::llvm::audit::{Access, CachedAnalyses, MemorySsa};
use crate::llvm::{Block, Func, Inst, Opcode};

/// How the cached MemorySSA is wrong, if there is one and it is.
pub fn stale_memory_ssa(analyses: CachedAnalyses, function: Func) -> Option<String> {
    let cached = analyses.memory_ssa(function)?;
    let fresh = analyses.fresh_memory_ssa(function);
    let entry = function.entry()?;
    let mut on_entry = FxHashMap::from_iter([(entry, cached.on_entry())]);
    let mut pending = vec![entry];
    while let Some(block) = pending.pop() {
        let last = match follow_block(cached, *fresh, block, on_entry[&block]) {
            Ok(last) => last,
            Err(detail) => return Some(detail),
        };
        for next in block.successors() {
            let phi = cached.phi_of(next);
            let first = match on_entry.entry(next) {
                Entry::Occupied(known) => *known.get(),
                Entry::Vacant(unknown) => {
                    pending.push(next);
                    *unknown.insert(phi.unwrap_or(last))
                }
            };
            if phi.map_or(Some(first), |phi| phi.incoming_from(block)) != Some(last) {
                let [from, to] = [block, next].map(|block| block.reference());
                return Some(format!("the state of memory in `{to}` is not what `{from}` leaves"));
            }
        }
    }
    None
}

/// The definition that is in force at the end of the block.
fn follow_block(
    cached: MemorySsa,
    fresh: MemorySsa,
    block: Block,
    mut reaching: Access,
) -> Result<Access, String> {
    let mut expected = Vec::from_iter(cached.phi_of(block));
    let mut last_store: Option<(Inst, Access)> = None;
    for instruction in block.instructions() {
        let wrong = |how: &str| Err(format!("`{}` {how}", *instruction));
        let access = cached.access_of(instruction);
        match (access, fresh.access_of(instruction)) {
            (None, Some(_)) => return wrong("has no access in it"),
            (Some(kept), Some(new)) if new.is_definition() && !kept.is_definition() => {
                return wrong("writes memory, and is only a use in it");
            }
            _ => {}
        }
        let Some(access) = access else { continue };
        expected.push(access);
        if access.is_definition() {
            if access.defining() != Some(reaching) {
                return wrong("does not follow the definition that reaches it");
            }
            reaching = access;
            last_store =
                (instruction.opcode() == Opcode::LLVMStore).then_some((instruction, access));
        } else if let Some((store, definition)) = last_store
            && reads_back(instruction, store)
            && access.defining() != Some(definition)
            && fresh.access_of(instruction).and_then(Access::defining) == fresh.access_of(store)
        {
            return wrong(&format!("does not depend on `{}` in it", *store));
        }
    }
    if cached.accesses_in(block) != expected {
        return Err(format!(
            "its accesses in `{}` are not those of the block's instructions, in order",
            block.reference()
        ));
    }
    Ok(reaching)
}

/// Metadata may say that a load depends on no store.
fn reads_back(load: Inst, store: Inst) -> bool {
    load.opcode() == Opcode::LLVMLoad
        && load.operand(0) == store.operand(1)
        && load.attachment_count() <= 1
}
