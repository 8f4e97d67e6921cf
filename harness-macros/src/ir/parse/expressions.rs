use proc_macro2::{Delimiter, Span};
use syn::Lit;

use super::cursor::{Kind, Parser};
use crate::ir::ast::{Expr, ExprKind, Literal, Name};
use crate::ir::error::{Error, Result};
use crate::ir::opcodes::{Meaning, OPERATORS, Operator};
use crate::ir::types::{Row, Type};

impl Parser {
    pub fn expr(&mut self) -> Result<Expr> {
        self.binary(0)
    }

    /// An expression whose operators all bind more tightly than `precedence`.
    fn binary(&mut self, precedence: u8) -> Result<Expr> {
        let depth = self.depth;
        let parsed = self.chain(precedence);
        self.depth = depth;
        parsed
    }

    fn chain(&mut self, precedence: u8) -> Result<Expr> {
        let mut left = self.unary()?;
        while let Some(operator) = self.operator()
            && operator.precedence > precedence
            && self.compound_assignment().is_none()
        {
            let span = self.span();
            self.position += operator.symbol.len();
            self.deepen()?;
            let right = self.binary(operator.precedence)?;
            left = Expr { kind: ExprKind::Binary(operator, Box::new([left, right])), span };
        }
        if self.word() == Some("as") {
            return Err(Error::new(
                self.span(),
                "a cast is an instruction\nwrite `sext(x, i64)`, `sitofp(x, f64)` or the like",
            ));
        }
        Ok(left)
    }

