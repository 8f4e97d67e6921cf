//! The members of `std::string`, on targets whose `size_t` is `unsigned long`.
//!
//! Overloads differ in how they give a range and a text, so those are read from the mangled name.

use super::Handler;
use super::standard::StandardClass;
use super::string::{CxxString, MAX_SIZE, Piece, SIZE, create};
use crate::interpret::library::bytes::OWN;
use crate::interpret::library::call::{Interruption, Outcome};
use crate::interpret::library::heap::NEW;
use crate::interpret::{Byte, Call, Machine, Pointer, Reply, Step, Stop};

const CLASS: &str = "St7__cxx1112basic_stringIcSt11char_traitsIcESaIcEE";
const ITERATORS: [&str; 2] =
    ["N9__gnu_cxx17__normal_iteratorIPKcS4_EE", "N9__gnu_cxx17__normal_iteratorIPcS4_EE"];
const NOT_FOUND: u64 = u64::MAX;

pub fn find(name: &str) -> Option<Handler> {
    if name.starts_with("_ZNSaIcE") {
        // The constructors and the destructor of `std::allocator<char>`, which is empty.
        return Some(|_, _, call| call.returns(call.pointer(0)?));
    }
    parts(name).map(|_| -> Handler {
        |machine, _, call| {
            let (name, parameters) = parts(call.name()).expect("`find` knew the name");
            Method { machine, call, name, parameters, next: 1 }
                .run()
                .or_else(Interruption::into_reply)
        }
    })
}

/// The name of a member, and its parameters.
fn parts(symbol: &str) -> Option<(&str, &str)> {
    let member =
        symbol.strip_prefix("_ZNK").or_else(|| symbol.strip_prefix("_ZN"))?.strip_prefix(CLASS)?;
    let name = member.trim_start_matches(|letter: char| letter.is_ascii_digit());
    let (name, rest) =
        name.split_at_checked(member[..member.len() - name.len()].parse().unwrap_or(2))?;
    Some((name, rest.strip_prefix('E').unwrap_or(rest)))
}

struct Method<'a> {
    machine: &'a mut Machine,
    call: &'a Call<'a>,
    name: &'a str,
    /// Those that are not yet read, and the position of the first.
    parameters: &'a str,
    next: usize,
}

