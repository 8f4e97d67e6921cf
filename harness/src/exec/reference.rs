//! The references that cross as a `ptr`. Each one points to the data, never to a Rust header.

use std::any::type_name;
use std::cell::Cell;
use std::ffi::{CStr, CString};
use std::slice;

use super::{Argument, Kind, Passed, Plain};
use crate::llvm::Mod;
use crate::llvm::exec::Lent;
use crate::{IrWorld, Result};

/// What a reference that is passed to executed code may lead to: a [`Plain`] value, or a slice,
/// `Vec` or boxed slice of them.
///
/// Anything else would show the code a Rust header, and does not compile:
///
/// ```compile_fail,E0277
/// # let world = ir_harness::IrWorld::new();
/// # let jit = world.jit().compile().unwrap();
/// jit.call::<()>("f", (&vec![vec![1, 2]],));
/// ```
#[diagnostic::on_unimplemented(
    message = "executed code cannot be given a reference to `{Self}`",
    label = "not a number, a raw pointer, or an array, slice or `Vec` of those",
    note = "for a struct of those, add `#[derive(Clone, Copy, Datum)]` and `#[repr(C)]`"
)]
pub trait Data {
    /// The type of one element.
    type Item: Plain;

    /// The elements, in the order in which executed code sees them.
    fn items(&self) -> &[Self::Item];

    /// The same elements, to be written.
    fn items_mut(&mut self) -> &mut [Self::Item];
}

#[diagnostic::do_not_recommend]
impl<T: Plain> Data for T {
    type Item = T;

    fn items(&self) -> &[T] {
        slice::from_ref(self)
    }

    fn items_mut(&mut self) -> &mut [T] {
        slice::from_mut(self)
    }
}

macro_rules! sequences {
    ($($ty:ty),*) => {$(
        impl<T: Plain> Data for $ty {
            type Item = T;

            fn items(&self) -> &[T] {
                self
            }

            fn items_mut(&mut self) -> &mut [T] {
                self
            }
        }
    )*};
}

sequences!([T], Vec<T>, Box<[T]>);

