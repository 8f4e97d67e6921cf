use ir_harness::prelude::*;

#[test]
fn every_rule_of_the_stored_format() -> Result {
    let world = IrWorld::new();
    world.parse(include_str!("every_rule.ll"))?;
    assert_ir_snapshot!(world);
    assert_ir_snapshot!("function", world.function("f")?);
    assert_ir_snapshot!(world.cfg("f")?, @"
    %bb#0: br -> %bb#1
    %bb#1: switch -> %bb#1, %bb#2
    %bb#2: invoke -> %bb#3, %bb#4
    %bb#3: ret
    %bb#4: unreachable
    ");
    Ok(())
}
