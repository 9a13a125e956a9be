//! An exact and very fast engine for Conway's Game of Life and its relatives.

mod error;
mod geometry;
mod int;

mod budget;
mod control;
mod options;
mod parallel;
mod rule;
mod simd;

mod kernel;
mod pattern;

pub mod board;
mod engine;
mod format;

mod universe;

pub mod analysis;
pub mod picture;

pub use control::{CancelFlag, Control, Progress};
pub use error::{Error, ErrorKind, Result};
pub use format::*;
pub use geometry::Rect;
pub use int::Int;
pub use options::{EngineKind, Options};
pub use pattern::*;
pub use rule::*;
pub use simd::{check_instruction_set, instruction_sets};
pub use universe::*;
