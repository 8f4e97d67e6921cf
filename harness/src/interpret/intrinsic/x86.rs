//! The integer vector instructions of x86 that InstCombine rewrites, as Intel's manual gives them.

use super::Handler;
use crate::interpret::{Call, Int, Machine, Step, Value};

/// A wide instruction repeats its work in each part of this many bits.
const PART_WIDTH: usize = 128;

pub fn find(name: &str) -> Option<Handler> {
    Some(match mnemonic(name.strip_prefix("x86.")?)? {
        "psll" | "pslli" | "psllv" | "psrl" | "psrli" | "psrlv" | "psra" | "psrai" | "psrav" => {
            shift
        }
        "pavg" => |machine, call| {
            lanewise(machine, call, |it| (unsigned(&it[0]) + unsigned(&it[1]) + 1) >> 1)
        },
        "psign" => {
            |machine, call| lanewise(machine, call, |it| signed(&it[0]) * signed(&it[1]).signum())
        }
        "pmulh" => {
            |machine, call| lanewise(machine, call, |it| (signed(&it[0]) * signed(&it[1])) >> 16)
        }
        "pmulhu" => |machine, call| {
            lanewise(machine, call, |it| (unsigned(&it[0]) * unsigned(&it[1])) >> 16)
        },
        "pmul" if name.contains(".hr.sw") => |machine, call| {
            lanewise(machine, call, |it| (((signed(&it[0]) * signed(&it[1])) >> 14) + 1) >> 1)
        },
        "pblendvb" => |machine, call| {
            machine.lanewise(call.result_type(), call.arguments, &mut |machine, lanes| {
                Ok(machine
                    .pick(&lanes[2])
                    .map_or_else(Value::Poison, |it| lanes[usize::from(it.is_negative())].clone()))
            })
        },
        "phadd" | "phsub" => horizontal,
        "pmadd" | "pmaddw" | "pmaddubs" => multiply_add,
        "packsswb" | "packssdw" | "packuswb" | "packusdw" => pack,
        "psad" if name.contains(".bw") => sum_of_differences,
        "pshuf" if name.contains(".pshuf.b") => shuffle_bytes,
        _ => return None,
    })
}

/// Of a name such as `sse2.psrl.d`. The forms for MMX work on one wide lane, and have none.
fn mnemonic(name: &str) -> Option<&str> {
    let mut words = name.split('.');
    let is_modelled = match words.next()? {
        "sse2" | "sse41" | "avx2" | "avx512" => true,
        "ssse3" => name.ends_with(".128"),
        _ => false,
    };
    words.next().filter(|_| is_modelled)
}

fn signed(lane: &Int) -> i128 {
    lane.low_signed().into()
}

fn unsigned(lane: &Int) -> i128 {
    lane.low().into()
}

fn saturated(number: i128, width: u32, is_signed: bool) -> i128 {
    let (span, half) = (1 << width, 1 << (width - 1));
    if is_signed { number.clamp(-half, half - 1) } else { number.clamp(0, span - 1) }
}

/// Each lane of the result is a function of some scalars, and poison if one of them is.
fn build(
    machine: &mut Machine,
    call: &Call,
    sources: impl Fn(usize) -> Vec<Value>,
    compute: impl Fn(&[Int]) -> i128,
) -> Step<Value> {
    let (ty, lane) = (call.result_type(), call.result_type().lane());
    let mut apply =
        |_: &mut Machine, ints: &[Int]| Ok(Int::signed(lane.width(), compute(ints)).into());
    (0..ty.scalars as usize)
        .map(|index| machine.map_ints(lane, &sources(index), &mut apply))
        .collect()
}

fn lanewise(machine: &mut Machine, call: &Call, compute: fn(&[Int]) -> i128) -> Step<Value> {
    build(
        machine,
        call,
        |index| call.arguments.iter().map(|it| it.lane(index).clone()).collect(),
        compute,
    )
}