    fn operator(&self) -> Option<&'static Operator> {
        match self.kind_at(0) {
            Some(Kind::Mark(mark, _)) if !matches!(mark, ';' | ',') => {
                OPERATORS.iter().find(|operator| self.sees(operator.symbol))
            }
            _ => None,
        }
    }

    /// The operator of a `+=` or the like that comes next.
    pub fn compound_assignment(&self) -> Option<&'static Operator> {
        self.operator().filter(|operator| {
            matches!(operator.meaning, Meaning::Arithmetic(..) | Meaning::Bitwise(_))
                && matches!(self.kind_at(operator.symbol.len()), Some(Kind::Mark('=', _)))
        })
    }

    fn unary(&mut self) -> Result<Expr> {
        if self.sees_attribute() {
            let (attributes, mut operand) = (self.attributes(), self.nested(Parser::unary)?);
            operand.attribute(attributes);
            return Ok(operand);
        }
        let span = self.span();
        let Some(&Kind::Mark(mark @ ('-' | '!' | '*' | '&'), _)) = self.kind_at(0) else {
            return self.indexed();
        };
        self.position += 1;
        if mark == '&' && self.word() == Some("mut") {
            return self.refuse("an address is neither `mut` nor `const`\nwrite `&a[i]`");
        }
        let operand = Box::new(self.nested(Parser::unary)?);
        let kind = match (mark, &operand.kind) {
            ('-', ExprKind::Literal(Literal::Int(number), ty)) => {
                ExprKind::Literal(Literal::Int(number.wrapping_neg()), ty.clone())
            }
            ('-', ExprKind::Literal(Literal::Float(number), ty)) => {
                ExprKind::Literal(Literal::Float(-number), ty.clone())
            }
            ('-', _) => ExprKind::Negate(operand),
            ('!', _) => ExprKind::Not(operand),
            ('*', _) => ExprKind::Place(operand, None),
            _ => ExprKind::AddressOf(operand),
        };
        Ok(Expr { kind, span })
    }

    fn indexed(&mut self) -> Result<Expr> {
        let mut expr = self.primary()?;
        if matches!(expr.kind, ExprKind::Global(_) | ExprKind::Spliced(_))
            && self.sees_group(Delimiter::Parenthesis)
        {
            expr = self.direct_call(expr)?;
        }
        loop {
            if self.sees_group(Delimiter::Bracket) {
                self.deepen()?;
                let (span, index) = (expr.span, self.group(Delimiter::Bracket, Parser::expr)?);
                expr = Expr { kind: ExprKind::Place(Box::new(expr), Some(Box::new(index))), span };
            } else if !self.sees("..") && self.eat(".") {
                self.deepen()?;
                expr = self.field(expr)?;
            } else {
                return Ok(expr);
            }
        }
    }

    /// Tells `add.nsw(a, b)` from `pair.key`.
    fn sees_instruction(&self) -> bool {
        let mut offset = 1;
        while matches!(self.kind_at(offset), Some(Kind::Mark('.', _)))
            && matches!(self.kind_at(offset + 1), Some(Kind::Word(_)))
        {
            offset += 2;
        }
        self.kind_at(offset) == Some(&Kind::Group(Delimiter::Parenthesis))
    }

    /// A path such as `i32::MAX`, or a macro such as `println!(..)`.
    fn sees_rust(&self) -> bool {
        matches!(
            (self.kind_at(1), self.kind_at(2)),
            (Some(Kind::Mark(':', true)), Some(Kind::Mark(':', _)))
                | (Some(Kind::Mark('!', _)), Some(Kind::Group(_)))
        )
    }

    fn primary(&mut self) -> Result<Expr> {
        let span = self.span();
        let kind = match self.kind_at(0) {
            Some(Kind::Word(word)) if word == "if" => {
                ExprKind::If(Box::new(self.nested(Parser::if_else)?))
            }
            Some(Kind::Word(word)) if word == "match" => {
                return Err(Error::new(
                    span,
                    "there is no `match`\n\
                     write `if` and `else if`, or `switch(x, 'default, 0: 'zero)` with labelled blocks",
                ));
            }
            Some(Kind::Word(word)) if matches!(&**word, "loop" | "while" | "for" | "try") => {
                return self
                    .refuse(&format!("`{word}` has no value\nassign to a `let mut` inside it"));
            }
            Some(Kind::Word(_)) if self.sees_rust() => {
                return self.refuse("this is Rust\nfor a value from Rust, write `#(..)` around it");
            }
            Some(Kind::Word(_)) if self.sees_instruction() => self.instruction()?,
            _ if self.sees_record() => self.record()?,
            Some(Kind::Group(Delimiter::Brace)) => {
                ExprKind::Struct(self.group(Delimiter::Brace, |it| it.list(Parser::expr))?)
            }
            Some(Kind::Group(Delimiter::Bracket)) => ExprKind::Row(
                Row::Array,
                self.group(Delimiter::Bracket, |it| it.list(Parser::element))?,
            ),
            Some(Kind::Mark('<', _)) => ExprKind::Row(Row::Vector, self.nested(Parser::lanes)?),
            _ => return self.atom(),
        };
        Ok(Expr { kind, span })
    }

    fn element(&mut self) -> Result<Expr> {
        let element = self.expr()?;
        if self.sees(";") {
            return self.refuse("an array lists every element\nfor zeros, write `zeroinitializer`");
        }
        Ok(element)
    }

    fn lanes(&mut self) -> Result<Vec<Expr>> {
        self.expect("<")?;
        let mut lanes = vec![self.unary()?];
        while self.eat(",") && !self.sees(">") {
            lanes.push(self.unary()?);
        }
        self.expect(">").map(|()| lanes)
    }

    fn in_parentheses(&mut self) -> Result<Expr> {
        let inner = self.expr()?;
        if self.sees("..") {
            return Err(Error::new(
                self.span(),
                "a range is no value\nwrite `for i in a..b step 2`, or `step -1` to count down",
            ));
        }
        if self.sees(",") {
            return self.refuse(
                "there are no tuples\nwrite a struct, such as `{1, 2}` or `Pair { a, b }`",
            );
        }
        Ok(inner)
    }

    /// An expression that no argument list belongs to.
    pub fn atom(&mut self) -> Result<Expr> {
        if self.sees_group(Delimiter::Parenthesis) {
            return self.group(Delimiter::Parenthesis, Parser::in_parentheses);
        }
        if self.eat("@") {
            let name = self.global_before_fields()?;
            return Ok(Expr { kind: ExprKind::Global(name.text), span: name.span });
        }
        let is_spliced = self.eat("#");
        let span = self.span();
        let kind = if is_spliced {
            ExprKind::Spliced(self.spliced_value()?)
        } else if let Some(literal) = self.literal() {
            literal_of(literal, span)?
        } else if self.word() == Some("let") {
            return Err(self.expected("a value"));
        } else {
            let word = self.name("a value")?.text;
            match word.as_str() {
                "true" | "false" => {
                    ExprKind::Literal(Literal::Int((word == "true").into()), Some(Type::BOOL))
                }
                "null" => ExprKind::Literal(Literal::Null, None),
                "zeroinitializer" => ExprKind::Literal(Literal::Zero, None),
                "poison" => ExprKind::Literal(Literal::Poison, None),
                "undef" => ExprKind::Literal(Literal::Undef, None),
                _ => ExprKind::Name(word),
            }
        };
        Ok(Expr { kind, span })
    }

    /// In `@G.key`, the dot starts a field if `G` is a static of this call and `G.key` is none.
    fn global_before_fields(&mut self) -> Result<Name> {
        let start = self.position;
        let is_static = self.word().is_some_and(|word| self.statics.iter().any(|it| it == word));
        let name = self.global_name()?;
        if !is_static
            || self.statics.contains(&name.text)
            || self.sees_group(Delimiter::Parenthesis)
        {
            return Ok(name);
        }
        self.position = start;
        self.name("a name")
    }
}

fn literal_of(literal: Lit, span: Span) -> Result<ExprKind> {
    let number = match &literal {
        Lit::Int(number) => number.base10_parse().ok().map(Literal::Int),
        Lit::Float(number) => number.base10_parse().ok().map(Literal::Float),
        Lit::Byte(byte) => {
            return Ok(ExprKind::Literal(Literal::Int(byte.value().into()), Some(Type::Int(8))));
        }
        Lit::Str(text) => return Ok(ExprKind::Bytes(text.value().into_bytes())),
        Lit::ByteStr(bytes) => return Ok(ExprKind::Bytes(bytes.value())),
        Lit::CStr(text) => return Ok(ExprKind::Bytes(text.value().into_bytes_with_nul())),
        _ => return Err(Error::new(span, "this literal has no meaning in IR")),
    };
    let number = number.ok_or_else(|| Error::new(span, "a literal must fit Rust's `i128`"))?;
    match (literal.suffix(), Type::named(literal.suffix())) {
        (suffix, None) if !suffix.is_empty() => Err(Error::new(
            span,
            format!("unknown suffix `{suffix}`\na suffix is a type, such as `i8` or `f32`"),
        )),
        (_, ty) => Ok(ExprKind::Literal(number, ty)),
    }
}
