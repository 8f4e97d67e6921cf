//! The `eh_cleanup` layer.
