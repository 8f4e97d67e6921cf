//! Accesses to neighbouring elements, which passes merge into wider ones.

use super::Mutator;
use super::constant::Role;
use super::mutator::Table;
use super::object::Place;
use crate::llvm::emit::{Flags, Predicate};
use crate::llvm::version::MASKED_ACCESSES_TAKE_AN_ALIGNMENT;
use crate::llvm::{Opcode, Ty, Val};

const ACCESSES: &Table<fn(&mut Mutator)> = &[
    (6, Mutator::update_each),
    (2, Mutator::join_pieces),
    (2, Mutator::store_pieces),
    (2, Mutator::compare_each),
    (2, Mutator::masked_accesses),
];

impl Mutator {
    pub(super) fn neighbouring_accesses(&mut self) {
        self.weighted(ACCESSES)(self);
    }

    /// Mostly the first two or four in order. One that is out of line is what a pass must notice.
    fn neighbours(&mut self) -> Vec<u64> {
        let mut indices: Vec<u64> = (0..self.pick(&[2, 2, 3, 4, 4])).collect();
        match self.random.below(10) {
            0 | 1 => indices.reverse(),
            2 => indices[0] = self.random.below(4) as u64,
            _ => {}
        }
        indices
    }

    fn neighbour(&mut self, object: Val, ty: Ty, index: u64) -> Place {
        if self.percent(4) {
            self.store();
        }
        let index = self.ctx.int_type(64).const_integer(index.into());
        let address = *self.put(object.new_gep(ty, &[index]).with_flags(Flags::INBOUNDS));
        Place { address, ty, alignment: 1 }
    }

    /// The same work on each.
    fn update_each(&mut self) {
        let ty = self.memory_type().lane_type();
        let [source, target] = [(); 2].map(|()| self.object(ty, 4));
        let loads_first = self.percent(50);
        let (mut model, mut stores) = (None::<(Val, Val)>, Vec::new());
        for index in self.neighbours() {
            let [from, to] = [source, target].map(|object| self.neighbour(object, ty, index));
            let loaded = self.load_from(from);
            let value = match model {
                Some((input, result)) if self.percent(85) => self.like(result, input, loaded),
                _ => self.rework(loaded),
            };
            model.get_or_insert((loaded, value));
            if loads_first { stores.push((to, value)) } else { self.store_to(to, value) }
        }
        stores.into_iter().for_each(|(to, value)| self.store_to(to, value));
    }

    /// A narrow type, and one that holds four of those.
    fn piece_and_whole(&mut self) -> [Ty; 2] {
        let bits = self.pick(&[8, 8, 16]);
        [bits, 4 * bits].map(|bits| self.ctx.int_type(bits))
    }

    /// Reads an integer piece by piece.
    fn join_pieces(&mut self) {
        let [piece, whole] = self.piece_and_whole();
        let (object, mut joined) = (self.object(piece, 4), None);
        for (index, position) in self.neighbours().into_iter().zip(0..) {
            let place = self.neighbour(object, piece, index);
            let loaded = self.load_from(place);
            let mut value = *self.put(loaded.new_cast(Opcode::LLVMZExt, whole));
            if let Some(lower) = joined {
                let amount = whole.const_integer(position * i128::from(piece.bit_width()));
                value = self.binary(value, Opcode::LLVMShl, amount);
                value = self.binary(lower, Opcode::LLVMOr, value);
            }
            joined = Some(value);
        }
    }

    /// Writes an integer piece by piece, or one number to each element.
    fn store_pieces(&mut self) {
        let [piece, whole] = self.piece_and_whole();
        let (object, mut source) = (self.object(piece, 4), self.variable(whole));
        if self.percent(30) {
            source = self.constant(piece, Role::Any, None);
        }
        for (index, position) in self.neighbours().into_iter().zip(0..) {
            let mut value = source;
            if position > 0 && source.ty() == whole {
                let amount = position * i128::from(piece.bit_width());
                value = self.by_number(value, Opcode::LLVMLShr, amount);
            }
            let value = self.convert(value, piece);
            let place = self.neighbour(object, piece, index);
            self.store_to(place, value);
        }
    }

    /// Whether two objects are equal, with a block for each element.
    fn compare_each(&mut self) {
        let ty = self.ctx.int_type(self.pick(&[8, 16, 32, 32, 64]));
        let objects = [(); 2].map(|()| self.object(ty, 4));
        let (indices, (mut block, join)) = (self.neighbours(), self.split());
        let mut edges = Vec::new();
        for (position, &index) in indices.iter().enumerate() {
            let jump = self.end_with(block, join.new_br());
            let is_equal = self.inside(jump, |this| {
                let [left, right] = objects.map(|object| {
                    let place = this.neighbour(object, ty, index);
                    this.load_from(place)
                });
                *this.put(left.new_compare(Predicate::Eq, right))
            });
            if position + 1 == indices.len() {
                edges.push((is_equal, block));
                break;
            }
            edges.push((is_equal.ty().zero(), block));
            let next = self.new_block_before(join);
            jump.erase();
            self.end_with(block, is_equal.new_cond_br(next, join));
            block = next;
        }
        let phi = self.new_phi(join, self.ctx.int_type(1));
        edges.into_iter().for_each(|(value, from)| phi.add_phi_edge(value, from));
    }

    /// Loads and stores of some lanes of one vector.
    fn masked_accesses(&mut self) {
        let lane = self.ctx.int_type(self.pick(&[8, 32, 64]));
        let ty = lane.vector_of(self.pick(&[2, 4]));
        let (address, mask_type) = (self.object(ty, 1), ty.with_lane(self.ctx.int_type(1)));
        let mut mask = self.variable(mask_type);
        for _ in 0..self.between(1, 3) {
            if self.percent(50) {
                mask = self.constant(mask_type, Role::Any, None);
            }
            let value = self.variable(ty);
            let (name, mut arguments, alignment_at) = match self.random.below(5) {
                0 | 1 => ("llvm.masked.load", vec![address, mask, value], 1),
                2 | 3 => ("llvm.masked.store", vec![value, address, mask], 2),
                _ => {
                    self.load_from(Place { address, ty, alignment: 1 });
                    continue;
                }
            };
            if MASKED_ACCESSES_TAKE_AN_ALIGNMENT {
                arguments.insert(alignment_at, self.ctx.int_type(32).const_integer(1));
            }
            self.intrinsic(name, &[ty, address.ty()], &arguments);
        }
    }
}
