//! A load takes the value that its block last stored to, or loaded from, the same pointer.

use ir_harness::prelude::*;

use super::memory::{is_plain, may_write};

/// What a broken twin of the pass gets wrong.
#[derive(Clone, Copy, PartialEq)]
pub enum Mistake {
    /// Takes two pointers that differ for two places.
    IgnoresAliases,
    RemovesVolatileLoads,
}

pub fn eliminate_loads(f: FunctionHandle) -> Result {
    eliminate_loads_with(f, None)
}

pub fn eliminate_loads_with(f: FunctionHandle, mistake: Option<Mistake>) -> Result {
    let (world, aliases) = (f.world(), f.world().aliases(f));
    for block in f.blocks() {
        // Pointers, each with the value that is there now.
        let mut known: Vec<(ValueHandle, ValueHandle)> = Vec::new();
        for inst in block.instructions() {
            let opcode = inst.opcode();
            let counts_as_plain =
                || is_plain(&inst) || mistake == Some(Mistake::RemovesVolatileLoads);
            if opcode == "load" && counts_as_plain() {
                let pointer = inst.operands()[0];
                let same = known.iter().find(|(place, _)| *place == pointer);
                match same.filter(|(_, value)| value.get_type() == inst.get_type()) {
                    Some((_, value)) => {
                        world.replace_uses(inst, value)?;
                        world.erase(inst)?;
                    }
                    None if may_be_made_poison(&inst) => {}
                    None => known.push((pointer, inst.cast()?)),
                }
            } else if opcode == "store" && is_plain(&inst) {
                let [value, pointer] = inst.operands()[..] else { unreachable!() };
                known.retain(|(place, _)| match mistake {
                    Some(Mistake::IgnoresAliases) => *place != pointer,
                    _ => *place != pointer && aliases.of_pointers(place, pointer) == Alias::No,
                });
                known.push((pointer, value));
            } else if may_write(&inst) {
                known.retain(|(place, _)| !aliases.mod_ref(inst, place).writes);
            }
        }
    }
    Ok(())
}

/// Such a load cannot stand for a later one, which may make no such promise.
fn may_be_made_poison(load: &InstructionHandle) -> bool {
    let has = |kind| load.has_metadata_of_kind(kind);
    load.has_metadata() && ["range", "nonnull", "align", "nofpclass"].into_iter().any(has)
}
