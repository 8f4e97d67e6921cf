//! Infers the types of constants from their uses, by unification.

use std::rc::Rc;

use crate::ir::types::{Count, Type};

#[derive(Default)]
pub struct Inference {
    variables: Vec<Variable>,
    met_rust: bool,
}

struct Variable {
    solution: Option<Type>,
    fallback: Fallback,
}

/// What a variable becomes if no use decides. Of two that are unified, the later here wins.
#[derive(Clone, Copy, PartialEq, PartialOrd)]
pub enum Fallback {
    None,
    I32,
    /// For a counter or an index.
    I64,
    Ptr,
    F64,
    /// It is the type of something that the macro cannot see.
    RunTime,
}

impl Inference {
    pub fn fresh(&mut self, fallback: Fallback) -> Type {
        self.met_rust |= fallback == Fallback::RunTime;
        self.variables.push(Variable { solution: None, fallback });
        Type::Variable(self.variables.len() - 1)
    }

    pub fn known_at_run_time(&mut self) -> Type {
        self.fresh(Fallback::RunTime)
    }

    pub fn needed_the_run(&self) -> bool {
        self.met_rust
    }

    /// Follows solved variables, at the top of the type only.
    pub fn head<'a>(&'a self, mut ty: &'a Type) -> &'a Type {
        while let Type::Variable(index) = ty
            && let Some(solution) = &self.variables[*index].solution
        {
            ty = solution;
        }
        ty
    }

    /// The type with every solved variable replaced.
    pub fn resolved(&self, ty: &Type) -> Type {
        match self.head(ty) {
            Type::Row(row, count, element) => {
                Type::Row(*row, *count, Rc::new(self.resolved(element)))
            }
            Type::Struct(fields) => {
                Type::Struct(fields.iter().map(|it| self.resolved(it)).collect())
            }
            other => other.clone(),
        }
    }

    /// Gives the unsolved variables in `ty` at least this fallback.
    pub fn prefer(&mut self, ty: &Type, fallback: Fallback) {
        match self.head(ty).clone() {
            Type::Variable(index) if self.variables[index].fallback < fallback => {
                self.variables[index].fallback = fallback;
            }
            whole => whole.parts().iter().for_each(|part| self.prefer(part, fallback)),
        }
    }

    /// Makes two types equal, unless they cannot be.
    pub fn unify(&mut self, left: &Type, right: &Type) -> bool {
        match (self.head(left).clone(), self.head(right).clone()) {
            // The newer one points to the older, which keeps the chains short.
            (Type::Variable(left), Type::Variable(right)) => {
                left == right || self.solve(left.max(right), Type::Variable(left.min(right)))
            }
            (Type::Variable(index), other) | (other, Type::Variable(index)) => {
                self.solve(index, other)
            }
            (Type::Late(_), other) | (other, Type::Late(_)) => {
                self.prefer(&other, Fallback::RunTime);
                other != Type::Void
            }
            (Type::Ptr(left, _), Type::Ptr(right, _)) => left == right,
            (Type::Row(row, count, element), Type::Row(other_row, other_count, other)) => {
                let differ =
                    matches!((count, other_count), (Count::Known(a), Count::Known(b)) if a != b);
                row == other_row && !differ && self.unify(&element, &other)
            }
            (Type::Struct(left), Type::Struct(right)) => {
                left.len() == right.len() && left.iter().zip(&*right).all(|(a, b)| self.unify(a, b))
            }
            (left, right) => left == right,
        }
    }

    fn solve(&mut self, index: usize, solution: Type) -> bool {
        if self.occurs(index, &solution) {
            return false;
        }
        self.prefer(&solution, self.variables[index].fallback);
        self.variables[index].solution = Some(solution);
        true
    }

    fn occurs(&self, index: usize, ty: &Type) -> bool {
        let ty = self.head(ty);
        *ty == Type::Variable(index) || ty.parts().iter().any(|part| self.occurs(index, part))
    }

    pub fn apply_fallbacks(&mut self) {
        for Variable { solution, fallback } in
            self.variables.iter_mut().filter(|it| it.solution.is_none())
        {
            *solution = match fallback {
                Fallback::I32 => Some(Type::Int(32)),
                Fallback::I64 => Some(Type::Int(64)),
                Fallback::Ptr => Some(Type::PTR),
                Fallback::F64 => Some(Type::Float(64)),
                Fallback::None | Fallback::RunTime => None,
            };
        }
    }

    /// Whether nothing has given the type, or a part of it, and nothing will at run time.
    pub fn is_undecided(&self, ty: &Type) -> bool {
        match self.head(ty) {
            Type::Variable(index) => self.variables[*index].fallback == Fallback::None,
            whole => whole.parts().iter().any(|part| self.is_undecided(part)),
        }
    }

    pub fn depends_on_the_run(&self, ty: &Type) -> bool {
        match self.head(ty) {
            Type::Variable(index) => self.variables[*index].fallback == Fallback::RunTime,
            other => other.is_unknown(),
        }
    }

    /// For each variable, its type if all of that is known.
    pub fn solutions(&self) -> Vec<Option<Type>> {
        fn is_closed(ty: &Type) -> bool {
            !matches!(ty, Type::Variable(_)) && ty.parts().iter().all(is_closed)
        }
        let solution = |index| Some(self.resolved(&Type::Variable(index))).filter(is_closed);
        (0..self.variables.len()).map(solution).collect()
    }
}
