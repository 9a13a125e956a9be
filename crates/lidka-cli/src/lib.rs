//! The `lidka` command. **This library is not a public interface**, and may change in any release.
//! It exists so that `lidka-mpi` can share options, loading, output, messages and exit codes.
//! Programs that embed Life want the `lidka` crate.
//!
//! Each subcommand is a module with an options struct and a `run` method that returns an
//! [`Outcome`]. Results go through `print` or [`OutputArgs`], and everything else through
//! [`warn`] or a [`Failure`], so that a closed pipe never panics.

#![doc(hidden)]

mod checkpoint;
mod command;
mod failure;
mod input;
mod interrupt;
mod output;
mod progress;
mod text;
mod values;

mod identify;
mod info;
mod patterns;
mod render;
mod run;
mod search;
mod series;
mod soup;
mod view;

pub use checkpoint::{CheckpointArgs, Timer};
pub use command::main;
pub use failure::{Failure, Outcome, exit_code};
pub use info::Report;
pub use input::{InputArgs, ResourceArgs};
pub use interrupt::{DeferredInterrupt, catch_interrupts, interrupt_flag, signal_code};
pub use output::{OutputArgs, warn};
pub use search::SearchArgs;
pub use values::{parse_count, parse_density, parse_generations, parse_seed, parse_size};

use output::print;
use progress::watched;
