//! Labelled blocks.

use ir_harness::prelude::*;

#[ir_test]
fn a_phi_has_an_input_for_each_edge(world: &IrWorld) {
    let f = ir!(world, fn f(x: i8) -> i8 {
        switch(x, 'other, 1: 'join, 2: 'join);
        'other: { let y = x + 1; br('join); }
        'dead: { let y = x + 2; br('join); }
        'join: {
            let once = phi(i8, 'entry: 0, 'other: y, 'dead: y);
            let repeated = phi(i8, 'entry: x, 'entry: x, 'other: 1, 'dead: poison);
            ret(once + repeated);
        }
    });
    assert_eq!(
        f.once.to_string(),
        "%once = phi i8 [ 0, %entry ], [ 0, %entry ], [ %y, %other ], [ %y1, %dead ]"
    );
    assert_eq!(f.repeated.operands().len(), 4);
    assert_eq!(f.function().blocks(), [f.entry, f.other, f.dead, f.join]);
}

#[ir_test]
fn structured_code_may_split_a_labelled_block(world: &IrWorld) {
    let f = ir!(world, fn f(n: i32) -> i32 {
        'entry: {
            for i in 0..n { if i == 7 { br('exit); } }
            br('exit);
        }
        'exit: { let x = phi(i32, 'entry: n); ret(x); }
    });
    assert_eq!(f.x.to_string(), "%x = phi i32 [ %n, %if.then ], [ %n, %for.end ]");
}

#[ir_test]
fn a_variable_crosses_an_irreducible_loop(world: &IrWorld) -> Result {
    ir!(world, fn f(n: i32) -> i32 {
        'entry: { let mut x = n; br(n > 0, 'left, 'right); }
        'left: { x *= 2; br(x < 100, 'right, 'exit); }
        'right: { x += 7; br('left); }
        'exit: { ret(x); }
    });
    let jit = world.jit().compile()?;
    assert_eq!(jit.call::<i32>("f", (1,))?, 114);
    assert_eq!(jit.call::<i32>("f", (0,))?, 210);
    Ok(())
}

#[ir_test]
fn pads_by_hand(world: &IrWorld) {
    let f = ir!(world,
        fn g(_: i8) -> i8;
        fn f(p: ptr) -> i8 {
            'entry: { let x = invoke(@g(1), 'ok, 'pad); }
            'ok: { invoke(void, p(x), 'done, 'strict); }
            'done: { ret(x); }
            'pad: { let e = landingpad({ptr, i32}, cleanup, catch(@_ZTIi), catch(null)); resume(e); }
            'strict: { landingpad({ptr, i32}, filter(@_ZTIi), filter()); unreachable(); }
        }
    );
    assert_ir_snapshot!(f, @"
    define i8 @f(ptr %p) personality ptr @__gxx_personality_v0 {
    entry:
      %x = invoke i8 @g(i8 1)
              to label %ok unwind label %pad

    ok:
      invoke void %p(i8 %x)
              to label %done unwind label %strict

    done:
      ret i8 %x

    pad:
      %e = landingpad { ptr, i32 }
              cleanup
              catch ptr @_ZTIi
              catch ptr null
      resume { ptr, i32 } %e

    strict:
      %landingpad#t59 = landingpad { ptr, i32 }
              filter [1 x ptr] [ptr @_ZTIi]
              filter [0 x ptr] zeroinitializer
      unreachable
    }
    ");
}

#[ir_test]
fn a_computed_goto(world: &IrWorld) -> Result {
    ir!(world, fn f(n: i32) -> i32 {
        'entry: { indirectbr(select(n > 0, blockaddress('a), blockaddress('b)), 'a, 'b); }
        'a: { ret(1) }
        'b: { ret(2) }
    });
    let jit = world.jit().compile()?;
    assert_eq!([jit.call::<i32>("f", (5,))?, jit.call("f", (0,))?], [1, 2]);
    Ok(())
}
