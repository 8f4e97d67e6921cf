//! Turns a shape into IR. A saved shape keeps its meaning, so what a statement builds never changes.

mod control;
mod data;
mod exception;

use super::Shape;
use super::statement::{Body, Kind, Statement, VARIABLES};
use crate::IrWorld;
use crate::emit::{Emitter, Loop, Variable, declare};
use crate::error::Blame;
use crate::llvm::emit::{AttributeSite, Linkage};
use crate::llvm::{Func, Mod, Ty, Val};
use crate::world::FunctionHandle;

/// `i32 (i32)`: throws if the input says so.
pub(super) const MAY_THROW: &str = "shape.may_throw";
/// `void (i32)`.
pub(super) const NOTE: &str = "shape.note";
/// Of the shape's own type, for `musttail` calls. The second may throw.
pub(super) const TAIL_CALLEES: [&str; 2] = ["shape.tail", "shape.throwing_tail"];

/// Builds one function.
struct Builder {
    module: Mod,
    int: Ty,
    uses_funclets: bool,
    variables: [Variable; VARIABLES],
    is_assigned: [bool; VARIABLES],
    /// `%x`, `%y`, which is never negative, and `%memory`.
    arguments: [Val; 3],
    /// Innermost last, each with its counter if it is a `for`.
    loops: Vec<(Loop, Option<Val>)>,
    surroundings: Surroundings,
}

#[derive(Clone, Copy, Default)]
struct Surroundings {
    in_scope: bool,
    in_handler: bool,
    in_cleanup: bool,
    in_filter: bool,
}

impl Shape {
    /// Adds the function to the world's module, with what it calls.
    #[track_caller]
    pub fn build<'w>(&self, world: &'w IrWorld) -> FunctionHandle<'w> {
        if self.uses_funclets && world.ir().triple().is_empty() {
            world.set_triple("x86_64-pc-windows-msvc").or_panic();
        }
        world
            .watch(*world.editing(|| function(world.ir(), "shape", &self.body, self.uses_funclets)))
    }
}

fn signature(module: Mod) -> Ty {
    let int = module.context().int_type(32);
    int.returned_by(&[int, int, module.context().ptr_type(0)], false)
}

fn function(module: Mod, name: &str, body: &Body, uses_funclets: bool) -> Func {
    let function = module.add_function(name, signature(module));
    let arguments = [0, 1, 2].map(|position| function.parameter(position));
    arguments.iter().zip(["x", "y", "memory"]).for_each(|(argument, name)| argument.set_name(name));
    let int = module.context().int_type(32);
    let mut code = Emitter::new(function);
    if uses_funclets {
        code.use_funclets();
    }
    let variables = ["a", "b", "c", "d"].map(|name| code.variable(int, name));
    let initial = [arguments[0], arguments[1], int.const_int(1, false), int.const_int(2, false)];
    variables.iter().zip(initial).for_each(|(variable, value)| code.set(*variable, value));

    let (is_assigned, loops, surroundings) = Default::default();
    let mut builder = Builder {
        module,
        int,
        uses_funclets,
        variables,
        is_assigned,
        arguments,
        loops,
        surroundings,
    };
    builder.body(&mut code, body);
    if code.is_open() {
        let result = builder.digest(&mut code);
        code.ret(Some(result));
    }
    code.finish();
    exception::join_pads_to_their_dispatch(function);
    function
}

fn has_filter(body: &Body) -> bool {
    body.iter().any(|it| it.kind == Kind::Filter || it.bodies.iter().any(has_filter))
}

impl Builder {
    fn body(&mut self, code: &mut Emitter, body: &Body) {
        for statement in body {
            if code.is_open() && !(self.surroundings.in_cleanup && statement.kind.may_leave()) {
                self.statement(code, statement);
            }
        }
    }

    fn body_in(&mut self, surroundings: Surroundings, code: &mut Emitter, body: &Body) {
        let outer = std::mem::replace(&mut self.surroundings, surroundings);
        self.body(code, body);
        self.surroundings = outer;
    }

