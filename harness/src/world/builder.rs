use inkwell::builder::Builder;

use super::IrWorld;
use crate::llvm::{Inst, Owned, Position, Watch};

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
    /// it goes on from the next instruction, or else from the end of the sequence.
    #[track_caller]
    pub fn builder(&self) -> &Builder<'_> {
        self.expose();
        let owner = &self.state().owner;
        let position = self.seat_builder().unwrap_or_else(|| self.idle_place());
        self.move_builder(Some(position));
        owner.builder()
    }

    /// Runs an edit that may delete the builder's place, while the user may hold the builder.
    pub(crate) fn keeping_builder_seated<T>(&self, edit: impl FnOnce() -> T) -> T {
        if !self.state().owner.has_builder() {
            return edit();
        }
        self.move_builder(self.seat_builder());
        let result = edit();
        if self.check_usable().is_ok() {
            self.move_builder(self.seat_builder());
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

    /// Where the builder may insert, without reading an instruction that raw inkwell has erased.
    fn seat_builder(&self) -> Option<Position> {
        let state = self.state();
        let position = state.owner.builder_position()?;
        let seat = state.seat.borrow();
        let surviving = match seat.as_ref().filter(|seat| seat.position == position) {
            Some(seat) => Some(seat.surviving()?),
            // The user moved it. Its block is trusted, since inkwell deletes one only in unsafe code.
            None => None,
        };
        let Position { block, before } = position;
        let is_there = |before| block.instructions().any(|inst| inst == before);
        if surviving == Some(position) || before.is_none_or(is_there) {
            return Some(position);
        }
        surviving.or(Some(Position { block, before: block.terminator() }))
    }
}
