//! The options of the commands that report on one generation of a pattern.

use lidka::Int;
use lidka_cli_shared::parse_generations;

// A doc comment here would become the description of each command.
#[derive(clap::Args)]
pub(crate) struct QueryArgs {
    /// Advance this many generations first, such as 1000, 1e6, "2^100" or 2**100
    #[arg(short, long, value_name = "N", default_value = "0")]
    #[arg(value_parser = parse_generations, allow_negative_numbers = true)]
    pub(crate) generations: Int,

    /// Print one JSON object
    #[arg(long)]
    pub(crate) json: bool,
}
