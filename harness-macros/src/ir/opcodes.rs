//! The tables of opcodes and operators. Capitalised names are those of the script.

pub struct Opcode {
    pub name: &'static str,
    pub form: Form,
    /// Besides predicates, orderings and operations, which the form implies.
    pub flags: &'static [&'static str],
}

/// Opcodes of one form have the same operands and the same rule for types.
#[derive(Clone, Copy, PartialEq, Debug)]
pub enum Form {
    Binary(&'static str, Class),
    FNeg,
    Compare(Class),
    Cast(&'static str, Class, Class, Width),
    Select,
    Freeze,
    VaArg,
    ExtractValue,
    InsertValue,
    ExtractElement,
    InsertElement,
    ShuffleVector,
    Alloca,
    Load,
    Store,
    Gep,
    Fence,
    CmpXchg,
    AtomicRmw,
    Call,
    Invoke,
    Proxy,
    Keep,
    Phi,
    Br,
    Switch,
    IndirectBr,
    BlockAddress,
    Ret,
    Unreachable,
    LandingPad,
    Resume,
    Throw,
    Rethrow,
}

/// A set of types. The first six also hold vectors of their members.
#[derive(Clone, Copy, PartialEq, Debug)]
pub enum Class {
    Ints,
    Floats,
    Pointers,
    Numbers,
    IntsOrPointers,
    Scalars,
    Int,
    Pointer,
    Vector,
    Throwable,
}

/// How the width of a cast's result compares with that of its operand.
#[derive(Clone, Copy, PartialEq, Debug)]
pub enum Width {
    Narrower,
    Wider,
    Same,
    Any,
}

/// What stands between two commas.
#[derive(Clone, Copy)]
pub enum Operand {
    Value,
    Type,
    Label,
    /// `@f(x)`, or `T, p(x)`.
    Callee,
    /// `'from: value`
    Incoming,
    /// `value: 'to`
    Case,
    Clause,
}

/// The operands of a form: those it needs, and up to how many more of which kind.
pub struct Operands {
    pub needed: &'static [Operand],
    pub more: (Operand, usize),
    pub example: &'static str,
}

impl Form {
    pub fn operands(self) -> Operands {
        use Operand::{Callee, Case, Clause, Incoming, Label, Type, Value};
        const NO_MORE: (Operand, usize) = (Value, 0);
        const ANY: usize = usize::MAX;
        let (needed, more, example): (&[Operand], _, _) = match self {
            Form::Fence | Form::Unreachable | Form::Rethrow => (&[], NO_MORE, "()"),
            Form::FNeg | Form::Freeze | Form::Keep | Form::Resume | Form::Throw => {
                (&[Value], NO_MORE, "(x)")
            }
            Form::Binary(..) | Form::Compare(_) => (&[Value, Value], NO_MORE, "(a, b)"),
            Form::Cast(..) | Form::VaArg => (&[Value, Type], NO_MORE, "(x, T)"),
            Form::Select => (&[Value; 3], NO_MORE, "(condition, a, b)"),
            Form::ExtractValue => (&[Value; 2], (Value, ANY), "(aggregate, 0)"),
            Form::InsertValue => (&[Value; 3], (Value, ANY), "(aggregate, x, 0)"),
            Form::ExtractElement => (&[Value; 2], NO_MORE, "(vector, index)"),
            Form::InsertElement => (&[Value; 3], NO_MORE, "(vector, x, index)"),
            Form::ShuffleVector => (&[Value; 3], NO_MORE, "(a, b, <0, 1>)"),
            Form::Alloca => (&[Type], (Value, 1), "(T)"),
            Form::Load => (&[Type, Value], NO_MORE, "(T, pointer)"),
            Form::Store => (&[Value; 2], NO_MORE, "(x, pointer)"),
            Form::Gep => (&[Type, Value], (Value, ANY), "(T, pointer, index)"),
            Form::CmpXchg => (&[Value; 3], NO_MORE, "(pointer, expected, new)"),
            Form::AtomicRmw => (&[Value; 2], NO_MORE, "(pointer, x)"),
            Form::Call => (&[Callee], NO_MORE, "(@f(x))"),
            Form::Invoke => (&[Callee, Label, Label], NO_MORE, "(@f(x), 'ok, 'pad)"),
            Form::Proxy => (&[Type], NO_MORE, "(T)"),
            Form::Phi => (&[Type], (Incoming, ANY), "(T, 'a: x, 'b: y)"),
            Form::Br => (&[Value, Label, Label], NO_MORE, "(condition, 'yes, 'no)"),
            Form::Switch => (&[Value, Label], (Case, ANY), "(x, 'default, 1: 'a)"),
            Form::IndirectBr => (&[Value], (Label, ANY), "(address, 'a, 'b)"),
            Form::BlockAddress => (&[Label], NO_MORE, "('a)"),
            Form::Ret => (&[], (Value, 1), "(x)"),
            Form::LandingPad => (&[Type], (Clause, ANY), "({ptr, i32}, cleanup, catch(@ti))"),
        };
        Operands { needed, more, example }
    }

    pub fn is_terminator(self) -> bool {
        use Form::{Br, IndirectBr, Invoke, Resume, Ret, Rethrow, Switch, Throw, Unreachable};
        matches!(
            self,
            Br | Switch | IndirectBr | Invoke | Ret | Unreachable | Resume | Throw | Rethrow
        )
    }

    pub fn takes_alignment(self) -> bool {
        matches!(self, Form::Alloca | Form::Load | Form::Store | Form::CmpXchg | Form::AtomicRmw)
    }
}

/// The flags that `#[flags(..)]` takes. The first eight are the fast-math flags.
pub const DEFAULT_FLAGS: [&str; 16] = [
    "fast", "reassoc", "nnan", "ninf", "nsz", "arcp", "contract", "afn", "nsw", "nuw", "exact",
    "disjoint", "nneg", "samesign", "inbounds", "nusw",
];
const FAST: &[&str] = DEFAULT_FLAGS.split_at(8).0;
const WRAP: &[&str] = &["nsw", "nuw"];
const GEP: &[&str] = &["inbounds", "nusw", "nuw"];

pub const INT_PREDICATES: &[&str] =
    &["eq", "ne", "ugt", "uge", "ult", "ule", "sgt", "sge", "slt", "sle"];
pub const FLOAT_PREDICATES: &[&str] = &[
    "false", "oeq", "ogt", "oge", "olt", "ole", "one", "ord", "uno", "ueq", "ugt", "uge", "ult",
    "ule", "une", "true",
];
pub const RMW_OPERATIONS: &[&str] = &[
    "xchg",
    "add",
    "sub",
    "and",
    "nand",
    "or",
    "xor",
    "max",
    "min",
    "umax",
    "umin",
    "fadd",
    "fsub",
    "fmax",
    "fmin",
    "fmaximum",
    "fminimum",
    "uinc_wrap",
    "udec_wrap",
    "usub_cond",
    "usub_sat",
];
pub const ORDERINGS: &[(&str, &str)] = &[
    ("unordered", "Unordered"),
    ("monotonic", "Monotonic"),
    ("acquire", "Acquire"),
    ("release", "Release"),
    ("acq_rel", "AcquireRelease"),
    ("seq_cst", "SequentiallyConsistent"),
];
pub const TAIL_KINDS: &[(&str, &str)] =
    &[("tail", "Tail"), ("musttail", "MustTail"), ("notail", "NoTail")];

/// Whether the word can follow the dot of some opcode.
pub fn is_flag(word: &str) -> bool {
    let plain =
        [INT_PREDICATES, FLOAT_PREDICATES].into_iter().chain(OPCODES.iter().map(|it| it.flags));
    plain.flatten().chain(ORDERINGS.iter().chain(TAIL_KINDS).map(|it| &it.0)).any(|it| *it == word)
}

/// LLVM has these too, but only text items can write them.
pub const TEXT_ONLY: [&str; 7] =
    ["callbr", "catchswitch", "catchpad", "catchret", "cleanuppad", "cleanupret", "ptrtoaddr"];

const fn op(name: &'static str, form: Form, flags: &'static [&'static str]) -> Opcode {
    Opcode { name, form, flags }
}

pub static CALL: Opcode = op("call", Form::Call, FAST);

pub static OPCODES: &[Opcode] = {
    use Class::{Floats, Ints, IntsOrPointers, Pointers, Scalars};
    use Form::{Binary, Cast};
    use Width::{Any, Narrower, Same, Wider};
    &[
        op("add", Binary("Add", Ints), WRAP),
        op("sub", Binary("Sub", Ints), WRAP),
        op("mul", Binary("Mul", Ints), WRAP),
        op("shl", Binary("Shl", Ints), WRAP),
        op("udiv", Binary("UDiv", Ints), &["exact"]),
        op("sdiv", Binary("SDiv", Ints), &["exact"]),
        op("lshr", Binary("LShr", Ints), &["exact"]),
        op("ashr", Binary("AShr", Ints), &["exact"]),
        op("urem", Binary("URem", Ints), &[]),
        op("srem", Binary("SRem", Ints), &[]),
        op("and", Binary("And", Ints), &[]),
        op("or", Binary("Or", Ints), &["disjoint"]),
        op("xor", Binary("Xor", Ints), &[]),
        op("fadd", Binary("FAdd", Floats), FAST),
        op("fsub", Binary("FSub", Floats), FAST),
        op("fmul", Binary("FMul", Floats), FAST),
        op("fdiv", Binary("FDiv", Floats), FAST),
        op("frem", Binary("FRem", Floats), FAST),
        op("fneg", Form::FNeg, FAST),
        op("icmp", Form::Compare(IntsOrPointers), &["samesign"]),
        op("fcmp", Form::Compare(Floats), FAST),
        op("trunc", Cast("Trunc", Ints, Ints, Narrower), WRAP),
        op("zext", Cast("ZExt", Ints, Ints, Wider), &["nneg"]),
        op("sext", Cast("SExt", Ints, Ints, Wider), &[]),
        op("fptrunc", Cast("FPTrunc", Floats, Floats, Narrower), FAST),
        op("fpext", Cast("FPExt", Floats, Floats, Wider), FAST),
        op("fptoui", Cast("FPToUI", Floats, Ints, Any), &[]),
        op("fptosi", Cast("FPToSI", Floats, Ints, Any), &[]),
        op("uitofp", Cast("UIToFP", Ints, Floats, Any), &["nneg"]),
        op("sitofp", Cast("SIToFP", Ints, Floats, Any), &[]),
        op("ptrtoint", Cast("PtrToInt", Pointers, Ints, Any), &[]),
        op("inttoptr", Cast("IntToPtr", Ints, Pointers, Any), &[]),
        op("bitcast", Cast("BitCast", Scalars, Scalars, Same), &[]),
        op("addrspacecast", Cast("AddrSpaceCast", Pointers, Pointers, Any), &[]),
        op("select", Form::Select, FAST),
        op("freeze", Form::Freeze, &[]),
        op("va_arg", Form::VaArg, &[]),
        op("extractvalue", Form::ExtractValue, &[]),
        op("insertvalue", Form::InsertValue, &[]),
        op("extractelement", Form::ExtractElement, &[]),
        op("insertelement", Form::InsertElement, &[]),
        op("shufflevector", Form::ShuffleVector, &[]),
        op("alloca", Form::Alloca, &[]),
        op("load", Form::Load, &["volatile"]),
        op("store", Form::Store, &["volatile"]),
        op("gep", Form::Gep, GEP),
        op("getelementptr", Form::Gep, GEP),
        op("fence", Form::Fence, &[]),
        op("cmpxchg", Form::CmpXchg, &["volatile", "weak"]),
        op("atomicrmw", Form::AtomicRmw, &["volatile"]),
        op("call", Form::Call, FAST),
        op("invoke", Form::Invoke, &[]),
        op("proxy", Form::Proxy, &[]),
        op("keep", Form::Keep, &[]),
        op("phi", Form::Phi, FAST),
        op("br", Form::Br, &[]),
        op("switch", Form::Switch, &[]),
        op("indirectbr", Form::IndirectBr, &[]),
        op("blockaddress", Form::BlockAddress, &[]),
        op("ret", Form::Ret, &[]),
        op("unreachable", Form::Unreachable, &[]),
        op("landingpad", Form::LandingPad, &[]),
        op("resume", Form::Resume, &[]),
        op("throw", Form::Throw, &[]),
        op("rethrow", Form::Rethrow, &[]),
    ]
};

pub struct Operator {
    pub symbol: &'static str,
    /// As in Rust. A higher one binds more tightly.
    pub precedence: u8,
    pub meaning: Meaning,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Meaning {
    /// The opcodes for integers and for floats.
    Arithmetic(&'static str, &'static str),
    Bitwise(&'static str),
    /// The predicates for integers, pointers and floats.
    Comparison([&'static str; 3]),
    /// Evaluates its right side only if the left one has this value.
    ShortCircuit(bool),
}

impl Operator {
    pub fn is_signed(&self) -> bool {
        matches!(self.symbol, "<" | "<=" | ">" | ">=" | "/" | "%")
    }
}

const fn operator(symbol: &'static str, precedence: u8, meaning: Meaning) -> Operator {
    Operator { symbol, precedence, meaning }
}

pub static OPERATORS: &[Operator] = {
    use Meaning::{Arithmetic, Bitwise, Comparison, ShortCircuit};
    // An operator comes before those that are a prefix of it.
    &[
        operator("||", 1, ShortCircuit(false)),
        operator("&&", 2, ShortCircuit(true)),
        operator("<<", 7, Bitwise("Shl")),
        operator(">>", 7, Bitwise("AShr")),
        operator("==", 3, Comparison(["Eq", "Eq", "FOeq"])),
        operator("!=", 3, Comparison(["Ne", "Ne", "FUne"])),
        operator("<=", 3, Comparison(["Sle", "Ule", "FOle"])),
        operator(">=", 3, Comparison(["Sge", "Uge", "FOge"])),
        operator("<", 3, Comparison(["Slt", "Ult", "FOlt"])),
        operator(">", 3, Comparison(["Sgt", "Ugt", "FOgt"])),
        operator("|", 4, Bitwise("Or")),
        operator("^", 5, Bitwise("Xor")),
        operator("&", 6, Bitwise("And")),
        operator("+", 8, Arithmetic("Add", "FAdd")),
        operator("-", 8, Arithmetic("Sub", "FSub")),
        operator("*", 9, Arithmetic("Mul", "FMul")),
        operator("/", 9, Arithmetic("SDiv", "FDiv")),
        operator("%", 9, Arithmetic("SRem", "FRem")),
    ]
};
