//! One thread's share of a search.
//!
//! An exact lifespan takes a second run, which few soups are worth. So a soup is only noted as a
//! *candidate*, with a bound on its lifespan, and candidates are measured, highest bound first,
//! until none can rank among the longest-lived.

use super::dish::{Dish, SLEEPING_PERIOD, prove};
use super::sieve::Sieve;
use super::tray::{self, Tray};
use super::{Census, Search};
use crate::analysis::ash::{Ash, Placed};
use crate::analysis::cells::cells_in_block;
use crate::analysis::fate::settling_point;
use crate::analysis::run::Snapshot;
use crate::analysis::stepper::Stepper;
use crate::rule::Family;
use crate::{Control, Document, EngineKind, Int, Options, Result, Topology, parallel};
use std::cmp::Reverse;
use std::ops::Range;

const MAX_CANDIDATES: usize = 1 << 15;
/// Roughly the nanoseconds that making a soup and counting its ash take.
const CENSUS_WORK: u64 = 5_000;
/// A tray is time lost on a rule whose soups seldom sleep.
const TURNS_BETWEEN_FAILED_TRAYS: u32 = 8;

pub(super) struct Findings {
    /// It covers no range of soups yet.
    pub(super) census: Census,
    /// Bounds on lifespans, and their soups.
    candidates: Vec<(Reverse<u64>, u64)>,
}

impl Findings {
    /// Starts with the lifespans that `earlier` has, so that no lesser ones are measured.
    pub(super) fn new(earlier: &Census) -> Self {
        let mut census = Census::new(&earlier.search);
        earlier.longest_lived().for_each(|long| census.add_lifespan(long.soup, long.lifespan));
        Self { census, candidates: Vec::new() }
    }

    /// Notes a soup's ash, or that it has not settled.
    fn add(&mut self, soup: u64, ash: Option<Ash>, stepper: &Stepper) {
        if let Some(ash) = ash {
            self.add_objects(soup, &ash.objects, stepper);
            let rank = (Reverse(ash.time as u64), soup);
            self.candidates.extend((rank < self.census.last_rank()).then_some(rank));
        } else {
            self.census.unsettled_count += 1;
            self.census.name_unsettled(soup);
        }
    }

    fn add_objects(&mut self, soup: u64, objects: &[Placed], stepper: &Stepper) {
        for code in objects.iter().flat_map(|placed| placed.object.parts(stepper)) {
            self.census.add_objects(code, 1, soup);
        }
    }

    pub(super) fn absorb(&mut self, other: Self) {
        self.census.absorb(&other.census);
        self.candidates.extend(other.candidates);
    }

    pub(super) fn rank_candidates(&mut self, threads: usize, options: &Options) -> Result<()> {
        self.candidates.sort_unstable();
        for batch in self.candidates.chunks(threads) {
            let last_rank = self.census.last_rank();
            let hopefuls = || batch.iter().filter(|&&rank| rank < last_rank).map(|&(_, soup)| soup);
            let measure = |soup| Ok((soup, lifespan(&self.census.search, soup, options)?));
            let lifespans: Vec<Result<_>> = parallel::together(hopefuls(), measure)
                .unwrap_or_else(|| hopefuls().map(measure).collect());
            if lifespans.is_empty() {
                break;
            }
            for measured in lifespans {
                if let (soup, Some(lifespan)) = measured? {
                    self.census.add_lifespan(soup, lifespan);
                }
            }
        }
        self.candidates.clear();
        Ok(())
    }
}

pub(super) struct Worker<'a> {
    search: &'a Search,
    options: &'a Options,
    dish: Dish,
    /// The fast way, for two-state 3×3 rules. It counts each soup just as the dish would.
    tray: Option<(Tray, Sieve)>,
    turns_without_tray: u32,
    findings: Findings,
}

