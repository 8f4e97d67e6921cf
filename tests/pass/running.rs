use ir_harness::pass::{RemarkKind, Severity};
use ir_harness::prelude::*;

use crate::common::{assert_contains, error_of, panic_of};

pub const ADDS_ZERO: &str = "define i32 @f(i32 %x) {\n  %y = add i32 %x, 0\n  ret i32 %y\n}";

fn drop_terminator(f: FunctionHandle) -> Result {
    f.world().erase(f.blocks()[0].terminator().unwrap())
}

struct CountBlocks(usize);

impl Pass for CountBlocks {
    type Output = usize;

    fn name(&self) -> String {
        "count-blocks".to_owned()
    }

    fn apply(&mut self, world: &IrWorld) -> Result<usize> {
        self.0 += world.functions().iter().map(|f| f.blocks().len()).sum::<usize>();
        Ok(self.0)
    }
}

#[ir_test]
fn a_pass_type_has_an_output_and_can_be_lent(world: &IrWorld) -> Result {
    world.parse(ADDS_ZERO)?;
    let mut pass = CountBlocks(0);
    world.run(&mut pass)?;
    assert_eq!(world.run(pass)?.output, 2);
    Ok(())
}

#[ir_test]
fn a_module_pass_sees_the_module(world: &IrWorld) -> Result {
    world.parse(ADDS_ZERO)?;
    world.run(module_pass(|module| {
        module.get_function("f").unwrap().as_global_value().set_name("g")
    }))?;
    world.function("g").map(drop)
}

#[ir_test]
fn changes_can_be_expected_or_forbidden(world: &IrWorld) -> Result {
    world.parse(ADDS_ZERO)?;
    world.expect_no_change("simplifycfg")?;
    assert_contains(
        error_of(world.expect_no_change("instsimplify")),
        "-  %y = add i32 %x, 0\n-  ret i32 %y\n+  ret i32 %x",
    );
    assert_eq!(
        error_of(world.expect_change("instsimplify")),
        "`instsimplify` was expected to change the IR, and did not"
    );
    world.expect_change(function_pass(|f| f.as_global_value().set_name("g"))).map(drop)
}

#[ir_test]
#[rstest]
#[case::misspelt("instcombin", "unknown pass name 'instcombin'")]
#[case::empty("", "invalid pipeline ``")]
#[case::unbalanced("function(dce", "invalid pipeline")]
fn a_bad_pipeline_is_an_error(world: &IrWorld, #[case] pipeline: &str, #[case] message: &str) {
    assert_contains(error_of(world.run(pipeline)), message);
}

#[ir_test]
fn the_alias_analyses_can_be_chosen(world: &IrWorld) -> Result {
    world.parse(
        "define i8 @f(ptr noalias %p, ptr noalias %q) {
           store i8 1, ptr %p
           store i8 2, ptr %q
           %x = load i8, ptr %p
           ret i8 %x
         }",
    )?;
    world.expect_no_change(Pipeline::new("gvn").alias_analyses("tbaa"))?;
    world.expect_change(Pipeline::new("gvn").alias_analyses("basic-aa")).map(drop)
}

#[ir_test(verify = false)]
fn invalid_ir_is_blamed_on_the_step_that_made_it(world: &IrWorld) -> Result {
    world.parse(ADDS_ZERO)?;
    world.register_pass("breaker", function_pass(drop_terminator));
    let message = error_of(world.run("instsimplify,breaker,simplifycfg"));
    assert_contains(
        &message,
        "`breaker`, in the pipeline `instsimplify,breaker,simplifycfg`, made invalid IR: `@f` does not verify",
    );
    let path = message.lines().find_map(|line| line.strip_prefix("its input is in "));
    let input = std::fs::read_to_string(path.unwrap())?;
    assert_contains(input, "%y = add i32 %x, 0");
    assert_contains(error_of(world.run("dce")), "before `dce` ran, `@f` does not verify");
    Ok(())
}

#[ir_test(verify = false)]
fn a_lone_rust_pass_is_blamed_too(world: &IrWorld) -> Result {
    world.parse(ADDS_ZERO)?;
    assert_contains(
        error_of(world.run(function_pass(drop_terminator))),
        "`function_pass` made invalid IR",
    );
    Ok(())
}