    fn statement(&mut self, code: &mut Emitter, Statement { kind, numbers, bodies }: &Statement) {
        let [first, second, third, fourth] = *numbers;
        let condition = [first, second, third];
        match kind {
            Kind::Assign => self.assign(code, first, second, [third, fourth]),
            Kind::Load => self.load(code, first, second, third),
            Kind::Store => self.store(code, first, second, third),
            Kind::Note => self.note(code, first),
            Kind::Call => self.call(code, first, second),
            Kind::Helper => self.call_helper(code, first, second, &bodies[0]),
            Kind::If => self.branch(code, condition, &bodies[0], &bodies[1]),
            Kind::Switch => self.switch(code, first, second, bodies),
            Kind::For => self.counted_loop(code, first, second, &bodies[0]),
            Kind::While => self.while_loop(code, condition, &bodies[0]),
            Kind::Spin => self.self_loop(code, first, second),
            Kind::Irreducible => self.irreducible_loop(code, condition, bodies),
            Kind::Dead => self.dead_code(code, &bodies[0]),
            Kind::Unreachable => self.unreachable(code),
            Kind::Break => {
                self.enclosing_loop(first).into_iter().for_each(|it| code.break_loop(it))
            }
            Kind::Continue => {
                self.enclosing_loop(first).into_iter().for_each(|it| code.continue_loop(it))
            }
            Kind::TailCall if !self.surroundings.in_scope => {
                self.tail_call(code, first, second % 2 == 1)
            }
            Kind::Return | Kind::TailCall => {
                let result = self.operand(code, first);
                code.ret(Some(result));
            }
            Kind::Try => self.try_catch(code, first, second % 3 == 1, bodies),
            Kind::Cleanup => self.cleanup(code, &bodies[0], &bodies[1]),
            Kind::Filter => self.filter(code, first, second, &bodies[0]),
            Kind::Throw => self.throw(code, first),
            Kind::Rethrow if self.surroundings.in_handler => code.rethrow(),
            Kind::Rethrow => {}
        }
    }

    fn note(&mut self, code: &mut Emitter, operand: u8) {
        let signature = self.module.context().void_type().returned_by(&[self.int], false);
        let argument = self.operand(code, operand);
        code.call(declare(self.module, NOTE, signature, &["nounwind"]), &[argument]);
    }

    fn call(&mut self, code: &mut Emitter, variable: u8, operand: u8) {
        let callee = declare(self.module, MAY_THROW, self.int.returned_by(&[self.int], false), &[]);
        let argument = self.operand(code, operand);
        let result = code.call(callee, &[argument]);
        self.set(code, variable, *result);
    }

    fn call_helper(&mut self, code: &mut Emitter, variable: u8, operand: u8, body: &Body) {
        let helper = function(self.module, "shape.helper", body, self.uses_funclets);
        helper.link_as(Linkage::LLVMInternalLinkage);
        // A negative selector does not say which filter was violated. Once inlined, the helper's
        // filter would answer for the caller's, and a sound pipeline would change the trace.
        if self.surroundings.in_filter && has_filter(body) {
            helper.mark(AttributeSite::Function, "noinline");
        }
        let arguments = self.own_arguments_with(code, operand);
        let result = code.call(helper, &arguments);
        self.set(code, variable, *result);
    }

    fn tail_call(&mut self, code: &mut Emitter, operand: u8, may_throw: bool) {
        let attributes: &[&str] = if may_throw { &[] } else { &["nounwind"] };
        let callee = declare(
            self.module,
            TAIL_CALLEES[usize::from(may_throw)],
            signature(self.module),
            attributes,
        );
        let arguments = self.own_arguments_with(code, operand);
        code.must_tail_call(callee, &arguments);
    }

    fn own_arguments_with(&self, code: &mut Emitter, operand: u8) -> [Val; 3] {
        [self.operand(code, operand), self.arguments[1], self.arguments[2]]
    }
}
