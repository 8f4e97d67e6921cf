//! Which functions a pass changed: in themselves, or through what they refer to.

use std::mem::discriminant;
use std::rc::Rc;

use rustc_hash::FxHashMap;

use super::{AFTER, BEFORE, Side};
use crate::interpret::{
    Attributes, CallAttributes, Constant, Function, FunctionId, GepStep, Instruction, Operation,
    Program, Symbol, Variable,
};

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Item {
    Function(FunctionId),
    Variable(usize),
}

/// For each side, the position of each global's namesake on the other side.
pub struct Twins {
    pub functions: [Vec<Option<usize>>; 2],
    pub variables: [Vec<Option<usize>>; 2],
}

pub struct Difference {
    pub twins: Twins,
    /// For each side, what each function and then each variable refers to.
    references: [Vec<Vec<Item>>; 2],
    function_counts: [usize; 2],
    /// For each function and then each variable of the earlier module.
    differs: Vec<bool>,
    /// For each variable of the earlier module, whether the later one starts with other contents.
    reinitialized: Vec<bool>,
}

impl Twins {
    pub fn of(programs: &[Program; 2]) -> Twins {
        Twins {
            functions: namesakes(
                programs.each_ref().map(|it| it.functions.iter().map(|it| &it.symbol).collect()),
            ),
            variables: namesakes(
                programs.each_ref().map(|it| it.variables.iter().map(|it| &it.symbol).collect()),
            ),
        }
    }
}

/// Unnamed globals are matched in order.
fn namesakes(symbols: [Vec<&Symbol>; 2]) -> [Vec<Option<usize>>; 2] {
    let mut later = FxHashMap::<&str, Vec<usize>>::default();
    for (index, symbol) in symbols[AFTER].iter().enumerate().rev() {
        later.entry(&symbol.name).or_default().push(index);
    }
    let mut twins = symbols.each_ref().map(|symbols| vec![None; symbols.len()]);
    for (index, symbol) in symbols[BEFORE].iter().enumerate() {
        if let Some(twin) = later.get_mut(&*symbol.name).and_then(Vec::pop) {
            (twins[BEFORE][index], twins[AFTER][twin]) = (Some(twin), Some(index));
        }
    }
    twins
}

impl Difference {
    pub fn of(programs: &[Program; 2]) -> Difference {
        let ([before, after], twins) = (programs, Twins::of(programs));
        let functions = before.functions.iter().zip(&twins.functions[BEFORE]).map(|(own, twin)| {
            twin.is_none_or(|twin| !twins.same_function(own, &after.functions[twin]))
        });
        let variables = before.variables.iter().zip(&twins.variables[BEFORE]).map(|(own, twin)| {
            twin.is_none_or(|twin| !twins.same_variable(own, &after.variables[twin]))
        });
        let differs: Vec<bool> = functions.chain(variables).collect();
        let mut difference = Difference {
            reinitialized: differs[before.functions.len()..].to_vec(),
            references: programs.each_ref().map(references),
            function_counts: programs.each_ref().map(|program| program.functions.len()),
            differs,
            twins,
        };
        difference.spread();
        difference
    }

    fn position(&self, side: Side, item: Item) -> usize {
        match item {
            Item::Function(id) => id,
            Item::Variable(index) => self.function_counts[side] + index,
        }
    }

    /// What refers to something that differs, differs too.
    fn spread(&mut self) {
        let mut users = vec![Vec::new(); self.differs.len()];
        for (user, items) in self.references[BEFORE].iter().enumerate() {
            items.iter().for_each(|&item| users[self.position(BEFORE, item)].push(user));
        }
        let mut pending: Vec<usize> = (0..users.len()).filter(|&at| self.differs[at]).collect();
        while let Some(next) = pending.pop() {
            for &user in &users[next] {
                if !std::mem::replace(&mut self.differs[user], true) {
                    pending.push(user);
                }
            }
        }
    }

