//! One thread of a search: it turns chunks of soups into censuses, in a batch where it can.

use super::fast_census::FastCensus;
use super::lifespans::Lifespans;
use super::single_soup::{SLEEPING_PERIOD, SingleSoup, prove};
use super::soup_batch::{self, SoupBatch};
use super::{Census, Search};
use crate::ash::PlacedObject;
use crate::ash::cells::cells_in_block;
use crate::ash::stepper::ListStepper;
use crate::{Control, Int, Options, Result};
use std::ops::Range;

/// Roughly the nanoseconds that making a soup and counting its ash take.
const CENSUS_WORK: u64 = 5_000;
/// A batch is wasted on a rule whose soups seldom fall asleep. So when most soups of one have to be
/// run again, batches are tried only this often.
const CHUNKS_BETWEEN_FAILED_BATCHES: u32 = 8;

pub(super) struct SearchWorker<'a> {
    search: &'a Search,
    single: SingleSoup,
    /// The fast path, for two-state 3×3 rules. It gives the same counts as `single`.
    batch: Option<(SoupBatch, FastCensus)>,
    chunks_until_batch: u32,
    pub(super) lifespans: Lifespans,
}

impl<'a> SearchWorker<'a> {
    pub(super) fn new(earlier: &'a Census, options: &Options) -> Result<Self> {
        let search = &earlier.search;
        let single = SingleSoup::new(&search.rule, search.limits, options)?;
        let can_batch = search.rule.is_two_state_3x3()
            && options.budget().available_bytes() >= 2 * soup_batch::MEMORY_BYTES;
        let batch = can_batch
            .then(|| SoupBatch::new(&single.cache.stepper, search.limits, options))
            .transpose()?;
        let batch = batch.map(|batch| (batch, FastCensus::new()));
        let lifespans = Lifespans::new(earlier);
        Ok(Self { search, single, batch, chunks_until_batch: 0, lifespans })
    }

    /// The census of at most [`soup_batch::MAX_SOUPS`] soups, without their lifespans. After an
    /// error the worker must not be used again.
    pub(super) fn run(&mut self, soups: Range<u64>, control: &mut Control) -> Result<Census> {
        let mut census = Census::covering(self.search, soups.clone());
        for number in self.run_batch(soups, &mut census, control)? {
            match self.single.run(&self.search.symmetry.soup(&self.search.seed, number), control)? {
                Some(ash) => {
                    count(&mut census, number, &ash.objects, &self.single.cache.stepper, control)?;
                    self.lifespans.add(number, ash.time as u64, true);
                }
                None => count_unsettled(&mut census, number),
            }
        }
        control.spend(census.soups() * CENSUS_WORK, Int::default)?;
        Ok(census)
    }

    /// Counts the soups that fall asleep in the batch, and returns the numbers of the others.
    fn run_batch(
        &mut self,
        soups: Range<u64>,
        census: &mut Census,
        control: &mut Control,
    ) -> Result<Vec<u64>> {
        self.chunks_until_batch = self.chunks_until_batch.saturating_sub(1);
        let Some((batch, fast_census)) =
            self.batch.as_mut().filter(|_| self.chunks_until_batch == 0)
        else {
            return Ok(soups.collect());
        };
        let Search { symmetry, seed, .. } = self.search;
        let slots = batch.run(soups.clone().map(|number| symmetry.soup(seed, number)), control)?;
        let cache = &mut self.single.cache;
        let mut others = Vec::new();
        for (number, slot) in soups.zip(slots) {
            let Some(time) = slot.asleep_by else {
                others.push(number);
                continue;
            };
            if !(slot.has_two_phases && fast_census.count(&slot.phases, &cache.stepper, number)) {
                let cells = (slot.phases[0].iter()).flat_map(|(corner, cells)| {
                    cells_in_block(*corner, std::slice::from_ref(cells))
                });
                let Some(ash) = prove(cache, cells.collect(), time, SLEEPING_PERIOD, control)?
                else {
                    count_unsettled(census, number);
                    continue;
                };
                count(census, number, &ash.objects, &cache.stepper, control)?;
            }
            count(census, number, &slot.gliders, &cache.stepper, control)?;
            self.lifespans.add(number, time, false);
        }
        fast_census.drain(|code, count, soup| census.add_objects(code, count, soup));
        if 2 * others.len() > slots.len() {
            self.chunks_until_batch = CHUNKS_BETWEEN_FAILED_BATCHES;
        }
        Ok(others)
    }
}

fn count(
    census: &mut Census,
    soup: u64,
    objects: &[PlacedObject],
    stepper: &ListStepper,
    control: &mut Control,
) -> Result<()> {
    for placed in objects {
        let codes = placed.object.parts(stepper, control)?;
        codes.iter().for_each(|code| census.add_objects(code, 1, soup));
    }
    Ok(())
}

fn count_unsettled(census: &mut Census, soup: u64) {
    census.unsettled_count += 1;
    census.list_unsettled(soup);
}
