//! `#[..]`: attributes, and metadata.

use proc_macro2::{Delimiter, TokenTree};

use super::cursor::{Kind, Parser};
use crate::ir::ast::{Attribute, AttributeValue, Metadata, MetadataOperand, Name};
use crate::ir::error::Result;

const TYPED_ATTRIBUTES: [&str; 6] =
    ["byval", "byref", "sret", "inalloca", "preallocated", "elementtype"];

impl Parser {
    pub fn sees_attribute(&self) -> bool {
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
        if self.eat("!") {
            return self.metadata();
        }
        let span = self.span();
        let assigned_string = |it: &mut Parser| {
            let text = if it.eat("=") { it.string() } else { Some(String::new()) };
            text.ok_or_else(|| it.expected("a string")).map(AttributeValue::String)
        };
        if let Some(text) = self.string() {
            return Ok(Attribute { name: Name { text, span }, value: assigned_string(self)? });
        }
        let name = self.dotted_name("an attribute")?;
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

    /// What follows the `!`.
    fn metadata(&mut self) -> Result<Attribute> {
        let mut is_verbatim = self.kind_at(0) == Some(&Kind::Literal);
        let name =
            if is_verbatim { self.global_name()? } else { self.dotted_name("a kind of metadata")? };
        let operands = if self.eat("=") {
            is_verbatim = true;
            if !self.eat("!") {
                return Err(self.expected("a node, such as `!{\"text\", 1}`"));
            }
            self.metadata_operands(Delimiter::Brace, false)?
        } else if self.sees_group(Delimiter::Parenthesis) {
            self.metadata_operands(Delimiter::Parenthesis, name.text == "llvm.loop")?
        } else {
            Vec::new()
        };
        Ok(Attribute { name, value: AttributeValue::Metadata(Metadata { operands, is_verbatim }) })
    }

    fn metadata_operands(
        &mut self,
        delimiter: Delimiter,
        are_hints: bool,
    ) -> Result<Vec<MetadataOperand>> {
        let mut operands = Vec::new();
        self.group(delimiter, |it| {
            it.list(|it| {
                operands.push(if are_hints && it.word().is_some() {
                    it.hint()?
                } else {
                    it.metadata_operand()?
                });
                if it.sees("..=") {
                    return it.refuse("a range leaves out its end\nwrite `a..b`");
                }
                if it.eat("..") {
                    operands.push(MetadataOperand::Constant(it.expr()?));
                }
                Ok(())
            })
        })?;
        Ok(operands)
    }

    fn metadata_operand(&mut self) -> Result<MetadataOperand> {
        let is_marked = self.eat("!");
        let span = self.span();
        Ok(match self.string() {
            Some(text) => MetadataOperand::String(Name { text, span }),
            None if is_marked => {
                MetadataOperand::Tuple(span, self.metadata_operands(Delimiter::Brace, false)?)
            }
            None => MetadataOperand::Constant(self.expr()?),
        })
    }

    fn hint(&mut self) -> Result<MetadataOperand> {
        let name = self.dotted_name("a hint")?;
        let operands = if self.eat("=") {
            vec![self.metadata_operand()?]
        } else if self.sees_group(Delimiter::Parenthesis) {
            self.metadata_operands(Delimiter::Parenthesis, true)?
        } else {
            Vec::new()
        };
        Ok(MetadataOperand::Hint(name, operands))
    }

    pub fn alignment(&mut self) -> Result<u32> {
        let accepts = |bytes: u64| bytes.is_power_of_two() && bytes <= 1 << 31;
        Ok(self.number("an alignment that is a power of two", accepts)? as u32)
    }
}
