//! Exceptions as Rust sees them: those of C++'s fundamental types have a value.

use super::{Format, Int, Layout, Machine, Pointer, Step, Stop, Type, Value};
use crate::exec::Exception;

/// A fundamental type, by its letters in the Itanium ABI and in MSVC's.
#[derive(Clone, Copy)]
pub struct Fundamental(&'static str, &'static str);

const FUNDAMENTAL: [Fundamental; 6] = [
    Fundamental("c", "D"),
    Fundamental("s", "F"),
    Fundamental("i", "H"),
    Fundamental("l", "_J"),
    Fundamental("f", "M"),
    Fundamental("d", "N"),
];

impl Fundamental {
    /// By the name of what a throw passes to the runtime: `_ZTIi`, or `_TI1H`.
    pub fn named(name: &str) -> Option<Fundamental> {
        let letters = (name.strip_prefix("_ZTI"), name.strip_prefix("_TI1"));
        FUNDAMENTAL.into_iter().find(|ty| letters.0 == Some(ty.0) || letters.1 == Some(ty.1))
    }

    pub fn msvc_descriptor(self) -> String {
        ["??_R0", self.1, "@8"].concat()
    }

    pub fn layout(self) -> Type {
        match self.0 {
            "c" => Layout::int(8),
            "s" => Layout::int(16),
            "i" => Layout::int(32),
            "l" => Layout::int(64),
            "f" => Layout::float(Format::Single),
            _ => Layout::float(Format::Double),
        }
    }
}

impl Machine {
    /// Makes an exception for a host to throw. Either ABI can catch it.
    pub fn raise(&mut self, exception: &Exception) -> Step<Pointer> {
        let (name, bits) = match *exception {
            Exception::I8(value) => ("_ZTIc", value as u64),
            Exception::I16(value) => ("_ZTIs", value as u64),
            Exception::I32(value) => ("_ZTIi", value as u64),
            Exception::I64(value) => ("_ZTIl", value as u64),
            Exception::F32(value) => ("_ZTIf", value.to_bits().into()),
            Exception::F64(value) => ("_ZTId", value.to_bits()),
            _ => return Err(Stop::refused(format_args!("throwing {exception} from Rust"))),
        };
        let ty = Fundamental::named(name).expect("it is in the table").layout();
        self.new_exception(name, &ty, &Int::new(ty.width(), bits.into()).into())
    }

    /// What an exception that reached Rust is.
    pub fn exception(&mut self, handle: Pointer) -> Step<Exception> {
        let name = self.thrown(handle).map(|thrown| thrown.type_name.clone()).unwrap_or_default();
        let Some(ty) = Fundamental::named(&name) else {
            let name =
                if name.is_empty() { "foreign exception" } else { name.trim_start_matches("_ZTI") };
            return Ok(Exception::Other(name.to_owned()));
        };
        let value = self.load(handle, &ty.layout())?;
        let Value::Int(int) = value else {
            return Err(Stop::new(super::Reason::Halted)
                .with_detail("the value that is thrown is poison or undef")
                .because_of(&value));
        };
        Ok(match ty.0 {
            "c" => Exception::I8(int.low() as i8),
            "s" => Exception::I16(int.low() as i16),
            "i" => Exception::I32(int.low() as i32),
            "l" => Exception::I64(int.low() as i64),
            "f" => Exception::F32(f32::from_bits(int.low() as u32)),
            _ => Exception::F64(f64::from_bits(int.low())),
        })
    }
}
