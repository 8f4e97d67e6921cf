//! What `printf` makes of a format and its arguments.

use super::strings::check_apart;
use crate::interpret::{
    Call, Format, Int, Kind, Layout, Limit, Machine, Pointer, Step, Stop, Type, Value,
};
use crate::llvm::exec::c_library::{Printed, print_number};

/// Where the arguments come from.
pub enum Arguments {
    /// The call's own, from this position.
    Direct(usize),
    /// The `va_list` that this points to.
    List(Pointer),
}

pub struct Formatter<'a> {
    machine: &'a mut Machine,
    call: &'a Call<'a>,
    arguments: Arguments,
    taken: usize,
    pub text: Vec<u8>,
    /// The strings that were read, each with its size.
    sources: Vec<(Pointer, u64)>,
}

/// What stands between a `%` and its letter.
struct Conversion<'a> {
    /// From `%2$d`, counted from zero.
    position: Option<usize>,
    flags: &'a [u8],
    /// A negative one pads on the right.
    width: i32,
    /// A negative one is none.
    precision: i32,
    length: &'a [u8],
}

impl<'a> Formatter<'a> {
    /// Formats the whole text. The format is the argument at `index`.
    pub fn run(
        machine: &'a mut Machine,
        call: &'a Call,
        index: usize,
        arguments: Arguments,
    ) -> Step<Formatter<'a>> {
        let (text, sources) = Default::default();
        let mut formatter = Formatter { machine, call, arguments, taken: 0, text, sources };
        let format = formatter.string(call.pointer(index)?, u64::MAX)?;
        let mut rest = &format[..];
        while let Some(byte) = rest.split_off_first() {
            match byte {
                b'%' => {
                    let conversion = formatter.parse(&mut rest)?;
                    formatter.convert(&conversion, rest.split_off_first().map_or(0, |it| *it))?;
                }
                _ => formatter.text.push(*byte),
            }
        }
        Ok(formatter)
    }

    /// What is written to a buffer may not overlap what was read.
    pub fn check_destination(&self, to: Pointer, size: u64) -> Step {
        self.sources.iter().try_for_each(|&source| check_apart((to, size), source))
    }

    fn string(&mut self, at: Pointer, limit: u64) -> Step<Vec<u8>> {
        let text = self.machine.read_string_up_to(at, limit)?;
        self.sources.push((at, limit.min(text.len() as u64 + 1)));
        Ok(text)
    }

    fn parse<'f>(&mut self, rest: &mut &'f [u8]) -> Step<Conversion<'f>> {
        let position = position(rest);
        let flags = take_while(rest, |byte| b"-+ #0'".contains(byte));
        let width = self.amount(rest)?;
        let precision = if skip(rest, b'.') { self.amount(rest)? } else { -1 };
        let length = take_while(rest, |byte| b"hljztLq".contains(byte));
        let (size, limit) =
            (width.unsigned_abs().max(precision.max(0) as u32), self.machine.limits.memory);
        if self.text.len() as u64 + u64::from(size) > limit {
            return Err(Stop::limit(Limit::Memory, limit));
        }
        Ok(Conversion { position, flags, width, precision, length })
    }

    fn amount(&mut self, rest: &mut &[u8]) -> Step<i32> {
        Ok(match skip(rest, b'*') {
            true => self.number(position(rest), &Layout::int(32))?.low_signed() as i32,
            false => decimal(take_while(rest, u8::is_ascii_digit)),
        })
    }

    fn convert(&mut self, conversion: &Conversion, letter: u8) -> Step {
        let &Conversion { position, flags, width, precision, length } = conversion;
        let number = match (letter, length) {
            (b'd' | b'i' | b'o' | b'u' | b'x' | b'X' | b'b' | b'B', _) => {
                let bits = self.integer_width(length)?;
                let int = self.number(position, &Layout::int(bits.max(32)))?;
                Printed::Integer(int.zext(bits).extend(64, b"di".contains(&letter)).low())
            }
            (b'a' | b'A' | b'e'..=b'g' | b'E'..=b'G', b"" | b"l" | b"L") => {
                let format = if length == b"L" { self.long_double() } else { Format::Double };
                let bits = self.number(position, &float_type(format))?.low128();
                match format {
                    Format::Double => Printed::Double(f64::from_bits(bits as u64)),
                    Format::X87 => Printed::Extended(bits),
                    _ => return Err(Stop::refused(format_args!("printing an `{format}`"))),
                }
            }
            (b'c', b"") => {
                let byte = self.number(position, &Layout::int(32))?.low() as u8;
                return self.pad(conversion, &[byte]);
            }
            (b's', b"") => {
                let at = self.pointer(position)?;
                let text = self.string(at, precision.try_into().unwrap_or(u64::MAX))?;
                return self.pad(conversion, &text);
            }
            (b'p', b"") => {
                let pointer = self.pointer(position)?;
                return match self.machine.address_of(pointer) {
                    0 => self.pad(conversion, b"(nil)"),
                    address => self.pad(conversion, format!("{address:#x}").as_bytes()),
                };
            }
            (b'n', _) => {
                let (to, bits) = (self.pointer(position)?, self.integer_width(length)?);
                let count = Value::int(bits, self.text.len() as u64);
                return self.machine.store_aligned(to, &Layout::int(bits), &count);
            }
            (b'%', b"") => return self.emit(b"%"),
            (b'c' | b's', b"l") | (b'C' | b'S' | b'm', b"") => {
                return Err(Stop::refused("`%m` and wide characters in a format"));
            }
            _ => return Err(invalid()),
        };
        let text = print_number(flags, (width, precision), letter, number);
        self.emit(&text.ok_or_else(|| Stop::refused("this conversion on this machine"))?)
    }

    fn emit(&mut self, text: &[u8]) -> Step {
        self.text.extend(text);
        self.machine.spend(text.len() as u64)
    }

    fn pad(&mut self, conversion: &Conversion, text: &[u8]) -> Step {
        let padding =
            vec![b' '; (conversion.width.unsigned_abs() as usize).saturating_sub(text.len())];
        let is_left = conversion.width < 0 || conversion.flags.contains(&b'-');
        self.emit(&if is_left { [text, &padding] } else { [&padding, text] }.concat())
    }

    fn integer_width(&self, length: &[u8]) -> Step<u32> {
        let program = &self.machine.program;
        Ok(match length {
            b"hh" => 8,
            b"h" => 16,
            b"" => 32,
            b"l" if program.triple.contains("windows") => 32,
            b"l" | b"z" | b"t" => program.pointer.width(),
            b"ll" | b"j" | b"q" | b"L" => 64,
            _ => return Err(invalid()),
        })
    }

    fn long_double(&self) -> Format {
        let triple = &self.machine.program.triple;
        let is_x86 =
            triple.is_empty() || triple.split('-').next().is_some_and(|it| it.contains("86"));
        match (is_x86, triple.contains("msvc"), triple.contains("apple")) {
            (_, true, _) | (false, _, true) => Format::Double,
            (true, ..) => Format::X87,
            _ => Format::Quad,
        }
    }

    fn argument(&mut self, position: Option<usize>, ty: &Layout) -> Step<Value> {
        let first = match (&self.arguments, position) {
            (&Arguments::Direct(first), _) => first,
            (&Arguments::List(list), None) => return self.machine.next_variadic(list, ty),
            _ => return Err(Stop::refused("numbered conversions with a `va_list`")),
        };
        let index = first + position.unwrap_or(self.taken);
        self.taken += 1;
        let value = (self.call.arguments.get(index)).ok_or_else(|| {
            Stop::undefined("a format has more conversions than there are arguments")
        })?;
        let given = self.call.argument_type(index);
        if given.kind != ty.kind {
            return Err(Stop::undefined("an argument does not have the type of its conversion")
                .with_detail(format_args!("`{given}`, where the format takes `{ty}`")));
        }
        Ok(value.clone())
    }

    fn number(&mut self, position: Option<usize>, ty: &Layout) -> Step<Int> {
        match self.argument(position, ty)? {
            Value::Int(int) => Ok(int),
            other => Err(ill_defined(&other)),
        }
    }

    fn pointer(&mut self, position: Option<usize>) -> Step<Pointer> {
        match self.argument(position, &self.machine.program.pointer.clone())? {
            Value::Pointer(pointer) => Ok(pointer),
            other => Err(ill_defined(&other)),
        }
    }
}

