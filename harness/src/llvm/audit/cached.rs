use crate::llvm::{Block, Func, Inst, Owned, Val};

pointer_types! {
    /// The `llvm::FunctionAnalysisManager` of a pipeline that is running.
    pub struct CachedAnalyses;
    /// An `llvm::MemorySSA`.
    pub struct MemorySsa;
    /// An `llvm::MemoryAccess`.
    pub struct Access;
}

shim_enum! {
    /// An analysis that comes down to pairs of blocks.
    pub enum Relation {
        /// Each block with its immediate dominator.
        Dominators,
        PostDominators,
        /// Each block with the header of each loop that it is in.
        Loops,
    }
}

// Each of these takes a function that has a body and verifies.
shim! { CachedAnalyses:
    /// The pairs, one after the other, or none if the analysis is not cached. The function stands
    /// for no block. A block may have been freed: only compare it.
    pub fn relation(self, function: Func, which: Relation) -> Vec<Val>;
    /// Computes dominators, loops, and the ScalarEvolution of each value and loop.
    pub fn fill_evolution(self, function: Func);
    /// Computes post-dominators and MemorySSA.
    pub fn fill_others(self, function: Func);
    /// LLVM's verifier of a cached ScalarEvolution, which prints its complaint and aborts.
    pub fn verify_evolution(self, function: Func);
    pub fn memory_ssa(self, function: Func) -> Option<MemorySsa>;
    pub fn fresh_memory_ssa(self, function: Func) -> Owned<MemorySsa>;
}

shim! { Func:
    pub fn fresh_relation(self, which: Relation) -> Vec<Val>;
    /// What LLVM's own check of a pass that claims no change compares.
    pub fn structural_hash(self) -> u64;
}

shim! { MemorySsa:
    pub fn on_entry(self) -> Access;
    pub fn phi_of(self, block: Block) -> Option<Access>;
    pub fn access_of(self, instruction: Inst) -> Option<Access>;
    /// The phi comes first.
    pub fn accesses_in(self, block: Block) -> Vec<Access>;
    fn delete(self);
}

shim! { Access:
    pub fn is_definition(self) -> bool;
    /// Of a use or a definition.
    pub fn defining(self) -> Option<Access>;
    /// Of a phi.
    pub fn incoming_from(self, block: Block) -> Option<Access>;
}

freed_by_delete!(MemorySsa);
