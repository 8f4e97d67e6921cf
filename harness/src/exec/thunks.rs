//! Small functions that turn an array of words into a real call, and back.
//!
//! They are IR, so LLVM takes care of each calling convention. A thread compiles each one once.

use std::cell::RefCell;
use std::fmt::Write;

use rustc_hash::FxHashMap;

use super::convention::Convention;
use super::{Kind, listed};
use crate::llvm::exec::{Address, Code, Engine, dispatcher};
use crate::{Error, IrWorld, Result};

#[derive(Clone, PartialEq, Eq, Hash)]
pub(super) enum Thunk {
    /// Rust calls a function through this.
    Caller(Convention),
    /// Executed code calls this in place of the external function with that number.
    Callee(Convention, u32),
}

impl Thunk {
    pub fn address(self) -> Result<Address> {
        thread_local! {
            static COMPILED: RefCell<FxHashMap<Thunk, Code>> = RefCell::default();
        }
        if let Some(address) =
            COMPILED.with_borrow(|compiled| Some(compiled.get(&self)?.exports[0]))
        {
            return Ok(address);
        }
        let (Thunk::Caller(convention) | Thunk::Callee(convention, _)) = &self;
        let (world, engine) = (IrWorld::new(), Engine::of_this_thread().map_err(Error::new)?);
        world.parse(match &self {
            Thunk::Caller(_) => caller(convention),
            Thunk::Callee(_, id) => callee(convention, *id),
        })?;
        world.set_data_layout(convention.data_layout.as_deref().unwrap_or(engine.data_layout()))?;
        let thunk = world.ir().global("thunk").expect("the text defines it");
        let load = || engine.load(world.ir(), &[thunk]);
        let code =
            world.contain(|| "LLVM's code generator".to_owned(), load)?.map_err(Error::new)?;
        if let Some(diagnostic) = world.take_error_diagnostic() {
            bail!("LLVM's code generator reported an {diagnostic}");
        }
        Ok(COMPILED.with_borrow_mut(|compiled| compiled.entry(self).or_insert(code).exports[0]))
    }
}

fn caller(convention: &Convention) -> String {
    let Convention { signature, number, result_attributes, function_attributes, .. } = convention;
    let (mut before, mut after, mut arguments) = (Words::new("in"), Words::new("out"), Vec::new());
    for (index, kind) in signature.parameters.iter().enumerate() {
        let mut argument = before.load(kind);
        if convention.is_swift_error(index) {
            before.text += "%error = alloca swifterror ptr\n";
            before.text += &copy_pointer("%old", &argument, "%error");
            after.text += &copy_pointer("%new", "%error", &argument);
            argument = "%error".to_owned();
        }
        arguments.push(format!("{kind} {} {argument}", convention.parameter_attributes[index]));
    }
    let (kind, arguments) = (&signature.result, arguments.join(", "));
    let types = with_ellipsis(convention, listed(&signature.parameters));
    let name = if *kind == Kind::Void { "" } else { "%result =" };
    after.store(kind, "%result");
    format!(
        "declare i32 @__gxx_personality_v0(...)
         define void @thunk(ptr %function, ptr %words, ptr %caught) {} personality ptr @__gxx_personality_v0 {{
           {}
           {name} invoke cc{number} {result_attributes} {kind} ({types}) %function({arguments}) {function_attributes}
             to label %returned unwind label %threw
         returned:
           {}
           ret void
         threw:
           %pad = landingpad {{ptr, i32}} catch ptr null
           %exception = extractvalue {{ptr, i32}} %pad, 0
           store ptr %exception, ptr %caught
           ret void
         }}",
        convention.target_attributes, before.text, after.text
    )
}

