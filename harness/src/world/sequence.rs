//! The function that holds a proxy sequence.
//!
//! It ends in a placeholder `ret void`, and the builder stands before that. So an unfinished
//! sequence is valid IR, and nothing has to be undone when it is continued.

use inkwell::types::BasicType;

use super::{IrWorld, ValueHandle};
use crate::llvm::{Block, Func, Inst, Mod, Owned, Position, Ty, Watch};

pub(super) struct Sequence {
    function: Owned<Watch>,
    placeholders: Vec<Owned<Watch>>,
    /// Holds the function while it only gives the builder a place, so that the module shows no trace of it.
    waiting_room: Option<Owned<Mod>>,
}

impl IrWorld {
    /// A value of which LLVM knows only the type, made where the builder stands.
    ///
    /// ```
    /// # use ir_harness::prelude::*;
    /// # let world = &IrWorld::new();
    /// let n = world.proxy(world.context().i8_type(), "n");
    /// assert_eq!(world.scev(world.sequence()).of(n).to_string(), "%n");
    /// ```
    #[track_caller]
    pub fn proxy<'w>(&'w self, ty: impl BasicType<'w>, name: &str) -> ValueHandle<'w> {
        let ty = Ty::of(&ty);
        assert!(ty.context() == self.ctx(), "the type `{ty}` belongs to another world");
        self.builder();
        let position = self.state().owner.builder_position().expect("the builder is seated");
        let call = self.proxy_source(ty).call_at(position, &[]);
        call.set_name(name);
        self.watch(*call)
    }

    /// The function that holds the proxy sequence, for analyses and snapshots of it.
    ///
    /// ```
    /// # use ir_harness::prelude::*;
    /// # let world = &IrWorld::new();
    /// let s = ir!(world, { let n = proxy(i64); });
    /// let more = ir!(world, { let next = #s.n + 1; });
    /// assert_eq!(world.scev(world.sequence()).of(more.next).to_string(), "(1 + %n)");
    /// ```
    #[track_caller]
    pub fn sequence(&self) -> super::FunctionHandle<'_> {
        self.watch(*self.sequence_end().block.parent().expect("the block is in the sequence"))
    }

    /// The declaration that `proxy(ty)` calls.
    pub(crate) fn proxy_source(&self, ty: Ty) -> Func {
        self.opaque_declaration(&format!("proxy.{ty}"), ty.returned_by(&[], false))
    }

    /// The declaration that `keep(x)` calls, for an `x` of type `ty`.
    pub(crate) fn keep_sink(&self, ty: Ty) -> Func {
        self.opaque_declaration(
            &format!("keep.{ty}"),
            self.ctx().void_type().returned_by(&[ty], false),
        )
    }

    fn opaque_declaration(&self, name: &str, signature: Ty) -> Func {
        let module = self.ir();
        module.function(name).filter(|known| known.signature() == signature).unwrap_or_else(|| {
            let declaration = module.add_function(name, signature);
            declaration.make_opaque();
            declaration
        })
    }

    /// Whether this is the function that holds the proxy sequence.
    pub(crate) fn is_sequence(&self, function: Func) -> bool {
        self.sequence_function() == Some(function)
    }

    pub(super) fn sequence_function(&self) -> Option<Func> {
        let function = self.state().sequence.borrow().as_ref()?.function.get()?.as_func()?;
        (!function.is_declaration()).then_some(function)
    }

    /// Where the sequence continues. Starts one if there is none that is still open.
    pub(crate) fn sequence_end(&self) -> Position {
        let end = self.idle_place();
        self.admit_sequence();
        end
    }

    /// The same, for a builder that may never build there.
    pub(super) fn idle_place(&self) -> Position {
        self.settle_sequence();
        let open_end = self.sequence_function().and_then(|function| {
            let sequence = self.state().sequence.borrow();
            let newest =
                sequence.as_ref()?.placeholders.last().and_then(|watch| watch.get()?.as_inst());
            // A pass may have put a `ret` of its own in the placeholder's place.
            let is_return = |inst: &Inst| inst.opcode() == crate::llvm::Opcode::LLVMRet;
            newest.or_else(|| {
                function.blocks().filter_map(Block::terminator).filter(is_return).last()
            })
        });
        let end = open_end.unwrap_or_else(|| self.start_sequence());
        Position { block: end.block().expect("a placeholder is in a block"), before: Some(end) }
    }

    fn start_sequence(&self) -> Inst {
        let waiting_room = self.ctx().new_module("");
        let function =
            waiting_room.add_function("sequence", self.ctx().void_type().returned_by(&[], false));
        let end = function.append_block("entry").append_return();
        let sequence = Sequence {
            function: function.watch(),
            placeholders: vec![end.watch()],
            waiting_room: Some(waiting_room),
        };
        self.state().sequence.replace(Some(sequence));
        self.state().owner.raw_module().inspect(|module| self.share_layout_with_sequence(*module));
        end
    }

    /// The builder takes alignments from the module that it builds in.
    pub(super) fn share_layout_with_sequence(&self, module: Mod) {
        if let Some(Sequence { waiting_room: Some(room), .. }) = &*self.state().sequence.borrow() {
            room.set_data_layout(&module.data_layout());
        }
    }

    /// What a pass has inferred of the sequence need not hold once it goes on.
    pub(crate) fn reopen_sequence(&self) {
        self.sequence_function().inspect(|function| function.forget_inferred_attributes());
    }

    pub(super) fn admit_used_sequence(&self) {
        let is_used = |function: Func| {
            function.instructions().nth(1).is_some() || function.blocks().nth(1).is_some()
        };
        if self.sequence_function().is_some_and(is_used) {
            self.admit_sequence();
        }
    }

    fn admit_sequence(&self) {
        let waiting_room = self
            .state()
            .sequence
            .borrow_mut()
            .as_mut()
            .and_then(|sequence| sequence.waiting_room.take());
        if let Some(room) = waiting_room {
            // Plain inkwell may have put a string constant beside the function.
            room.globals().into_iter().for_each(|global| self.ir().take_global(global));
        }
    }

    /// Finishes what edits have put off. Comes before whole functions are read.
    pub(crate) fn settle(&self) {
        self.forget_erased_blocks();
        self.settle_sequence();
    }

    /// Leaves each block of the sequence with one terminator, at its end, whatever was built there.
    fn settle_sequence(&self) {
        let Some(function) = self.sequence_function() else { return };
        self.admit_used_sequence();
        let mut sequence = self.state().sequence.borrow_mut();
        let placeholders = &mut sequence.as_mut().expect("it has a function").placeholders;
        let placed = |watch: &Owned<Watch>| {
            let inst = watch.get()?.as_inst()?;
            Some((inst, inst.block()?))
        };
        placeholders.retain(|watch| placed(watch).is_some());
        for (placeholder, block) in placeholders.iter().filter_map(placed) {
            let own_end =
                if placeholder.next().is_some() { block.last() } else { placeholder.previous() };
            if own_end.is_some_and(Inst::is_terminator) {
                self.keeping_builder_seated(|| placeholder.erase());
            } else if placeholder.next().is_some() {
                placeholder.detach();
                placeholder.insert(block, None);
            }
        }
        placeholders.retain(|watch| watch.get().is_some());
        let unfinished = function.blocks().filter(|block| block.terminator().is_none());
        placeholders.extend(unfinished.map(|block| block.append_return().watch()));
    }
}
