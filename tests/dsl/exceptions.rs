//! The shape of what `try` becomes. `against_clang.rs` has what it does.

use ir_harness::prelude::*;

fn pads(function: FunctionHandle) -> Vec<String> {
    let clauses = |pad: &InstructionHandle| {
        pad.to_string().lines().skip(1).map(str::trim).collect::<Vec<_>>().join(", ")
    };
    function.with_opcode("landingpad").iter().map(clauses).collect()
}

#[ir_test]
fn calls_share_a_pad_that_lists_every_enclosing_handler(world: &IrWorld) {
    let f = ir!(world, fn g(); #[nounwind] fn safe(); fn f() {
        @g();
        try {
            try { @g(); @safe(); @g(); } catch (f64) {} catch (i32) {}
        } catch (i32) {} catch (ptr) {}
    });
    assert_eq!(pads(f.f), ["catch ptr @_ZTId, catch ptr @_ZTIi, catch ptr @_ZTIPv"]);
    assert_eq!(f.f.with_opcode("invoke").len(), 2);
}

#[ir_test]
fn a_pad_is_a_cleanup_only_where_one_exists(world: &IrWorld) {
    let m = ir!(world, fn g(); #[nounwind] fn safe();
        fn with_cleanup() { try { @g(); } catch (i8) {} cleanup { @safe(); } }
        fn in_handler() { try { @g(); } catch (i8) { @g(); } }
        fn under_catch_all() { try { try { @g(); } cleanup { @safe(); } } catch (...) {} }
        fn throwing_cleanup() { try { @g(); } cleanup { @g(); } }
    );
    assert_eq!(pads(m.with_cleanup), ["cleanup, catch ptr @_ZTIc"]);
    assert_eq!(pads(m.in_handler), ["catch ptr @_ZTIc", "cleanup"]);
    assert_eq!(pads(m.under_catch_all), ["catch ptr null"]);
    assert_eq!(pads(m.throwing_cleanup), ["cleanup", "catch ptr null"]);
    assert_eq!(m.throwing_cleanup.calls_to("_ZSt9terminatev").unwrap().len(), 1);
}

#[ir_test]
fn a_handler_is_built_even_if_nothing_throws(world: &IrWorld) {
    let f = ir!(world, fn f() { try {} catch (e: i32) { let seen = e + 1; } });
    assert_eq!(f.seen.to_string(), "%seen = add i32 %e, 1");
}

#[ir_test]
fn each_type_is_caught_by_its_own_handler(world: &IrWorld) -> Result {
    ir!(world, static G: i8 = 9; fn f(kind: i32) -> i32 {
        try {
            if kind == 0 { throw(true); }
            if kind == 1 { throw(2i8); }
            if kind == 2 { throw(3i16); }
            if kind == 3 { throw(4f32); }
            throw(@G);
        }
        catch (x: i1) { zext(x, i32) }
        catch (x: i8) { zext(x, i32) }
        catch (x: i16) { zext(x, i32) }
        catch (x: f32) { fptosi(x, i32) }
        catch (p: *i8) { zext(*p, i32) }
    });
    let jit = world.jit().compile()?;
    let caught: Vec<i32> = (0..5).map(|kind| jit.call("f", (kind,)).unwrap()).collect();
    assert_eq!(caught, [1, 2, 3, 4, 9]);
    Ok(())
}

#[ir_test]
fn the_personality_of_msvc_gives_funclets(world: &IrWorld) {
    let f = ir!(world, fn g(); #[personality(@__CxxFrameHandler3)] fn f() {
        try { @g(); } catch (i32) { @g(); } cleanup { @g(); }
    });
    assert_ir_snapshot!(f, @r#"
    define void @f() personality ptr @__CxxFrameHandler3 {
    entry:
      %alloca#h52 = alloca i32, align 4
      invoke void @g()
              to label %invoke.cont unwind label %catch.dispatch

    invoke.cont:
      br label %try.end

    catch.dispatch:
      %catchswitch#g22 = catchswitch within none [label %catch] unwind label %eh.cleanup

    catch:
      %catchpad#z89 = catchpad within %catchswitch#g22 [ptr @"??_R0H@8", i32 0, ptr %alloca#h52]
      %load#j33 = load i32, ptr %alloca#h52, align 4
      invoke void @g() [ "funclet"(token %catchpad#z89) ]
              to label %invoke.cont#1 unwind label %eh.cleanup

    invoke.cont#1:
      catchret from %catchpad#z89 to label %catch.end

    catch.end:
      br label %try.end

    try.end:
      call void @g()
      ret void

    eh.cleanup:
      %cleanuppad#m37 = cleanuppad within none []
      call void @g() [ "funclet"(token %cleanuppad#m37) ]
      cleanupret from %cleanuppad#m37 unwind to caller
    }
    "#);
}
