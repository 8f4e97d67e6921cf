use rustc_hash::FxHashMap;

use crate::llvm::{Func, Mod};

/// Functions that leave frames without unwinding them, or mark where such a jump lands.
const JUMPS: &[&str] = &[
    "setjmp",
    "_setjmp",
    "_setjmp3",
    "_setjmpex",
    "sigsetjmp",
    "__sigsetjmp",
    "__mingw_setjmp",
    "__intrinsic_setjmp",
    "__intrinsic_setjmpex",
    "llvm.eh.sjlj.setjmp",
    "longjmp",
    "_longjmp",
    "siglongjmp",
    "__longjmp_chk",
    "__mingw_longjmp",
    "emscripten_longjmp",
    "llvm.eh.sjlj.longjmp",
    "setcontext",
    "swapcontext",
    "llvm.experimental.guard",
];

impl Mod {
    /// Each function that calls `setjmp`, `longjmp` or their like, with that callee.
    ///
    /// They come in the module's order. Any of the `declarations` that returns twice counts.
    pub fn non_local_jumps(self, declarations: &[Func]) -> Vec<(Func, Func)> {
        let named = JUMPS.iter().filter_map(|name| self.function(name));
        let mut callees = FxHashMap::<Func, Vec<Func>>::default();
        for jump in named.chain(declarations.iter().copied().filter(|it| it.returns_twice())) {
            for caller in jump.call_sites().into_iter().filter_map(|call| call.caller()) {
                let known = callees.entry(caller).or_default();
                if !known.contains(&jump) {
                    known.push(jump);
                }
            }
        }
        if callees.is_empty() {
            return Vec::new();
        }
        let mut pairs = Vec::new();
        for caller in self.functions() {
            pairs.extend(callees.remove(&caller).into_iter().flatten().map(|jump| (caller, jump)));
        }
        pairs
    }
}
