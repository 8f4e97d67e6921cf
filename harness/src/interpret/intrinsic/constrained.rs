//! Constrained floating point, where it rounds to the nearest. No run can change the rounding mode
//! or read the exception flags, so each is then the plain operation.

use super::{Handler, float, mathematics};
use crate::interpret::{
    Body, Call, Cast, Constant, FloatOp, Machine, Operation, Step, Stop, Value,
};

const PREFIX: &str = "llvm.experimental.constrained.";
/// In the order of the bits of [`Operation::FCmp`].
const PREDICATES: [&str; 15] = [
    "false", "oeq", "ogt", "oge", "olt", "ole", "one", "ord", "uno", "ueq", "ugt", "uge", "ult",
    "ule", "une",
];

pub fn find(name: &str) -> Option<Handler> {
    name.starts_with("constrained.").then_some(as_plain)
}

fn as_plain(machine: &mut Machine, call: &Call) -> Step<Value> {
    let Body::Intrinsic(stem, _) = &call.callee.body else { unreachable!("it is an intrinsic") };
    let text = |&slot| match call.caller.constant(slot) {
        Some(Constant::Text(text)) => text.as_deref(),
        _ => None,
    };
    let (name, texts) =
        (&stem[PREFIX.len()..], call.slots.iter().filter_map(text).collect::<Vec<_>>());
    let is_directed = |mode: &&&str| {
        mode.starts_with("round.") && !matches!(**mode, "round.tonearest" | "round.dynamic")
    };
    if let Some(mode) = texts.iter().find(is_directed) {
        return Err(Stop::refused(format_args!("the rounding mode `{mode}`")));
    }
    let (arguments, from) =
        (&call.arguments[..call.arguments.len() - texts.len()], call.argument_type(0).clone());
    let outcomes = PREDICATES.iter().position(|predicate| texts.first() == Some(predicate));
    let operation = match (outcomes, FloatOp::named(name), Cast::named(name)) {
        (Some(outcomes), ..) => Operation::FCmp(outcomes as u32, from),
        (_, Some(operation), _) => Operation::Float(operation),
        // `llvm.trunc` rounds, and is not the cast of that name.
        (.., Some(cast)) if cast != Cast::Trunc => Operation::Cast(cast, from),
        _ => {
            let plain = float::find(name).or_else(|| mathematics::find(name));
            let plain =
                plain.ok_or_else(|| Stop::refused(format_args!("the intrinsic `{stem}`")))?;
            return plain(machine, &Call { arguments, ..*call });
        }
    };
    machine.compute(&operation, call.flags, call.result_type(), arguments)
}
