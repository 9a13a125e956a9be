//! An exact and very fast engine for Conway's Game of Life and its relatives.
//!
//! A [`Reader`] turns a file into a [`Document`]: a [`Pattern`] with its [`Rule`] and [`Topology`].
//! A [`Universe`] runs it to any generation, under a [`Control`] if the call may be long.
//!
//! ```
//! use lidka::{Options, Universe};
//!
//! let mut universe = Universe::new("r-pentomino".parse()?, &Options::new())?;
//! universe.advance(1_000_000_000)?;
//! assert_eq!(universe.population(), 116.into());
//! # Ok::<(), lidka::Error>(())
//! ```
//!
//! [`board`] steps boards in your own memory, [`analysis`] says what a pattern is, and [`picture`]
//! draws it.
//!
//! The features `threads` and `pictures` are on by default. The feature `internal` is for the
//! project's own programs: what it adds is not public interface, and may change in any release.

mod error;
mod geometry;
mod int;
mod json;
mod packing;
mod text;

mod budget;
mod control;
mod options;
mod parallel;
mod rule;
mod simd;

mod document;
mod kernel;
mod pattern;

mod ash;
mod engine;
mod format;

mod universe;

pub mod analysis;
pub mod board;
pub mod picture;

#[cfg(feature = "internal")]
#[doc(hidden)]
pub mod editor;
#[cfg(feature = "internal")]
#[doc(hidden)]
pub mod internal;

#[cfg(test)]
mod layers;

#[cfg(doctest)]
#[doc = include_str!("../../../docs/library.md")]
#[doc = include_str!("../../../docs/classic.md")]
mod manual {}

pub use control::{CancelFlag, Control, Progress};
pub use document::{Document, Format};
pub use error::{Error, ErrorKind, Result};
#[cfg(not(target_family = "wasm"))]
pub use format::write_atomically;
pub use format::{Builtin, Reader, Writer, builtins};
pub use geometry::Rect;
pub use int::Int;
pub use options::{EngineKind, Options};
pub use pattern::{Pattern, Soup, Transform};
pub use rule::{Edges, Rule, Topology};
pub use simd::{check_instruction_set, instruction_sets};
pub use universe::Universe;
