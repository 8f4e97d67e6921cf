//! The values of global variables, laid out as the module says.

use std::any::type_name;

use super::reference::Item;
use super::{Data, Datum, Kind, Memory, Received};
use crate::llvm::exec::{Lent, Word};
use crate::llvm::{Mod, Val};
use crate::world::{bare, unknown_name};
use crate::{Error, Result};

/// A global variable of running code.
#[derive(Clone)]
pub(crate) struct Variable {
    pub name: String,
    pub address: u64,
    pub kind: Kind,
    pub size: u64,
    pub is_constant: bool,
}

/// A value that Rust gives a variable.
pub(crate) struct Supplied {
    pub name: String,
    bytes: Vec<u8>,
    item: Item,
}

impl Variable {
    /// With no address yet.
    pub fn of(module: Mod, global: Val) -> Variable {
        let ty = global.content_type();
        Variable {
            name: global.name(),
            address: 0,
            kind: Kind::of(module, ty),
            size: if ty.has_size() { module.store_size(ty) } else { 0 },
            is_constant: global.is_constant_variable(),
        }
    }

    pub(super) fn read<T: Datum>(&self, memory: Memory) -> Result<T> {
        let Variable { name, kind, .. } = self;
        if !T::kind().stands_for(kind) {
            bail!("`@{name}` has the type `{kind}`, but is read as `{}`", type_name::<T>());
        }
        let words = self.words(memory);
        words
            .and_then(|words| Received::read(kind, &words, memory))
            .map_err(|error| error.map_message(|it| format!("cannot read `@{name}`: {it}")))
    }

    fn words(&self, memory: Memory) -> Result<Vec<Word>> {
        let (encoding, scalars) = (Encoding::of(memory.0.world().ir()), self.scalars()?);
        if self.size == 0 {
            return Ok(Vec::new());
        }
        let contents = memory.0.read(self.address, self.size)?;
        let bytes = contents.defined(|at| is_padding(&scalars, at, encoding.pointer_size))?;
        Ok(scalars.iter().map(|&(kind, offset)| encoding.get(&bytes, kind, offset)).collect())
    }

    pub(super) fn write(&self, value: &Supplied, memory: Memory) -> Result {
        if self.is_constant {
            return Err(self.is_a_constant());
        }
        memory.0.write(self.address, &value.laid_out(self, memory.0.world().ir(), false)?)
    }

    fn is_a_constant(&self) -> Error {
        Error::new(format!("`@{}` is a constant, and cannot be given another value", self.name))
    }

    fn scalars(&self) -> Result<Vec<(&Kind, u64)>> {
        let has_no_addresses = |kind: &Kind| match kind {
            Kind::Sequence { element, is_vector: true, .. } => {
                matches!(**element, Kind::Int(bits) if bits % 8 != 0)
            }
            _ => false,
        };
        if self.kind.contains(&has_no_addresses) {
            bail!(
                "the lanes in `{}` are not whole bytes\nuse the bytes of `@{}`",
                self.kind,
                self.name
            );
        }
        Ok(self.kind.scalars())
    }
}

impl Supplied {
    pub fn new<D: Data + ?Sized>(name: &str, value: &D) -> Supplied {
        let (bytes, item) = (Lent::new(value.items()).bytes(), Item::of::<D::Item>());
        Supplied { name: bare(name).to_owned(), bytes, item }
    }

    /// The variable that this is for, and its first bytes.
    pub fn resolve(&self, module: Mod) -> Result<(Val, Vec<u8>)> {
        let Some(global) = module.global(&self.name).filter(|it| it.is_global_variable()) else {
            return Err(no_such_variable(module, &self.name));
        };
        let variable = Variable::of(module, global);
        // Passes have put its value in the place of loads.
        if variable.is_constant && !global.is_declaration() {
            return Err(variable.is_a_constant());
        }
        Ok((global, self.laid_out(&variable, module, global.is_declaration())?))
    }