impl Method<'_> {
    fn run(&mut self) -> Outcome {
        let (call, this) = (self.call, CxxString(self.call.pointer(0)?));
        match self.name {
            "C1" | "C2" | "_M_construct" if self.parameters == "OS4_" => {
                this.take_over(self.machine, CxxString(call.pointer(1)?))?
            }
            "C1" | "C2" | "_M_construct" => {
                let is_empty = matches!(self.parameters, "v" | "RKS3_");
                let piece = if is_empty { Piece::EMPTY } else { self.piece()? };
                self.check_size(piece.len(), "_M_create")?;
                this.construct(self.machine, piece)?
            }
            "substr" => {
                let (source, (start, count)) = (CxxString(call.pointer(1)?), self.range_of(1, 2)?);
                let piece = Piece::Memory(source.data(self.machine)?.plus(start), count);
                this.construct(self.machine, piece)?
            }
            "aS" | "assign" if self.parameters == "OS4_" => {
                let other = CxxString(call.pointer(1)?);
                if other.is_local(self.machine)? || other.0.address == this.0.address {
                    let (piece, length) = (other.contents(self.machine)?, this.len(self.machine)?);
                    this.replace(self.machine, (0, length), piece)?;
                } else if this.is_local(self.machine)? {
                    this.take_over(self.machine, other)?;
                } else {
                    self.swap(this, other)?;
                }
                other.set_length(self.machine, 0)?
            }
            "swap" => self.swap(this, CxxString(call.pointer(1)?))?,
            "aS" | "assign" | "_M_assign" | "append" | "pL" | "push_back" | "_M_append"
            | "insert" | "replace" | "_M_replace" | "_M_replace_aux" | "erase" | "_M_erase"
            | "clear" | "pop_back" | "resize" => return self.edit(this),
            "find" | "rfind" | "find_first_of" | "find_last_of" | "find_first_not_of"
            | "find_last_not_of" => return self.search(this),
            "compare" => {
                let has_range = self.skip("mm");
                let (start, count) =
                    if has_range { self.range_of(0, 1)? } else { (0, this.len(self.machine)?) };
                let own = Piece::Memory(this.data(self.machine)?.plus(start), count)
                    .bytes(self.machine)?;
                let other = self.piece()?.bytes(self.machine)?;
                let differences =
                    own.iter().zip(&other).map(|(&a, &b)| i64::from(a) - i64::from(b));
                let first = differences.into_iter().find(|&difference| difference != 0);
                return Ok(call.returns(first.unwrap_or(own.len() as i64 - other.len() as i64))?);
            }
            "reserve" if self.parameters == "m" => {
                let (wanted, length) = (call.size(1)?, this.len(self.machine)?);
                self.check_size(wanted, "_M_create")?;
                if wanted > this.capacity(self.machine)? {
                    this.reallocate(self.machine, (length, 0), Piece::EMPTY, wanted)?;
                    this.set_length(self.machine, length)?;
                }
            }
            "reserve" | "shrink_to_fit" => {
                let spare = CxxString(self.machine.reserve(OWN, SIZE, 8)?);
                let text = this.contents(self.machine)?;
                if text.len() < this.capacity(self.machine)? && !this.is_local(self.machine)? {
                    spare.construct(self.machine, text)?;
                    this.dispose(self.machine)?;
                    this.take_over(self.machine, spare)?;
                }
                self.machine.release(spare.0, OWN)?
            }
            "at" => {
                let (index, length) = (call.size(1)?, this.len(self.machine)?);
                if index >= length {
                    let problem =
                        format!("at: __n (which is {index}) >= this->size() (which is {length})");
                    return Err(self.throw("St12out_of_range", &problem));
                }
                return Ok(call.returns(this.data(self.machine)?.plus(index))?);
            }
            "_M_check_length" => {
                let kept = this.len(self.machine)?.wrapping_sub(call.size(1)?);
                self.check_size(kept.saturating_add(call.size(2)?), "append")?
            }
            _ => return Ok(accessor(self.machine, call, self.name, self.parameters)?),
        }
        Ok(call.returns(this.0)?)
    }

    fn edit(&mut self, this: CxxString) -> Outcome {
        let (call, length) = (self.call, this.len(self.machine)?);
        let iterator = ITERATORS.iter().find(|ty| self.parameters.starts_with(**ty));
        let name = self.name;
        let range = match name {
            "aS" | "assign" | "_M_assign" | "clear" => (0, length),
            "pop_back" if length == 0 => {
                return Err(Stop::undefined("`pop_back` of an empty string").into());
            }
            "pop_back" => (length - 1, 1),
            "resize" => (call.size(1)?.min(length), length.saturating_sub(call.size(1)?)),
            "insert" | "erase" | "replace" if let Some(ty) = iterator => {
                (self.parameters, self.next) = (&self.parameters[ty.len()..], 2);
                let (data, first) = (this.data(self.machine)?.address, call.pointer(1)?.address);
                let end = match self
                    .parameters
                    .strip_prefix("S9_")
                    .or(self.parameters.strip_prefix("S8_"))
                {
                    Some(rest) => {
                        (self.parameters, self.next) = (rest, 3);
                        call.pointer(2)?.address
                    }
                    None => first + u64::from(self.name == "erase"),
                };
                if !(data <= first && first <= end && end - data <= length) {
                    return Err(Stop::undefined("an iterator is outside its string").into());
                }
                (first - data, end - first)
            }
            "insert" if self.skip("m") => (self.position_in(length, 1)?, 0),
            "append" | "pL" | "push_back" | "_M_append" => (length, 0),
            _ if self.skip("mm") => self.range_of(0, 1)?,
            _ => return Err(unknown(call).into()),
        };
        let piece = match self.name {
            "erase" | "_M_erase" | "clear" | "pop_back" => Piece::EMPTY,
            "resize" => {
                let byte = if self.parameters == "mc" { call.byte(2)? } else { 0 };
                Piece::Repeated(Byte::new(byte), call.size(1)?.saturating_sub(length))
            }
            _ => self.piece()?,
        };
        self.check_size((length - range.1).saturating_add(piece.len()), "_M_replace_aux")?;
        this.replace(self.machine, range, piece)?;
        let gives_iterator = iterator.is_some() && self.name != "replace";
        Ok(call.returns(if gives_iterator {
            this.data(self.machine)?.plus(range.0)
        } else {
            this.0
        })?)
    }

    fn search(&mut self, this: CxxString) -> Outcome {
        let call = self.call;
        let wanted = match self.parameters {
            "PKcmm" => self.machine.read_bytes(call.pointer(1)?, call.size(3)?)?,
            "PKcm" => self.machine.read_string(call.pointer(1)?)?,
            "RKS4_m" => CxxString(call.pointer(1)?).contents(self.machine)?.bytes(self.machine)?,
            "cm" => vec![call.byte(1)?],
            _ => return Err(unknown(call).into()),
        };
        let (data, from) = (this.data(self.machine)?, call.size(2)?);
        let size = if self.name.ends_with("_of") { 1 } else { wanted.len() as u64 };
        let Some(last) = this.len(self.machine)?.checked_sub(size) else {
            return Ok(call.returns(NOT_FOUND)?);
        };
        let positions: &mut dyn Iterator<Item = u64> = match self.name {
            "rfind" | "find_last_of" | "find_last_not_of" => &mut (0..=last.min(from)).rev(),
            _ => &mut (from..=last),
        };
        for position in positions {
            let there = self.machine.read_bytes(data.plus(position), size)?;
            if match self.name.ends_with("_of") {
                true => wanted.contains(&there[0]) != self.name.ends_with("_not_of"),
                false => there == wanted,
            } {
                return Ok(call.returns(position)?);
            }
        }
        Ok(call.returns(NOT_FOUND)?)
    }

    fn swap(&mut self, this: CxxString, other: CxxString) -> Step {
        if this.0.address == other.0.address {
            return Ok(());
        }
        let spare = CxxString(self.machine.reserve(OWN, SIZE, 8)?);
        for (to, from) in [(spare, this), (this, other), (other, spare)] {
            to.take_over(self.machine, from)?;
        }
        self.machine.release(spare.0, OWN)
    }

    /// Passes over parameters that are each one letter.
    fn skip(&mut self, letters: &str) -> bool {
        let rest = self.parameters.strip_prefix(letters);
        rest.map(|rest| (self.parameters, self.next) = (rest, self.next + letters.len())).is_some()
    }

    /// The text that the remaining parameters give.
    fn piece(&mut self) -> Outcome<Piece> {
        let (call, at) = (self.call, self.next);
        Ok(match self.parameters.trim_end_matches("RKS3_") {
            "c" => Piece::Repeated(Byte::new(call.byte(at)?), 1),
            "mc" => Piece::Repeated(Byte::new(call.byte(at + 1)?), call.size(at)?),
            "PKc" | "S8_" => Piece::Memory(
                call.pointer(at)?,
                self.machine.read_string(call.pointer(at)?)?.len() as u64,
            ),
            "PKcm" | "S8_m" => Piece::Memory(call.pointer(at)?, call.size(at + 1)?),
            "RKS4_" => CxxString(call.pointer(at)?).contents(self.machine)?,
            "RKS4_mm" => {
                let (start, count) = self.range_of(at, at + 1)?;
                Piece::Memory(CxxString(call.pointer(at)?).data(self.machine)?.plus(start), count)
            }
            // Two pointers or two iterators, whose types the name abbreviates.
            "S8_S8_" | "S9_S9_" | "PcSA_" | "NS6_IPcS4_EESB_" => {
                let (start, end) = (call.pointer(at)?, call.pointer(at + 1)?);
                Piece::Memory(start, end.address.wrapping_sub(start.address))
            }
            _ => return Err(unknown(call).into()),
        })
    }

    /// A position and a count that is cut to fit, in the string that is the argument at `string`.
    fn range_of(&mut self, string: usize, index: usize) -> Outcome<(u64, u64)> {
        let length = CxxString(self.call.pointer(string)?).len(self.machine)?;
        let start = self.position_in(length, index)?;
        Ok((start, self.call.size(index + 1)?.min(length - start)))
    }

    fn position_in(&mut self, length: u64, index: usize) -> Outcome<u64> {
        let start = self.call.size(index)?;
        if start <= length {
            return Ok(start);
        }
        let name = if self.name.starts_with('C') { "basic_string" } else { self.name };
        let problem =
            format!("{name}: __pos (which is {start}) > this->size() (which is {length})");
        Err(self.throw("St12out_of_range", &problem))
    }

    fn check_size(&mut self, size: u64, member: &str) -> Outcome<()> {
        if size > MAX_SIZE { Err(self.throw("St12length_error", member)) } else { Ok(()) }
    }

    fn throw(&mut self, class: &str, problem: &str) -> Interruption {
        let class = StandardClass::named(class).expect("it is in the table");
        let thrown = class.throw(self.machine, format!("basic_string::{problem}").as_bytes());
        thrown.map_or_else(Interruption::Stopped, Interruption::Thrown)
    }
}

