//! What shows only at run time. Each world is then dropped, half built as it is.

use std::sync::Mutex;

use ir_harness::prelude::*;

use crate::common::{assert_contains, panic_of};

macro_rules! fails {
    ($($name:ident: |$world:ident| $build:expr => $message:literal;)*) => {$(
        #[test]
        fn $name() {
            let $world = &IrWorld::new();
            $world.parse("declare void @sink(i8)\n@G = global i8 0").unwrap();
            assert_contains(panic_of(|| $build), $message);
            assert_contains($world.to_string(), "@sink");
        }
    )*};
}

fails! {
    unknown_function: |w| ir!(w, fn f() { @sunk(1); }) => "in `ir!`: the module has no `@sunk`\nit has: sink";
    unknown_intrinsic: |w| ir!(w, { @llvm.sqroot(1.0); }) => "has no intrinsic `@llvm.sqroot`";
    no_overload: |w| ir!(w, { @llvm.ctlz(proxy(f32), 0); }) => "no overload of `@llvm.ctlz` takes (float, a constant)";
    arity: |w| ir!(w, { @sink(); }) => "`@sink` has type `void (i8)`, but is called with 0 arguments";
    argument: |w| ir!(w, fn f(n: i64) { @sink(n); }) => "argument 1 of `@sink`: expected `i8`, but `%n` has type `i64`";
    no_result: |w| ir!(w, { @sink(1) + 1; }) => "expected an operand, but an unnamed `call` has type `void`";
    not_a_function: |w| ir!(w, { @G(); }) => "`@G` is not a function";
    out_of_range: |w| ir!(w, { proxy(i8) + #(300); }) => "300 is out of range for `i8`";
    float_as_integer: |w| ir!(w, { proxy(i8) + #(0.5); }) => "expected `i8`, but 0.5 is a float";
    step_of_zero: |w| ir!(w, { for i in 0..9 step #(0) {} }) => "a step of 0";
    no_lanes: |w| ir!(w, { proxy(<#(0) x i8>); }) => "a vector has 1 to 65536 lanes";
    void_value: |w| ir!(w, { alloca(#(w.context().void_type())); }) => "no value can have the type `void`";
    bad_index: |w| ir!(w, { gep(#(w.context().i8_type()), @G, 0, 0); }) => "index 2 of a `gep` selects nothing in `i8`";
    bad_part: |w| ir!(w, { extractvalue(#(1), 0); }) => "expected a part at [0]";
    bad_mask: |w| ir!(w, { shufflevector(proxy(<2 x i8>), poison, <0, 4>); }) => "is no mask";
    no_constant: |w| ir!(w, { let n = proxy(i8); keep([n, n]); }) => "expected a constant, but `%n` is none";
    flag_on_an_integer: |w| ir!(w, { select.fast(true, 1, 2); }) => "cannot have the flag `fast`";
    tail_invoke: |w| ir!(w, { try { call.tail(@sink(1)); } catch (...) {} }) => "cannot be a tail call";
    deep_in_a_cleanup: |w| ir!(w, { try { @sink(1); return; } cleanup { try { @nowhere(); } catch (...) {} } }) => "no `@nowhere`";
    defined_twice: |w| ir!(w, static G: i8 = 1;) => "the module defines `@G` already";
    another_signature: |w| ir!(w, fn sink();) => "has `@sink` already, as `void (i8)` and not as `void ()`";
    bad_attribute: |w| ir!(w, #[memory(all)] fn f();) => "refuses the attribute `memory(all)`";
    bad_text: |w| ir!(w, "define oops") => "<text items>:1:8: error";
    misplaced_attribute: |w| ir!(w, fn f(#[noalias] n: i8);) => "`@f` does not verify";
    internal_without_value: |w| ir!(w, #[internal] static H: i8;) => "does not verify";
    use_before_definition: |w| ir!(w, fn f(c: i1) -> i8 {
        'entry: { br(c, 'a, 'b); }
        'a: { let x = 1 + 2; br('b); }
        'b: { ret(x); }
    }) => "`@f` does not verify: Instruction does not dominate all uses";
}

#[test]
fn a_value_must_be_alive_and_of_this_world() {
    let (world, other) = (IrWorld::new(), IrWorld::new());
    let (foreign, ty) = (
        ir!(other, {
            let n = proxy(i8);
        })
        .n,
        other.context().i8_type(),
    );
    assert_contains(panic_of(|| ir!(world, { keep(#foreign); })), "`%n` belongs to another world");
    assert_contains(
        panic_of(|| ir!(world, { proxy(#ty); })),
        "the type `i8` belongs to another world",
    );
    other.erase(foreign).unwrap();
    assert_contains(panic_of(|| ir!(other, { keep(#foreign); })), "`%n` was deleted");
}

#[test]
fn a_sequence_can_go_on_after_a_failure() -> Result {
    let world = IrWorld::new();
    panic_of(|| ir!(world, { let n = proxy(i8); @nowhere(); }));
    ir!(world, {
        keep(1);
    });
    world.verify()
}

#[ir_test(isolated)]
fn a_failure_points_at_the_call(_world: &IrWorld) {
    static PLACE: Mutex<String> = Mutex::new(String::new());
    std::panic::set_hook(Box::new(|panic| {
        *PLACE.lock().unwrap() = panic.location().unwrap().to_string();
    }));
    let (broken, line) = (IrWorld::new(), line!() + 2);
    panic_of(|| {
        ir!(
            broken,
            fn f() {
                fence.monotonic();
            }
        )
    });
    drop(std::panic::take_hook());
    assert_contains(&*PLACE.lock().unwrap(), &format!("{}:{line}:", file!()));
}
