//! An input as the two machines see it: values, objects, and memory that is filled when it is read.

use std::cell::RefCell;
use std::rc::Rc;

use rustc_hash::FxHashMap;

use super::input::{Cell, Content, Input, Owner, Place, Source};
use super::pair::Global;
use super::palette::Palette;
use super::{AFTER, BEFORE, Side};
use crate::interpret::{
    Attributes, Byte, Int, Kind, Layout, Memory, Origin, Pointer, Provenance, Supplier, Type, Value,
};
use crate::random::Random;

/// No cell in memory has more bytes.
const MAX_CELL_SIZE: u64 = 16;

pub struct Scene {
    pub input: Input,
    pub random: Random,
    pub palette: Palette,
    pub globals: Rc<[Global]>,
    /// The globals that the function under test uses, and that other modules can name.
    pub visible: Vec<u32>,
    /// The declared functions whose addresses it uses.
    pub targets: Vec<u32>,
    /// Whether null is a valid address. The first given object is then there.
    pub has_null_object: bool,
    /// The machine that is running.
    pub side: Side,
    /// The distance between the origins of given objects, and how many there is room for.
    pub spacing: u64,
    pub capacity: usize,
    first_address: u64,
    sides: [Placed; 2],
    byte: Type,
    word: Type,
    pub pointer: Type,
}

/// What one machine's memory has of the input.
#[derive(Default)]
struct Placed {
    global_owners: FxHashMap<Provenance, u32>,
    given: Vec<Option<Provenance>>,
    /// Later ones lie over earlier ones.
    layers: Vec<Layer>,
}

/// Says which cells the unset bytes of a part of an object come from.
struct Layer {
    start: Pointer,
    size: u64,
    source: Source,
    origin: u64,
}

impl Scene {
    pub fn new(globals: Rc<[Global]>, memory: &Memory, pointer: Type) -> Scene {
        let range = memory.given_range();
        let room = range.end - range.start;
        let spacing = (room / 128).clamp(1, 1 << 24);
        let placed = |side: Side| Placed {
            global_owners: globals.iter().map(|it| it.start[side].provenance).zip(0..).collect(),
            ..Placed::default()
        };
        Scene {
            input: Input::default(),
            random: Random(0),
            palette: Palette::default(),
            visible: Vec::new(),
            targets: Vec::new(),
            has_null_object: false,
            side: BEFORE,
            spacing,
            capacity: (room / spacing).min(512) as usize,
            first_address: range.start,
            sides: [placed(BEFORE), placed(AFTER)],
            byte: Layout::int(8),
            word: Layout::int(8 * pointer.size as u32),
            pointer,
            globals,
        }
    }

    /// For a machine that was just reset.
    pub fn start_run(&mut self, side: Side) {
        self.side = side;
        self.sides[side].given.clear();
        self.sides[side].layers.clear();
    }

    /// `None` for an object that only one side has, such as an `alloca`.
    pub fn owner(&self, side: Side, provenance: Provenance) -> Option<Owner> {
        let (placed, object) = (&self.sides[side], provenance.object());
        match placed.given.iter().position(|given| *given == Some(object)) {
            Some(number) => Some(Owner::Given(number as u32)),
            None => placed.global_owners.get(&object).map(|&index| Owner::Global(index)),
        }
    }

    /// The given objects that a side's run has met.
    pub fn given(&self, side: Side) -> impl Iterator<Item = (u32, Provenance)> {
        (0..).zip(&self.sides[side].given).filter_map(|(number, given)| Some((number, (*given)?)))
    }

    /// Whether either run has met a given object.
    pub fn is_met(&self, number: u32) -> bool {
        self.sides.iter().any(|side| side.given.get(number as usize).is_some_and(Option::is_some))
    }

    /// The objects of the earlier run that the world outside knows without being told.
    pub fn visible_objects(&self) -> impl Iterator<Item = Provenance> {
        let given = self
            .given(BEFORE)
            .filter(|(number, _)| !self.input.objects[*number as usize].is_exclusive);
        let globals =
            self.visible.iter().map(|&index| self.globals[index as usize].start[BEFORE].provenance);
        globals.chain(given.map(|(_, provenance)| provenance))
    }

