//! One thread's share of a search.
//!
//! An exact lifespan takes a second run, which few soups are worth. So a soup is only noted as a
//! *candidate*, with a bound on its lifespan, and candidates are measured, highest bound first,
//! until none can rank among the longest-lived.

use super::dish::{Dish, Ending};
use super::sieve::Sieve;
use super::{Census, Search};
use crate::analysis::fate::settling_point;
use crate::analysis::run::Snapshot;
use crate::rule::Family;
use crate::{Control, Document, Options, Result, Topology, parallel};
use std::cmp::Reverse;

const MAX_CANDIDATES: usize = 1 << 15;
/// Roughly the nanoseconds that making a soup and counting its ash take.
const CENSUS_WORK: u64 = 5_000;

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
        earlier.longest_lived().for_each(|(soup, lifespan)| census.add_lifespan(soup, lifespan));
        Self { census, candidates: Vec::new() }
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
    sieve: Option<Sieve>,
    findings: Findings,
}

impl<'a> Worker<'a> {
    pub(super) fn new(earlier: &'a Census, options: &'a Options) -> Result<Self> {
        let search = &earlier.search;
        let dish = Dish::new(&search.rule, search.limits, options)?;
        let sieve =
            matches!(search.rule.family(), Family::Window { states: 2, .. }).then(Sieve::new);
        Ok(Self { search, options, dish, sieve, findings: Findings::new(earlier) })
    }

    /// Counts one soup, and gives the work that it took.
    pub(super) fn run(&mut self, soup: u64) -> Result<u64> {
        let control = &mut Control::new();
        let ending = self.dish.run(&self.search.symmetry.soup(&self.search.seed, soup), control)?;
        let has_settled = self.count(ending, soup, control)?;
        let Findings { census, candidates } = &mut self.findings;
        if has_settled {
            for glider in &self.dish.escapes.gliders {
                let codes = glider.object.parts(&self.dish.catalogue.stepper);
                codes.iter().for_each(|code| census.add_objects(code, 1, soup));
            }
            let rank = (Reverse(self.dish.field.generation()), soup);
            candidates.extend((rank < census.last_rank()).then_some(rank));
        } else {
            census.unsettled_count += 1;
            census.name_unsettled(soup);
        }
        if candidates.len() >= MAX_CANDIDATES {
            self.findings.rank_candidates(1, self.options)?;
        }
        if self.sieve.as_ref().is_some_and(Sieve::is_full) {
            self.drain_sieve();
        }
        Ok(control.work_done() + CENSUS_WORK)
    }

    pub(super) fn finish(mut self) -> Findings {
        self.drain_sieve();
        self.findings
    }

    /// Counts the objects in the field, and says whether it has settled.
    fn count(&mut self, ending: Ending, soup: u64, control: &mut Control) -> Result<bool> {
        if let (Ending::Asleep, Some(sieve)) = (&ending, &mut self.sieve)
            && sieve.count(&mut self.dish.field, &self.dish.catalogue.stepper, soup)?
        {
            return Ok(true);
        }
        let ash = self.dish.ash(ending, control)?;
        for (code, count) in ash.iter().flat_map(|ash| ash.census(&self.dish.catalogue.stepper)) {
            self.findings.census.add_objects(code, count, soup);
        }
        Ok(ash.is_some())
    }

    fn drain_sieve(&mut self) {
        if let Some(sieve) = &mut self.sieve {
            sieve.drain(|code, count, soup| self.findings.census.add_objects(code, count, soup));
        }
    }
}

/// `None` if the soup does not settle.
fn lifespan(search: &Search, soup: u64, options: &Options) -> Result<Option<u64>> {
    let control = &mut Control::new();
    let mut dish = Dish::new(&search.rule, search.limits, options)?;
    let ending = dish.run(&search.symmetry.soup(&search.seed, soup), control)?;
    let Some(mut ash) = dish.ash(ending, control)? else {
        return Ok(None);
    };
    ash.objects.append(&mut dish.escapes.gliders);
    let document = Document::new(search.soup(soup)?, search.rule.clone(), Topology::PLANE)?;
    let first = Snapshot::first(document, options);
    Ok(Some(settling_point(&first, &ash, &dish.catalogue, control)?.time()))
}
