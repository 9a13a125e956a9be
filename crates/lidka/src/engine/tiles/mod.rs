//! The tiles engine.
