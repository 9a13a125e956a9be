//! From a rule to the code that steps it. Kernels know nothing of edges: they step blocks of cells
//! that already carry a border.
//!
//! B3/S23 is compiled in. Every other rule on bit planes takes one path: its `logic` names truth
//! tables, `circuit` makes gates of those, an engine's [`Layout`] places them among loads, shifts
//! and stores, and `program` turns that into machine code or interprets it.

mod bytes;
mod circuit;
mod compiler;
mod encoding;
mod gate;
mod layout;
pub(crate) mod life;
mod logic;
mod plan;
mod program;
#[cfg(test)]
mod tests;

pub(crate) use bytes::*;
pub(crate) use compiler::Kernel;
pub(crate) use encoding::{Encoding, MAX_PLANES};
pub(crate) use layout::{Cells, Column, Emitter, Layout};
pub(crate) use plan::{BitPlan, Plan};
pub(crate) use program::{Address, Move};
