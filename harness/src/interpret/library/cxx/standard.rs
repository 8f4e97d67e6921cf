//! `std::exception` and the classes below it.
//!
//! An object is a virtual pointer. Below `logic_error` and `runtime_error`, a pointer to its message
//! follows.

use super::exceptions::FAMILY;
use super::hierarchy::dynamic_type;
use super::string::CxxString;
use super::{Handler, size_of_table, write_table};
use crate::interpret::library::bytes::OWN;
use crate::interpret::library::format::{Arguments, Formatter};
use crate::interpret::library::heap::NEW;
use crate::interpret::{Byte, Call, Machine, Pointer, Reply, Step, Thrown};

#[derive(Clone, Copy)]
pub struct StandardClass {
    /// Mangled, such as `St9exception`.
    name: &'static str,
    pub base: Option<&'static str>,
}

const EXCEPTION: &str = "St9exception";
const LOGIC_ERROR: &str = "St11logic_error";
const RUNTIME_ERROR: &str = "St13runtime_error";

const CLASSES: [(&str, Option<&str>); 17] = [
    (EXCEPTION, None),
    ("St9bad_alloc", Some(EXCEPTION)),
    ("St20bad_array_new_length", Some("St9bad_alloc")),
    ("St8bad_cast", Some(EXCEPTION)),
    ("St10bad_typeid", Some(EXCEPTION)),
    ("St13bad_exception", Some(EXCEPTION)),
    ("St17bad_function_call", Some(EXCEPTION)),
    ("St12bad_weak_ptr", Some(EXCEPTION)),
    (LOGIC_ERROR, Some(EXCEPTION)),
    ("St12domain_error", Some(LOGIC_ERROR)),
    ("St16invalid_argument", Some(LOGIC_ERROR)),
    ("St12length_error", Some(LOGIC_ERROR)),
    ("St12out_of_range", Some(LOGIC_ERROR)),
    (RUNTIME_ERROR, Some(EXCEPTION)),
    ("St11range_error", Some(RUNTIME_ERROR)),
    ("St14overflow_error", Some(RUNTIME_ERROR)),
    ("St15underflow_error", Some(RUNTIME_ERROR)),
];

/// A function that the library's virtual tables point to, so no module declares it. It takes `this`.
pub struct VirtualFunction {
    pub name: &'static str,
    pub returns_pointer: bool,
    pub handler: Handler,
}

pub const VIRTUAL_FUNCTIONS: [VirtualFunction; 3] = [
    VirtualFunction {
        name: "virtual std::exception::~exception",
        returns_pointer: false,
        handler: |machine, _, call| StandardClass::of_object(machine, call)?.destroy(machine, call),
    },
    VirtualFunction {
        name: "virtual delete std::exception",
        returns_pointer: false,
        handler: |machine, _, call| {
            StandardClass::of_object(machine, call)?.destroy(machine, call)?;
            call.returns(machine.release(call.pointer(0)?, NEW)?)
        },
    },
    VirtualFunction {
        name: "virtual std::exception::what",
        returns_pointer: true,
        handler: |machine, _, call| StandardClass::of_object(machine, call)?.what(machine, call),
    },
];

/// Those that a module with these symbols may come to call.
pub fn virtual_functions<'a>(
    mut symbols: impl Iterator<Item = &'a str>,
) -> &'static [VirtualFunction] {
    let may_make_object = |name: &str| {
        name.strip_prefix("_ZTV").and_then(StandardClass::named).is_some()
            || find(name).is_some()
            || super::string_methods::find(name).is_some()
    };
    if symbols.any(may_make_object) { &VIRTUAL_FUNCTIONS } else { &[] }
}

pub fn find(name: &str) -> Option<Handler> {
    if thrown_by(name).is_some() {
        return Some(|machine, _, call| {
            let class = thrown_by(call.name()).expect("`find` knew the name");
            let message = match call.name().ends_with('z') {
                _ if !class.has_message() => Vec::new(),
                true => Formatter::run(machine, call, 0, Arguments::Direct(1))?.text,
                false => machine.read_string(call.pointer(0)?)?,
            };
            class.throw(machine, &message).map(Reply::Throw)
        });
    }
    let (class, member) = member_of(name)?;
    Some(match member.split_at_checked(3)? {
        ("D1E" | "D2E", "v") => |machine, _, call| own_class(call).destroy(machine, call),
        ("D0E", "v") => |machine, _, call| {
            own_class(call).destroy(machine, call)?;
            call.returns(machine.release(call.pointer(0)?, NEW)?)
        },
        ("4wh", "atEv") => |machine, _, call| own_class(call).what(machine, call),
        _ if !class.has_message() => return None,
        ("C1E" | "C2E", "PKc") => |machine, _, call| {
            let message = machine.read_string(call.pointer(1)?)?;
            call.returns(own_class(call).construct(machine, call.pointer(0)?, &message)?)
        },
        ("C1E" | "C2E", "RKNSt7__cxx1112basic_stringIcSt11char_traitsIcESaIcEEE") => {
            |machine, _, call| {
                let data = CxxString(call.pointer(1)?).data(machine)?;
                let message = machine.read_string(data)?;
                call.returns(own_class(call).construct(machine, call.pointer(0)?, &message)?)
            }
        }
        ("C1E" | "C2E", "RKS_" | "OS_") => |machine, _, call| {
            let message = message_of(machine, call.pointer(1)?)?;
            call.returns(own_class(call).construct(machine, call.pointer(0)?, &message)?)
        },
        ("aSE", "RKS_" | "OS_") => |machine, _, call| {
            let message = message_of(machine, call.pointer(1)?)?;
            own_class(call).destroy(machine, call)?;
            set_message(machine, call.pointer(0)?, &message)?;
            call.returns(call.pointer(0)?)
        },
        _ => return None,
    })
}

