//! Runs of accesses to the same few places.

use super::Mutator;
use super::constant::Role;
use super::mutator::Table;
use super::object::Place;
use crate::llvm::emit::{Flags, Ordering};
use crate::llvm::version::LIFETIMES_TAKE_A_SIZE;
use crate::llvm::{Inst, Opcode, Ty, Val};

const ACCESSES: &Table<fn(&mut Mutator)> = &[
    (30, |this| _ = this.load()),
    (34, Mutator::store),
    (9, Mutator::update),
    (4, Mutator::set_bytes),
    (6, Mutator::copy_bytes),
    (7, Mutator::call),
    (3, Mutator::atomic),
    (2, Mutator::look_up),
    (4, Mutator::neighbouring_accesses),
];

const UPDATES: [&str; 8] = ["xchg", "add", "sub", "and", "or", "xor", "max", "umin"];

impl Mutator {
    pub(super) fn accesses(&mut self) {
        for _ in 0..self.weighted(&[(2, 1), (4, 2), (5, 3), (3, 4), (1, 6)]) {
            self.one_access();
        }
    }

    pub(super) fn one_access(&mut self) {
        self.styled(ACCESSES)(self);
    }

    pub(super) fn load(&mut self) -> Val {
        // `place` may ask for a value, and this may be the search for the first one.
        let place = match self.available(&|value| !value.ty().lane_type().is_ptr()) {
            Some(_) => self.place(),
            None => {
                let ty = self.ctx.int_type(32);
                Place { address: self.new_global(ty), ty, alignment: 4 }
            }
        };
        self.load_from(place)
    }

    pub(super) fn load_from(&mut self, place: Place) -> Val {
        let load = self.access(self.module.new_load(place.ty, place.address), place);
        if self.percent(self.style.attribute_chance / 3) {
            self.annotate_load(load);
        }
        *load
    }

    pub(super) fn store(&mut self) {
        let place = self.place();
        self.store_at(place);
    }

    pub(super) fn store_at(&mut self, place: Place) {
        let value = match self.random.below(10) {
            _ if place.ty.is_ptr() => {
                self.other_pointer(place.ty.zero()).unwrap_or(place.ty.zero())
            }
            0..3 => self.constant(place.ty, Role::Any, None),
            3 => {
                let value = self.variable(place.ty);
                self.rework(value)
            }
            _ => self.variable(place.ty),
        };
        self.store_to(place, value);
    }

    pub(super) fn store_to(&mut self, place: Place, value: Val) {
        self.access(self.module.new_store(value, place.address), place);
    }

    fn access(&mut self, access: Inst, place: Place) -> Inst {
        let alignment = if self.percent(6) { 1 } else { place.alignment };
        access.align_to(access.stated_alignment().min(alignment));
        if self.percent(self.style.volatile_chance) {
            access.with_flags(Flags::VOLATILE);
        }
        self.put(access)
    }

    /// Stores what it loaded, or something made from that, there or elsewhere.
    fn update(&mut self) {
        let place = self.place();
        let mut value = self.load_from(place);
        if self.percent(65) {
            value = self.rework(value);
        }
        let is_number = place.ty.lane_bits() > 0;
        let target = if is_number && self.percent(35) { self.new_place(place.ty) } else { place };
        self.store_to(target, value);
    }

    /// Compares or subtracts two addresses, or takes one through an integer.
    pub(super) fn address_arithmetic(&mut self) {
        let ty = self.memory_type();
        let (object, word) = (self.object(ty, 4), self.ctx.int_type(64));
        let [first, second] = [(); 2].map(|()| {
            let index = self.variable(word);
            let index =
                if self.percent(60) { self.by_number(index, Opcode::LLVMAnd, 3) } else { index };
            self.offset(object, ty, &[index])
        });
        if object.is_argument() && self.percent(30) {
            let index = self.variable(word);
            let address = self.offset(first, ty, &[index]);
            return self.observe(address);
        }
        let second = if self.percent(30) { object } else { second };
        let integer =
            |this: &mut Mutator, it: Val| *this.put(it.new_cast(Opcode::LLVMPtrToInt, word));
        let result = match self.random.below(5) {
            0 => {
                let (first, second) = (integer(self, first), integer(self, second));
                self.binary(first, Opcode::LLVMSub, second)
            }
            1 => {
                let address = integer(self, object).new_cast(Opcode::LLVMIntToPtr, object.ty());
                let address = *self.put(address);
                self.load_from(Place { address, ty, alignment: 1 })
            }
            2 => self.compare(first),
            _ => {
                let predicate = self.predicate_for(word);
                *self.put(first.new_compare(predicate, second))
            }
        };
        self.link(result);
    }

    /// Reads a constant, or a table of them.
    fn look_up(&mut self) {
        let ty = self.memory_type();
        let is_single = self.percent(30);
        let table = self.new_global(if is_single { ty } else { ty.array_of(4) });
        table.set_read_only(true);
        if is_single {
            self.load_from(Place { address: table, ty, alignment: 1 });
            return;
        }
        let index = self.variable(self.ctx.int_type(64));
        let index = self.by_number(index, Opcode::LLVMAnd, 3);
        let address = *self.put(table.new_gep(ty, &[index]).with_flags(Flags::INBOUNDS));
        self.load_from(Place { address, ty, alignment: 16.min(self.stride(ty) as u32) });
    }

