use crate::interpret::{Flags, FloatOp, Layout, Machine, Operation, Step, Stop, Value};

/// What an `atomicrmw` of floats stores.
pub fn update_float(
    machine: &mut Machine,
    name: &str,
    ty: &Layout,
    operands: &[Value],
) -> Step<Value> {
    match name {
        "fadd" => machine.compute(&Operation::Float(FloatOp::Add), Flags::NONE, ty, operands),
        "fsub" => machine.compute(&Operation::Float(FloatOp::Sub), Flags::NONE, ty, operands),
        _ => Err(Stop::refused(format_args!("`atomicrmw {name}`"))),
    }
}
