use ir_harness::prelude::*;

#[test]
fn the_builder_needs_no_function() -> Result {
    let world = IrWorld::new();
    let n = world.proxy(world.context().i64_type(), "n").into_int_value();
    world.builder().build_int_add(n, n, "twice")?;
    assert_eq!(world.sequence().value("twice")?.to_string(), "%twice = add i64 %n, %n");
    world.verify()
}
