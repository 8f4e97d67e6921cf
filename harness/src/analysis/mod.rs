//! The `analysis` layer.
