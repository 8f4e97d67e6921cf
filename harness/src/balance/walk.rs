use rustc_hash::FxHashSet;

use super::fault::{Cause, Exit, Fault};
use super::nesting::confined_pads;
use super::runtime::Runtime;
use super::selector::{Lookups, Thrown, decided_successor};
use super::visited::{MOST_SELECTORS, State, Visited};
use super::work::is_work;
use crate::llvm::eh::{CallSite, Intrinsic, LandingPad, Personality, ScopePad};
use crate::llvm::{Block, Func, Inst, Opcode, Val};

/// A hook that the module lacks is `None`.
pub struct Hooks<'a> {
    pub entry: Option<Val>,
    pub exit: Option<Val>,
    pub entry_name: &'a str,
    pub exit_name: &'a str,
    pub may_nest: bool,
}

impl Hooks<'_> {
    pub fn include(&self, callee: Val) -> bool {
        self.entry == Some(callee) || self.exit == Some(callee)
    }
}

/// One of the shortest paths on which the hooks do not pair up, in a function that verifies.
pub fn find_fault(function: Func, hooks: &Hooks, runtime: &Runtime) -> Option<Fault> {
    // Following selectors only takes paths away, and most functions pass without that work.
    Walk::new(function, hooks, runtime, None).run()?;
    Walk::new(function, hooks, runtime, Some(Lookups::default())).run()
}

/// What is wrong, and at which instruction.
type Step<T = ()> = Result<T, (Cause, Inst)>;

struct Walk<'a> {
    function: Func,
    hooks: &'a Hooks<'a>,
    runtime: &'a Runtime,
    personality: Personality,
    /// Whether a hardware fault unwinds the function, so that any call may throw.
    sees_faults: bool,
    visited: Visited,
    /// Present if selectors are followed.
    lookups: Option<Lookups>,
    confined: Option<FxHashSet<ScopePad>>,
    /// Each state whose block called a hook, with that call.
    hook_calls: Vec<(usize, Inst)>,
}

