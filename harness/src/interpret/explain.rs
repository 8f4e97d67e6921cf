//! Values and stops in words. Only this needs LLVM again, for the text of instructions.

use std::fmt::Write;

use super::{
    Cause, Function, Kind, Layout, Limit, Machine, ObjectKind, Origin, Pointer, Provenance, Reason,
    Site, Slot, Stop, Value,
};
use crate::Error;
use crate::llvm::{Func, Mod, Opcode, Val};

const MAX_SHOWN_CALLS: usize = 12;
const MAX_SHOWN_PARTS: usize = 32;

/// `module` is the one that the machine's program was lowered from, or a copy of it, unchanged.
#[derive(Clone, Copy)]
pub struct Explainer<'a> {
    pub machine: &'a Machine,
    pub module: Mod,
}

impl Explainer<'_> {
    /// Undefined behaviour and an abort are faults. A refusal or a limit decides nothing.
    pub fn error(self, stop: &Stop) -> Error {
        match stop.reason() {
            Reason::Refused | Reason::Limit(_) => Error::undecided(self.stop(stop)),
            _ => Error::fault(self.stop(stop)),
        }
    }

    /// The whole message. The machine has not been reset since.
    pub fn stop(self, stop: &Stop) -> String {
        let report = &stop.0;
        let detail = &report.detail;
        let mut text = match report.reason {
            Reason::Undefined(rule) if detail.is_empty() => format!("undefined behaviour: {rule}"),
            Reason::Undefined(rule) => format!("undefined behaviour: {rule}: {detail}"),
            Reason::Refused => format!("the interpreter has no model of {detail}"),
            Reason::Limit(Limit::Steps) => {
                format!("the run did not end within {detail} instructions")
            }
            Reason::Limit(Limit::Memory) => {
                format!("the run needs more than {detail} bytes of memory")
            }
            Reason::Limit(Limit::Depth) => format!("the run nests more than {detail} calls"),
            Reason::Exit(status) => format!("the program exited with status {status}"),
            Reason::Abort => format!("the program aborted, by {detail}"),
            Reason::Halted => detail.clone(),
        };
        let mut line = |line: String| _ = write!(text, "\n  {line}");
        if let Some(&site) = report.stack.first() {
            line(format!("at {}", self.place(site)));
            let operands = self.operands(site, &report.operands);
            if !operands.is_empty() {
                line(format!("with {}", operands.join(", ")));
            }
        }
        if let Some(origin) = report.poison {
            line(format!("the poison came from {}", self.origin(origin)));
        }
        for &site in report.stack.iter().skip(1).take(MAX_SHOWN_CALLS) {
            line(format!("called by {}", self.place(site)));
        }
        if let Some(more @ 1..) = report.stack.len().checked_sub(1 + MAX_SHOWN_CALLS) {
            line(format!("and {more} more calls"));
        }
        text
    }

    /// Such as "the signed overflow of `%r = add nsw i32 %x, 2`".
    pub fn origin(self, origin: Origin) -> String {
        match (self.machine.program.locate(origin.site), origin.cause) {
            (Some((function, _)), Cause::Constant) => {
                format!("a constant in `@{}`", function.symbol.name)
            }
            (Some(_), cause) => format!(
                "{} {}{}",
                cause.text(),
                self.instruction(origin.site),
                self.source(origin.site)
            ),
            (None, Cause::Input) => Cause::Input.text().to_owned(),
            (None, Cause::Constant) => "the initialiser of a global".to_owned(),
            (None, cause) => format!("{} a parameter", cause.text()),
        }
    }

    /// LLVM's text of an instruction on one line, in backticks.
    pub fn instruction(self, site: Site) -> String {
        let text = self.original(site).map(|value| value.to_string()).unwrap_or_default();
        let text = text.split(", !dbg").next().unwrap_or_default();
        format!("`{}`", text.split_whitespace().collect::<Vec<_>>().join(" "))
    }

    /// The instruction or the parameter that a site was lowered from.
    pub fn original(self, site: Site) -> Option<Val> {
        let (function, slot) = self.machine.program.locate(site)?;
        let original = self.function(function)?;
        original.instructions().map(|inst| *inst).chain(original.arguments()).nth(slot as usize)
    }

    fn function(self, function: &Function) -> Option<Func> {
        self.module.globals().get(function.symbol.position)?.as_func()
    }

    fn place(self, site: Site) -> String {
        let function = self.machine.program.locate(site).map_or("", |(it, _)| &it.symbol.name);
        format!("{} in `@{function}`{}", self.instruction(site), self.source(site))
    }

    /// Such as " (main.c:7)", if the module has debug info.
    fn source(self, site: Site) -> String {
        let line = self.original(site).and_then(|it| it.as_inst()?.source_line());
        line.map(|line| format!(" ({line})")).unwrap_or_default()
    }

    /// Says whose stack a pointer leads into, if not that of `user`.
    fn other_frame(self, value: &Value, user: &Function) -> Option<String> {
        let Value::Pointer(pointer) = value else { return None };
        let ObjectKind::Stack(site) = self.machine.memory.object(pointer.provenance)?.kind else {
            return None;
        };
        let (owner, _) = self.machine.program.locate(site)?;
        (!std::ptr::eq(owner, user)).then(|| format!(" in `@{}`", owner.symbol.name))
    }

    /// Those that are not constants, each once.
    fn operands(self, site: Site, values: &[Value]) -> Vec<String> {
        let Some((function, position)) = self.machine.program.locate(site) else {
            return Vec::new();
        };
        let (mut seen, mut shown) = (Vec::<Slot>::new(), Vec::new());
        for (&slot, value) in function.instructions[position as usize].operands.iter().zip(values) {
            let ty = &function.types[slot as usize];
            if let Some(operand) = self.original(function.site(slot))
                && ty.kind != Kind::Void
                && !seen.contains(&slot)
            {
                seen.push(slot);
                let frame = self.other_frame(value, function).unwrap_or_default();
                shown.push(format!(
                    "{} = {ty} {}{frame}",
                    operand.reference(),
                    self.value(value, ty)
                ));
            }
        }
        shown
    }

    /// Without its type, such as `-1`, `<1.5, poison>` or `@table + 8`.
    pub fn value(self, value: &Value, ty: &Layout) -> String {
        match value {
            Value::Void => "nothing".to_owned(),
            Value::Int(int) => match ty.format() {
                Some(format) => format.with_bits(int.low128()).to_string(),
                None => int.to_string(),
            },
            Value::Pointer(pointer) => self.pointer(*pointer),
            Value::Poison(_) => "poison".to_owned(),
            Value::Undef(undef) if undef.free.is_ones() => "undef".to_owned(),
            Value::Undef(undef) => {
                format!(
                    "{:#x} with the bits {:#x} undef",
                    undef.known.low128(),
                    undef.free.low128()
                )
            }
            Value::List(parts) => {
                let shown = parts.iter().take(MAX_SHOWN_PARTS).enumerate();
                let mut shown: Vec<String> =
                    shown.map(|(at, part)| self.value(part, ty.part(at).0)).collect();
                shown.extend((parts.len() > MAX_SHOWN_PARTS).then(|| "...".to_owned()));
                let (open, close) = match ty.kind {
                    Kind::Vector(..) => ("<", ">"),
                    Kind::Array(..) => ("[", "]"),
                    _ => ("{ ", " }"),
                };
                [open, &shown.join(", "), close].concat()
            }
        }
    }

    /// By the instruction that made it.
    fn stack_object(self, site: Site) -> String {
        let Some(maker) = self.original(site).and_then(|it| it.as_inst()) else {
            return "a `byval` copy".to_owned();
        };
        match maker.callee() {
            _ if maker.opcode() == Opcode::LLVMAlloca => maker.reference(),
            Some(callee) if callee.name().starts_with("llvm.va_") => {
                "the variadic arguments".to_owned()
            }
            _ => "a `byval` copy".to_owned(),
        }
    }

    pub fn pointer(self, pointer: Pointer) -> String {
        let Some(object) = self.machine.memory.object(pointer.provenance) else {
            return match pointer.provenance {
                Provenance::NONE if pointer.is_null() => "null".to_owned(),
                Provenance::NONE | Provenance::ANY => format!("{:#x}", pointer.address),
                _ => "into a freed object".to_owned(),
            };
        };
        let name = match (object.kind, self.machine.symbol_at(pointer)) {
            (_, Some(symbol)) => format!("@{}", symbol.name),
            (ObjectKind::Stack(site), _) => self.stack_object(site),
            (ObjectKind::Given(number), _) => format!("object {number}"),
            (ObjectKind::Heap(family), _) => format!("a block from `{family}`"),
            _ => format!("{:#x}", object.base),
        };
        match pointer.address.wrapping_sub(object.base) as i64 {
            0 => name,
            offset @ 1.. => format!("{name} + {offset}"),
            offset => format!("{name} - {}", offset.unsigned_abs()),
        }
    }
}