impl<'a> Worker<'a> {
    pub(super) fn new(earlier: &'a Census, options: &'a Options) -> Result<Self> {
        let search = &earlier.search;
        let dish = Dish::new(&search.rule, search.limits, options)?;
        let has_tray = matches!(search.rule.family(), Family::Window { states: 2, .. })
            && options.budget().available_bytes() >= 2 * tray::MEMORY_BYTES;
        let tray = has_tray
            .then(|| Tray::new(&dish.catalogue.stepper, search.limits, options))
            .transpose()?;
        let tray = tray.map(|tray| (tray, Sieve::new()));
        Ok(Self {
            search,
            options,
            dish,
            tray,
            turns_without_tray: 0,
            findings: Findings::new(earlier),
        })
    }

    /// Counts at most [`tray::MAX_PLOTS`] soups, and gives the work that they took.
    pub(super) fn run(&mut self, soups: Range<u64>) -> Result<u64> {
        let control = &mut Control::new();
        let count = soups.end - soups.start;
        for number in self.run_tray(soups, control)? {
            let ash =
                self.dish.run(&self.search.symmetry.soup(&self.search.seed, number), control)?;
            self.findings.add(number, ash, &self.dish.catalogue.stepper);
        }
        if self.findings.candidates.len() >= MAX_CANDIDATES {
            self.findings.rank_candidates(1, self.options)?;
        }
        if self.tray.as_ref().is_some_and(|(_, sieve)| sieve.is_full()) {
            self.drain_sieve();
        }
        Ok(control.work_done() + count * CENSUS_WORK)
    }

    pub(super) fn finish(mut self) -> Findings {
        self.drain_sieve();
        self.findings
    }

    /// Counts the soups that fall asleep in the tray, and gives the others.
    fn run_tray(&mut self, soups: Range<u64>, control: &mut Control) -> Result<Vec<u64>> {
        self.turns_without_tray = self.turns_without_tray.saturating_sub(1);
        let Some((tray, sieve)) = self.tray.as_mut().filter(|_| self.turns_without_tray == 0)
        else {
            return Ok(soups.collect());
        };
        let Search { symmetry, seed, .. } = self.search;
        let (plots, work) = tray.run(soups.clone().map(|number| symmetry.soup(seed, number)))?;
        control.spend(work, || Int::ZERO)?;
        let catalogue = &mut self.dish.catalogue;
        let mut others = Vec::new();
        for (number, plot) in soups.zip(plots) {
            let Some(time) = plot.asleep_by else {
                others.push(number);
                continue;
            };
            let ash =
                if plot.has_two_phases && sieve.count(&plot.phases, &catalogue.stepper, number) {
                    Some(Ash { objects: Vec::new(), time: time as i64 })
                } else {
                    let blocks = plot.phases[0]
                        .iter()
                        .map(|(corner, cells)| (*corner, std::slice::from_ref(cells)));
                    let cells = blocks.flat_map(|(corner, planes)| cells_in_block(corner, planes));
                    prove(catalogue, cells.collect(), time, SLEEPING_PERIOD, control)?
                };
            if ash.is_some() {
                self.findings.add_objects(number, &plot.gliders, &catalogue.stepper);
            }
            self.findings.add(number, ash, &catalogue.stepper);
        }
        if 2 * others.len() > plots.len() {
            self.turns_without_tray = TURNS_BETWEEN_FAILED_TRAYS;
        }
        Ok(others)
    }

    fn drain_sieve(&mut self) {
        if let Some((_, sieve)) = &mut self.tray {
            sieve.drain(|code, count, soup| self.findings.census.add_objects(code, count, soup));
        }
    }
}

/// `None` if the soup does not settle.
fn lifespan(search: &Search, soup: u64, options: &Options) -> Result<Option<u64>> {
    let control = &mut Control::new();
    let mut dish = Dish::new(&search.rule, search.limits, options)?;
    let Some(ash) = dish.run(&search.symmetry.soup(&search.seed, soup), control)? else {
        return Ok(None);
    };
    let document = Document::new(search.soup(soup)?, search.rule.clone(), Topology::PLANE)?;
    // The run is short and chaotic, so trying other engines would only cost time.
    let first = Snapshot::first(document, &options.clone().engine(EngineKind::Tiles));
    Ok(Some(settling_point(&first, &ash, &dish.catalogue, control)?.time()))
}
