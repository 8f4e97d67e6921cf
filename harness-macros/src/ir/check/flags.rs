//! What follows the dots of an opcode, and `#[flags(..)]`.

use proc_macro2::Span;

use super::Checker;
use crate::ir::ast::{Attribute, AttributeValue, Instruction};
use crate::ir::error::{Error, counted};
use crate::ir::opcodes::{
    Class, DEFAULT_FLAGS, FLOAT_PREDICATES, Form, INT_PREDICATES, ORDERINGS, RMW_OPERATIONS,
    TAIL_KINDS,
};
use crate::ir::script::{Node, node};

/// The flags of an instruction, sorted by what they mean.
#[derive(Default)]
pub struct Sorted {
    pub modifiers: Vec<Node>,
    /// The predicate, or the operation of an `atomicrmw`; then the orderings that are operands.
    pub arguments: Vec<Node>,
}

fn flag_node(name: &str) -> Node {
    Node::Code(format!("Flags::{}", name.to_uppercase()))
}

fn variant<'a>(table: &[(&str, &'a str)], name: &str) -> Option<&'a str> {
    table.iter().find(|(spelling, _)| *spelling == name).map(|(_, variant)| *variant)
}

impl Checker<'_> {
    pub(super) fn flags(&mut self, instruction: &Instruction, span: Span) -> Sorted {
        let (opcode, form) = (instruction.opcode.name, instruction.opcode.form);
        let (choices, noun, example): (&[&str], _, _) = match form {
            Form::Compare(Class::Floats) => (FLOAT_PREDICATES, "predicate", "olt"),
            Form::Compare(_) => (INT_PREDICATES, "predicate", "slt"),
            Form::AtomicRmw => (RMW_OPERATIONS, "operation", "add.seq_cst"),
            _ => (&[], "", ""),
        };
        let is_access = matches!(form, Form::Load | Form::Store);
        let is_atomic = matches!(form, Form::Fence | Form::CmpXchg | Form::AtomicRmw);
        let orderings = if is_access || is_atomic { ORDERINGS } else { &[] };
        let tails = if form == Form::Call { TAIL_KINDS } else { &[] };

        let (mut sorted, mut ordered) = (Sorted::default(), Vec::new());
        let (errors_before, mut says_atomic) = (self.errors.len(), false);
        for flag in &instruction.flags {
            let name = flag.text.as_str();
            if instruction.opcode.flags.contains(&name) {
                sorted.modifiers.push(node!(Modifier::Flag, flag_node(name), Node::text(name)));
            } else if choices.contains(&name) {
                sorted.arguments.push(choice(form, name));
            } else if let Some(ordering) = variant(orderings, name) {
                ordered.push(Node::Code(format!("Ordering::LLVMAtomicOrdering{ordering}")));
            } else if let Some(kind) = variant(tails, name) {
                self.needs_verifier = true;
                sorted
                    .modifiers
                    .push(Node::Code(format!("Modifier::Tail(Tail::LLVMTailCallKind{kind})")));
            } else if is_access && name == "atomic" {
                says_atomic = true;
            } else {
                let known = orderings.iter().chain(tails).map(|(spelling, _)| spelling);
                let known = known.chain(choices).chain(instruction.opcode.flags).copied();
                let error = Error::new(flag.span, format!("unknown flag `{name}` for `{opcode}`"));
                self.errors.push(error.suggesting(name, known));
            }
        }
        let wanted_orderings = match form {
            Form::CmpXchg => 2,
            _ => usize::from(is_atomic || says_atomic || !ordered.is_empty()),
        };
        if self.errors.len() > errors_before {
            // What seems to be missing was probably misspelt.
        } else if sorted.arguments.len() != usize::from(!choices.is_empty()) {
            self.error(
                span,
                format!("`{opcode}` needs one {noun}, as in `{opcode}.{example}(..)`"),
            );
        } else if ordered.len() != wanted_orderings {
            let needed = counted(wanted_orderings, "ordering");
            self.error(
                span,
                format!("`{opcode}` needs {needed}, such as `.monotonic` or `.seq_cst`"),
            );
        }
        self.needs_verifier |= !ordered.is_empty();
        if is_access {
            sorted.modifiers.extend(ordered.into_iter().map(|it| node!(Modifier::Atomic, it)));
        } else {
            sorted.arguments.extend(ordered);
        }
        sorted
            .modifiers
            .extend(instruction.alignment.map(|it| node!(Modifier::Align, it as usize)));
        sorted
    }

    /// The statements, under the `flags(..)` and the bare `!tbaa` among the attributes.
    pub(super) fn with_defaults(
        &mut self,
        attributes: &[Attribute],
        mut statements: Vec<Node>,
    ) -> Vec<Node> {
        if attributes.iter().any(|it| it.is_default() && it.is_metadata()) {
            statements = vec![node!(Stmt::Tbaa, statements)];
        }
        let mut flags = None;
        for attribute in attributes {
            let AttributeValue::Flags(names) = &attribute.value else { continue };
            for name in names.iter().filter(|name| !DEFAULT_FLAGS.contains(&name.text.as_str())) {
                let error = Error::new(name.span, format!("unknown flag `{}`", name.text));
                self.errors.push(error.suggesting(&name.text, DEFAULT_FLAGS));
            }
            flags
                .get_or_insert_with(Vec::new)
                .extend(names.iter().map(|name| flag_node(&name.text)));
        }
        match flags {
            Some(flags) => vec![node!(Stmt::Flags, flags, statements)],
            None => statements,
        }
    }
}

fn choice(form: Form, name: &str) -> Node {
    let Form::Compare(class) = form else { return Node::text(name) };
    let prefix = if class == Class::Floats { "F" } else { "" };
    Node::Code(format!("Predicate::{prefix}{}{}", name[..1].to_uppercase(), &name[1..]))
}
