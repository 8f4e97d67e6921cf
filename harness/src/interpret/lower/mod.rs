//! Turns a module that verifies into a [`Program`].

mod attributes;
mod constant;
mod function;
mod operation;
mod types;

use std::rc::Rc;

use rustc_hash::FxHashMap;

use super::{
    Attributes, Body, CallAttributes, Constant, Function, FunctionId, Personality, Program,
    Signature, Symbol, Type, Variable, library,
};
use crate::llvm::read::{Attr, ConstantKind};
use crate::llvm::{Func, Mod, Ty, Val};

/// The name of something that has no model.
type Unmodelled = String;

struct Lowering {
    module: Mod,
    positions: FxHashMap<Val, usize>,
    /// The globals met so far, in the order of their numbers.
    functions: Vec<Func>,
    variables: Vec<Val>,
    numbers: FxHashMap<Val, usize>,
    types: FxHashMap<Ty, Type>,
    signatures: FxHashMap<Ty, Rc<Signature>>,
    attribute_sets: FxHashMap<Vec<Attr>, Rc<Attributes>>,
    constants: FxHashMap<Val, Constant>,
    address_width: u32,
    wanted_vscale: Option<u32>,
    vscale: Option<u32>,
}

impl Program {
    /// Lowers these globals of a module that verifies, and all that they refer to.
    ///
    /// Functions among the roots are numbered from zero, in order. With no `vscale` given, it is 2
    /// or the nearest value that the module's `vscale_range`s allow.
    pub fn lower(module: Mod, roots: &[Val], vscale: Option<u32>) -> Program {
        let mut lowering = Lowering {
            module,
            positions: module.globals().into_iter().zip(0..).collect(),
            functions: Vec::new(),
            variables: Vec::new(),
            numbers: FxHashMap::default(),
            types: FxHashMap::default(),
            signatures: FxHashMap::default(),
            attribute_sets: FxHashMap::default(),
            constants: FxHashMap::default(),
            address_width: 64,
            wanted_vscale: vscale,
            vscale: None,
        };
        for &root in roots {
            match root.as_func() {
                Some(function) => _ = lowering.function_id(function),
                None if root.constant_kind() == ConstantKind::Variable => {
                    lowering.variable_id(root);
                }
                None => {}
            }
        }
        lowering.finish()
    }
}

impl Lowering {
    fn finish(mut self) -> Program {
        let (mut functions, mut variables) = (Vec::new(), Vec::new());
        let (mut site_count, mut block_count) = (0, 0);
        loop {
            if let Some(&next) = self.functions.get(functions.len()) {
                let function = self.function(next, site_count, block_count);
                site_count += function.types.len() as u32;
                block_count += function.blocks.len();
                functions.push(function);
            } else if let Some(&next) = self.variables.get(variables.len()) {
                variables.push(self.variable(next));
            } else {
                break;
            }
        }
        let declared = functions.iter().filter(|it| !it.is_defined()).map(|it| &it.symbol);
        let symbols = declared.chain(variables.iter().map(|variable| &variable.symbol));
        for function in library::virtual_functions(symbols.map(|symbol| &*symbol.name)) {
            functions.push(self.library_function(function, site_count, block_count));
            site_count += 1;
        }
        Program {
            functions,
            variables,
            triple: self.module.triple(),
            is_big_endian: self.module.is_big_endian(),
            pointer: self.ty(self.module.context().ptr_type(0)),
            address_width: self.address_width,
            vscale: self.vscale,
            block_count,
        }
    }

    /// One that the module may call and does not declare.
    fn library_function(
        &mut self,
        function: &library::VirtualFunction,
        first_site: u32,
        first_block: usize,
    ) -> Function {
        let (context, none) = (self.module.context(), Rc::<Attributes>::default);
        let result =
            if function.returns_pointer { context.ptr_type(0) } else { context.void_type() };
        let signature = self.signature(result.returned_by(&[context.ptr_type(0)], false));
        Function {
            symbol: Symbol {
                name: function.name.into(),
                position: usize::MAX,
                alignment: 1,
                is_local: false,
                is_interposable: false,
                has_unnamed_address: false,
            },
            attributes: CallAttributes {
                function: none(),
                result: none(),
                parameters: [none()].into(),
                constrain_memory: false,
            },
            convention: 0,
            body: Body::Declared(Some(function.handler)),
            personality: Personality::Unmodelled,
            has_addressed_blocks: false,
            instructions: Box::default(),
            blocks: Box::default(),
            constants: Box::default(),
            types: signature.parameters.clone(),
            signature,
            first_site,
            first_block,
        }
    }

    fn function_id(&mut self, function: Func) -> FunctionId {
        *self.numbers.entry(*function).or_insert_with(|| {
            self.functions.push(function);
            self.functions.len() - 1
        })
    }

    fn variable_id(&mut self, variable: Val) -> usize {
        *self.numbers.entry(variable).or_insert_with(|| {
            self.variables.push(variable);
            self.variables.len() - 1
        })
    }

    fn symbol(&mut self, global: Val) -> Symbol {
        self.ty(global.ty());
        Symbol {
            name: global.name().into(),
            position: self.positions[&global],
            alignment: self.module.known_alignment(global),
            is_local: global.has_local_linkage(),
            is_interposable: global.is_interposable(),
            has_unnamed_address: global.has_unnamed_address(),
        }
    }

    fn variable(&mut self, variable: Val) -> Variable {
        Variable {
            symbol: self.symbol(variable),
            ty: self.ty(variable.content_type()),
            is_constant: variable.is_constant_variable(),
            initializer: variable.initial_value().and_then(|value| self.constant(value).ok()),
        }
    }
}
