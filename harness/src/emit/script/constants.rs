//! Types, and the expressions that need no instruction.

use super::interpreter::{Interpreter, of_type};
use super::splice::Spliced;
use super::{Count, Expr, Type};
use crate::Result;
use crate::emit::exception::external_constant;
use crate::llvm::{Ty, TypeKind, Val};
use crate::world::{label, unknown_name};

const MOST_LANES: u64 = 1 << 16;

impl Interpreter<'_> {
    /// The type of a value.
    pub fn ty(&self, ty: &Type) -> Result<Ty> {
        Ok(match ty {
            Type::Int(bits) => self.ctx.int_type(*bits),
            Type::Float(bits) => self.float_type(*bits),
            Type::Ptr(space) => self.ctx.ptr_type(*space),
            Type::Array(length, element) => self.ty(element)?.array_of(self.count(length)?),
            Type::Vector(lanes, lane) => lane_type(self.ty(lane)?)?.vector_of(self.lanes(lanes)?),
            Type::Scalable(lanes, lane) => {
                lane_type(self.ty(lane)?)?.scalable_vector_of(self.lanes(lanes)?)
            }
            Type::Struct(fields) => {
                let fields = fields.iter().map(|field| self.ty(field));
                self.ctx.struct_type(&fields.collect::<Result<Vec<Ty>>>()?)
            }
            Type::Named(name) => sized(self.named_struct(name)?)?,
            Type::Field(whole, name) => self.field(self.struct_behind(whole)?.0, name)?.1,
            Type::Element(array) => match self.ty(array)? {
                array if matches!(array.kind(), TypeKind::LLVMArrayTypeKind) => {
                    array.contained_types()[0]
                }
                other => bail!(
                    "expected an array, and not `{other}`\nto index a pointer, name it first: `let p: *f64 = ..`"
                ),
            },
            Type::Spliced(index) => sized(self.spliced_types[*index])?,
            Type::Of(index) => sized(self.number(self.spliced_values[*index], None)?.ty())?,
            Type::Void | Type::Open => unreachable!("the macro allows these in few places"),
        })
    }

    pub fn result_type(&self, ty: &Type) -> Result<Ty> {
        match ty {
            Type::Void => Ok(self.ctx.void_type()),
            Type::Spliced(index) if self.spliced_types[*index].is_void() => {
                Ok(self.ctx.void_type())
            }
            _ => self.ty(ty),
        }
    }

    /// The type that the macro inferred, or else the one that the context asks for.
    pub fn type_or(&self, ty: &Type, hint: Option<Ty>) -> Result<Option<Ty>> {
        if let Type::Open = ty { Ok(hint) } else { self.result_type(ty).map(Some) }
    }

    fn float_type(&self, bits: u32) -> Ty {
        match bits {
            16 => self.ctx.f16_type(),
            32 => self.ctx.f32_type(),
            64 => self.ctx.f64_type(),
            _ => self.ctx.f128_type(),
        }
    }

    fn count(&self, count: &Count) -> Result<u64> {
        match *count {
            Count::Known(count) => Ok(count),
            Count::Spliced(index) => match self.spliced_values[index] {
                Spliced::Int(count, _) if u64::try_from(count).is_ok() => Ok(count as u64),
                _ => bail!(
                    "the length of an array or vector must be a Rust integer, and not negative"
                ),
            },
        }
    }

    fn lanes(&self, count: &Count) -> Result<u32> {
        match self.count(count)? {
            lanes @ 1..=MOST_LANES => Ok(lanes as u32),
            lanes => bail!("a vector has 1 to {MOST_LANES} lanes, and not {lanes}"),
        }
    }

    pub fn constant(&self, expr: &Expr, hint: Option<Ty>) -> Result<Val> {
        let needed = |ty: &Type, constant: &str| match self.type_or(ty, hint)? {
            Some(ty) if ty.has_size() => Ok(ty),
            _ => bail!(
                "nothing gives `{constant}` a type\nname it first: `let x: i32 = {constant};`"
            ),
        };
        match expr {
            Expr::Int(number, ty) => {
                self.number(Spliced::Int(*number, 32), self.type_or(ty, hint)?)
            }
            Expr::Float(number, ty) => {
                self.number(Spliced::Float(*number, 64), self.type_or(ty, hint)?)
            }
            Expr::Spliced(index, ty) => {
                self.number(self.spliced_values[*index], self.type_or(ty, hint)?)
            }
            Expr::Null(ty) => match self.type_or(ty, hint)?.unwrap_or(self.ctx.ptr_type(0)) {
                ty if ty.lane_type().is_ptr() => Ok(ty.zero()),
                ty => bail!("expected `{ty}`, but `null` is a pointer"),
            },
            Expr::Zero(ty) => needed(ty, "zeroinitializer").map(Ty::zero),
            Expr::Poison(ty) => needed(ty, "poison").map(Ty::poison),
            Expr::Undef(ty) => needed(ty, "undef").map(Ty::undef),
            Expr::Local(slot) => Ok(self.named(*slot)),
            Expr::Global(name) => self.global(name),
            Expr::Bytes(bytes) => {
                let byte = self.ctx.int_type(8);
                let bytes: Vec<Val> =
                    bytes.iter().map(|it| byte.const_integer((*it).into())).collect();
                Ok(byte.const_array(&bytes))
            }
            Expr::Array(elements) => {
                let elements = self.alike(elements, hint.and_then(|array| array.part_at(&[0])))?;
                Ok(elements[0].ty().const_array(&elements))
            }
            Expr::Vector(lanes) => {
                let lanes = self.alike(lanes, hint.map(Ty::lane_type))?;
                lane_type(lanes[0].ty()).map(|_| Val::const_vector(&lanes))
            }
            Expr::Struct(fields) => self.const_struct(fields, hint),
            Expr::Record(ty, fields) => self.const_record(self.ty(ty)?, fields),
            Expr::Typed(..) | Expr::Computed(..) | Expr::Op(..) => {
                unreachable!("the macro has seen that it is a constant")
            }
        }
    }

    /// A constant that must turn out to be one: a name or a value from Rust may be anything.
    pub fn true_constant(&self, expr: &Expr, hint: Option<Ty>) -> Result<Val> {
        match self.constant(expr, hint)? {
            value if value.is_constant() && value.ty().has_size() => Ok(value),
            value => bail!("expected a constant, but {} is none", label(value)),
        }
    }

    fn number(&self, number: Spliced, ty: Option<Ty>) -> Result<Val> {
        match number {
            Spliced::Value(value) => Ok(value),
            Spliced::Int(number, bits) => {
                let ty = ty.unwrap_or_else(|| self.ctx.int_type(bits));
                match ty.lane_type() {
                    lane if lane.is_int() && lane.holds(number) => Ok(ty.const_integer(number)),
                    lane if lane.is_int() => bail!("{number} is out of range for `{lane}`"),
                    lane if lane.is_float() => Ok(ty.const_float(number as f64)),
                    _ => bail!("expected `{ty}`, but {number} is an integer"),
                }
            }
            Spliced::Float(number, bits) => match ty.unwrap_or_else(|| self.float_type(bits)) {
                ty if ty.lane_type().is_float() => Ok(ty.const_float(number)),
                ty => bail!("expected `{ty}`, but {number:?} is a float"),
            },
        }
    }

    /// One or more constants of one type.
    fn alike(&self, parts: &[Expr], hint: Option<Ty>) -> Result<Vec<Val>> {
        let decisive = parts.iter().find(|part| !self.takes_any_type(part)).unwrap_or(&parts[0]);
        let ty = self.true_constant(decisive, hint)?.ty();
        parts.iter().map(|part| of_type(self.true_constant(part, Some(ty))?, ty)).collect()
    }

    fn const_struct(&self, fields: &[Expr], hint: Option<Ty>) -> Result<Val> {
        let hint = hint.filter(|ty| ty.has_fields());
        let wanted = |index: usize| hint?.part_at(&[index as u32]);
        let fields =
            fields.iter().enumerate().map(|(index, it)| self.true_constant(it, wanted(index)));
        let fields = fields.collect::<Result<Vec<Val>>>()?;
        let types: Vec<Ty> = fields.iter().map(|field| field.ty()).collect();
        // The context may ask for a struct that has a name or is packed.
        let agrees = (0..=types.len()).all(|index| wanted(index) == types.get(index).copied());
        let ty = hint.filter(|_| agrees).unwrap_or_else(|| self.ctx.struct_type(&types));
        Ok(ty.const_struct(&fields))
    }

    pub fn global(&self, name: &str) -> Result<Val> {
        let module = self.world.ir();
        match module.global(name) {
            Some(global) => Ok(global),
            None if name.starts_with("_ZTI") => Ok(external_constant(module, name)),
            None => {
                let names = module.globals().into_iter().map(Val::name);
                Err(unknown_name(&format!("the module has no `@{name}`"), name, names))
            }
        }
    }
}

fn sized(ty: Ty) -> Result<Ty> {
    if ty.has_size() { Ok(ty) } else { bail!("no value can have the type `{ty}`") }
}

fn lane_type(ty: Ty) -> Result<Ty> {
    if ty.is_int() || ty.is_float() || ty.is_ptr() {
        return Ok(ty);
    }
    bail!("a vector holds integers, floats or pointers, and not `{ty}`")
}
