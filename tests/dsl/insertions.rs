//! Code at a position.

use ir_harness::prelude::*;

use crate::assert_code;
use crate::common::{assert_contains, panic_of};

fn opcodes(block: BlockHandle) -> String {
    block.instructions().iter().map(Handle::opcode).collect::<Vec<_>>().join(" ")
}

#[ir_test]
fn a_pass_replaces_an_instruction(world: &IrWorld) -> Result {
    let f = ir!(
        world,
        fn f(x: i32) -> i32 {
            let y = x * 8;
            y
        }
    );
    world.check_pass(function_pass(|f| {
        for product in f.with_opcode("mul") {
            let x = product.operands()[0];
            let shift = ir!(f.world(), before(product), { shl(#x, 3) });
            f.world().replace_uses(product, shift).unwrap();
            f.world().erase(product).unwrap();
        }
    }))?;
    assert_code(f.function(), "%0 = shl i32 %x, 3\nret i32 %0");
    Ok(())
}

#[ir_test]
fn each_position_is_where_it_says(world: &IrWorld) {
    let f = ir!(world, fn f(x: i8) {
        'entry: { br('body); }
        'body: { let a = phi(i8, 'entry: 0); let b = phi(i8, 'entry: 1); let sum = a + b; ret(); }
    });
    ir!(world, before(f.sum), { sub(#f.x, 1); });
    ir!(world, after(f.sum), { mul(#f.sum, 2); and(#f.sum, 2); });
    ir!(world, after(f.a), { or(#f.b, 2); });
    ir!(world, start_of(f.body), { xor(#f.a, 2); });
    let last =
        ir!(world, end_of(f.body), #[flags(nsw)] { let mut y = #f.sum; y <<= 1; let z = y; });
    assert_eq!(opcodes(f.body), "phi phi xor or sub add mul and shl ret");
    assert_eq!(last.z.to_string(), "%y.next = shl nsw i8 %sum, 1");
    assert_eq!(last.function(), f.function());
}

#[ir_test]
fn a_phi_gets_an_input_for_each_edge(world: &IrWorld) -> Result {
    let f = ir!(world, fn f(x: i8) {
        'entry: { switch(x, 'end, 1: 'body, 2: 'body); }
        'body: { let again = proxy(i1); br(again, 'body, 'end); }
        'end: { ret(); }
    });
    let new = ir!(world, after(f.again), {
        let i = phi(typeof(#f.x), #f.body: next, _: #f.x);
        let next = i + 1;
    });
    assert_eq!(new.i.to_string(), "%i = phi i8 [ %next, %body ], [ %x, %entry ], [ %x, %entry ]");
    assert_eq!(opcodes(f.body), "phi call add br");
    let open = ir!(world, start_of(f.end), { phi(i8, #f.entry: 0, _: poison) });
    world.set_operand(open, 1, new.next)?;
    assert_eq!(open.to_string(), "%0 = phi i8 [ 0, %entry ], [ %next, %body ]");
    Ok(())
}

#[ir_test]
fn code_follows_a_pad_and_a_call_names_its_funclet(world: &IrWorld) {
    let f = ir!(world, fn g(); fn hook();
        #[personality(@__CxxFrameHandler3)]
        fn f(c: i1) { try { @g(); } catch (...) { if c { let inside = proxy(i8); } } let outside = proxy(i8); }
    );
    assert_contains(ir!(world, after(f.inside), { @hook() }).to_string(), "\"funclet\"(token");
    assert_eq!(ir!(world, after(f.outside), { @hook() }).to_string(), "call void @hook()");
    let pad = f.function().with_opcode("catchpad")[0].parent().unwrap();
    ir!(world, start_of(pad), { @hook(); });
    assert!(opcodes(pad).starts_with("catchpad call"));
    let switch = f.function().with_opcode("catchswitch")[0].parent().unwrap();
    assert_contains(
        panic_of(|| ir!(world, start_of(switch), { @hook(); })),
        "only a phi can come before",
    );
}

#[ir_test]
fn new_code_has_its_neighbours_debug_location(world: &IrWorld) -> Result {
    let f = ir!(
        world,
        fn g() {},
        fn f(x: i8) {
            let y = x + 1;
        }
    );
    world.run("debugify")?;
    let location = |text: String| text.split_once("!dbg ").map(|(_, node)| node.to_owned());
    let call = ir!(world, before(f.y), { @g() });
    assert!(location(call.to_string()).is_some());
    assert_eq!(location(call.to_string()), location(f.y.to_string()));
    Ok(())
}

#[ir_test]
fn analyses_see_the_new_code(world: &IrWorld) {
    let f = ir!(
        world,
        fn f(n: i64) {
            for i in 0..n {
                let k = i * 3;
                keep(k);
            }
        }
    );
    assert_eq!(world.scev(f).of(f.k).as_add_rec().unwrap().step().as_constant(), Some(3));
    let new = ir!(world, after(f.k), { let twice = #f.k * 2; });
    assert_eq!(world.scev(f).of(new.twice).as_add_rec().unwrap().step().as_constant(), Some(6));
}

#[ir_test]
fn the_rest_of_the_function_may_be_unfinished(world: &IrWorld) -> Result {
    let f = ir!(
        world,
        fn f(x: i8) {
            'entry: {
                let end = ret();
            }
        }
    );
    world.erase(f.end)?;
    ir!(world, end_of(f.entry), { @llvm.ctpop(#f.x); });
    world.builder().position_at_end(*f.entry);
    world.builder().build_return(None)?;
    assert_eq!(opcodes(f.entry), "call ret");
    Ok(())
}

#[test]
fn a_mistake_leaves_the_function_as_it_was() -> Result {
    let world = &IrWorld::new();
    let f = ir!(world,
        fn other(far: i8) -> i8 { let tail = call.musttail(@other(far)); tail }
        fn f(x: i8, real: f32) {
            'entry: { let jump = br('body); }
            'body: { let a = phi(i8, 'entry: 0, 'body: a); let sum = a + x; br('body); }
        }
    );
    let (text, tail_return) = (f.f.to_string(), f.other.with_opcode("ret")[0]);
    let messages = [
        (panic_of(|| ir!(world, before(f.a), { 1 + 2 })), "only a phi can come before `%a`"),
        (panic_of(|| ir!(world, after(f.jump), { 1 + 2 })), "which ends its block"),
        (panic_of(|| ir!(world, before(tail_return), { 1 + 2 })), "is `musttail`"),
        (panic_of(|| ir!(world, before(f.body), { 1 + 2 })), "`%body` is not an instruction"),
        (panic_of(|| ir!(world, end_of(f.sum), { 1 + 2 })), "`%sum` is not a block"),
        (panic_of(|| ir!(world, after(f.sum), { #f.far + 2 })), "`%far` cannot be used in `@f`"),
        (panic_of(|| ir!(world, after(f.sum), { #f.x + 1; #f.x + #f.real })), "expected `i8`"),
        (
            panic_of(|| ir!(world, after(f.sum), { add(#f.real, #f.real) })),
            "the new code does not verify",
        ),
        (panic_of(|| ir!(world, after(f.sum), { zext(#f.x, i4) })), "the new code does not verify"),
        (panic_of(|| ir!(world, after(f.sum), { phi(i8, #f.entry: 0) })), "no input from `%body`"),
        (
            panic_of(|| ir!(world, after(f.sum), { phi(i8, #f.body: 0, #f.body: 0) })),
            "listed twice",
        ),
        (panic_of(|| ir!(world, before(f.jump), { phi(i8, #f.body: 0) })), "is not a predecessor"),
        (panic_of(|| ir!(world, after(f.sum), { #f.x; }).value()), "stands for no value"),
    ];
    for (message, expected) in messages {
        assert_contains(message, expected);
    }
    assert_eq!(f.f.to_string(), text);
    world.verify()
}
