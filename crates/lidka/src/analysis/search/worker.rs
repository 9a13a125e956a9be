//! Turning chunks of soups into censuses, with settlers that the threads of a search share.

use super::lifespans::Lifespans;
use super::settle::{Code, Outcome, Settler};
use super::{Census, Search};
use crate::parallel::lock;
use crate::{Control, Int, Options, Result};
use std::ops::Range;
use std::sync::Mutex;

/// Roughly the nanoseconds that making a soup and counting its ash take.
const CENSUS_WORK: u64 = 2_000;

/// A settler for each thread. They last from round to round, and so does what they have learned.
pub(super) struct Workers {
    search: Search,
    options: Options,
    idle: Mutex<Vec<Settler>>,
}

impl Workers {
    /// The options are those of one thread.
    pub(super) fn new(search: &Search, options: Options) -> Self {
        Self { search: search.clone(), options, idle: Mutex::default() }
    }

    /// Lends a settler, which is dropped if the job fails.
    fn with_settler<T>(&self, job: impl FnOnce(&mut Settler) -> Result<T>) -> Result<T> {
        let Self { search, options, idle } = self;
        let new = || Settler::new(&search.plain_rule(), search.limits, options);
        let taken = lock(idle).pop();
        let mut settler = taken.map_or_else(new, Ok)?;
        let value = job(&mut settler)?;
        lock(idle).push(settler);
        Ok(value)
    }

    /// The census of some soups. Their lifespans are only noted in `lifespans`.
    pub(super) fn run(
        &self,
        soups: Range<u64>,
        lifespans: &mut Lifespans,
        control: &mut Control,
    ) -> Result<Census> {
        self.with_settler(|settler| {
            let mut census = Census::covering(&self.search, soups.clone());
            let (mut cells, mut ash) = (Vec::new(), Vec::new());
            // For each code, its count and first soup.
            let mut tallies = hashbrown::HashMap::<Code, (u64, u64)>::new();
            for number in soups {
                match settler.run(self.search.cells(number, &mut cells)?, &mut ash, control)? {
                    Outcome::Settled { by, is_loose } => lifespans.add(number, by, is_loose),
                    Outcome::Grows => {}
                    Outcome::Unsettled => census.add_unsettled(number),
                }
                ash.drain(..).for_each(|code| tallies.entry(code).or_insert((0, number)).0 += 1);
                control.spend(CENSUS_WORK, Int::default)?;
            }
            for (code, (count, soup)) in tallies {
                census.add_objects(settler.apgcode(code), count, soup);
            }
            Ok(census)
        })
    }

    /// The exact lifespan of a soup that settles, or perhaps `None` if it is less than `least`.
    pub(super) fn lifespan(
        &self,
        soup: u64,
        least: u64,
        control: &mut Control,
    ) -> Result<Option<u64>> {
        self.with_settler(|settler| {
            settler.lifespan(self.search.cells(soup, &mut Vec::new())?, least, control)
        })
    }
}
