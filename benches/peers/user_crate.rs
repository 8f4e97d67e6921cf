//! What a user waits for, in a crate of their own with no profile settings.

use std::fs;
use std::path::PathBuf;
use std::process::Command;
use std::time::Duration;

use ir_harness::Result;

use super::{compiler, scratch, side_by_side, time};
use crate::common::stdout_of;

const TESTS: usize = 50;

/// Writes a crate whose one test file holds `tests`.
fn user_crate(tests: &str) -> Result<PathBuf> {
    let (folder, root) = (scratch("user"), env!("CARGO_MANIFEST_DIR"));
    fs::create_dir_all(folder.join("tests"))?;
    let manifest = format!(
        "[package]\nname = 'user'\nedition = '2024'\n[workspace]\n[dev-dependencies]\nir-harness = {{ path = {:?} }}\n",
        format!("{root}/harness")
    );
    fs::write(folder.join("Cargo.toml"), manifest)?;
    fs::copy(format!("{root}/Cargo.lock"), folder.join("Cargo.lock"))?;
    fs::write(folder.join("tests/suite.rs"), format!("use ir_harness::prelude::*;\n{tests}"))?;
    Ok(folder)
}

/// Times `cargo test` on such a crate.
fn test(tests: String) -> Result<Duration> {
    let folder = user_crate(&tests)?;
    time(1, || {
        stdout_of(
            Command::new(env!("CARGO"))
                .arg("test")
                .current_dir(&folder)
                .env_remove("CARGO_TARGET_DIR"),
        );
        Ok(())
    })
}

/// Each edit makes its line longer, as then rustc checks all the later tests again.
fn rust_tests(edit: u32) -> String {
    let test = |number: usize| {
        let factor = if number == TESTS / 2 { 10usize.pow(edit) } else { number + 1 };
        format!(
            "#[ir_test]
             fn stride_{number}(world: &IrWorld) {{
                 let f = ir!(world, fn fill(a: ptr, n: i64) {{
                     for i in 0..n {{
                         let k = i * {factor};
                         let p = gep(i64, a, k);
                         store(i, p);
                     }}
                 }});
                 let p = world.scev(f).of(f.p).as_add_rec().unwrap();
                 assert!(p.in_loop().backedge_taken_count().is_some());
                 assert_eq!(p.step().as_constant(), Some(8 * {factor}));
             }}\n"
        )
    };
    (0..TESTS).map(test).collect()
}

pub fn compare_edits() -> Result {
    let [file, program] = ["suite.cpp", "suite"].map(scratch);
    let test_case = |factor| {
        format!(
            "TEST(Stride, By{factor}) {{
               LLVMContext C;
               EXPECT_EQ(checkedStride(*parseLoop(C, \"{factor}\")), 8 * {factor});
             }}\n"
        )
    };
    fs::write(
        &file,
        format!(
            "#include \"loop_test.h\"\n#include <gtest/gtest.h>\n{}",
            (1..=TESTS).map(test_case).collect::<String>()
        ),
    )?;
    let mut googletest = compiler(&file, "-O0");
    googletest.args(["-lgtest", "-lgtest_main", "-o"]).arg(&program);
    let mut peer = || {
        time(1, || {
            stdout_of(&mut googletest);
            stdout_of(&mut Command::new(&program));
            Ok(())
        })
    };
    test(rust_tests(0))?;
    let mut edits = 1..;
    side_by_side(
        "edit one test of 50, to its result",
        5,
        &mut || test(rust_tests(edits.next().unwrap_or(0))),
        "googletest",
        &mut peer,
    )?;

    print!("{:<44}", "compile and run an ir! of 100, 1000, 10000");
    for statements in [100, 1000, 10_000] {
        let body: String = (0..statements).map(|n| format!("keep(x * {n} + 1);")).collect();
        print!(
            " {:>9.1?}",
            test(format!(
                "#[ir_test] fn long(world: &IrWorld) {{ ir!(world, fn f(x: i64) {{ {body} }}); }}"
            ))?
        );
    }
    println!();
    Ok(())
}

pub fn time_clean_build() -> Result {
    stdout_of(
        Command::new(env!("CARGO"))
            .arg("clean")
            .current_dir(user_crate("")?)
            .env_remove("CARGO_TARGET_DIR"),
    );
    println!("{:<44} {:>9.1?}", "a user's clean build", test(rust_tests(0))?);
    Ok(())
}
