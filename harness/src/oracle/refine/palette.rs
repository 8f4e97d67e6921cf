//! The numbers that inputs are drawn from.

use rustc_hash::FxHashSet;

use super::input::Numbers;
use crate::interpret::{Attributes, Constant, Format, Function, Int, Layout, Operation};
use crate::random::Random;

const MAX_CONSTANTS: usize = 96;
const MAX_RECENT: usize = 8;

/// The constants of the code under test, and the numbers that this input has drawn so far.
#[derive(Default)]
pub struct Palette {
    integers: Vec<Int>,
    floats: Vec<(Format, u128)>,
    known: FxHashSet<Int>,
    recent: Vec<Int>,
}

impl Palette {
    pub fn add_function(&mut self, function: &Function) {
        let types = &function.types[function.first_constant()..];
        for (constant, ty) in function.constants.iter().zip(types) {
            self.add_constant(constant, ty);
        }
        self.add_ranges(&function.attributes.result);
        function.attributes.parameters.iter().for_each(|set| self.add_ranges(set));
        for instruction in &function.instructions {
            match &instruction.operation {
                Operation::Switch(cases) => cases.iter().for_each(|case| self.add(case, None)),
                Operation::Call(site) => self.add_ranges(&site.attributes.result),
                _ => {}
            }
            instruction.metadata.iter().for_each(|set| self.add_ranges(set));
        }
    }

    fn add_ranges(&mut self, set: &Attributes) {
        for (low, high) in &set.ranges {
            self.add(low, None);
            self.add(high, None);
        }
    }

    fn add_constant(&mut self, constant: &Constant, ty: &Layout) {
        match constant {
            Constant::Number(number) => self.add(number, ty.format()),
            Constant::Numbers(numbers) => {
                let element = ty.part(0).0;
                for &number in numbers.iter().take(MAX_CONSTANTS) {
                    self.add(&Int::new(element.width(), number.into()), element.format());
                }
            }
            Constant::Aggregate(parts) => {
                for (index, part) in parts.iter().enumerate().take(MAX_CONSTANTS) {
                    self.add_constant(part, ty.part(index).0);
                }
            }
            _ => {}
        }
    }

    fn add(&mut self, number: &Int, format: Option<Format>) {
        if self.known.len() < MAX_CONSTANTS && self.known.insert(number.clone()) {
            match format {
                Some(format) => self.floats.push((format, number.low128())),
                None => self.integers.push(number.clone()),
            }
        }
    }

    pub fn start_input(&mut self) {
        self.recent.clear();
    }

    /// The bits of an integer or a float.
    pub fn draw(&mut self, random: &mut Random, kind: Numbers, ty: &Layout) -> Int {
        let width = ty.width();
        let kind = match kind {
            Numbers::Zero => return Int::zero(width),
            Numbers::Mixed => [Numbers::Small, Numbers::Special, Numbers::Mixed][random.below(3)],
            kind => kind,
        };
        let echo = self.recent.get(random.below(4 * self.recent.len() + 1));
        let number = match (echo.filter(|it| it.width() == width), kind, ty.format()) {
            (Some(echo), Numbers::Small, _) => echo.clone(),
            (Some(echo), ..) => neighbour(random, echo),
            (_, Numbers::Small, Some(format)) => {
                format.round_f64(1.0 + random.below(9) as f64).to_int()
            }
            (_, Numbers::Small, None) => {
                let limit = [2, 4, 9, 9, 20, 65][random.below(6)];
                Int::new(width, random.below(limit) as u128)
            }
            (_, Numbers::Special, Some(format)) => self.special_float(random, format),
            (_, Numbers::Special, None) => self.special_integer(random, width),
            (_, _, Some(format)) if random.one_in(2) => {
                format.round_f64((random.below(4001) as f64 - 2000.0) / 10.0).to_int()
            }
            _ if random.one_in(3) => any_bits(random, width).ashr(random.below(width as _) as u32),
            _ => any_bits(random, width),
        };
        if self.recent.len() == MAX_RECENT {
            self.recent.swap_remove(random.below(MAX_RECENT));
        }
        self.recent.push(number.clone());
        number
    }