    pub fn origin_address(&self, owner: Owner) -> u64 {
        match owner {
            Owner::Global(index) => self.globals[index as usize].start[BEFORE].address,
            Owner::Given(0) if self.has_null_object => 0,
            Owner::Given(number) => {
                self.first_address + u64::from(number) * self.spacing + self.spacing / 4
            }
        }
    }

    /// Makes a given object, if the running machine has not met it yet.
    pub fn origin(&mut self, memory: &mut Memory, owner: Owner) -> Pointer {
        let number = match owner {
            Owner::Global(index) => return self.globals[index as usize].start[self.side],
            Owner::Given(number) => number as usize,
        };
        let (address, given) = (self.origin_address(owner), &mut self.sides[self.side].given);
        if given.len() <= number {
            given.resize(number + 1, None);
        }
        if let Some(provenance) = given[number] {
            return Pointer { address, provenance };
        }
        let object = self.input.objects[number];
        let size = (object.high - object.low) as u64;
        let base = address.wrapping_add_signed(object.low);
        let start = memory.give(number, base, size, object.is_fresh);
        given[number] = Some(start.provenance);
        self.unset(memory, start, size, Source::Initial(owner), address);
        memory.set_read_only(start.provenance, object.is_read_only);
        Pointer { address, ..start }
    }

    /// From now on these bytes come from the cells of `source`, counted from the address `origin`.
    pub fn unset(
        &mut self,
        memory: &mut Memory,
        start: Pointer,
        size: u64,
        source: Source,
        origin: u64,
    ) {
        memory.unset(start, size);
        let start = Pointer { provenance: start.provenance.object(), ..start };
        self.sides[self.side].layers.push(Layer { start, size, source, origin });
    }

    /// Stands for this moment of a side's run, in [`Scene::place_of`].
    pub fn moment(&self, side: Side) -> usize {
        self.sides[side].layers.len()
    }

    /// Where a byte that was unset at some moment comes from.
    pub fn place_of(&self, side: Side, moment: usize, at: Pointer) -> Place {
        let object = at.provenance.object();
        let covers = |layer: &&Layer| {
            layer.start.provenance.0 == object.0
                && at.address.wrapping_sub(layer.start.address) < layer.size
        };
        let layer = self.sides[side].layers[..moment].iter().rfind(covers);
        let layer = layer.expect("only a layer makes a byte unset");
        Place { source: layer.source, offset: at.address.wrapping_sub(layer.origin) as i64 }
    }

    /// What a cell holds. `draw` fills it the first time.
    pub fn cell(
        &mut self,
        place: Place,
        ty: &Type,
        draw: impl FnOnce(&mut Scene) -> Content,
    ) -> Content {
        if let Some(cell) = self.input.cells.get_mut(&place)
            && (Rc::ptr_eq(&cell.ty, ty) || cell.ty.kind == ty.kind)
        {
            cell.is_used = true;
            return cell.content.clone();
        }
        let content = draw(self);
        let cell = Cell { ty: ty.clone(), content: content.clone(), is_used: true };
        self.input.cells.insert(place, cell);
        content
    }

    /// A cell that says what happens, such as how a call ends.
    pub fn decision(&mut self, source: Source, draw: impl FnOnce(&mut Scene) -> u64) -> u64 {
        let ty = self.word.clone();
        let draw = |scene: &mut Scene| Content::Number(Int::new(ty.width(), draw(scene).into()));
        match self.cell(Place::of(source), &ty, draw) {
            Content::Number(number) => number.low(),
            _ => 0,
        }
    }

    /// An argument or a reply, with a cell for each scalar.
    pub fn value(
        &mut self,
        memory: &mut Memory,
        source: Source,
        ty: &Type,
        promises: &[&Attributes],
    ) -> Value {
        self.value_from(memory, &mut Place::of(source), ty, promises)
    }

    fn value_from(
        &mut self,
        memory: &mut Memory,
        next: &mut Place,
        ty: &Type,
        promises: &[&Attributes],
    ) -> Value {
        if let Some(count) = ty.part_count() {
            return (0..count)
                .map(|at| self.value_from(memory, next, ty.part(at).0, promises))
                .collect();
        }
        if matches!(ty.kind, Kind::Void) {
            return Value::Void;
        }
        let place = *next;
        next.offset += 1;
        let content = self.cell(place, ty, |scene| scene.draw(place.source, ty, promises));
        self.realise(memory, content, ty)
    }

