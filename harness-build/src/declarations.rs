//! What a file of declarations says.
//!
//! Each function becomes three: an adapter in C++ that makes the call, the adapter's declaration
//! in a `cxx` bridge, and the safe Rust function that a test calls.

#[derive(Default)]
pub struct Declarations {
    pub headers: Vec<String>,
    pub namespaces: Vec<String>,
    pub classes: Vec<Class>,
    pub functions: Vec<Function>,
}

pub struct Class {
    pub name: String,
    pub cxx_name: String,
    pub line: usize,
}

pub struct Function {
    pub name: String,
    pub cxx_name: String,
    pub line: usize,
    pub role: Role,
    pub parameters: Vec<Parameter>,
    pub result: Option<Type>,
}

/// The numbers are places in [`Declarations::classes`].
#[derive(Clone, Copy, PartialEq)]
pub enum Role {
    Free,
    Constructor(usize),
    Static(usize),
    Method(usize),
}

pub enum Parameter {
    Lent(&'static Lent),
    /// An `llvm::raw_ostream`, whose text is the result.
    Stream,
    Given {
        name: String,
        ty: Type,
    },
}

/// An object that the harness supplies.
pub struct Lent {
    pub class: &'static str,
    /// The method of `RawAnalyses` that gives its address.
    pub getter: &'static str,
}

pub const LENT: [Lent; 10] = [
    Lent { class: "ScalarEvolution", getter: "scalar_evolution" },
    Lent { class: "LoopInfo", getter: "loop_info" },
    Lent { class: "DominatorTree", getter: "dominator_tree" },
    Lent { class: "PostDominatorTree", getter: "post_dominator_tree" },
    Lent { class: "AAResults", getter: "alias_analysis" },
    Lent { class: "AssumptionCache", getter: "assumption_cache" },
    Lent { class: "TargetLibraryInfo", getter: "target_library_info" },
    Lent { class: "TargetTransformInfo", getter: "target_transform_info" },
    Lent { class: "DataLayout", getter: "data_layout" },
    Lent { class: "Function", getter: "function" },
];

pub struct Type {
    pub count: Count,
    pub element: Element,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Count {
    One,
    Optional,
    List,
}

#[derive(PartialEq)]
pub enum Element {
    Number(&'static Number),
    Text,
    /// The name of `llvm::Value` or of a subclass.
    Value(String),
    /// The name of `llvm::SCEV` or of a subclass.
    Expr(String),
    Loop,
    /// A place in [`Declarations::classes`].
    Object(usize),
}

#[derive(PartialEq)]
pub struct Number {
    pub rust: &'static str,
    pub cxx: &'static str,
}

pub const NUMBERS: [Number; 12] = [
    Number { rust: "bool", cxx: "bool" },
    Number { rust: "i8", cxx: "int8_t" },
    Number { rust: "i16", cxx: "int16_t" },
    Number { rust: "i32", cxx: "int32_t" },
    Number { rust: "i64", cxx: "int64_t" },
    Number { rust: "u8", cxx: "uint8_t" },
    Number { rust: "u16", cxx: "uint16_t" },
    Number { rust: "u32", cxx: "uint32_t" },
    Number { rust: "u64", cxx: "uint64_t" },
    Number { rust: "usize", cxx: "size_t" },
    Number { rust: "f32", cxx: "float" },
    Number { rust: "f64", cxx: "double" },
];

impl Declarations {
    /// The classes of LLVM that an argument is checked to be of, each once, by name.
    pub fn checked_classes(&self) -> std::collections::BTreeMap<&str, &Element> {
        let parameters = self.functions.iter().flat_map(|function| &function.parameters);
        let elements = parameters.filter_map(|parameter| match parameter {
            Parameter::Given { ty, .. } => Some(&ty.element),
            _ => None,
        });
        elements.filter_map(|element| Some((element.checked_class()?, element))).collect()
    }
}

impl Element {
    fn checked_class(&self) -> Option<&str> {
        match self {
            Element::Value(class) | Element::Expr(class) => Some(class),
            _ => None,
        }
    }
}

impl Role {
    pub fn class(self) -> Option<usize> {
        match self {
            Role::Free => None,
            Role::Constructor(class) | Role::Static(class) | Role::Method(class) => Some(class),
        }
    }
}

impl Function {
    pub fn prints(&self) -> bool {
        self.parameters.iter().any(|parameter| matches!(parameter, Parameter::Stream))
    }
}