    pub fn special_integer(&self, random: &mut Random, width: u32) -> Int {
        if self.integers.is_empty() || random.one_in(2) {
            return boundary(random, width);
        }
        let constant = |random: &mut Random| {
            self.integers[random.below(self.integers.len())].extend(width, !random.one_in(4))
        };
        let (first, one) = (constant(random), Int::new(width, 1));
        let shift = (first.low() % u64::from(width)) as u32;
        let number = match random.below(14) {
            0 => first.add(&constant(random)),
            1 => first.sub(&constant(random)),
            2 => first.mul(&constant(random)),
            3 => Int::signed_max(width).sub(&first),
            4 => Int::signed_min(width).sub(&first),
            5 => one.shl(shift),
            6 => constant(random).shl(shift),
            7 if !first.is_zero() => boundary(random, width).udiv(&first),
            _ => first,
        };
        neighbour(random, &number)
    }

    fn special_float(&self, random: &mut Random, format: Format) -> Int {
        let (width, infinity) = (format.width(), format.infinity().bits);
        let quiet = format.nan().bits & !infinity;
        // Only x87's format spells out its leading bit, and not each setting of it is a number.
        let near = |bits: u128, step: i128| match format {
            Format::X87 => bits,
            _ => bits.wrapping_add_signed(step),
        };
        let bits = match random.below(16) {
            0..=2 => 0,
            3 | 4 => infinity,
            5 | 6 => format.nan().bits,
            7 => infinity | [1, quiet | 1][random.below(2)],
            8 => [1, near(infinity, -1), near(quiet << 1, -1)][random.below(3)],
            9 => format.round_f64([0.5, 1.0, 1.5, 2.5][random.below(4)]).bits,
            10 => {
                let exponents = [-1022, -126, -14, 7, 8, 15, 16, 24, 31, 32, 53, 63, 64];
                let power = 2f64.powi(exponents[random.below(exponents.len())]);
                near(format.round_f64(power).bits, random.below(3) as i128 - 1)
            }
            11..=14 if !self.floats.is_empty() => {
                let (own, bits) = self.floats[random.below(self.floats.len())];
                near(own.with_bits(bits).convert(format).bits, [0, 0, 1, -1][random.below(4)])
            }
            _ => format.round_int(&self.special_integer(random, 64), true).bits,
        };
        Int::new(width, bits ^ u128::from(random.one_in(2)) << (width - 1))
    }
}

pub fn boundary(random: &mut Random, width: u32) -> Int {
    let (one, bit) = (Int::new(width, 1), random.below(width as usize) as u32);
    match random.below(16) {
        0..=2 => Int::zero(width),
        3 | 4 => one,
        5 | 6 => Int::ones(width),
        7 | 8 => Int::signed_min(width),
        9 => Int::signed_max(width),
        10 => neighbour(random, &Int::signed_max(width)),
        11 => one.shl(bit),
        12 => neighbour(random, &one.shl(bit)),
        13 => neighbour(random, &one.shl([7, 8, 15, 16, 31, 32][bit as usize % 6] % width)),
        14 => Int::new(width, u128::from(width) - random.below(2) as u128),
        _ => Int::signed(width, random.below(9) as i128 - 4),
    }
}

pub fn neighbour(random: &mut Random, number: &Int) -> Int {
    let one = Int::new(number.width(), 1);
    match random.below(10) {
        0 | 1 => number.add(&one),
        2 | 3 => number.sub(&one),
        4 => number.neg(),
        5 => number.not(),
        _ => number.clone(),
    }
}

pub fn any_bits(random: &mut Random, width: u32) -> Int {
    if width <= 64 {
        return Int::new(width, random.next().into());
    }
    Int::from_words(width, &(0..width.div_ceil(64)).map(|_| random.next()).collect::<Vec<_>>())
}
