use super::Address;

/// A function for [`define_address`](crate::exec::JitBuilder::define_address) whose type cannot be
/// checked, such as one that takes a reference or a struct.
///
/// ```
/// # use ir_harness::prelude::*;
/// # let world = &IrWorld::new();
/// use ir_harness::exec::UncheckedFunction;
///
/// extern "C" fn bump(count: &mut i32) {
///     *count += 1;
/// }
///
/// ir!(world, fn bump(_: ptr); fn f(count: ptr) { @bump(count); });
/// // SAFETY: the code passes a pointer to an `i32`.
/// let bump = unsafe { UncheckedFunction::new(bump as *const ()) };
/// let mut count = 1;
/// world.jit().define_address("bump", bump).compile()?.call::<()>("f", (&mut count,))?;
/// assert_eq!(count, 2);
/// # Ok::<(), Error>(())
/// ```
#[derive(Clone, Copy)]
pub struct UncheckedFunction(pub(crate) Address);

impl UncheckedFunction {
    /// Takes the address of a function.
    ///
    /// # Safety
    /// Each declaration that it is given for passes arguments and takes the result as the function
    /// expects, on this machine.
    pub unsafe fn new(function: *const ()) -> UncheckedFunction {
        UncheckedFunction(Address(function as usize))
    }
}
