//! What LLVM may rely on, and no run checks. A difference that may come from it is no fault.

use super::difference::Item;
use super::mismatch::Mismatch;
use super::outside::Outside;
use super::pair::Pair;
use super::reach::{argument_access, attributes_of, copied_size};
use super::subject::{ALIAS_CLAIMS, Subject};
use super::{AFTER, BEFORE};
use crate::interpret::{
    Access, Body, Call, Cast, Constant, Expression, Flags, Function, Machine, ObjectKind,
    Operation, Program, Value,
};

/// Function attributes that act as fast-math flags on each instruction.
const LOOSE_FLOATS: [&str; 5] = ["unsafe", "no-nans", "no-infs", "no-signed-zeros", "approx-func"];
/// The names of the runtimes that some passes know.
const RESERVED_PREFIXES: [&str; 5] = ["llvm.", "__llvm_", "objc_", "__kmpc_", "omp_"];
/// The operand bundles that do not change what a call does.
const INERT_BUNDLES: [&str; 4] = ["funclet", "deopt", "kcfi", "convergencectrl"];
/// A block's address follows from its position in its function, which any pass may change.
pub const LABEL_BITS: &str = "the bits of a `blockaddress` are seen";

impl Pair<'_> {
    /// Where null is valid it leads to memory, but no access through it is held against `noalias` and its kin.
    pub fn lends_null(&self, subject: &Subject, arguments: &[Value]) -> bool {
        let attributes = &self.programs[BEFORE].functions[subject.functions[BEFORE]].attributes;
        let mut parameters = arguments.iter().zip(&attributes.parameters);
        attributes.function.null_is_valid
            && parameters.any(|(argument, set)| {
                set.constrains_memory && matches!(argument, Value::Pointer(it) if it.is_null())
            })
    }

    pub fn has_seen_label_bits(&self, mismatch: &Mismatch) -> bool {
        let functions = &self.programs[BEFORE].functions;
        self.machines[BEFORE].memory.objects().any(|object| {
            matches!(object.kind, ObjectKind::Function(id) if functions[id].has_addressed_blocks)
                && (object.is_exposed || mismatch.rearranged == Some(object.provenance))
        })
    }

    /// A run does not show what such flags let later passes do.
    pub fn adds_rewrites(&self, subject: &Subject) -> bool {
        let has_rewrites = |side: usize| {
            let functions =
                subject.callees[side].iter().map(|&id| &self.programs[side].functions[id]);
            functions
                .flat_map(|function| &function.instructions)
                .any(|it| it.flags.has(Flags::REWRITES))
        };
        has_rewrites(AFTER) && !has_rewrites(BEFORE)
    }

    /// Why no difference between the two functions could be trusted.
    pub fn doubt_of(&self, subject: &Subject) -> Option<&'static str> {
        let before = &*self.programs[BEFORE];
        let is_reinitialized = |item: &Item| matches!(*item, Item::Variable(index) if self.difference.is_reinitialized(index) && !before.variables[index].is_constant);
        let closure = self.difference.closure(BEFORE, subject.functions[BEFORE]);
        if before.variable_named("llvm.global_ctors").is_some()
            && closure.iter().any(is_reinitialized)
        {
            return Some("a pass may have run the module's constructors ahead of time");
        }
        let has_label_bits = |item: &Item| match *item {
            Item::Function(id) => {
                before.functions[id].constants.iter().any(|it| has_step(it, uses_label))
            }
            Item::Variable(index) => {
                before.variables[index].initializer.iter().any(|it| has_step(it, uses_label))
            }
        };
        if closure.iter().any(has_label_bits) {
            return Some(LABEL_BITS);
        }
        subject.callees[BEFORE].iter().map(|&id| &before.functions[id]).find_map(|function| {
            let original = self.modules[BEFORE].function(&function.symbol.name);
            let mut instructions = original.into_iter().flat_map(|it| it.instructions());
            let lists_callees = instructions.any(|it| it.metadata_of_kind("callees").is_some());
            unchecked_promise(before, function)
                .or(lists_callees.then_some("`!callees` is not checked"))
        })
    }
}