/// A pointer to Rust's data, on its way to executed code.
#[expect(unnameable_types, reason = "only hidden methods use it")]
pub enum Reference<'a> {
    /// The code may only read it.
    Shared(Lent<'a>, Item),
    Exclusive(Lent<'a>, Item),
    /// Rust may use it during the call, so the JIT passes it in place.
    Cell(Lent<'a>, Item),
    /// The code may read it for as long as it runs.
    Owned(Vec<u8>, Item),
}

/// The Rust type of the elements in some memory.
#[derive(Clone)]
#[expect(unnameable_types, reason = "only hidden methods use it")]
pub struct Item {
    /// Absent for a type of which only the size is known.
    pub(super) kind: Option<Kind>,
    pub(super) size: usize,
    pub(super) name: &'static str,
}

impl Item {
    pub(super) fn of<T: Plain>() -> Item {
        Item { kind: T::layout(), size: size_of::<T>(), name: type_name::<T>() }
    }

    pub(super) fn may_hold_pointers(&self) -> bool {
        self.kind.as_ref().is_none_or(|kind| kind.contains(&|it| *it == Kind::Pointer))
    }

    /// Executed code reads the bytes as they are, so the module must lay a struct out as Rust does.
    pub(super) fn check_layout(&self, module: Mod) -> Result {
        let is_struct = |kind: &Kind| matches!(kind, Kind::Struct { .. });
        let Some(kind) = self.kind.as_ref().filter(|it| it.contains(&is_struct)) else {
            return Ok(());
        };
        let ty = kind.to_type(module.context());
        let offsets = |kind: &Kind| Vec::from_iter(kind.scalars().into_iter().map(|it| it.1));
        let (ours, its) = (offsets(kind), offsets(&Kind::of(module, ty)));
        if ours != its || self.size as u64 != module.stride(ty) {
            bail!(
                "`{}` has {} bytes with fields at {ours:?}, but under the module's data layout `{kind}` has {} with fields at {its:?}\n\
                 give the module this machine's layout, with `world.set_triple(..)` before any pass runs",
                self.name,
                self.size,
                module.stride(ty)
            );
        }
        Ok(())
    }
}

impl<'a> Reference<'a> {
    pub(super) fn text(mut bytes: Vec<u8>) -> Passed<'a> {
        bytes.push(0);
        Passed::Reference(Reference::Owned(bytes, Item::of::<u8>()))
    }

    fn shared<T: Plain>(items: &'a [T]) -> Passed<'a> {
        Passed::Reference(Reference::Shared(Lent::new(items), Item::of::<T>()))
    }

    fn exclusive<T: Plain>(items: &'a mut [T]) -> Passed<'a> {
        let lent = Lent::of_cells(Cell::from_mut(items).as_slice_of_cells());
        Passed::Reference(Reference::Exclusive(lent, Item::of::<T>()))
    }

    fn cell<T: Plain>(cell: &'a Cell<T>) -> Passed<'a> {
        Passed::Reference(Reference::Cell(Lent::of_cells(slice::from_ref(cell)), Item::of::<T>()))
    }

    /// Rust's data, unless the reference owns it.
    pub(super) fn lent(&self) -> Option<&Lent<'a>> {
        match self {
            Reference::Shared(lent, _) => Some(lent),
            _ => self.writable(),
        }
    }

    /// Where this lies in `whole`, if Rust has lent the same memory twice.
    pub(crate) fn offset_in(&self, whole: &Reference) -> Option<usize> {
        use Reference::*;
        let ((Shared(part, _), Shared(whole, _)) | (Cell(part, _), Cell(whole, _))) = (self, whole)
        else {
            return None;
        };
        let (part, whole) = (part.range(), whole.range());
        part.start.checked_sub(whole.start).filter(|_| part.end <= whole.end)
    }

    /// Rust's data, if the code may write it.
    pub(crate) fn writable(&self) -> Option<&Lent<'a>> {
        match self {
            Reference::Exclusive(lent, _) | Reference::Cell(lent, _) => Some(lent),
            Reference::Shared(..) | Reference::Owned(..) => None,
        }
    }

    pub(super) fn item(&self) -> &Item {
        use Reference::*;
        let (Shared(_, item) | Exclusive(_, item) | Cell(_, item) | Owned(_, item)) = self;
        item
    }

    pub(crate) fn bytes(&self) -> Vec<u8> {
        use Reference::*;
        match self {
            Shared(lent, _) | Exclusive(lent, _) | Cell(lent, _) => lent.bytes(),
            Owned(bytes, _) => bytes.clone(),
        }
    }

    pub(crate) fn size(&self) -> usize {
        use Reference::*;
        match self {
            Shared(lent, _) | Exclusive(lent, _) | Cell(lent, _) => lent.range().len(),
            Owned(bytes, _) => bytes.len(),
        }
    }
}

impl Passed<'_> {
    /// Fails on a reference to a struct that the module would lay out in another way.
    pub(crate) fn check_layout(&self, world: &IrWorld) -> Result {
        match self {
            Passed::Word(_) => Ok(()),
            Passed::Reference(reference) => reference.item().check_layout(world.ir()),
        }
    }
}

macro_rules! references {
    ($([$($generics:tt)*] $ty:ty, |$value:ident| $passed:expr;)*) => {$(
        impl<$($generics)*> Argument for $ty {
            fn kind() -> Kind {
                Kind::Pointer
            }

            fn pass<'a>(self, scalars: &mut Vec<Passed<'a>>)
            where
                Self: 'a,
            {
                let $value = self;
                scalars.push($passed);
            }
        }
    )*};
}

references! {
    [T: Data + ?Sized] &T, |data| Reference::shared(data.items());
    [T: Data + ?Sized] &mut T, |data| Reference::exclusive(data.items_mut());
    [T: Plain] &Cell<T>, |cell| Reference::cell(cell);
    [] &CStr, |text| Reference::shared(text.to_bytes_with_nul());
    [] &CString, |text| Reference::shared(text.to_bytes_with_nul());
    [] &str, |text| Reference::text(text.into());
    [] &String, |text| Reference::text(text.as_str().into());
}
