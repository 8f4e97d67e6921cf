//! The `emit` layer.
