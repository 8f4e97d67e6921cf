//! Whether a later value, or later memory, refines an earlier one.

use rustc_hash::FxHashMap;

use super::input::Owner;
use super::scene::Scene;
use super::{BEFORE, Side};
use crate::interpret::{Byte, Cause, Int, Memory, Object, Pointer, Provenance, Value};

/// Past this many, the differences in one object are not counted.
const MAX_MISSES: usize = 64;

/// Where the later run keeps each object that only the earlier run has, such as an `alloca`.
pub type Bindings = FxHashMap<Provenance, Binding>;

#[derive(Clone, Copy, PartialEq)]
pub struct Binding {
    pub provenance: Provenance,
    /// Added to an earlier address, it gives the later one.
    pub shift: u64,
}

/// What a part of an object held at some moment of the earlier run.
pub struct Image {
    pub start: Pointer,
    pub size: u64,
    /// By address, the bytes that are not `blank`.
    pub bytes: Vec<(u64, Byte)>,
    blank: Byte,
    moment: usize,
}

/// A byte that does not refine the earlier one.
#[derive(Clone, Copy)]
pub struct Miss {
    pub at: Pointer,
    pub bytes: [Byte; 2],
}

pub struct Matcher<'a> {
    pub scene: &'a mut Scene,
    pub memory: &'a Memory,
    /// Whose memory that is. The earlier run matches its calls against its own earlier ones.
    pub side: Side,
    /// Those that were made before, and those that this match adds.
    pub settled: &'a Bindings,
    pub bindings: Bindings,
    /// How many scalars and bytes differ.
    pub misses: usize,
    /// The first bytes that differ.
    pub missed_bytes: Vec<Miss>,
    /// Whether poison stands where the earlier run had none.
    pub adds_poison: bool,
    /// The later numbers that differ, and by how much.
    pub hints: Vec<Int>,
    /// Given once the earlier run has ended. The pointers that outlive it must then be as usable.
    pub earlier_memory: Option<&'a Memory>,
    pub captures: bool,
    /// Whether the later side has `undef` where they differ.
    pub has_undef: bool,
    /// An earlier object in which two pointers are at another distance on the later side.
    pub rearranged: Option<Provenance>,
}

impl Image {
    pub fn of(scene: &Scene, object: &Object, start: Pointer, size: u64) -> Image {
        let bytes = object.written(start.address, size);
        Image { start, size, bytes, blank: object.blank(), moment: scene.moment(BEFORE) }
    }

    /// The objects that it has pointers to.
    pub fn pointees(&self) -> impl Iterator<Item = Provenance> {
        let provenances = self.bytes.iter().map(|(_, byte)| byte.provenance);
        let mut last = Provenance::NONE;
        provenances
            .filter(move |it| it.0 > Provenance::ANY.0 && std::mem::replace(&mut last, *it) != *it)
    }

    fn has(&self, address: u64) -> bool {
        self.bytes.binary_search_by_key(&address, |(address, _)| *address).is_ok()
    }
}

