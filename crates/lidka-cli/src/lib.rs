//! The `lidka` command. **This library is not a public interface**, and may change in any release.
//! Programs that embed Life want the `lidka` crate.
//!
//! Each subcommand is a module with an options struct and a `run` function. `lidka_cli_shared` has
//! the options, output and exit codes that `lidka-mpi` uses too.

#![doc(hidden)]

mod census;
mod command;
mod progress;
mod query;
mod sampling;

mod edit;
mod identify;
mod info;
mod objects;
mod patterns;
mod render;
mod run;
mod search;
mod series;
mod soup;
mod view;

pub use command::{command, main};