    /// A place, and how many bytes from it are in bounds.
    fn region(&mut self) -> (Val, u64) {
        let copies = self.site.block().instructions().filter_map(written_region);
        if let Some(region) = copies.last().filter(|(start, _)| self.is_available(*start))
            && self.percent(40)
        {
            return region;
        }
        if self.percent(45) {
            let place = self.place();
            return (place.address, self.module.size_of(place.ty));
        }
        let (ty, length) = (self.memory_type(), self.pick(&[1, 2, 4]));
        (self.object(ty, length), self.stride(ty) * length)
    }

    /// Often reads or writes a part of what a `memset` or a copy has just touched.
    fn access_again(&mut self, start: Val, bytes: u64) {
        let ty = if self.percent(40) {
            self.ctx.int_type(self.pick(&[8, 16, 32]))
        } else {
            self.memory_type()
        };
        if self.stride(ty) > bytes {
            return;
        }
        let index = if self.percent(60) {
            0
        } else {
            self.random.below((bytes / self.stride(ty)) as usize)
        };
        match self.random.below(8) {
            0..3 => {
                let address = self.element(start, ty, index as u64);
                self.load_from(Place { address, ty, alignment: 1 });
            }
            3 => self.store_at(Place { address: start, ty, alignment: 1 }),
            _ => {}
        }
    }

    fn set_bytes(&mut self) {
        let ((target, bytes), byte_type) = (self.region(), self.ctx.int_type(8));
        let byte = match self.random.below(4) {
            0 => self.variable(byte_type),
            1 => byte_type.zero(),
            _ => self.constant(byte_type, Role::Any, None),
        };
        let length = self.length_up_to(bytes);
        self.move_bytes("llvm.memset", &[target.ty()], [target, byte, length]);
        self.access_again(target, bytes);
    }

    pub(super) fn fill(&mut self, target: Val, byte: Val, bytes: u64) {
        let length = self.ctx.int_type(64).const_integer(bytes.into());
        self.move_bytes("llvm.memset", &[target.ty()], [target, byte, length]);
    }

    fn copy_bytes(&mut self) {
        let ((source, readable), (target, writable)) = (self.region(), self.region());
        let name = self.pick(&["llvm.memcpy", "llvm.memcpy", "llvm.memmove"]);
        let length = self.length_up_to(readable.min(writable));
        self.move_bytes(name, &[target.ty(), source.ty()], [target, source, length]);
        let (start, bytes) =
            self.pick(&[(target, writable), (target, writable), (source, readable)]);
        self.access_again(start, bytes);
        if self.percent(25) {
            self.copy_bytes();
        }
    }

    pub(super) fn length_up_to(&mut self, bytes: u64) -> Val {
        let ty = self.ctx.int_type(64);
        match self.random.below(8) {
            0 if bytes > 1 => {
                let length = self.variable(ty);
                self.by_number(length, Opcode::LLVMAnd, (1 << bytes.ilog2()) - 1)
            }
            1 => ty.const_integer(self.between(0, bytes as usize) as i128),
            _ => ty.const_integer(bytes.into()),
        }
    }

    fn move_bytes(&mut self, name: &str, pointers: &[Ty], [target, source, length]: [Val; 3]) {
        let is_volatile = self.percent(self.style.volatile_chance / 2);
        let is_volatile = self.ctx.int_type(1).const_integer(is_volatile.into());
        let overloads = [pointers, &[length.ty()]].concat();
        self.intrinsic(name, &overloads, &[target, source, length, is_volatile]);
    }

    fn atomic(&mut self) {
        use Ordering::*;
        let (place, strongest) = (self.place(), LLVMAtomicOrderingSequentiallyConsistent);
        let bytes = self.module.size_of(place.ty);
        let is_word = place.ty.is_int() && [8, 16, 32, 64].contains(&place.ty.bit_width());
        if !is_word || u64::from(place.alignment) < bytes {
            self.put(self.ctx.new_fence(strongest));
            return;
        }
        let ordering = self.pick(&[LLVMAtomicOrderingMonotonic, strongest]);
        let value = self.variable(place.ty);
        let operand = match self.percent(40) {
            true => place.ty.const_integer(self.pick(&[0, 0, 1, -1])),
            false => self.partner(value, Role::Any),
        };
        let inst = match self.random.below(7) {
            0 => place.address.new_cmpxchg(value, operand, bytes, ordering, ordering),
            1 | 2 | 6 => {
                let name = self.pick(&UPDATES);
                let operation = self.ctx.rmw_operation(name).expect("every LLVM has it");
                place.address.new_rmw(operation, operand, bytes, ordering)
            }
            kind => {
                let access = match kind {
                    3 => self.module.new_store(operand, place.address),
                    _ => self.module.new_load(place.ty, place.address),
                };
                access.set_ordering(self.pick(&[LLVMAtomicOrderingUnordered, ordering]));
                access.align_to(bytes as u32);
                access
            }
        };
        self.put(inst);
    }

    /// Calls `llvm.lifetime.start` or `llvm.lifetime.end`.
    pub(super) fn mark_lifetime(&mut self, marker: &str, slot: Inst) {
        let size = self.ctx.int_type(64).const_integer(slot.reserved_bytes().into());
        let operands = if LIFETIMES_TAKE_A_SIZE { &[size, *slot][..] } else { &[*slot] };
        self.intrinsic(marker, &[slot.ty()], operands);
    }
}

/// The target of a `memset` or of a copy, if its length is known.
fn written_region(inst: Inst) -> Option<(Val, u64)> {
    inst.callee().filter(|callee| callee.name().starts_with("llvm.mem"))?;
    Some((inst.operand(0), inst.operand(2).uniform_int()?.try_into().ok()?))
}
