use ir_harness::prelude::*;

use crate::common::{assert_contains, error_of};
use crate::function_f;
use crate::long_functions::{loops_in_a_row, loops_with_work};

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

/// Asks of loops, aliases, order and types before each edit.
fn hoist_products_and_reuse_loads(f: FunctionHandle) -> Result {
    let world = f.world();
    for product in f.with_opcode("mul") {
        let each = world.loops(f).containing(product).unwrap();
        let end = each.preheader().unwrap().terminator().unwrap();
        world.move_before(product, end)?;
        let copy = ir!(world, before(end), { freeze(#product) });
        assert!(world.dominators(f).dominates(product, copy));
    }
    for loads in f.with_opcode("load").chunks(3) {
        assert!(!loads[2].get_volatile()? && loads[0].get_type() == loads[2].get_type());
        assert_eq!(world.aliases(f).of_accesses(loads[0], loads[2]), Alias::Must);
        world.replace_uses(loads[2], loads[0])?;
        world.erase(loads[2])?;
    }
    Ok(())
}

/// With a walk over the function for each query or edit, these would take many minutes.
#[rstest]
#[case::many_loops(1000, 2)]
#[case::one_block(1, 2000)]
fn a_pass_asks_and_edits_by_turns(
    #[case] loops: usize,
    #[case] units: usize,
    #[values(false, true)] is_in_a_pipeline: bool,
) -> Result {
    let world = IrWorld::new();
    let f = function_f(&world, &loops_with_work(loops, units));
    // What was handed out before is out of this pass's reach.
    world.module();
    let pass = function_pass(hoist_products_and_reuse_loads);
    if is_in_a_pipeline {
        world.register_pass("ours", pass);
        world.run("function(ours)")?;
    } else {
        world.run(pass)?;
    }
    assert_eq!(f.with_opcode("load").len(), 4000);
    Ok(())
}

/// LLVM looks at each earlier loop for each loop, so starting afresh each time would be cubic.
#[ir_test]
fn scalar_evolution_outlives_an_edit_that_no_branch_can_see(world: &IrWorld) -> Result {
    let f = function_f(world, &loops_in_a_row(150));
    let step = |value| world.scev(f).of(value).as_add_rec().and_then(|it| it.step().as_constant());
    for product in f.with_opcode("mul") {
        assert_eq!(step(product), Some(12));
        world.set_operand(product, 1, world.context().i32_type().const_int(13, false))?;
        assert_eq!(step(product), Some(13));
    }
    Ok(())
}