fn unchecked_promise(program: &Program, function: &Function) -> Option<&'static str> {
    let is_loose = |spelling: &String| {
        let kind = spelling.strip_suffix("-fp-math\"=\"true\"").and_then(|it| it.strip_prefix('"'));
        kind.is_some_and(|kind| LOOSE_FLOATS.contains(&kind))
    };
    if function.attributes.function.spellings.iter().any(is_loose)
        && function.types.iter().any(|ty| ty.format().is_some())
    {
        return Some("a function attribute allows fast-math rewrites");
    }
    if function.constants.iter().any(|it| has_step(it, changes_address_space)) {
        return Some("the target decides what an `addrspacecast` gives");
    }
    function.instructions.iter().find_map(|instruction| {
        let Operation::Call(site) = &instruction.operation else { return None };
        match site.callee.map(|id| &program.functions[id].body) {
            Some(Body::Intrinsic(stem, _)) => (**stem == *"llvm.invariant.start")
                .then_some("`llvm.invariant.start` is not checked"),
            _ => {
                let metadata = instruction.metadata.as_ref()?;
                ALIAS_CLAIMS
                    .iter()
                    .any(|kind| metadata.has(kind))
                    .then_some("the alias metadata of a call is not checked")
            }
        }
    })
}

fn changes_address_space(step: &Expression) -> bool {
    matches!(step.operation, Operation::Cast(Cast::AddressSpace, _))
}

fn uses_label(step: &Expression) -> bool {
    step.operands.iter().any(|(_, operand)| matches!(operand, Constant::BlockAddress(..)))
}

fn has_step(constant: &Constant, is_sought: fn(&Expression) -> bool) -> bool {
    match constant {
        Constant::Expression(step) => {
            is_sought(step) || step.operands.iter().any(|(_, it)| has_step(it, is_sought))
        }
        Constant::Aggregate(parts) => parts.iter().any(|it| has_step(it, is_sought)),
        _ => false,
    }
}

impl Outside<'_> {
    /// Why a run that treats this callee as unknown could not be trusted.
    pub fn doubt_of(&self, machine: &Machine, call: &Call) -> Option<String> {
        let (name, sets) =
            (call.name(), [&call.site.attributes.function, &call.callee.attributes.function]);
        let has =
            |prefix| sets.iter().flat_map(|set| &set.spellings).any(|it| it.starts_with(prefix));
        let reaches_stack = |(index, argument): (usize, &Value)| {
            let Value::Pointer(pointer) = argument else { return false };
            machine
                .memory
                .object(pointer.provenance)
                .is_some_and(|it| matches!(it.kind, ObjectKind::Stack(_)))
                && argument_access(call, index) != Access::NONE
                && copied_size(call, index).is_none()
        };
        Some(if let Body::Intrinsic(stem, _) = &call.callee.body {
            format!("the interpreter has no model of the intrinsic `{stem}`")
        } else if self.knowledge.llvm_knows(&machine.program, call.callee)
            || RESERVED_PREFIXES.iter().any(|it| name.starts_with(it))
        {
            format!("LLVM knows what `@{name}` does, and the interpreter has no model of this call")
        } else if has("allockind") || has("allocsize") {
            "an attribute says that a callee allocates, and the interpreter has no model of it"
                .to_owned()
        } else if (0..call.arguments.len())
            .map(|index| attributes_of(call, index))
            .any(|[own, callee]| own.byval != callee.byval)
            && !call.callee.is_stand_in()
        {
            "a call and its callee disagree about `byval`".to_owned()
        } else if has("\"vector-function-abi-variant\"") {
            "a callee has vector variants".to_owned()
        } else if let Some(bundle) =
            call.site.bundles.iter().find(|it| !INERT_BUNDLES.contains(&&*it.tag))
        {
            format!("the interpreter has no model of the operand bundle `{}`", bundle.tag)
        } else if self.side != AFTER
            && call.flags.has(Flags::TAIL | Flags::MUSTTAIL)
            && call.arguments.iter().enumerate().any(reaches_stack)
        {
            "a `tail` call is given a pointer to the stack".to_owned()
        } else {
            return None;
        })
    }
}
