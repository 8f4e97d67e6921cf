//! Objects in memory, and places in them that are in bounds.

use super::Mutator;
use super::constant::Role;
use super::site::{Counter, is_data};
use crate::llvm::emit::Flags;
use crate::llvm::{Inst, Opcode, Ty, Val};

/// What a pointer argument is taken to point to.
const ARGUMENT_BYTES: u64 = 512;
const ARGUMENT_ALIGNMENT: u32 = 16;
/// The length of each dimension of a grid.
pub(super) const ROW: u64 = 8;

#[derive(Clone, Copy)]
pub(super) struct Place {
    pub address: Val,
    pub ty: Ty,
    /// At least this much is known.
    pub alignment: u32,
}

impl Place {
    pub fn of(access: Inst) -> Place {
        let (address, ty) = match access.opcode() {
            Opcode::LLVMStore => (access.operand(1), access.operand(0).ty()),
            _ => (access.operand(0), access.ty()),
        };
        Place { address, ty, alignment: access.stated_alignment() }
    }
}

fn is_alloca(value: Val) -> Option<Inst> {
    value.as_inst().filter(|inst| inst.opcode() == Opcode::LLVMAlloca)
}

fn alignment_of(object: Val) -> u32 {
    let is_placed = object.is_global() || is_alloca(object).is_some();
    if is_placed { object.stated_alignment().max(1) } else { ARGUMENT_ALIGNMENT }
}

impl Mutator {
    /// The distance between two elements of an array, or a little more.
    pub(super) fn stride(&self, ty: Ty) -> u64 {
        self.module.size_of(ty).next_power_of_two()
    }

    /// Mostly a type whose values fill whole bytes.
    pub(super) fn memory_type(&mut self) -> Ty {
        let ty = match self.random.below(20) {
            0 => return self.ctx.ptr_type(0),
            1 if self.percent(40) => {
                let first = self.ctx.int_type(self.pick(&[8, 16, 32]));
                return self.ctx.struct_type(&[first, self.ctx.int_type(32)]);
            }
            1..4 => self.style.types[1],
            4 => self.style.types[0].lane_type(),
            5 | 6 => self.source().ty(),
            _ => self.style.types[0],
        };
        let is_whole = ty.lane_bits() > 0 && ty.lane_bits().is_multiple_of(8)
            || ty.is_int() && self.percent(30);
        let is_fixed = !ty.has_lanes() || ty.part_count() > 0;
        if is_whole && is_fixed && self.stride(ty) <= 32 { ty } else { self.ctx.int_type(32) }
    }

    /// Often one that was accessed before, or a part of that.
    pub(super) fn place(&mut self) -> Place {
        let recent = self.site.accesses.len().saturating_sub(if self.percent(70) { 2 } else { 8 });
        let earlier = self.site.accesses[recent..].to_vec();
        match self.pick_any(&earlier).map(Place::of) {
            Some(place) if self.percent(48) && is_data(place.ty) => {
                if self.percent(78) {
                    place
                } else {
                    self.part_of(place)
                }
            }
            Some(place) if self.percent(50) && place.ty.lane_bits() > 0 => self.new_place(place.ty),
            _ => {
                let ty = self.memory_type();
                self.new_place(ty)
            }
        }
    }

    /// The same bytes as another type, or some of them.
    fn part_of(&mut self, whole: Place) -> Place {
        let bytes = self.module.size_of(whole.ty);
        if whole.ty.lane_bits() == 0 || !whole.ty.lane_bits().is_multiple_of(8) || bytes > 16 {
            return whole;
        }
        let ty = match self.random.below(4) {
            _ if whole.ty.has_lanes() && self.percent(70) => whole.ty.lane_type(),
            0 if bytes == 4 && whole.ty.is_int() => self.ctx.f32_type(),
            0 | 1 if !whole.ty.is_int() => self.ctx.int_type(8 * bytes as u32),
            2 => self.ctx.int_type(8),
            _ => self.ctx.int_type(8 * bytes.div_ceil(2) as u32),
        };
        let index = self.random.below((bytes / self.stride(ty)).max(1) as usize) as u64;
        let alignment = whole.alignment.min(self.stride(ty) as u32);
        Place { address: self.element(whole.address, ty, index), ty, alignment }
    }

