use super::{Lowering, Unmodelled};
use crate::interpret::{
    Atomicity, Bundle, CallSite, Cast, FloatOp, GepStep, IntOp, Kind, Operation, Predicate, Slot,
};
use crate::llvm::read::ConstantKind;
use crate::llvm::{Inst, Val};

impl Lowering {
    pub(super) fn operation(
        &mut self,
        inst: Inst,
        operands: &[Val],
        slots: &[Slot],
    ) -> Result<Operation, Unmodelled> {
        let name = inst.operator_name();
        let atomicity =
            || Atomicity { alignment: inst.access_alignment(), ordering: inst.ordering_number() };
        let immediates = || (0..inst.immediate_count()).map(|index| inst.immediate(index));
        let path = || immediates().map(|index| index as u32).collect();
        Ok(match name.as_str() {
            "load" => Operation::Load(atomicity()),
            "store" => Operation::Store(atomicity()),
            "br" => Operation::Branch,
            "call" | "invoke" | "callbr" => Operation::Call(Box::new(self.call_site(inst, slots))),
            "ret" => Operation::Return,
            "alloca" => Operation::Alloca {
                size: self.ty(inst.operator_type()).stride,
                alignment: inst.access_alignment(),
                starts_dead: inst.users().any(starts_lifetime),
            },
            "switch" => {
                let cases =
                    (1..inst.successor_count()).map(|case| self.number(inst.case_leading_to(case)));
                Operation::Switch(cases.collect())
            }
            "shufflevector" => {
                // The mask of a scalable vector has one value in all lanes.
                let lanes = self.ty(inst.ty()).part_count().unwrap_or_default();
                let mask = immediates().map(|lane| u32::try_from(lane).ok());
                Operation::Shuffle(mask.cycle().take(lanes).collect())
            }
            "extractvalue" => Operation::ExtractValue(path()),
            "insertvalue" => Operation::InsertValue(path()),
            "atomicrmw" => Operation::Update(atomicity(), inst.update_name().into()),
            "cmpxchg" => Operation::CompareExchange(atomicity()),
            "fence" => {
                Operation::Fence(Atomicity { alignment: 1, ordering: inst.ordering_number() })
            }
            "va_arg" => Operation::VaArg,
            "indirectbr" => Operation::IndirectBranch,
            "unreachable" => Operation::Unreachable,
            "landingpad" => Operation::LandingPad { is_cleanup: inst.is_cleanup_pad() },
            "resume" => Operation::Resume,
            "catchswitch" => Operation::CatchSwitch,
            "catchpad" => Operation::CatchPad,
            "cleanuppad" => Operation::CleanupPad,
            "catchret" => Operation::CatchReturn,
            "cleanupret" => Operation::CleanupReturn,
            _ => self.pure_operation(*inst, &name, operands)?,
        })
    }

    /// Those that a constant expression may have too.
    pub(super) fn pure_operation(
        &mut self,
        operator: Val,
        name: &str,
        operands: &[Val],
    ) -> Result<Operation, Unmodelled> {
        let first = self.ty(operands[0].ty());
        Ok(match name {
            "getelementptr" => Operation::Gep(self.gep_steps(operator, &operands[1..])?),
            "icmp" => Operation::ICmp(predicate(operator.predicate_number()), first),
            "fcmp" => Operation::FCmp(operator.predicate_number(), first),
            "select" => Operation::Select,
            "freeze" => Operation::Freeze,
            "fneg" => Operation::FNeg,
            "extractelement" => Operation::ExtractElement,
            "insertelement" => Operation::InsertElement,
            // As a constant expression, it is how LLVM writes a scalable splat.
            "shufflevector" if operator.ty().is_scalable() => {
                let lanes = self.ty(operator.ty()).part_count().unwrap_or_default();
                Operation::Shuffle(vec![Some(0); lanes].into())
            }
            _ => (IntOp::named(name).map(Operation::Int))
                .or_else(|| FloatOp::named(name).map(Operation::Float))
                .or_else(|| Some(Operation::Cast(Cast::named(name)?, first)))
                .ok_or_else(|| format!("the opcode `{name}`"))?,
        })
    }

