//! Every name has a slot. Those that are bound only once become fields.

use std::collections::HashMap;

use super::inference::Inference;
use crate::ir::script::{Field, FieldKind};
use crate::ir::types::{Row, Type};

#[derive(Default)]
pub struct Names {
    slots: Vec<Slot>,
    /// The slots in scope under each name, innermost last.
    visible: HashMap<String, Vec<usize>>,
    /// The same slots, in the order in which they were bound.
    scope: Vec<usize>,
    /// While a phi's input is checked: the first slot after the block that it comes from.
    pub horizon: Option<usize>,
}

struct Slot {
    /// Empty for a temporary.
    text: String,
    role: Role,
}

#[derive(Clone)]
pub enum Role {
    Value(Type),
    Counter(Type),
    Variable(Type),
    /// The variable behind a `mut` parameter, whose field is the argument.
    Shadow(Type),
    Block,
    /// With the end of the slots inside.
    Loop(usize),
    Function,
    Static,
    Temporary,
}

impl Role {
    pub fn ty(&self) -> Option<&Type> {
        match self {
            Role::Value(ty) | Role::Counter(ty) | Role::Variable(ty) | Role::Shadow(ty) => Some(ty),
            _ => None,
        }
    }

    pub fn is_mutable(&self) -> bool {
        matches!(self, Role::Variable(_) | Role::Shadow(_))
    }
}

impl Names {
    /// A value's name comes into scope.
    pub fn add(&mut self, text: &str, role: Role) -> usize {
        let (slot, text) = (self.slots.len(), if text == "_" { "" } else { text });
        if role.ty().is_some() && !text.is_empty() {
            self.visible.entry(text.to_owned()).or_default().push(slot);
            self.scope.push(slot);
        }
        self.slots.push(Slot { text: text.to_owned(), role });
        slot
    }

    pub fn count(&self) -> usize {
        self.slots.len()
    }

    pub fn end_loop(&mut self, slot: usize) {
        self.slots[slot].role = Role::Loop(self.count());
    }

    pub fn find(&self, text: &str) -> Option<(usize, &Role)> {
        let slots = self.visible.get(text)?;
        let before_horizon = slots.iter().rfind(|slot| self.horizon.is_none_or(|end| **slot < end));
        let slot = *before_horizon.or(slots.first())?;
        Some((slot, &self.slots[slot].role))
    }

    pub fn in_scope(&self) -> impl Iterator<Item = &str> {
        self.scope.iter().map(|slot| self.slots[*slot].text.as_str())
    }

    pub fn was_bound(&self, text: &str) -> bool {
        self.slots.iter().any(|slot| slot.text == text && slot.role.ty().is_some())
    }

    pub fn begin_scope(&self) -> usize {
        self.scope.len()
    }

    pub fn end_scope(&mut self, start: usize) {
        for slot in self.scope.drain(start..) {
            self.visible.get_mut(&self.slots[slot].text).and_then(Vec::pop);
        }
    }

    pub fn into_texts(self) -> Vec<String> {
        self.slots.into_iter().map(|slot| slot.text).collect()
    }

    pub fn fields(&self, types: &Inference) -> Vec<Field> {
        let counters = self.slots.iter().filter_map(|slot| match &slot.role {
            Role::Counter(ty) => Some(types.head(ty)).filter(|ty| ty.is_unknown()),
            _ => None,
        });
        self.fields_among(0..self.count(), true, types, &counters.collect::<Vec<_>>())
    }

    /// `integers` are types of which no more is known.
    fn fields_among(
        &self,
        slots: std::ops::Range<usize>,
        with_loops: bool,
        types: &Inference,
        integers: &[&Type],
    ) -> Vec<Field> {
        let is_item = |slot: &Slot| matches!(slot.role, Role::Function | Role::Static);
        let is_candidate = |slot: &Slot| match slot.role {
            Role::Shadow(_) | Role::Temporary => false,
            Role::Loop(_) if !with_loops => false,
            _ => can_name_a_field(&slot.text) && (slot.text.is_ascii() || !is_item(slot)),
        };
        let candidates: Vec<usize> =
            slots.filter(|slot| is_candidate(&self.slots[*slot])).collect();
        let mut locals: HashMap<&str, usize> = HashMap::new();
        for slot in candidates.iter().map(|slot| &self.slots[*slot]) {
            *locals.entry(&slot.text).or_default() += usize::from(!is_item(slot));
        }
        let field = |slot: usize| {
            let this @ Slot { text, role } = &self.slots[slot];
            // An item gives way to a local name.
            if locals[text.as_str()] != usize::from(!is_item(this)) {
                return None;
            }
            let kind = match role {
                Role::Loop(end) => {
                    FieldKind::Loop(self.fields_among(slot + 1..*end, false, types, integers))
                }
                Role::Block => FieldKind::Handle("Block"),
                Role::Function => FieldKind::Handle("Function"),
                Role::Static => FieldKind::Handle("Global"),
                _ => FieldKind::Handle(handle_for(types.head(role.ty()?), integers)),
            };
            Some(Field { name: text.clone(), slot, kind })
        };
        candidates.into_iter().filter_map(field).collect()
    }
}

fn handle_for(ty: &Type, integers: &[&Type]) -> &'static str {
    match ty {
        Type::Void => "Instruction",
        Type::Int(_) => "Int",
        Type::Float(_) => "Float",
        Type::Ptr(..) => "Pointer",
        Type::Row(Row::Array, ..) => "Array",
        Type::Row(Row::Vector, ..) => "Vector",
        Type::Row(Row::Scalable, ..) => "Scalable",
        Type::Struct(_) | Type::Named(_) => "Aggregate",
        _ if integers.contains(&ty) => "Int",
        Type::Late(_) | Type::Variable(_) => "Value",
    }
}

fn can_name_a_field(text: &str) -> bool {
    !matches!(text, "self" | "Self" | "super" | "crate")
        && text.starts_with(|first: char| !first.is_numeric())
        && text.chars().all(|it| it.is_alphanumeric() || it == '_')
}
