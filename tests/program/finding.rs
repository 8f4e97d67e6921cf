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
