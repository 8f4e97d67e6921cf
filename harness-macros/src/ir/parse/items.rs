//! The call as a whole, items and attributes.

use proc_macro2::{Delimiter, TokenTree};

use super::cursor::{Kind, Parser};
use crate::ir::ast::{Attribute, AttributeValue, Declaration, Function, Input, Item, Name};
use crate::ir::error::{Error, Result};
use crate::ir::types::Type;

const TYPED_ATTRIBUTES: [&str; 6] =
    ["byval", "byref", "sret", "inalloca", "preallocated", "elementtype"];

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
        let mut items = Vec::new();
        while !self.is_done() {
            let (start, attributes) = (self.position, self.attributes());
            if items.is_empty() && self.sees_group(Delimiter::Brace) {
                let sequence = Input::Sequence(attributes, self.block()?);
                self.eat(",");
                return if self.is_done() {
                    Ok(sequence)
                } else {
                    Err(self.expected("nothing after a sequence"))
                };
            }
            match self.item(attributes) {
                Ok(item) => items.push(item),
                Err(error) => self.recover(error, start, Parser::sees_item),
            }
            while self.eat(",") || self.eat(";") {}
        }
        Ok(Input::Items(items))
    }

    fn sees_item(&self) -> bool {
        matches!(self.word(), Some("fn" | "static")) || self.sees_attribute()
    }

    fn item(&mut self, attributes: Vec<Attribute>) -> Result<Item> {
        if self.eat_word("fn") {
            return self.function(attributes).map(Item::Function);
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
            (None, _) => Err(self.expected("`fn`, `static` or a string of LLVM's text")),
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
        let mut name = self.name("a name")?;
        while self.sees(".") && matches!(self.kind_at(1), Some(Kind::Word(_) | Kind::Literal)) {
            name.text += &format!("{}{}", self.take(), self.take());
        }
        Ok(name)
    }

    fn sees_attribute(&self) -> bool {
        self.sees("#") && self.kind_at(1) == Some(&Kind::Group(Delimiter::Bracket))
    }

    /// Doc comments are dropped.
    pub fn attributes(&mut self) -> Vec<Attribute> {
        let mut attributes = Vec::new();
        while self.sees_attribute() {
            self.position += 1;
            match self.group(Delimiter::Bracket, |it| it.list(Parser::attribute)) {
                Ok(list) => attributes.extend(list.into_iter().filter(|it| it.name.text != "doc")),
                Err(error) => self.errors.push(error),
            }
        }
        attributes
    }

    fn attribute(&mut self) -> Result<Attribute> {
        let span = self.span();
        let assigned_string = |it: &mut Parser| {
            let text = if it.eat("=") { it.string() } else { Some(String::new()) };
            text.ok_or_else(|| it.expected("a string")).map(AttributeValue::String)
        };
        if let Some(text) = self.string() {
            return Ok(Attribute { name: Name { text, span }, value: assigned_string(self)? });
        }
        let name = self.name("an attribute")?;
        let parentheses = Delimiter::Parenthesis;
        let value = match name.text.as_str() {
            "doc" => assigned_string(self)?,
            "flags" => AttributeValue::Flags(
                self.group(parentheses, |it| it.list(|it| it.name("a flag")))?,
            ),
            "personality" => AttributeValue::Global(
                self.group(parentheses, |it| it.expect("@").and_then(|()| it.global_name()))?,
            ),
            "align" if self.eat("=") => AttributeValue::Alignment(self.alignment()?),
            "align" => AttributeValue::Alignment(self.group(parentheses, Parser::alignment)?),
            typed if TYPED_ATTRIBUTES.contains(&typed) => {
                AttributeValue::Type(self.group(parentheses, Parser::ty)?)
            }
            _ if self.sees_group(parentheses) => match self.take() {
                TokenTree::Group(arguments) => AttributeValue::Text(arguments.stream().to_string()),
                _ => AttributeValue::None,
            },
            _ => AttributeValue::None,
        };
        Ok(Attribute { name, value })
    }

    pub fn alignment(&mut self) -> Result<u32> {
        let accepts = |bytes: u64| bytes.is_power_of_two() && bytes <= 1 << 31;
        Ok(self.number("an alignment that is a power of two", accepts)? as u32)
    }
}
