use ir_harness::prelude::*;

fn main() {
    let world = IrWorld::new();
    ir!(world, fn f(x: u32) -> u32 { x });
    ir!(world, fn f(v: <4 x i32>) -> i32 { v[0] });
    ir!(world, fn f(x: i32) -> i32 { match x { 0 => 1, _ => 7 } });
    ir!(world, fn f(p: *i32) -> i32 { *(p + 1) });
    ir!(world, fn f(mut p: *i32) { p += 1; and(p, 7); p == 0; });
    ir!(world, fn printf(_: ptr, ...) -> i32; fn f(x: i32) { @printf(c"%d\n", x); });
    ir!(world, fn printf(_: ptr, ...) -> i32; fn f(p: ptr) { @printf(p, c"word"); });
    ir!(world, fn f(n: i32) { for i in (0..n).step_by(2) { keep(i); } });
    ir!(world, fn f(a: &i32); fn g(b: *mut i32); fn h(c: [i32; 4]); fn k() -> (i8, i8););
    ir!(world, fn f(x: i32) { x.abs(); x + i32::MAX; println!("x"); keep([0; 4]); keep((x, x)); });
    ir!(world, fn f(p: *i32) { let q = &mut p[1]; let y = loop {}; keep(%p); });
}
