use crate::llvm::analysis::Fingerprint;
use crate::llvm::{Func, Mod, Owned, Val};

/// Enough of some functions to tell whether a pass has changed them.
pub struct Digest {
    functions: Vec<(Func, Contents)>,
    /// Each global and its initialiser, for a pass on the module.
    globals: Vec<(Val, Option<Val>)>,
}

enum Contents {
    /// For LLVM's own passes, which count a new alignment, flag or attribute as no change.
    Structure(u64),
    Everything(Owned<Fingerprint>),
}

/// What has changed.
pub enum Change {
    Function(Func),
    Globals,
}

impl Digest {
    pub fn of(functions: &[Func], module: Option<Mod>, is_exact: bool) -> Digest {
        let contents = |function: Func| {
            if !is_exact {
                return Contents::Structure(function.structural_hash());
            }
            let fingerprint = function.context().new_fingerprint();
            fingerprint.take_function(function);
            Contents::Everything(fingerprint)
        };
        let globals = module.filter(|_| is_exact).map(Mod::globals).unwrap_or_default();
        let initializer = |it: Val| it.is_global_variable().then(|| it.initial_value()).flatten();
        Digest {
            functions: functions.iter().map(|function| (*function, contents(*function))).collect(),
            globals: globals.into_iter().map(|global| (global, initializer(global))).collect(),
        }
    }

    pub fn change_since(&self, earlier: &Digest) -> Option<Change> {
        let mut pairs = self.functions.iter().zip(&earlier.functions);
        if let Some(((function, _), _)) = pairs.find(|(new, old)| new != old) {
            return Some(Change::Function(*function));
        }
        (self.functions.len() != earlier.functions.len() || self.globals != earlier.globals)
            .then_some(Change::Globals)
    }
}

impl PartialEq for Contents {
    fn eq(&self, other: &Contents) -> bool {
        match (self, other) {
            (Contents::Structure(ours), Contents::Structure(theirs)) => ours == theirs,
            (Contents::Everything(ours), Contents::Everything(theirs)) => ours.matches(**theirs),
            _ => false,
        }
    }
}
