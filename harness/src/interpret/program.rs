//! A module as plain data, which borrows nothing from LLVM.

use std::rc::Rc;

use super::{Attributes, Flags, Instruction, Int, Operation, Type, intrinsic, library};

pub struct Program {
    pub functions: Vec<Function>,
    pub variables: Vec<Variable>,
    pub triple: String,
    pub is_big_endian: bool,
    /// The pointer type of address space 0.
    pub pointer: Type,
    /// The width of the narrowest pointer, which every address must fit.
    pub address_width: u32,
    /// The `vscale` that the types were laid out with, if anything depends on it.
    pub vscale: Option<u32>,
    /// The blocks of all functions together.
    pub block_count: usize,
}

/// A position in [`Program::functions`].
pub type FunctionId = usize;

/// A register of a function: its instructions come first, then its parameters, then its constants.
pub type Slot = u32;

/// A slot of some function, numbered throughout the program.
#[derive(Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord, Debug)]
pub struct Site(pub u32);

/// What functions and variables have in common.
pub struct Symbol {
    pub name: Rc<str>,
    /// Its place among the module's globals, by which a message finds LLVM's text.
    pub position: usize,
    pub alignment: u64,
    /// Other modules cannot name it.
    pub is_local: bool,
    /// Linking may replace it with something that behaves differently.
    pub is_interposable: bool,
    /// It may share its address with another.
    pub has_unnamed_address: bool,
}

pub struct Variable {
    pub symbol: Symbol,
    pub ty: Type,
    pub is_constant: bool,
    /// `None` for a declaration, or a constant that has no model.
    pub initializer: Option<Constant>,
}

pub struct Function {
    pub symbol: Symbol,
    pub signature: Rc<Signature>,
    pub attributes: CallAttributes,
    pub convention: u32,
    pub body: Body,
    pub personality: Personality,
    /// Whether a `blockaddress` names one of its blocks.
    pub has_addressed_blocks: bool,
    pub instructions: Box<[Instruction]>,
    pub blocks: Box<[Block]>,
    pub constants: Box<[Constant]>,
    /// The type of each slot.
    pub types: Box<[Type]>,
    pub first_site: u32,
    /// The number of its entry block among all the program's blocks.
    pub first_block: usize,
}

pub enum Body {
    Defined,
    /// With its name, less the types in it.
    Intrinsic(Rc<str>, Option<intrinsic::Handler>),
    Declared(Option<library::Handler>),
}

#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum Personality {
    /// It matches clauses as the Language Reference says, which is what C++ does.
    Cxx,
    C,
    Rust,
    MsvcCxx,
    Unmodelled,
}

#[derive(PartialEq, Debug)]
pub struct Signature {
    pub result: Type,
    pub parameters: Box<[Type]>,
    pub is_variadic: bool,
}

/// The attributes of a function or of a call site.
pub struct CallAttributes {
    pub function: Rc<Attributes>,
    pub result: Rc<Attributes>,
    pub parameters: Box<[Rc<Attributes>]>,
    /// Whether any of them restricts what the call does to memory.
    pub constrain_memory: bool,
}

pub struct Block {
    pub start: Slot,
    pub after_phis: Slot,
    pub end: Slot,
}

#[derive(Clone, Debug)]
pub enum Constant {
    Poison,
    Undef,
    Zero,
    /// A scalar, or a vector with it in each lane.
    Number(Int),
    Numbers(Rc<[u64]>),
    Aggregate(Rc<[Constant]>),
    Function(FunctionId),
    /// A position in [`Program::variables`].
    Variable(usize),
    BlockAddress(FunctionId, u32),
    Expression(Rc<Expression>),
    /// Metadata or inline assembly, with its text.
    Text(Option<Rc<str>>),
}

#[derive(Debug)]
pub struct Expression {
    pub operation: Operation,
    pub flags: Flags,
    pub operands: Box<[(Type, Constant)]>,
}

impl Site {
    /// No instruction: the caller of the outermost function, or an initialiser.
    pub const OUTSIDE: Site = Site(u32::MAX);
}

impl Program {
    pub fn function_named(&self, name: &str) -> Option<FunctionId> {
        self.functions.iter().position(|function| *function.symbol.name == *name)
    }

    pub fn variable_named(&self, name: &str) -> Option<usize> {
        self.variables.iter().position(|variable| *variable.symbol.name == *name)
    }

    /// Lets a pointer to a given object be called, as a declared function with no attributes.
    pub fn add_stand_ins(&mut self) {
        let mut signatures = Vec::new();
        for instruction in self.functions.iter().flat_map(|function| &function.instructions) {
            if let Operation::Call(site) = &instruction.operation
                && site.callee.is_none()
                && !signatures.contains(&site.signature)
            {
                signatures.push(site.signature.clone());
            }
        }
        self.functions.extend(signatures.into_iter().map(Function::stand_in));
    }

    pub fn stand_in(&self, signature: &Signature) -> Option<FunctionId> {
        self.functions.iter().rposition(|it| it.is_stand_in() && *it.signature == *signature)
    }

    /// `None` for [`Site::OUTSIDE`].
    pub fn locate(&self, site: Site) -> Option<(&Function, Slot)> {
        let after = self.functions.partition_point(|function| function.first_site <= site.0);
        let function = &self.functions[after.checked_sub(1)?];
        (site != Site::OUTSIDE).then(|| (function, site.0 - function.first_site))
    }
}

impl Function {
    fn stand_in(signature: Rc<Signature>) -> Function {
        let none = Rc::new(Attributes::default());
        Function {
            symbol: Symbol {
                name: "<pointer>".into(),
                position: usize::MAX,
                alignment: 1,
                is_local: false,
                is_interposable: false,
                has_unnamed_address: false,
            },
            attributes: CallAttributes {
                parameters: signature.parameters.iter().map(|_| none.clone()).collect(),
                function: none.clone(),
                result: none,
                constrain_memory: false,
            },
            signature,
            convention: 0,
            body: Body::Declared(None),
            personality: Personality::Cxx,
            has_addressed_blocks: false,
            instructions: Box::default(),
            blocks: Box::default(),
            constants: Box::default(),
            types: Box::default(),
            first_site: Site::OUTSIDE.0,
            first_block: 0,
        }
    }

    pub fn is_stand_in(&self) -> bool {
        self.first_site == Site::OUTSIDE.0
    }

    pub fn is_defined(&self) -> bool {
        matches!(self.body, Body::Defined)
    }

    pub fn site(&self, slot: Slot) -> Site {
        Site(self.first_site + slot)
    }

    #[inline(always)]
    pub fn first_parameter(&self) -> usize {
        self.instructions.len()
    }

    #[inline(always)]
    pub fn first_constant(&self) -> usize {
        self.types.len() - self.constants.len()
    }

    pub fn constant(&self, slot: Slot) -> Option<&Constant> {
        self.constants.get((slot as usize).checked_sub(self.first_constant())?)
    }
}
