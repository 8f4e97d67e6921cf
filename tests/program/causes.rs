//! What tells one miscompile from another, and which fault of a run comes first.

use ir_harness::prelude::*;

use crate::common::{assert_contains, error_of};

/// Takes each such instruction for its first operand, if `is_matched` by its second.
fn drop_each(f: FunctionHandle, opcode: &str, is_matched: fn(Option<i64>) -> bool) -> Result {
    for inst in f.with_opcode(opcode) {
        if is_matched(inst.operands()[1].as_constant()) {
            f.world().replace_uses(inst, inst.operands()[0])?;
            f.world().erase(inst)?;
        }
    }
    Ok(())
}

fn leak_unused_freezes(f: FunctionHandle) {
    let unused = f.with_opcode("freeze").into_iter().filter(|it| it.users().is_empty());
    unused.for_each(|it| it.remove_from_basic_block());
}

/// A run on these files as they are, and on mutants of them.
fn report_on(bodies: &[&str], keeps_going: bool, pass: fn(FunctionHandle) -> Result) -> String {
    let folder = tempfile::tempdir().unwrap();
    for (number, body) in bodies.iter().enumerate() {
        let text = format!("define i8 @f(i8 %x, i8 %y) {{\n{body}\nret i8 %r\n}}");
        std::fs::write(folder.path().join(format!("{number}.ll")), text).unwrap();
    }
    let fuzz = Fuzz::new(corpus(folder.path())).cases(2 * bodies.len() as u64);
    let fuzz = if keeps_going { fuzz.keep_going() } else { fuzz };
    error_of(fuzz.run(|world, program| {
        program.build(world)?;
        world.check_pass(function_pass(pass)).map(drop)
    }))
}

#[test]
fn two_miscompiles_of_one_pass_are_two_causes() {
    let bodies = [
        "%r = xor i8 %x, 5",
        "%wide = zext i8 %x to i32\n%a = xor i32 %wide, 77\n%r = trunc i32 %a to i8",
        "%r = sub i8 %x, 3",
    ];
    let report = report_on(&bodies, true, |f| {
        drop_each(f, "xor", |it| it.is_some())?;
        drop_each(f, "sub", |it| it.is_some())
    });
    let (first, second) = report.split_once("=== cause 2 of 2").expect(&report);
    assert!(first.contains(" = xor ") && second.contains(" = sub "), "{report}");
}

/// The shift is rewritten, and wrongly, only once the reducer has made its amount 1.
#[test]
fn a_miscompile_does_not_slide_into_another() -> Result {
    let program: Program = "
        define i8 @f(i8 %x) {
          %a = shl i8 %x, 2
          %r = xor i8 %a, 5
          ret i8 %r
        }"
    .parse()?;
    let pass = |f: FunctionHandle| match f.with_opcode("shl").first() {
        Some(shift) if shift.operands()[1].as_constant() == Some(1) => {
            drop_each(f, "shl", |_| true)
        }
        Some(_) => drop_each(f, "xor", |_| true),
        None => Ok(()),
    };
    let reduced = program.reduce(|world| world.check_pass(function_pass(pass)).map(drop))?;
    assert_contains(reduced.message(), "\n-  %r = xor ");
    Ok(())
}

/// Without the multiplication, the pass gets the addition wrong in another way.
#[test]
fn a_miscompile_does_not_slide_into_another_of_its_operation() -> Result {
    let program: Program = "
        define i8 @f(i8 %x, i8 %y) {
          %a = mul i8 %x, %y
          %r = add i8 %a, 5
          ret i8 %r
        }"
    .parse()?;
    let pass = |f: FunctionHandle| match f.with_opcode("mul").is_empty() {
        true => drop_each(f, "add", |_| true),
        false => f
            .with_opcode("add")
            .into_iter()
            .try_for_each(|it| f.world().set_flag(it, Flag::Nuw, true)),
    };
    let reduced = program.reduce(|world| world.check_pass(function_pass(pass)).map(drop))?;
    assert_contains(reduced.message(), " = add nuw ");
    Ok(())
}

