use std::ffi::c_void;

use super::query::Query;
use super::{Expr, Loop, RawExpr, Scev};
use crate::error::Blame;

/// LLVM's own objects, lent to a user's C++ for the length of [`Scev::with_raw`].
///
/// This is for bindings that you write by hand; [`include_cpp!`](crate::include_cpp) needs none.
/// The C++ must be built against the LLVM in use, and must keep none of the pointers.
pub struct RawAnalyses<'s, 'w> {
    pub(super) query: &'s Query<'s, 'w>,
}

impl<'w> Scev<'w> {
    /// Lends the analyses of the function as it is now. A crash in `body` fails only this test.
    ///
    /// ```
    /// # use ir_harness::prelude::*;
    /// # let world = &IrWorld::new();
    /// use ir_harness::analysis::RawExpr;
    ///
    /// let f = ir!(world, fn f(x: i64) { let y = x + 1; });
    /// let y = world.scev(f).of(f.y);
    /// let back = world.scev(f).with_raw(|raw| {
    ///     let pointer = raw.expr(y); // for your C++, along with `raw.scalar_evolution()`
    ///     // SAFETY: it is an expression of this ScalarEvolution.
    ///     raw.adopt(unsafe { RawExpr::new(pointer) })
    /// });
    /// assert_eq!(back, Some(y));
    /// ```
    #[track_caller]
    pub fn with_raw<T>(self, body: impl FnOnce(&RawAnalyses<'_, 'w>) -> T) -> T {
        let world = self.subject.world;
        world.expose();
        self.subject
            .ask(|query| Ok(world.keeping_builder_seated(|| body(&RawAnalyses::of(query)))))
            .or_panic()
    }
}

impl<'s, 'w> RawAnalyses<'s, 'w> {
    pub(super) fn of(query: &'s Query<'s, 'w>) -> RawAnalyses<'s, 'w> {
        query.watch_tables();
        query.session.was_lent.set(true);
        RawAnalyses { query }
    }

    /// An `llvm::ScalarEvolution *`.
    pub fn scalar_evolution(&self) -> *mut c_void {
        self.query.evolution().address().pointer()
    }

    /// An `llvm::LoopInfo *`.
    pub fn loop_info(&self) -> *mut c_void {
        self.query.session.loops().address().pointer()
    }

    /// An `llvm::DominatorTree *`.
    pub fn dominator_tree(&self) -> *mut c_void {
        self.query.session.dominators().address().pointer()
    }

    /// An `llvm::PostDominatorTree *`.
    pub fn post_dominator_tree(&self) -> *mut c_void {
        self.query.session.post_dominators().address().pointer()
    }

    /// An `llvm::AAResults *`, as `opt` makes it by default.
    pub fn alias_analysis(&self) -> *mut c_void {
        self.query.session.aliases().address().pointer()
    }

    /// An `llvm::AssumptionCache *`.
    pub fn assumption_cache(&self) -> *mut c_void {
        self.query.session.library().facts.assumption_cache().pointer()
    }

    /// An `llvm::TargetLibraryInfo *`, for the module's triple.
    pub fn target_library_info(&self) -> *mut c_void {
        self.query.session.library().facts.library_info().pointer()
    }

    /// An `llvm::TargetTransformInfo *`, for the module's triple and the function's target
    /// attributes. Without a target it is LLVM's default one, as in `opt`.
    pub fn target_transform_info(&self) -> *mut c_void {
        self.query.session.cost_model().address().pointer()
    }

    /// The `llvm::Function *` that these analyses are of.
    pub fn function(&self) -> *mut c_void {
        self.query.session.function.address().pointer()
    }

    /// A `const llvm::DataLayout *`.
    pub fn data_layout(&self) -> *const c_void {
        self.query.world.ir().data_layout_address().pointer()
    }

    /// The `const llvm::SCEV *` of an expression.
    #[track_caller]
    pub fn expr(&self, expr: Expr<'w>) -> *const c_void {
        self.query.node(expr).or_panic().address().pointer()
    }

    /// The `llvm::Loop *` of a loop.
    #[track_caller]
    pub fn natural_loop(&self, natural_loop: Loop<'w>) -> *mut c_void {
        self.query.loop_node(natural_loop).or_panic().address().pointer()
    }

    /// Makes a checked expression of what the C++ returned, unless that is no expression.
    pub fn adopt(&self, expr: RawExpr) -> Option<Expr<'w>> {
        expr.0.map(|node| self.query.expr(node))
    }
}
