use ir_harness::prelude::*;

fn _test() -> Result {
    let f = {
        let world = IrWorld::new();
        world.function("f")?
    };
    f.blocks();
    Ok(())
}

fn main() {}
