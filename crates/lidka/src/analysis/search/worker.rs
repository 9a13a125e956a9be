//! One thread's share of a search.

use super::dish::{Dish, SLEEPING_PERIOD, prove};
use super::lifespans::Lifespans;
use super::sieve::Sieve;
use super::tray::{self, Tray};
use super::{Census, Search};
use crate::analysis::ash::Placed;
use crate::analysis::cells::cells_in_block;
use crate::analysis::stepper::Stepper;
use crate::{Control, Int, Options, Result};
use std::ops::Range;

/// Roughly the nanoseconds that making a soup and counting its ash take.
const CENSUS_WORK: u64 = 5_000;
/// A tray is time lost on a rule whose soups seldom sleep.
const TURNS_BETWEEN_FAILED_TRAYS: u32 = 8;

pub(super) struct Worker<'a> {
    search: &'a Search,
    options: &'a Options,
    dish: Dish,
    /// The fast way, for two-state 3×3 rules. It counts each soup just as the dish would.
    tray: Option<(Tray, Sieve)>,
    turns_without_tray: u32,
    pub(super) lifespans: Lifespans,
}

impl<'a> Worker<'a> {
    pub(super) fn new(earlier: &'a Census, options: &'a Options) -> Result<Self> {
        let search = &earlier.search;
        let dish = Dish::new(&search.rule, search.limits, options)?;
        let has_tray = search.rule.is_two_state_3x3()
            && options.budget().available_bytes() >= 2 * tray::MEMORY_BYTES;
        let tray = has_tray
            .then(|| Tray::new(&dish.catalogue.stepper, search.limits, options))
            .transpose()?;
        let tray = tray.map(|tray| (tray, Sieve::new()));
        let lifespans = Lifespans::new(earlier);
        Ok(Self { search, options, dish, tray, turns_without_tray: 0, lifespans })
    }

    /// The census of at most [`tray::MAX_PLOTS`] soups, without their lifespans. After an error the
    /// worker is good for no more.
    pub(super) fn run(&mut self, soups: Range<u64>, control: &mut Control) -> Result<Census> {
        let mut census = Census::new(self.search);
        census.add_soups(soups.clone());
        for number in self.run_tray(soups, &mut census, control)? {
            match self.dish.run(&self.search.symmetry.soup(&self.search.seed, number), control)? {
                Some(ash) => {
                    count(
                        &mut census,
                        number,
                        &ash.objects,
                        &self.dish.catalogue.stepper,
                        control,
                    )?;
                    self.lifespans.add(number, ash.time as u64, true);
                }
                None => count_unsettled(&mut census, number),
            }
        }
        control.spend(census.soups() * CENSUS_WORK, Int::default)?;
        Ok(census)
    }

    pub(super) fn measure_if_due(&mut self, control: &mut Control) -> Result<()> {
        if self.lifespans.is_full() {
            self.lifespans.measure(1, self.options, control)
        } else {
            Ok(())
        }
    }

    /// Counts the soups that fall asleep in the tray, and gives the others.
    fn run_tray(
        &mut self,
        soups: Range<u64>,
        census: &mut Census,
        control: &mut Control,
    ) -> Result<Vec<u64>> {
        self.turns_without_tray = self.turns_without_tray.saturating_sub(1);
        let Some((tray, sieve)) = self.tray.as_mut().filter(|_| self.turns_without_tray == 0)
        else {
            return Ok(soups.collect());
        };
        let Search { symmetry, seed, .. } = self.search;
        let plots = tray.run(soups.clone().map(|number| symmetry.soup(seed, number)), control)?;
        let catalogue = &mut self.dish.catalogue;
        let mut others = Vec::new();
        for (number, plot) in soups.zip(plots) {
            let Some(time) = plot.asleep_by else {
                others.push(number);
                continue;
            };
            if !(plot.has_two_phases && sieve.count(&plot.phases, &catalogue.stepper, number)) {
                let blocks = plot.phases[0]
                    .iter()
                    .map(|(corner, cells)| (*corner, std::slice::from_ref(cells)));
                let cells = blocks.flat_map(|(corner, planes)| cells_in_block(corner, planes));
                let Some(ash) = prove(catalogue, cells.collect(), time, SLEEPING_PERIOD, control)?
                else {
                    count_unsettled(census, number);
                    continue;
                };
                count(census, number, &ash.objects, &catalogue.stepper, control)?;
            }
            count(census, number, &plot.gliders, &catalogue.stepper, control)?;
            self.lifespans.add(number, time, false);
        }
        sieve.drain(|code, count, soup| census.add_objects(code, count, soup));
        if 2 * others.len() > plots.len() {
            self.turns_without_tray = TURNS_BETWEEN_FAILED_TRAYS;
        }
        Ok(others)
    }
}

fn count(
    census: &mut Census,
    soup: u64,
    objects: &[Placed],
    stepper: &Stepper,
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
    census.name_unsettled(soup);
}