    pub fn is_empty(&self) -> bool {
        !self.differs[..self.function_counts[BEFORE]].contains(&true)
    }

    pub fn is_reinitialized(&self, variable: usize) -> bool {
        self.reinitialized[variable]
    }

    pub fn has(&self, function: FunctionId) -> bool {
        self.differs[function]
    }

    /// The function, and all that it refers to, the nearest first.
    pub fn closure(&self, side: Side, function: FunctionId) -> Vec<Item> {
        let mut is_listed = vec![false; self.references[side].len()];
        let (mut items, mut done) = (vec![Item::Function(function)], 0);
        is_listed[function] = true;
        while let Some(&next) = items.get(done) {
            for &item in &self.references[side][self.position(side, next)] {
                if !std::mem::replace(&mut is_listed[self.position(side, item)], true) {
                    items.push(item);
                }
            }
            done += 1;
        }
        items
    }
}

fn references(program: &Program) -> Vec<Vec<Item>> {
    let list = |constants: &[Constant]| {
        let mut items = Vec::new();
        constants.iter().for_each(|constant| items_in(constant, &mut |item| items.push(item)));
        items
    };
    let functions = program.functions.iter().map(|function| match function.is_defined() {
        true => list(&function.constants),
        false => Vec::new(),
    });
    functions.chain(program.variables.iter().map(|it| list(it.initializer.as_slice()))).collect()
}

pub fn items_in(constant: &Constant, each: &mut dyn FnMut(Item)) {
    match constant {
        Constant::Function(id) | Constant::BlockAddress(id, _) => each(Item::Function(*id)),
        Constant::Variable(index) => each(Item::Variable(*index)),
        Constant::Aggregate(parts) => parts.iter().for_each(|part| items_in(part, each)),
        Constant::Expression(it) => it.operands.iter().for_each(|(_, part)| items_in(part, each)),
        _ => {}
    }
}

fn all_same<T>(before: &[T], after: &[T], same: impl Fn(&T, &T) -> bool) -> bool {
    before.len() == after.len() && before.iter().zip(after).all(|(own, twin)| same(own, twin))
}

fn same_set(before: &Rc<Attributes>, after: &Rc<Attributes>) -> bool {
    let numbers = |set: &Attributes| {
        (set.alignment, set.dereferenceable, set.dereferenceable_or_null, set.nofpclass)
    };
    // A spelling names its type, and LLVM renames a type whose name is taken.
    let words = |spelling: &String| spelling.split('%').next().map(str::len).unwrap_or_default();
    all_same(&before.spellings, &after.spellings, |own, twin| {
        own[..words(own)] == twin[..words(twin)]
    }) && (&before.ranges, &before.byval, numbers(before))
        == (&after.ranges, &after.byval, numbers(after))
}

fn same_attributes(before: &CallAttributes, after: &CallAttributes) -> bool {
    same_set(&before.function, &after.function)
        && same_set(&before.result, &after.result)
        && all_same(&before.parameters, &after.parameters, same_set)
}

fn same_operation(before: &Operation, after: &Operation) -> bool {
    use Operation::*;
    match (before, after) {
        (Int(own), Int(twin)) => own == twin,
        (Float(own), Float(twin)) => own == twin,
        (ICmp(own, _), ICmp(twin, _)) => own == twin,
        (FCmp(own, _), FCmp(twin, _)) => own == twin,
        (Cast(own, _), Cast(twin, _)) => own == twin,
        (Gep(own), Gep(twin)) => all_same(own, twin, |own, twin| match (own, twin) {
            (GepStep::Field(own), GepStep::Field(twin)) => own == twin,
            (GepStep::Element(own), GepStep::Element(twin)) => own == twin,
            _ => false,
        }),
        (Load(own), Load(twin)) | (Store(own), Store(twin)) => own == twin,
        (Call(own), Call(twin)) => {
            (&own.signature, own.convention) == (&twin.signature, twin.convention)
                && same_attributes(&own.attributes, &twin.attributes)
                && all_same(&own.bundles, &twin.bundles, |own, twin| own.tag == twin.tag)
        }
        (Phi | Return | Branch | Select, _) => discriminant(before) == discriminant(after),
        _ => format!("{before:?}") == format!("{after:?}"),
    }
}

