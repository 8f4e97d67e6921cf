//! The call as a whole, and its items.

use proc_macro2::Delimiter;
use quote::quote;

use super::cursor::{Kind, Parser};
use crate::ir::ast::{Attribute, Block, Declaration, Function, Input, Item, Name};
use crate::ir::error::{Error, Result};
use crate::ir::types::Type;

/// Each with the script's name for it.
const POSITIONS: [(&str, &str); 4] = [
    ("before", "Anchor::Before"),
    ("after", "Anchor::After"),
    ("start_of", "Anchor::StartOf"),
    ("end_of", "Anchor::EndOf"),
];

impl Parser {
    pub fn input(&mut self) -> Result<Input> {
        let starts_with_ir = self.sees_item() || self.sees_group(Delimiter::Brace);
        let start = self.span();
        let mut world = Vec::new();
        while !self.is_done() && !self.sees(",") {
            world.push(self.take());
        }
        if starts_with_ir || world.is_empty() || !self.eat(",") || self.is_done() {
            let message = "expected a world and then IR\nwrite `ir!(world, fn f() { .. })` or `ir!(world, { .. })`";
            return Err(Error::new(start, message));
        }
        self.rust.world = world.into_iter().collect();
        if !self.sees_item()
            && self.word().is_some()
            && self.kind_at(1) == Some(&Kind::Group(Delimiter::Parenthesis))
        {
            return self.insertion();
        }
        self.note_item_names();
        let mut items = Vec::new();
        while !self.is_done() {
            let (start, attributes) = (self.position, self.attributes());
            if items.is_empty() && self.sees_group(Delimiter::Brace) {
                return Ok(Input::Sequence(attributes, self.last_block()?));
            }
            match self.item(attributes) {
                Ok(item) => items.push(item),
                Err(error) => self.recover(error, start, Parser::sees_item),
            }
            while self.eat(",") || self.eat(";") {}
        }
        Ok(Input::Items(items))
    }

    fn insertion(&mut self) -> Result<Input> {
        let Name { text, span } = self.name("a position")?;
        let Some((_, anchor)) = POSITIONS.iter().find(|(name, _)| *name == text) else {
            let error = Error::new(span, format!("unknown position `{text}`"));
            return Err(error.suggesting(&text, POSITIONS.map(|(name, _)| name)));
        };
        let handle = self.group(Delimiter::Parenthesis, |it| {
            it.eat("#");
            if it.is_done() {
                return Err(it.expected("a handle"));
            }
            let span = it.span();
            let trees: Vec<_> = std::iter::from_fn(|| (!it.is_done()).then(|| it.take())).collect();
            Ok((span, if trees.len() == 1 { quote!(#(#trees)*) } else { quote!((#(#trees)*)) }))
        })?;
        self.rust.values.push(handle);
        self.expect(",")?;
        Ok(Input::Insertion(anchor, self.attributes(), self.last_block()?))
    }

    fn last_block(&mut self) -> Result<Block> {
        let block = self.block()?;
        self.eat(",");
        if self.is_done() { Ok(block) } else { Err(self.expected("nothing after a sequence")) }
    }

    fn note_item_names(&mut self) {
        let start = self.position;
        while !self.is_done() {
            if self.eat_word("struct") {
                let name = self.global_name();
                self.structs.extend(name.map(|name| name.text));
            } else if self.eat_word("static") {
                self.eat_word("mut");
                let name = self.global_name();
                self.statics.extend(name.map(|name| name.text));
            } else {
                self.position += 1;
            }
        }
        self.position = start;
    }

    fn sees_item(&self) -> bool {
        let is_in_a_name = matches!(self.previous(), Some(Kind::Mark('%', _)));
        matches!(self.word(), Some("fn" | "static" | "struct")) && !is_in_a_name
            || self.sees_attribute()
    }

    fn item(&mut self, attributes: Vec<Attribute>) -> Result<Item> {
        if self.eat_word("fn") {
            return self.function(attributes).map(Item::Function);
        }
        if self.eat_word("struct") {
            return self.struct_item(attributes).map(Item::Struct);
        }
        if self.eat_word("static") {
            let (mutable, name) = (self.eat_word("mut"), self.global_name()?);
            self.expect(":")?;
            let ty = self.ty()?;
            let value = if self.eat("=") { Some(self.expr()?) } else { None };
            self.end_of_item()?;
            return Ok(Item::Static(Declaration { attributes, mutable, name, ty }, value));
        }
        match (self.string(), attributes.first()) {
            (Some(text), None) => Ok(Item::Text(text)),
            (Some(_), Some(first)) => {
                Err(Error::new(first.name.span, "a text item takes no attribute"))
            }
            (None, _) => Err(self.expected("`fn`, `static`, `struct` or a string of LLVM's text")),
        }
    }

    fn end_of_item(&mut self) -> Result<()> {
        if self.is_done() { Ok(()) } else { self.expect(";") }
    }

    fn function(&mut self, attributes: Vec<Attribute>) -> Result<Function> {
        let name = self.global_name()?;
        let mut variadic = false;
        let parameters = self.group(Delimiter::Parenthesis, |it| {
            it.list(|it| {
                if variadic {
                    return Err(it.expected("nothing after `...`"));
                }
                variadic = it.eat("...");
                if variadic { Ok(None) } else { it.parameter().map(Some) }
            })
        })?;
        let parameters = parameters.into_iter().flatten().collect();
        let (result_attributes, result) = if self.eat("->") {
            (self.attributes(), self.result_type()?)
        } else {
            (Vec::new(), Type::Void)
        };
        let body = if self.sees_group(Delimiter::Brace) {
            Some(self.block()?)
        } else {
            self.end_of_item().map(|()| None)?
        };
        Ok(Function { attributes, name, parameters, variadic, result_attributes, result, body })
    }

    fn parameter(&mut self) -> Result<Declaration> {
        let (attributes, mutable) = (self.attributes(), self.eat_word("mut"));
        let name = self.name("a parameter, such as `x: i32` or `_: i32`")?;
        self.expect(":")?;
        Ok(Declaration { attributes, mutable, name, ty: self.ty()? })
    }

    /// Words with dots between them, or a string.
    pub fn global_name(&mut self) -> Result<Name> {
        let span = self.span();
        if let Some(text) = self.string() {
            if text.is_empty() || text.contains('\0') {
                return Err(Error::new(span, "a name is not empty, and has no NUL in it"));
            }
            return Ok(Name { text, span });
        }
        self.dotted_name("a name")
    }

    pub fn dotted_name(&mut self, what: &str) -> Result<Name> {
        let mut name = self.name(what)?;
        while self.sees(".") && matches!(self.kind_at(1), Some(Kind::Word(_) | Kind::Literal)) {
            name.text += &format!("{}{}", self.take(), self.take());
        }
        Ok(name)
    }
}
