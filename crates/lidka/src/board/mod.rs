//! The board module.