    pub fn realise(&mut self, memory: &mut Memory, content: Content, ty: &Layout) -> Value {
        match content {
            Content::Into(owner, offset) => self.origin(memory, owner).plus(offset as u64).into(),
            other => self.without_provenance(other, ty),
        }
    }

    fn without_provenance(&self, content: Content, ty: &Layout) -> Value {
        match content {
            Content::Number(bits) => Value::from_bits(ty, bits),
            Content::Into(owner, offset) => {
                Pointer::from_address(self.origin_address(owner).wrapping_add_signed(offset)).into()
            }
            Content::Poison | Content::Argument(_) => Value::Poison(Origin::INPUT),
        }
    }

    /// The last cell that has any of these bytes.
    fn overlapping(&self, place: Place, size: u64) -> Option<(Place, Type)> {
        let end = Place { offset: place.offset + size as i64, ..place };
        let (found, cell) = self.input.cells.range(..end).next_back()?;
        (found.source == place.source && found.offset + cell.ty.size as i64 > place.offset)
            .then(|| (*found, cell.ty.clone()))
    }

    /// A byte that no run has read, for a comparison. It is no part of the input that is shown.
    pub fn peek(&mut self, memory: &Memory, place: Place) -> Byte {
        let Some((start, ty)) = self.overlapping(place, 1) else {
            // Any value would do, and this one is unlike those that programs tend to write.
            let content = Content::Number(Int::new(8, 0xa0 | self.random.below(16) as u128));
            self.input.cells.insert(place, Cell { ty: self.byte.clone(), content, is_used: false });
            return self.peek(memory, place);
        };
        let value = self.without_provenance(self.input.cells[&start].content.clone(), &ty);
        memory.encode(&value, &ty)[(place.offset - start.offset) as usize]
    }

    /// Sets the unset bytes of a value in memory, from cells of its own type where there are none yet.
    fn fill_as(&mut self, memory: &mut Memory, at: Pointer, ty: &Layout) {
        match ty.part_count() {
            Some(count) if ty.lane().width().is_multiple_of(8) => {
                for index in 0..count {
                    let (part, offset) = ty.part(index);
                    self.fill_as(memory, at.plus(offset), part);
                }
            }
            None if ty.size <= MAX_CELL_SIZE => self.fill(memory, at, &Rc::new(ty.clone()), true),
            _ => self.fill_untyped(memory, at, ty.size),
        }
    }

    fn fill_untyped(&mut self, memory: &mut Memory, start: Pointer, size: u64) {
        let mut done = 0;
        while done < size {
            let at = start.plus(done);
            let is_word =
                at.address.is_multiple_of(self.word.size) && size - done >= self.word.size;
            let ty = match is_word {
                true if self.input.style.copies_pointers && done < 64 => self.pointer.clone(),
                true => self.word.clone(),
                false => self.byte.clone(),
            };
            self.fill(memory, at, &ty, false);
            done += ty.size;
        }
    }

    fn fill(&mut self, memory: &mut Memory, start: Pointer, ty: &Type, may_be_poison: bool) {
        let size = ty.size;
        for done in 0..size {
            let at = start.plus(done);
            if !memory.is_unset(at) {
                continue;
            }
            let place = self.place_of(self.side, self.moment(self.side), at);
            let is_whole = done == 0 && self.overlapping(place, ty.size).is_none();
            let (first, ty) = match is_whole {
                true => (place, ty.clone()),
                false => self.overlapping(place, 1).unwrap_or((place, self.byte.clone())),
            };
            let content = self.cell(first, &ty, |scene| match scene.draw(place.source, &ty, &[]) {
                Content::Poison if !(may_be_poison && is_whole) => {
                    Content::Number(Int::zero(ty.width()))
                }
                content => content,
            });
            let value = self.realise(memory, content, &ty);
            let bytes = memory.encode(&value, &ty);
            let wanted = &bytes[(place.offset - first.offset) as usize..];
            memory.set_unset(at, &wanted[..wanted.len().min((size - done) as usize)]);
        }
    }
}

impl Supplier for RefCell<Scene> {
    fn supply(&self, memory: &mut Memory, start: Pointer, size: u64, ty: Option<&Layout>) {
        let mut scene = self.borrow_mut();
        match ty {
            Some(ty) => scene.fill_as(memory, start, ty),
            None => scene.fill_untyped(memory, start, size),
        }
    }
}
