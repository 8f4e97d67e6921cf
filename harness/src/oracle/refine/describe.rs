//! What a run did, in words.

use super::matcher::Miss;
use super::mismatch::Mismatch;
use super::record::{Action, Discord, OutsideCall, printed};
use crate::interpret::library::Output;
use crate::interpret::{
    AccessKind, Byte, Call, Explainer, FunctionId, Kind, Layout, MemoryAccess, Program, Reason,
    Reply, Step, Value,
};

pub const CAPTURED: &str = ", a pointer that an attribute promises not to capture";
const MAX_SHOWN_BYTES: usize = 16;
const MAX_SHOWN_TEXT: usize = 100;

/// What the two runs do where they part.
pub struct Contrast {
    /// `None` until the end of the earlier run is filled in.
    pub before: Option<String>,
    pub after: String,
}

impl Contrast {
    /// Says where in the run this is.
    pub fn after_actions(self, agreed: &[Action]) -> Contrast {
        let lead = match agreed {
            [] => return self,
            [only] => format!("{}, and then ", only.text()),
            [earlier @ .., last] => {
                format!("after {} other outside effects {}, and then ", earlier.len(), last.text())
            }
        };
        Contrast { before: self.before.map(|text| lead.clone() + &text), after: lead + &self.after }
    }
}

/// With where its poison came from.
fn value(explainer: Explainer, value: &Value, ty: &Layout) -> String {
    let text = explainer.value(value, ty);
    match value.ill_defined_part() {
        Some(Value::Poison(origin)) => format!("{text}, from {}", explainer.origin(*origin)),
        _ => text,
    }
}

pub fn ending(explainer: Explainer, function: FunctionId, ending: &Step<Reply>) -> String {
    let ty = &explainer.machine.program.functions[function].signature.result;
    match ending {
        Ok(Reply::Return(_)) if ty.kind == Kind::Void => "returns".to_owned(),
        Ok(Reply::Return(result)) => format!("returns {}", value(explainer, result, ty)),
        Ok(Reply::Throw(handle)) => match explainer.machine.thrown(*handle) {
            Some(thrown) if explainer.machine.symbol_at(thrown.type_info).is_some() => {
                format!("throws an exception of the type `@{}`", thrown.type_name)
            }
            _ => "throws".to_owned(),
        },
        Err(stop) => match stop.reason() {
            Reason::Halted => {
                format!("never comes back from {}", explainer.instruction(stop.0.stack[0]))
            }
            Reason::Undefined(_) => format!("has {}", explainer.stop(stop)),
            _ => explainer.stop(stop),
        },
    }
}

pub fn call(explainer: Explainer, call: &Call) -> String {
    let argument = |(index, argument)| {
        let ty = call.argument_type(index);
        format!("{ty} {}", explainer.value(argument, ty))
    };
    let arguments: Vec<String> = call.arguments.iter().enumerate().map(argument).collect();
    match call.callee.is_stand_in() {
        true => format!("calls a pointer with ({})", arguments.join(", ")),
        false => format!("calls @{}({})", call.name(), arguments.join(", ")),
    }
}

/// Of a call that the earlier run does not make.
pub fn new_call(explainer: Explainer, new: &Call, before: &Program) -> String {
    let mut text = call(explainer, new);
    let poison = new.arguments.iter().find_map(|argument| match argument.ill_defined_part() {
        Some(Value::Poison(origin)) => Some(*origin),
        _ => None,
    });
    if let Some(origin) = poison {
        text += &format!(", with poison from {}", explainer.origin(origin));
    }
    if !new.callee.is_stand_in() && before.function_named(new.name()).is_none() {
        text +=
            &format!("\nif the pass is meant to add calls of `@{}`, name it as a hook", new.name());
    }
    text
}

pub fn discord(
    explainer: Explainer,
    recorded: &OutsideCall,
    later: &Call,
    discord: &Discord,
    mismatch: &Mismatch,
    before: &Program,
) -> Contrast {
    let (earlier, text) = (&recorded.text, new_call(explainer, later, before));
    let (before, after) = match discord {
        Discord::Call => (earlier.clone(), text),
        Discord::Output => (
            format!("{earlier}, having printed {} bytes", recorded.printed),
            format!("{text}, having printed {}", printed(explainer.machine)),
        ),
        Discord::Memory => {
            let [own, twin] = bytes(explainer, &mismatch.bytes);
            (format!("{earlier}, which can read {own}"), format!("{text}, which can read {twin}"))
        }
        Discord::Promise(what) => (
            format!("{earlier}, which may {what}"),
            format!("{text}, but an attribute rules that out"),
        ),
    };
    Contrast { before: Some(before), after }
}

pub fn volatile(explainer: Explainer, access: &MemoryAccess) -> String {
    let (place, size) = (explainer.pointer(access.pointer), access.size);
    let stored = match &access.value {
        Value::Int(int) => format!(" {int}"),
        Value::Poison(_) => " poison".to_owned(),
        _ => String::new(),
    };
    match access.kind {
        AccessKind::Write => format!("stores{stored} to {size} volatile bytes at {place}"),
        _ => format!("loads {size} volatile bytes at {place}"),
    }
}

/// The first line that differs, in standard output or else in standard error.
pub fn output([before, after]: [&Output; 2]) -> Option<Contrast> {
    let streams = [
        ([&before.stdout, &after.stdout], ""),
        ([&before.stderr, &after.stderr], " to standard error"),
    ];
    let (texts, stream) = streams.into_iter().find(|([own, twin], _)| own != twin)?;
    let common = texts[0].iter().zip(texts[1]).take_while(|(own, twin)| own == twin).count();
    let start = texts[0][..common].iter().rposition(|&byte| byte == b'\n').map_or(0, |end| end + 1);
    let start = start.max(common.saturating_sub(MAX_SHOWN_TEXT / 2));
    let [before, after] =
        texts.map(|text| match text[start..].split_inclusive(|&byte| byte == b'\n').next() {
            Some(line) => format!(
                "prints \"{}\"{stream}",
                line[..line.len().min(MAX_SHOWN_TEXT)].escape_ascii()
            ),
            None => format!("prints no more{stream}"),
        });
    Some(Contrast { before: Some(before), after })
}

/// The first bytes in a row that differ, as each side has them. The explainer is the later run's.
pub fn bytes(explainer: Explainer, misses: &[Miss]) -> [String; 2] {
    let Some(first) = misses.first() else { return Default::default() };
    let in_a_row = misses.iter().zip(0..).take_while(|(miss, nth)| miss.at == first.at.plus(*nth));
    let row: Vec<&Miss> = in_a_row.map(|(miss, _)| miss).take(MAX_SHOWN_BYTES).collect();
    let byte = |byte: Byte| match byte {
        Byte { poison: Some(_), .. } => "poison".to_owned(),
        Byte { undef: 1.., .. } => "undef".to_owned(),
        Byte { bits, .. } => format!("{bits:#04x}"),
    };
    let (noun, place) =
        (if row.len() == 1 { "byte" } else { "bytes" }, explainer.pointer(first.at));
    let mut texts = [0, 1].map(|side| {
        let shown: Vec<String> = row.iter().map(|miss| byte(miss.bytes[side])).collect();
        format!("the {noun} {} at {place}", shown.join(" "))
    });
    if let Some(origin) = row.iter().find_map(|miss| miss.bytes[1].poison) {
        texts[1] += &match explainer
            .machine
            .memory
            .object(first.at.provenance)
            .is_some_and(|it| it.is_live())
        {
            true => format!(", from {}", explainer.origin(origin)),
            false => ", whose life has ended".to_owned(),
        };
    }
    texts
}
