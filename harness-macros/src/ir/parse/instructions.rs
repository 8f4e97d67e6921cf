//! `opcode.flag.flag(operands)`.

use proc_macro2::Delimiter;

use super::cursor::{Kind, Parser};
use super::structs::no_methods;
use crate::ir::ast::{Attribute, Expr, ExprKind, Instruction, Literal, Name};
use crate::ir::error::{Error, Result};
use crate::ir::opcodes::{CALL, Form, OPCODES, Operand, Operands, TEXT_ONLY, is_flag};
use crate::ir::types::{Row, Type};

impl Parser {
    pub fn instruction(&mut self) -> Result<ExprKind> {
        let name = self.name("an opcode")?;
        let mut flags = Vec::new();
        while self.eat(".") {
            flags.push(self.name("a flag")?);
        }
        let parsed = match OPCODES.iter().find(|opcode| opcode.name == name.text) {
            Some(opcode) => self.group(Delimiter::Parenthesis, |it| {
                it.operands(&name, Instruction::new(opcode, flags))
            }),
            None => {
                self.position += 1;
                Err(unknown_opcode(&name, flags.last()))
            }
        };
        Ok(parsed.map(|it| ExprKind::Instruction(Box::new(it))).unwrap_or_else(|error| {
            self.errors.push(error);
            ExprKind::Broken
        }))
    }

    /// The arguments that follow `@f`.
    pub fn direct_call(&mut self, callee: Expr) -> Result<Expr> {
        let (span, mut call) = (callee.span, Instruction::new(&CALL, Vec::new()));
        self.arguments(callee, &mut call)?;
        Ok(Expr { kind: ExprKind::Instruction(Box::new(call)), span })
    }

    fn arguments(&mut self, callee: Expr, call: &mut Instruction) -> Result<()> {
        call.values.push(callee);
        let argument = |it: &mut Parser| {
            let (metadata, attributes) =
                it.attributes().into_iter().partition(Attribute::is_metadata);
            let mut value = it.expr()?;
            value.attribute(metadata);
            call.values.push(value);
            call.argument_attributes.push(attributes);
            Ok(())
        };
        self.group(Delimiter::Parenthesis, |it| it.list(argument)).map(drop)
    }

    fn operands(&mut self, name: &Name, mut instruction: Instruction) -> Result<Instruction> {
        let form = instruction.opcode.form;
        let Operands { mut needed, more: (more, most), example } = form.operands();
        if form == Form::Br && self.sees_label() {
            needed = &[Operand::Label];
        }
        let miscounted = |amount: &str| {
            let opcode = &name.text;
            Error::new(
                name.span,
                format!("too {amount} operands for `{opcode}`\nwrite `{opcode}{example}`"),
            )
        };
        let mut count = 0;
        self.list(|it| {
            if form.takes_alignment()
                && it.word() == Some("align")
                && matches!(it.kind_at(1), Some(Kind::Mark('=', _)))
            {
                it.position += 2;
                instruction.alignment = Some(it.alignment()?);
                return Ok(());
            }
            count += 1;
            match needed.get(count - 1) {
                Some(operand) => it.operand(*operand, &mut instruction),
                None if count - needed.len() <= most => it.operand(more, &mut instruction),
                None if it.sees("!") => it
                    .refuse("metadata goes before the instruction\nwrite `#[!noundef] load(T, p)`"),
                None => Err(miscounted("many")),
            }
        })?;
        if count < needed.len() { Err(miscounted("few")) } else { Ok(instruction) }
    }

    fn operand(&mut self, operand: Operand, instruction: &mut Instruction) -> Result<()> {
        match operand {
            Operand::Value => instruction.values.push(self.expr()?),
            Operand::Type => instruction.ty = Some(self.ty()?),
            Operand::Label => instruction.labels.push(self.label()?),
            Operand::Callee => {
                let is_spliced_function = self.sees("#") && !self.has_comma_before_arguments();
                if !self.sees("@") && !is_spliced_function {
                    instruction.ty = Some(self.result_type()?);
                    self.expect(",")?;
                }
                let callee = self.atom()?;
                self.arguments(callee, instruction)?;
            }
            Operand::Incoming if self.sees("#") || self.word() == Some("_") => {
                let is_spliced = self.eat("#");
                let span = self.span();
                self.eat_word("_");
                let block = if is_spliced { Some(self.spliced_value()?) } else { None };
                instruction.sources.push((span, block));
                self.expect(":")?;
                instruction.values.push(self.expr()?);
            }
            Operand::Incoming | Operand::Case => {
                let (first, second) = match operand {
                    Operand::Incoming => (Operand::Label, Operand::Value),
                    _ => (Operand::Value, Operand::Label),
                };
                self.operand(first, instruction)?;
                self.expect(":")?;
                self.operand(second, instruction)?;
            }
            Operand::Clause => self.clause(instruction)?,
        }
        Ok(())
    }

    /// Tells `#ty, p(x)` from `#f(x)`.
    fn has_comma_before_arguments(&self) -> bool {
        let after_name = (2..).map_while(|offset| self.kind_at(offset));
        after_name
            .take_while(|kind| !matches!(kind, Kind::Group(_)))
            .any(|kind| matches!(kind, Kind::Mark(',', _)))
    }

    fn clause(&mut self, pad: &mut Instruction) -> Result<()> {
        let span = self.span();
        if self.eat_word("cleanup") {
            pad.is_cleanup = true;
        } else if self.eat_word("catch") {
            pad.values.push(self.group(Delimiter::Parenthesis, Parser::expr)?);
        } else if self.eat_word("filter") {
            let kind = match self.group(Delimiter::Parenthesis, |it| it.list(Parser::expr))? {
                none if none.is_empty() => {
                    ExprKind::Literal(Literal::Zero, Some(Type::array(0, Type::PTR)))
                }
                allowed => ExprKind::Row(Row::Array, allowed),
            };
            pad.values.push(Expr { kind, span });
        } else {
            return Err(self.expected("`cleanup`, `catch(..)` or `filter(..)`"));
        }
        Ok(())
    }
}

fn unknown_opcode(Name { text, span }: &Name, last_flag: Option<&Name>) -> Error {
    if TEXT_ONLY.contains(&text.as_str()) {
        return Error::new(
            *span,
            format!("`{text}` can be written only in a text item, a string of LLVM's text"),
        );
    }
    let mut error = Error::new(*span, format!("unknown opcode `{text}`"));
    error = error.suggesting(text, OPCODES.iter().map(|opcode| opcode.name));
    match last_flag {
        Some(method) if text != "llvm" && !(error.is_suggestion() && is_flag(&method.text)) => {
            return no_methods(method);
        }
        Some(last) if text == "llvm" => {
            error.message += &format!("\nto call an intrinsic, write `@llvm.{}(..)`", last.text)
        }
        _ if error.is_suggestion() => {}
        _ => error.message += &format!("\nto call a function, write `@{text}(..)`"),
    }
    error
}