/// A count that is too large shifts all bits out.
fn shift(machine: &mut Machine, call: &Call) -> Step<Value> {
    let mnemonic = mnemonic(&call.name()["llvm.x86.".len()..]).unwrap_or_default();
    let (width, counts) = (call.result_type().lane().width(), &call.arguments[1]);
    let sources = |index| {
        // One count for all lanes is a scalar, or the low 64 bits of a vector.
        let count = match mnemonic.ends_with('v') {
            true => &counts.parts()[index..=index],
            false => &counts.parts()[..counts.parts().len().min(64 / width as usize)],
        };
        [call.arguments[0].lane(index)].into_iter().chain(count).cloned().collect()
    };
    build(machine, call, sources, |ints| {
        let is_huge = ints[2..].iter().any(|high| !high.is_zero());
        let count = if is_huge { width.into() } else { ints[1].low().min(width.into()) };
        match &mnemonic[..4] {
            "psll" => unsigned(&ints[0]) << count,
            "psrl" => unsigned(&ints[0]) >> count,
            _ => signed(&ints[0]) >> count,
        }
    })
}

/// Each part of the result has half of its lanes from each argument. Gives the argument, and the
/// position among the halves that come from it.
fn half_of<'a>(call: &Call<'a>, index: usize) -> (&'a Value, usize) {
    let half = PART_WIDTH / call.result_type().lane().width() as usize / 2;
    (&call.arguments[index / half % 2], index / (2 * half) * half + index % half)
}

fn horizontal(machine: &mut Machine, call: &Call) -> Step<Value> {
    let (sign, saturates) =
        (if call.name().contains("phadd") { 1 } else { -1 }, call.name().contains(".sw"));
    let sources = |index| {
        let (argument, pair) = half_of(call, index);
        argument.parts()[2 * pair..][..2].to_vec()
    };
    build(machine, call, sources, |pair| {
        let result = signed(&pair[0]) + sign * signed(&pair[1]);
        if saturates { saturated(result, 16, true) } else { result }
    })
}

fn pack(machine: &mut Machine, call: &Call) -> Step<Value> {
    let (width, is_signed) = (call.result_type().lane().width(), call.name().contains("packss"));
    let sources = |index| {
        let (argument, lane) = half_of(call, index);
        vec![argument.lane(lane).clone()]
    };
    build(machine, call, sources, |lane| saturated(signed(&lane[0]), width, is_signed))
}

/// The lanes of both arguments that lie where a wider lane of the result does.
fn groups(call: &Call, index: usize) -> Vec<Value> {
    let size = call.arguments[0].parts().len() / call.result_type().scalars as usize;
    call.arguments.iter().flat_map(|it| &it.parts()[size * index..][..size]).cloned().collect()
}

fn multiply_add(machine: &mut Machine, call: &Call) -> Step<Value> {
    build(
        machine,
        call,
        |index| groups(call, index),
        |it| match it[0].width() {
            8 => saturated(
                unsigned(&it[0]) * signed(&it[2]) + unsigned(&it[1]) * signed(&it[3]),
                16,
                true,
            ),
            _ => signed(&it[0]) * signed(&it[2]) + signed(&it[1]) * signed(&it[3]),
        },
    )
}

fn sum_of_differences(machine: &mut Machine, call: &Call) -> Step<Value> {
    build(
        machine,
        call,
        |index| groups(call, index),
        |bytes| {
            bytes[..8].iter().zip(&bytes[8..]).map(|(a, b)| (unsigned(a) - unsigned(b)).abs()).sum()
        },
    )
}

fn shuffle_bytes(machine: &mut Machine, call: &Call) -> Step<Value> {
    let byte = |(index, control): (usize, &Value)| match machine.pick(control) {
        Ok(control) if control.is_negative() => Value::int(8, 0),
        Ok(control) => call.arguments[0].lane(index & !15 | control.low() as usize & 15).clone(),
        Err(origin) => Value::Poison(origin),
    };
    Ok(call.arguments[1].parts().iter().enumerate().map(byte).collect())
}
