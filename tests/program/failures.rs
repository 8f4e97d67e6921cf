//! What becomes of a program on which a test fails.

use std::fs;
use std::path::Path;
use std::time::Duration;

use ir_harness::prelude::*;
use ir_harness::process::Settings;

use crate::common::{assert_contains, error_of};
use crate::instruction_count;

fn has(f: FunctionHandle, opcode: &str) -> bool {
    !f.with_opcode(opcode).is_empty()
}

fn on_each_function(world: &IrWorld, pass: impl Fn(FunctionHandle)) -> Result {
    world.run(function_pass(pass)).map(drop)
}

/// It has an `sdiv` and, earlier, a `urem`.
fn large_program() -> Program {
    let has_both =
        |text: &str| text.find(" = urem ").zip(text.find(" = sdiv ")).is_some_and(|(a, b)| a < b);
    (0..).map(|seed| programs().size(20..=20).sample(seed)).find(|it| has_both(it.text())).unwrap()
}

fn files_in(folder: &Path) -> Vec<String> {
    let files = fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path());
    files
        .filter(|file| file.extension().unwrap() == "ll")
        .map(|file| fs::read_to_string(file).unwrap())
        .collect()
}

#[rstest]
#[case::panic(|| panic!("no division"), "no division")]
#[case::abort(|| std::process::abort(), "crashed with SIGABRT")]
#[case::exit(|| std::process::exit(0), "ended the process")]
#[case::hang(|| loop { std::hint::spin_loop() }, "did not end")]
#[case::invalid_ir(|| {}, "invalid IR")]
fn any_failure_is_reduced(#[case] fail: fn(), #[case] message: &str) -> Result {
    let mut settings = Settings::default();
    settings.pass_time_limit = Some(Duration::from_millis(200));
    let pass = |f: FunctionHandle| {
        if has(f, "sdiv") {
            fail();
            f.blocks()[0].terminator().unwrap().erase_from_basic_block();
        }
    };
    let test = |world: &IrWorld| on_each_function(world, pass);
    let reduced = large_program().reduce_with(&settings, test)?;
    assert_contains(reduced.message(), message);
    assert_contains(reduced.program().text(), " = sdiv ");
    assert_eq!(instruction_count(reduced.program()), 2);
    Ok(())
}

fn write_to_nowhere() {
    // SAFETY: none; it is to crash.
    unsafe { std::ptr::without_provenance_mut::<u8>(8).write_volatile(1) }
}

fn read_from_nowhere() {
    // SAFETY: none; it is to crash.
    unsafe { std::ptr::without_provenance::<u8>(8).read_volatile() };
}

#[rstest]
#[case::another_panic(|| panic!("one"), || panic!("another"))]
#[case::another_kind(|| panic!("one"), read_from_nowhere)]
#[case::a_crash_elsewhere(write_to_nowhere, read_from_nowhere)]
fn it_never_slides_into_another_failure(#[case] first: fn(), #[case] other: fn()) -> Result {
    let pass = |f: FunctionHandle| match has(f, "sdiv") && has(f, "urem") {
        true => first(),
        false => other(),
    };
    let program: Program = "define i8 @f(i8 %x) {\n  %a = urem i8 %x, 3\n  %b = add i8 %a, 1\n  %c = sdiv i8 %b, 5\n  ret i8 %c\n}".parse()?;
    let reduced = program.reduce(|world| on_each_function(world, pass))?;
    assert!(reduced.program().text().contains("sdiv") && instruction_count(reduced.program()) == 3);
    Ok(())
}

#[test]
fn a_test_that_passes_leaves_nothing_to_reduce() {
    assert_contains(error_of(large_program().reduce(|_| {})), "there is no failure to reduce");
}

#[rstest]
#[case("default<O2>")]
#[case("cgscc(devirt<4>(function<no-rerun>(instcombine<no-verify-fixpoint>)))")]
#[case("globalopt,function(dce,sroa,loop(indvars),instcombine<no-verify-fixpoint>,adce),inline")]
fn a_pipeline_is_cut_to_the_passes_that_matter(#[case] pipeline: &str) -> Result {
    let test = |world: &IrWorld, pipeline: &str| {
        world.run(pipeline)?;
        assert!(!world.to_string().contains("shl"));
        Ok(())
    };
    let program: Program = "define i8 @f(i8 %x) {\n  %y = mul i8 %x, 4\n  ret i8 %y\n}".parse()?;
    let cut = program.reduce(|world| test(world, pipeline))?.cut_pipeline(pipeline, test);
    assert!(cut.starts_with("instcombine<") && !cut.contains(','), "{cut}");
    Ok(())
}

