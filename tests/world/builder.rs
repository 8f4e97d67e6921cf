use ir_harness::inkwell::IntPredicate;
use ir_harness::inkwell::values::IntValue;
use ir_harness::prelude::*;

fn proxy<'w>(world: &'w IrWorld, name: &str) -> IntValue<'w> {
    world.proxy(world.context().i64_type(), name).into_int_value()
}

fn opcodes(function: FunctionHandle) -> Vec<String> {
    function.instructions().iter().map(Handle::opcode).collect()
}

#[test]
fn the_builder_needs_no_function() -> Result {
    let world = IrWorld::new();
    let n = proxy(&world, "n");
    world.builder().build_int_add(n, n, "twice")?;
    assert_eq!(world.sequence().value("twice")?.to_string(), "%twice = add i64 %n, %n");
    world.verify()
}

#[test]
fn no_pass_merges_or_deletes_proxies() -> Result {
    let world = IrWorld::new();
    proxy(&world, "a");
    proxy(&world, "b");
    world.run("default<O2>")?;
    assert_eq!(opcodes(world.sequence()), ["call", "call", "ret"]);
    Ok(())
}

#[test]
fn a_sequence_may_branch_and_stay_unfinished() -> Result {
    let world = IrWorld::new();
    let (n, builder) = (proxy(&world, "n"), world.builder());
    let [left, right] =
        ["left", "right"].map(|name| world.context().append_basic_block(*world.sequence(), name));
    let is_zero =
        builder.build_int_compare(IntPredicate::EQ, n, n.get_type().const_zero(), "is_zero")?;
    builder.build_conditional_branch(is_zero, left, right)?;
    world.verify()?;
    builder.position_at_end(right);
    builder.build_int_mul(n, n, "square")?;
    world.verify()?;
    assert_eq!(opcodes(world.sequence()), ["call", "icmp", "br", "ret", "mul", "ret"]);
    Ok(())
}

#[test]
fn a_held_builder_outlives_its_insertion_point() -> Result {
    let world = IrWorld::new();
    let (n, builder) = (proxy(&world, "n"), world.builder());
    let doomed = builder.build_int_add(n, n, "doomed")?;
    builder.build_int_mul(n, n, "after")?;
    builder.position_before(&doomed.as_instruction().unwrap());
    world.erase(doomed)?;
    builder.build_int_sub(n, n, "instead")?;
    assert_eq!(opcodes(world.sequence()), ["call", "sub", "mul", "ret"]);
    Ok(())
}

#[test]
fn the_builder_recovers_from_a_raw_erase() -> Result {
    let world = IrWorld::new();
    let n = proxy(&world, "n");
    let doomed = world.builder().build_int_add(n, n, "doomed")?.as_instruction().unwrap();
    world.builder().position_before(&doomed);
    doomed.erase_from_basic_block();
    world.builder().build_int_sub(n, n, "instead")?;
    assert_eq!(opcodes(world.sequence()), ["call", "sub", "ret"]);
    Ok(())
}

#[test]
fn the_builder_recovers_when_a_pass_deletes_its_block() -> Result {
    let world = IrWorld::new();
    world.parse("define void @f() {\n  ret void\ndead:\n  ret void\n}")?;
    world.builder().position_at_end(*world.function("f")?.block("dead")?);
    world.run("simplifycfg")?;
    proxy(&world, "n");
    assert_eq!(opcodes(world.sequence()), ["call", "ret"]);
    Ok(())
}

#[test]
fn the_builder_serves_a_module_that_is_adopted_later() -> Result {
    let world = IrWorld::new();
    let module = world.context().create_module("mine");
    let function = module.add_function("f", world.context().void_type().fn_type(&[], false), None);
    world.builder().position_at_end(world.context().append_basic_block(function, "entry"));
    world.builder().build_return(None)?;
    world.adopt(module)?;
    assert_eq!(world.functions(), [world.function("f")?]);
    world.verify()
}

#[test]
fn a_builder_that_builds_elsewhere_leaves_no_sequence() -> Result {
    let world = IrWorld::new();
    world.parse("define void @f() {\n  ret void\n}")?;
    let before = world.to_string();
    world.builder().position_before(&world.function("f")?.instructions()[0]);
    assert_eq!(world.to_string(), before);
    Ok(())
}

#[test]
fn what_the_builder_adds_beside_the_sequence_is_in_the_module() -> Result {
    let world = IrWorld::new();
    let text = world.builder().build_global_string_ptr("hello", "text")?;
    world.builder().build_load(world.context().i8_type(), text.as_pointer_value(), "first")?;
    assert_eq!(world.function("sequence")?.value("first")?.operands(), [world.global("text")?]);
    world.verify()
}

#[ir_test]
fn the_builder_survives_a_module_that_is_refused_or_dropped(world: &IrWorld) -> Result {
    ir!(world, fn f() {});
    let (context, signature) = (world.context(), world.context().void_type().fn_type(&[], false));
    let with_builder_inside = || {
        let module = context.create_module("mine");
        let function = module.add_function("g", signature, None);
        world.builder().position_at_end(context.append_basic_block(function, "entry"));
        module
    };
    drop(with_builder_inside());
    world.run("instcombine")?;
    assert!(world.adopt(with_builder_inside()).is_err());
    proxy(world, "n");
    assert_eq!(opcodes(world.sequence()), ["call", "ret"]);
    Ok(())
}

#[ir_test]
fn a_terminator_takes_the_placeholders_place_at_once(world: &IrWorld) -> Result {
    let sequence = world.sequence();
    world.builder().build_unreachable()?;
    assert_eq!(opcodes(sequence), ["unreachable"]);
    Ok(())
}

#[ir_test]
fn a_held_builder_follows_the_target(world: &IrWorld) -> Result {
    let (builder, null) = (world.builder(), world.context().ptr_type(0.into()).const_null());
    world.set_triple("x86_64-unknown-linux-gnu")?;
    builder.build_load(world.context().i64_type(), null, "x")?;
    world.filecheck("CHECK: %x = load i64, ptr null, align 8")
}

#[ir_test]
fn a_sequence_that_goes_on_drops_what_was_inferred_of_it(world: &IrWorld) -> Result {
    ir!(world, {
        let n = 1 + 2;
    });
    world.run("function-attrs")?;
    world.filecheck("CHECK: memory(none)")?;
    ir!(world, {
        keep(1);
    });
    world.filecheck("CHECK: define void @sequence() {")
}