    pub(super) fn new_place(&mut self, ty: Ty) -> Place {
        if !self.site.counters.is_empty() && self.percent(45) {
            return self.place_by_counters(ty);
        }
        let length = self.weighted(&[(4, 1), (2, 2), (4, 4)]);
        let mut object = self.object(ty, length);
        let mut alignment = alignment_of(object).min(self.stride(ty) as u32);
        if self.percent(6) {
            let (other, condition) = (self.object(ty, length), self.condition());
            if other.ty() == object.ty() {
                alignment = alignment.min(alignment_of(other));
                object = *self.put(condition.new_select(object, other));
            }
        }
        let index = self.random.below(length as usize) as u64;
        let address = match self.random.below(16) {
            _ if length == 1 => object,
            0..3 => {
                let index = self.variable(self.ctx.int_type(64));
                let index = self.by_number(index, Opcode::LLVMAnd, length as i128 - 1);
                self.offset(object, ty, &[index])
            }
            3 | 4 => {
                let halfway = self.random.below(length as usize) as u64;
                let base = self.element(object, ty, halfway);
                let rest = self.ctx.int_type(64).const_integer(index as i128 - halfway as i128);
                self.offset(base, ty, &[rest])
            }
            5 => {
                alignment = 1;
                let byte = self.random.below((self.stride(ty) * (length - 1)) as usize);
                self.element(object, self.ctx.int_type(8), byte as u64)
            }
            _ => self.element(object, ty, index),
        };
        Place { address, ty, alignment }
    }

    /// An element of an array or a grid, by the counters of the loops around.
    pub(super) fn place_by_counters(&mut self, ty: Ty) -> Place {
        let counters = self.site.counters.clone();
        let (object, address) = match counters[..] {
            [.., outer, inner] if outer.bound.max(inner.bound) < ROW && self.percent(75) => {
                let grid = self.object(ty, ROW * ROW);
                let mut indices = [self.index_from(outer, ROW), self.index_from(inner, ROW)];
                indices.rotate_left(self.random.below(2));
                (grid, self.offset(grid, ty.array_of(ROW), &indices))
            }
            _ => {
                let counter = self.pick(&counters);
                let length = counter.bound * self.pick(&[1, 1, 2]) + 2;
                let (array, index) = (self.object(ty, length), self.index_from(counter, length));
                (array, self.offset(array, ty, &[index]))
            }
        };
        Place { address, ty, alignment: alignment_of(object).min(self.stride(ty) as u32) }
    }

    /// An affine function of the counter, below `length`.
    fn index_from(&mut self, Counter { value, bound }: Counter, length: u64) -> Val {
        let (ty, room) = (value.ty(), (length - bound) as usize);
        let index = match self.random.below(10) {
            0..3 => {
                let offset = ty.const_integer(self.between(1, room.min(2)) as i128);
                self.binary(value, Opcode::LLVMAdd, offset)
            }
            3 | 4 if length >= 2 * bound => {
                self.binary(value, Opcode::LLVMMul, ty.const_integer(2))
            }
            5 if self.percent(50) => {
                self.binary(ty.const_integer(bound.into()), Opcode::LLVMSub, value)
            }
            _ => value,
        };
        self.convert(index, self.ctx.int_type(64))
    }

    pub(super) fn element(&mut self, base: Val, ty: Ty, index: u64) -> Val {
        let number = |number: u64| self.ctx.int_type(64).const_integer(number.into());
        let (position, bytes, zero) = (number(index), number(index * self.stride(ty)), number(0));
        match self.random.below(8) {
            0..7 if index == 0 => base,
            0..3 => self.offset(base, self.ctx.int_type(8), &[bytes]),
            3 if !ty.has_lanes() || ty.part_count() > 0 => {
                self.offset(base, ty.array_of(4.max(index + 1)), &[zero, position])
            }
            4 if index < 2 && ty.lane_bits() > 0 && !ty.has_lanes() => {
                let field = self.ctx.int_type(32).const_integer(index.into());
                self.offset(base, self.ctx.struct_type(&[ty, ty]), &[zero, field])
            }
            _ => self.offset(base, ty, &[position]),
        }
    }

