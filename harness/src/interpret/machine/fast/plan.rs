//! Picks the short cut for each instruction, when a function is first called.

use std::rc::Rc;

use super::scalar;
use super::shortcut::{Index, Jump, Landing, Pair, Place, Prepared, Shortcut, Table};
use crate::interpret::machine::frame::{BOXED_CONSTANT, Word};
use crate::interpret::{
    Atomicity, Body, CallSite, Cast, Flags, Format, Function, FunctionId, GepStep, Instruction,
    IntOp, Kind, Layout, Machine, Operation, Personality, Slot, Step,
};

impl Machine {
    pub(in crate::interpret::machine) fn prepare(
        &mut self,
        id: FunctionId,
        function: &Function,
    ) -> Step<Prepared> {
        let mut constants = Vec::with_capacity(function.constants.len());
        for (constant, slot) in function.constants.iter().zip(function.first_constant()..) {
            let value =
                self.constant(constant, &function.types[slot], function.site(slot as Slot))?;
            constants.push(Word::of(&value).unwrap_or_else(|| {
                self.boxed_constants.push(value);
                Word { bits: self.boxed_constants.len() as u64 - 1, tag: BOXED_CONSTANT }
            }));
        }
        let is_traced = self.observing.traced.contains(&id);
        let planner = Planner { machine: self, function, constants: &constants };
        let shortcuts =
            function.instructions.iter().zip(&function.types).map(|(instruction, ty)| {
                if is_traced { None } else { planner.shortcut(instruction, ty) }
                    .unwrap_or(Shortcut::None)
            });
        let landings =
            function.instructions.iter().map(|call| planner.landing(call).filter(|_| !is_traced));
        Ok(Prepared {
            shortcuts: shortcuts.collect(),
            landings: landings.collect(),
            constants: constants.into(),
            is_traced,
        })
    }
}

struct Planner<'a> {
    machine: &'a Machine,
    function: &'a Function,
    constants: &'a [Word],
}

#[inline(always)]
pub fn fits_exactly(site: &CallSite, callee: &Function) -> bool {
    Rc::ptr_eq(&site.signature, &callee.signature)
        && site.convention == callee.convention
        && !callee.signature.is_variadic
}

/// The width of a type whose well-defined values fit a register.
fn word_width(ty: &Layout) -> Option<u8> {
    (ty.part_count().is_none() && (1..=64).contains(&ty.width())).then(|| ty.width() as u8)
}

