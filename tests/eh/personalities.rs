//! What each personality does at a pad: the transform and the checker, against the real runtimes.

use std::process::Command;

use ir_harness::prelude::*;

use crate::common::{assert_contains, error_of, llvm_tool, stdout_of};
use crate::workshop::{Workshop, rust_runtime, source};
use crate::{cleanup, nested};

/// `@f` calls `@guarded`, whose pad calls `@handle`. Hooks go at its entry and its `ret`.
fn program(personality: &str, clauses: &str, attributes: &str, is_hooked: bool) -> Result<IrWorld> {
    let [enter, leave] = ["enter", "leave"]
        .map(|hook| if is_hooked { format!("call void @{hook}()") } else { String::new() });
    let world = IrWorld::new();
    world.parse(format!(
        "declare void @enter()  declare void @leave()
         declare void @thrower()
         declare void @handle() nounwind
         declare i32 @{personality}(...)
         @_ZTId = external constant ptr
         define void @guarded() uwtable {attributes} personality ptr @{personality} {{
           {enter}  invoke void @thrower() to label %ok unwind label %pad
         pad:
           landingpad {{ptr, i32}} {clauses}  call void @handle()  br label %ok
         ok:
           {leave}  ret void
         }}
         define void @f() uwtable {attributes} {{ call void @guarded() {attributes}  ret void }}"
    ))?;
    Ok(world)
}

/// The numbers of entries, exits and handlers run, for each way out of `@thrower`.
fn counts(world: &IrWorld, libraries: &[String], ways: &[&str]) -> Result<Vec<[u32; 3]>> {
    let workshop = Workshop::new()?;
    let driver = source("unwinder.cpp");
    let program = workshop.program(world, |it| it.arg(driver).arg("-pthread").args(libraries))?;
    let run = |way| {
        let printed = stdout_of(Command::new(program.get_program()).arg(way));
        let mut numbers = printed.split(' ').map(|number| number.parse().unwrap());
        [(); 3].map(|()| numbers.next().unwrap())
    };
    Ok(ways.iter().map(run).collect())
}

/// The personality's name, which rustc may mangle, and what links it.
fn runtime(language: &str) -> Result<(String, Vec<String>)> {
    let plain = |name: &str, library: &str| Ok((name.to_owned(), vec![library.to_owned()]));
    match language {
        "c" => plain("__gcc_personality_v0", "-lgcc_s"),
        "c++" => plain("__gxx_personality_v0", "-lstdc++"),
        "objc" => plain("__gnu_objc_personality_v0", "-l:libobjc.so.4"),
        _ => {
            let libraries = rust_runtime()?;
            let symbols = stdout_of(llvm_tool("llvm-nm").args(["-Dj", &libraries[0]]));
            let name = symbols.lines().find(|name| name.ends_with("rust_eh_personality"));
            Ok((name.unwrap().to_owned(), libraries))
        }
    }
}

const EMPTY_FILTER: &str = "filter [0 x ptr] zeroinitializer";

/// `ways` leaves out forced unwinding where it enters the pad, which may not swallow it.
#[rstest]
#[case::objc_catch_all("objc", "catch ptr null", "", &["throw", "force"], true)]
#[case::objc_optimised("objc", "catch ptr null", "nounwind", &["throw", "force"], true)]
#[case::rust_filter("rust", EMPTY_FILTER, "", &["throw", "force"], true)]
#[case::rust_extern_c("rust", EMPTY_FILTER, "nounwind", &["throw", "force"], true)]
#[case::rust_inlined("rust", &format!("cleanup {EMPTY_FILTER}"), "", &["throw", "force"], true)]
#[case::rust_catch("rust", "catch ptr @_ZTId", "", &["throw"], false)]
#[case::cxx_catch_all("c++", "catch ptr null", "", &["throw"], false)]
#[case::cxx_empty_filter("c++", EMPTY_FILTER, "", &["throw"], false)]
#[case::cxx_typed("c++", "catch ptr @_ZTId", "", &["throw", "force"], true)]
#[case::cxx_filter("c++", "filter [1 x ptr] [ptr @_ZTId]", "", &["throw", "force"], true)]
#[case::c("c", "catch ptr @_ZTId", "", &["throw"], false)]
fn the_checker_and_the_transform_agree_with_the_runtime(
    #[case] language: &str,
    #[case] clauses: &str,
    #[case] attributes: &str,
    #[case] ways: &[&str],
    #[case] is_skipped: bool,
) -> Result {
    let (personality, libraries) = runtime(language)?;
    let by_hand = program(&personality, clauses, attributes, true)?;
    let before = counts(&by_hand, &libraries, ways)?;
    assert_eq!(before.iter().any(|[entries, exits, _]| entries != exits), is_skipped);
    assert_eq!(by_hand.check_balance("guarded", "enter", "leave").is_err(), is_skipped);

    let world = program(&personality, clauses, attributes, false)?;
    world.run(cleanup())?;
    assert_eq!(world.check_module_balance("enter", "leave")?, 2);
    let expected: Vec<_> = before.iter().map(|&[.., handlers]| [2, 2, handlers]).collect();
    for afterwards in ["no-op-module", "default<O2>"] {
        world.run(afterwards)?;
        nested().check_module(&world)?;
        assert_eq!(counts(&world, &libraries, ways)?, expected, "after {afterwards}");
    }
    Ok(())
}

#[rstest]
#[case::unknown_catch_all("x86_64-linux-gnu", "mine", "catch ptr null")]
#[case::unknown_filter("x86_64-linux-gnu", "mine", EMPTY_FILTER)]
#[case::ada("x86_64-linux-gnu", "__gnat_eh_personality", "catch ptr null")]
#[case::libcxxabi("arm64-apple-macosx", "__gxx_personality_v0", EMPTY_FILTER)]
fn a_pad_that_only_seems_total_is_mended(
    #[case] triple: &str,
    #[case] personality: &str,
    #[case] clauses: &str,
    #[values("", "nounwind")] attributes: &str,
) -> Result {
    let [by_hand, world] = [true, false].map(|is_hooked| {
        let world = program(personality, clauses, attributes, is_hooked).unwrap();
        world.set_triple(triple).unwrap();
        world
    });
    assert_contains(error_of(by_hand.check_balance("guarded", "enter", "leave")), "skips this");
    world.run(cleanup())?;
    world.check_module_balance("enter", "leave")?;
    world.filecheck("CHECK: landingpad\nCHECK-NEXT: cleanup\nCHECK: @f()\nCHECK: invoke")
}

#[test]
fn libcxx_on_linux_is_known_by_its_names() -> Result {
    let world = program("__gxx_personality_v0", EMPTY_FILTER, "", true)?;
    world.check_balance("guarded", "enter", "leave")?;
    world.parse("declare void @_ZNSt3__15mutex4lockEv(ptr)")?;
    assert_contains(
        error_of(world.check_balance("guarded", "enter", "leave")),
        "skips this filter",
    );
    Ok(())
}

#[test]
fn a_catch_all_of_libobjc2_cannot_be_mended() -> Result {
    let with =
        |clauses, is_hooked| program("__gnustep_objc_personality_v0", clauses, "", is_hooked);
    let by_hand = with("cleanup catch ptr null", true)?;
    assert_contains(error_of(by_hand.check_balance("guarded", "enter", "leave")), "catch-all");
    assert_contains(error_of(with("catch ptr null", false)?.run(cleanup())), "under libobjc2");
    let typed = with("catch ptr @_ZTId", false)?;
    typed.run(cleanup())?;
    typed.check_balance("guarded", "enter", "leave")
}
