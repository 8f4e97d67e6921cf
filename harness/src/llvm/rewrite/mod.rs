//! Rewriting finished IR, for the mutator and the reducer.

mod constant;
mod flow;
mod global;
mod instruction;