/// Its first run is right, and its second is wrong.
#[ir_test]
fn of_two_passes_with_one_name_only_the_guilty_one_is_shown(world: &IrWorld) -> Result {
    world.parse("define i8 @f(i8 %x) {\n%a = add i8 %x, 0\n%r = xor i8 %a, 5\nret i8 %r\n}")?;
    let pass = |f: FunctionHandle| match f.with_opcode("add").is_empty() {
        true => drop_each(f, "xor", |_| true),
        false => drop_each(f, "add", |_| true),
    };
    world.register_pass("step", function_pass(pass));
    let report = error_of(world.check_pass("step,step").map(drop));
    assert!(report.contains("-  %r = xor i8 %x, 5") && !report.contains(" = add "), "{report}");
    Ok(())
}

fn leaks_and_miscompiles(f: FunctionHandle) -> Result {
    leak_unused_freezes(f);
    drop_each(f, "xor", |it| it.is_some())
}

#[rstest]
#[case::in_one_case(&["%a = freeze i8 %x\n%r = xor i8 %x, 5"], false)]
#[case::in_a_later_case(&["%a = freeze i8 %x\n%r = add i8 %x, 0", "%r = xor i8 %x, 5"], false)]
#[case::keeping_going(&["%a = freeze i8 %x\n%r = add i8 %x, 0", "%r = xor i8 %x, 5"], true)]
fn a_miscompile_comes_before_a_broken_promise(#[case] bodies: &[&str], #[case] keeps_going: bool) {
    let report = report_on(bodies, keeps_going, leaks_and_miscompiles);
    let miscompile = report.find("changed what `@f` does").expect(&report);
    let leak = report.find("leaked an instruction");
    assert!(if bodies.len() > 1 { leak > Some(miscompile) } else { leak.is_none() }, "{report}");
}

/// The verifier's complaint names the function.
#[test]
fn one_fault_in_two_functions_is_one_cause() {
    let folder = tempfile::tempdir().unwrap();
    for name in ["first", "second"] {
        let text = format!("define void @{name}() {{ ret void }}");
        std::fs::write(folder.path().join(name).with_extension("ll"), text).unwrap();
    }
    let pass = |f: FunctionHandle| f.blocks()[0].terminator().unwrap().erase_from_basic_block();
    let fuzz = Fuzz::new(corpus(folder.path())).cases(3).keep_going();
    let report = error_of(fuzz.run(|world, program| {
        program.build(world)?;
        world.run(function_pass(pass)).map(drop)
    }));
    assert_contains(report, "=== cause 1 of 1, in 3 cases");
}

/// The first file's result is unused, so there the fault shows only in a source variable.
#[test]
fn a_wrong_variable_is_no_cause_beside_its_miscompile() -> Result {
    let [files, out] = [tempfile::tempdir()?, tempfile::tempdir()?];
    for (name, result) in [("0.ll", "0"), ("1.ll", "%r")] {
        let text = format!("define i8 @f(i8 %x) {{\n%r = xor i8 %x, 5\nret i8 {result}\n}}");
        std::fs::write(files.path().join(name), text)?;
    }
    let saved = out.path().join("cases.txt");
    let fuzz = Fuzz::new(corpus(files.path())).cases(3).keep_going().saved_in(&saved);
    let report = error_of(fuzz.run(|world, program| {
        program.build(world)?;
        world.check_pass(function_pass(|f| drop_each(f, "xor", |it| it.is_some()))).map(drop)
    }));
    assert!(report.contains("=== cause 1 of 1") && !report.contains("in 1 case "), "{report}");
    assert_contains(report, "changed what `@f` does");
    assert_eq!(ir_harness::ir_files_under(out.path())?.len(), 1);
    assert_eq!(std::fs::read_to_string(saved)?.matches("\nprogram ").count(), 1);
    Ok(())
}
