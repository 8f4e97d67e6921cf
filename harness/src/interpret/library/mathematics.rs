//! `<math.h>`. An exact function is its intrinsic, and this machine's library gives the others.

use super::Handler;
use super::errno::{EDOM, ERANGE};
use crate::interpret::{
    Call, ChoiceKind, Class, Float, FloatOp, Format, Int, Kind, Layout, Machine, Reply, Step, Stop,
    Value, intrinsic,
};
use crate::llvm::exec::c_library::{MathFunction, math_function, with_errno};

/// Each with its intrinsic, and its type: the result and then the parameters, as `f` for a float,
/// `i` for an integer and `p` for a pointer.
const EXACT: [(&str, &str, &str); 21] = [
    ("fabs", "llvm.fabs", "ff"),
    ("sqrt", "llvm.sqrt", "ff"),
    ("floor", "llvm.floor", "ff"),
    ("ceil", "llvm.ceil", "ff"),
    ("trunc", "llvm.trunc", "ff"),
    ("round", "llvm.round", "ff"),
    ("roundeven", "llvm.roundeven", "ff"),
    ("rint", "llvm.rint", "ff"),
    ("nearbyint", "llvm.nearbyint", "ff"),
    ("copysign", "llvm.copysign", "fff"),
    ("fmin", "llvm.minnum", "fff"),
    ("fmax", "llvm.maxnum", "fff"),
    ("fminimum_num", "llvm.minimumnum", "fff"),
    ("fmaximum_num", "llvm.maximumnum", "fff"),
    ("fma", "llvm.fma", "ffff"),
    ("lround", "llvm.lround", "if"),
    ("llround", "llvm.llround", "if"),
    ("lrint", "llvm.lrint", "if"),
    ("llrint", "llvm.llrint", "if"),
    ("ldexp", "llvm.ldexp", "ffi"),
    ("scalbn", "llvm.ldexp", "ffi"),
];

pub fn find(name: &str) -> Option<Handler> {
    stems(name).find_map(|stem| -> Option<Handler> {
        Some(match stem {
            "fmod" => |machine, _, call| {
                computed(machine, call, "fff", &mut |machine, it| {
                    let result = it[0].apply(FloatOp::Rem, it[1]);
                    Ok(rounded(machine, call, result, it))
                })
            },
            "frexp" => |machine, _, call| {
                computed(machine, call, "ffp", &mut |machine, it| {
                    let (fraction, exponent) = match it[0].class() {
                        Class::Nan | Class::Infinite => (it[0], 0),
                        _ => it[0].split(),
                    };
                    let exponent = Int::signed(32, exponent.into()).into();
                    machine.store_aligned(call.pointer(1)?, &Layout::int(32), &exponent)?;
                    Ok(machine.rounded(call.flags, fraction, it))
                })
            },
            "modf" => |machine, _, call| {
                computed(machine, call, "ffp", &mut |machine, _| {
                    let first = Call { arguments: &call.arguments[..1], ..*call };
                    let parts =
                        intrinsic::find("llvm.modf").expect("it has a model")(machine, &first)?;
                    machine.store_aligned(
                        call.pointer(1)?,
                        call.argument_type(0),
                        &parts.parts()[1],
                    )?;
                    Ok(parts.parts()[0].clone())
                })
            },
            "sincos" => |machine, _, call| {
                computed(machine, call, "-fpp", &mut |machine, it| {
                    for (index, name) in [(1, "sin"), (2, "cos")] {
                        let function = math_function(name).expect("it is in the table");
                        let value = approximate(machine, call, function, it)?;
                        machine.store_aligned(
                            call.pointer(index)?,
                            call.argument_type(0),
                            &value,
                        )?;
                    }
                    Ok(Value::Void)
                })
                .and(call.returns(()))
            },
            _ if EXACT.iter().any(|entry| entry.0 == stem) => {
                |machine, _, call| exact(machine, call)
            }
            _ if math_function(stem).is_some() => |machine, _, call| {
                let function = stems(call.name()).find_map(math_function).expect("`find` knew it");
                let letters = if let MathFunction::Unary(..) = function { "ff" } else { "fff" };
                computed(machine, call, letters, &mut |machine, it| {
                    approximate(machine, call, function, it)
                })
            },
            _ => return None,
        })
    })
}

