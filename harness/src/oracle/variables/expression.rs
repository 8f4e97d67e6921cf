//! The value of a `DIExpression`.
//!
//! A debugger computes in 64 bits, with whatever a register holds above a narrower value. So only
//! operations whose low bits follow from the low bits of their operands have a value here.

/// The low bits of a number.
#[derive(Clone, Copy)]
pub struct Bits {
    pub bits: u128,
    pub width: u32,
}

impl Bits {
    pub fn low(self, width: u32) -> u128 {
        self.bits & (u128::MAX >> (128 - width))
    }

    pub fn spelt(self, is_integer: bool) -> String {
        let (bits, unused) = (self.low(self.width), 128 - self.width);
        match (is_integer, self.width) {
            (true, 1) => (bits == 1).to_string(),
            (true, _) => ((bits << unused) as i128 >> unused).to_string(),
            (false, 32) => format!("{:?}", f32::from_bits(bits as u32)),
            (false, 64) => format!("{:?}", f64::from_bits(bits as u64)),
            (false, _) => format!("{bits:#x}"),
        }
    }
}

// DWARF 5, section 7.7.1, and LLVM's `BinaryFormat/Dwarf.h`.
const CONSTU: u64 = 0x10;
const CONSTS: u64 = 0x11;
const AND: u64 = 0x1a;
const MINUS: u64 = 0x1c;
const MUL: u64 = 0x1e;
const NEG: u64 = 0x1f;
const NOT: u64 = 0x20;
const OR: u64 = 0x21;
const PLUS: u64 = 0x22;
const PLUS_UCONST: u64 = 0x23;
const SHL: u64 = 0x24;
const XOR: u64 = 0x27;
const STACK_VALUE: u64 = 0x9f;
const LLVM_CONVERT: u64 = 0x1001;
const LLVM_ARG: u64 = 0x1005;

pub fn evaluate(expression: &[u64], operands: &[Bits]) -> Option<Bits> {
    if expression.is_empty() {
        return operands.first().copied();
    }
    // Without this, the expression computes the variable's address.
    if expression.last() != Some(&STACK_VALUE) {
        return None;
    }
    let mut width = operands.iter().map(|operand| operand.width).min()?.min(64);
    // One with no `DW_OP_LLVM_arg` starts with its operand; one with them never gets down to it.
    let (mut stack, mut words) = (vec![operands[0].bits as u64], expression.iter().copied());
    while let Some(operation) = words.next() {
        let value = match operation {
            STACK_VALUE => continue,
            CONSTU | CONSTS => words.next()?,
            LLVM_ARG => operands.get(words.next()? as usize)?.bits as u64,
            PLUS_UCONST => stack.pop()?.wrapping_add(words.next()?),
            NEG => stack.pop()?.wrapping_neg(),
            NOT => !stack.pop()?,
            LLVM_CONVERT => {
                let (size, _encoding) = (words.next()?, words.next()?);
                width = width.min(size.clamp(1, 64) as u32);
                continue;
            }
            _ => {
                let (right, left) = (stack.pop()?, stack.pop()?);
                match operation {
                    AND => left & right,
                    OR => left | right,
                    XOR => left ^ right,
                    PLUS => left.wrapping_add(right),
                    MINUS => left.wrapping_sub(right),
                    MUL => left.wrapping_mul(right),
                    SHL if right < width.into() => left << right,
                    _ => return None,
                }
            }
        };
        stack.push(value);
    }
    Some(Bits { bits: stack.pop()?.into(), width })
}