impl<'a> Walk<'a> {
    fn new(
        function: Func,
        hooks: &'a Hooks,
        runtime: &'a Runtime,
        lookups: Option<Lookups>,
    ) -> Walk<'a> {
        let personality = function.personality_used().map_or(Personality::Other, Personality::of);
        Walk {
            function,
            hooks,
            runtime,
            personality,
            sees_faults: runtime.unwinds_on_fault(personality),
            visited: Visited::default(),
            lookups,
            confined: None,
            hook_calls: Vec::new(),
        }
    }

    fn run(mut self) -> Option<Fault> {
        let block = self.function.entry()?;
        self.visited.add(State {
            block,
            open_entries: 0,
            has_exited: false,
            funclet: None,
            thrown: None,
            previous: None,
        });
        let mut index = 0;
        while let Some(state) = self.visited.states.get(index) {
            if let Err((cause, at)) = self.enter(State { previous: Some(index), ..state.clone() }) {
                return Some(Fault { cause, at, path: self.visited.path_to(index) });
            }
            index += 1;
        }
        if self.hook_calls.is_empty() {
            return Some(Fault {
                cause: Cause::NeverEntered,
                at: block.first()?,
                path: vec![block],
            });
        }
        // Had an exit been in reach of such a block, one of its counts would have failed there.
        let is_saturated = |index: usize| self.visited.is_saturated(&self.visited.states[index]);
        let &(index, at) = self.hook_calls.iter().rfind(|(index, _)| is_saturated(*index))?;
        Some(Fault { cause: Cause::Drift, at, path: self.visited.path_to(index) })
    }

    fn enter(&mut self, state: State) -> Step {
        let first = state.block.after_phis();
        if !matches!(first.opcode(), Opcode::LLVMLandingPad) {
            return self.read(state, first);
        }
        let pad = LandingPad::of(first);
        let arrivals = self.runtime.arrivals(self.personality, pad);
        match arrivals.skip {
            Some(exit @ Exit::SkippedPad) => self.unwind(&state, exit, first)?,
            // LLVM infers `nounwind` from such a pad, so the attribute proves nothing.
            Some(exit) => self.leave(&state, exit, first)?,
            None => {}
        }
        let is_followed = |all: &Vec<_>| self.lookups.is_some() && all.len() <= MOST_SELECTORS;
        let Some(selectors) = arrivals.selectors.filter(is_followed) else {
            return self.read(state, first);
        };
        selectors.into_iter().try_for_each(|selector| {
            self.read(State { thrown: Some(Thrown::new(pad, selector)), ..state.clone() }, first)
        })
    }

    fn read(&mut self, mut state: State, first: Inst) -> Step {
        let mut inst = first;
        while let Some(next) = inst.next() {
            self.check_order(&state, inst)?;
            match (inst.opcode(), &mut state.thrown, &mut self.lookups) {
                (Opcode::LLVMCall, ..) => {
                    let call = CallSite::of(inst);
                    if !self.count_hook(&mut state, call)? && self.may_throw(call) {
                        self.throw_from(&state, call)?;
                    }
                    if call.is_noreturn() {
                        return Ok(());
                    }
                }
                (Opcode::LLVMCleanupPad | Opcode::LLVMCatchPad, ..) => {
                    state.funclet = Some(ScopePad::of(inst));
                }
                (Opcode::LLVMLoad, Some(thrown), _) => thrown.load(inst),
                (Opcode::LLVMStore, Some(thrown), Some(lookups)) => thrown.store(inst, lookups),
                _ => {}
            }
            inst = next;
        }
        self.check_order(&state, inst)?;
        self.read_terminator(state, inst)
    }

    /// The entry hook comes before all work, and the exit hook after it.
    fn check_order(&self, state: &State, inst: Inst) -> Step {
        let is_hook = || inst.is_call_site() && self.hooks.include(CallSite::of(inst).target());
        if self.hooks.may_nest || state.open_entries > 0 || is_hook() {
            return Ok(());
        }
        match (is_work(inst, state.has_exited), state.has_exited) {
            (false, _) => Ok(()),
            (true, false) => Err((Cause::WorkBeforeEntry, inst)),
            (true, true) => Err((Cause::WorkAfterExit, inst)),
        }
    }

    fn read_terminator(&mut self, mut state: State, end: Inst) -> Step {
        match end.opcode() {
            // In a funclet, `ret` is undefined.
            Opcode::LLVMRet if state.funclet.is_some() => {}
            Opcode::LLVMRet => self.leave(&state, Exit::Return, end)?,
            Opcode::LLVMResume => self.unwind(&state, Exit::Resume, end)?,
            Opcode::LLVMInvoke => {
                let call = CallSite::of(end);
                let is_hook = self.count_hook(&mut state, call)?;
                if !call.is_noreturn() {
                    self.go(state.clone(), end.successor(0));
                }
                if !is_hook && (self.may_throw(call) || self.may_fault(call)) {
                    self.go_to_pad(&state, end.successor(1));
                }
            }
            Opcode::LLVMCleanupRet => match end.unwind_destination() {
                Some(pad) => self.go_to_pad(&state, pad),
                None => self.unwind(&state, Exit::CleanupReturn, end)?,
            },
            Opcode::LLVMCatchSwitch => self.read_catch_switch(&state, end)?,
            Opcode::LLVMCatchRet => {
                state.funclet = ScopePad::ended_by(end).parent().and_then(ScopePad::parent);
                self.go(state, end.successor(0));
            }
            Opcode::LLVMBr | Opcode::LLVMSwitch
                if let Some(only) = decided_successor(end, state.thrown.as_ref()) =>
            {
                self.go(state, only);
            }
            _ => {
                (0..end.successor_count()).for_each(|at| self.go(state.clone(), end.successor(at)))
            }
        }
        Ok(())
    }

    fn read_catch_switch(&mut self, state: &State, switch: Inst) -> Step {
        let unwind = switch.unwind_destination();
        for handler in state.block.successors().filter(|&block| Some(block) != unwind) {
            self.go_to_pad(state, handler);
        }
        // WebAssembly's `catch (...)` lets the exceptions of other languages pass.
        let is_msvc = matches!(self.personality, Personality::MsvcCxx | Personality::MsvcSeh);
        let mut handlers = state.block.successors().filter(|&block| Some(block) != unwind);
        let takes_all = is_msvc
            && handlers.any(|block| ScopePad::starting(block).is_some_and(ScopePad::names_no_type));
        match unwind {
            _ if takes_all => {}
            Some(pad) => self.go_to_pad(state, pad),
            None if self.is_confined(ScopePad::of(switch)) => {}
            None => self.unwind(state, Exit::NoHandler, switch)?,
        }
        Ok(())
    }

    /// Says whether the call is of a hook.
    fn count_hook(&mut self, state: &mut State, call: CallSite) -> Step<bool> {
        let callee = call.target();
        if !self.hooks.include(callee) {
            return Ok(false);
        }
        // A block that returns may be shared with a funclet, for which it is dead code.
        let returns = || state.block.last().is_some_and(|end| end.opcode() == Opcode::LLVMRet);
        if call.funclet() != state.funclet && !(state.funclet.is_some() && returns()) {
            return Err((Cause::WrongBundle, call.inst()));
        }
        self.hook_calls.extend(state.previous.map(|index| (index, call.inst())));
        state.open_entries = if self.hooks.entry == Some(callee) {
            if !self.hooks.may_nest && (state.open_entries > 0 || state.has_exited) {
                return Err((Cause::SecondEntry, call.inst()));
            }
            state.open_entries + 1
        } else {
            state.has_exited = !self.hooks.may_nest;
            state.open_entries.checked_sub(1).ok_or((Cause::Unmatched, call.inst()))?
        };
        Ok(true)
    }

    fn throw_from(&mut self, state: &State, call: CallSite) -> Step {
        let exit = match call.funclet() {
            Some(pad) if pad.switch().and_then(Inst::unwind_destination).is_some() => {
                Exit::CallInHandler
            }
            Some(pad) if self.is_confined(pad) => return Ok(()),
            _ if call.is_nounwind() => Exit::FaultInCall,
            _ => Exit::Call,
        };
        self.unwind(state, exit, call.inst())
    }

    fn may_throw(&self, call: CallSite) -> bool {
        let can_throw = match call.intrinsic() {
            Some(intrinsic) => intrinsic == Intrinsic::Throwing,
            None => !call.is_assembly_that_stays(),
        };
        can_throw && (self.sees_faults || !call.is_nounwind())
    }

    /// Whether a hardware fault can take the unwind edge of a call that throws nothing.
    fn may_fault(&self, call: CallSite) -> bool {
        self.sees_faults || call.intrinsic() == Some(Intrinsic::FaultScope)
    }

    fn is_confined(&mut self, pad: ScopePad) -> bool {
        self.confined.get_or_insert_with(|| confined_pads(self.function)).contains(&pad)
    }

    fn unwind(&self, state: &State, exit: Exit, at: Inst) -> Step {
        let is_ruled_out = self.function.is_nounwind() && !self.sees_faults;
        if is_ruled_out { Ok(()) } else { self.leave(state, exit, at) }
    }

    fn leave(&self, state: &State, exit: Exit, at: Inst) -> Step {
        match state.open_entries {
            0 if self.hooks.may_nest || state.has_exited => Ok(()),
            0 => Err((Cause::Unhooked { exit }, at)),
            open_entries => Err((Cause::Unanswered { open_entries, exit }, at)),
        }
    }

    fn go(&mut self, mut state: State, block: Block) {
        if let (Some(thrown), Some(lookups)) = (&mut state.thrown, &mut self.lookups) {
            thrown.cross_edge(state.block, block, lookups);
        }
        self.visited.add(State { block, ..state });
    }

    fn go_to_pad(&mut self, state: &State, block: Block) {
        self.visited.add(State { block, funclet: None, thrown: None, ..*state });
    }
}