/// The name, and the name without the letter for `float` or `long double`.
fn stems(name: &str) -> impl Iterator<Item = &str> {
    [name].into_iter().chain(name.strip_suffix(['f', 'l']))
}

fn check_type(call: &Call, letters: &str) -> Step {
    let signature = &call.callee.signature;
    let types = || [&signature.result].into_iter().chain(&signature.parameters);
    let first = signature.parameters.first().map(|ty| &ty.kind);
    let letter = |ty: &Layout| match ty.kind {
        Kind::Float(_) if Some(&ty.kind) == first => 'f',
        Kind::Int(_) => 'i',
        Kind::Pointer { .. } => 'p',
        Kind::Void => '-',
        _ => '?',
    };
    let fits = types().map(|ty| letter(ty)).eq(letters.chars()) && !signature.is_variadic;
    if fits { Ok(()) } else { Err(call.wrong_type()) }
}

/// `apply` gets the arguments that are floats. As with an intrinsic, poison gives poison.
fn computed(
    machine: &mut Machine,
    call: &Call,
    letters: &str,
    apply: &mut dyn FnMut(&mut Machine, &[Float]) -> Step<Value>,
) -> Step<Reply> {
    check_type(call, letters)?;
    let (ty, floats) =
        (call.argument_type(0), &call.arguments[..letters[1..].matches('f').count()]);
    machine.map_floats(ty, ty, call.flags, floats, apply).map(Reply::Return)
}

fn exact(machine: &mut Machine, call: &Call) -> Step<Reply> {
    let entry = stems(call.name()).find_map(|stem| EXACT.iter().find(|entry| entry.0 == stem));
    let &(_, name, letters) = entry.expect("`find` knew it");
    check_type(call, letters)?;
    let value = intrinsic::find(name).expect("it has a model")(machine, call)?;
    if let ("llvm.sqrt" | "llvm.ldexp", Some(format)) = (name, call.result_type().format())
        && let (Value::Int(result), Value::Int(operand)) = (&value, &call.arguments[0])
    {
        let [result, operand] = [result, operand].map(|int| format.with_bits(int.low128()));
        let errno = match (operand.class(), result.class()) {
            (Class::Normal | Class::Subnormal, Class::Zero | Class::Infinite) => ERANGE,
            _ => domain_error(result, &[operand]),
        };
        machine.set_errno(call, errno);
    }
    Ok(Reply::Return(value))
}

fn domain_error(result: Float, operands: &[Float]) -> i32 {
    if result.is_nan() && !operands.iter().any(|operand| operand.is_nan()) { EDOM } else { 0 }
}

fn rounded(machine: &mut Machine, call: &Call, result: Float, operands: &[Float]) -> Value {
    machine.set_errno(call, domain_error(result, operands));
    machine.rounded(call.flags, result, operands)
}

fn approximate(
    machine: &mut Machine,
    call: &Call,
    function: MathFunction,
    operands: &[Float],
) -> Step<Value> {
    let format = operands[0].format;
    let single = |index: usize| f32::from_bits(operands[index].bits as u32);
    let double = |index: usize| f64::from_bits(operands[index].bits as u64);
    let (bits, errno) = with_errno(|| match (format, function) {
        (Format::Single, MathFunction::Unary(it, _)) => Some(it(single(0)).to_bits().into()),
        (Format::Single, MathFunction::Binary(it, _)) => {
            Some(it(single(0), single(1)).to_bits().into())
        }
        (Format::Double, MathFunction::Unary(_, it)) => Some(it(double(0)).to_bits()),
        (Format::Double, MathFunction::Binary(_, it)) => Some(it(double(0), double(1)).to_bits()),
        _ => None,
    });
    let bits =
        bits.ok_or_else(|| Stop::refused(format_args!("`@{}` of `{format}`", call.name())))?;
    machine.set_errno(call, errno);
    machine.note(ChoiceKind::Approximation);
    Ok(machine.rounded(call.flags, format.with_bits(bits.into()), operands))
}
