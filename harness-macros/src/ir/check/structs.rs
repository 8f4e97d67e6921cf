//! Named structs, and the fields of any struct.

use std::collections::HashMap;

use proc_macro2::Span;

use super::attributes::Site;
use super::memory::{Location, Place};
use super::{Checker, Value};
use crate::ir::ast::{Expr, Item, Name, Struct};
use crate::ir::error::Error;
use crate::ir::script::{Node, node};
use crate::ir::types::{Late, Type};

impl<'a> Checker<'a> {
    /// Each comes after those that it contains.
    pub(super) fn struct_items(&mut self, items: &'a [Item]) -> Vec<Node> {
        let structs = items
            .iter()
            .filter_map(|item| if let Item::Struct(it) = item { Some(it) } else { None });
        for item @ Struct { name, .. } in structs.clone() {
            if self.structs.insert(&name.text, item).is_some() {
                self.error(name.span, format!("there is a struct `{}` already", name.text));
            }
        }
        let (mut is_complete, mut nodes) = (HashMap::new(), Vec::new());
        structs.for_each(|item| self.define_struct(item, &mut is_complete, &mut nodes));
        nodes
    }

    fn define_struct(
        &mut self,
        item: &'a Struct,
        is_complete: &mut HashMap<&'a str, bool>,
        nodes: &mut Vec<Node>,
    ) {
        if is_complete.contains_key(&*item.name.text) {
            return;
        }
        is_complete.insert(&item.name.text, false);
        self.needs_verifier = true;
        let mut fields = Vec::new();
        for (position, (name, ty)) in item.fields.iter().enumerate() {
            if name.text != "_"
                && item.fields[..position].iter().any(|(earlier, _)| earlier.text == name.text)
            {
                self.error(name.span, format!("there is a field `{}` already", name.text));
            }
            let mut parts = vec![ty];
            while let Some(part) = parts.pop() {
                parts.extend(part.parts());
                let Some(inner) = self.definition_of(part) else { continue };
                if is_complete.get(&*inner.name.text) == Some(&false) {
                    self.error(
                        name.span,
                        format!("`{part}` would contain itself\nhold a pointer to it, `*{part}`"),
                    );
                }
                self.define_struct(inner, is_complete, nodes);
            }
            let pointee = match ty {
                Type::Ptr(_, Some(pointee)) => struct_name(pointee).map(Node::text),
                _ => None,
            };
            fields.push(node!(Field, Node::text(&name.text), ty, pointee));
        }
        is_complete.insert(&item.name.text, true);
        let is_packed = !self.attributes(&item.attributes, Site::Struct).is_empty();
        nodes.push(node!(Item::Struct, Node::text(&item.name.text), is_packed, fields));
    }

    /// Absent also for a struct whose definition did not parse.
    fn definition_of(&self, ty: &Type) -> Option<&'a Struct> {
        if let Type::Named(name) = ty { self.structs.get(&**name).copied() } else { None }
    }

    /// A struct of this call as the list of its fields' types, and any other type itself.
    pub(super) fn unnamed(&self, ty: &Type) -> Type {
        match (self.definition_of(ty), ty) {
            (Some(item), _) => Type::Struct(item.fields.iter().map(|(_, ty)| ty.clone()).collect()),
            (None, Type::Named(name)) => Late::Named(name.to_string()).into(),
            (None, _) => ty.clone(),
        }
    }

    /// As in Rust, the dot follows one pointer.
    pub(super) fn field(&mut self, whole: &Expr, name: &Name) -> Location {
        let span = whole.span;
        let (address, ty) = match self.locate(whole) {
            Location::Memory(Place { address, ty, .. }) if !matches!(ty, Type::Ptr(..)) => {
                (address, ty)
            }
            location => {
                let value = location.value();
                match self.types.head(&value.ty).clone() {
                    Type::Ptr(_, Some(pointee)) => (value.node, (*pointee).clone()),
                    Type::Ptr(_, None) => {
                        let hint = "give it a type such as `*Pair`, in its parameter or with `let p: *Pair = ..`";
                        let ty = self
                            .fail(span, format!("`ptr` does not say what it points to\n{hint}"))
                            .ty;
                        (value.node, ty)
                    }
                    ty => {
                        let node =
                            Node::op(node!(Op::ExtractField, Node::text(&name.text)), [value.node]);
                        return Location::Value(Value {
                            node,
                            ty: self.field_type(&ty, name),
                            span,
                        });
                    }
                }
            }
        };
        let gep = node!(Op::Memory, node!(Memory::Field, &ty, Node::text(&name.text)));
        Location::Memory(Place {
            address: Node::op(gep, [address]),
            ty: self.field_type(&ty, name),
            span,
        })
    }

    fn field_type(&mut self, whole: &Type, Name { text, span }: &Name) -> Type {
        let names: Vec<&str> = self
            .definition_of(whole)
            .iter()
            .flat_map(|it| &it.fields)
            .map(|(name, _)| &*name.text)
            .collect();
        let index = text
            .parse()
            .ok()
            .or_else(|| names.iter().position(|name| name == text && *name != "_"));
        let problem = || format!("`{whole}` has no field `{text}`");
        let error = match self.unnamed(whole) {
            late @ Type::Late(_) => return Late::Field(late, text.clone()).into(),
            _ if self.types.depends_on_the_run(whole) => return self.types.known_at_run_time(),
            Type::Struct(ref fields)
                if let Some(field) = index.and_then(|index| fields.get(index)) =>
            {
                return field.clone();
            }
            Type::Struct(_) if names.is_empty() && index.is_none() => {
                Error::new(*span, format!("{}\nits fields have numbers, from `.0` up", problem()))
            }
            Type::Struct(_) => Error::new(*span, problem()).suggesting(text, names),
            _ => Error::new(*span, format!("{}\nonly a struct has fields", problem())),
        };
        self.errors.push(error);
        self.types.known_at_run_time()
    }

    /// `part` checks the value of one field.
    pub(super) fn record(
        &mut self,
        ty: &Type,
        fields: &[(Name, Expr)],
        span: Span,
        part: fn(&mut Self, &Expr) -> Value,
    ) -> Value {
        let (errors_before, mut nodes) = (self.errors.len(), Vec::new());
        for (position, (name, expr)) in fields.iter().enumerate() {
            if fields[..position].iter().any(|(earlier, _)| earlier.text == name.text) {
                self.error(name.span, format!("`{}` is given twice", name.text));
            }
            let (value, wanted) = (part(self, expr), self.field_type(ty, name));
            self.expect(&value, &wanted);
            nodes.push(Node::tuple([Node::text(&name.text), value.node]));
        }
        let is_given = |name: &Name| {
            name.text == "_" || fields.iter().any(|(given, _)| given.text == name.text)
        };
        let missing = self
            .definition_of(ty)
            .and_then(|it| it.fields.iter().find(|(name, _)| !is_given(name)));
        if let Some((name, _)) = missing.filter(|_| self.errors.len() == errors_before) {
            self.error(
                span,
                format!(
                    "this `{ty}` lacks the field `{}`\ngive it a value, or `poison`",
                    name.text
                ),
            );
        }
        self.needs_verifier = true;
        Value { node: node!(Expr::Record, ty, nodes), ty: ty.clone(), span }
    }
}

fn struct_name(ty: &Type) -> Option<&str> {
    match ty {
        Type::Named(name) => Some(name),
        Type::Late(late) if let Late::Named(name) = &**late => Some(name),
        _ => None,
    }
}
