use ir_harness::prelude::*;

use crate::{assert_valid, compiled, instruction_count};

/// Checks each step on the way.
fn reduced_while_it_has(program: &Program, word: &str) -> Program {
    assert!(program.text().contains(word));
    program.reduce_while(|step| {
        assert_valid(step);
        step.text().contains(word)
    })
}

#[rstest]
#[case(programs(), " = udiv exact ", 2)]
#[case(programs(), " = load volatile ", 2)]
#[case(programs(), " = landingpad ", 4)]
#[case(programs(), " indirectbr ", 3)]
#[case(programs().with_funclets(), " = catchpad ", 6)]
#[case(programs().with_funclets(), " cleanupret ", 4)]
fn only_what_the_test_needs_is_left(
    #[case] strategy: ir_harness::program::Programs,
    #[case] word: &str,
    #[case] most_instructions: usize,
) {
    let samples = (0..).map(|seed| strategy.sample(seed));
    for program in samples.filter(|program| program.text().contains(word)).take(8) {
        let reduced = reduced_while_it_has(&program, word);
        assert!(
            instruction_count(&reduced) <= most_instructions,
            "{program}\nis left as\n{reduced}"
        );
    }
}

#[rstest]
#[case("exceptions.cpp", &["-O1", "-g"], " resume ")]
#[case("exceptions.cpp", &["-g"], "!DILocation(")]
#[case("funclets.cpp", &["--target=x86_64-pc-windows-msvc"], " catchret ")]
fn a_compiled_program_comes_down_to_one_function(
    #[case] source: &str,
    #[case] flags: &[&str],
    #[case] word: &str,
) {
    let reduced = reduced_while_it_has(&compiled(source, flags), word);
    assert!(instruction_count(&reduced) <= 6 && reduced.text().lines().count() < 30, "{reduced}");
}

#[test]
fn the_result_is_plain() -> Result {
    let program: Program = r#"
        target triple = "x86_64-unknown-linux-gnu"
        module asm "nop"
        $f = comdat any
        @table = internal constant [2 x ptr] [ptr @f, ptr @alias]
        @alias = alias i32 (i32, ptr), ptr @f
        declare void @use(i32 noundef) nounwind
        define linkonce_odr noundef i32 @f(i32 %x, ptr nonnull %p) nounwind comdat {
          %loaded = load i32, ptr %p, !noundef !0
          %sum = add nsw i32 %x, %loaded
          %shifted = shl nuw nsw i32 %sum, 5
          call void @use(i32 noundef %shifted)
          ret i32 %x
        }
        !named = !{!0}
        !0 = !{}"#
        .parse()?;
    let shifts =
        |program: &Program| program.text().contains("shl nuw") && program.text().contains(", 5");
    assert_ir_snapshot!(program.reduce_while(shifts), @r"
    define void @f() {
      %shifted = shl nuw i32 0, 5
      ret void
    }
    ");
    Ok(())
}

#[test]
fn a_test_that_accepts_nothing_leaves_the_program_as_it_was() {
    let program = programs().sample(7);
    assert_eq!(program.reduce_while(|_| false), program);
}

#[test]
fn tries_grow_with_the_logarithm_of_the_size() -> Result {
    let function = |number| {
        format!("define i32 @f{number}(i32 %x) {{\n  %y = add i32 %x, {number}\n  ret i32 %y\n}}\n")
    };
    let program: Program = (0..4000).map(function).collect::<String>().parse()?;
    let mut tries = 0;
    let reduced = program.reduce_while(|step| {
        tries += 1;
        step.text().contains("add i32 %x, 2718")
    });
    assert!(instruction_count(&reduced) == 2 && tries < 60, "{tries} tries leave\n{reduced}");
    Ok(())
}