fn same_instruction(before: &Instruction, after: &Instruction) -> bool {
    (before.flags, &before.operands) == (after.flags, &after.operands)
        && same_operation(&before.operation, &after.operation)
        && all_same(&before.edges, &after.edges, |own, twin| {
            (own.block, &own.moves) == (twin.block, &twin.moves)
        })
        && all_same(before.metadata.as_slice(), after.metadata.as_slice(), same_set)
}

impl Twins {
    fn same_function(&self, before: &Function, after: &Function) -> bool {
        discriminant(&before.body) == discriminant(&after.body)
            && (before.convention, before.personality) == (after.convention, after.personality)
            && before.signature == after.signature
            && same_attributes(&before.attributes, &after.attributes)
            && all_same(&before.instructions, &after.instructions, same_instruction)
            && before.types == after.types
            && all_same(&before.constants, &after.constants, |own, twin| {
                self.same_constant(own, twin)
            })
    }

    fn same_variable(&self, before: &Variable, after: &Variable) -> bool {
        let initializers = [before, after].map(|variable| variable.initializer.as_slice());
        (&before.ty, before.is_constant) == (&after.ty, after.is_constant)
            && all_same(initializers[0], initializers[1], |own, twin| self.same_constant(own, twin))
    }

    fn same_constant(&self, before: &Constant, after: &Constant) -> bool {
        use Constant::*;
        match (before, after) {
            (Poison, Poison) | (Undef, Undef) | (Zero, Zero) => true,
            (Number(own), Number(twin)) => own == twin,
            (Numbers(own), Numbers(twin)) => own == twin,
            (Text(own), Text(twin)) => own == twin,
            (Aggregate(own), Aggregate(twin)) => {
                all_same(own, twin, |own, twin| self.same_constant(own, twin))
            }
            (Function(own), Function(twin)) => self.functions[BEFORE][*own] == Some(*twin),
            (Variable(own), Variable(twin)) => self.variables[BEFORE][*own] == Some(*twin),
            (BlockAddress(own, block), BlockAddress(twin, later)) => {
                self.functions[BEFORE][*own] == Some(*twin) && block == later
            }
            (Expression(own), Expression(twin)) => {
                own.flags == twin.flags
                    && same_operation(&own.operation, &twin.operation)
                    && all_same(&own.operands, &twin.operands, |own, twin| {
                        own.0 == twin.0 && self.same_constant(&own.1, &twin.1)
                    })
            }
            _ => false,
        }
    }
}

/// For each function, whether it is used other than as the callee of a call.
pub fn address_taken(program: &Program) -> Vec<bool> {
    let mut is_taken = vec![false; program.functions.len()];
    let mut mark = |item| {
        if let Item::Function(id) = item {
            is_taken[id] = true;
        }
    };
    program.variables.iter().flat_map(|it| &it.initializer).for_each(|it| items_in(it, &mut mark));
    for function in &program.functions {
        for instruction in &function.instructions {
            let is_call = matches!(instruction.operation, Operation::Call(_));
            let operands =
                instruction.operands[..instruction.operands.len() - usize::from(is_call)].iter();
            let moved = instruction.edges.iter().flat_map(|edge| &edge.moves).map(|(_, from)| from);
            let constants = operands.chain(moved).filter_map(|&slot| function.constant(slot));
            constants
                .filter(|it| !matches!(it, Constant::BlockAddress(..)))
                .for_each(|it| items_in(it, &mut mark));
        }
    }
    is_taken
}
