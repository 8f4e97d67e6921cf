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

/// A copy of the table's fields for each function would take over ten gigabytes here.
#[ir_test]
fn many_functions_share_one_table(world: &IrWorld) -> Result {
    const COUNT: usize = 10_000;
    let table: Vec<String> = (0..COUNT).map(|number| format!("ptr @f{number}")).collect();
    let function = |number| {
        format!(
            "define void @f{number}() {{
               br label %loop
             loop:
               %i = phi i64 [0, %0], [%next, %loop]
               %p = getelementptr ptr, ptr @t, i64 %i
               %callee = load ptr, ptr %p
               call void %callee()
               %next = add i64 %i, 1
               %again = icmp ult i64 %next, 9
               br i1 %again, label %loop, label %done
             done:
               ret void
             }}\n"
        )
    };
    let functions: String = (0..COUNT).map(function).collect();
    world.parse(format!("{functions}@t = constant [{COUNT} x ptr] [{}]", table.join(", ")))?;
    world.run(function_pass(|f| {
        assert_eq!(f.count_basic_blocks(), 3);
        let trips = world.loops(f).all()[0].trip_count();
        assert_eq!(trips.and_then(|count| count.as_constant()), Some(9));
    }))?;
    Ok(())
}
