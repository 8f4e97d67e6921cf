use ir_harness::prelude::*;

use crate::{assert_valid, compiled};

const PARENT: &str = "
declare i32 @g(i32)

define i32 @f(i32 %x, i32 %y, ptr %p) {
entry:
  %sum = add nsw i32 %x, 40
  %old = load i32, ptr %p
  %small = icmp ult i32 %sum, %y
  br i1 %small, label %then, label %end
then:
  %called = call i32 @g(i32 %old)
  br label %end
end:
  %result = phi i32 [ %called, %then ], [ %sum, %entry ]
  ret i32 %result
}";

#[test]
fn every_part_of_a_function_is_mutated() -> Result {
    let parent: Program = PARENT.parse()?;
    let mutants: Vec<Program> = (0..6000).map(|seed| parent.mutant(seed)).collect();
    assert!(!mutants.contains(&parent));
    let changes = [
        ("a constant", "%sum = add nsw i32 %x, 1\n"),
        ("a flag", "%sum = add i32 %x, 40"),
        ("an opcode", " = sub nsw i32 %x, 40"),
        ("a predicate", "%small = icmp sgt i32 %sum, %y"),
        ("a width", "%sum = add nsw i8 %x, 40"),
        ("an operand", "%sum = add nsw i32 %y, 40"),
        ("the order", "align 4\n  %sum = add"),
        ("a use", "(i32 %sum)"),
        ("an attribute", "i32 noundef %x"),
        ("an edge", "br i1 %small, label %end, label %then"),
        ("a phi", "[ %called, %then ], [ %x, %entry ]"),
        ("a call", "%called = invoke"),
    ];
    for (what, text) in changes {
        assert!(
            mutants.iter().any(|mutant| mutant.text().contains(text)),
            "no mutant changes {what}"
        );
    }
    Ok(())
}

#[rstest]
#[case::generated(programs().sample(12))]
#[case::with_funclets(programs().with_funclets().size(8..=8).sample(3))]
#[case::cpp_with_debug_info(compiled("exceptions.cpp", &["-O1", "-g"]))]
#[case::cpp_for_msvc(compiled("funclets.cpp", &["--target=x86_64-pc-windows-msvc"]))]
fn mutants_of_mutants_verify(#[case] mut program: Program) {
    for seed in 0..25 {
        let mutant = program.mutant(seed);
        assert_valid(&mutant);
        assert_ne!(mutant, program);
        program = mutant;
    }
}

#[test]
fn another_width_leaves_metadata_as_it_is() -> Result {
    let text = "define i64 @f(i64 %x) {\n  ret i64 %x\n}\n!limits = !{!0}\n!0 = !{i64 1000}";
    let parent: Program = text.parse()?;
    let mutants: Vec<Program> = (0..200).map(|seed| parent.mutant(seed)).collect();
    assert!(mutants.iter().any(|mutant| !mutant.text().contains("@f(i64 %x)")));
    assert!(mutants.iter().all(|mutant| mutant.text().contains("!{i64 1000}")));
    Ok(())
}

#[test]
fn an_instruction_may_use_itself() -> Result {
    let text = "define i8 @f() {\n  ret i8 0\ndead:\n  %x = add i8 %x, 1\n  ret i8 %x\n}";
    let parent: Program = text.parse()?;
    (0..400).for_each(|seed| assert_valid(&parent.mutant(seed)));
    Ok(())
}

#[test]
fn a_module_with_no_code_is_its_own_mutant() -> Result {
    let program: Program = "declare void @f()".parse()?;
    assert_eq!(program.mutant(0), program);
    Ok(())
}
