//! Named structs, and fields by their names.

use std::cell::RefCell;

use rustc_hash::FxHashMap;

use super::interpreter::{Interpreter, of_type};
use super::{Expr, Field, List, Text, Type};
use crate::Result;
use crate::emit::Emitter;
use crate::llvm::{Ty, Val};
use crate::world::{Part, unknown_name};

/// LLVM's fields have no names, so the world keeps them for later calls of `ir!`.
#[derive(Default)]
struct FieldNames(RefCell<FxHashMap<Ty, List<Field>>>);

impl Part for FieldNames {}

impl Interpreter<'_> {
    /// A struct that the world has already must agree, and gets the names of its fields.
    pub fn define_struct(&self, name: &str, is_packed: bool, fields: List<Field>) -> Result {
        // From now on text is added to a module, and so can use the struct.
        self.world.ir();
        let types =
            fields.iter().map(|Field(_, ty, _)| self.ty(ty)).collect::<Result<Vec<Ty>>>()?;
        let ty = self.ctx.struct_called(name).unwrap_or_else(|| self.ctx.new_opaque_struct(name));
        if ty.lacks_body() {
            ty.give_fields(&types, is_packed);
        } else if ty.contained_types() != types || ty.lacks_padding() != is_packed {
            bail!("the world has a struct `{name}` already, with other fields: `{ty}`");
        }
        for (number, Field(field, ..)) in self.fields_of(ty).iter().enumerate() {
            if *field != "_"
                && fields[number].0 != *field
                && let Some(other) = fields.iter().position(|it| it.0 == *field)
            {
                bail!(
                    "the world has a struct `{name}` already, in which `{field}` is field {number} and not {other}\n\
                     keep the order of its fields, or give this struct another name"
                );
            }
        }
        self.world.part::<FieldNames>().0.borrow_mut().insert(ty, fields);
        Ok(())
    }

    pub fn named_struct(&self, name: &str) -> Result<Ty> {
        self.ctx.struct_called(name).ok_or_else(|| {
            let mut known = self.world.ir().named_structs();
            known.extend(self.world.part::<FieldNames>().0.borrow().keys());
            let mut names: Vec<String> = known.into_iter().filter_map(Ty::own_name).collect();
            names.sort();
            names.dedup();
            unknown_name(&format!("the world has no struct `%{name}`"), name, names.into_iter())
        })
    }

    fn fields_of(&self, ty: Ty) -> List<Field> {
        self.world.part::<FieldNames>().0.borrow().get(&ty).copied().unwrap_or_default()
    }

    /// The number and the type of a field that is given by its name or number.
    pub fn field(&self, whole: Ty, name: &str) -> Result<(u32, Ty)> {
        if !whole.has_fields() {
            let hint =
                if whole.is_ptr() { "\nsay what it points to: `let p: *%Pair = ..`" } else { "" };
            bail!("`{whole}` is no struct, and has no field `{name}`{hint}");
        }
        let fields = self.fields_of(whole);
        let named = || fields.iter().position(|field| field.0 == name).map(|it| it as u32);
        if let Some(index) = name.parse().ok().or_else(named)
            && let Some(ty) = whole.part_at(&[index])
        {
            return Ok((index, ty));
        }
        let problem = format!("`{whole}` has no field `{name}`");
        if fields.is_empty() {
            bail!(
                "{problem}\nits fields have numbers, from `.0` up, until a `struct` item names them"
            );
        }
        Err(unknown_name(&problem, name, fields.iter().map(|field| field.0.to_owned())))
    }

    /// The struct that the dot reaches in memory of type `ty`, and the type of the pointer that it
    /// follows to get there. The macro follows those that it knows of itself.
    pub fn struct_behind(&self, ty: &Type) -> Result<(Ty, Option<Ty>)> {
        let Type::Field(whole, name) = ty else { return Ok((self.ty(ty)?, None)) };
        let whole = self.struct_behind(whole)?.0;
        let (index, ty) = self.field(whole, name)?;
        Ok(match self.fields_of(whole).get(index as usize) {
            Some(Field(_, _, Some(pointee))) => (self.ty(&Type::Named(pointee))?, Some(ty)),
            _ => (ty, None),
        })
    }

    /// A constant with those fields that are constants, and an `insertvalue` for each other.
    pub fn record(&mut self, e: &mut Emitter, ty: Ty, fields: List<(Text, Expr)>) -> Result<Val> {
        let (mut constants, mut computed) = (self.blank_fields(ty, fields)?, Vec::new());
        for (name, expr) in fields {
            let (index, wanted) = self.field(ty, name)?;
            match self.operand_of(e, expr, wanted)? {
                value if value.is_constant() => constants[index as usize] = value,
                value => computed.push((index, value)),
            }
        }
        let insert = |whole: Val, (index, value)| *e.push(whole.new_insert_value(value, &[index]));
        Ok(computed.into_iter().fold(ty.const_struct(&constants), insert))
    }

    pub fn const_record(&self, ty: Ty, fields: &[(Text, Expr)]) -> Result<Val> {
        let mut constants = self.blank_fields(ty, fields)?;
        for (name, expr) in fields {
            let (index, wanted) = self.field(ty, name)?;
            constants[index as usize] = of_type(self.true_constant(expr, Some(wanted))?, wanted)?;
        }
        Ok(ty.const_struct(&constants))
    }

    /// `poison` for each field, all of which must be given, except for padding.
    fn blank_fields(&self, ty: Ty, given: &[(Text, Expr)]) -> Result<Vec<Val>> {
        let (types, fields) = (ty.contained_types(), self.fields_of(ty));
        if fields.len() != types.len() {
            bail!("the fields of `{ty}` have no names, until a `struct` item gives them some");
        }
        match fields.iter().find(|field| field.0 != "_" && given.iter().all(|it| it.0 != field.0)) {
            Some(Field(name, ..)) => bail!("this value lacks the field `{name}` of `{ty}`"),
            None => Ok(types.into_iter().map(Ty::poison).collect()),
        }
    }
}