fn callee(convention: &Convention, id: u32) -> String {
    let Convention { signature, number, result_attributes, function_attributes, .. } = convention;
    let (mut before, mut after, mut parameters) = (Words::new("in"), Words::new("out"), Vec::new());
    for (index, kind) in signature.parameters.iter().enumerate() {
        let mut argument = format!("%argument{index}");
        parameters.push(format!("{kind} {} {argument}", convention.parameter_attributes[index]));
        if convention.is_swift_error(index) {
            before.text += "%error = alloca ptr\n";
            before.text += &copy_pointer("%old", &argument, "%error");
            after.text += &copy_pointer("%new", "%error", &argument);
            argument = "%error".to_owned();
        }
        before.store(kind, &argument);
    }
    let (kind, parameters) = (&signature.result, with_ellipsis(convention, parameters.join(", ")));
    let result = after.load(kind);
    let count = before.count.max(after.count);
    format!(
        "define cc{number} {result_attributes} {kind} @thunk({parameters}) {function_attributes} {} {{
           %words = alloca [{count} x i128], align 16
           {}
           call void inttoptr (i64 {} to ptr)(i32 {id}, ptr %words, i64 {count})
           {}
           ret {kind} {result}
         }}",
        convention.target_attributes,
        before.text,
        dispatcher().0,
        after.text
    )
}

fn with_ellipsis(convention: &Convention, parameters: String) -> String {
    match (convention.is_variadic, parameters.is_empty()) {
        (false, _) => parameters,
        (true, true) => "...".to_owned(),
        (true, false) => parameters + ", ...",
    }
}

/// A `swifterror` slot can only be loaded, stored and passed on, so Rust sees a copy of it.
fn copy_pointer(name: &str, from: &str, to: &str) -> String {
    format!("{name} = load ptr, ptr {from}\nstore ptr {name}, ptr {to}\n")
}

/// Instructions that go through the array `%words`, from its start. A word holds a scalar in its
/// low bits, and zeros above them.
struct Words {
    text: String,
    count: usize,
    prefix: &'static str,
}

impl Words {
    fn new(prefix: &'static str) -> Words {
        Words { text: String::new(), count: 0, prefix }
    }

    /// Gives the name of the value.
    fn load(&mut self, kind: &Kind) -> String {
        if let Some(parts) = parts(kind) {
            let mut whole = "poison".to_owned();
            for (index, part) in parts.into_iter().enumerate() {
                let (value, (form, index)) = (self.load(part), selector(kind, index));
                whole =
                    self.define(format!("insert{form} {kind} {whole}, {part} {value}, {index}"));
            }
            return whole;
        }
        if *kind == Kind::Void {
            return String::new();
        }
        let address = self.next_address();
        if let Kind::Int(..128) = kind {
            let word = self.define(format!("load i128, ptr {address}"));
            return self.define(format!("trunc i128 {word} to {kind}"));
        }
        self.define(format!("load {kind}, ptr {address}"))
    }

    fn store(&mut self, kind: &Kind, value: &str) {
        if let Some(parts) = parts(kind) {
            for (index, part) in parts.into_iter().enumerate() {
                let (form, index) = selector(kind, index);
                let value = self.define(format!("extract{form} {kind} {value}, {index}"));
                self.store(part, &value);
            }
        } else if let Kind::Int(..128) = kind {
            let word = self.define(format!("zext {kind} {value} to i128"));
            self.store(&Kind::Int(128), &word);
        } else if *kind != Kind::Void {
            let at = self.next_address();
            _ = writeln!(self.text, "store i128 0, ptr {at}\nstore {kind} {value}, ptr {at}");
        }
    }

    fn next_address(&mut self) -> String {
        self.count += 1;
        self.define(format!("getelementptr i128, ptr %words, i64 {}", self.count - 1))
    }

    fn define(&mut self, instruction: String) -> String {
        let name = format!("%{}{}", self.prefix, self.text.len());
        _ = writeln!(self.text, "{name} = {instruction}");
        name
    }
}

fn parts(kind: &Kind) -> Option<Vec<&Kind>> {
    match kind {
        Kind::Sequence { element, length, .. } => Some(vec![element; *length as usize]),
        Kind::Struct { fields, .. } => Some(fields.iter().map(|(field, _)| field).collect()),
        _ => None,
    }
}

/// The end of the opcode that inserts or extracts a part, and its last operand.
fn selector(whole: &Kind, index: usize) -> (&'static str, String) {
    match whole {
        Kind::Sequence { is_vector: true, .. } => ("element", format!("i32 {index}")),
        _ => ("value", index.to_string()),
    }
}
