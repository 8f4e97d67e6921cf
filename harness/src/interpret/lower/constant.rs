use std::rc::Rc;

use super::types::check_modelled;
use super::{Lowering, Unmodelled};
use crate::interpret::{Constant, Expression, Flags, Int};
use crate::llvm::Val;
use crate::llvm::read::ConstantKind;

impl Lowering {
    pub(super) fn constant(&mut self, value: Val) -> Result<Constant, Unmodelled> {
        let kind = value.constant_kind();
        Ok(match kind {
            ConstantKind::Poison => Constant::Poison,
            ConstantKind::Undef => Constant::Undef,
            ConstantKind::Zero => Constant::Zero,
            ConstantKind::Number => {
                check_modelled(&self.ty(value.ty()))?;
                Constant::Number(self.number(value))
            }
            ConstantKind::Numbers => {
                let indices = 0..value.ty().element_count() as u32;
                Constant::Numbers(indices.map(|index| value.element_word(index)).collect())
            }
            ConstantKind::Aggregate | ConstantKind::Expression => self.compound(value, kind)?,
            ConstantKind::Function => {
                Constant::Function(self.function_id(value.as_func().expect("its kind says so")))
            }
            ConstantKind::Variable => Constant::Variable(self.variable_id(value)),
            ConstantKind::Alias => self.constant(value.all_operands()[0])?,
            ConstantKind::BlockAddress => {
                let block = value.addressed_block();
                let function = block.function().expect("the module verifies");
                let position = function.blocks().take_while(|other| **other != block).count();
                Constant::BlockAddress(self.function_id(function), position as u32)
            }
            ConstantKind::Metadata | ConstantKind::Assembly => {
                Constant::Text(value.operand_text().map(Rc::from))
            }
            ConstantKind::Other => return Err(format!("the constant `{}`", value.reference())),
        })
    }

    /// Of a [`ConstantKind::Number`].
    pub(super) fn number(&mut self, value: Val) -> Int {
        match self.ty(value.ty()).lane().width() {
            width @ ..=64 => Int::new(width, value.number_word(0).into()),
            width => {
                let words = (0..width.div_ceil(64)).map(|index| value.number_word(index));
                Int::from_words(width, &words.collect::<Vec<_>>())
            }
        }
    }

    /// Constants share their parts, so each is lowered once.
    fn compound(&mut self, value: Val, kind: ConstantKind) -> Result<Constant, Unmodelled> {
        if let Some(known) = self.constants.get(&value) {
            return Ok(known.clone());
        }
        let parts = value.all_operands();
        let constant = if kind == ConstantKind::Aggregate {
            let parts = parts.into_iter().map(|part| self.constant(part));
            Constant::Aggregate(parts.collect::<Result<_, _>>()?)
        } else {
            check_modelled(&self.ty(value.ty()))?;
            let operation = self.pure_operation(value, &value.operator_name(), &parts)?;
            let operands = parts.iter().map(|&part| Ok((self.ty(part.ty()), self.constant(part)?)));
            let operands = operands.collect::<Result<_, Unmodelled>>()?;
            let flags = Flags(value.operator_flags());
            Constant::Expression(Rc::new(Expression { operation, flags, operands }))
        };
        self.constants.insert(value, constant.clone());
        Ok(constant)
    }
}
