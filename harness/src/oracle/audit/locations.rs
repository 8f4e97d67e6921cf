//! Finds a new instruction that should have a source location, and has none.
//!
//! A distributed LLVM keeps no record of `dropLocation`, so this goes by LLVM's rules for updating
//! debug information. They have a pass drop the location of what it moves or copies to another
//! block, and keep that of what it rewrites in place.

use rustc_hash::{FxHashMap, FxHashSet};

use crate::llvm::audit::Roster;
use crate::llvm::{Block, Func, Inst, Opcode, Ty, Val};

/// What a copy shares with its original: the operation, the type, and the operands if the original
/// is still there.
type Likeness = (u32, Ty, Option<Vec<Val>>);

/// What there was before the pass.
#[derive(Default)]
struct Past {
    survivors: FxHashSet<Inst>,
    blocks: FxHashMap<Likeness, FxHashSet<Block>>,
    /// Each value that took over the uses of an instruction with a location, and that one's block.
    heirs: FxHashSet<(Val, Block)>,
    /// A builder copies the location of its place, so it copies the lack of one too.
    blocks_with_gaps: FxHashSet<Block>,
}

pub fn first_without_location(roster: Roster, functions: &[Func]) -> Option<Inst> {
    let described = functions.iter().filter(|function| function.has_subprogram());
    let mut suspects = described
        .flat_map(|function| function.instructions_without_location())
        .filter(|instruction| needs_location(*instruction))
        .peekable();
    suspects.peek()?;
    let past = Past::of(roster);
    suspects.find(|instruction| !past.excuses(*instruction))
}

/// Front ends give these none either.
fn needs_location(instruction: Inst) -> bool {
    let is_jump = instruction.opcode() == Opcode::LLVMBr && instruction.successor_count() == 1;
    !is_jump && !matches!(instruction.opcode(), Opcode::LLVMPHI | Opcode::LLVMAlloca)
}

/// No terminator is hoisted or sunk, and `dropLocation` leaves a real call with line 0.
fn may_be_dropped(instruction: Inst) -> bool {
    let is_intrinsic = |callee: Val| callee.name().starts_with("llvm.");
    !instruction.is_terminator() && instruction.callee().is_none_or(is_intrinsic)
}

impl Past {
    fn of(roster: Roster) -> Past {
        let mut past = Past::default();
        for member in roster.members() {
            let (block, survivor) = (member.former_block(), member.survivor());
            past.survivors.extend(survivor);
            let original = survivor.filter(|_| member.replacement().is_none());
            let operands = original.map(|original| original.operands().collect());
            let likeness = (member.operation(), member.result_type(), operands);
            past.blocks.entry(likeness).or_default().insert(block);
            if member.had_location() {
                past.heirs.extend(member.replacement().map(|heir| (heir, block)));
            } else {
                past.blocks_with_gaps.insert(block);
                past.blocks_with_gaps.extend(survivor.and_then(Inst::block));
            }
        }
        past
    }

    fn excuses(&self, instruction: Inst) -> bool {
        let block = instruction.block().expect("it was found in a function");
        let is_from_elsewhere = |operands| {
            let homes =
                self.blocks.get(&(instruction.operation_number(), instruction.ty(), operands));
            homes.is_some_and(|homes| homes.iter().any(|home| *home != block))
        };
        let may_be_a_copy = || {
            may_be_dropped(instruction)
                && (is_from_elsewhere(None)
                    || is_from_elsewhere(Some(instruction.operands().collect())))
        };
        self.survivors.contains(&instruction)
            || !self.heirs.contains(&(*instruction, block))
                && (self.blocks_with_gaps.contains(&block) || may_be_a_copy())
    }
}