/// The class of a member function, and the rest of its name.
fn member_of(name: &str) -> Option<(StandardClass, &str)> {
    let name = name.strip_prefix("_ZNK").or_else(|| name.strip_prefix("_ZN"))?;
    StandardClass::all().find_map(|class| Some((class, name.strip_prefix(class.name)?)))
}

fn own_class(call: &Call) -> StandardClass {
    member_of(call.name()).expect("`find` knew the name").0
}

/// The class that a function such as `std::__throw_length_error` throws.
fn thrown_by(name: &str) -> Option<StandardClass> {
    let wanted = match name {
        "__cxa_bad_cast" => "bad_cast",
        "__cxa_bad_typeid" => "bad_typeid",
        "__cxa_throw_bad_array_new_length" => "bad_array_new_length",
        _ => {
            let (_, rest) = name.strip_prefix("_ZSt")?.split_once("__throw_")?;
            ["_fmtPKcz", "PKc", "v"].iter().find_map(|parameters| rest.strip_suffix(parameters))?
        }
    };
    StandardClass::all().find(|class| class.plain_name() == wanted)
}

fn message_of(machine: &mut Machine, object: Pointer) -> Step<Vec<u8>> {
    let message = machine.read_pointer(object.plus(machine.word_size()))?;
    machine.read_string(message)
}

fn set_message(machine: &mut Machine, object: Pointer, message: &[u8]) -> Step {
    let message = machine.new_string(OWN, message)?;
    machine.write_pointer(object.plus(machine.word_size()), message)
}

impl StandardClass {
    fn all() -> impl Iterator<Item = StandardClass> {
        CLASSES.into_iter().map(|(name, base)| StandardClass { name, base })
    }

    pub fn named(name: &str) -> Option<StandardClass> {
        StandardClass::all().find(|class| class.name == name)
    }

    fn of_object(machine: &Machine, call: &Call) -> Step<StandardClass> {
        let ty = dynamic_type(machine, call.pointer(0)?)?;
        ty.name.strip_prefix("_ZTI").and_then(StandardClass::named).ok_or_else(|| call.wrong_type())
    }

    fn plain_name(self) -> &'static str {
        self.name[2..].trim_start_matches(|letter: char| letter.is_ascii_digit())
    }

    fn has_message(self) -> bool {
        [Some(self.name), self.base]
            .iter()
            .any(|it| matches!(*it, Some(LOGIC_ERROR | RUNTIME_ERROR)))
    }

    /// Something that lasts for the whole run, and is made at its first use.
    fn constant(
        machine: &mut Machine,
        name: String,
        make: impl FnOnce(&mut Machine, &str) -> Step<Pointer>,
    ) -> Step<Pointer> {
        if let Some(&known) = machine.library.constants.get(&name) {
            return Ok(known);
        }
        let made = make(machine, &name)?;
        machine.memory.set_read_only(made.provenance, true);
        machine.library.constants.insert(name, made);
        Ok(made)
    }

    fn construct(self, machine: &mut Machine, object: Pointer, message: &[u8]) -> Step<Pointer> {
        let table = Self::constant(machine, ["_ZTV", self.name].concat(), |machine, symbol| {
            let size = size_of_table(&machine.program, symbol).expect("it is a standard class");
            let table = machine.reserve(OWN, size, machine.word_size())?;
            machine.memory.clear(table.provenance, Byte::new(0));
            write_table(machine, symbol, table);
            Ok(table)
        })?;
        machine.write_pointer(object, table.plus(2 * machine.word_size()))?;
        if self.has_message() {
            set_message(machine, object, message)?;
        }
        Ok(object)
    }

    fn destroy(self, machine: &mut Machine, call: &Call) -> Step<Reply> {
        let object = call.pointer(0)?;
        if self.has_message() {
            let message = machine.read_pointer(object.plus(machine.word_size()))?;
            machine.release(message, OWN)?;
        }
        call.returns(object)
    }

    fn what(self, machine: &mut Machine, call: &Call) -> Step<Reply> {
        if self.has_message() {
            return call.returns(machine.read_pointer(call.pointer(0)?.plus(machine.word_size()))?);
        }
        let text = match self.plain_name() {
            name @ ("bad_function_call" | "bad_weak_ptr") => name.to_owned(),
            name => ["std::", name].concat(),
        };
        call.returns(Self::constant(machine, text, |machine, text| {
            machine.new_string(OWN, text.as_bytes())
        })?)
    }

    pub fn throw(self, machine: &mut Machine, message: &[u8]) -> Step<Pointer> {
        let handle = machine.reserve(FAMILY, 2 * machine.word_size(), 16)?;
        self.construct(machine, handle, message)?;
        let destructor = machine.program.function_named(VIRTUAL_FUNCTIONS[0].name);
        let destructor = destructor.map_or(Pointer::NULL, |id| machine.function_address(id));
        let (type_name, type_info) = (["_ZTI", self.name].concat().into(), Pointer::NULL);
        machine
            .add_exception(Thrown { handle, type_name, type_info, adjusted: handle }, destructor);
        machine.throw(handle);
        Ok(handle)
    }
}
