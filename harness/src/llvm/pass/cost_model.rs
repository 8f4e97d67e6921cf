use std::rc::Rc;

use crate::llvm::{Func, Machine, Owned};

pointer_types! {
    /// An `llvm::TargetTransformInfo`.
    pub struct CostModel;
}

shim! { Func:
    fn cost_model(self, machine: Option<Machine>) -> Owned<CostModel>;
}

shim! { CostModel:
    fn delete(self);
}

freed_by_delete!(CostModel);

/// The cost model that a pass gets for a function, with the machine that it borrows.
pub struct Costs {
    pub model: Owned<CostModel>,
    _machine: Option<Rc<Owned<Machine>>>,
}

impl Costs {
    /// Of a function that is in a module.
    pub fn of(function: Func) -> Costs {
        let machine = machine_of(function);
        Costs { model: function.cost_model(machine.as_ref().map(|it| ***it)), _machine: machine }
    }
}

/// None if the function's module has no target that LLVM knows.
pub(super) fn machine_of(function: Func) -> Option<Rc<Owned<Machine>>> {
    let triple = function.module().expect("the function is in a module").triple();
    if triple.is_empty() { None } else { Machine::shared(&triple).ok() }
}
