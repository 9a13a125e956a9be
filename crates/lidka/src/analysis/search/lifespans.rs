//! Finding the longest-lived soups.
//!
//! An exact lifespan takes a second run, which few soups are worth. So a soup is only noted as a
//! *candidate*, with a bound on its lifespan, and candidates are measured, highest bound first,
//! until none can rank among the longest-lived.

use super::Census;
use super::worker::Workers;
use crate::parallel::{WorkQueue, lock};
use crate::{Control, Result};
use std::cmp::Reverse;
use std::ops::Range;
use std::sync::Mutex;

const MAX_CANDIDATES: usize = 1 << 15;
/// Measuring starts once this many likely candidates wait, as a cancel leaves it little time.
const MAX_LIKELY_CANDIDATES: usize = 32;
/// Most bounds are *tight*: each exceeds the lifespan by at most about this.
const TIGHT_SLACK_GENERATIONS: u64 = 180;

pub(super) struct Lifespans {
    /// It holds only the lifespans that have been measured.
    pub(super) census: Census,
    /// Upper bounds on lifespans, and their soups.
    candidates: Vec<(Reverse<u64>, u64)>,
    /// How many of them will probably have to be measured.
    likely_count: usize,
    highest_tight_bound: u64,
}

impl Lifespans {
    /// Starts with the lifespans that `earlier` has, so that no lesser ones are measured.
    pub(super) fn new(earlier: &Census) -> Self {
        let mut census = Census::new(&earlier.search);
        earlier.longest_lived().for_each(|long| census.add_lifespan(long.soup, long.lifespan));
        Self { census, candidates: Vec::new(), likely_count: 0, highest_tight_bound: 0 }
    }

    /// Notes that a soup has settled by generation `bound`, or perhaps long before if `is_loose`.
    pub(super) fn add(&mut self, soup: u64, bound: u64, is_loose: bool) {
        if (Reverse(bound), soup) < self.census.last_rank() {
            self.candidates.push((Reverse(bound), soup));
            if !is_loose {
                self.highest_tight_bound = self.highest_tight_bound.max(bound);
            }
            let is_likely = is_loose || bound + TIGHT_SLACK_GENERATIONS > self.highest_tight_bound;
            self.likely_count += usize::from(is_likely);
        }
    }

    /// Measures on this thread if many candidates wait.
    pub(super) fn measure_if_due(
        &mut self,
        workers: &Workers,
        control: &mut Control,
    ) -> Result<()> {
        let is_due =
            self.candidates.len() >= MAX_CANDIDATES || self.likely_count >= MAX_LIKELY_CANDIDATES;
        if is_due { self.measure(1, workers, control) } else { Ok(()) }
    }

    pub(super) fn absorb(&mut self, other: Self) {
        self.census.absorb(&other.census);
        self.candidates.extend(other.candidates);
    }

    /// Forgets the soups in `dropped`. Returns false if one of them is already among the
    /// longest-lived, since the soup that it displaced is lost.
    pub(super) fn forget(&mut self, dropped: Range<u64>) -> bool {
        self.candidates.retain(|(_, soup)| !dropped.contains(soup));
        self.census.longest_lived().all(|long| !dropped.contains(&long.soup))
    }

    /// Measures the candidates that could rank. After a cancel it can go on where it stopped.
    pub(super) fn measure(
        &mut self,
        threads: usize,
        workers: &Workers,
        control: &mut Control,
    ) -> Result<()> {
        // After a cancel only this thread may work on a little, and waiting for others would use up
        // that allowance.
        let threads = if control.is_cancelled() { 1 } else { threads };
        self.candidates.sort_unstable_by_key(|&rank| Reverse(rank));
        loop {
            let rest = self.candidates.len().saturating_sub(threads);
            let last_rank = self.census.last_rank();
            let count = self.candidates[rest..].iter().filter(|&&rank| rank < last_rank).count();
            if count == 0 {
                break;
            }
            let queue = WorkQueue::new(self.candidates.iter().rev().take(count));
            let measured = Mutex::new(Vec::new());
            queue.run(count, control, &|_, control| {
                while let Some(&(_, soup)) = queue.take(Iterator::next) {
                    let lifespan = workers.lifespan(soup, last_rank.0.0, control)?;
                    lock(&measured).extend(lifespan.map(|lifespan| (soup, lifespan)));
                }
                Ok(())
            })?;
            for &(soup, lifespan) in lock(&measured).iter() {
                self.census.add_lifespan(soup, lifespan);
            }
            self.candidates.truncate(rest);
        }
        (self.candidates, self.likely_count) = (Vec::new(), 0);
        Ok(())
    }
}
