use std::rc::Rc;

use proc_macro2::{Delimiter, Span, TokenStream};

use super::cursor::{Kind, Parser};
use crate::ir::error::{Error, Result};
use crate::ir::types::{Count, Late, Row, Type};

const COMMON_TYPES: [&str; 11] =
    ["i1", "i8", "i16", "i32", "i64", "i128", "f16", "f32", "f64", "f128", "ptr"];

impl Parser {
    /// The type of a value.
    pub fn ty(&mut self) -> Result<Type> {
        match self.kind_at(0) {
            Some(Kind::Word(_)) => self.named_type(),
            Some(Kind::Group(Delimiter::Parenthesis)) => self.group(Delimiter::Parenthesis, |it| {
                if it.is_done() {
                    return it.refuse("there is no `()`\nleave the result out, or write `void`");
                }
                let ty = it.ty()?;
                if it.sees(",") {
                    it.refuse("there are no tuples\nwrite a struct, such as `{i32, i64}`")
                } else {
                    Ok(ty)
                }
            }),
            Some(Kind::Group(Delimiter::Brace)) => {
                Ok(Type::Struct(self.group(Delimiter::Brace, |it| it.list(Parser::ty))?.into()))
            }
            Some(Kind::Group(_)) => self.group(Delimiter::Bracket, |it| {
                if (0..)
                    .map_while(|offset| it.kind_at(offset))
                    .any(|kind| matches!(kind, Kind::Mark(';', _)))
                {
                    return it.refuse("an array's length comes first\nwrite `[4 x i32]`");
                }
                let length = it.count("a length", |_| true)?;
                Ok(Type::Row(Row::Array, length, Rc::new(it.element_type(false)?)))
            }),
            _ => self.nested(Parser::marked_type),
        }
    }

    fn marked_type(&mut self) -> Result<Type> {
        if self.eat("*") {
            if matches!(self.word(), Some("mut" | "const")) {
                return self.refuse("a pointer is neither `mut` nor `const`\nwrite `*T`");
            }
            self.ty().map(Type::pointer_to)
        } else if self.sees("&") {
            self.refuse("there are no references\nwrite `*T` or `ptr`")
        } else if self.eat("%") {
            self.struct_name()
        } else if self.eat("<") {
            self.vector_type()
        } else if self.eat("#") {
            let spliced = self.spliced()?;
            self.rust.types.push(spliced);
            Ok(Late::Spliced(self.rust.types.len() - 1).into())
        } else {
            Err(self.expected("a type"))
        }
    }

    pub fn result_type(&mut self) -> Result<Type> {
        if self.eat_word("void") { Ok(Type::Void) } else { self.ty() }
    }

    fn named_type(&mut self) -> Result<Type> {
        let name = self.name("a type")?;
        if self.structs.contains(&name.text) {
            return Ok(Type::Named(name.text.into()));
        }
        if name.text == "typeof" {
            let value = |it: &mut Parser| it.expect("#").and_then(|()| it.spliced_value());
            return Ok(Late::Of(self.group(Delimiter::Parenthesis, value)?).into());
        }
        if name.text == "ptr" {
            if !self.sees_group(Delimiter::Parenthesis) {
                return Ok(Type::PTR);
            }
            let space = |it: &mut Parser| it.number("an address space", |space| space < 1 << 24);
            return Ok(Type::Ptr(self.group(Delimiter::Parenthesis, space)? as u32, None));
        }
        Type::named(&name.text).ok_or_else(|| {
            let signless = name.text.strip_prefix('u').map(|bits| format!("i{bits}"));
            if let Some(meant) = signless.filter(|it| Type::named(it).is_some()) {
                let hint = format!("write `{meant}`, with `udiv`, `icmp.ult` and the like");
                return Error::new(name.span, format!("an integer type has no sign\n{hint}"));
            }
            let meant = match name.text.as_str() {
                "void" => return Error::new(name.span, "only a function's result can be `void`"),
                "bool" => "i1",
                "half" => "f16",
                "float" => "f32",
                "double" => "f64",
                "usize" | "isize" => "i64",
                "char" => "i8",
                other => other,
            };
            let known = COMMON_TYPES.into_iter().chain(self.structs.iter().map(String::as_str));
            let mut error = Error::new(name.span, format!("unknown type `{}`", name.text))
                .suggesting(meant, known);
            if !error.is_suggestion() {
                error.message +=
                    &format!("\nfor a struct that the world has already, write `%{meant}`");
            }
            error
        })
    }

    fn vector_type(&mut self) -> Result<Type> {
        let row = if self.eat_word("vscale") {
            self.expect_word("x").map(|()| Row::Scalable)?
        } else {
            Row::Vector
        };
        let lanes = self.count("1 to 65536 lanes", |lanes| (1..=1 << 16).contains(&lanes))?;
        let lane = self.element_type(true)?;
        self.expect(">")?;
        Ok(Type::Row(row, lanes, Rc::new(lane)))
    }

    /// What follows the count of an array or a vector.
    fn element_type(&mut self, is_lane: bool) -> Result<Type> {
        self.expect_word("x")?;
        let span = self.span();
        match self.ty()? {
            ty @ (Type::Row(..) | Type::Struct(_) | Type::Named(_)) if is_lane => Err(Error::new(
                span,
                format!("a vector holds integers, floats or pointers, and not `{ty}`"),
            )),
            ty => Ok(ty),
        }
    }

    fn count(&mut self, what: &str, accepts: fn(u64) -> bool) -> Result<Count> {
        if self.eat("#") {
            self.spliced_value().map(Count::Spliced)
        } else {
            self.number(what, accepts).map(Count::Known)
        }
    }

    /// What follows a `#` that stands for a value.
    pub fn spliced_value(&mut self) -> Result<usize> {
        let spliced = self.spliced()?;
        self.rust.values.push(spliced);
        Ok(self.rust.values.len() - 1)
    }

    /// What follows a `#`: a name with any fields, or an expression in parentheses.
    fn spliced(&mut self) -> Result<(Span, TokenStream)> {
        let span = self.span();
        if !matches!(
            self.kind_at(0),
            Some(Kind::Word(_) | Kind::Literal | Kind::Group(Delimiter::Parenthesis))
        ) {
            return Err(self.expected("a Rust name, or an expression in parentheses"));
        }
        let mut trees = vec![self.take()];
        while self.sees(".") && matches!(self.kind_at(1), Some(Kind::Word(_))) {
            trees.extend([self.take(), self.take()]);
        }
        Ok((span, trees.into_iter().collect()))
    }
}
