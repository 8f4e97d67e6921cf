//! Calls, and the choice of an intrinsic's overload.

use super::interpreter::{Interpreter, POINTER, of_type};
use super::{Attribute, Expr, List, Modifier, Slot};
use crate::Result;
use crate::emit::Emitter;
use crate::emit::call::Call;
use crate::llvm::emit::IntrinsicId;
use crate::llvm::{Inst, LLVM_MAJOR, Ty, Val};
use crate::world::label;

/// Bounds the search for the types of an intrinsic's constant arguments.
const MOST_GUESSES: usize = 4096;

/// Where a call goes on.
#[derive(Clone, Copy)]
pub(super) enum Exits {
    /// What it throws goes to the `try` around it, if there is one.
    Enclosing,
    ReturnOnly,
    Labelled(Slot, Slot),
}

impl Exits {
    pub fn of(labels: &[Slot], modifiers: &[Modifier]) -> Exits {
        let is_nounwind =
            |it: &Modifier| matches!(it, Modifier::Attribute(_, Attribute::Llvm("nounwind")));
        match *labels {
            [normal, pad] => Exits::Labelled(normal, pad),
            _ if modifiers.iter().any(is_nounwind) => Exits::ReturnOnly,
            _ => Exits::Enclosing,
        }
    }
}

