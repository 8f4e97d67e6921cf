use std::fmt;

use inkwell::types::BasicTypeEnum;
use inkwell::values::BasicValueEnum;

use super::query::Query;
use super::structure::{are_equal, parts};
use super::subject::Edition;
use super::{AddRec, ExprKind};
use crate::Result;
use crate::error::Blame;
use crate::llvm::FromValue;
use crate::llvm::analysis::Node;
use crate::world::ValueHandle;

/// A ScalarEvolution expression, of an integer or a pointer type.
///
/// It describes the function as it was when the expression was obtained. After an edit every use
/// panics, unless the edit only appended to a proxy sequence.
///
/// Two expressions are equal if they have the same form, whatever their wrap flags and the order
/// of operands that commute. `Display` and `Debug` give LLVM's text.
///
/// ```
/// # use ir_harness::prelude::*;
/// # let world = &IrWorld::new();
/// let f = ir!(world, fn f(x: i64) { let y = (x + 1) * 2; });
/// let (x, y) = (world.scev(f).of(f.x), world.scev(f).of(f.y));
/// assert_eq!(y, x * 2 + 2);
/// assert_eq!((y - x - x).as_constant(), Some(2));
/// assert_eq!(y.to_string(), "(2 + (2 * %x))");
/// ```
#[derive(Clone, Copy)]
pub struct Expr<'w> {
    pub(super) edition: Edition<'w>,
    pub(super) index: usize,
}

/// What is known not to overflow in a sum, a product or a recurrence.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct WrapFlags {
    /// No unsigned wrap.
    pub nuw: bool,
    /// No signed wrap.
    pub nsw: bool,
    /// A recurrence never comes round to its start. Either other flag implies it.
    pub nw: bool,
}

impl<'w> Expr<'w> {
    /// Whether the function is still as this describes it, so that it can be used.
    pub fn is_current(self) -> bool {
        self.edition.ask(|_| Ok(())).is_ok()
    }

    /// The outermost operator.
    #[track_caller]
    pub fn kind(self) -> ExprKind {
        self.ask(|_, node| Ok(node.kind()))
    }

    /// The operands, in the order of the text.
    #[track_caller]
    pub fn operands(self) -> Vec<Expr<'w>> {
        self.ask(|query, node| Ok(query.exprs(&node.operands())))
    }

    /// An integer or a pointer type.
    #[track_caller]
    pub fn ty(self) -> BasicTypeEnum<'w> {
        self.edition.subject.world.lend_context();
        let sample = self.ask(|_, node| Ok(BasicValueEnum::from_value(node.ty().poison())));
        sample.expect("integers and pointers are first-class").get_type()
    }

    /// The flags that LLVM has proved so far. A later query may prove more.
    #[track_caller]
    pub fn wrap_flags(self) -> WrapFlags {
        let (kind, bits) = self.ask(|_, node| Ok((node.kind(), node.wrap_flags())));
        let nw = kind == ExprKind::AddRec && bits != 0;
        WrapFlags { nuw: bits & 2 != 0, nsw: bits & 4 != 0, nw }
    }

    /// The value of a constant that fits 64 bits, read as signed.
    #[track_caller]
    pub fn as_constant(self) -> Option<i64> {
        self.ask(|_, node| Ok(node.number(true)))
    }

    /// The same, read as unsigned, as the counts of loops are meant.
    #[track_caller]
    pub fn as_unsigned(self) -> Option<u64> {
        self.ask(|_, node| Ok(node.number(false)))
    }

    /// The value behind an [`Unknown`](ExprKind::Unknown).
    #[track_caller]
    pub fn as_unknown(self) -> Option<ValueHandle<'w>> {
        self.ask(|query, node| {
            let value = node.value().filter(|_| node.kind() == ExprKind::Unknown);
            Ok(value.map(|value| query.world.watch(value)))
        })
    }

    /// This expression as a recurrence, if it is one.
    #[track_caller]
    pub fn as_add_rec(self) -> Option<AddRec<'w>> {
        (self.kind() == ExprKind::AddRec).then_some(AddRec(self))
    }

    /// Whether `part` occurs anywhere in this expression.
    #[track_caller]
    pub fn contains(self, part: Expr<'w>) -> bool {
        self.ask(|query, node| {
            let part = query.node(part)?;
            Ok(parts(node).into_iter().any(|candidate| are_equal(candidate, part)))
        })
    }

    /// LLVM's text, with an error where `to_string` panics: if the expression is stale, or too
    /// large to print.
    #[track_caller]
    pub fn try_to_string(self) -> Result<String> {
        self.edition.ask(|query| query.text(query.node(self)?)).at_caller()
    }

    #[track_caller]
    pub(super) fn ask<T>(self, question: impl FnOnce(&Query<'_, 'w>, Node) -> Result<T>) -> T {
        self.edition.ask(|query| question(query, query.node(self)?)).or_panic()
    }

    /// Asks for another expression.
    #[track_caller]
    pub(super) fn derive(self, make: impl FnOnce(&Query, Node) -> Result<Node>) -> Expr<'w> {
        self.ask(|query, node| Ok(query.expr(make(query, node)?)))
    }
}

impl Query<'_, '_> {
    fn text(&self, node: Node) -> Result<String> {
        check_printable(node, || "the expression".to_owned())?;
        let mut named = Vec::new();
        for part in parts(node) {
            if part.kind() == ExprKind::Unknown {
                // LLVM may have folded a constant that nothing watches, and a pass deleted it.
                named.push(part.value().ok_or_else(|| self.stale())?);
            }
            named.extend(part.in_loop().map(|in_loop| *in_loop.header()));
        }
        Ok(self.session.numbering.printed(self.session.function, named, || node.text()))
    }

    /// Names a node in a message.
    pub fn describe(&self, node: Node) -> String {
        const MOST_NODES: u32 = 40;
        let text = (node.size() <= MOST_NODES).then(|| self.text(node).ok()).flatten();
        let text = text.map_or("a large expression".to_owned(), |text| format!("`{text}`"));
        format!("{text} of type `{}`", node.ty())
    }
}

/// Shared parts are printed each time, so a few dozen instructions can have a text of any length.
pub(super) fn check_printable(node: Node, subject: impl FnOnce() -> String) -> Result {
    if node.size() >= Node::LARGEST_SIZE {
        bail!(
            "{} is too large to print: it has at least {} operators and operands\n\
             compare it with `==`, or look into it with `kind` and `operands`",
            subject(),
            Node::LARGEST_SIZE
        );
    }
    Ok(())
}

impl PartialEq for Expr<'_> {
    #[track_caller]
    fn eq(&self, other: &Self) -> bool {
        self.ask(|query, node| Ok(are_equal(node, query.node(*other)?)))
    }
}

impl Eq for Expr<'_> {}

impl fmt::Display for Expr<'_> {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.pad(&self.try_to_string().or_panic())
    }
}

impl fmt::Debug for Expr<'_> {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        debug_text(self.try_to_string(), formatter)
    }
}

/// `Debug` serves the message of a failure, so it must not cause another.
pub(super) fn debug_text(text: Result<String>, formatter: &mut fmt::Formatter) -> fmt::Result {
    match text {
        Ok(text) => formatter.write_str(&text),
        Err(error) => {
            write!(formatter, "<{}>", error.to_string().lines().next().unwrap_or_default())
        }
    }
}