#[ir_test]
#[rstest]
fn rust_passes_stand_anywhere_in_a_pipeline(
    world: &IrWorld,
    #[values(
        "instsimplify,rename",
        "function(instsimplify,rename)",
        "rename,loop(no-op-loop),instsimplify,rename",
        "instsimplify,count,rename",
        "count,function(instsimplify),rename"
    )]
    pipeline: &str,
) -> Result {
    world.parse(ADDS_ZERO)?;
    world.register_pass("count", CountBlocks(0));
    world.register_pass(
        "rename",
        function_pass(|f| f.as_global_value().set_name(&format!("f{}", f.instructions().len()))),
    );
    world.run(pipeline)?;
    world.function("f1").map(drop)
}

#[ir_test]
fn a_registered_pass_may_fail_or_panic(world: &IrWorld) -> Result {
    world.parse(ADDS_ZERO)?;
    world.register_pass("fails", function_pass(|f| f.value("z").map(drop)));
    world.register_pass(
        "panics",
        function_pass(|f| assert!(f.blocks().is_empty(), "from the pass")),
    );
    assert_contains(
        error_of(world.run("fails,instsimplify")),
        "`fails` failed: `@f` has no value `%z`",
    );
    assert_eq!(panic_of(|| world.run("panics,instsimplify")), "from the pass");
    world.function("f")?.value("y").map(drop)
}

#[ir_test]
fn remarks_can_be_read(world: &IrWorld) -> Result {
    world.parse(
        "define void @g() {\n  ret void\n}\ndefine void @f() {\n  call void @g()\n  ret void\n}",
    )?;
    let remarks = world.run("cgscc(inline)")?.remarks;
    let [remark] = &remarks[..] else { panic!("{remarks:?}") };
    assert_eq!(
        (remark.kind, &*remark.pass, &*remark.function),
        (RemarkKind::Passed, "inline", "f")
    );
    assert_contains(&remark.message, "'g' inlined into 'f'");
    assert!(world.run("cgscc(inline)")?.remarks.is_empty());
    Ok(())
}

#[ir_test]
fn warnings_can_be_read(world: &IrWorld) -> Result {
    world.parse(
        r#"define void @f(i1 %c) {
             br label %loop
           loop:
             br i1 %c, label %loop, label %done, !llvm.loop !0
           done:
             ret void
           }
           !0 = distinct !{!0, !{!"llvm.loop.unroll.enable"}}"#,
    )?;
    let diagnostics = world.run("transform-warning")?.diagnostics;
    assert_eq!(diagnostics[0].severity, Severity::Warning);
    assert_contains(&diagnostics[0].message, "loop not unrolled");
    Ok(())
}

#[ir_test(isolated)]
fn an_isolated_test_reads_what_a_pass_prints(world: &IrWorld) -> Result {
    world.parse(ADDS_ZERO)?;
    assert_contains(
        world.run("print<scalar-evolution>")?.printed()?,
        "Classifying expressions for: @f",
    );
    assert_eq!(world.run("dce")?.printed()?, "");
    Ok(())
}

#[test]
fn a_test_outside_a_worker_is_told_how_to_get_what_was_printed() -> Result {
    assert_contains(error_of(IrWorld::new().run("dce")?.printed()), "mark the test `#[ir_test]`");
    Ok(())
}

#[ir_test]
fn a_registered_pass_hides_llvms_of_the_same_name(world: &IrWorld) -> Result {
    world.parse(ADDS_ZERO)?;
    world.register_pass("instsimplify", function_pass(|f| f.as_global_value().set_name("ours")));
    world.run("function(instsimplify)")?;
    world.function("ours")?.value("y").map(drop)
}

#[ir_test]
fn a_failed_run_leaves_no_remark_to_the_next(world: &IrWorld) -> Result {
    ir!(world, fn g() {} fn f() { @g(); });
    world.register_pass("fails", module_pass(|_| -> Result { Err(Error::new("no")) }));
    assert!(world.run("cgscc(inline),fails").is_err());
    assert_eq!(world.run("no-op-module")?.remarks, []);
    Ok(())
}

#[ir_test]
fn a_function_pass_that_erases_its_function_is_blamed(world: &IrWorld) -> Result {
    world.parse(ADDS_ZERO)?;
    world.register_pass("kill", function_pass(|f| f.world().erase(f)));
    assert_contains(
        error_of(world.run("function(kill,instcombine)")),
        "`kill`, in the pipeline `function(kill,instcombine)`, erased the function that it ran on",
    );
    Ok(())
}

#[ir_test]
fn a_long_unwanted_change_is_cut(world: &IrWorld) -> Result {
    world
        .parse((0..2000).map(|n| ADDS_ZERO.replace("@f", &format!("@f{n}"))).collect::<String>())?;
    let message = error_of(world.expect_no_change("instsimplify"));
    assert!(message.ends_with(" more lines") && message.lines().count() < 110, "{message}");
    Ok(())
}
