//! The functions whose rounding LLVM leaves to the C library. This machine's library gives them.

use super::Handler;
use super::float::{floats, with_int};
use super::integer::unzipped;
use crate::interpret::{
    Call, ChoiceKind, Flags, Float, FloatOp, Format, Machine, Step, Stop, Value,
};

/// One function, for `float` and for `double`.
type Pair = (fn(&[f32]) -> f32, fn(&[f64]) -> f64);

macro_rules! both {
    (|$it:ident| $body:expr) => {
        (|$it| $body, |$it| $body)
    };
}

macro_rules! library {
    (|$it:ident| $body:expr) => {
        |machine, call| {
            floats(machine, call, &mut |machine, it| {
                approximate(machine, call.flags, both!(|$it| $body), it)
            })
        }
    };
}

pub fn find(name: &str) -> Option<Handler> {
    Some(match name {
        "sin" => library!(|it| it[0].sin()),
        "cos" => library!(|it| it[0].cos()),
        "tan" => library!(|it| it[0].tan()),
        "asin" => library!(|it| it[0].asin()),
        "acos" => library!(|it| it[0].acos()),
        "atan" => library!(|it| it[0].atan()),
        "atan2" => library!(|it| it[0].atan2(it[1])),
        "sinh" => library!(|it| it[0].sinh()),
        "cosh" => library!(|it| it[0].cosh()),
        "tanh" => library!(|it| it[0].tanh()),
        "exp" => library!(|it| it[0].exp()),
        "exp2" => library!(|it| it[0].exp2()),
        "exp10" => |machine, call| {
            let power: Pair = (|it| 10f32.powf(it[0]), |it| 10f64.powf(it[0]));
            floats(machine, call, &mut |machine, it| approximate(machine, call.flags, power, it))
        },
        "log" => library!(|it| it[0].ln()),
        "log2" => library!(|it| it[0].log2()),
        "log10" => library!(|it| it[0].log10()),
        "pow" => library!(|it| it[0].powf(it[1])),
        "sincos" => sine_and_cosine,
        "powi" => |machine, call| {
            with_int(machine, call, |machine, flags, base, exponent| {
                machine.note(ChoiceKind::Approximation);
                let (one, count) = (base.format.round_f64(1.0), exponent.abs());
                let (mut product, mut square) = (one, base);
                for bit in 0..count.active_bits() {
                    if count.bit(bit) {
                        product = product.apply(FloatOp::Mul, square);
                    }
                    square = square.apply(FloatOp::Mul, square);
                }
                let result =
                    if exponent.is_negative() { one.apply(FloatOp::Div, product) } else { product };
                machine.rounded(flags, result, &[base])
            })
        },
        _ => return None,
    })
}

fn approximate(
    machine: &mut Machine,
    flags: Flags,
    (single, double): Pair,
    operands: &[Float],
) -> Step<Value> {
    let format = operands[0].format;
    let numbers: Vec<f64> = operands.iter().map(|operand| operand.to_f64()).collect();
    let result = match format {
        Format::X87 | Format::Quad => {
            return Err(Stop::refused(format_args!(
                "inexact mathematical functions of `{format}`"
            )));
        }
        Format::Double => double(&numbers),
        _ => single(&numbers.iter().map(|&number| number as f32).collect::<Vec<_>>()).into(),
    };
    machine.note(ChoiceKind::Approximation);
    Ok(machine.rounded(flags, format.round_f64(result), operands))
}

fn sine_and_cosine(machine: &mut Machine, call: &Call) -> Step<Value> {
    let functions: [Pair; 2] = [both!(|it| it[0].sin()), both!(|it| it[0].cos())];
    let pairs = floats(machine, call, &mut |machine, it| {
        functions.iter().map(|&function| approximate(machine, call.flags, function, it)).collect()
    })?;
    Ok(unzipped(&pairs, call.argument_type(0)))
}
