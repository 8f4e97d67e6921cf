use super::attributes::Site;
use super::names::Role;
use super::statements::Tail;
use super::{Body, Checker};
use crate::ir::ast::{Block, Declaration, Expr, Function, Input, Item};
use crate::ir::script::{Node, node};
use crate::ir::types::Type;

#[derive(Clone, Copy)]
pub enum Global<'a> {
    Function(&'a Function),
    Static(&'a Type),
}

impl<'a> Checker<'a> {
    pub(super) fn input(&mut self, input: &'a Input) -> Vec<Node> {
        let items = match input {
            Input::Items(items) => items,
            Input::Sequence(attributes, block) => {
                let statements = self.function_body(block, Tail::Discard, true);
                self.attributes(attributes, Site::Statement);
                return vec![node!(Item::Sequence, self.with_defaults(attributes, statements))];
            }
            Input::Insertion(anchor, attributes, block) => {
                return vec![self.insertion(anchor, attributes, block)];
            }
        };
        for item in items {
            let (name, global) = match item {
                Item::Function(function) => (&function.name, Global::Function(function)),
                Item::Static(declaration, _) => {
                    (&declaration.name, Global::Static(&declaration.ty))
                }
                Item::Struct(_) | Item::Text(_) => continue,
            };
            if self.globals.insert(&name.text, global).is_some() {
                let hint = "items may name each other in any order, with no declaration first";
                self.error(name.span, format!("there is an item `{}` already\n{hint}", name.text));
            }
        }
        let mut nodes = self.struct_items(items);
        nodes.extend(items.iter().filter_map(|item| match item {
            Item::Function(function) => Some(self.function(function)),
            Item::Static(declaration, value) => Some(self.static_item(declaration, value.as_ref())),
            Item::Struct(_) => None,
            Item::Text(text) => Some(node!(Item::Text, Node::text(text))),
        }));
        nodes
    }

    fn static_item(&mut self, declaration: &Declaration, value: Option<&Expr>) -> Node {
        let slot = self.names.add(&declaration.name.text, Role::Static);
        let attributes = self.attributes(&declaration.attributes, Site::Static);
        let value = value.map(|value| {
            let value = self.constant(value);
            self.expect(&value, &declaration.ty);
            value.node
        });
        node!(Item::Static, slot, attributes, &declaration.ty, value)
    }

    fn function(&mut self, function: &Function) -> Node {
        let slot = self.names.add(&function.name.text, Role::Function);
        self.needs_verifier |= function.name.text.starts_with("llvm.");
        let attributes = self.attributes(&function.attributes, Site::Function);
        let scope = self.names.begin_scope();
        let (mut parameters, mut statements) = (Vec::new(), Vec::new());
        for Declaration { attributes, mutable, name, ty } in &function.parameters {
            let name = if function.body.is_some() { &name.text } else { "" };
            let slot = self.names.add(name, Role::Value(ty.clone()));
            parameters.push(Node::tuple([
                slot.into(),
                self.attributes(attributes, Site::Parameter).into(),
                ty.into(),
            ]));
            if *mutable {
                let variable = self.names.add(name, Role::Shadow(ty.clone()));
                statements.push(node!(Stmt::LetMut, variable, node!(Expr::Local, slot)));
            }
        }
        let result = self.attributes(&function.result_attributes, Site::Result);
        let body = function.body.as_ref().map(|block| {
            statements.extend(self.definition(function, block));
            self.with_defaults(&function.attributes, statements)
        });
        self.names.end_scope(scope);
        let fields = vec![
            ("slot", slot.into()),
            ("attributes", attributes.into()),
            ("parameters", parameters.into()),
            ("variadic", function.variadic.into()),
            ("result", Node::tuple([result.into(), (&function.result).into()])),
            ("body", body.into()),
        ];
        node!(Item::Function, Node::Record("Function", fields))
    }

    fn definition(&mut self, function: &Function, block: &Block) -> Vec<Node> {
        let has_result = function.result != Type::Void;
        self.body = Body::returning(function.result.clone());
        let statements =
            self.function_body(block, if has_result { Tail::Return } else { Tail::Discard }, false);
        if has_result && self.body.is_live && !self.body.is_broken {
            let (name, result) = (&function.name.text, &function.result);
            self.error(
                block.end,
                format!(
                    "missing terminator: `{name}` can get here without returning its `{result}`"
                ),
            );
        }
        statements
    }
}
