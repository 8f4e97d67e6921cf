use ir_harness::prelude::*;

#[ir_test]
fn rows_are_contiguous(world: &IrWorld) {
    let f = ir!(world, fn sum(a: ptr, rows: i64, cols: i64) {
        for j in 0..cols {
            for i in 0..rows {
                let p = gep(f64, a, j * rows + i);
                let x = load(f64, p);
            }
        }
    });
    let scev = world.scev(f);
    let p = scev.of(f.p).as_add_rec().unwrap();
    assert_eq!(p.step().as_constant(), Some(8));
    assert_eq!(p.in_loop().depth(), 2);
    assert_eq!(p.in_loop().trip_count(), Some(scev.of(f.rows)));
}

#[ir_test]
fn proxies_are_opaque(world: &IrWorld) -> Result {
    let s = ir!(world, {
        let n = proxy(i64);
        let m = n * 4 + 8;
        let x = uitofp(m, f64);
    });
    let scev = world.scev(s);
    let m = scev.of(s.m);
    assert_eq!(m, scev.of(s.n) * 4 + 8);
    assert_eq!(m.to_string(), "(8 + (4 * %n))");

    // The builder stands at the end of the sequence, and plain inkwell continues it.
    let twice = world.builder().build_int_add(*s.m, *s.m, "twice")?;
    assert_eq!(scev.of(twice), m * 2);
    Ok(())
}

#[ir_test]
#[rstest]
#[case::instsimplify("instsimplify")]
#[case::instcombine("instcombine")]
fn adding_zero_folds(world: &IrWorld, #[case] pipeline: &str) -> Result {
    world.parse("define i32 @f(i32 %x) {\n  %y = add i32 %x, 0\n  ret i32 %y\n}")?;
    world.run(pipeline)?;
    world.filecheck("CHECK-LABEL: @f\nCHECK-NEXT: ret i32 %x")?;
    assert_ir_snapshot!(world.function("f")?);
    Ok(())
}

#[ir_test]
fn a_pass_in_rust(world: &IrWorld) -> Result {
    world.parse("define void @f() {\n  ret void\n}")?;
    world.run(function_pass(|f| f.as_global_value().set_name("g")))?;
    assert!(world.function("f").is_err());
    Ok(())
}

#[ir_test]
fn every_exit_is_hooked_once(
    world: &IrWorld,
    #[strategy = shapes().with_exceptions()] shape: Shape,
) -> Result {
    let f = shape.build(world);
    let before = shape.execute(world, f)?;
    world.run(EhCleanup::new("enter", "leave"))?;
    world.check_balance(f, "enter", "leave")?;
    assert_eq!(shape.execute(world, f)?.without(["enter", "leave"]), before);
    Ok(())
}

#[test]
fn a_compiler_brings_its_own_module() -> Result {
    let world = IrWorld::new();
    let module = world.context().create_module("mine");
    module.add_function("f", world.context().void_type().fn_type(&[], false), None);
    world.adopt(module)?;
    assert!(world.module().get_function("f").is_some());
    world.verify()
}

#[ir_test]
fn structured_code(world: &IrWorld) {
    let f = ir!(world, #[flags(fast)] fn norms(#[noalias] a: *f64, out: *f64, n: i64) {
        for i in 0..n {
            let mut acc = 0.0f64;
            for k in i + 1..n {
                let x = a[i * n + k];
                acc += x * x;
            }
            out[i] = @llvm.sqrt(acc / uitofp(n, f64));
        }
    });
    assert_eq!(world.loops(f).containing(f.x).unwrap().depth(), 2);
}

#[ir_test]
fn an_exact_cfg(world: &IrWorld) {
    let limit = 100;
    let f = ir!(world, fn count() {
        'entry: { br('body); }
        'body: {
            let i = phi(i64, 'entry: 0, 'body: next);
            let next = add.nuw(i, 1);
            br(icmp.ult(next, #limit), 'body, 'exit);
        }
        'exit: { ret(); }
    });
    let scev = world.scev(f);
    let trips = scev.of(f.i).as_add_rec().unwrap().in_loop().trip_count();
    assert_eq!(trips.unwrap().as_constant(), Some(100));
}

#[ir_test]
fn llvm_22_misses_an_exit(world: &IrWorld) -> Result {
    ir!(world,
        fn bar();
        #[nounwind] fn note(_: i32);
        fn foo() {
            try {
                try { @bar(); } catch (f64) { @note(1); }
            } catch (i32) { @note(2); }
        }
    );
    world.run("function(tsan)")?;
    let f = world.function("foo")?;
    assert!(world.check_balance(f, "__tsan_func_entry", "__tsan_func_exit").is_err());
    Ok(())
}