    pub(super) fn offset(&mut self, base: Val, ty: Ty, indices: &[Val]) -> Val {
        let mut flags = self.weighted(&[(7, Flags::INBOUNDS), (4, Flags::NONE), (1, Flags::NUSW)]);
        if !indices[0].is_negative_int() && self.percent(15) {
            flags = flags | Flags::NUW;
        }
        *self.put(base.new_gep(ty, indices).with_flags(flags))
    }

    /// A pointer to at least `length` values of the type, which may be written.
    pub(super) fn object(&mut self, ty: Ty, length: u64) -> Val {
        let bytes = self.stride(ty) * length;
        let wants_argument = bytes <= ARGUMENT_BYTES && self.percent(62);
        let found = match wants_argument {
            true => self.available(&|value| value.is_argument() && value.ty().is_ptr()),
            false if self.percent(50) => self.available(&|value| {
                is_alloca(value).is_some_and(|slot| slot.reserved_bytes() >= bytes)
            }),
            false => self.some_global(bytes),
        };
        if let Some(holder) = found.filter(|_| wants_argument && self.percent(4)) {
            let address = Place { address: holder, ty: holder.ty(), alignment: 8 };
            return self.load_from(address);
        }
        found.unwrap_or_else(|| {
            let content = if length == 1 { ty } else { ty.array_of(length) };
            if self.percent(62) { self.new_slot(content) } else { self.new_global(content) }
        })
    }

    /// A pointer that is as good as this one for an access of a few bytes.
    pub(super) fn other_pointer(&mut self, old: Val) -> Option<Val> {
        let new = match self.percent(50) {
            true => self.place().address,
            false => self.object(self.ctx.int_type(64), 4),
        };
        (new != old && new.ty() == old.ty()).then_some(new)
    }

    fn some_global(&mut self, bytes: u64) -> Option<Val> {
        let mut globals = self.module.globals();
        globals.retain(|global| {
            global.is_global_variable()
                && !global.is_declaration()
                && !global.is_constant_variable()
                && self.module.size_of(global.content_type()) >= bytes
        });
        self.pick_any(&globals).filter(|global| !global.name().starts_with("llvm."))
    }

    pub(super) fn new_global(&mut self, ty: Ty) -> Val {
        let global = self.module.new_variable(ty, "global");
        global.initialize(self.contents(ty));
        global.align_to(self.stride(ty).min(16) as u32);
        global.link_as(self.linkage(25));
        global
    }

    pub(super) fn contents(&mut self, ty: Ty) -> Val {
        match ty.part_at(&[0]) {
            Some(element) if !ty.has_fields() && ty.part_count() <= 8 && self.percent(70) => {
                let each = (0..ty.part_count()).map(|_| self.constant(element, Role::Any, None));
                element.const_array(&each.collect::<Vec<_>>())
            }
            _ => self.constant(ty, Role::Any, None),
        }
    }

    /// An `alloca`, mostly initialised on entry to the function.
    fn new_slot(&mut self, ty: Ty) -> Val {
        let entry = self.site.function().entry().expect("the function has a body");
        let slot = self.module.new_alloca(ty, None);
        slot.insert(entry, entry.first());
        let start = entry.instructions().find(|inst| inst.opcode() != Opcode::LLVMAlloca);
        let outer = std::mem::take(&mut self.site.results);
        let funclet = self.site.funclet.take();
        self.inside(start.expect("a block has a terminator"), |this| {
            let accesses = std::mem::take(&mut this.site.accesses);
            this.initialize(slot, ty);
            this.site.accesses = accesses;
        });
        (self.site.results, self.site.funclet) = (outer, funclet);
        self.site.note(slot);
        *slot
    }

    fn initialize(&mut self, slot: Inst, ty: Ty) {
        if self.percent(15) {
            self.mark_lifetime("llvm.lifetime.start", slot);
            self.living.push(slot);
        }
        if self.percent(6) {
            return;
        }
        let argument = self.available(&|value| value.ty() == ty && value.is_argument());
        let value = match argument {
            Some(argument) if self.percent(70) => argument,
            None if ty.part_count() > 4 || self.percent(50) => {
                let byte = self.constant(self.ctx.int_type(8), Role::Any, None);
                return self.fill(*slot, byte, slot.reserved_bytes());
            }
            _ => self.contents(ty),
        };
        self.put(self.module.new_store(value, *slot));
    }
}
