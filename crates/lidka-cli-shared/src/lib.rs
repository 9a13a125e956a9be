//! What the `lidka` and `lidka-mpi` commands share: options, loading, output, messages and exit
//! codes. **This is not a public interface**, and may change in any release.
//!
//! A command returns an [`Outcome`]. Results go through [`print`] or [`OutputArgs`], and everything
//! else through [`warn`] or a [`Failure`], so that a closed pipe never panics.

#![doc(hidden)]

mod census;
mod checkpoint;
mod failure;
mod given;
mod input;
mod interrupt;
mod messages;
mod output;
mod report;
mod search;
mod seeds;
mod streams;
mod text;
mod values;

pub use {census::*, checkpoint::*, failure::*, input::*, interrupt::*, messages::*, output::*};
pub use {report::*, search::*, seeds::*, streams::*, text::*, values::*};
