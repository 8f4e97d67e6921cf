//! Small functions that turn an array of words into a real call, and back.
//!
//! They are IR, so LLVM takes care of each calling convention. A thread compiles each one once.

use std::cell::RefCell;

use rustc_hash::FxHashMap;

use super::Kind;
use super::convention::Convention;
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
        let world = IrWorld::new();
        world.parse(match &self {
            Thunk::Caller(convention) => caller(convention),
            Thunk::Callee(convention, id) => callee(convention, *id),
        })?;
        let thunk = world.ir().function("thunk").expect("the text defines it");
        let engine = Engine::of_this_thread().map_err(Error::new)?;
        world.set_data_layout(engine.data_layout())?;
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
    let Convention {
        signature,
        number,
        result_attributes,
        function_attributes,
        target_attributes,
        ..
    } = convention;
    let (mut slots, mut loads, mut copy_back) = (String::new(), String::new(), String::new());
    for (index, kind) in signature.parameters.iter().enumerate() {
        loads += &format!("%at{index} = getelementptr i64, ptr %words, i64 {index}\n");
        if convention.is_swift_error(index) {
            let slot = format!("%argument{index}");
            slots = format!("{slot} = alloca swifterror ptr");
            loads += &format!("%error = load ptr, ptr %at{index}\n");
            loads += &copy_pointer("%in", "%error", &slot);
            copy_back = copy_pointer("%out", &slot, "%error");
        } else {
            loads += &format!("%argument{index} = load {kind}, ptr %at{index}\n");
        }
    }
    let (kind, arguments) = (signature.result, argument_list(convention).join(", "));
    let types = signature.parameters.iter().map(Kind::to_string).collect();
    let types = with_ellipsis(convention, types);
    let (name, store) = match kind {
        Kind::Void => ("", String::new()),
        _ => ("%result =", store_word(kind, "%result", "%word")),
    };
    format!(
        "declare i32 @__gxx_personality_v0(...)
         define i64 @thunk(ptr %function, ptr %words, ptr %caught) {target_attributes} personality ptr @__gxx_personality_v0 {{
           %word = alloca i64
           {slots}
           store i64 0, ptr %word
           {loads}
           {name} invoke cc{number} {result_attributes} {kind} ({types}) %function({arguments}) {function_attributes}
             to label %returned unwind label %threw
         returned:
           {copy_back}
           {store}
           %bits = load i64, ptr %word
           ret i64 %bits
         threw:
           %pad = landingpad {{ptr, i32}} catch ptr null
           %exception = extractvalue {{ptr, i32}} %pad, 0
           store ptr %exception, ptr %caught
           ret i64 0
         }}"
    )
}

fn callee(convention: &Convention, id: u32) -> String {
    let Convention {
        signature,
        number,
        result_attributes,
        function_attributes,
        target_attributes,
        ..
    } = convention;
    let (mut stores, mut copy_back) = (String::new(), String::new());
    for (index, kind) in signature.parameters.iter().enumerate() {
        stores += &format!("%at{index} = getelementptr i64, ptr %words, i64 {index}\n");
        let mut argument = format!("%argument{index}");
        if convention.is_swift_error(index) {
            stores += &format!("%error = alloca ptr\n{}", copy_pointer("%in", &argument, "%error"));
            copy_back = copy_pointer("%out", "%error", &argument);
            argument = "%error".to_owned();
        }
        stores += &store_word(*kind, &argument, &format!("%at{index}"));
    }
    let (kind, count, parameters) = (
        signature.result,
        signature.parameters.len(),
        with_ellipsis(convention, argument_list(convention)),
    );
    let finish = match kind {
        Kind::Void => "ret void".to_owned(),
        _ => format!(
            "store i64 %bits, ptr %words\n%result = load {kind}, ptr %words\nret {kind} %result"
        ),
    };
    format!(
        "define cc{number} {result_attributes} {kind} @thunk({parameters}) {function_attributes} {target_attributes} {{
           %words = alloca [{} x i64]
           {stores}
           %bits = call i64 inttoptr (i64 {} to ptr)(i32 {id}, ptr %words, i64 {count})
           {copy_back}
           {finish}
         }}",
        count + 1,
        dispatcher().0
    )
}

fn argument_list(convention: &Convention) -> Vec<String> {
    let parameters =
        convention.signature.parameters.iter().zip(&convention.parameter_attributes).enumerate();
    let arguments = parameters
        .map(|(index, (kind, attributes))| format!("{kind} {attributes} %argument{index}"));
    arguments.collect()
}

fn with_ellipsis(convention: &Convention, mut parameters: Vec<String>) -> String {
    parameters.extend(convention.is_variadic.then(|| "...".to_owned()));
    parameters.join(", ")
}

/// A `swifterror` slot can only be loaded, stored and passed on, so Rust sees a copy of it.
fn copy_pointer(name: &str, from: &str, to: &str) -> String {
    format!("{name} = load ptr, ptr {from}\nstore ptr {name}, ptr {to}\n")
}

/// A word holds a value in its low bits, and zeros above them.
fn store_word(kind: Kind, value: &str, address: &str) -> String {
    match kind {
        Kind::Int(..64) => format!(
            "{value}.wide = zext {kind} {value} to i64\nstore i64 {value}.wide, ptr {address}\n"
        ),
        _ => format!("store i64 0, ptr {address}\nstore {kind} {value}, ptr {address}\n"),
    }
}