    fn gep_steps(&mut self, gep: Val, indices: &[Val]) -> Result<Box<[GepStep]>, Unmodelled> {
        let mut ty = self.ty(gep.operator_type());
        let mut steps = Vec::with_capacity(indices.len());
        for &index in indices {
            if steps.is_empty() {
                steps.push(GepStep::Element(ty.stride));
                continue;
            }
            let (part, step) = match &ty.kind {
                Kind::Struct(fields) => {
                    let (field, offset) = &fields[match index.constant_kind() {
                        ConstantKind::Number => index.number_word(0) as usize,
                        ConstantKind::Numbers => index.element_word(0) as usize,
                        ConstantKind::Zero => 0,
                        _ => return Err("a field number that is an expression".to_owned()),
                    }];
                    (field, GepStep::Field(*offset))
                }
                Kind::Array(element, _) => (element, GepStep::Element(element.stride)),
                Kind::Vector(lane, _) => (lane, GepStep::Element(lane.size)),
                _ => return Err(format!("an index into the type `{ty}`")),
            };
            steps.push(step);
            ty = part.clone();
        }
        Ok(steps.into())
    }

    fn call_site(&mut self, call: Inst, slots: &[Slot]) -> CallSite {
        let mut rest = &slots[call.argument_count() as usize..];
        let bundle = |index| {
            let operands = rest.split_off(..call.bundle_size(index) as usize).unwrap_or_default();
            Bundle { tag: call.bundle_tag(index).into(), operands: operands.into() }
        };
        CallSite {
            callee: call.called_operand().as_func().map(|callee| self.function_id(callee)),
            signature: self.signature(call.operator_type()),
            attributes: self.call_attributes(*call, call.argument_count()),
            convention: call.call_convention(),
            bundles: (0..call.bundle_count()).map(bundle).collect(),
        }
    }
}

fn starts_lifetime(user: Val) -> bool {
    let callee = user.as_inst().and_then(Inst::callee).and_then(Val::as_func);
    callee.and_then(|it| it.intrinsic_stem()).is_some_and(|stem| stem == "llvm.lifetime.start")
}

/// From `eq`, `ne`, then `gt`, `ge`, `lt` and `le` unsigned and again signed, numbered from 32.
fn predicate(number: u32) -> Predicate {
    let (less, equal, greater) = match number {
        32 => (false, true, false),
        33 => (true, false, true),
        34 | 38 => (false, false, true),
        35 | 39 => (false, true, true),
        36 | 40 => (true, false, false),
        _ => (true, true, false),
    };
    Predicate { less, equal, greater, is_signed: number >= 38 }
}

impl IntOp {
    pub fn named(name: &str) -> Option<IntOp> {
        Some(match name {
            "add" => IntOp::Add,
            "sub" => IntOp::Sub,
            "mul" => IntOp::Mul,
            "udiv" => IntOp::UDiv,
            "sdiv" => IntOp::SDiv,
            "urem" => IntOp::URem,
            "srem" => IntOp::SRem,
            "shl" => IntOp::Shl,
            "lshr" => IntOp::LShr,
            "ashr" => IntOp::AShr,
            "and" => IntOp::And,
            "or" => IntOp::Or,
            "xor" => IntOp::Xor,
            _ => return None,
        })
    }
}

impl FloatOp {
    pub fn named(name: &str) -> Option<FloatOp> {
        Some(match name {
            "fadd" => FloatOp::Add,
            "fsub" => FloatOp::Sub,
            "fmul" => FloatOp::Mul,
            "fdiv" => FloatOp::Div,
            "frem" => FloatOp::Rem,
            _ => return None,
        })
    }
}

impl Cast {
    pub fn named(name: &str) -> Option<Cast> {
        Some(match name {
            "trunc" => Cast::Trunc,
            "zext" | "sext" => Cast::Extend { is_signed: name == "sext" },
            "fptrunc" | "fpext" => Cast::FloatToFloat,
            "fptoui" | "fptosi" => Cast::FloatToInt { is_signed: name == "fptosi" },
            "uitofp" | "sitofp" => Cast::IntToFloat { is_signed: name == "sitofp" },
            "ptrtoint" | "ptrtoaddr" => Cast::PointerToInt,
            "inttoptr" => Cast::IntToPointer,
            "bitcast" => Cast::Bits,
            "addrspacecast" => Cast::AddressSpace,
            _ => return None,
        })
    }
}
