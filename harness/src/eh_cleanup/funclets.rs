use rustc_hash::{FxHashMap, FxHashSet};

use crate::llvm::eh::{CallSite, ScopePad};
use crate::llvm::{Func, Inst, Opcode};

/// Knows which funclets may be given an edge to a new outermost pad.
///
/// All edges out of a funclet must lead to one place. So once a funclet unwinds to a pad of the
/// function, nothing inside it unwinds to the caller, even if it is written that way.
#[derive(Default)]
pub struct Funclets {
    unwind_locally: FxHashSet<ScopePad>,
    answers: FxHashMap<ScopePad, bool>,
}

impl Funclets {
    pub fn of(function: Func) -> Funclets {
        let mut unwind_locally = FxHashSet::default();
        for end in function.blocks().filter_map(|block| block.terminator()) {
            let mut exited = match end.opcode() {
                Opcode::LLVMInvoke => CallSite::of(end).funclet(),
                Opcode::LLVMCleanupRet => Some(ScopePad::ended_by(end)),
                Opcode::LLVMCatchSwitch => Some(ScopePad::of(end)),
                _ => continue,
            };
            let Some(entered) = end.unwind_destination().and_then(ScopePad::starting) else {
                continue;
            };
            // An earlier edge out of the same pad has marked the rest of the way.
            while let Some(pad) = exited
                && exited != entered.parent()
                && unwind_locally.insert(pad)
            {
                exited = pad.parent();
            }
        }
        Funclets { unwind_locally, answers: FxHashMap::default() }
    }

    /// Whether an exception can go from inside `scope` straight to the caller.
    pub fn is_open_to_caller(&mut self, mut scope: Option<ScopePad>) -> bool {
        let mut passed = Vec::new();
        let answer = loop {
            let Some(pad) = scope else { break true };
            if self.unwind_locally.contains(&pad) {
                break false;
            }
            // Unreachable pads may be nested in a circle, which this entry breaks.
            if let Some(known) = self.answers.get(&pad) {
                break *known;
            }
            self.answers.insert(pad, false);
            passed.push(pad);
            scope = pad.parent();
        };
        self.answers.extend(passed.into_iter().map(|pad| (pad, answer)));
        answer
    }
}

/// The `catchswitch` of the handler that a call is in, if that unwinds to a pad of the function.
pub fn switch_unwinding_locally(call: CallSite) -> Option<Inst> {
    call.funclet()?.switch().filter(|switch| switch.unwind_destination().is_some())
}
