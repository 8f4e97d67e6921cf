use ir_harness::prelude::*;

use crate::common::{assert_contains, error_of};

/// Anything quadratic would take hours here. `just bench growth` has the times.
#[ir_test]
fn a_hundred_thousand_instructions_in_one_bulk_query(world: &IrWorld) -> Result {
    let int = world.context().i64_type();
    let n = world.proxy(int, "n").into_int_value();
    let add = |step| world.builder().build_int_add(n, int.const_int(step, false), "");
    let sums = (0..100_000).map(add).collect::<Result<Vec<_>, _>>()?;
    let scev = world.scev(world.sequence());
    world.bulk_query(world.sequence(), || {
        for (sum, step) in sums.iter().zip(0..) {
            assert_eq!((scev.of(*sum) - scev.of(n)).as_constant(), Some(step));
        }
    });
    Ok(())
}

#[ir_test]
fn an_expression_too_deep_to_print_is_an_error(world: &IrWorld) -> Result {
    let n = world.proxy(world.context().i64_type(), "n").into_int_value();
    let divide = |dividend, _| world.builder().build_int_unsigned_div(dividend, n, "");
    let quotients = [10_000, 50_000].map(|depth| (0..depth).try_fold(n, divide).unwrap());
    let scev = world.scev(world.sequence());
    assert_eq!(scev.of(quotients[0]).try_to_string()?.matches("/u").count(), 10_000);
    assert_contains(error_of(scev.of(quotients[1]).try_to_string()), "too large to print");
    assert_contains(error_of(scev.report()), "too large to print");
    assert_eq!(scev.of(quotients[1]).kind(), ExprKind::UDiv);
    Ok(())
}
