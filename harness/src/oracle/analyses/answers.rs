//! LLVM's own answers as claims, but for those that no run could contradict.

use super::claim::{Claim, Count, width_of};
use super::term::is_small;
use crate::IrWorld;
use crate::analysis::{Alias, Loop};
use crate::llvm::{Inst, Opcode};
use crate::world::{FunctionHandle, ValueHandle};

/// Each access is paired with this many of those before it, so the claims stay linear.
const NEIGHBOURS: usize = 128;

pub fn of_llvm<'w>(world: &'w IrWorld, function: FunctionHandle<'w>) -> Vec<Claim<'w>> {
    let mut claims = Vec::new();
    for (value, expr) in world.scev(function).all() {
        if expr.as_unknown().is_none_or(|unknown| unknown != value) && is_small(expr) {
            claims.push(Claim::Equals(value, expr));
        }
        let Some(spare) = 128u32.checked_sub(width_of(world, value.live().ty())) else { continue };
        let (signed, unsigned) = (expr.signed_range(), expr.unsigned_range());
        if signed != (i128::MIN >> spare..=i128::MAX >> spare) {
            claims.push(Claim::SignedRange(value, signed));
        }
        if unsigned != (0..=u128::MAX >> spare) {
            claims.push(Claim::UnsignedRange(value, unsigned));
        }
    }
    claims.extend(world.loops(function).all().into_iter().flat_map(counts));
    claims.extend(separations(world, function));
    claims
}

fn counts(natural_loop: Loop<'_>) -> Vec<Claim<'_>> {
    let mut counts = vec![
        (Count::Trips, natural_loop.trip_count()),
        (Count::Backedges(None), natural_loop.backedge_taken_count()),
        (Count::MostBackedges, natural_loop.max_backedge_taken_count()),
        (Count::MostBackedges, natural_loop.constant_max_backedge_taken_count()),
    ];
    for block in natural_loop.exiting_blocks() {
        counts.push((Count::Backedges(Some(block)), natural_loop.exit_count(block)));
    }
    let multiple = Some(natural_loop.trip_multiple()).filter(|&multiple| multiple > 1);
    (counts.into_iter())
        .filter_map(|(count, expr)| Some(Claim::Count(natural_loop, count, expr?)))
        .chain(multiple.map(|multiple| Claim::TripMultiple(natural_loop, multiple)))
        .collect()
}

/// LLVM is asked without the accesses' metadata, since the inputs do not respect that. Two reads
/// are left out, since `noalias` lets them overlap.
fn separations<'w>(world: &'w IrWorld, function: FunctionHandle<'w>) -> Vec<Claim<'w>> {
    let access = |instruction: Inst| {
        let (ty, pointer, writes) = match instruction.opcode() {
            Opcode::LLVMLoad => (instruction.ty(), instruction.operand(0), false),
            Opcode::LLVMStore => (instruction.operand(0).ty(), instruction.operand(1), true),
            Opcode::LLVMAtomicRMW | Opcode::LLVMAtomicCmpXchg => {
                (instruction.operand(1).ty(), instruction.operand(0), true)
            }
            _ => return None,
        };
        let size = u32::try_from(world.ir().store_size(ty)).ok().filter(|_| !ty.is_scalable())?;
        let [instruction, pointer]: [ValueHandle; 2] =
            [*instruction, pointer].map(|it| world.watch(it));
        Some((instruction, (pointer, size), writes))
    };
    let instructions = function.live().as_func().into_iter().flat_map(|it| it.instructions());
    let (accesses, aliases) =
        (instructions.filter_map(access).collect::<Vec<_>>(), world.aliases(function));
    let mut claims = Vec::new();
    for (index, &(later, bytes, writes)) in accesses.iter().enumerate() {
        for &(earlier, others, other_writes) in &accesses[index.saturating_sub(NEIGHBOURS)..index] {
            if (writes || other_writes) && aliases.of_bytes(others, bytes) == Alias::No {
                claims.push(Claim::NoAlias(earlier, later));
            }
        }
    }
    claims
}
