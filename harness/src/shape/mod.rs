//! The `shape` layer.
