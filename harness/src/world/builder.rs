use std::iter::successors;

use inkwell::builder::Builder;

use super::IrWorld;
use crate::llvm::{Func, Inst, Mod, Owned, Position, Watch};

/// A position of the builder that was seen to exist, and notices when it no longer does.
pub(super) struct Seat {
    position: Position,
    block: Owned<Watch>,
    before: Option<Owned<Watch>>,
    /// Where to go on if `before` is deleted.
    follower: Option<Owned<Watch>>,
}

impl Seat {
    fn at(position: Position) -> Seat {
        let Position { block, before } = position;
        let follower = before.and_then(Inst::next).map(|inst| inst.watch());
        Seat { position, block: block.watch(), before: before.map(|inst| inst.watch()), follower }
    }

    /// The same position, or the next one in its block that is left.
    fn surviving(&self) -> Option<Position> {
        let block = self.block.get()?.as_block()?;
        if self.before.is_none() {
            return Some(self.position);
        }
        let mut candidates = [&self.before, &self.follower].into_iter().flatten();
        let placed = candidates.find_map(|watch| {
            let inst = watch.get()?.as_inst()?;
            Some(Position { block: inst.block()?, before: Some(inst) })
        });
        placed.or(Some(Position { block, before: block.terminator() }))
    }
}

impl IrWorld {
    /// The builder, for plain inkwell code. It always has a place to insert.
    ///
    /// Until it is moved, that place is the end of the proxy sequence. If its place was deleted,
    /// it goes on from the next instruction, or else from the end of the sequence. A place in a
    /// module of your own follows inkwell's rules.
    ///
    /// ```
    /// # use ir_harness::prelude::*;
    /// # let world = &IrWorld::new();
    /// let x = world.proxy(world.context().i32_type(), "x").into_int_value();
    /// world.builder().build_int_mul(x, x, "square")?;
    /// world.filecheck("CHECK: %square = mul i32 %x, %x")?;
    /// # Ok::<(), Error>(())
    /// ```
    #[track_caller]
    pub fn builder(&self) -> &Builder<'_> {
        self.expose();
        self.reopen_sequence();
        let state = self.state();
        let is_seen =
            |position| state.seat.borrow().as_ref().is_some_and(|seat| seat.position == position);
        match state.owner.builder_position() {
            // inkwell deletes a block only in unsafe code, or with its module.
            Some(position @ Position { before: None, .. }) if !is_seen(position) => {}
            Some(_) if self.seat_builder() => {}
            _ => self.move_builder(Some(self.idle_place())),
        }
        state.owner.builder()
    }

    /// Runs an edit that may delete the builder's place, while the user may hold the builder.
    pub(crate) fn keeping_builder_seated<T>(&self, edit: impl FnOnce() -> T) -> T {
        if !self.state().owner.has_builder() {
            return edit();
        }
        self.seat_builder();
        let result = edit();
        if self.check_usable().is_ok() {
            self.seat_builder();
        }
        result
    }

    /// With no position, inkwell refuses to build.
    pub(crate) fn move_builder(&self, position: Option<Position>) {
        let state = self.state();
        // Positioning also resets the builder's debug location, so it is not done idly.
        if state.owner.builder_position() != position {
            state.owner.move_builder(position);
        }
        let mut seat = state.seat.borrow_mut();
        if seat
            .as_ref()
            .is_none_or(|seat| Some(seat.position) != position || seat.surviving() != position)
        {
            *seat = position.map(Seat::at);
        }
    }

    /// Reads nothing of the builder's block, which may be deleted.
    pub(super) fn builder_is_in(&self, module: Mod) -> bool {
        let functions: Vec<Func> = module.functions().collect();
        functions.into_iter().rev().any(|function| self.builder_is_in_function(function))
    }

    fn builder_is_in_function(&self, function: Func) -> bool {
        let owner = &self.state().owner;
        let Some(position) = owner.has_builder().then(|| owner.builder_position()).flatten() else {
            return false;
        };
        successors(function.last_block(), |block| block.previous())
            .any(|block| block == position.block)
    }

    /// Moves the builder off what has been erased, without reading that. Says whether it has a place.
    fn seat_builder(&self) -> bool {
        let state = self.state();
        let Some(position) = state.owner.builder_position() else { return false };
        let seen = state
            .seat
            .borrow()
            .as_ref()
            .filter(|seat| seat.position == position)
            .map(Seat::surviving);
        let is_ours = || {
            // The search below takes time in the size of the module.
            if state.slots.vouches_for(*position.block)
                && position.block.module().is_some_and(|it| Some(it) == state.owner.raw_module())
            {
                return true;
            }
            self.sequence_function().is_some_and(|function| self.builder_is_in_function(function))
                || state.owner.raw_module().is_some_and(|module| self.builder_is_in(module))
        };
        let Position { block, before } = position;
        let is_there = |before| block.instructions().any(|inst| inst == before);
        let place = match seen {
            Some(Some(same)) if same == position => return true,
            Some(None) => None,
            // The user moved it to a module that may be gone, and that no edit here can touch.
            None if !is_ours() => return true,
            _ if before.is_none_or(is_there) => Some(position),
            _ => seen.flatten().or(Some(Position { block, before: block.terminator() })),
        };
        self.move_builder(place);
        place.is_some()
    }
}