impl<'a> Matcher<'a> {
    pub fn new(
        scene: &'a mut Scene,
        memory: &'a Memory,
        side: Side,
        settled: &'a Bindings,
    ) -> Matcher<'a> {
        let (
            bindings,
            misses,
            missed_bytes,
            adds_poison,
            hints,
            earlier_memory,
            captures,
            has_undef,
        ) = Default::default();
        Matcher {
            scene,
            memory,
            side,
            settled,
            bindings,
            misses,
            missed_bytes,
            adds_poison,
            hints,
            earlier_memory,
            captures,
            has_undef,
            rearranged: None,
        }
    }

    fn binding(&self, earlier: Provenance) -> Option<Binding> {
        let object = earlier.object();
        self.bindings.get(&object).or_else(|| self.settled.get(&object)).copied()
    }

    pub fn bind_to_itself(&mut self, provenance: Provenance) {
        let provenance = provenance.object();
        self.bindings.insert(provenance, Binding { provenance, shift: 0 });
    }

    /// The later pointer that stands for an earlier one, if that is known.
    pub fn counterpart(&self, earlier: Pointer) -> Option<Pointer> {
        let Binding { provenance, shift } = match self.scene.owner(BEFORE, earlier.provenance) {
            Some(Owner::Global(index)) => Binding {
                provenance: self.scene.globals[index as usize].start[self.side].provenance,
                shift: 0,
            },
            Some(Owner::Given(number)) => Binding {
                provenance: self.scene.given(self.side).find(|it| it.0 == number)?.1,
                shift: 0,
            },
            None => self.binding(earlier.provenance)?,
        };
        Some(Pointer { address: earlier.address.wrapping_add(shift), provenance })
    }

    /// Whether a pointer has lost rights to a promise not to capture it.
    fn is_spent(&mut self, earlier: Provenance, later: Provenance) -> bool {
        let Some(memory) = self.earlier_memory.filter(|_| earlier.0 > Provenance::ANY.0) else {
            return false;
        };
        let rights = memory.lasting_access(earlier);
        let is_spent = self.memory.lasting_access(later) & rights != rights;
        self.captures |= is_spent;
        is_spent
    }

    /// With `is_lent`, the pointer is used only for a while, so that any memory may stand in.
    pub fn value(&mut self, earlier: &Value, later: &Value, is_lent: bool) {
        if let (Value::Undef(undef), Some(bit)) = (later, self.scene.input.later_undef) {
            let instance = if bit { undef.known.or(&undef.free) } else { undef.known.clone() };
            if !matches!(earlier, Value::Pointer(_)) {
                return self.value(earlier, &instance.into(), is_lent);
            }
        }
        let refines = match (earlier, later) {
            (Value::List(earlier), Value::List(later)) if earlier.len() == later.len() => {
                let parts = earlier.iter().zip(later.iter());
                return parts.for_each(|(earlier, later)| self.value(earlier, later, false));
            }
            (Value::Int(earlier), Value::Int(later)) => {
                if earlier != later && earlier.width() == later.width() {
                    self.hints.extend([later.clone(), later.sub(earlier)]);
                }
                earlier == later
            }
            (Value::Poison(_), _) | (Value::Void, Value::Void) => true,
            (_, Value::Poison(_)) => {
                self.adds_poison = true;
                false
            }
            (Value::Pointer(earlier), Value::Pointer(later)) => {
                self.pointer(*earlier, *later, is_lent)
            }
            (Value::Undef(earlier), Value::Pointer(later)) => {
                later.address & !earlier.free.low() == earlier.known.low()
            }
            (Value::Undef(earlier), later) => {
                later.known_and_free().is_some_and(|(known, free)| {
                    let fixed = earlier.free.not();
                    fixed.width() == free.width()
                        && free.and(&fixed).is_zero()
                        && known.and(&fixed) == earlier.known
                })
            }
            _ => false,
        };
        self.misses += usize::from(!refines);
        self.has_undef |= !refines && matches!(later, Value::Undef(_));
    }

    pub fn pointer(&mut self, earlier: Pointer, later: Pointer, is_lent: bool) -> bool {
        if !self.is_private(earlier.provenance) {
            let owners = [
                self.scene.owner(BEFORE, earlier.provenance),
                self.scene.owner(self.side, later.provenance),
            ];
            let is_rebased = matches!(owners, [Some(own), Some(twin)] if own != twin);
            return earlier.address == later.address
                && !is_rebased
                && !self.is_spent(earlier.provenance, later.provenance);
        }
        let object = self.memory.object_of(later);
        let provenance = object.map_or(later.provenance.object(), |object| object.provenance);
        let binding = Binding { provenance, shift: later.address.wrapping_sub(earlier.address) };
        let key = earlier.provenance.object();
        if let Some(known) = self.bindings.get(&key).or(self.settled.get(&key).filter(|_| !is_lent))
        {
            if known.shift != binding.shift {
                self.rearranged = Some(key);
            }
            return known.shift == binding.shift;
        }
        let is_outside = match self.scene.owner(self.side, provenance) {
            Some(Owner::Global(index)) => {
                let global = &self.scene.globals[index as usize];
                global.is_visible && !global.is_constant
            }
            Some(Owner::Given(number)) => !self.scene.input.objects[number as usize].is_exclusive,
            None => false,
        };
        let fits = !later.is_null() && (is_lent || !is_outside);
        if fits {
            self.bindings.insert(key, binding);
        }
        fits
    }

    /// Whether only the earlier run has the object.
    fn is_private(&self, earlier: Provenance) -> bool {
        earlier.0 > Provenance::ANY.0 && self.scene.owner(BEFORE, earlier).is_none()
    }

    /// Holds the memory at `start` against an image.
    pub fn image(&mut self, image: &Image, start: Pointer) {
        let memory = self.memory;
        let object = memory.object_of(start).filter(|_| start.provenance.0 > Provenance::ANY.0);
        // A declaration may stand for a definition that a pass dropped.
        let is_opaque = |object: &&Object| {
            object.may_be_larger()
                && (!object.is_live()
                    || object.is_read_only()
                        && self.scene.owner(self.side, object.provenance).is_none())
        };
        let Some(object) = object.filter(|object| !is_opaque(object)) else { return };
        let shift = start.address.wrapping_sub(image.start.address);
        let (limit, mut index) = (self.misses + MAX_MISSES, 0);
        while index < image.bytes.len() && self.misses < limit {
            let (address, byte) = image.bytes[index];
            index += match byte.provenance.0 > Provenance::ANY.0 && self.is_private(byte.provenance)
            {
                true => self.pointer_bytes(&image.bytes[index..], object, shift),
                false => {
                    self.byte(image, address, byte, object, shift);
                    1
                }
            };
        }
        let written = object.written(start.address, image.size);
        for (address, _) in &written {
            let address = address.wrapping_sub(shift);
            if self.misses < limit && !image.has(address) {
                self.byte(image, address, image.blank, object, shift);
            }
        }
        // One byte stands for those that are blank on both sides.
        let is_written = |address: u64| {
            written.binary_search_by_key(&address.wrapping_add(shift), |it| it.0).is_ok()
        };
        let mut addresses = image.start.address..image.start.address + image.size;
        if let Some(address) =
            addresses.find(|&address| !image.has(address) && !is_written(address))
        {
            self.byte(image, address, image.blank, object, shift);
        }
    }

    /// Gives how many bytes it covered. A part of a pointer says too little to be compared.
    fn pointer_bytes(&mut self, bytes: &[(u64, Byte)], object: &Object, shift: u64) -> usize {
        let (ty, (first, byte)) = (self.scene.pointer.clone(), bytes[0]);
        let size = ty.size as usize;
        let is_part = |(it, address): &(&(u64, Byte), u64)| {
            it.0 == *address && it.1.provenance == byte.provenance
        };
        let earlier: Vec<Byte> =
            bytes.iter().zip(first..).take(size).take_while(is_part).map(|(it, _)| it.1).collect();
        if earlier.len() == size {
            let at = Pointer { address: first.wrapping_add(shift), ..object.start() };
            let later: Vec<Byte> =
                (0..ty.size).map(|offset| self.later_byte(object, at.plus(offset))).collect();
            let misses = self.misses;
            self.value(&self.memory.decode(&earlier, &ty), &self.memory.decode(&later, &ty), false);
            if self.misses > misses {
                let bytes = earlier.iter().zip(later).zip(0..);
                self.missed_bytes.extend(bytes.map(|((&earlier, later), offset)| Miss {
                    at: at.plus(offset),
                    bytes: [earlier, later],
                }));
            }
        }
        earlier.len()
    }

    fn later_byte(&mut self, object: &Object, at: Pointer) -> Byte {
        match object.byte_at(at.address) {
            byte if byte.is_unset() => {
                let place = self.scene.place_of(self.side, self.scene.moment(self.side), at);
                self.scene.peek(self.memory, place)
            }
            byte => byte,
        }
    }

    fn byte(
        &mut self,
        image: &Image,
        address: u64,
        mut earlier: Byte,
        object: &Object,
        shift: u64,
    ) {
        let at = Pointer { address: address.wrapping_add(shift), provenance: object.provenance };
        if earlier.is_unset() {
            let place =
                self.scene.place_of(BEFORE, image.moment, Pointer { address, ..image.start });
            let moment = self.scene.moment(self.side);
            if object.byte_at(at.address).is_unset()
                && self.scene.place_of(self.side, moment, at) == place
            {
                return;
            }
            earlier = self.scene.peek(self.memory, place);
        }
        if earlier.poison.is_some() {
            return;
        }
        let later = self.later_byte(object, at);
        let refines = match later.poison {
            // LLVM drops a store of `undef` on purpose, though the memory may hold poison.
            Some(origin) => {
                earlier.undef == 0xff && matches!(origin.cause, Cause::Input | Cause::DeadObject)
            }
            None => {
                later.undef & !earlier.undef == 0 && later.bits & !earlier.undef == earlier.bits
            }
        };
        if !refines || self.is_spent(earlier.provenance, later.provenance) {
            self.misses += 1;
            self.adds_poison |= later.poison.is_some();
            self.has_undef |= later.undef != 0;
            self.missed_bytes.push(Miss { at, bytes: [earlier, later] });
        }
    }
}
