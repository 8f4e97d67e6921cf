use std::fs;

use ir_harness::prelude::*;
use tempfile::TempDir;

use crate::assert_valid;
use crate::common::{assert_contains, error_of};

const TWO_FUNCTIONS: &str = "
@counter = global i32 0
define internal i32 @helper(i32 %x) {
  %y = udiv i32 %x, 77
  ret i32 %y
}
define i32 @first(i32 %x) {
  %y = call i32 @helper(i32 %x)
  ret i32 %y
}
define void @second() {
  store i32 1, ptr @counter
  ret void
}";

fn folder_of(files: &[(&str, &str)]) -> TempDir {
    let folder = tempfile::tempdir().unwrap();
    for (name, text) in files {
        let path = folder.path().join(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, text).unwrap();
    }
    folder
}

fn samples(folder: &TempDir, count: u64) -> Vec<Program> {
    let corpus = corpus(folder.path());
    (0..count).map(|seed| corpus.sample(seed).unwrap()).collect()
}

#[test]
fn it_yields_the_files_and_mutants_of_each_function() -> Result {
    let whole: Program = TWO_FUNCTIONS.parse()?;
    let (files, mutants): (Vec<_>, Vec<_>) = samples(&folder_of(&[("a.ll", TWO_FUNCTIONS)]), 200)
        .into_iter()
        .partition(|it| *it == whole);
    assert!(!files.is_empty() && mutants.len() > 150);
    mutants.iter().for_each(assert_valid);
    let has = |mutant: &Program, name: &str| mutant.text().contains(&format!(" @{name}("));
    assert!(mutants.iter().all(|mutant| has(mutant, "first") != has(mutant, "second")));
    assert!(mutants.iter().all(|mutant| !has(mutant, "first") || has(mutant, "helper")));
    Ok(())
}

#[test]
fn a_mutant_may_have_a_piece_of_another_file() {
    let other = "define i32 @other(i32 %x) {\n  %y = xor i32 %x, 123456\n  ret i32 %y\n}";
    let samples = samples(&folder_of(&[("a.ll", TWO_FUNCTIONS), ("deeper/b.ll", other)]), 300);
    assert!(
        samples.iter().any(|it| it.text().contains("@first(") && it.text().contains(", 123456"))
    );
}

#[test]
fn how_a_file_was_saved_makes_no_difference() {
    let saved = format!("\u{feff}{}", TWO_FUNCTIONS.replace('\n', "\r\n"));
    assert_eq!(
        samples(&folder_of(&[("mes tests/é 1.ll", &saved)]), 30),
        samples(&folder_of(&[("a.ll", TWO_FUNCTIONS)]), 30)
    );
}

#[test]
fn a_file_that_is_no_program_is_left_out() {
    let files = [("a.ll", "not IR"), ("b.ll", TWO_FUNCTIONS), ("c.ll", ""), ("notes.txt", "")];
    assert_eq!(samples(&folder_of(&files), 30), samples(&folder_of(&files[1..2]), 30));
}

#[rstest]
#[case(&[], "has no .ll or .bc file")]
#[case(&[("a.ll", "not IR")], "a.ll:1:1: error: expected top-level entity")]
#[case(&[("a.ll", "declare void @f()")], "it defines no function")]
fn a_corpus_of_nothing_is_an_error(#[case] files: &[(&str, &str)], #[case] message: &str) {
    assert_contains(error_of(corpus(folder_of(files).path()).sample(0)), message);
}

#[test]
fn a_missing_folder_is_named() {
    assert_contains(error_of(corpus("tests/no such folder").sample(0)), "tests/no such folder");
}

#[test]
fn an_intrinsic_whose_result_has_no_lanes_is_not_given_any() -> Result {
    let text = "declare i1 @llvm.is.constant.i1(i1)
        define i8 @f(i1 %c, i1 %d, i8 %x) {
          %known = call i1 @llvm.is.constant.i1(i1 %c)
          %both = select i1 %d, i1 %known, i1 %c
          %r = select i1 %both, i8 %x, i8 0
          ret i8 %r
        }";
    let folder = folder_of(&[("a.ll", text)]);
    Fuzz::new(corpus(folder.path())).cases(1500).seed(0).run(|world, program: Program| {
        assert_valid(&program);
        program.build(world)?;
        world.run("lower-constant-intrinsics").map(drop)
    })
}
