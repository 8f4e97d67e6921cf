//! The short cuts. Each gives the result that `step` would, or changes nothing and leaves.
//!
//! Users run this unoptimised too, so it uses macros, plain loops and indexing, not small helpers.

mod call;
mod plan;
mod scalar;
mod shortcut;

use self::scalar::{convert, widened};
pub use self::shortcut::Prepared;
use self::shortcut::{Jump, Shortcut, Table};
use super::Machine;
use super::frame::{BOXED, Word};
use crate::interpret::{
    Flags, FloatOp, Function, IntOp, ObjectKind, Operation, Provenance, Slot, Verdict,
};

impl Machine {
    /// Gives the position at which it stopped.
    #[inline(always)]
    fn run_within_frame(&mut self, function: &Function, shortcuts: &[Shortcut]) -> usize {
        let frame = self.frames.last_mut().expect("a function is running");
        let registers = &mut self.registers[frame.base..frame.end];
        let (memory, coverage) = (&mut self.memory, &mut self.coverage[..]);
        let (is_guarded, reports_comparisons) =
            (memory.loans.has_open_calls(), self.observing.comparisons);
        let (mut position, mut steps, step_limit) =
            (frame.position as usize, self.steps, self.limits.steps);
        let choices_are_observed = self.choices.are_observed();
        'run: loop {
            macro_rules! require {
                ($condition:expr) => {
                    if !$condition {
                        break 'run;
                    }
                };
            }
            // The bits of a well-defined integer or float.
            macro_rules! bits {
                ($slot:expr) => {{
                    let word = registers[$slot as usize];
                    require!(word.tag == 0);
                    word.bits
                }};
            }
            macro_rules! word {
                ($slot:expr) => {{
                    let word = registers[$slot as usize];
                    require!(word.tag < BOXED);
                    word
                }};
            }
            macro_rules! signed {
                ($bits:expr, $unused:expr) => {
                    ($bits << $unused) as i64 >> $unused
                };
            }
            macro_rules! int {
                ($bits:expr) => {
                    Word { bits: $bits, tag: 0 }
                };
                ($bits:expr, $unused:expr) => {
                    Word { bits: $bits as u64 & u64::MAX >> $unused, tag: 0 }
                };
            }
            // With one operand in the top bits, the processor's overflow is the type's.
            macro_rules! arithmetic {
                ($pair:ident, $operation:ident, |$b:ident| $unsigned:expr, $signed:expr) => {{
                    let (a, $b) = (bits!($pair.a) << $pair.unused, bits!($pair.b));
                    let (result, carries) = a.$operation($unsigned);
                    require!(
                        !($pair.nuw && carries || $pair.nsw && (a as i64).$operation($signed).1)
                    );
                    int!(result >> $pair.unused)
                }};
            }
            macro_rules! shift {
                ($pair:ident) => {{
                    let (a, count) = (bits!($pair.a), bits!($pair.b));
                    require!(count < 64 - $pair.unused as u64);
                    require!(!$pair.strict || a >> count << count == a);
                    (a, count)
                }};
            }
            macro_rules! floats {
                ($float:ident, $operation:ident, $a:ident, $b:ident) => {{
                    let (a, b) =
                        ($float::from_bits(bits!(*$a) as _), $float::from_bits(bits!(*$b) as _));
                    let result = match $operation {
                        FloatOp::Add => a + b,
                        FloatOp::Sub => a - b,
                        FloatOp::Mul => a * b,
                        FloatOp::Div => a / b,
                        FloatOp::Rem => a % b,
                    };
                    require!(!result.is_nan());
                    int!(result.to_bits() as u64)
                }};
            }
            // The chunk that an access is to, the bits of it, and its bytes.
            macro_rules! place {
                ($place:ident, $key:ident, $is_write:literal) => {{
                    let (at, size) = (word!($place.pointer), $place.size as u64);
                    let object = &mut memory.objects[(at.tag & Provenance::SLOT_MASK) as usize];
                    let offset = at.bits.wrapping_sub(object.base);
                    require!(object.$key == at.tag & Provenance::OBJECT_MASK);
                    require!(offset < object.size && size <= object.size - offset);
                    let index = ((at.bits >> 3) - (object.base >> 3)) as usize;
                    require!(
                        at.bits & $place.misalignment as u64 == 0 && index < object.chunks.len()
                    );
                    if is_guarded || at.tag > Provenance::OBJECT_MASK {
                        let verdict = memory.loans.check(object, at.pointer(), size, $is_write);
                        require!(matches!(verdict, Verdict::Allowed));
                    }
                    let (shift, bytes) =
                        (8 * (at.bits & 7), (((1 << size) - 1) << (at.bits & 7)) as u8);
                    (&mut object.chunks[index], shift, u64::MAX >> (64 - 8 * size) << shift, bytes)
                }};
            }
            macro_rules! load {
                ($place:ident) => {{
                    let (chunk, shift, mask, bytes) = place!($place, read_key, false);
                    let (bits, pointer_bytes) =
                        ((chunk.bits & mask) >> shift, chunk.pointer_bytes & bytes);
                    require!(chunk.ill_defined & mask == 0);
                    if $place.is_pointer && pointer_bytes == bytes {
                        Word { bits, tag: chunk.provenance.0 }
                    } else {
                        require!(pointer_bytes == 0 && (!$place.is_pointer || bits == 0));
                        int!(bits)
                    }
                }};
            }
            macro_rules! jump {
                ($jump:expr) => {{
                    let jump: &Jump = $jump;
                    require!(steps + jump.steps as u64 <= step_limit);
                    require!(jump.moves.is_empty() || move_phis(registers, jump));
                    steps += jump.steps as u64;
                    coverage[jump.block] = true;
                    position = jump.target as usize;
                    continue;
                }};
            }
            registers[position] = match &shortcuts[position] {
                Shortcut::None
                | Shortcut::Call(..)
                | Shortcut::IndirectCall(_)
                | Shortcut::Return(..) => break,
                Shortcut::Add(pair) => {
                    arithmetic!(
                        pair,
                        overflowing_add,
                        |b| b << pair.unused,
                        (b << pair.unused) as i64
                    )
                }
                Shortcut::Sub(pair) => {
                    arithmetic!(
                        pair,
                        overflowing_sub,
                        |b| b << pair.unused,
                        (b << pair.unused) as i64
                    )
                }
                Shortcut::Mul(pair) => {
                    arithmetic!(pair, overflowing_mul, |b| b, signed!(b, pair.unused))
                }
                Shortcut::Divide(pair, operation) => {
                    let (a, b) = (bits!(pair.a), bits!(pair.b));
                    let (signed_a, signed_b) = (signed!(a, pair.unused), signed!(b, pair.unused));
                    require!(b != 0 && signed_b != -1);
                    let (quotient, remainder) = match operation {
                        IntOp::UDiv | IntOp::URem => (a / b, a % b),
                        _ => ((signed_a / signed_b) as u64, (signed_a % signed_b) as u64),
                    };
                    require!(!pair.strict || remainder == 0);
                    let is_quotient = matches!(operation, IntOp::UDiv | IntOp::SDiv);
                    int!(if is_quotient { quotient } else { remainder }, pair.unused)
                }
                Shortcut::Shl(pair) => {
                    let (a, count) = shift!(pair);
                    let (top, shifted) = (a << pair.unused, a << pair.unused << count);
                    require!(!pair.nuw || shifted >> count == top);
                    require!(!pair.nsw || shifted as i64 >> count == top as i64);
                    int!(shifted >> pair.unused)
                }
                Shortcut::LShr(pair) => {
                    let (a, count) = shift!(pair);
                    int!(a >> count)
                }
                Shortcut::AShr(pair) => {
                    let (a, count) = shift!(pair);
                    int!(signed!(a, pair.unused) >> count, pair.unused)
                }
                Shortcut::And(pair) => int!(bits!(pair.a) & bits!(pair.b)),
                Shortcut::Or(pair) => {
                    let (a, b) = (bits!(pair.a), bits!(pair.b));
                    require!(!pair.strict || a & b == 0);
                    int!(a | b)
                }
                Shortcut::Xor(pair) => int!(bits!(pair.a) ^ bits!(pair.b)),
                Shortcut::Compare(pair, predicate) => {
                    let (a, b) = (word!(pair.a), word!(pair.b));
                    let is_one_object = (a.tag ^ b.tag) & Provenance::OBJECT_MASK == 0;
                    let is_settled = predicate.less == predicate.greater && a.bits != b.bits;
                    require!(!reports_comparisons && (is_one_object || is_settled));
                    let sign = if predicate.is_signed { 1 << 63 } else { 0 };
                    let (a, b) = (a.bits << pair.unused ^ sign, b.bits << pair.unused ^ sign);
                    require!(!pair.strict || (a ^ b) >> 63 == 0);
                    int!(
                        (predicate.less & (a < b)
                            | predicate.equal & (a == b)
                            | predicate.greater & (a > b)) as u64
                    )
                }
                Shortcut::Copy(slot) => word!(*slot),
                Shortcut::Truncate(pair, unused) => {
                    let a = bits!(pair.a);
                    require!(!pair.nuw || a << pair.unused >> pair.unused == a);
                    require!(!pair.nsw || signed!(a, pair.unused) == signed!(a, *unused));
                    int!(a, pair.unused)
                }
                Shortcut::SignExtend(pair, unused) => {
                    int!(signed!(bits!(pair.a), *unused), pair.unused)
                }
                Shortcut::NonNegative(pair) => {
                    let a = bits!(pair.a);
                    require!(signed!(a, pair.unused) >= 0);
                    int!(a)
                }
                Shortcut::Select(condition, yes, no) => {
                    word!(if bits!(*condition) != 0 { *yes } else { *no })
                }
                Shortcut::Single(operation, a, b) => floats!(f32, operation, a, b),
                Shortcut::Double(operation, a, b) => floats!(f64, operation, a, b),
                Shortcut::CompareFloats(outcomes, is_double, a, b) => {
                    let (a, b) = (widened(bits!(*a), *is_double), widened(bits!(*b), *is_double));
                    let outcome = (a == b) as u8 | ((a > b) as u8) << 1 | ((a < b) as u8) << 2;
                    require!(!reports_comparisons && outcome != 0);
                    int!((outcomes & outcome != 0) as u64)
                }
                Shortcut::Convert(cast, slot, from, to) => {
                    match convert(*cast, bits!(*slot), *from, *to) {
                        Some(bits) => int!(bits),
                        None => break,
                    }
                }
                Shortcut::Address { base, offset, indices, flags } => {
                    let base = word!(*base);
                    let object = &memory.objects[(base.tag & Provenance::SLOT_MASK) as usize];
                    let is_checked = flags.0 != 0;
                    require!(!is_checked || object.read_key == base.tag & Provenance::OBJECT_MASK);
                    let mut at = base.bits.wrapping_sub(object.base);
                    let mut is_inside = at <= object.size;
                    let mut next = 0;
                    while next < indices.len() {
                        let index = &indices[next];
                        let number = signed!(bits!(index.slot), index.unused);
                        at = at.wrapping_add(index.before as u64);
                        is_inside &= at <= object.size && number as i32 as i64 == number;
                        at = at.wrapping_add(number.wrapping_mul(index.stride as i64) as u64);
                        is_inside &=
                            at <= object.size && (number >= 0 || flags.0 & Flags::NUW.0 == 0);
                        next += 1;
                    }
                    at = at.wrapping_add(*offset as u64);
                    require!(!is_checked || is_inside && at <= object.size);
                    Word { bits: at.wrapping_add(object.base), tag: base.tag }
                }
                Shortcut::Load(place) => load!(place),
                Shortcut::CheckedLoad(place) => {
                    let word = load!(place);
                    let promises = function.instructions[position].metadata.as_deref();
                    require!(promises.is_some_and(|set| set.surely_admits(word, memory)));
                    word
                }
                Shortcut::Store(place, value) => {
                    let value = word!(*value);
                    let (chunk, shift, mask, bytes) = place!(place, write_key, true);
                    chunk.bits = chunk.bits & !mask | value.bits << shift;
                    chunk.ill_defined &= !mask;
                    if value.tag == 0 {
                        chunk.pointer_bytes &= !bytes;
                    } else {
                        let kept =
                            if chunk.provenance.0 == value.tag { chunk.pointer_bytes } else { 0 };
                        (chunk.provenance.0, chunk.pointer_bytes) = (value.tag, kept | bytes);
                    }
                    Word::ZERO
                }
                Shortcut::Alloca { size, alignment, starts_dead } => {
                    let kind = ObjectKind::Stack(function.site(position as Slot));
                    let Ok(pointer) = memory.allocate(kind, *size as u64, *alignment as u64) else {
                        break;
                    };
                    self.stack_objects.push(pointer);
                    if *starts_dead {
                        memory.set_alive(pointer.provenance, false);
                    }
                    Word { bits: pointer.address, tag: pointer.provenance.0 }
                }
                Shortcut::Lifetime(slot, is_alive) => {
                    memory.mark_lifetime(word!(*slot).pointer(), *is_alive);
                    Word::ZERO
                }
                Shortcut::Intrinsic { apply, slots, width, is_choice } => {
                    let Some(bits) =
                        apply([bits!(slots[0]), bits!(slots[1]), bits!(slots[2])], *width as u32)
                    else {
                        break;
                    };
                    let (result, call) =
                        (int!(bits, 64 - *width), &function.instructions[position]);
                    let Operation::Call(site) = &call.operation else { break };
                    require!(
                        !(*is_choice && choices_are_observed)
                            && site.attributes.result.surely_admits(result, memory)
                    );
                    result
                }
                Shortcut::Skip => Word::ZERO,
                Shortcut::Jump(jump) => jump!(jump),
                Shortcut::Branch(condition, jumps) => {
                    // A branch of the processor's own lets it predict where the program goes.
                    if bits!(*condition) != 0 { jump!(&jumps[1]) } else { jump!(&jumps[0]) }
                }
                Shortcut::Switch(slot, table) => {
                    require!(!reports_comparisons);
                    let (bits, Table { cases, jumps }) = (bits!(*slot), &**table);
                    let case = cases.binary_search_by_key(&bits, |case| case.0);
                    jump!(&jumps[case.map_or(0, |case| cases[case].1 as usize)])
                }
            };
            position += 1;
        }
        (frame.position, self.steps) = (position as Slot, steps);
        position
    }
}

/// Changes nothing if a value is boxed.
#[inline(always)]
fn move_phis(registers: &mut [Word], jump: &Jump) -> bool {
    const BUFFER: usize = 16;
    let (moves, mut index) = (&*jump.moves, 0);
    while index < moves.len() {
        if registers[moves[index].1 as usize].tag == BOXED {
            return false;
        }
        index += 1;
    }
    if jump.needs_buffer {
        if moves.len() > BUFFER {
            return false;
        }
        let mut buffer = [Word::ZERO; BUFFER];
        for (word, &(_, from)) in buffer.iter_mut().zip(moves) {
            *word = registers[from as usize];
        }
        for (word, &(phi, _)) in buffer.iter().zip(moves) {
            registers[phi as usize] = *word;
        }
        return true;
    }
    index = 0;
    while index < moves.len() {
        registers[moves[index].0 as usize] = registers[moves[index].1 as usize];
        index += 1;
    }
    true
}