fn invalid() -> Stop {
    Stop::undefined("a format has a conversion that is not valid")
}

fn ill_defined(value: &Value) -> Stop {
    Stop::undefined("printing poison or undef").because_of(value)
}

/// With the alignment that it has among variadic arguments.
fn float_type(format: Format) -> Type {
    let size = u64::from(format.width() / 8);
    let (kind, alignment) = (Kind::Float(format), size.next_power_of_two());
    Type::new(Layout {
        kind,
        size,
        stride: size,
        alignment,
        is_scalable: false,
        scalars: 1,
        unmodelled: None,
    })
}

fn take_while<'f>(rest: &mut &'f [u8], is_wanted: impl Fn(&u8) -> bool) -> &'f [u8] {
    let count = rest.iter().take_while(|byte| is_wanted(byte)).count();
    rest.split_off(..count).expect("it counted them")
}

fn skip(rest: &mut &[u8], byte: u8) -> bool {
    rest.strip_prefix(&[byte]).map(|after| *rest = after).is_some()
}

fn decimal(digits: &[u8]) -> i32 {
    digits.iter().fold(0, |sum, digit| sum.saturating_mul(10).saturating_add((digit - b'0').into()))
}

fn position(rest: &mut &[u8]) -> Option<usize> {
    let mut after = *rest;
    let number = decimal(take_while(&mut after, u8::is_ascii_digit));
    (number > 0 && skip(&mut after, b'$')).then(|| {
        *rest = after;
        number as usize - 1
    })
}
