//! Small functions that turn an array of words into a real call, and back.
//!
//! They are IR, so LLVM takes care of each calling convention. A thread compiles each one once.

use std::cell::RefCell;

use rustc_hash::FxHashMap;

use super::Kind;
use super::signature::Convention;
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
        let code = Engine::of_this_thread()
            .and_then(|engine| engine.load(world.ir(), &[thunk]))
            .map_err(Error::new)?;
        Ok(COMPILED.with_borrow_mut(|compiled| compiled.entry(self).or_insert(code).exports[0]))
    }
}

fn caller(convention: &Convention) -> String {
    let Convention { signature, number, result_attributes, .. } = convention;
    let mut loads = String::new();
    for (index, kind) in signature.parameters.iter().enumerate() {
        loads += &format!("%at{index} = getelementptr i64, ptr %words, i64 {index}\n");
        loads += &format!("%argument{index} = load {kind}, ptr %at{index}\n");
    }
    let (kind, arguments) = (signature.result, argument_list(convention));
    let (name, store) = match kind {
        Kind::Void => ("", String::new()),
        _ => ("%result =", store_word(kind, "%result", "%word")),
    };
    format!(
        "declare i32 @__gxx_personality_v0(...)
         define i64 @thunk(ptr %function, ptr %words, ptr %caught) personality ptr @__gxx_personality_v0 {{
           %word = alloca i64
           store i64 0, ptr %word
           {loads}
           {name} invoke cc{number} {result_attributes} {kind} %function({arguments}) to label %returned unwind label %threw
         returned:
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
    let Convention { signature, number, result_attributes, .. } = convention;
    let mut stores = String::new();
    for (index, kind) in signature.parameters.iter().enumerate() {
        stores += &format!("%at{index} = getelementptr i64, ptr %words, i64 {index}\n");
        stores += &store_word(*kind, &format!("%argument{index}"), &format!("%at{index}"));
    }
    let (kind, count, parameters) =
        (signature.result, signature.parameters.len(), argument_list(convention));
    let finish = match kind {
        Kind::Void => "ret void".to_owned(),
        _ => format!(
            "store i64 %bits, ptr %words\n%result = load {kind}, ptr %words\nret {kind} %result"
        ),
    };
    format!(
        "define cc{number} {result_attributes} {kind} @thunk({parameters}) {{
           %words = alloca [{} x i64]
           {stores}
           %bits = call i64 inttoptr (i64 {} to ptr)(i32 {id}, ptr %words, i64 {count})
           {finish}
         }}",
        count + 1,
        dispatcher().0
    )
}

fn argument_list(convention: &Convention) -> String {
    let parameters =
        convention.signature.parameters.iter().zip(&convention.parameter_attributes).enumerate();
    let arguments = parameters
        .map(|(index, (kind, attributes))| format!("{kind} {attributes} %argument{index}"));
    arguments.collect::<Vec<_>>().join(", ")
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
