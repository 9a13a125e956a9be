//! `lidka identify`: say what a pattern is, or what it turns into.

use crate::progress::control_with_bar;
use lidka::Int;
use lidka::analysis::{Kind, Limits, identify};
use lidka_cli_shared::{InputArgs, Outcome, parse_count, print};

pub(crate) const ABOUT: &str = "Say what a pattern is, or what it settles into";

const EXAMPLES: &str = "\
Examples:
  lidka identify glider
  lidka identify acorn --json
  lidka soup 32x32 | lidka identify --edges wrap";

#[derive(clap::Args)]
#[command(about = ABOUT, after_help = EXAMPLES)]
pub(crate) struct IdentifyArgs {
    /// Print one JSON object
    #[arg(long)]
    json: bool,

    /// Give up after this many generations
    #[arg(long, value_name = "N", default_value_t = Limits::new().generations())]
    #[arg(value_parser = parse_count)]
    max_generations: u64,

    /// Give up when the pattern has grown past this many cells
    #[arg(long, value_name = "N", default_value_t = Limits::new().population())]
    #[arg(value_parser = parse_count)]
    max_population: u64,

    #[command(flatten)]
    input: InputArgs,
}

impl IdentifyArgs {
    pub(crate) fn run(self) -> Outcome {
        let document = self.input.load()?;
        let limits =
            Limits::new().max_generations(self.max_generations).max_population(self.max_population);
        let start = document.generation();
        let span = start.clone()..start + Int::from(limits.generations());
        let report = identify(
            &document,
            &limits,
            &self.input.options(),
            &mut control_with_bar("generation", span),
        )?;
        if self.json {
            print(report.to_json())
        } else if report.kind() == Kind::Unknown {
            print(format_args!(
                "{report}\n--max-generations and --max-population raise the limits."
            ))
        } else {
            print(report)
        }
    }
}
