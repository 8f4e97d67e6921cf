//! Instrumented landing pads, against the real unwinder.

use std::cell::RefCell;

use ir_harness::prelude::*;

use crate::{CXX, instrumented, nested, parsed};

const RUNTIME: &str = "
    declare ptr @__cxa_begin_catch(ptr) nounwind
    declare void @__cxa_end_catch() nounwind
    declare ptr @__cxa_allocate_exception(i64) nounwind
    declare void @__cxa_throw(ptr, ptr, ptr)
    @_ZTIc = external constant ptr
    @types = constant [3 x ptr] [ptr @_ZTIi, ptr @_ZTId, ptr @_ZTIc]
    define void @throw(i64 %kind) noinline {
      %at = getelementptr ptr, ptr @types, i64 %kind
      %type = load ptr, ptr %at
      %object = call ptr @__cxa_allocate_exception(i64 8)
      store i64 0, ptr %object
      call void @__cxa_throw(ptr %object, ptr %type, ptr null)
      unreachable
    }";

/// Calls `callee`, and returns `result` from a pad that never tests its selector.
fn catcher(name: &str, callee: &str, clauses: &str, result: i32) -> String {
    format!(
        "define i32 @{name}(i64 %kind) {CXX} {{
           %r = invoke i32 @{callee}(i64 %kind) to label %ok unwind label %pad
         ok: ret i32 %r
         pad:
           %e = landingpad {{ptr, i32}} {clauses}
           %object = extractvalue {{ptr, i32}} %e, 0
           call ptr @__cxa_begin_catch(ptr %object)
           call void @__cxa_end_catch()
           ret i32 {result}
         }}"
    )
}

/// What `@outer` returns for an `int`, a `double` and a `char`, and the hooks called for each.
fn outcomes(world: &IrWorld) -> Result<(Vec<Option<i32>>, Vec<String>)> {
    let trace = RefCell::new(String::new());
    let jit = world
        .jit()
        .define("enter", || trace.borrow_mut().push('('))
        .define("leave", || trace.borrow_mut().push(')'))
        .compile()?;
    (0..3i64).map(|kind| Ok((jit.try_call("outer", (kind,))?.ok(), trace.take()))).collect()
}

#[rstest]
#[case::one_type("catch ptr @_ZTIi", [Some(1), Some(2), None])]
#[case::two_types("catch ptr @_ZTIc catch ptr @_ZTIi", [Some(1), Some(2), Some(1)])]
#[case::catch_all("catch ptr null", [Some(1); 3])]
#[case::filter("filter [2 x ptr] [ptr @_ZTId, ptr @_ZTIc]", [Some(1), Some(2), None])]
#[case::type_and_filter(
    "catch ptr @_ZTIi filter [2 x ptr] [ptr @_ZTIi, ptr @_ZTId]",
    [Some(1), Some(2), Some(1)]
)]
fn a_pad_takes_what_it_took_before(
    #[case] clauses: &str,
    #[case] expected: [Option<i32>; 3],
    #[values("no-op-module", "default<O2>")] afterwards: &str,
) -> Result {
    let text = [
        RUNTIME,
        "define i32 @plain(i64 %kind) { call void @throw(i64 %kind)  ret i32 0 }",
        &catcher("inner", "plain", clauses, 1),
        &catcher("outer", "inner", "catch ptr @_ZTId", 2),
    ]
    .join("\n");
    assert_eq!(outcomes(&parsed(&text))?.0, expected);

    let world = instrumented(&text);
    world.run(afterwards)?;
    nested().check_module(&world)?;
    assert_eq!(outcomes(&world)?, (expected.to_vec(), vec!["(((())))".to_owned(); 3]));
    Ok(())
}
