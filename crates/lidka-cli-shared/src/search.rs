//! The options of a soup search, and the printing of its census.

use crate::seeds::{fresh_seed, quoted, soup_options};
use crate::{Failure, Outcome, ResourceArgs, parse_count, print};
use lidka::analysis::{Census, Limits, Search, Symmetry};
use lidka::{Rule, Topology};
use std::ops::Range;
use std::path::PathBuf;

const EXAMPLES: &str = "\
Examples:
  lidka search --soups 100000
  lidka search --soups 1e6 --seed mine --symmetry D8_1 --json
  lidka search --soups 1000 --rule B36/S23

The soups are apgsearch's. Nothing is sent anywhere.";

const SYMMETRY_HELP: &str = "C1, C2_1, C2_2, C2_4, C4_1, C4_4, D2_+1, D2_+2, D2_x, D4_+1, D4_+2, \
                             D4_+4, D4_x1, D4_x4, D8_1 or D8_4";

/// The options of a soup search.
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct SearchArgs {
    /// How many soups to run, such as 20000 or 1e6
    #[arg(long, value_name = "N", value_parser = parse_count)]
    soups: u64,

    /// Any text; the same seed gives the same soups everywhere [default: a new one]
    #[arg(long, value_name = "S")]
    seed: Option<String>,

    /// The number of the first soup
    #[arg(long, value_name = "N", default_value = "0", value_parser = parse_count)]
    first_soup: u64,

    #[arg(long, default_value = "C1", help = SYMMETRY_HELP)]
    symmetry: Symmetry,

    /// The rule, with no grid
    #[arg(long, default_value = "B3/S23")]
    rule: String,

    /// Look here for .rule files
    #[arg(long = "rule-dir", value_name = "DIR", value_hint = clap::ValueHint::DirPath)]
    rule_dirs: Vec<PathBuf>,

    /// Count a soup as unsettled after this many generations
    #[arg(long, value_name = "N", default_value_t = Limits::for_soups().generations())]
    #[arg(value_parser = parse_count)]
    max_generations: u64,

    /// Count a soup as unsettled when it has more cells than this
    #[arg(long, value_name = "N", default_value_t = Limits::for_soups().population())]
    #[arg(value_parser = parse_count)]
    max_population: u64,

    /// Print one JSON object
    #[arg(long)]
    json: bool,

    /// Threads and memory.
    #[command(flatten)]
    pub resources: ResourceArgs,
}

impl SearchArgs {
    /// The seed that was given, or a new one.
    pub fn seed(&self) -> String {
        self.seed.clone().unwrap_or_else(|| format!("lidka_{}_", fresh_seed()))
    }

    /// The search that these options and `seed` describe, and the numbers of its soups.
    ///
    /// # Errors
    /// If the rule or the numbers cannot be used.
    pub fn plan(&self, seed: &str) -> Outcome<(Search, Range<u64>)> {
        let rule = self.rule()?;
        let end = self.first_soup.checked_add(self.soups);
        let end = end.ok_or_else(|| {
            Failure::usage("--first-soup and --soups must add up to less than 2^64")
        })?;
        let limits =
            Limits::new().max_generations(self.max_generations).max_population(self.max_population);
        let search = Search::new(rule, seed, self.symmetry).map_err(about_rule)?;
        Ok((search.limits(limits), self.first_soup..end))
    }

    /// Prints a census of that search.
    ///
    /// # Errors
    /// If standard output fails.
    pub fn print(&self, census: &Census, seed: &str) -> Outcome {
        if self.json {
            return print(census.to_json());
        }
        let rule = match self.rule()? {
            rule if rule == Rule::default() => String::new(),
            rule => format!(" --rule {}", quoted(&rule.to_string())),
        };
        let options = soup_options(seed, self.symmetry);
        print(format_args!("{census}\n\nTo write soup N: lidka soup {options}{rule} --number N"))
    }

    fn rule(&self) -> Outcome<Rule> {
        match Rule::parse_with_grid(&self.rule, &self.rule_dirs).map_err(about_rule)? {
            (rule, topology) if topology == Topology::PLANE => Ok(rule),
            _ => Err(Failure::usage("soups run on the unbounded plane: give --rule no grid")),
        }
    }
}

fn about_rule(error: lidka::Error) -> Failure {
    Failure::from(error).about("--rule")
}
