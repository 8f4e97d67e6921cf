//! Calls of the C library, whose functions passes know by their names.

use super::Mutator;
use super::constant::Role;
use super::mutator::Table;
use super::object::Place;
use crate::llvm::emit::Predicate;
use crate::llvm::{Inst, Opcode, Ty, Val};

const CALLS: &Table<fn(&mut Mutator)> =
    &[(4, Mutator::compare_bytes), (4, Mutator::read_string), (3, Mutator::use_the_heap)];

/// Those whose results are exact, by their names for `double`, each with its number of operands.
const MATHEMATICS: [(&str, usize); 9] = [
    ("sqrt", 1),
    ("fabs", 1),
    ("floor", 1),
    ("ceil", 1),
    ("round", 1),
    ("fmin", 2),
    ("fmax", 2),
    ("copysign", 2),
    ("fmod", 2),
];

/// The functions whose last argument is a number of bytes to read.
pub(super) const TAKES_A_LENGTH: [&str; 4] = ["memcmp", "bcmp", "memchr", "strncmp"];

/// The bytes of a string constant. A power of two, so that a mask keeps an index within them.
const STRING_BYTES: u64 = 4;

impl Mutator {
    pub(super) fn library_call(&mut self) {
        self.weighted(CALLS)(self);
    }

    fn call_named(&mut self, name: &str, result: Ty, arguments: &[Val]) -> Inst {
        let parameters: Vec<Ty> = arguments.iter().map(|argument| argument.ty()).collect();
        let signature = result.returned_by(&parameters, false);
        let callee = self.module.get_or_declare(name, signature);
        self.put(callee.new_call(signature, arguments, self.site.funclet))
    }

    pub(super) fn mathematics(&mut self, value: Val) -> Val {
        let (ty, (name, operands)) = (value.ty(), self.pick(&MATHEMATICS));
        let name = match ty {
            _ if ty == self.ctx.f64_type() => name.to_owned(),
            _ if ty == self.ctx.f32_type() => format!("{name}f"),
            _ => return self.rework(value),
        };
        let mut arguments = vec![value];
        arguments.extend((1..operands).map(|_| self.partner(value, Role::Any)));
        *self.call_named(&name, ty, &arguments)
    }

    fn compare_bytes(&mut self) {
        let bytes = self.pick(&[1, 2, 3, 4, 4, 7, 8, 12, 16, 24]);
        let left = self.object(self.ctx.int_type(8), bytes);
        let right = match bytes <= STRING_BYTES && self.percent(40) {
            true => self.new_string(),
            false => self.object(self.ctx.int_type(8), bytes),
        };
        let (name, length) = (self.pick(&["memcmp", "memcmp", "bcmp"]), self.length_up_to(bytes));
        self.test_order(name, &[left, right, length]);
    }

    /// Only the sign of such a result is specified, and of `bcmp` only whether it is zero.
    fn test_order(&mut self, name: &str, arguments: &[Val]) {
        use Predicate::*;
        let order = self.call_named(name, self.ctx.int_type(32), arguments);
        self.site.forget(order);
        let predicate = self.pick(if name == "bcmp" { &[Eq, Ne] } else { &[Eq, Ne, Slt, Sgt] });
        self.put(order.new_compare(predicate, order.ty().zero()));
    }

    fn read_string(&mut self) {
        let [byte, int, size] = [8, 32, 64].map(|bits| self.ctx.int_type(bits));
        let (start, other) = (self.new_string(), self.new_string());
        let string = match self.random.below(3) {
            0 => {
                let index = self.variable(size);
                let index = self.by_number(index, Opcode::LLVMAnd, STRING_BYTES as i128 - 1);
                self.offset(start, byte, &[index])
            }
            1 => {
                let condition = self.condition();
                *self.put(condition.new_select(start, other))
            }
            _ => start,
        };
        let (letter, length) = (self.variable(int), self.length_up_to(STRING_BYTES));
        let found = match self.random.below(6) {
            0 => return self.test_order("strcmp", &[string, other]),
            1 => return self.test_order("strncmp", &[string, other, length]),
            2 => self.call_named("strchr", string.ty(), &[string, letter]),
            3 => self.call_named("memchr", string.ty(), &[start, letter, length]),
            _ => self.call_named("strlen", size, &[string]),
        };
        self.compare(*found);
    }

    /// It may end early, and so may have bytes beyond its end.
    fn new_string(&mut self) -> Val {
        let byte = self.ctx.int_type(8);
        let letters = (1..STRING_BYTES).map(|_| self.pick(&[b'a', b'a', b'b', b'c', 0xff, 0]));
        let bytes: Vec<Val> = letters.chain([0]).map(|it| byte.const_integer(it.into())).collect();
        let string = self.new_global(byte.array_of(STRING_BYTES));
        string.initialize(byte.const_array(&bytes));
        string.set_read_only(true);
        string
    }

    /// Allocates, makes a few accesses, and mostly frees.
    fn use_the_heap(&mut self) {
        let (ty, pointer, size) = (self.memory_type(), self.ctx.ptr_type(0), self.ctx.int_type(64));
        let (results, accesses) = (self.site.results.len(), self.site.accesses.clone());
        let bytes = self.stride(ty) * self.pick(&[1, 2, 4]);
        let address = *self.call_named("malloc", pointer, &[size.const_integer(bytes.into())]);
        if self.percent(50) {
            let byte = self.constant(self.ctx.int_type(8), Role::Any, None);
            self.fill(address, byte, bytes);
        }
        self.store_at(Place { address, ty, alignment: 1 });
        (0..self.between(0, 3)).for_each(|_| self.one_access());
        if self.percent(70) {
            self.call_named("free", self.ctx.void_type(), &[address]);
            self.site.results.truncate(results);
            self.site.accesses = accesses;
        }
    }
}
