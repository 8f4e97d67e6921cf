//! The shape of what loops, branches and variables become.

use ir_harness::prelude::*;

#[ir_test]
fn a_for_loop_is_guarded_and_rotated(world: &IrWorld) {
    let f = ir!(world, fn f(n: i32) -> i32 {
        let mut sum = 0;
        for i in 0..n step 2 { sum += i; }
        sum
    });
    assert_ir_snapshot!(f, @"
    define i32 @f(i32 %n) {
    entry:
      %i.guard = icmp slt i32 0, %n
      br i1 %i.guard, label %for.body, label %for.end

    for.body:
      %sum = phi i32 [ 0, %entry ], [ %sum.next, %for.body ]
      %i = phi i32 [ 0, %entry ], [ %i.next, %for.body ]
      %sum.next = add i32 %sum, %i
      %i.next = add nsw i32 %i, 2
      %i.again = icmp slt i32 %i.next, %n
      br i1 %i.again, label %for.body, label %for.end

    for.end:
      %sum#p59 = phi i32 [ 0, %entry ], [ %sum.next, %for.body ]
      ret i32 %sum#p59
    }
    ");
}

#[ir_test]
fn a_variable_gets_a_phi_only_where_values_meet(world: &IrWorld) {
    let f = ir!(
        world,
        fn f(c: i1, n: i32) -> i32 {
            let mut fixed = n;
            let mut chosen = 0;
            while c {
                for i in 0..n {
                    if c {
                        chosen = fixed;
                    }
                }
            }
            fixed + chosen
        }
    );
    let phis = f.function().with_opcode("phi");
    let names: Vec<String> =
        phis.iter().map(|phi| phi.name().trim_end_matches(char::is_numeric).to_owned()).collect();
    assert_eq!(names, ["chosen", "chosen", "i", "chosen", "chosen"]);
    assert_eq!(f.fixed, f.n);
}

#[ir_test]
fn dead_code_is_built_and_structure_adds_none(world: &IrWorld) {
    let f = ir!(
        world,
        fn f(c: i1) -> i32 {
            if c {
                return 1;
            } else {
                loop {}
            }
            let late = 2 + 3;
            late
        }
    );
    assert_ir_snapshot!(f, @"
    define i32 @f(i1 %c) {
    entry:
      br i1 %c, label %if.then, label %if.else

    if.then:
      ret i32 1

    if.else:
      br label %loop.header

    loop.header:
      br label %loop.header

    dead.code:
      %late = add i32 2, 3
      ret i32 %late
    }
    ");
}

#[ir_test]
fn a_body_that_always_leaves_keeps_its_counter(world: &IrWorld) {
    let f = ir!(
        world,
        fn f(n: i8) {
            for i in 0..n {
                break;
            }
        }
    );
    assert_eq!(f.i.to_string(), "%i = phi i8 [ 0, %entry ]");
}

#[ir_test]
fn the_right_side_of_an_assignment_comes_first(world: &IrWorld) -> Result {
    ir!(
        world,
        fn f(mut x: i32) -> i32 {
            x += if x > 0 {
                x = 10;
                1
            } else {
                2
            };
            x
        }
    );
    assert_eq!(world.jit().compile()?.call::<i32>("f", (6,))?, 11);
    Ok(())
}
