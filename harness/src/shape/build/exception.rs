//! Throwing and catching.

use super::{Builder, Surroundings};
use crate::emit::Emitter;
use crate::llvm::{Block, Func, Opcode, Ty};
use crate::shape::statement::Body;

impl Builder {
    /// `count` different types, from the one with the number `first` on.
    fn types(&self, first: u8, count: usize) -> Vec<Ty> {
        let context = self.module.context();
        let all = [self.int, context.f64_type(), context.int_type(8)];
        all.into_iter().cycle().skip(usize::from(first) % all.len()).take(count).collect()
    }

    fn in_scope(&self) -> Surroundings {
        Surroundings { in_scope: true, ..self.surroundings }
    }

    pub(super) fn try_catch(
        &mut self,
        code: &mut Emitter,
        first_type: u8,
        catches_all: bool,
        bodies: &[Body],
    ) {
        let (body, handlers) = (&bodies[0], &bodies[1..]);
        let mut types: Vec<Option<Ty>> =
            self.types(first_type, handlers.len()).into_iter().map(Some).collect();
        if catches_all {
            types[handlers.len() - 1] = None;
        }
        let mut this = code.begin_try(&types);
        self.body_in(self.in_scope(), code, body);
        for handler in handlers {
            if let Some(caught) =
                code.begin_catch(&mut this).filter(|caught| caught.ty() == self.int)
            {
                self.set(code, 0, caught);
            }
            self.body_in(Surroundings { in_handler: true, ..self.in_scope() }, code, handler);
        }
        code.end_try(this);
    }

    pub(super) fn cleanup(&mut self, code: &mut Emitter, body: &Body, cleanup: &Body) {
        code.begin_cleanup();
        self.body_in(self.in_scope(), code, body);
        code.end_cleanup(|code| {
            self.body_in(Surroundings { in_cleanup: true, ..self.in_scope() }, code, cleanup)
        });
    }

    pub(super) fn filter(&mut self, code: &mut Emitter, first_type: u8, count: u8, body: &Body) {
        code.begin_filter(&self.types(first_type, usize::from(count % 3)));
        self.body_in(Surroundings { in_filter: true, ..self.in_scope() }, code, body);
        code.end_filter();
    }

    pub(super) fn throw(&mut self, code: &mut Emitter, ty: u8) {
        let ty = self.types(ty, 1)[0];
        code.throw(if ty.is_int() { ty.const_int(7, false) } else { ty.const_float(7.0) });
    }
}

/// A pad that alone leads to a dispatch block starts that block, which keeps a shrunk case short.
pub(super) fn join_pads_to_their_dispatch(function: Func) {
    let is_pad = |block: &Block| block.after_phis().opcode() == Opcode::LLVMLandingPad;
    for pad in function.blocks().filter(is_pad).collect::<Vec<_>>() {
        let jump = pad.terminator().expect("the function is finished");
        let Some(dispatch) = pad
            .successors()
            .next()
            .filter(|next| jump.successor_count() == 1 && next.predecessors().eq([pad]))
        else {
            continue;
        };
        jump.erase();
        // Phis follow a block that is replaced while it still has its terminator.
        dispatch.replace_uses_with(*pad);
        for inst in dispatch.instructions() {
            inst.detach();
            inst.insert(pad, None);
        }
        dispatch.erase();
    }
}
