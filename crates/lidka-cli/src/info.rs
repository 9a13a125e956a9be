//! `lidka info`: advance a pattern and report its rule, generation, population and bounds.

use crate::progress::advance;
use crate::query::QueryArgs;
use crate::series::SeriesArgs;
use lidka::Universe;
use lidka_cli_shared::{InputArgs, Outcome, Report};

pub(crate) const ABOUT: &str = "Advance a pattern and report its population and bounds";

const EXAMPLES: &str = "\
Examples:
  lidka info acorn -g 5206
  lidka info glider -g \"2^200\" --json
  lidka soup 512x512 | lidka info -g 1000 --edges wrap";

#[derive(clap::Args)]
#[command(about = ABOUT, after_help = EXAMPLES)]
pub(crate) struct InfoArgs {
    #[command(flatten)]
    query: QueryArgs,

    #[command(flatten)]
    series: SeriesArgs,

    #[command(flatten)]
    input: InputArgs,
}

impl InfoArgs {
    pub(crate) fn run(self) -> Outcome {
        let document = self.input.load()?;
        let name = document.name().map(str::to_owned);
        let (rule, topology) = (document.rule().clone(), document.topology().clone());
        let (generation, population, bounds) =
            if self.query.generations.is_zero() && !self.series.is_wanted() {
                let pattern = document.pattern();
                (document.generation().clone(), pattern.population(), pattern.bounds())
            } else {
                let mut universe = Universe::new(document, &self.input.options())?;
                if self.series.is_wanted() {
                    return self.series.run(&mut universe, &self.query.generations);
                }
                advance(&mut universe, &self.query.generations)?;
                (universe.generation(), universe.population(), universe.bounds())
            };
        Report { name, rule, topology, generation, population, bounds }.print(self.query.json)
    }
}
