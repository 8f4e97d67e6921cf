//! Holds the analyses that are still cached after a pass against fresh ones.

use rustc_hash::FxHashSet;

use crate::llvm::audit::{CachedAnalyses, Relation};
use crate::llvm::{Func, Val};

/// What the analysis is called, and what it says about a block.
fn words(relation: Relation) -> [&'static str; 2] {
    match relation {
        Relation::Dominators => ["the dominator tree", "what dominates"],
        Relation::PostDominators => ["the post-dominator tree", "what post-dominates"],
        Relation::Loops => ["LoopInfo", "which loops hold"],
    }
}

/// The analysis's name and how it is wrong, if it is cached and stale.
pub fn stale_relation(
    analyses: CachedAnalyses,
    function: Func,
    relation: Relation,
) -> Option<(&'static str, String)> {
    let cached = analyses.relation(function, relation);
    if cached.is_empty() {
        return None;
    }
    let fresh = function.fresh_relation(relation);
    if cached == fresh {
        return None;
    }
    let [cached, fresh] = [cached, fresh]
        .map(|pairs| pairs.chunks(2).map(|pair| (pair[0], pair[1])).collect::<FxHashSet<_>>());
    let wrong: FxHashSet<Val> = cached.symmetric_difference(&fresh).map(|pair| pair.0).collect();
    let [name, question] = words(relation);
    let detail = match function.blocks().find(|block| wrong.contains(block)) {
        Some(block) => format!("it differs from a fresh one on {question} `{}`", block.reference()),
        None if wrong.is_empty() => return None,
        None => "it still has a block that is no longer in the function".to_owned(),
    };
    Some((name, detail))
}
