//! The `lit` layer.
