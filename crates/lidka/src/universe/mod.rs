//! The universe module.
