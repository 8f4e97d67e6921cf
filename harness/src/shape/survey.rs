//! Finds a shape's features in its IR, so that a count says what was reached and not what was meant.

use rustc_hash::FxHashMap;

use super::build::{MAY_THROW, NOTE};
use super::feature::Features;
use super::{Feature, Shape};
use crate::IrWorld;
use crate::llvm::eh::{CallSite, Clause, LandingPad};
use crate::llvm::{Block, Inst, Opcode};
use crate::world::{BlockHandle, FunctionHandle};

pub(super) fn survey(shape: &Shape) -> Features {
    let world = IrWorld::new();
    shape.build(&world);
    survey_world(&world)
}

pub(super) fn survey_world(world: &IrWorld) -> Features {
    let mut found = Features::default();
    let mut note = |feature, is_there: bool| {
        if is_there {
            found.add(feature);
        }
    };
    for handle in world.functions() {
        survey_cycles(handle, &mut note);
        let function = world.definition_of(&handle).expect("it has a body");
        note(
            Feature::SeveralReturns,
            function.instructions().filter(|inst| inst.opcode() == Opcode::LLVMRet).count() > 1,
        );
        function.blocks().for_each(|block| survey_block(block, &mut note));
        function.instructions().for_each(|inst| survey_instruction(inst, &mut note));
    }
    found
}

type Note<'a> = dyn FnMut(Feature, bool) + 'a;

fn survey_cycles(function: FunctionHandle, note: &mut Note) {
    for found in function.world().loops(function).all() {
        note(Feature::Loop, true);
        note(Feature::NestedLoop, found.depth() > 1);
        note(Feature::MultiExitLoop, found.exiting_blocks().len() > 1);
    }
    // A depth-first search. An edge back to a block that is still open closes a cycle.
    let (dominators, blocks) = (function.world().dominators(function), function.blocks());
    #[expect(clippy::mutable_key_type, reason = "a handle's hash never changes")]
    let mut is_open = FxHashMap::<BlockHandle, bool>::from_iter([(blocks[0], true)]);
    let mut path = vec![(blocks[0], blocks[0].successors())];
    while let Some((block, successors)) = path.last_mut() {
        let Some(next) = successors.pop() else {
            is_open.insert(*block, false);
            path.pop();
            continue;
        };
        match is_open.get(&next) {
            Some(open) => {
                note(Feature::IrreducibleLoop, *open && !dominators.dominates(next, *block))
            }
            None => {
                is_open.insert(next, true);
                path.push((next, next.successors()));
            }
        }
    }
    note(Feature::DeadBlock, is_open.len() < blocks.len());
}

fn survey_block(block: Block, note: &mut Note) {
    let successors: Vec<Block> = block.successors().collect();
    let is_join = |block: Block| block.predecessors().nth(1).is_some();
    note(Feature::SelfLoop, successors.contains(&block));
    note(Feature::CriticalEdge, successors.len() > 1 && successors.iter().copied().any(is_join));
    note(
        Feature::DuplicateTarget,
        (2..successors.len()).any(|case| successors[1..case].contains(&successors[case])),
    );
    if let [left, right] = successors[..] {
        note(
            Feature::Diamond,
            left != right
                && left.successors().count() == 1
                && left.successors().eq(right.successors()),
        );
    }
    let opening = block.after_phis();
    if matches!(
        opening.opcode(),
        Opcode::LLVMLandingPad | Opcode::LLVMCatchSwitch | Opcode::LLVMCleanupPad
    ) {
        note(Feature::SharedPad, is_join(block));
        note(Feature::PadWithPhi, block.first() != Some(opening));
    }
    let selects = |inst: Inst| {
        inst.opcode() == Opcode::LLVMCatchSwitch
            || inst.callee().is_some_and(|callee| callee.name().starts_with("llvm.eh.typeid.for"))
    };
    let dispatches = |block: Block| block.instructions().any(selects);
    note(
        Feature::NestedCatch,
        block.name().starts_with("catch.dispatch") && block.predecessors().any(dispatches),
    );
}

fn survey_instruction(inst: Inst, note: &mut Note) {
    match inst.opcode() {
        Opcode::LLVMSwitch => note(Feature::Switch, true),
        Opcode::LLVMUnreachable => note(Feature::Unreachable, true),
        Opcode::LLVMPHI => note(Feature::Phi, true),
        Opcode::LLVMGetElementPtr if inst.operand(0).is_argument() && inst.operand_count() > 1 => {
            note(Feature::MemoryAccess, true);
            note(
                Feature::AffineAccess,
                inst.operand(1).as_inst().is_some_and(|index| index.opcode() == Opcode::LLVMAdd),
            );
        }
        Opcode::LLVMLandingPad => {
            let pad = LandingPad::of(inst);
            note(Feature::Cleanup, pad.is_cleanup());
            pad.clauses().for_each(|clause| match clause {
                Clause::Catch(_) => note(Feature::TypedCatch, true),
                Clause::CatchAll => note(Feature::CatchAll, true),
                _ => note(Feature::Filter, true),
            });
        }
        Opcode::LLVMCatchPad => {
            note(Feature::Funclet, true);
            note(
                if inst.operand(0).is_global() { Feature::TypedCatch } else { Feature::CatchAll },
                true,
            );
        }
        Opcode::LLVMCleanupPad => {
            [Feature::Funclet, Feature::Cleanup].into_iter().for_each(|it| note(it, true))
        }
        _ => {}
    }
    if let Some(callee) = inst.callee().and_then(|callee| callee.as_func()) {
        note(
            Feature::MustTail,
            inst.opcode() == Opcode::LLVMCall && CallSite::of(inst).is_musttail(),
        );
        note(Feature::InternalCall, !callee.is_declaration());
        match &*callee.name() {
            NOTE => note(Feature::NounwindCall, true),
            MAY_THROW => note(Feature::ThrowingCall, true),
            "__cxa_throw" => note(Feature::Throw, true),
            "__cxa_rethrow" => note(Feature::Rethrow, true),
            "_CxxThrowException" => note(
                if inst.operand(0).is_constant() { Feature::Rethrow } else { Feature::Throw },
                true,
            ),
            _ => {}
        }
    }
}
