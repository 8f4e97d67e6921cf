//! Intrinsics that inform the optimiser, and those that end a run.

use super::Handler;
use crate::interpret::{Reason, Stop, Value};

pub fn find(name: &str) -> Option<Handler> {
    Some(match name {
        "assume" => |_, call| match &call.arguments[0] {
            Value::Int(bit) if !bit.is_zero() => Ok(Value::Void),
            other => Err(Stop::undefined("an assumption is false").because_of(other)),
        },
        "expect" | "expect.with.probability" | "ssa.copy" => {
            |_, call| Ok(call.arguments[0].clone())
        }
        "dbg.value"
        | "dbg.declare"
        | "dbg.assign"
        | "dbg.label"
        | "donothing"
        | "sideeffect"
        | "experimental.noalias.scope.decl" => |_, _| Ok(Value::Void),
        "trap" => |_, _| Err(Stop::new(Reason::Abort).with_detail("`llvm.trap`")),
        "eh.typeid.for" => |machine, call| Ok(Value::int(32, machine.type_id(call.pointer(0)?))),
        _ => return None,
    })
}
