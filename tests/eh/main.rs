//! The EH-cleanup transform and the balance checker.

#[path = "../common/mod.rs"]
mod common;

mod checker;
mod checker_funclets;
mod checker_order;
mod checker_selectors;
mod effects;
mod funclets;
mod kept;
mod options;
mod personalities;
mod real_code;
mod scale;
mod targets;
mod unwinding;
mod workshop;

use ir_harness::prelude::*;

/// What the IR of these tests may use without declaring it.
const DECLARATIONS: &str = "
    declare void @enter()
    declare void @leave()
    declare void @g()
    declare void @quiet() nounwind
    declare void @stop() nounwind noreturn
    declare i32 @__gxx_personality_v0(...)
    declare i32 @__gcc_personality_v0(...)
    declare i32 @__CxxFrameHandler3(...)
    declare i32 @__C_specific_handler(...)
    declare i32 @llvm.eh.typeid.for(ptr)
    @_ZTIi = external constant ptr
    @_ZTId = external constant ptr";

const CXX: &str = "personality ptr @__gxx_personality_v0";
const MSVC: &str = "personality ptr @__CxxFrameHandler3";

#[track_caller]
fn parsed(text: &str) -> IrWorld {
    let world = IrWorld::new();
    world.parse(format!("{text}\n{DECLARATIONS}")).unwrap();
    world
}

/// `@f`, with a condition `%c` to branch on.
fn function(attributes: &str, body: &str) -> String {
    format!("define void @f(i1 %c) {attributes} {{\n{body}\n}}")
}

fn cleanup() -> EhCleanup {
    EhCleanup::new("enter", "leave")
}

fn nested() -> Balance {
    Balance::new("enter", "leave").allow_nesting()
}

/// Also checks that the result balances, and that a second run changes nothing.
#[track_caller]
fn instrumented(text: &str) -> IrWorld {
    let world = parsed(text);
    world.run(cleanup()).unwrap();
    world.check_module_balance("enter", "leave").unwrap();
    let once = world.to_string();
    assert_eq!(world.run(cleanup()).unwrap().output.instrumented, 0);
    assert_eq!(world.to_string(), once);
    world
}

#[track_caller]
fn balance(attributes: &str, body: &str) -> Result {
    parsed(&function(attributes, body)).check_balance("f", "enter", "leave")
}
