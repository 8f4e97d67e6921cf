use std::ffi::c_void;

use ir_harness::analysis::RawExpr;
use ir_harness::prelude::*;

use crate::{COUNTED, build_plugin, function_f};

type Stride = extern "C" fn(*mut c_void, *mut c_void, *const c_void) -> *const c_void;

#[ir_test]
fn a_users_cpp_borrows_the_analyses(world: &IrWorld) -> Result {
    // SAFETY: the library has no initialiser of its own.
    let library =
        unsafe { libloading::Library::new(build_plugin::build("tests/analysis/own_cpp.cpp")) }?;
    // SAFETY: the function has that type.
    let stride = unsafe { library.get::<Stride>(b"stride") }?;
    let f = function_f(world, COUNTED);
    let scev = world.scev(f);
    let stride_of = |expr| {
        scev.with_raw(|raw| {
            let found = stride(raw.scalar_evolution(), raw.loop_info(), raw.expr(expr));
            // SAFETY: it comes from the `ScalarEvolution` that is lent.
            raw.adopt(unsafe { RawExpr::new(found) })
        })
    };
    assert_eq!(stride_of(scev.of(f.value("p")?)).unwrap().as_constant(), Some(8));
    assert_eq!(stride_of(scev.of(f.value("n")?)), None);
    Ok(())
}