impl Interpreter<'_> {
    /// A call of a function whose own type applies.
    pub fn call(
        &mut self,
        e: &mut Emitter,
        values: List<Expr>,
        exits: Exits,
        result: Option<Ty>,
    ) -> Result<Inst> {
        let arguments = &values[1..];
        let callee = match &values[0] {
            Expr::Global(name) if name.starts_with("llvm.") => match IntrinsicId::named(name) {
                Some(id) if id.is_overloaded() => {
                    let (callee, arguments) = self.overload(e, id, name, arguments, result)?;
                    let signature = callee.content_type();
                    return Ok(self.site(
                        e,
                        Call { callee, signature, arguments: &arguments },
                        exits,
                    ));
                }
                Some(id) => *id.declare(e.module, &[]),
                None if let Some(declared) = e.module.global(name) => declared,
                None => bail!("LLVM {LLVM_MAJOR} has no intrinsic `@{name}`"),
            },
            callee => self.operand(e, callee, None)?,
        };
        let Some(function) = callee.as_func() else {
            bail!(
                "{} is not a function\nto call through it, give the result: `call(i32, p(x))`",
                label(callee)
            );
        };
        let signature = function.signature();
        let parameters = signature.parameters();
        if arguments.len() < parameters.len()
            || arguments.len() > parameters.len() && !signature.is_variadic()
        {
            bail!(
                "{} has type `{signature}`, but is called with {}",
                label(callee),
                count(arguments)
            );
        }
        let mut built = Vec::with_capacity(arguments.len());
        for (position, argument) in arguments.iter().enumerate() {
            let wanted = parameters.get(position).copied();
            let value = self.operand(e, argument, wanted)?;
            built.push(of_type(value, wanted.unwrap_or(value.ty())).map_err(|error| {
                error.map_message(|it| {
                    format!("argument {} of {}: {it}", position + 1, label(callee))
                })
            })?);
        }
        Ok(self.site(e, Call { callee, signature, arguments: &built }, exits))
    }

    /// A call through a pointer.
    pub fn call_as(
        &mut self,
        e: &mut Emitter,
        values: List<Expr>,
        exits: Exits,
        result: Ty,
    ) -> Result<Inst> {
        let callee = self.operand_that_is(e, &values[0], None, POINTER)?;
        let arguments = values[1..].iter().map(|argument| self.operand(e, argument, None));
        let arguments = arguments.collect::<Result<Vec<Val>>>()?;
        let signature = result.returned_by(&types_of(&arguments), false);
        Ok(self.site(e, Call { callee, signature, arguments: &arguments }, exits))
    }

    fn site(&mut self, e: &mut Emitter, call: Call, exits: Exits) -> Inst {
        match exits {
            Exits::Enclosing => e.call_or_invoke(call),
            Exits::ReturnOnly => e.call_site(call, None),
            Exits::Labelled(normal, pad) => {
                let edges = (self.edge_to(e, normal), self.edge_to(e, pad));
                e.call_site(call, Some(edges))
            }
        }
    }

    /// Builds the arguments, and finds types for those that have none, and for the result, which
    /// LLVM's table of the intrinsic accepts. Types that the call has anyway are tried first.
    fn overload(
        &mut self,
        e: &mut Emitter,
        id: IntrinsicId,
        name: &str,
        arguments: List<Expr>,
        result: Option<Ty>,
    ) -> Result<(Val, Vec<Val>)> {
        let mut typed = Vec::new();
        for argument in arguments {
            let is_open = self.takes_any_type(argument) && !matches!(argument, Expr::Op(..));
            typed.push(if is_open { None } else { Some(self.operand(e, argument, None)?) });
        }
        let known: Vec<Ty> = typed.iter().flatten().map(|value| value.ty()).collect();
        let likely = self.likely_types(result, &known);
        let choices: Vec<Vec<Val>> = std::iter::zip(arguments, &typed)
            .map(|(argument, typed)| match typed {
                Some(value) => vec![*value],
                None => {
                    likely.iter().filter_map(|ty| self.constant(argument, Some(*ty)).ok()).collect()
                }
            })
            .collect();
        let any_overload = id.base_name(self.ctx) == name;
        let combinations = choices.iter().fold(1, |all, it| it.len().saturating_mul(all));
        for number in 0..combinations.min(MOST_GUESSES) {
            let values = combination(&choices, number);
            let parameters = types_of(&values);
            for result in self.likely_results(&likely) {
                let signature = result.returned_by(&parameters, false);
                let full_name = id.name_for(e.module, signature);
                if let Some(full_name) = full_name.filter(|full| any_overload || full == name) {
                    return Ok((e.module.get_or_declare(&full_name, signature), values));
                }
            }
        }
        let given =
            typed.iter().map(|it| it.map_or("a constant".to_owned(), |it| it.ty().to_string()));
        bail!(
            "no overload of `@{name}` takes ({})\n\
             if its result can have several types, give one: `let x: T = ...`",
            given.collect::<Vec<_>>().join(", ")
        )
    }

    fn likely_types(&self, result: Option<Ty>, known: &[Ty]) -> Vec<Ty> {
        let ctx = self.ctx;
        let lanes = known.iter().map(|ty| ty.lane_type());
        let ints = [32, 64, 8, 16, 1].map(|bits| ctx.int_type(bits));
        let others = [ctx.f64_type(), ctx.f32_type(), ctx.ptr_type(0)];
        let mut likely = Vec::new();
        for ty in
            result.into_iter().chain(known.iter().copied()).chain(lanes).chain(ints).chain(others)
        {
            if !likely.contains(&ty) {
                likely.push(ty);
            }
        }
        likely
    }

    /// Those types, `void`, and what `is.fpclass`, `*.with.overflow` and `frexp` make of them.
    fn likely_results(&self, likely: &[Ty]) -> impl Iterator<Item = Ty> {
        let ctx = self.ctx;
        let derived = likely.iter().flat_map(move |ty| {
            let [flag, exponent] = [1, 32].map(|bits| ty.with_lane(ctx.int_type(bits)));
            [flag, ctx.struct_type(&[*ty, flag]), ctx.struct_type(&[*ty, exponent])]
        });
        likely.iter().copied().chain([ctx.void_type()]).chain(derived)
    }
}

/// The choices that `number` spells, with the first as its lowest digit.
fn combination(choices: &[Vec<Val>], mut number: usize) -> Vec<Val> {
    let pick = |choice: &Vec<Val>| {
        let picked = choice[number % choice.len()];
        number /= choice.len();
        picked
    };
    choices.iter().map(pick).collect()
}

fn types_of(values: &[Val]) -> Vec<Ty> {
    values.iter().map(|value| value.ty()).collect()
}

fn count(arguments: &[Expr]) -> String {
    format!("{} argument{}", arguments.len(), if arguments.len() == 1 { "" } else { "s" })
}
