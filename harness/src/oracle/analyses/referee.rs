//! Follows the events of a run, and tests each rule where it applies.

use rustc_hash::{FxHashMap, FxHashSet};

use super::claim::{Count, LoopRule, Rule, ValueRule};
use super::term::Moment;
use crate::interpret::{
    Event, Function, FunctionId, Int, Kind, Machine, MemoryAccess, Pointer, Provenance, Site, Slot,
    Value,
};

/// The position of a rule that a run broke, and what the run did.
type Breach = (usize, String);

pub struct Referee {
    /// Whether a run has put each rule to the test.
    pub tested: Vec<bool>,
    rules: Vec<Rule>,
    /// The rules of each instruction and parameter.
    of_slot: FxHashMap<Slot, Vec<usize>>,
    /// The rules of the loops that may leave from each block.
    of_block: FxHashMap<u32, Vec<usize>>,
    /// The header of each loop, paired with each of its blocks.
    loops: FxHashSet<(u32, u32)>,
}

/// One call of the function.
struct Activation {
    registers: Vec<Option<Int>>,
    iterations: Vec<u64>,
    /// The blocks that ran, with each cycle cut out.
    path: Vec<u32>,
    /// The last access of each instruction whose block is on the path.
    accesses: Vec<Option<(Pointer, u64)>>,
    /// The values that are not yet tested. The phis of a block take theirs all at once.
    waiting: Vec<Slot>,
}

impl Referee {
    pub fn new(rules: Vec<Rule>, loops: FxHashSet<(u32, u32)>) -> Referee {
        let (of_slot, of_block) = Default::default();
        let mut referee =
            Referee { tested: vec![false; rules.len()], rules, of_slot, of_block, loops };
        for (index, rule) in referee.rules.iter().enumerate() {
            let (table, keys) = match *rule {
                Rule::Value(slot, _) => (&mut referee.of_slot, vec![slot]),
                Rule::Apart(first, second) => (&mut referee.of_slot, vec![first, second]),
                Rule::Loop(_, ref exiting, _) => (&mut referee.of_block, exiting.clone()),
            };
            keys.iter().for_each(|&key| table.entry(key).or_default().push(index));
        }
        referee
    }

    pub fn follow(
        &mut self,
        machine: &Machine,
        id: FunctionId,
        events: &[Event],
    ) -> Result<(), Breach> {
        let function = &machine.program.functions[id];
        let slot_of = |site: Site| {
            site.0
                .checked_sub(function.first_site)
                .filter(|&slot| (slot as usize) < function.first_constant())
        };
        let mut calls: Vec<Activation> = Vec::new();
        for event in events {
            match (event, calls.last_mut()) {
                (&Event::Enter(entered), _) if entered == id => {
                    calls.push(Activation::of(function))
                }
                (&Event::Leave(left), Some(_)) if left == id => _ = calls.pop(),
                (&Event::Block(owner, block), Some(call)) if owner == id => {
                    self.test_values(machine, call)?;
                    self.test_exits(machine, call, block)?;
                    let is_backedge =
                        call.path.last().is_some_and(|&from| self.loops.contains(&(block, from)));
                    call.enter(function, block, is_backedge);
                }
                (Event::Value(site, value), Some(call)) if let Some(slot) = slot_of(*site) => {
                    let block = call.path.last().map(|&block| &function.blocks[block as usize]);
                    let has_later_peer =
                        block.is_none_or(|it| it.start <= slot && slot + 1 < it.after_phis);
                    call.define(function, slot, value);
                    if !has_later_peer {
                        self.test_values(machine, call)?;
                    }
                }
                (Event::Access(access), Some(call)) if let Some(slot) = slot_of(access.site) => {
                    self.test_access(call, slot, access)?
                }
                _ => {}
            }
        }
        Ok(())
    }

    fn test_values(&mut self, machine: &Machine, call: &mut Activation) -> Result<(), Breach> {
        for slot in std::mem::take(&mut call.waiting) {
            let Some(actual) = &call.registers[slot as usize] else { continue };
            for &index in self.of_slot.get(&slot).into_iter().flatten() {
                let Rule::Value(_, rule) = &self.rules[index] else { continue };
                let seen = match rule {
                    ValueRule::Equals(term) => {
                        let Some(claimed) = term.value(&call.moment(machine)) else { continue };
                        (claimed != *actual)
                            .then(|| format!("it is {actual}, and the expression is {claimed}"))
                    }
                    ValueRule::SignedRange(range) => {
                        let is_in = actual.fits(128, true)
                            && range.contains(&(actual.sext(128).low128() as i128));
                        (!is_in).then(|| format!("it is {actual}"))
                    }
                    ValueRule::UnsignedRange(range) => {
                        let is_in = actual.fits(128, false) && range.contains(&actual.low128());
                        (!is_in).then(|| format!("it is {}", unsigned(actual)))
                    }
                };
                self.tested[index] = true;
                seen.map_or(Ok(()), |seen| Err((index, seen)))?;
            }
        }
        Ok(())
    }

