use proc_macro2::Delimiter;

use super::cursor::{Kind, Parser};
use crate::ir::ast::{
    Attribute, Block, Expr, ExprKind, Handler, If, LoopHead, Name, Statement, StatementKind,
};
use crate::ir::error::{Error, Result};

impl Parser {
    pub fn block(&mut self) -> Result<Block> {
        self.group(Delimiter::Brace, |it| {
            let mut statements = Vec::new();
            while !it.is_done() {
                if !it.eat(";") {
                    statements.push(it.statement());
                }
            }
            Ok(Block { statements, end: it.span() })
        })
    }

    fn statement(&mut self) -> Statement {
        let (mut attributes, own): (Vec<_>, _) =
            self.attributes().into_iter().partition(Attribute::is_default);
        let (start, span, mut bound) = (self.position, self.span(), None);
        let mut kind = self.statement_kind(&mut bound).unwrap_or_else(|error| {
            self.recover(error, start, Parser::is_between_statements);
            StatementKind::Broken(bound)
        });
        match &mut kind {
            StatementKind::Let { value, .. }
            | StatementKind::Expr(value)
            | StatementKind::Tail(value)
            | StatementKind::Return(Some(value))
            | StatementKind::Assign {
                place: Expr { kind: ExprKind::Name(_), .. }, value, ..
            } => value.attribute(own),
            StatementKind::If(branch) => branch.attributes = own,
            _ => attributes.extend(own),
        }
        Statement { attributes, kind, span }
    }

    fn is_between_statements(&self) -> bool {
        let goes_on = matches!(self.word(), Some("else" | "catch" | "cleanup"));
        self.word() == Some("let")
            || matches!(self.previous(), Some(Kind::Mark(';', _) | Kind::Group(Delimiter::Brace)))
                && !goes_on
    }

    /// `bound` gets the name of a `let`, so that a mistake after it does not make the name unknown.
    fn statement_kind(&mut self, bound: &mut Option<Name>) -> Result<StatementKind> {
        let kind = match self.word() {
            Some("if") => return self.if_else().map(StatementKind::If),
            Some("for" | "while" | "loop") => return self.any_loop(None),
            Some("try") => return self.try_catch(),
            Some(word @ ("fn" | "static" | "struct")) => {
                return self.refuse(&format!("a `{word}` stands outside functions and sequences"));
            }
            Some("let") => {
                self.position += 1;
                let mutable = self.eat_word("mut");
                let name = bound.insert(self.name("a name")?).clone();
                let ty = if self.eat(":") { Some(self.ty()?) } else { None };
                self.expect("=")?;
                StatementKind::Let { mutable, name, ty, value: self.expr()? }
            }
            Some("break") => StatementKind::Break(self.jump_label()?),
            Some("continue") => StatementKind::Continue(self.jump_label()?),
            Some("return") => {
                self.position += 1;
                StatementKind::Return(if self.is_done() || self.sees(";") {
                    None
                } else {
                    Some(self.expr()?)
                })
            }
            _ if self.sees_group(Delimiter::Brace) => {
                return self.block().map(StatementKind::Block);
            }
            _ if self.sees_label() => {
                let label = self.label()?;
                self.expect(":")?;
                if self.sees_group(Delimiter::Brace) {
                    return Ok(StatementKind::Labelled(label, self.block()?));
                }
                return self.any_loop(Some(label));
            }
            _ => self.expression_statement()?,
        };
        if !self.is_done() {
            self.expect(";")?;
        }
        Ok(kind)
    }

    fn jump_label(&mut self) -> Result<Option<Name>> {
        self.position += 1;
        if self.sees_label() { self.label().map(Some) } else { Ok(None) }
    }

    fn expression_statement(&mut self) -> Result<StatementKind> {
        let expr = self.expr()?;
        if self.is_done() {
            return Ok(StatementKind::Tail(expr));
        }
        let operator = self.compound_assignment();
        self.position += operator.map_or(0, |operator| operator.symbol.len());
        if !self.eat("=") {
            return Ok(StatementKind::Expr(expr));
        }
        Ok(StatementKind::Assign { place: expr, operator, value: self.expr()? })
    }

    pub fn if_else(&mut self) -> Result<If> {
        self.expect_word("if")?;
        let (condition, then) = (self.expr()?, self.block()?);
        let otherwise = if !self.eat_word("else") {
            None
        } else if self.word() == Some("if") {
            let span = self.span();
            let kind = StatementKind::If(self.nested(Parser::if_else)?);
            Some(Block {
                statements: vec![Statement { attributes: Vec::new(), kind, span }],
                end: span,
            })
        } else {
            Some(self.block()?)
        };
        Ok(If { attributes: Vec::new(), condition, then, otherwise })
    }

    fn any_loop(&mut self, label: Option<Name>) -> Result<StatementKind> {
        let head = if self.eat_word("loop") {
            LoopHead::Forever
        } else if self.eat_word("while") {
            LoopHead::While(self.expr()?)
        } else if self.eat_word("for") {
            let counter = self.name("the name of the counter")?;
            self.expect_word("in")?;
            let start = self.expr()?;
            if self.sees("..=") {
                return Err(Error::new(
                    self.span(),
                    "a range leaves out its end\nwrite `a..b + 1`",
                ));
            }
            self.expect("..")?;
            let limit = self.expr()?;
            let step = if self.eat_word("step") { Some(Box::new(self.expr()?)) } else { None };
            LoopHead::For { counter, start, limit, step }
        } else {
            return Err(self.expected("a block or a loop after the label"));
        };
        Ok(StatementKind::Loop { label, head, body: self.block()? })
    }

    fn try_catch(&mut self) -> Result<StatementKind> {
        self.expect_word("try")?;
        let body = self.block()?;
        let mut handlers = Vec::new();
        while self.word() == Some("catch") {
            let span = self.take().span();
            let (name, ty) = self.group(Delimiter::Parenthesis, |it| {
                if it.eat("...") {
                    return Ok((None, None));
                }
                let is_named = matches!(it.kind_at(1), Some(Kind::Mark(':', _)));
                let name = if is_named { Some(it.name("a name")?) } else { None };
                it.eat(":");
                Ok((name, Some(it.ty()?)))
            })?;
            handlers.push(Handler { span, name, ty, body: self.block()? });
        }
        let cleanup = if self.eat_word("cleanup") { Some(self.block()?) } else { None };
        if handlers.is_empty() && cleanup.is_none() {
            return Err(self.expected("`catch` or `cleanup` after the block of a `try`"));
        }
        Ok(StatementKind::Try { body, handlers, cleanup })
    }
}
