//! What a pattern is or turns into ([`identify`]), where its parts are ([`objects`], [`find`]), and
//! what random soups leave ([`search`]).
//!
//! Every verdict is established on the cells. Where that cannot be done within the [`Limits`], the
//! answer is [`Kind::Unknown`].

mod apgcode;
mod census;
mod cycle;
mod fate;
mod find;
mod grid;
mod growth;
mod identify;
mod lifespan;
mod listing;
mod names;
mod objects;
mod report;
mod rewind;
mod run;
pub(crate) mod search;
mod split;
mod table;

pub use find::{Match, Matches, find, replace};
pub use identify::identify;
#[cfg(feature = "pictures")]
pub(crate) use listing::CellList;
#[cfg(feature = "internal")]
pub use names::apgcode_of_name;
pub use objects::{Object, Objects, objects};
pub use report::{Class, Growth, Identification, Kind, Limit, Seen};
pub use rewind::rewind;
pub use search::{Census, LongLived, Search, Symmetry, search};

/// No pattern is followed further than this.
const MAX_GENERATIONS: u64 = 1 << 40;

/// How far a pattern is followed before its fate counts as unknown.
///
/// ```
/// let limits = lidka::analysis::Limits::new().max_generations(10_000_000);
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Limits {
    generations: u64,
    population: u64,
}

impl Limits {
    /// The limits that suit one pattern: 1,000,000 generations and 500,000 cells.
    pub const fn new() -> Self {
        Self { generations: 1_000_000, population: 500_000 }
    }

    /// The limits of a new [`Search`]: 120,000 generations and 30,000 cells.
    pub const fn for_soups() -> Self {
        Self { generations: 120_000, population: 30_000 }
    }

    /// Gives up after this many generations, or 2^40 if that is fewer. A proof that has begun by
    /// then may look further. Unless the limit is set below that of [`new`](Self::new),
    /// [`identify`] does not count the generations that it skips on the way to a collision.
    #[must_use]
    pub fn max_generations(mut self, generations: u64) -> Self {
        self.generations = generations.min(MAX_GENERATIONS);
        self
    }

    /// Gives up when a pattern on an unbounded grid has more cells than this, and more than twice
    /// as many as it started with.
    #[must_use]
    pub fn max_population(mut self, cells: u64) -> Self {
        self.population = cells;
        self
    }

    /// These limits, but for those that are given.
    pub(crate) fn changed(self, generations: Option<u64>, population: Option<u64>) -> Self {
        let limits = generations.into_iter().fold(self, Self::max_generations);
        population.into_iter().fold(limits, Self::max_population)
    }

    /// The limit on generations.
    pub const fn generations(&self) -> u64 {
        self.generations
    }

    /// The limit on cells.
    pub const fn population(&self) -> u64 {
        self.population
    }
}

impl Default for Limits {
    fn default() -> Self {
        Self::new()
    }
}