fn unknown(call: &Call) -> Stop {
    Stop::refused(format_args!("`@{}`, a member of `std::string`", call.name()))
}

/// The members that never throw, and the private ones that code in the headers calls.
fn accessor(machine: &mut Machine, call: &Call, name: &str, parameters: &str) -> Step<Reply> {
    let this = CxxString(call.pointer(0)?);
    let character = |machine: &mut Machine, index: u64| match index <= this.len(machine)? {
        true => call.returns(this.data(machine)?.plus(index)),
        false => Err(Stop::undefined("an index is outside its string")),
    };
    match (name, parameters) {
        ("D1" | "D2" | "_M_dispose", _) => this.dispose(machine).and(call.returns(this.0)),
        ("size" | "length", _) => call.returns(this.len(machine)?),
        ("empty", _) => call.returns(this.len(machine)? == 0),
        ("capacity", _) => call.returns(this.capacity(machine)?),
        ("max_size", _) => call.returns(MAX_SIZE),
        ("c_str" | "data" | "_M_data" | "begin" | "cbegin" | "front", "v") => {
            call.returns(this.data(machine)?)
        }
        ("end" | "cend" | "back", _) => {
            let index = this.len(machine)?.wrapping_sub((name == "back").into());
            character(machine, index)
        }
        ("rbegin" | "crbegin" | "rend" | "crend", _) => {
            let string = CxxString(call.pointer(1)?);
            let offset = if name.ends_with("begin") { string.len(machine)? } else { 0 };
            let base = string.data(machine)?.plus(offset);
            call.returns(machine.write_pointer(this.0, base)?)
        }
        ("ix", _) => character(machine, call.size(1)?),
        ("get_allocator" | "_M_get_allocator", _) => call.returns(this.0),
        ("_M_data" | "_Alloc_hider", _) => {
            machine.write_pointer(this.0, call.pointer(1)?).and(call.returns(this.0))
        }
        ("_M_local_data", _) => call.returns(this.local()),
        ("_M_is_local", _) => call.returns(this.is_local(machine)?),
        ("_M_capacity", _) => call.returns(machine.write_word(this.local(), call.size(1)?)?),
        ("_M_length", _) => call.returns(this.set_length_only(machine, call.size(1)?)?),
        ("_M_set_length", _) => call.returns(this.set_length(machine, call.size(1)?)?),
        ("_M_destroy", _) => {
            let data = this.data(machine)?;
            call.returns(machine.release(data, NEW)?)
        }
        ("_M_create", _) => {
            let wanted = machine.read_word(call.pointer(1)?)?;
            let (block, capacity) = create(machine, wanted, call.size(2)?)?;
            machine.write_word(call.pointer(1)?, capacity).and(call.returns(block))
        }
        ("_M_mutate", _) => {
            let (range, size) = ((call.size(1)?, call.size(2)?), call.size(4)?);
            let piece = match call.pointer(3)? {
                Pointer { address: 0, .. } => Piece::Repeated(Byte::UNDEF, size),
                start => Piece::Memory(start, size),
            };
            let wanted = this.len(machine)?.wrapping_sub(range.1).saturating_add(size);
            call.returns(this.reallocate(machine, range, piece, wanted)?)
        }
        ("_S_copy" | "_S_move", _) => {
            call.returns(machine.copy(this.0, call.pointer(1)?, call.size(2)?, true)?)
        }
        ("_S_copy_chars", _) => {
            let (from, end) = (call.pointer(1)?, call.pointer(2)?);
            call.returns(machine.copy(
                this.0,
                from,
                end.address.wrapping_sub(from.address),
                true,
            )?)
        }
        _ => Err(unknown(call)),
    }
}
