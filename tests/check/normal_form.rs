use ir_harness::prelude::*;

use crate::common::{assert_contains, panic_of};
use crate::parsed;

const EVERY_RULE: &str = include_str!("every_rule.ll");

#[test]
fn the_stored_format() {
    assert_ir_snapshot!(parsed(EVERY_RULE));
}

#[test]
fn taking_it_leaves_the_module_as_it_was() {
    let world = parsed(EVERY_RULE);
    let exact = world.to_string();
    assert_eq!(world.normal_form(), world.normal_form());
    assert_eq!(world.to_string(), exact);
}

#[test]
fn host_paths_and_producer_do_not_matter() {
    let elsewhere = EVERY_RULE
        .replace("x86_64-unknown-linux-gnu", "aarch64-apple-darwin")
        .replace("/home/someone", "/build")
        .replace("version 3", "version 4");
    assert_eq!(parsed(&elsewhere).normal_form(), parsed(EVERY_RULE).normal_form());
}

#[test]
fn a_function_brings_what_it_refers_to_and_no_more() -> Result {
    let world = parsed(
        "%Used = type { i8 }
         %Other = type { i16 }
         @0 = global %Other zeroinitializer
         @1 = global i8 7
         define void @other() cold { ret void, !note !0 }
         define void @f() nounwind {
           load %Used, ptr @1, !note !1
           ret void
         }
         !0 = !{i32 0}
         !1 = !{!2}
         !2 = !{i32 2}",
    );
    assert_ir_snapshot!(world.function("f")?, @"
    %Used = type { i8 }
    @#e73 = global i8 7

    define void @f() nounwind {
      %load#x82 = load %Used, ptr @#e73, align 1, !note !#h56
      ret void
    }

    !#h56 = !{!#s62}
    !#s62 = !{i32 2}
    ");
    Ok(())
}

#[test]
fn inkwells_own_types_have_it_too() -> Result {
    let world = parsed("define i32 @f(i32) { ret i32 %0 }");
    let expected = "define i32 @f(i32 %arg#0) {\n  ret i32 %arg#0\n}\n";
    assert_eq!(world.module().normal_form(), expected);
    assert_ir_snapshot!(world.module().get_function("f").unwrap(), @"
    define i32 @f(i32 %arg#0) {
      ret i32 %arg#0
    }
    ");
    Ok(())
}

#[test]
fn text_is_stored_as_it_is() -> Result {
    let world = parsed("define i32 @f(i32) { ret i32 %0 }");
    assert_ir_snapshot!(world.function("f")?.to_string(), @"
    define i32 @f(i32 %0) {
      ret i32 %0
    }
    ");
    Ok(())
}

#[test]
fn an_unfinished_sequence_has_one() -> Result {
    let world = IrWorld::new();
    let n = world.proxy(world.context().i64_type(), "").into_int_value();
    world.builder().build_int_mul(n, n, "")?;
    assert_ir_snapshot!(world.sequence(), @"
    define void @sequence() {
    entry:
      %call#g60 = call i64 @proxy.i64()
      %mul#n50 = mul i64 %call#g60, %call#g60
      ret void
    }
    ");
    Ok(())
}

#[test]
fn a_deleted_function_is_named() -> Result {
    let world = parsed("define internal void @gone() { ret void }");
    let gone = world.function("gone")?;
    world.run("globaldce")?;
    assert_contains(panic_of(|| gone.normal_form()), "`@gone` was deleted");
    Ok(())
}

#[rstest]
#[case::flag("add nsw i32 %4, 2", "add nuw i32 %4, 2")]
#[case::constant("add i32 %3, 1", "add i32 %3, 3")]
#[case::twin_values("%8 = add nsw i32 %6", "%8 = add nsw i32 %7")]
#[case::operand_order("xor i32 %7, %8", "xor i32 %8, %7")]
#[case::twin_globals("@d(ptr @0", "@d(ptr @1")]
#[case::contents_of_a_global(
    "@0 = private constant [3 x i8] c\"%1;",
    "@0 = private constant [3 x i8] c\"%2;"
)]
#[case::body_of_a_type("%0 = type { i32 }", "%0 = type { float }")]
#[case::function_attribute("\"a\"=\"b\"", "\"a\"=\"c\"")]
#[case::call_attribute("i32 1) #0, !dbg", "i32 1), !dbg")]
#[case::parameter_attribute("ptr nocapture %p", "ptr %p")]
#[case::metadata("!7 = !{i32 1}", "!7 = !{i32 2}")]
#[case::debug_line("line: 2", "line: 3")]
#[case::clause("cleanup catch", "catch")]
#[case::splat("ret <2 x i32> <i32 1, i32 1>", "ret <2 x i32> <i32 1, i32 2>")]
fn nothing_with_a_meaning_is_hidden(#[case] old: &str, #[case] new: &str) -> Result {
    let (first, second) = (parsed(EVERY_RULE), parsed(&EVERY_RULE.replace(old, new)));
    assert_ne!(first.function("f")?.normal_form(), second.function("f")?.normal_form());
    assert_ne!(first.normal_form(), second.normal_form());
    Ok(())
}

const UNIFORM_MASK: &str = "
    define <2 x i32> @f(<2 x i32> %a) {
      %1 = shufflevector <2 x i32> %a, <2 x i32> poison, <2 x i32> <i32 1, i32 1>
      %r = add <2 x i32> %1, <i32 1, i32 1>
      ret <2 x i32> %r
    }";

#[test]
fn a_shuffle_mask_is_spelt_out_on_every_llvm() {
    assert_eq!(
        parsed(UNIFORM_MASK).normal_form(),
        "define <2 x i32> @f(<2 x i32> %a) {
  %shufflevector#m48 = shufflevector <2 x i32> %a, <2 x i32> poison, <2 x i32> <i32 1, i32 1>
  %r = add <2 x i32> %shufflevector#m48, splat (i32 1)
  ret <2 x i32> %r
}
"
    );
}

/// As release 0.1.0 stored it on LLVM 19.
const STORED_WITH_SPLAT_MASK: &str = "---
source: old.rs
---
define <2 x i32> @f(<2 x i32> %a) {
  %shufflevector#p04 = shufflevector <2 x i32> %a, <2 x i32> poison, <2 x i32> splat (i32 1)
  %r = add <2 x i32> %shufflevector#p04, splat (i32 1)
  ret <2 x i32> %r
}
";

#[test]
fn a_stored_splat_mask_still_matches_the_same_ir_and_no_other() -> Result {
    let folder = tempfile::tempdir()?;
    std::fs::write(folder.path().join("old.snap"), STORED_WITH_SPLAT_MASK)?;
    let matches = |old: &str, new: &str| {
        let world = parsed(&UNIFORM_MASK.replace(old, new));
        let check = std::panic::AssertUnwindSafe(|| assert_ir_snapshot!("old", world));
        let mut settings = insta::Settings::new();
        settings.set_snapshot_path(folder.path());
        settings.set_prepend_module_to_snapshot(false);
        settings.bind(|| std::panic::catch_unwind(check).is_ok())
    };
    assert!(matches("", ""));
    assert!(!matches("poison, <2 x i32> <i32 1, i32 1>", "poison, <2 x i32> <i32 2, i32 2>"));
    assert!(!matches("add <2 x i32> %1", "add <2 x i32> %a"));
    Ok(())
}
