use super::{Kind, Signature};
use crate::llvm::Func;
use crate::llvm::emit::AttributeSite;

/// They choose a register or a stack slot, or say what fills the rest of it.
const PASSING: [&str; 9] = [
    "signext",
    "zeroext",
    "noext",
    "inreg",
    "nest",
    "swiftself",
    "swiftasync",
    "swifterror",
    "alignstack",
];
/// They say which registers a call preserves.
const PRESERVING: [&str; 2] = ["no_caller_saved_registers", "no_callee_saved_registers"];
/// They decide which registers floats and vectors have.
const TARGET: [&str; 5] = [
    "target-cpu",
    "target-features",
    "use-soft-float",
    "min-legal-vector-width",
    "prefer-vector-width",
];
/// In the arguments and the result of one function. Code generation is slow on more.
const MAX_SCALARS: u64 = 4096;

/// All that a caller and a callee must agree on. Attributes are text that needs no module.
#[derive(Clone, PartialEq, Eq, Hash)]
pub(super) struct Convention {
    pub signature: Signature,
    pub is_variadic: bool,
    pub number: u32,
    pub result_attributes: String,
    pub parameter_attributes: Vec<String>,
    /// For the callee and its calls.
    pub function_attributes: String,
    /// For the callee and the functions that call it.
    pub target_attributes: String,
    /// If there is an aggregate, which may cross in memory.
    pub data_layout: Option<String>,
    /// How many bytes each parameter's attributes say that it points to.
    pub pointee_sizes: Vec<u64>,
}

impl Convention {
    /// Fails with the reason why Rust cannot take either side.
    pub fn of(function: Func) -> Result<Convention, &'static str> {
        let signature = Signature::of(function);
        if signature.kinds().any(|kind| kind.contains(&|it| matches!(it, Kind::Other(_)))) {
            return Err("Rust can pass only integers, floats, pointers and aggregates of those");
        }
        if signature.kinds().map(Kind::scalar_count).fold(0, u64::saturating_add) > MAX_SCALARS {
            return Err("Rust can pass at most 4096 scalars");
        }
        let module = function.module().filter(|_| signature.kinds().any(Kind::is_aggregate));
        let positions = 0..signature.parameters.len() as u32;
        let parameter_attributes = positions
            .clone()
            .map(|position| parameter_attributes(function, position))
            .collect::<Result<_, _>>()?;
        Ok(Convention {
            signature,
            data_layout: module.map(|module| module.data_layout()),
            pointee_sizes: positions.map(|position| function.pointee_size(position)).collect(),
            is_variadic: function.signature().is_variadic(),
            number: function.convention(),
            result_attributes: attributes(function, AttributeSite::Result, &PASSING),
            parameter_attributes,
            function_attributes: attributes(function, AttributeSite::Function, &PRESERVING),
            target_attributes: attributes(function, AttributeSite::Function, &TARGET),
        })
    }

    /// Whether the parameter stands for a register that the callee reads and sets.
    pub fn is_swift_error(&self, position: usize) -> bool {
        self.parameter_attributes[position].contains("swifterror")
    }
}

fn attributes(function: Func, site: AttributeSite, names: &[&str]) -> String {
    names
        .iter()
        .filter_map(|name| function.attribute_text(site, name))
        .collect::<Vec<_>>()
        .join(" ")
}

fn parameter_attributes(function: Func, position: u32) -> Result<String, &'static str> {
    let site = AttributeSite::Parameter(position);
    if !attributes(function, site, &["inalloca", "preallocated"]).is_empty() {
        return Err("Rust cannot pass an `inalloca` or `preallocated` argument");
    }
    let mut text = attributes(function, site, &PASSING);
    // A thunk's module has neither the named types nor the data layout, so types become bytes.
    if function.attribute_text(site, "sret").is_some() {
        text += " sret(i8)";
    }
    if let Some((ty, module)) = function.copied_type(position).zip(function.module()) {
        let implied =
            || format!("align {}", module.abi_alignment(ty).max(size_of::<usize>() as u64));
        let alignment = function.attribute_text(site, "align").unwrap_or_else(implied);
        text += &format!(" byval([{} x i8]) {alignment}", module.allocation_size(ty));
    }
    Ok(text)
}
