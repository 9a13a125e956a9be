//! Population against generation, for `lidka info`.

use crate::Outcome;
use lidka::{Int, Universe};

#[derive(clap::Args)]
pub(crate) struct SeriesArgs {}

impl SeriesArgs {
    /// Whether these options replace the usual report.
    pub(crate) fn is_wanted(&self) -> bool {
        false
    }

    pub(crate) fn run(&self, universe: &mut Universe, generations: &Int) -> Outcome {
        crate::progress::advance(universe, generations)
    }
}
