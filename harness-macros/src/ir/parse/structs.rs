//! Named structs: their definitions, their values and their fields.

use proc_macro2::Delimiter;

use super::cursor::{Kind, Parser};
use crate::ir::ast::{Attribute, Expr, ExprKind, Name, Struct};
use crate::ir::error::{Error, Result};
use crate::ir::types::{Late, Type};

impl Parser {
    /// What follows `struct`.
    pub fn struct_item(&mut self, attributes: Vec<Attribute>) -> Result<Struct> {
        let name = self.global_name()?;
        if Type::named(&name.text).is_some() || matches!(&*name.text, "ptr" | "void" | "typeof") {
            self.structs.retain(|known| *known != name.text);
            return Err(Error::new(name.span, format!("`{}` is a built-in type", name.text)));
        }
        if !self.sees_group(Delimiter::Brace) {
            return self.refuse(&format!(
                "expected the fields, as in `{{ key: i64 }}`\n\
                 a struct that the world has already needs no declaration: write `%{}`",
                name.text
            ));
        }
        let field = |it: &mut Parser| {
            if let Some(attribute) = it.attributes().first() {
                return Err(Error::new(attribute.name.span, "a field takes no attribute"));
            }
            let name = it.name("a field, such as `key: i64`")?;
            it.expect(":")?;
            Ok((name, it.ty()?))
        };
        Ok(Struct { attributes, name, fields: self.group(Delimiter::Brace, |it| it.list(field))? })
    }

    /// What follows `%`.
    pub fn struct_name(&mut self) -> Result<Type> {
        let name = self.global_name()?.text;
        Ok(if self.structs.contains(&name) {
            Type::Named(name.into())
        } else {
            Late::Named(name).into()
        })
    }

    /// Whether a name comes next, and then braces that hold a struct's fields and no statements.
    pub fn sees_record(&self) -> bool {
        let is_struct = |word| self.structs.iter().any(|known| known == word);
        self.sees("%")
            || self.kind_at(1) == Some(&Kind::Group(Delimiter::Brace))
                && (self.word().is_some_and(is_struct) || self.group_starts_with_field(1))
    }

    pub fn record(&mut self) -> Result<ExprKind> {
        let span = self.span();
        let ty = self.ty()?;
        if !self.sees_group(Delimiter::Brace) {
            return Err(Error::new(
                span,
                "`%` marks the name of a struct\na value's name has no mark",
            ));
        }
        let field = |it: &mut Parser| {
            let name = it.name("the name of a field")?;
            let value = if it.eat(":") {
                it.expr()?
            } else {
                Expr { kind: ExprKind::Name(name.text.clone()), span: name.span }
            };
            Ok((name, value))
        };
        Ok(ExprKind::Record(ty, self.group(Delimiter::Brace, |it| it.list(field))?))
    }

    /// What follows the dot after a value.
    pub fn field(&mut self, whole: Expr) -> Result<Expr> {
        let span = self.span();
        let path = match self.kind_at(0) {
            // `0.1` is one token.
            Some(Kind::Literal) => self.take().to_string(),
            _ => self.name("a field")?.text,
        };
        if self.sees_group(Delimiter::Parenthesis) {
            return Err(no_methods(&Name { text: path, span }));
        }
        Ok(path.split('.').fold(whole, |whole, text| {
            let name = Name { text: text.to_owned(), span };
            Expr { span: whole.span, kind: ExprKind::Field(Box::new(whole), name) }
        }))
    }
}

pub fn no_methods(method: &Name) -> Error {
    let hint =
        "write an instruction or an intrinsic, such as `add.nsw(a, b)` or `@llvm.smax(a, b)`";
    Error::new(method.span, format!("a value has no methods\n{hint}"))
}
