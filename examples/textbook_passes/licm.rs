//! Loop-invariant code motion: what is the same in each iteration moves to before the loop.

use std::collections::HashMap;

use ir_harness::prelude::*;

use super::memory::{is_plain, may_write};

/// What a broken twin of the pass gets wrong.
#[derive(Clone, Copy, PartialEq)]
pub enum Mistake {
    /// The loop may never have reached the division, and the divisor may be zero.
    HoistsDivisions,
    IgnoresWrites,
}

pub fn licm(f: FunctionHandle) -> Result {
    licm_with(f, None)
}

pub fn licm_with(f: FunctionHandle, mistake: Option<Mistake>) -> Result {
    // Inner loops go first, so that what leaves one can leave the next too.
    f.world().loops(f).all().into_iter().rev().try_for_each(|each| hoist_from(f, each, mistake))
}

fn hoist_from<'w>(f: FunctionHandle<'w>, each: Loop<'w>, mistake: Option<Mistake>) -> Result {
    let Some(end) = each.preheader().and_then(|block| block.terminator()) else { return Ok(()) };
    let (world, aliases) = (f.world(), f.world().aliases(f));
    let body: Vec<_> = each.blocks().iter().flat_map(BlockHandle::instructions).collect();
    let writers: Vec<_> = body.iter().filter(|it| may_write(it)).collect();
    #[expect(clippy::mutable_key_type, reason = "the hash of a handle never changes")]
    let mut written = HashMap::new();
    let mut is_written = |pointer| {
        let ask = || writers.iter().any(|writer| aliases.mod_ref(*writer, pointer).writes);
        mistake != Some(Mistake::IgnoresWrites) && *written.entry(pointer).or_insert_with(ask)
    };
    let is_invariant = |value: &ValueHandle| !each.contains(value);
    // A load may fault, so it moves only if entering the loop is sure to reach it.
    let (header, mut may_have_left) = (each.header(), false);
    for inst in &body {
        let is_in_header = inst.parent() == Some(header);
        let can_move = match inst.opcode().as_str() {
            "add" | "sub" | "mul" | "and" | "or" | "xor" | "shl" | "lshr" | "ashr" | "icmp"
            | "select" | "zext" | "sext" | "trunc" | "getelementptr" => true,
            "udiv" | "sdiv" | "urem" | "srem" => mistake == Some(Mistake::HoistsDivisions),
            "load" if is_plain(inst) => is_in_header && !may_have_left,
            opcode => {
                let is_call = opcode == "call" && !is_debug_information(inst);
                may_have_left |= is_in_header && (is_call || !is_plain(inst));
                false
            }
        };
        if can_move {
            let operands = inst.operands();
            if operands.iter().all(is_invariant)
                && !(inst.opcode() == "load" && is_written(operands[0]))
            {
                world.move_before(inst, end)?;
            }
        }
    }
    Ok(())
}

/// LLVM 18 has it as calls, and it must not change what a pass does.
fn is_debug_information(call: &InstructionHandle) -> bool {
    call.operands().last().is_some_and(|callee| callee.name().starts_with("llvm.dbg."))
}
