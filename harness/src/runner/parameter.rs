//! A property's parameters, with their types erased so that the runner is compiled once.

use std::any::{Any, TypeId};
use std::fmt::Debug;
use std::rc::Rc;

use proptest::strategy::{BoxedStrategy, Just, NewTree, Strategy};
use proptest::test_runner::{Config, RngAlgorithm, TestRng, TestRunner};

use crate::case::{Case, Value};
use crate::program::{Breeder, Program, Reducible};
use crate::random::Random;

/// The values of one case, in the order of the parameters.
pub(super) type Values = Vec<Box<dyn Value>>;

/// A parameter and its strategy.
#[derive(Clone)]
pub struct Parameter {
    pub(super) name: &'static str,
    pub(super) breeder: Option<Breeder>,
    type_id: TypeId,
    strategy: BoxedStrategy<Box<dyn Value>>,
}

/// What a property's body takes its values from.
pub struct Arguments(pub(super) std::vec::IntoIter<Box<dyn Value>>);

/// A parameter's strategy with its own random numbers, which a change to another does not shift.
#[derive(Debug)]
pub(super) struct Seeded {
    strategy: BoxedStrategy<Box<dyn Value>>,
    seed: u64,
}

impl Parameter {
    /// A parameter of the type `T`.
    pub fn new<T: Debug + 'static>(
        name: &'static str,
        strategy: impl Strategy<Value = T> + 'static,
    ) -> Parameter {
        let breeder = Breeder::of(&strategy);
        let strategy = strategy.prop_map(|value| Box::new(value) as Box<dyn Value>).boxed();
        Parameter { name, breeder, type_id: TypeId::of::<T>(), strategy }
    }

    pub(super) fn is<T: 'static>(&self) -> bool {
        self.type_id == TypeId::of::<T>()
    }

    pub(super) fn takes(&self, stored: &dyn Case) -> bool {
        (stored as &dyn Any).type_id() == self.type_id
    }

    pub(super) fn seeded(&self, seed: u64) -> Seeded {
        Seeded { strategy: self.strategy.clone(), seed }
    }
}

impl Seeded {
    pub fn reducible(program: Program) -> Seeded {
        Parameter::new("", Reducible(program)).seeded(0)
    }

    pub fn fixed(stored: Rc<dyn Case>) -> Seeded {
        let strategy = Just(stored).prop_map(|stored| stored.copy() as Box<dyn Value>).boxed();
        Seeded { strategy, seed: 0 }
    }
}

impl Arguments {
    /// The next value.
    pub fn take<T: 'static>(&mut self) -> T {
        let value: Box<dyn Any> = self.0.next().expect("each parameter has a value");
        *value.downcast().expect("a value has its parameter's type")
    }
}

impl Strategy for Seeded {
    type Tree = <BoxedStrategy<Box<dyn Value>> as Strategy>::Tree;
    type Value = Box<dyn Value>;

    fn new_tree(&self, _: &mut TestRunner) -> NewTree<Seeded> {
        self.strategy.new_tree(&mut runner(self.seed))
    }
}

pub(super) fn runner(seed: u64) -> TestRunner {
    let mut random = Random(seed);
    let bytes = [random.next().to_le_bytes(), random.next().to_le_bytes()];
    let config =
        Config { failure_persistence: None, max_shrink_iters: 100_000, ..Config::default() };
    TestRunner::new_with_rng(
        config,
        TestRng::from_seed(RngAlgorithm::XorShift, bytes.as_flattened()),
    )
}
