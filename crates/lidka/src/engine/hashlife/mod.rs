//! The hashlife engine.
