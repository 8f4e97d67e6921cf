//! Attributes are read by their spelling, which changes less between LLVM's versions than its API.

use std::rc::Rc;

use super::Lowering;
use crate::interpret::{Access, Attributes, CallAttributes, Effects, Int};
use crate::llvm::read::{Attr, AttrIndex};
use crate::llvm::{Inst, Val};

/// The metadata that can make poison or undefined behaviour.
const PROMISES: [&str; 14] = [
    "noundef",
    "nonnull",
    "align",
    "dereferenceable",
    "dereferenceable_or_null",
    "range",
    "nofpclass",
    "tbaa",
    "alias.scope",
    "noalias",
    "invariant.load",
    "invariant.group",
    "fpmath",
    "llvm.access.group",
];

impl Lowering {
    /// Of a function or a call site.
    pub(super) fn call_attributes(&mut self, owner: Val, parameters: u32) -> CallAttributes {
        let function = self.attributes(owner, AttrIndex::Function);
        let parameters: Box<[_]> = (0..parameters)
            .map(|position| self.attributes(owner, AttrIndex::Parameter(position)))
            .collect();
        let constrain_memory =
            parameters.iter().chain([&function]).any(|set| set.constrains_memory);
        CallAttributes {
            constrain_memory,
            result: self.attributes(owner, AttrIndex::Result),
            function,
            parameters,
        }
    }

    fn attributes(&mut self, owner: Val, index: AttrIndex) -> Rc<Attributes> {
        let list = owner.attributes(index);
        if let Some(known) = self.attribute_sets.get(&list) {
            return known.clone();
        }
        let mut set = Attributes::default();
        for &attribute in &list {
            self.add_attribute(&mut set, attribute);
        }
        let set = summarised(set);
        self.attribute_sets.insert(list, set.clone());
        set
    }

    fn add_attribute(&mut self, set: &mut Attributes, attribute: Attr) {
        let spelling = attribute.spelling();
        let (name, rest) = spelling.split_once(['(', ' ', '=']).unwrap_or((&spelling, ""));
        let inside = rest.strip_suffix(')').unwrap_or(rest);
        match name {
            "byval" => set.byval = attribute.held_type().map(|ty| self.ty(ty)),
            "sret" | "byref" | "inalloca" | "preallocated" | "elementtype" => {
                set.pointee = attribute.held_type().map(|ty| self.ty(ty));
            }
            "range" => set.ranges.extend(range(inside)),
            "returned" => set.returned = true,
            "writable" => set.writable = true,
            "noalias" => set.noalias = true,
            "readnone" => set.access = Access::NONE,
            "readonly" => set.access = Access::READ,
            "writeonly" => set.access = Access::WRITE,
            "nocapture" => set.access_after = Access::NONE,
            "captures" => set.access_after = captured(inside),
            "initializes" => set.initializes = byte_ranges(inside),
            "dead_on_unwind" => set.dead_on_unwind = true,
            "dead_on_return" => set.dead_on_return = true,
            "nofree" => set.nofree = true,
            "memory" => set.effects = effects(inside),
            "nounwind" => set.nounwind = true,
            "noreturn" => set.noreturn = true,
            "norecurse" => set.norecurse = true,
            "nosync" => set.nosync = true,
            "null_pointer_is_valid" => set.null_is_valid = true,
            "\"denormal-fp-math\"" | "\"denormal-fp-math-f32\"" => {
                set.flushes_subnormals |= !matches!(inside, "\"ieee\"" | "\"ieee,ieee\"");
            }
            _ => add_value_promise(set, name, attribute.integer()),
        }
        set.spellings.push(spelling);
    }

    pub(super) fn metadata(&mut self, instruction: Inst) -> Option<Rc<Attributes>> {
        if !instruction.has_metadata() {
            return None;
        }
        let mut set = Attributes::default();
        for kind in PROMISES {
            let Some(node) = instruction.metadata_of_kind(kind) else { continue };
            let numbers = node.constants().into_iter().filter(|value| value.is_constant_int());
            let numbers: Vec<Int> = numbers.map(|value| self.number(value)).collect();
            if kind == "range" {
                set.ranges =
                    numbers.chunks(2).map(|ends| (ends[0].clone(), ends[1].clone())).collect();
            }
            set.invariant |= kind == "invariant.load";
            add_value_promise(&mut set, kind, numbers.first().map_or(0, Int::low));
            set.spellings.push(["!", kind].concat());
        }
        (!set.spellings.is_empty()).then(|| summarised(set))
    }
}

/// Those that attributes and metadata spell alike.
fn add_value_promise(set: &mut Attributes, name: &str, number: u64) {
    match name {
        "noundef" => set.noundef = true,
        "nonnull" => set.nonnull = true,
        "align" => set.alignment = number,
        "dereferenceable" => set.dereferenceable = number,
        "dereferenceable_or_null" => set.dereferenceable_or_null = number,
        "nofpclass" => set.nofpclass = number,
        _ => {}
    }
}

fn summarised(mut set: Attributes) -> Rc<Attributes> {
    set.constrains_value = set.nonnull
        || set.alignment > 1
        || set.dereferenceable > 0
        || set.dereferenceable_or_null > 0
        || !set.ranges.is_empty()
        || set.nofpclass != 0
        || set.byval.is_some();
    set.constrains_memory = set.noalias
        || set.access != Access::ALL
        || set.access_after != Access::ALL
        || !set.initializes.is_empty()
        || set.dead_on_unwind
        || set.dead_on_return
        || set.nofree
        || set.effects != Effects::default();
    Rc::new(set)
}

/// Of `i8 -1, 5`.
fn range(text: &str) -> Option<(Int, Int)> {
    let (ty, ends) = text.split_once(' ')?;
    let (width, (low, high)) = (ty.strip_prefix('i')?.parse().ok()?, ends.split_once(", ")?);
    Some((Int::parse(width, low)?, Int::parse(width, high)?))
}

/// Of `(0, 4), (8, 12)`.
fn byte_ranges(text: &str) -> Vec<(i64, i64)> {
    let ends = text.split(['(', ')', ',', ' ']).filter_map(|end| end.parse().ok());
    ends.collect::<Vec<i64>>().chunks_exact(2).map(|ends| (ends[0], ends[1])).collect()
}

/// Of `address, ret: read_provenance`. Capture by the result counts as any other.
fn captured(text: &str) -> Access {
    text.split([',', ' ']).fold(Access::NONE, |access, component| match component {
        "provenance" => Access::ALL,
        "read_provenance" => access | Access::READ,
        _ => access,
    })
}

/// Of `read, argmem: readwrite`.
fn effects(text: &str) -> Effects {
    let everywhere =
        |access| Effects { argument: access, inaccessible: access, errno: access, other: access };
    let mut effects = everywhere(Access::NONE);
    for part in text.split(", ") {
        let (location, kind) = part.split_once(": ").unwrap_or(("", part));
        let access = Access { read: kind.starts_with("read"), write: kind.ends_with("write") };
        match location {
            "" => effects = everywhere(access),
            "argmem" => effects.argument = access,
            "inaccessiblemem" => effects.inaccessible = access,
            "errnomem" => effects.errno = access,
            _ => {}
        }
    }
    effects
}