    /// A declaration need not give its whole size, as in `[0 x i32]`, so its value `may_be_longer`.
    fn laid_out(&self, variable: &Variable, module: Mod, may_be_longer: bool) -> Result<Vec<u8>> {
        let Variable { name, kind, size, .. } = variable;
        let wrong_size = || {
            let given = self.bytes.len();
            Error::new(format!(
                "`@{name}` has the type `{kind}` of {size} bytes, but its value has {given}"
            ))
        };
        let is_no_byte = |it: &Kind| !it.is_aggregate() && *it != Kind::Int(8);
        let item = self.item.kind.as_ref().filter(|it| it.contains(&is_no_byte));
        let Some(item) = item.filter(|_| *size > 0 && self.item.size > 0) else {
            // Bytes suit any type, and anything suits a type of no size.
            self.item.check_layout(module)?;
            let given = self.bytes.len() as u64;
            let fits = given == *size || given > *size && may_be_longer;
            return if fits { Ok(self.bytes.clone()) } else { Err(wrong_size()) };
        };
        let (length, stride) = ((self.bytes.len() / self.item.size) as u64, self.item.size as u64);
        let whole =
            Kind::Sequence { element: item.clone().into(), length, stride, is_vector: false };
        let count = kind.scalar_count();
        let wrong_type = || {
            let given = if length == 1 { item } else { &whole };
            Error::new(format!(
                "`@{name}` has the type `{kind}`, but its value has the type `{given}`"
            ))
        };
        if whole.scalar_count() < count || whole.scalar_count() > count && !may_be_longer {
            return Err(wrong_type());
        }
        let (from, to) = (whole.scalars(), variable.scalars()?);
        if !from.iter().zip(&to).all(|(rust, ir)| rust.0.stands_for(ir.0)) {
            return Err(wrong_type());
        }
        let (encoding, mut bytes) = (Encoding::of(module), vec![0; *size as usize]);
        if from.len() > to.len() {
            self.item.check_layout(module)?;
            bytes = self.bytes.clone();
            bytes.resize(bytes.len().max(*size as usize), 0);
        }
        for (&(rust, source), &(ir, target)) in from.iter().zip(&to) {
            encoding.set(&mut bytes, ir, target, Encoding::RUST.get(&self.bytes, rust, source));
        }
        Ok(bytes)
    }
}

pub(crate) fn no_such_variable(module: Mod, name: &str) -> Error {
    let variables = module.globals().into_iter().filter(|it| it.is_global_variable());
    unknown_name(&format!("the module has no variable `@{name}`"), name, variables.map(Val::name))
}

/// Whether no scalar has that byte. Their offsets ascend.
pub(super) fn is_padding(scalars: &[(&Kind, u64)], offset: usize, pointer_size: usize) -> bool {
    let before = &scalars[..scalars.partition_point(|it| it.1 <= offset as u64)];
    before.last().is_none_or(|&(kind, start)| offset >= start as usize + kind.size(pointer_size))
}

/// How scalars are stored.
#[derive(Clone, Copy)]
struct Encoding {
    is_big_endian: bool,
    pointer_size: usize,
}

impl Encoding {
    const RUST: Encoding =
        Encoding { is_big_endian: cfg!(target_endian = "big"), pointer_size: size_of::<usize>() };

    fn of(module: Mod) -> Encoding {
        let pointer_size = module.pointer_width(0).div_ceil(8) as usize;
        Encoding { is_big_endian: module.is_big_endian(), pointer_size }
    }

    fn get(self, bytes: &[u8], kind: &Kind, offset: u64) -> Word {
        let (mut word, size) = ([0; size_of::<Word>()], kind.size(self.pointer_size));
        word[..size].copy_from_slice(&bytes[offset as usize..][..size]);
        if self.is_big_endian {
            word[..size].reverse();
        }
        within_width(kind, Word::from_le_bytes(word))
    }

    fn set(self, bytes: &mut [u8], kind: &Kind, offset: u64, word: Word) {
        let size = kind.size(self.pointer_size);
        let target = &mut bytes[offset as usize..][..size];
        target.copy_from_slice(&within_width(kind, word).to_le_bytes()[..size]);
        if self.is_big_endian {
            target.reverse();
        }
    }
}

fn within_width(kind: &Kind, word: Word) -> Word {
    if let Kind::Int(bits) = kind { word & (Word::MAX >> (Word::BITS - bits)) } else { word }
}
