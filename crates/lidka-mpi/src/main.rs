//! `lidka-mpi`: boards and soup searches shared out between the ranks of an MPI job.
//!
//! Every rank runs the same code. The library steps, reads and writes, and `lidka_cli_shared`
//! supplies options and messages; this package only says which rank does what. [`world`] has the
//! rule that keeps an error on one rank from leaving the others waiting.

mod band;
mod grid;
mod load;
mod pbm;
mod rle;
mod run;
mod search;
mod world;

use clap::{Parser, Subcommand};
use lidka_cli_shared::{Failure, SearchArgs, exit_code, search_usage};
use std::process::ExitCode;
use world::{Collective, Stop, World};

const EXAMPLES: &str = "\
Examples:
  mpirun -np 4 lidka-mpi run --soup 65536x65536 --seed 1 --edges wrap -g 1000 -o end.pbm
  mpirun -np 4 lidka-mpi run end.pbm --until 1e6 --checkpoint saved.pbm --resume -o far.rle.gz
  mpirun -np 4 lidka-mpi info end.pbm -g 100
  mpirun -np 4 lidka-mpi search --soups 1e8 --census mine.json

--threads and --memory are for each rank.";

/// Runs Life boards and soup searches on the ranks of an MPI job
#[derive(Parser)]
#[command(name = "lidka-mpi", version, after_help = EXAMPLES)]
struct Arguments {
    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand)]
enum Command {
    /// Advance a board and write the result as PBM or RLE
    #[command(after_help = EXAMPLES)]
    Run(run::RunArgs),
    /// Advance a board and report its population and bounds
    #[command(after_help = EXAMPLES)]
    Info(run::InfoArgs),
    /// Run random soups and count the objects they leave
    #[command(after_help = EXAMPLES, override_usage = search_usage("lidka-mpi"))]
    Search(SearchArgs),
}

fn main() -> ExitCode {
    let arguments = match Arguments::try_parse() {
        // Help and the version need no MPI.
        Err(help) if !help.use_stderr() => help.exit(),
        arguments => arguments,
    };
    let Some(world) = World::join() else {
        return exit_code(Err(Failure::input("MPI could not be started"))).into();
    };
    // Dropping `world` waits for every rank, so none exits before the message is printed.
    match arguments.map(|arguments| dispatch(&world, arguments.command)) {
        Ok(Ok(())) => ExitCode::SUCCESS,
        Ok(Err(Stop::Here(failure))) => exit_code(Err(failure)).into(),
        Ok(Err(Stop::Elsewhere { code })) => code.into(),
        Err(usage_error) => {
            if world.is_root() {
                let _ = usage_error.print();
            }
            Failure::usage(usage_error).code().into()
        }
    }
}

fn dispatch(world: &World, command: Command) -> Collective {
    world.agree(lidka::check_instruction_set().map_err(Failure::usage))?;
    match command {
        Command::Run(command) => command.run(world),
        Command::Info(command) => command.run(world),
        Command::Search(command) => search::run(world, &command),
    }
}
