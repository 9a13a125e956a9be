//! The table of subcommands, and the way from the arguments to an exit code.

use crate::{census, edit, identify, info, objects, patterns, render, run, search, soup, view};
use clap::{CommandFactory, Parser, Subcommand};
use lidka_cli_shared::{Failure, Outcome, catch_interrupts, exit_code, print};
use std::ffi::OsString;

const EXAMPLES: &str = "\
Examples:
  lidka view gosper-gun                      Watch a built-in pattern
  lidka info acorn -g 5206                   Its population 5,206 generations on
  lidka run pattern.rle -g \"2^40\" -o far.mc  Run a file and save the result
  lidka identify r-pentomino                 What does it settle into?
  echo '[[0,1,0],[0,1,0],[0,1,0]]' | lidka run

Windows' cmd.exe drops a ^ outside double quotes. 2**40 means the same, and needs none there.
`lidka COMMAND --help` has the options and more examples.";

/// Runs Conway's Game of Life and its relatives, exactly and fast
#[derive(Parser)]
#[command(name = "lidka", bin_name = "lidka", after_help = EXAMPLES)]
#[command(arg_required_else_help = true, args_conflicts_with_subcommands = true)]
struct Arguments {
    #[command(subcommand)]
    command: Option<Command>,

    /// Print the version and the instruction set in use, which LIDKA_SIMD can lower
    #[arg(short = 'V', long)]
    version: bool,
}

// Only the options of the subcommand in use are built, which shortens every start. Building
// them replaces the description with that of the options, so both name the same `ABOUT`.
#[derive(Subcommand)]
#[command(defer = true)]
enum Command {
    #[command(about = run::ABOUT)]
    Run(run::RunArgs),
    #[command(about = info::ABOUT)]
    Info(info::InfoArgs),
    #[command(about = soup::ABOUT)]
    Soup(soup::SoupArgs),
    #[command(about = identify::ABOUT)]
    Identify(identify::IdentifyArgs),
    #[command(about = objects::ABOUT)]
    Objects(objects::ObjectsArgs),
    #[command(about = objects::ABOUT_FIND)]
    Find(objects::FindArgs),
    #[command(about = edit::ABOUT)]
    Edit(edit::EditArgs),
    #[command(about = search::ABOUT)]
    Search(search::SearchCommand),
    #[command(about = census::ABOUT)]
    Census(census::CensusArgs),
    #[command(about = render::ABOUT)]
    Render(render::RenderArgs),
    #[command(about = view::ABOUT)]
    View(view::ViewArgs),
    /// List the built-in patterns
    Patterns(patterns::PatternsArgs),
    /// Write a completion script for a shell
    #[command(after_help = "Example:\n  source <(lidka completions bash)")]
    Completions {
        /// The shell that will read the script
        shell: clap_complete::Shell,
    },
}

/// The subcommands and their options.
pub fn command() -> clap::Command {
    Arguments::command()
}

/// Runs the command that `arguments` name, after the program's own name, and gives the exit code.
pub fn main(arguments: Vec<OsString>) -> u8 {
    exit_code(dispatch(Arguments::parse_from(arguments)))
}

fn dispatch(arguments: Arguments) -> Outcome {
    let instruction_set = lidka::check_instruction_set().map_err(Failure::usage)?;
    let Some(command) = arguments.command else {
        return print(format_args!("lidka {} ({instruction_set})", env!("CARGO_PKG_VERSION")));
    };
    // The viewer has a terminal to restore, so it takes its signals itself.
    if !matches!(command, Command::View(_)) {
        catch_interrupts();
    }
    match command {
        Command::Run(command) => command.run(),
        Command::Info(command) => command.run(),
        Command::Soup(command) => command.run(),
        Command::Identify(command) => command.run(),
        Command::Objects(command) => command.run(),
        Command::Find(command) => command.run(),
        Command::Edit(command) => command.run(),
        Command::Search(command) => search::run(&command),
        Command::Census(command) => command.run(),
        Command::Render(command) => command.run(),
        Command::View(command) => command.run(),
        Command::Patterns(command) => command.run(),
        Command::Completions { shell } => {
            let mut script = Vec::new();
            clap_complete::generate(shell, &mut Arguments::command(), "lidka", &mut script);
            print(String::from_utf8_lossy(&script).trim_end())
        }
    }
}

#[test]
fn the_options_are_consistent() {
    Arguments::command().debug_assert();
}

#[test]
fn building_a_subcommand_keeps_its_description() {
    let (listed, mut built) = (Arguments::command(), Arguments::command());
    built.build();
    for (listed, built) in listed.get_subcommands().zip(built.get_subcommands()) {
        assert!(listed.get_about().is_some() && built.get_long_about().is_none());
        assert_eq!(listed.get_about(), built.get_about());
    }
}
