//! The examples that are the public contract. `just packaging` runs them outside the checkout too.

#[rustfmt::skip]
mod examples;
