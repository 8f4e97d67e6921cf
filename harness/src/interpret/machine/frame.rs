//! The call stack and its registers.

use std::rc::Rc;

use super::Machine;
use crate::interpret::{
    Function, FunctionId, Int, Kind, Layout, Limit, ObjectKind, Operation, Pointer, Provenance,
    Slot, Step, Stop, Type, Value,
};

pub struct Frame {
    pub function: FunctionId,
    /// The instruction that is running. In a caller, the call.
    pub position: Slot,
    /// Where its registers start and end.
    pub base: usize,
    pub end: usize,
    pub first_stack_object: usize,
    pub stack_top: u64,
    /// How many objects had been made before the call.
    pub births: u64,
    /// Whether it has an open call in [`Loans`](crate::interpret::Loans).
    pub is_guarded: bool,
    pub is_traced: bool,
    /// Whether its caller is Rust, and not the frame below.
    pub is_outermost: bool,
    /// The exception that is on its way to a pad of this frame.
    pub unwinding: Pointer,
    pub variadic_arguments: Option<Rc<[VariadicArgument]>>,
}

pub struct VariadicArgument {
    pub ty: Type,
    pub value: Value,
    /// The type that the value points to, if it is passed `byval`.
    pub byval: Option<Type>,
}

/// A well-defined scalar of at most 64 bits, or a note of where the value is.
#[derive(Clone, Copy)]
pub struct Word {
    /// Zero above the type's width.
    pub bits: u64,
    /// Zero for an integer or a float, a pointer's provenance, or one of the two marks below.
    pub tag: u64,
}

/// The value is in `boxed`.
pub const BOXED: u64 = 1 << 63;
/// The value is in `boxed_constants`, at the position that the bits give.
pub const BOXED_CONSTANT: u64 = BOXED + 1;

impl Word {
    pub const ZERO: Word = Word { bits: 0, tag: 0 };

    pub fn of(value: &Value) -> Option<Word> {
        match value {
            Value::Void => Some(Word::ZERO),
            Value::Int(Int::Narrow(..=64, bits)) => Some(Word { bits: *bits as u64, tag: 0 }),
            Value::Pointer(pointer) => {
                Some(Word { bits: pointer.address, tag: pointer.provenance.0 })
            }
            _ => None,
        }
    }

    #[inline(always)]
    pub fn pointer(self) -> Pointer {
        Pointer { address: self.bits, provenance: Provenance(self.tag) }
    }
}

impl Machine {
    #[inline(always)]
    pub(super) fn frame(&mut self) -> &mut Frame {
        self.frames.last_mut().expect("a function is running")
    }

    /// The value in a register of the running function.
    pub(super) fn get(&self, register: usize) -> Value {
        let frame = self.frames.last().expect("a function is running");
        self.get_as(register, &self.program.functions[frame.function].types[register - frame.base])
    }

    pub(super) fn get_as(&self, register: usize, ty: &Layout) -> Value {
        let word = self.registers[register];
        match (word.tag, &ty.kind) {
            (BOXED, _) => self.boxed[register].clone(),
            (BOXED_CONSTANT, _) => self.boxed_constants[word.bits as usize].clone(),
            (_, Kind::Pointer { .. }) => Value::Pointer(word.pointer()),
            (_, Kind::Void) => Value::Void,
            _ => Value::Int(Int::Narrow(ty.width(), word.bits as u128)),
        }
    }

    /// The value of a slot of the running function: a constant, a parameter, or an instruction that ran.
    pub fn value(&self, slot: Slot) -> Value {
        self.get(self.frames.last().expect("a function is running").base + slot as usize)
    }

    pub(super) fn set(&mut self, register: usize, value: Value) {
        self.registers[register] = Word::of(&value).unwrap_or_else(|| {
            if self.boxed.len() <= register {
                self.boxed.resize(register + 1, Value::Void);
            }
            self.boxed[register] = value;
            Word { bits: 0, tag: BOXED }
        });
    }

    /// Makes room for a function's registers above the top frame, and fills in its constants.
    #[inline(always)]
    pub(super) fn reserve_registers(
        &mut self,
        function: &Function,
        constants: &[Word],
    ) -> Step<usize> {
        let base = match self.frames.last() {
            Some(frame) => frame.end,
            None => 0,
        };
        let end = base + function.types.len();
        if self.frames.len() >= self.limits.depth {
            return Err(Stop::limit(Limit::Depth, self.limits.depth));
        }
        if end > self.registers.len() {
            if (end * size_of::<Word>()) as u64 > self.limits.memory {
                return Err(Stop::limit(Limit::Memory, self.limits.memory));
            }
            let mut registers = std::mem::take(&mut self.registers).into_vec();
            registers.resize(2 * end, Word::ZERO);
            self.registers = registers.into();
        }
        self.registers[end - constants.len()..end].copy_from_slice(constants);
        Ok(base)
    }

    /// A new object that lives until the running function returns.
    pub fn allocate_on_stack(&mut self, size: u64, alignment: u64) -> Step<Pointer> {
        let pointer = self.memory.allocate(ObjectKind::Stack(self.site()), size, alignment)?;
        self.stack_objects.push(pointer);
        Ok(pointer)
    }

    /// Frees the objects from an address up, except the entry block's, which code generation keeps.
    pub fn restore_stack(&mut self, address: u64) {
        let frame = self.frames.last().expect("a function is running");
        let function = &self.program.functions[frame.function];
        let is_dynamic =
            |object: &mut Pointer| match self.memory.object(object.provenance).map(|it| it.kind) {
                Some(ObjectKind::Stack(site)) if object.address >= address => {
                    let slot = site.0.wrapping_sub(function.first_site);
                    function.instructions.get(slot as usize).is_some_and(|alloca| {
                        matches!(alloca.operation, Operation::Alloca { .. })
                            && (slot >= function.blocks[0].end
                                || function.constant(alloca.operands[0]).is_none())
                    })
                }
                _ => false,
            };
        let freed: Vec<Pointer> =
            self.stack_objects.extract_if(frame.first_stack_object.., is_dynamic).collect();
        freed.iter().for_each(|object| self.memory.free(object.provenance));
    }

    /// Frees the stack objects after the first `count`.
    #[inline]
    pub(super) fn free_stack_objects(&mut self, count: usize) {
        while self.stack_objects.len() > count {
            let object = self.stack_objects.pop().expect("it has that many");
            self.memory.free(object.provenance);
        }
    }

    #[inline(always)]
    pub(super) fn pop_frame(&mut self, has_returned: bool) -> Frame {
        let frame = self.frames.pop().expect("a function is running");
        self.running[frame.function] -= 1;
        if frame.is_guarded {
            let site = self.program.functions[frame.function].site(frame.position);
            self.memory.close_call(has_returned, site);
        }
        self.free_stack_objects(frame.first_stack_object);
        *self.memory.stack_top() = frame.stack_top;

        if frame.is_traced {
            self.events.push(crate::interpret::Event::Leave(frame.function));
        }
        frame
    }
}