impl Planner<'_> {
    fn shortcut(&self, instruction: &Instruction, ty: &Layout) -> Option<Shortcut> {
        let Instruction { operation, flags, operands, edges, metadata } = instruction;
        let pair = |ty: &Layout| {
            Some(Pair {
                a: operands[0],
                b: operands[operands.len() - 1],
                unused: 64 - word_width(ty)?,
                nsw: flags.has(Flags::NSW),
                nuw: flags.has(Flags::NUW),
                strict: flags.has(Flags::EXACT | Flags::DISJOINT | Flags::SAMESIGN),
            })
        };
        let uses_funclets = self.function.personality == Personality::MsvcCxx;
        let is_checked = metadata.as_ref().is_some_and(|set| set.constrains_value);
        if flags.has(Flags::FAST_MATH | Flags::MUSTTAIL)
            || is_checked && !matches!(operation, Operation::Load(_))
            || metadata.as_ref().is_some_and(|set| set.invariant)
        {
            return None;
        }
        Some(match operation {
            Operation::Int(operation) => {
                let make = match operation {
                    IntOp::Add => Shortcut::Add,
                    IntOp::Sub => Shortcut::Sub,
                    IntOp::Mul => Shortcut::Mul,
                    IntOp::Shl => Shortcut::Shl,
                    IntOp::LShr => Shortcut::LShr,
                    IntOp::AShr => Shortcut::AShr,
                    IntOp::And => Shortcut::And,
                    IntOp::Or => Shortcut::Or,
                    IntOp::Xor => Shortcut::Xor,
                    division => return Some(Shortcut::Divide(pair(ty)?, *division)),
                };
                make(pair(ty)?)
            }
            Operation::ICmp(predicate, of) => Shortcut::Compare(pair(of)?, *predicate),
            Operation::Float(operation) => match self.is_double(ty)? {
                true => Shortcut::Double(*operation, operands[0], operands[1]),
                false => Shortcut::Single(*operation, operands[0], operands[1]),
            },
            Operation::FCmp(outcomes, of) => Shortcut::CompareFloats(
                *outcomes as u8,
                self.is_double(of)?,
                operands[0],
                operands[1],
            ),
            Operation::Cast(cast, from) => {
                let (old, new) = (word_width(from)?, word_width(ty)?);
                match cast {
                    Cast::Trunc => Shortcut::Truncate(pair(ty)?, 64 - old),
                    Cast::Extend { is_signed: true } => Shortcut::SignExtend(pair(ty)?, 64 - old),
                    Cast::Extend { .. } if flags.has(Flags::NNEG) => {
                        Shortcut::NonNegative(pair(from)?)
                    }
                    Cast::Extend { .. } | Cast::Bits => Shortcut::Copy(operands[0]),
                    Cast::FloatToFloat | Cast::FloatToInt { .. } | Cast::IntToFloat { .. } => {
                        let is_native =
                            |ty: &Layout| ty.format().is_none() || self.is_double(ty).is_some();
                        (is_native(from) && is_native(ty)).then_some(())?;
                        Shortcut::Convert(*cast, operands[0], old, new)
                    }
                    _ => return None,
                }
            }
            Operation::Freeze => Shortcut::Copy(operands[0]),
            Operation::Select => Shortcut::Select(operands[0], operands[1], operands[2]),
            Operation::Gep(steps) => self.address(instruction, steps, ty)?,
            Operation::Load(how) if is_checked => {
                Shortcut::CheckedLoad(self.place(operands[0], ty, *flags, how)?)
            }
            Operation::Load(how) => Shortcut::Load(self.place(operands[0], ty, *flags, how)?),
            Operation::Store(how) => {
                let ty = &self.function.types[operands[0] as usize];
                Shortcut::Store(self.place(operands[1], ty, *flags, how)?, operands[0])
            }
            Operation::Alloca { size, alignment, starts_dead } => Shortcut::Alloca {
                size: size.checked_mul(self.constant(operands[0])?)?.try_into().ok()?,
                alignment: (*alignment).try_into().ok()?,
                starts_dead: *starts_dead,
            },
            Operation::Branch if edges.len() == 1 => {
                Shortcut::Jump(Box::new(self.jump(instruction, 0)?))
            }
            Operation::Branch => Shortcut::Branch(
                operands[0],
                Box::new([self.jump(instruction, 1)?, self.jump(instruction, 0)?]),
            ),
            Operation::Switch(cases) => {
                word_width(&self.function.types[operands[0] as usize])?;
                let mut cases: Box<[_]> = cases.iter().map(|case| case.low()).zip(1..).collect();
                cases.sort_unstable();
                let jumps = (0..edges.len()).map(|edge| self.jump(instruction, edge));
                Shortcut::Switch(
                    operands[0],
                    Box::new(Table { cases, jumps: jumps.collect::<Option<_>>()? }),
                )
            }
            Operation::Call(site) => {
                let Some(id) = site.callee else {
                    let slot = operands[operands.len() - 1];
                    return (!uses_funclets && self.function.constant(slot).is_none())
                        .then_some(Shortcut::IndirectCall(slot));
                };
                let callee = &self.machine.program.functions[id];
                let pointer = || operands[site.attributes.parameters.len() - 1];
                match &callee.body {
                    Body::Intrinsic(name, _) if edges.is_empty() => match &**name {
                        "llvm.lifetime.start" => Shortcut::Lifetime(pointer(), true),
                        "llvm.lifetime.end" => Shortcut::Lifetime(pointer(), false),
                        "llvm.experimental.noalias.scope.decl" => Shortcut::Skip,
                        _ if name.starts_with("llvm.dbg.") => Shortcut::Skip,
                        _ => self.intrinsic(name, site, operands)?,
                    },
                    Body::Defined if !uses_funclets && fits_exactly(site, callee) => {
                        let mut sets =
                            site.attributes.parameters.iter().chain(&callee.attributes.parameters);
                        Shortcut::Call(id, sets.any(|set| set.constrains_value))
                    }
                    _ => return None,
                }
            }
            Operation::Return => {
                let attributes = &self.function.attributes;
                let is_plain = !uses_funclets
                    && !attributes.function.noreturn
                    && !attributes.parameters.iter().any(|set| set.returned);
                is_plain.then(|| {
                    Shortcut::Return(operands.first().copied(), attributes.result.constrains_value)
                })?
            }
            _ => return None,
        })
    }

    fn landing(&self, call: &Instruction) -> Option<Landing> {
        let Operation::Call(site) = &call.operation else { return None };
        let result = &site.attributes.result;
        // A pointer into the callee's frame is dereferenceable only until that is gone.
        let is_plain = call.metadata.as_ref().is_none_or(|set| !set.constrains_value)
            && !call.flags.has(Flags::FAST_MATH)
            && !site.attributes.function.noreturn
            && result.dereferenceable.max(result.dereferenceable_or_null) == 0;
        let jump = match call.edges.first() {
            Some(edge) if edge.moves.is_empty() => Some(Box::new(self.jump(call, 0)?)),
            Some(_) => return None,
            None => None,
        };
        is_plain.then_some(Landing { is_checked: result.constrains_value, jump })
    }

    fn intrinsic(&self, name: &str, site: &CallSite, operands: &[Slot]) -> Option<Shortcut> {
        let (apply, ty) = (scalar::intrinsic(name)?, &site.signature.parameters[0]);
        let callee = &self.machine.program.functions[site.callee?].attributes;
        let mut sets =
            site.attributes.parameters.iter().chain(&callee.parameters).chain([&callee.result]);
        let is_plain = site.bundles.is_empty()
            && !site.attributes.function.noreturn
            && !sets.any(|set| set.constrains_value);
        (is_plain && (ty.format().is_none() || self.is_double(ty).is_some())).then_some(())?;
        let slots = [0, 1, 2].map(|index| operands[index.min(site.signature.parameters.len() - 1)]);
        Some(Shortcut::Intrinsic {
            apply,
            slots,
            width: word_width(ty)?,
            is_choice: name == "llvm.fmuladd",
        })
    }

    /// `None` unless the processor's own arithmetic is right for the type.
    fn is_double(&self, ty: &Layout) -> Option<bool> {
        match ty.kind {
            _ if self.function.attributes.function.flushes_subnormals => None,
            Kind::Float(format @ (Format::Single | Format::Double)) => {
                Some(format == Format::Double)
            }
            _ => None,
        }
    }

    fn constant(&self, slot: Slot) -> Option<u64> {
        let word =
            self.constants.get((slot as usize).checked_sub(self.function.first_constant())?)?;
        (word.tag == 0).then_some(word.bits)
    }

    fn place(&self, pointer: Slot, ty: &Layout, flags: Flags, how: &Atomicity) -> Option<Place> {
        let size = word_width(ty).filter(|width| matches!(width, 8 | 16 | 32 | 64))? / 8;
        let is_ordered = flags.has(Flags::VOLATILE) || how.ordering != 0;
        if self.machine.program.is_big_endian
            || is_ordered && self.machine.observing.ordered_accesses
        {
            return None;
        }
        let misalignment = (how.alignment.max(size.into()) - 1).try_into().ok()?;
        Some(Place { pointer, size, misalignment, is_pointer: ty.is_pointer() })
    }

    /// Offsets are kept small, so that nothing wraps while the address stays in its object.
    fn address(
        &self,
        instruction: &Instruction,
        steps: &[GepStep],
        ty: &Layout,
    ) -> Option<Shortcut> {
        let Kind::Pointer { index_width: 64, .. } = ty.kind else { return None };
        let small = |number: u64| u32::try_from(number).ok().filter(|&number| number < 1 << 30);
        let (mut offset, mut indices) = (0, Vec::new());
        for (step, &slot) in steps.iter().zip(&instruction.operands[1..]) {
            let unused = 64 - word_width(&self.function.types[slot as usize])?;
            let constant = self.constant(slot).filter(|bits| (bits << unused) as i64 >= 0);
            match (*step, constant) {
                (GepStep::Field(field), _) => offset = small(field.checked_add(offset.into())?)?,
                (GepStep::Element(stride), Some(index)) => {
                    offset = small(stride.checked_mul(index)?.checked_add(offset.into())?)?;
                }
                (GepStep::Element(stride), None) => {
                    let before = std::mem::take(&mut offset);
                    indices.push(Index { before, slot, unused, stride: small(stride)? });
                }
            }
        }
        let (base, flags) = (instruction.operands[0], instruction.flags);
        Some(Shortcut::Address { base, offset, indices: indices.into(), flags })
    }

    fn jump(&self, instruction: &Instruction, edge: usize) -> Option<Jump> {
        let edge = &instruction.edges[edge];
        let block = &self.function.blocks[edge.block as usize];
        let phis = &self.function.instructions[block.start as usize..block.after_phis as usize];
        if phis.len() != edge.moves.len() || phis.iter().any(|phi| phi.flags != Flags::NONE) {
            return None;
        }
        Some(Jump {
            target: block.after_phis,
            steps: block.end - block.start,
            block: self.function.first_block + edge.block as usize,
            needs_buffer: edge.moves.iter().any(|&(phi, from)| (block.start..phi).contains(&from)),
            moves: edge.moves.clone(),
        })
    }
}
