use crate::llvm::{Block, Func, Inst};

/// How many functions are read side by side.
pub const BATCH: usize = 32;

/// Brings functions into the processor's cache.
///
/// On a large module most of the transform's time is spent waiting for each instruction to tell
/// where the next one is. Walking several functions in turn lets those waits overlap.
pub fn preload(functions: &[Func]) {
    let start = |block: Block| Some((block, block.first()?));
    let mut cursors: Vec<(Block, Inst)> =
        functions.iter().filter_map(|function| start(function.entry()?)).collect();
    while cursors.len() > 1 {
        let mut index = 0;
        while index < cursors.len() {
            let (block, inst) = cursors[index];
            inst.callee();
            match inst.next() {
                Some(next) => cursors[index].1 = next,
                None => match block.next().and_then(start) {
                    Some(cursor) => cursors[index] = cursor,
                    None => _ = cursors.swap_remove(index),
                },
            }
            index += 1;
        }
    }
}
