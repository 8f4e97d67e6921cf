//! The `balance` layer.
