//! Globals, and the values of constants.

use rustc_hash::FxHashMap;

use super::Machine;
use crate::interpret::{
    Byte, Cause, Constant, FunctionId, Host, Kind, Layout, ObjectKind, Origin, Pointer, Reason,
    Reply, Site, Step, Stop, Symbol, Value, Variable, library,
};

impl Machine {
    /// The global to lower as a root, for `construct`.
    pub const CONSTRUCTORS: &str = "llvm.global_ctors";

    pub(super) const IMAGE_BASE: &str = "__ImageBase";

    /// Runs the module's constructors, in the order of their priorities.
    pub fn construct(&mut self, host: &mut dyn Host) -> Step {
        self.call_listed(host, Machine::CONSTRUCTORS, false)
    }

    /// Runs the functions of `llvm.global_ctors` or `llvm.global_dtors`.
    pub fn call_listed(&mut self, host: &mut dyn Host, list: &str, is_descending: bool) -> Step {
        let program = self.program.clone();
        let list = program
            .variable_named(list)
            .and_then(|index| program.variables[index].initializer.as_ref());
        let Some(Constant::Aggregate(entries)) = list else { return Ok(()) };
        let entry = |entry: &Constant| match entry {
            Constant::Aggregate(fields)
                if let [Constant::Number(priority), Constant::Function(id), ..] = &fields[..] =>
            {
                Some((priority.low(), *id))
            }
            _ => None,
        };
        let mut functions: Vec<_> = entries.iter().filter_map(entry).collect();
        functions.sort_by_key(|&(priority, _)| priority);
        if is_descending {
            functions.reverse();
        }
        for (_, function) in functions {
            if let Reply::Throw(_) = self.call(host, function, &[])? {
                return Err(Stop::new(Reason::Abort)
                    .with_detail("an exception that left a global constructor or destructor"));
            }
        }
        Ok(())
    }

    pub fn function_address(&self, function: FunctionId) -> Pointer {
        self.function_addresses[function]
    }

    pub fn variable_address(&self, variable: usize) -> Pointer {
        self.variable_addresses[variable]
    }

    /// The function that a pointer points to.
    pub fn function_at(&self, pointer: Pointer) -> Option<FunctionId> {
        match self.memory.object_of(pointer).filter(|object| object.base == pointer.address)?.kind {
            ObjectKind::Function(function) => Some(function),
            _ => None,
        }
    }

    /// The function or the variable that a pointer points into.
    pub fn symbol_at(&self, pointer: Pointer) -> Option<&Symbol> {
        match self.memory.object_of(pointer)?.kind {
            ObjectKind::Function(function) => Some(&self.program.functions[function].symbol),
            ObjectKind::Variable(index) | ObjectKind::External(index) => {
                Some(&self.program.variables[index].symbol)
            }
            _ => None,
        }
    }

    pub(super) fn place_globals(&mut self, like: Option<&Machine>) -> Step {
        let program = self.program.clone();
        let mut places = FxHashMap::default();
        if let Some(like) = like.filter(|like| like.program.address_width == program.address_width)
        {
            self.memory.reserve_like(&like.memory);
            for &start in like.function_addresses.iter().chain(&like.variable_addresses) {
                if let (Some(symbol), Some(object)) =
                    (like.symbol_at(start), like.memory.object_of(start))
                {
                    // Unnamed globals are matched in order.
                    places
                        .entry(&*symbol.name)
                        .or_insert_with(Vec::new)
                        .push((object.base, object.size));
                }
            }
            places.values_mut().for_each(|places| places.reverse());
        }
        let mut place = |machine: &mut Machine, kind, symbol: &Symbol, size, alignment| match places
            .get_mut(&*symbol.name)
            .and_then(Vec::pop)
        {
            Some((base, room)) if size <= room && base % alignment == 0 => {
                machine.memory.create(kind, base, size)
            }
            _ => machine.memory.allocate(kind, size, alignment),
        };
        // On Windows the linker puts this symbol below all others, and tables hold distances from it.
        let image_base = program
            .variable_named(Machine::IMAGE_BASE)
            .filter(|&index| program.variables[index].initializer.is_none());
        let mut lowest = None;
        if let Some(index) = image_base {
            lowest = Some(place(
                self,
                ObjectKind::External(index),
                &program.variables[index].symbol,
                1,
                1,
            )?);
        }
        for (id, function) in program.functions.iter().enumerate() {
            // Its blocks have the addresses after its own.
            let has_labels = function.has_addressed_blocks;
            let size = if has_labels { function.blocks.len() as u64 + 1 } else { 1 };
            let alignment = function.symbol.alignment.max(4);
            let start = place(self, ObjectKind::Function(id), &function.symbol, size, alignment)?;
            self.memory.set_opaque(start.provenance);
            self.function_addresses.push(start);
        }
        let size_in_library = |variable: &Variable| {
            library::size_of_global(&program, &variable.symbol.name)
                .filter(|_| variable.initializer.is_none())
        };
        for (index, variable) in program.variables.iter().enumerate() {
            if let Some(start) = lowest.filter(|_| image_base == Some(index)) {
                self.variable_addresses.push(start);
                continue;
            }
            let is_known = variable.initializer.is_some();
            let kind =
                if is_known { ObjectKind::Variable(index) } else { ObjectKind::External(index) };
            let size = variable.ty.stride.max(size_in_library(variable).unwrap_or(0));
            let start = place(self, kind, &variable.symbol, size, variable.symbol.alignment)?;
            self.variable_addresses.push(start);
        }
        for (index, variable) in program.variables.iter().enumerate() {
            let start = self.variable_addresses[index];
            // Padding is zero, as it is in an object file.
            let is_undef = matches!(variable.initializer, Some(Constant::Undef));
            self.memory.clear(start.provenance, if is_undef { Byte::UNDEF } else { Byte::new(0) });
            match &variable.initializer {
                Some(_) if is_undef => {}
                Some(value) if self.initialize(start, value, &variable.ty).is_ok() => {}
                None if size_in_library(variable).is_some() => {
                    library::initialize_global(self, &variable.symbol.name, start)
                }
                _ => self.memory.set_opaque(start.provenance),
            }
            self.memory.set_read_only(start.provenance, variable.is_constant);
        }
        Ok(())
    }

