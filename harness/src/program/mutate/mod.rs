//! One seeded mutator for any module. A new program is an empty function or a shape, mutated.
//!
//! Passes match a few instructions that share operands and have related constants, and uniform
//! noise seldom forms those. So new code is a short chain, and each link takes its other operand
//! from what the chain is already made of. Those relatives are read from the IR, so the same code
//! extends a user's function and one of its own.

mod attribute;
mod branch;
mod call;
mod chain;
mod constant;
mod edge;
mod edit;
mod float;
mod function;
mod idiom;
mod integer;
mod kin;
mod lanes;
mod library;
mod loops;
mod memory;
mod mutator;
mod neighbours;
mod object;
mod operand;
mod prune;
mod range;
mod site;
mod splice;
mod statement;
mod style;
mod tune;
mod twin;
mod vary;
mod width;

pub(super) use self::edge::restore_dominance;
pub(super) use self::mutator::Mutator;
pub(super) use self::site::{funclet_of, is_data, is_site};
pub(super) use self::twin::with_a_twin;
pub(super) use self::vary::free_operands;
pub(super) use self::width::with_another_type;
