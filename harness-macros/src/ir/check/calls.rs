use proc_macro2::Span;

use super::inference::Fallback;
use super::items::Global;
use super::{Checker, Value};
use crate::ir::ast::{Expr, ExprKind, Function, Instruction};
use crate::ir::error::counted;
use crate::ir::opcodes::Class;
use crate::ir::script::{Node, node};
use crate::ir::types::Type;

/// Intrinsics whose arguments and result all have one type.
const UNIFORM: &str = "bitreverse bswap canonicalize ceil copysign cos ctpop exp exp2 fabs floor fma fmuladd \
    fshl fshr log log10 log2 maximum maxnum minimum minnum nearbyint pow rint round roundeven sadd.sat sin \
    smax smin sqrt ssub.sat trunc uadd.sat umax umin usub.sat";

impl Checker<'_> {
    /// `values` are the callee and the arguments.
    pub(super) fn call(
        &mut self,
        call: &Instruction,
        values: &[Value],
        span: Span,
    ) -> (Node, Type) {
        if let Some(result) = &call.ty {
            self.require(&values[0], Class::Pointer);
            self.needs_verifier = true;
            return (node!(Op::CallAs, result), result.clone());
        }
        let name = if let ExprKind::Global(name) = &call.values[0].kind { name } else { "" };
        let result = match self.globals.get(name).copied() {
            Some(Global::Function(function)) => {
                self.refuse_strings(call.values.iter().skip(1 + function.parameters.len()));
                self.declared_call(function, &values[1..], span)
            }
            Some(Global::Static(_)) => {
                self.fail(span, format!("`@{name}` is a static, and not a function")).ty
            }
            None => self.unseen_call(name, call, &values[1..]),
        };
        (node!(Op::Call, &result), result)
    }

    /// Among variadic arguments, a string would be passed as an array where C wants a pointer.
    fn refuse_strings<'b>(&mut self, arguments: impl Iterator<Item = &'b Expr>) {
        for argument in arguments {
            if let ExprKind::Bytes(bytes) = &argument.kind {
                let ty = Type::array(bytes.len(), Type::Int(8));
                self.expect(&Value { node: node!(None), ty, span: argument.span }, &Type::PTR);
            }
        }
    }

    fn declared_call(&mut self, function: &Function, arguments: &[Value], span: Span) -> Type {
        let (needed, given) = (function.parameters.len(), arguments.len());
        if given < needed || given > needed && !function.variadic {
            let least = if function.variadic { "at least " } else { "" };
            let (name, needed) = (&function.name.text, counted(needed, "argument"));
            self.error(span, format!("`@{name}` takes {least}{needed}, but is given {given}"));
        }
        for (argument, parameter) in arguments.iter().zip(&function.parameters) {
            self.expect(argument, &parameter.ty);
        }
        function.result.clone()
    }

    /// Of an intrinsic, or of a function that is in the module already.
    fn unseen_call(&mut self, name: &str, call: &Instruction, arguments: &[Value]) -> Type {
        self.needs_verifier = true;
        let is_uniform = |name: &str| UNIFORM.split(' ').any(|uniform| uniform == name);
        if let Some(first) = arguments.first()
            && name.strip_prefix("llvm.").is_some_and(is_uniform)
        {
            arguments[1..].iter().for_each(|argument| self.expect(argument, &first.ty));
            return first.ty.clone();
        }
        for (expr, argument) in call.values[1..].iter().zip(arguments) {
            if matches!(expr.kind, ExprKind::Literal(..) | ExprKind::Row(..) | ExprKind::Struct(_))
            {
                self.types.prefer(&argument.ty, Fallback::RunTime);
            }
        }
        self.types.known_at_run_time()
    }
}
