//! The operations that touch no memory and no control flow.

mod address;
mod cast;
mod float;
mod integer;

use super::{
    Cause, ChoiceKind, Domain, Flags, Int, Layout, Machine, Operation, Origin, Step, Value,
};

impl Machine {
    pub fn compute(
        &mut self,
        operation: &Operation,
        flags: Flags,
        ty: &Layout,
        operands: &[Value],
    ) -> Step<Value> {
        let lane = ty.lane();
        match operation {
            Operation::Int(operation) => self.lanewise(ty, operands, &mut |machine, values| {
                machine.int_operation(*operation, flags, &values[0], &values[1])
            }),
            Operation::ICmp(predicate, of) => {
                self.lanewise(ty, operands, &mut |machine, values| {
                    Ok(machine.compare_ints(*predicate, flags, of.lane(), &values[0], &values[1]))
                })
            }
            Operation::Float(operation) => {
                self.map_floats(ty, lane, flags, operands, &mut |machine, floats| {
                    let result = floats[0].apply(*operation, floats[1]);
                    Ok(machine.rounded(flags, result, floats))
                })
            }
            Operation::FNeg => {
                self.map_floats(ty, lane, flags, operands, &mut |machine, floats| {
                    Ok(machine.flagged(flags, floats[0].negated()))
                })
            }
            Operation::FCmp(outcomes, of) => {
                self.compare_floats(*outcomes, flags, ty, of, operands)
            }
            Operation::Cast(cast, from) => self.cast(*cast, flags, from, ty, &operands[0]),
            Operation::Gep(steps) => self.lanewise(ty, operands, &mut |machine, values| {
                Ok(machine.element_address(steps, flags, lane, values))
            }),
            Operation::Select => {
                let chosen = match &operands[0] {
                    Value::List(_) => self.lanewise(ty, operands, &mut |machine, values| {
                        Ok(machine.select(lane, values))
                    })?,
                    _ => self.select(ty, operands),
                };
                self.with_fast_math(flags, ty, chosen)
            }
            Operation::Freeze => operands[0].map_scalars(ty, &mut |ty, it| Ok(self.freeze(ty, it))),
            Operation::ExtractElement => Ok(match self.lane_index(&operands[0], &operands[1]) {
                Ok(index) => operands[0].lane(index).clone(),
                Err(origin) => Value::Poison(origin),
            }),
            Operation::InsertElement => Ok(match self.lane_index(&operands[0], &operands[2]) {
                Ok(index) => replaced(&operands[0], &[index as u32], &operands[1]),
                Err(origin) => Value::poison(ty, origin),
            }),
            Operation::Shuffle(mask) => {
                let (first, second) = (operands[0].parts(), operands[1].parts());
                let lane_at = |index: &Option<u32>| match index.map(|index| index as usize) {
                    Some(index) if index < first.len() => first[index].clone(),
                    Some(index) => second[index - first.len()].clone(),
                    None => self.poison(Cause::NoSuchLane),
                };
                Ok(mask.iter().map(lane_at).collect())
            }
            Operation::ExtractValue(path) => {
                Ok(path.iter().fold(&operands[0], |whole, &at| &whole.parts()[at as usize]).clone())
            }
            Operation::InsertValue(path) => Ok(replaced(&operands[0], path, &operands[1])),
            _ => unreachable!("{operation:?} is not pure"),
        }
    }

    /// Applies a function of scalars to each lane, if `ty` is a vector. A scalar is in every lane.
    pub fn lanewise(
        &mut self,
        ty: &Layout,
        operands: &[Value],
        apply: &mut dyn FnMut(&mut Machine, &[Value]) -> Step<Value>,
    ) -> Step<Value> {
        let Some(count) = ty.part_count().filter(|_| ty.is_vector()) else {
            return apply(self, operands);
        };
        let (mut results, mut lanes) = (Vec::with_capacity(count), Vec::new());
        for index in 0..count {
            lanes.clear();
            lanes.extend(operands.iter().map(|operand| operand.lane(index).clone()));
            results.push(apply(self, &lanes)?);
        }
        Ok(Value::List(results.into()))
    }

    /// [`lanewise`](Machine::lanewise) for integers: poison spreads, and `undef` is chosen.
    pub fn map_ints(
        &mut self,
        ty: &Layout,
        operands: &[Value],
        apply: &mut dyn FnMut(&mut Machine, &[Int]) -> Step<Value>,
    ) -> Step<Value> {
        self.lanewise(ty, operands, &mut |machine, values| {
            if let Some(poison) = first_poison(values) {
                return Ok(poison);
            }
            let ints: Vec<Int> =
                values.iter().filter_map(|value| machine.pick(value).ok()).collect();
            apply(machine, &ints)
        })
    }

    /// The bits of a scalar for one use: with its `undef` bits chosen, unless it is poison.
    pub fn pick(&mut self, value: &Value) -> Result<Int, Origin> {
        match value {
            Value::Int(int) => Ok(int.clone()),
            Value::Poison(origin) => Err(*origin),
            Value::Undef(undef) => Ok(self
                .choose(ChoiceKind::Undef, Domain::Bits(undef.free.clone()))
                .or(&undef.known)),
            Value::Pointer(pointer) => Ok(Int::new(64, self.address_of(*pointer).into())),
            Value::Void | Value::List(_) => unreachable!("{value:?} is no scalar"),
        }
    }

    /// Poison that the current instruction makes.
    pub fn poison(&self, cause: Cause) -> Value {
        Value::Poison(Origin { site: self.site(), cause })
    }

    pub fn freeze(&mut self, ty: &Layout, scalar: &Value) -> Value {
        let (known, free) = match scalar {
            Value::Poison(_) => (Int::zero(ty.width()), Int::ones(ty.width())),
            Value::Undef(undef) => (undef.known.clone(), undef.free.clone()),
            _ => return scalar.clone(),
        };
        if self.choices.is_widening {
            return Value::partly_undef(known, free);
        }
        Value::from_bits(ty, self.choose(ChoiceKind::Freeze, Domain::Bits(free)).or(&known))
    }

    fn select(&mut self, ty: &Layout, operands: &[Value]) -> Value {
        match self.pick(&operands[0]) {
            Ok(condition) => operands[if condition.is_zero() { 2 } else { 1 }].clone(),
            Err(origin) => Value::poison(ty, origin),
        }
    }

    fn lane_index(&mut self, vector: &Value, index: &Value) -> Result<usize, Origin> {
        let lanes = vector.parts().len() as u64;
        let largest = index.known_and_free().map(|(known, free)| known.or(&free).saturated());
        if largest.is_some_and(|largest| largest >= lanes) {
            return Err(Origin { site: self.site(), cause: Cause::NoSuchLane });
        }
        Ok(self.pick(index)?.low() as usize)
    }
}

fn first_poison(scalars: &[Value]) -> Option<Value> {
    scalars.iter().find(|scalar| matches!(scalar, Value::Poison(_))).cloned()
}

fn replaced(whole: &Value, path: &[u32], part: &Value) -> Value {
    let Some((&index, rest)) = path.split_first() else { return part.clone() };
    let mut parts = whole.parts().to_vec();
    parts[index as usize] = replaced(&parts[index as usize], rest, part);
    Value::List(parts.into())
}