    /// For each loop that the edge to a block leaves.
    fn test_exits(&mut self, machine: &Machine, call: &Activation, to: u32) -> Result<(), Breach> {
        let Some(&from) = call.path.last() else { return Ok(()) };
        for &index in self.of_block.get(&from).into_iter().flatten() {
            let Rule::Loop(header, _, rule) = &self.rules[index] else { continue };
            if self.loops.contains(&(*header, to)) {
                continue;
            }
            let backedges = call.iterations[*header as usize];
            let ran = format_args!("its header ran {} times", backedges + 1);
            let seen = match rule {
                &LoopRule::Multiple(multiple) => {
                    (!(backedges + 1).is_multiple_of(multiple.into())).then(|| ran.to_string())
                }
                &LoopRule::Count(Count::Backedges(Some(exiting)), _) if exiting != from => continue,
                LoopRule::Count(count, term) => {
                    let Some(claimed) = term.value(&call.moment(machine)) else { continue };
                    let holds = match count {
                        Count::Trips => claimed == Int::new(term.width, (backedges + 1).into()),
                        Count::Backedges(_) => claimed.saturated() == backedges,
                        Count::MostBackedges => claimed.saturated() >= backedges,
                    };
                    (!holds).then(|| format!("{ran}, and the expression is {}", unsigned(&claimed)))
                }
            };
            self.tested[index] = true;
            seen.map_or(Ok(()), |seen| Err((index, seen)))?;
        }
        Ok(())
    }

    fn test_access(
        &mut self,
        call: &mut Activation,
        slot: Slot,
        access: &MemoryAccess,
    ) -> Result<(), Breach> {
        let (pointer, size) = (access.pointer, access.size);
        // An address that was an integer may have been guessed, which LLVM need not allow for.
        call.accesses[slot as usize] =
            (pointer.provenance != Provenance::ANY).then_some((pointer, size));
        for &index in self.of_slot.get(&slot).into_iter().flatten() {
            let Rule::Apart(first, second) = self.rules[index] else { continue };
            let [Some((a, a_size)), Some((b, b_size))] =
                [first, second].map(|it| call.accesses[it as usize])
            else {
                continue;
            };
            self.tested[index] = true;
            let distance = b.address.wrapping_sub(a.address);
            if a.provenance.object() == b.provenance.object()
                && (distance < a_size || distance.wrapping_neg() < b_size)
            {
                let distance = distance as i64;
                return Err((
                    index,
                    format!(
                        "they touch {a_size} and {b_size} bytes, the second at offset {distance} from the first"
                    ),
                ));
            }
        }
        Ok(())
    }
}

fn unsigned(int: &Int) -> Int {
    int.zext(int.width() + 1)
}

impl Activation {
    fn of(function: &Function) -> Activation {
        Activation {
            registers: vec![None; function.first_constant()],
            iterations: vec![0; function.blocks.len()],
            path: Vec::new(),
            accesses: vec![None; function.instructions.len()],
            waiting: Vec::new(),
        }
    }

    fn moment<'a>(&'a self, machine: &'a Machine) -> Moment<'a> {
        Moment { machine, registers: &self.registers, iterations: &self.iterations }
    }

    fn enter(&mut self, function: &Function, block: u32, is_backedge: bool) {
        let earlier = self.path.iter().rposition(|&it| it == block);
        for left in self.path.drain(earlier.unwrap_or(self.path.len())..) {
            let left = &function.blocks[left as usize];
            self.accesses[left.start as usize..left.end as usize].fill(None);
        }
        let count = &mut self.iterations[block as usize];
        *count = if is_backedge { *count + 1 } else { 0 };
        self.path.push(block);
    }

    fn define(&mut self, function: &Function, slot: Slot, value: &Value) {
        self.registers[slot as usize] = match (value, &function.types[slot as usize].kind) {
            (Value::Int(int), _) => Some(int.clone()),
            (Value::Pointer(pointer), &Kind::Pointer { index_width, .. }) => {
                Some(Int::new(index_width, pointer.address.into()))
            }
            _ => None,
        };
        self.waiting.push(slot);
    }
}
