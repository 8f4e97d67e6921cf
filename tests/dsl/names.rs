//! What `ir!` returns.

use ir_harness::inkwell::basic_block::BasicBlock;
use ir_harness::inkwell::values::{
    ArrayValue, FloatValue, FunctionValue, GlobalValue, InstructionValue, IntValue, PointerValue,
    StructValue, VectorValue,
};
use ir_harness::prelude::*;

use crate::common::{assert_contains, panic_of};

#[ir_test]
fn a_field_has_the_inkwell_type_of_its_value(world: &IrWorld) {
    let f = ir!(world, static G: i8 = 0; fn f(n: i8, x: f32, p: ptr, a: [2 x i8], v: <2 x i8>, s: {i8}) {
        'only: { let root = @llvm.sqrt(x); let saved = store(n, p); let done = ret(); }
    });
    let _: (IntValue, FloatValue, FloatValue, PointerValue) = (*f.n, *f.x, *f.root, *f.p);
    let _: (ArrayValue, VectorValue, StructValue) = (*f.a, *f.v, *f.s);
    let _: (BasicBlock, FunctionValue, GlobalValue) = (*f.only, *f.f, *f.G);
    let _: InstructionValue = *f.saved;
    assert_eq!([f.saved.opcode(), f.done.opcode()], ["store", "ret"]);
}

#[ir_test]
fn the_result_is_copy_and_its_handles_outlive_it(world: &IrWorld) {
    fn argument(world: &IrWorld) -> Handle<'_, IntValue<'_>> {
        let f = ir!(world, fn f(n: i8) {});
        let copy = f;
        assert_eq!(f.function(), copy.function());
        f.n
    }
    assert_eq!(argument(world).name(), "n");
}

#[ir_test]
fn a_label_reaches_a_name_that_is_bound_twice(world: &IrWorld) {
    let f = ir!(
        world,
        fn f(n: i32) {
            'first: for i in 0..n {
                let x = i + 1;
            }
            'second: for i in 1..n {
                'inner: loop {
                    let x = i + 2;
                    break;
                }
            }
        }
    );
    assert_eq!(f.first.x.operands()[0], f.first.i);
    assert_eq!(f.second.x.operands()[0], f.second.i);
    assert_eq!(f.inner.x, f.second.x);
    assert_eq!(f.second.i.parent(), Some(f.second.header()));
    assert_eq!(f.first.header().name(), "first");
}

#[ir_test]
fn a_variable_is_its_first_phi_or_else_its_last_value(world: &IrWorld) {
    let f = ir!(
        world,
        fn f(n: i32) {
            let mut looped = 0;
            let mut straight = n;
            straight += 1;
            for i in 0..n {
                let read = straight;
                looped += read;
            }
            let total = looped;
        }
    );
    assert_eq!(
        f.looped.to_string(),
        "%looped = phi i32 [ 0, %entry ], [ %looped.next, %for.body ]"
    );
    assert_eq!(f.straight.to_string(), "%straight.next = add i32 %n, 1");
    assert_eq!(f.read, f.straight);
    assert_eq!(f.total.parent().unwrap().name(), "for.end");
}

#[ir_test]
fn a_name_in_a_cleanup_is_the_copy_that_does_not_unwind(world: &IrWorld) {
    let f = ir!(world, fn g(); fn f(n: i8) {
        try { @g(); } cleanup { let x = n + 1; let mut y = x; y += 1; }
    });
    assert_eq!(f.x.parent().unwrap().name(), "invoke.cont");
    assert_eq!(f.y.parent(), f.x.parent());
}

#[ir_test]
fn keywords_and_opcodes_can_be_names(world: &IrWorld) {
    let f = ir!(
        world,
        fn f(r#type: i8, step: i8, Upper: i8) {
            let add = r#type + step;
            let _ = add + Upper;
        }
    );
    assert_eq!(f.add.operands(), [f.r#type, f.step]);
    assert_eq!(f.Upper.users().len(), 1);
}

#[ir_test]
fn several_functions_are_fields(world: &IrWorld) {
    let m = ir!(world, fn even(n: i32) -> i1 { n == 0 || @odd(n - 1) } fn odd(k: i32) -> i1 { k != 0 && @even(k - 1) });
    assert_eq!(m.odd.arguments(), [m.k]);
    assert_eq!(m.even.calls_to("odd").unwrap().len(), 1);
    assert_contains(panic_of(|| m.function()), "use the field that has the function's name");
}

#[ir_test]
fn it_works_inside_a_users_macro(world: &IrWorld) {
    macro_rules! binary {
        ($name:ident, $ty:ty, $opcode:ident, $constant:literal, $extra:expr) => {
            ir!(
                world,
                fn $name(x: $ty) {
                    let y = $opcode(x, $constant) * $extra;
                }
            )
        };
    }
    let f = binary!(halve, i16, udiv, -2, 1 + 2);
    crate::assert_code(f.halve, "%0 = udiv i16 %x, -2\n%1 = add i16 1, 2\n%y = mul i16 %0, %1");
}