#[test]
fn a_regression_test_has_a_run_line_and_the_message() -> Result {
    let program: Program = "define void @f() {\n  fence seq_cst\n  ret void\n}".parse()?;
    let reduced = program.reduce(|world| match world.to_string().contains("fence") {
        true => Err(Error::new("it is wrong\nRUN: with 3\n\nmore")),
        false => Ok(()),
    })?;
    assert_ir_snapshot!(reduced.regression_test(&["-load-pass-plugin=my 100%.so".into(), "-passes=a<b>".into()]), @r"
    ; RUN: ir-harness check %s
    ; RUN: opt '-load-pass-plugin=%S/my 100%%.so' '-passes=a<b>' -S %s -o %t
    ;
    ; `ir-harness` must be on the PATH. It checks the pipeline of the `opt` line.
    ;
    ; it is wrong
    ; RUN : with 3

    define void @f() {
      fence seq_cst
      ret void
    }
    ");
    Ok(())
}

fn refuses_divisions(world: &IrWorld, program: Program) -> Result {
    program.build(world)?;
    on_each_function(world, |f| {
        assert!(!has(f, "sdiv"), "a signed division");
        assert!(!has(f, "urem"), "a remainder");
    })
}

#[test]
fn a_failing_program_is_saved_as_ir_and_runs_first() -> Result {
    let folder = tempfile::tempdir()?;
    let run = |seed| {
        error_of(
            Fuzz::new(programs())
                .seed(seed)
                .saved_in(folder.path().join("cases.txt"))
                .run(refuses_divisions),
        )
    };
    assert_contains(run(0), "it is saved in");
    let [file] = &files_in(folder.path())[..] else { panic!("one file was to be saved") };
    assert_eq!(instruction_count(&file.parse()?), 2);
    assert_contains(run(1), "a saved case fails");
    Ok(())
}

/// This is a stored format.
#[rstest]
#[case::a_program("program program the case.ll", "a remainder")]
#[case::a_shape_from_before("shape shape v1 { note 7 }", "@shape.note(i32 1)")]
#[case::a_lost_file("program program lost.ll", "cases.txt:3: cannot read")]
fn a_saved_case_opens(#[case] line: &str, #[case] message: &str) -> Result {
    let folder = tempfile::tempdir()?;
    fs::write(folder.path().join("cases.txt"), format!("format 1\nseed 5\n{line}\n"))?;
    fs::write(
        folder.path().join("the case.ll"),
        "; A comment\ndefine i8 @f(i8 %x) {\n  %y = urem i8 %x, 3\n  ret i8 %y\n}",
    )?;
    let fuzz = Fuzz::new(programs()).cases(1).saved_in(folder.path().join("cases.txt"));
    let test = |world: &IrWorld, program| {
        refuses_divisions(world, program).and(Err::<(), _>(Error::new("no")))
    };
    assert_contains(error_of(fuzz.run(test)), message);
    Ok(())
}

#[test]
fn keeping_going_leaves_one_file_for_each_cause() -> Result {
    let folder = tempfile::tempdir()?;
    let fuzz =
        Fuzz::new(programs()).cases(100).keep_going().saved_in(folder.path().join("cases.txt"));
    let report = error_of(fuzz.run(refuses_divisions));
    for part in ["=== cause 2 of 2, in ", "a signed division", "a remainder", "\n100 cases: "] {
        assert_contains(&report, part);
    }
    let files = files_in(folder.path());
    let count = |word| files.iter().filter(|file| file.contains(word)).count();
    assert_eq!((files.len(), count(" = sdiv "), count(" = urem ")), (2, 1, 1));
    Ok(())
}

#[ir_test(cases = 1)]
fn instcombine_may_leave_work_for_a_second_sweep(
    world: &IrWorld,
    #[strategy = proptest::sample::select(&[2u8, 3])] bound: u8,
) -> Result {
    for pipeline in ["instcombine", "function(instcombine<max-iterations=1>),instcombine,dce"] {
        let name = pipeline.len();
        world.parse(format!(
            "define void @f{name}(i1 %c, i64 %n) {{
               %wide = zext i1 %c to i64  %any = icmp ult i64 0, %wide  br i1 %any, label %loop, label %end
             loop: %more = icmp ult i64 %n, %wide  br i1 %more, label %loop, label %end
             end: %unused = add i64 %n, {bound}  ret void }}"
        ))?;
        assert!(world.check_pass(pipeline)?.report.is_changed);
    }
    Ok(())
}

/// The two are far apart, and the message names neither.
#[rstest]
#[case("exceptions.cpp", &["-g"])]
#[case("funclets.cpp", &["--target=x86_64-pc-windows-msvc"])]
fn a_failure_may_need_several_functions(#[case] source: &str, #[case] flags: &[&str]) -> Result {
    let ends = r#"
        $"a (b" = comdat any
        @other_name = alias void (), ptr @last
        @label = global ptr blockaddress(@last, %end)
        define linkonce_odr void @"a (b"(ptr byval({ i8 }) %p) comdat {
          fence acquire
          call void @other_name()
          store ptr @label, ptr %p
          ret void
        }
        define void @caller() {
          call void @"a (b"(ptr byval({ i8 }) null)
          fence release
          ret void
        }
        define internal void @last() {
          br label %end
        end:
          ret void
        }"#;
    let program: Program = format!("{}{ends}", crate::compiled(source, flags)).parse()?;
    let reduced = program.reduce(|world| {
        let text = world.to_string();
        assert!(!text.contains("fence acquire") || !text.contains("fence release"));
    })?;
    assert_eq!(instruction_count(reduced.program()), 4, "{}", reduced.program());
    Ok(())
}

/// Without the variable, no set of the functions would do, and each would be tried.
#[test]
fn a_failure_may_need_a_global_that_no_function_uses() -> Result {
    let functions = (0..1000).map(|number| format!("define void @f{number}() {{ ret void }}\n"));
    let program: Program =
        format!("@lone = global i8 1\n{}", String::from_iter(functions)).parse()?;
    let reduced = program.reduce(|world| assert!(!world.to_string().contains("@lone")))?;
    assert_eq!(reduced.program().text().trim(), "@lone = external global i8");
    Ok(())
}
