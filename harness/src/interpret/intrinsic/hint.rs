//! Intrinsics that inform the optimiser, that ask it something, and that end a run.

use super::Handler;
use crate::interpret::{
    Bundle, Call, ChoiceKind, Int, Machine, Pointer, Reason, Step, Stop, Value,
};

pub fn find(name: &str) -> Option<Handler> {
    Some(match name {
        "assume" => assume,
        "expect"
        | "expect.with.probability"
        | "ssa.copy"
        | "annotation"
        | "ptr.annotation"
        | "launder.invariant.group"
        | "strip.invariant.group"
        | "threadlocal.address" => |_, call| Ok(call.arguments[0].clone()),
        "dbg.value"
        | "dbg.declare"
        | "dbg.assign"
        | "dbg.label"
        | "donothing"
        | "sideeffect"
        | "noalias.scope.decl"
        | "var.annotation"
        | "codeview.annotation"
        | "prefetch"
        | "fake.use"
        | "pseudoprobe" => |_, call| Ok(Value::zero(call.result_type())),
        "trap" | "ubsantrap" => {
            |_, call| Err(Stop::new(Reason::Abort).with_detail(format_args!("`{}`", call.name())))
        }
        "guard" => |_, call| match call.int(0)?.is_zero() {
            true => Err(Stop::refused("deoptimisation")),
            false => Ok(Value::Void),
        },
        "eh.typeid.for" => |machine, call| Ok(Value::int(32, machine.type_id(call.pointer(0)?))),
        // Inlining can make any value a constant.
        "is.constant" => |machine, _| Ok(either(machine, false)),
        "allow.runtime.check" | "allow.ubsan.check" | "widenable.condition" => {
            |machine, _| Ok(either(machine, true))
        }
        "objectsize" => |machine, call| {
            machine.note(ChoiceKind::Unspecified);
            let width = call.result_type().width();
            Ok(if call.int(1)?.is_zero() { Int::ones(width) } else { Int::zero(width) }.into())
        },
        // The Language Reference lets these be null when the answer is not known.
        "returnaddress" | "frameaddress" => |machine, _| {
            machine.note(ChoiceKind::Unspecified);
            Ok(Pointer::NULL.into())
        },
        _ => return None,
    })
}

fn either(machine: &mut Machine, default: bool) -> Value {
    machine.choose_among(ChoiceKind::Unspecified, [default.into(), (!default).into()]).into()
}

fn assume(machine: &mut Machine, call: &Call) -> Step<Value> {
    if !matches!(&call.arguments[0], Value::Int(bit) if !bit.is_zero()) {
        return Err(Stop::undefined("an assumption is false").because_of(&call.arguments[0]));
    }
    call.site.bundles.iter().try_for_each(|bundle| assume_bundle(machine, call, bundle))?;
    Ok(Value::Void)
}

fn assume_bundle(machine: &mut Machine, call: &Call, bundle: &Bundle) -> Step {
    let values: Vec<Value> = bundle.operands.iter().map(|&slot| machine.value(slot)).collect();
    let holds = match (&*bundle.tag, &values[..]) {
        ("ignore" | "cold", _) => true,
        ("noundef", [value]) => value.ill_defined_part().is_none(),
        ("nonnull", [Value::Pointer(pointer)]) => !pointer.is_null(),
        ("nonnull", [_]) => false,
        ("align", [Value::Pointer(pointer), Value::Int(alignment), rest @ ..])
            if alignment.count_ones() == 1 =>
        {
            let offset = match rest.first() {
                Some(Value::Int(offset)) => offset.low_signed() as u64,
                Some(_) => {
                    return Err(Stop::refused(
                        "an assumed alignment whose offset is poison or undef",
                    ));
                }
                None => 0,
            };
            pointer.address.wrapping_sub(offset).trailing_zeros()
                >= alignment.trailing_zeros().min(64)
        }
        // Only null is a multiple of a number that is no alignment.
        ("align", [Value::Pointer(pointer), Value::Int(_)]) => pointer.is_null(),
        ("dereferenceable_or_null", [Value::Pointer(pointer), _]) if pointer.is_null() => true,
        (
            "dereferenceable" | "dereferenceable_or_null",
            [Value::Pointer(pointer), Value::Int(size)],
        ) => {
            let ty = &call.caller.types[bundle.operands[0] as usize];
            machine.check_dereferenceable(*pointer, ty, size.saturated()).is_ok()
        }
        ("separate_storage", [Value::Pointer(first), Value::Pointer(second)]) => {
            let object = |pointer: &Pointer| {
                machine.memory.object(pointer.provenance).map(|it| it.provenance)
            };
            object(first).is_none() || object(first) != object(second)
        }
        (tag, _) => {
            return Err(Stop::refused(format_args!("the assumption `{tag}` on these operands")));
        }
    };
    if holds {
        Ok(())
    } else {
        Err(Stop::undefined("an assumption is false").with_detail(format_args!("`{}`", bundle.tag)))
    }
}