    /// Writes a constant over zeros, part by part, since the whole may be too large for a value.
    fn initialize(&mut self, at: Pointer, constant: &Constant, ty: &Layout) -> Step {
        match constant {
            Constant::Zero => {}
            Constant::Aggregate(parts) if !ty.is_vector() => {
                for (index, part) in parts.iter().enumerate() {
                    let (ty, offset) = ty.part(index);
                    self.initialize(at.plus(offset), part, ty)?;
                }
            }
            Constant::Numbers(numbers) if !ty.is_vector() => {
                let Kind::Array(element, _) = &ty.kind else {
                    unreachable!("numbers are in a list")
                };
                for (index, &number) in
                    numbers.iter().enumerate().filter(|(_, number)| **number != 0)
                {
                    let bytes = self.memory.encode(&Value::int(element.width(), number), element);
                    self.memory.poke(at.plus(index as u64 * element.stride), &bytes);
                }
            }
            Constant::Undef | Constant::Poison => {
                let origin = Origin { site: Site::OUTSIDE, cause: Cause::Constant };
                let is_undef = matches!(constant, Constant::Undef);
                self.memory.limit = self.limits.memory;
                self.memory.fill(
                    at,
                    ty.size,
                    if is_undef { Byte::UNDEF } else { Byte::poison(origin) },
                )?;
            }
            _ => {
                let value = self.constant(constant, ty, Site::OUTSIDE)?;
                self.memory.poke(at, &self.memory.encode(&value, ty));
            }
        }
        Ok(())
    }

    /// `site` is blamed for poison in it.
    pub fn constant(&mut self, constant: &Constant, ty: &Layout, site: Site) -> Step<Value> {
        let origin = Origin { site, cause: Cause::Constant };
        Ok(match constant {
            Constant::Poison => Value::poison(ty, origin),
            Constant::Undef => Value::undef(ty),
            Constant::Zero => Value::zero(ty),
            Constant::Number(int) => Value::filled(ty, &mut |_| int.clone().into()),
            Constant::Numbers(numbers) => {
                let width = ty.part(0).0.width();
                numbers.iter().map(|&number| Value::int(width, number)).collect()
            }
            Constant::Aggregate(parts) => (parts.iter().enumerate())
                .map(|(index, part)| self.constant(part, ty.part(index).0, site))
                .collect::<Step<_>>()?,
            Constant::Function(function) => self.function_addresses[*function].into(),
            Constant::Variable(index) => self.variable_addresses[*index].into(),
            Constant::BlockAddress(function, block) => {
                self.function_addresses[*function].plus(1 + u64::from(*block)).into()
            }
            Constant::Expression(expression) => {
                let operands =
                    expression.operands.iter().map(|(ty, part)| self.constant(part, ty, site));
                let operands = operands.collect::<Step<Vec<_>>>()?;
                let value = self.compute(&expression.operation, expression.flags, ty, &operands)?;
                value.map_scalars(ty, &mut |_, scalar| match scalar {
                    Value::Poison(_) => Step::Ok(Value::Poison(origin)),
                    _ => Ok(scalar.clone()),
                })?
            }
            Constant::Text(_) => Value::zero(ty),
        })
    }
}
