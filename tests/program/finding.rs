//! Programs find passes that are wrong only on some instructions, and only on some inputs.

use ir_harness::prelude::*;

use crate::common::{assert_contains, error_of};

fn drops_freezes(f: FunctionHandle) -> Result {
    f.with_opcode("freeze")
        .into_iter()
        .try_for_each(|it| f.world().replace_uses(it, it.operands()[0]))
}

fn drops_repeated_stores(f: FunctionHandle) -> Result {
    for block in f.blocks() {
        let mut stores = block.instructions();
        stores.retain(|it| it.opcode() == "store");
        if let Some(pair) = stores.windows(2).find(|it| it[0].operands()[1] == it[1].operands()[1])
        {
            f.world().erase(pair[0])?;
        }
    }
    Ok(())
}

#[rstest]
#[case::poison_is_forgotten(drops_freezes)]
#[case::a_load_between_is_forgotten(drops_repeated_stores)]
fn a_wrong_pass_is_found(#[case] pass: fn(FunctionHandle) -> Result) {
    let found = Fuzz::new(programs()).cases(10_000).run(|world, program| {
        program.build(world)?;
        world.check_pass(function_pass(pass)).map(drop)
    });
    assert_contains(error_of(found), "changed what `@");
}

#[ir_test(cases = 64)]
fn near_my_own_tests(
    world: &IrWorld,
    #[strategy = corpus("tests/exec")] program: Program,
) -> Result {
    program.build(world)?;
    world.check_pass("instsimplify")?;
    Ok(())
}

/// Takes two instructions for equal if their opcodes, types and operands are, whatever their flags
/// and predicates, and whatever is stored between them.
fn wrong_cse(f: FunctionHandle) -> Result {
    for block in f.blocks() {
        let mut known: Vec<InstructionHandle> = Vec::new();
        for inst in block.instructions().into_iter().filter(|it| !it.users().is_empty()) {
            let is_equal = |other: &&InstructionHandle| {
                (other.opcode(), other.get_type(), other.operands())
                    == (inst.opcode(), inst.get_type(), inst.operands())
            };
            match known.iter().find(is_equal) {
                _ if ["alloca", "call", "phi"].contains(&&*inst.opcode()) => {}
                Some(earlier) => f.world().replace_uses(inst, *earlier)?,
                None => known.push(inst),
            }
        }
    }
    Ok(())
}

/// Takes the bits that an `and` clears for dead ones.
fn wrong_bdce(f: FunctionHandle) -> Result {
    let mut masks = f.with_opcode("and");
    masks.retain(|it| it.operands()[1].as_constant().is_some());
    masks.into_iter().try_for_each(|it| f.world().replace_uses(it, it.operands()[0]))
}

/// Moves a store to the end of its block, past what reads it.
fn wrong_sink(f: FunctionHandle) -> Result {
    for store in f.with_opcode("store") {
        let end = store.parent().unwrap().terminator().unwrap();
        if end.opcode() != "ret" {
            store.remove_from_basic_block();
            f.world().builder().position_before(&end);
            f.world().builder().insert_instruction(&store, None);
        }
    }
    Ok(())
}

fn adds_nsw(f: FunctionHandle) -> Result {
    for inst in ["add", "sub", "mul"].into_iter().flat_map(|opcode| f.with_opcode(opcode)) {
        inst.set_no_signed_wrap_flag(true)?;
    }
    Ok(())
}

/// With the strategy and the number of cases that the manual gives each.
#[rstest]
#[case::on_any_program(wrong_cse, 32)]
#[case::a_longer_run(wrong_bdce, 100)]
fn the_manuals_properties_of_programs_can_fail(
    #[case] pass: fn(FunctionHandle) -> Result,
    #[case] cases: u64,
    #[values(0, 1)] seed: u64,
) {
    let found = Fuzz::new(programs()).cases(cases).seed(seed).run(|world, program| {
        program.build(world)?;
        world.check_pass(function_pass(pass)).map(drop)
    });
    assert_contains(error_of(found), "changed what `@");
}

#[rstest]
#[case::sinking_keeps_behaviour(wrong_sink, shapes().with_exceptions(), 32, "with x = ")]
#[case::small_shapes_overflow(adds_nsw, shapes().size(1..=8), 16, "poison")]
fn short_properties_of_shapes_can_fail(
    #[case] pass: fn(FunctionHandle) -> Result,
    #[case] shapes: ir_harness::shape::Shapes,
    #[case] cases: u64,
    #[case] message: &str,
    #[values(0, 1)] seed: u64,
) {
    let found = Fuzz::new(shapes).cases(cases).seed(seed).run(|world, shape| {
        let f = shape.build(world);
        let before = shape.execute(world, f)?;
        world.run(function_pass(pass))?;
        assert_eq!(shape.execute(world, f)?, before);
        Ok(())
    });
    assert_contains(error_of(found), message);
}
