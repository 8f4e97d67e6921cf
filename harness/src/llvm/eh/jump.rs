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
    "llvm.eh.return.i32",
    "llvm.eh.return.i64",
    "setcontext",
    "swapcontext",
    "llvm.experimental.guard",
];

impl Mod {
    /// Each function that calls `setjmp`, `longjmp` or their like, with that callee.
    ///
    /// They come in the module's order. Any of the `declarations` that returns twice counts.
    pub fn non_local_jumps(self, declarations: &[Func]) -> Vec<(Func, Func)> {
        // An `asm` label starts with `\x01`, and has any `_` that the target puts before a name.
        let spellings = JUMPS.iter().flat_map(|name| ["", "\x01", "\x01_"].map(|it| [it, *name]));
        let named = spellings.filter_map(|parts| self.function(&parts.concat()));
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
