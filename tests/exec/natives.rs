//! Rust's `extern "C"` functions, given by address.

use ir_harness::exec::UncheckedFunction;
use ir_harness::prelude::*;

use crate::common::{assert_contains, error_of};

extern "C" fn scale(factor: i8, x: f64) -> f64 {
    f64::from(factor) * x
}

const SCALES: &str = "
    declare double @scale(i8, double)
    define double @f(i32 %wide) {
      %factor = trunc i32 %wide to i8
      %y = call double @scale(i8 %factor, double 1.5)
      ret double %y
    }
    define ptr @address() { ret ptr @scale }";

#[ir_test]
fn the_code_calls_the_function_itself(world: &IrWorld) -> Result {
    world.parse(SCALES)?;
    let function = scale as extern "C" fn(_, _) -> _;
    let typed = world.jit().define_address("scale", function).compile()?;
    assert_eq!(typed.call::<f64>("f", (0x1234_56fe,))?, -3.0);
    // SAFETY: it is declared with its type, and 2 needs no extension.
    let unchecked = unsafe { UncheckedFunction::new(function as *const ()) };
    let untyped = world.jit().define_address("scale", unchecked).compile()?;
    assert_eq!(untyped.call::<f64>("f", (2,))?, 3.0);
    assert_eq!(typed.call::<*const ()>("address", ())?, function as *const ());
    Ok(())
}

#[ir_test]
#[rstest]
#[case("(i8, double)", "(i8, double, i32)", "its Rust function has the type `double (i8, double)`")]
#[case("declare double", "declare ghccc double", "is not called as C calls")]
#[case("(i8, double)", "(i8 zeroext, double)", "is `zeroext`, but its Rust type needs `signext`")]
#[case("@scale", "@other", "declares no function `@scale`")]
fn a_function_that_does_not_fit_is_refused(
    world: &IrWorld,
    #[case] old: &str,
    #[case] new: &str,
    #[case] message: &str,
) -> Result {
    world.parse(SCALES.replace(old, new))?;
    let jit = world.jit().define_address("scale", scale as extern "C" fn(_, _) -> _).compile();
    assert_contains(error_of(jit), message);
    Ok(())
}
