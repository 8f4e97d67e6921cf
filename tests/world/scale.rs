use std::fmt::Write;

use ir_harness::prelude::*;

use crate::common::assert_contains;

/// `%join` has a phi that lists the entry and that many dead blocks.
fn with_dead_blocks(world: &IrWorld, count: usize) -> Result<FunctionHandle<'_>> {
    let (mut blocks, mut entries) = (String::new(), String::new());
    for number in 0..count {
        writeln!(blocks, "dead{number}:\n  br label %join")?;
        write!(entries, ", [%v, %dead{number}]")?;
    }
    world.parse(format!(
        "define i32 @f(i32 %x) {{\nentry:\n  %v = add i32 %x, 1\n  br label %join\n{blocks}\
         join:\n  %p = phi i32 [0, %entry]{entries}\n  ret i32 %p\n}}"
    ))?;
    world.function("f")
}

/// A search of the function for each block would take minutes here.
#[ir_test]
#[rstest]
fn many_blocks_are_erased(world: &IrWorld, #[values(false, true)] edges_first: bool) -> Result {
    let f = with_dead_blocks(world, 30_000)?;
    let blocks = f.blocks();
    for block in &blocks[1..blocks.len() - 1] {
        if edges_first {
            block.terminator().unwrap().erase_from_basic_block();
        } else {
            world.builder().position_before(&block.terminator().unwrap());
        }
        world.erase(block)?;
        assert!(!block.is_alive());
    }
    assert_eq!(f.value("p")?.to_string(), "%p = phi i32 [ 0, %entry ]");
    Ok(())
}

#[ir_test]
#[rstest]
fn a_phi_forgets_a_block_whose_edge_went_first(
    world: &IrWorld,
    #[values(1, 100)] count: usize,
    #[values("operands", "erase", "verify")] reader: &str,
) -> Result {
    let f = with_dead_blocks(world, count)?;
    let dead = f.block("dead0")?;
    world.erase(dead.terminator().unwrap())?;
    world.erase(dead)?;
    match reader {
        "operands" => assert_eq!(f.value("p")?.operands().len(), count),
        "erase" => assert_eq!(world.erase(f.value("v")?).is_ok(), count == 1),
        _ => world.verify()?,
    }
    Ok(())
}

#[ir_test]
fn a_deep_constant_is_printed_parsed_and_freed(world: &IrWorld) -> Result {
    world.parse("@g = global i64 0\ndefine i64 @f() {\n  ret i64 0\n}")?;
    let (f, context) = (world.function("f")?, world.context());
    let one = context.i64_type().const_int(1, false);
    let address = world.global("g")?.as_pointer_value().const_to_int(one.get_type());
    let deep = (0..25_000).fold(address, |inner, _| inner.const_xor(one).const_add(one));
    let end = f.blocks()[0].terminator().unwrap();
    world.set_operand(end, 0, deep)?;
    for text in
        [world.to_string(), world.normal_form(), end.to_string(), format!("{:?}", end.operands())]
    {
        assert_eq!(text.matches("xor (").count(), 25_000);
    }
    let copy = IrWorld::new();
    copy.parse(world.to_string())?;
    copy.run("verify")?;
    assert_contains(copy.to_string(), "ptrtoint (ptr @g to i64)");
    Ok(())
}
