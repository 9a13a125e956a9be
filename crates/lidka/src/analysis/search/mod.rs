//! Soup search: running numbered random soups and counting what they leave.
//!
//! What a soup adds to a census depends on that soup alone, and adding is commutative, so neither
//! threads nor the order of merging can change a result. Threads take short ranges of soups from
//! one counter and finish each that they take, so the soups done are always one unbroken range.

mod census;
mod dish;
mod escape;
mod nursery;
mod print;
mod sieve;
mod soup;
#[cfg(feature = "internal")]
mod text;
mod tray;
mod worker;

pub use census::{Census, LongLived};
pub use soup::Symmetry;
#[cfg(feature = "internal")]
pub use text::{census_from_text, census_to_text};

use super::Limits;
use crate::{Control, Error, Int, Options, Pattern, Result, Rule, Topology, parallel};
use std::ops::Range;
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering::Relaxed};
use worker::{Findings, Worker};

/// A thread takes about this much work at a time, and never more than this many soups.
const WORK_PER_TURN: u64 = 4_000_000;
const MAX_SOUPS_PER_TURN: u64 = tray::MAX_PLOTS as u64;

/// An endless, numbered series of soups under one rule.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Search {
    rule: Rule,
    seed: String,
    symmetry: Symmetry,
    limits: Limits,
}

impl Search {
    /// The soups that apgsearch makes from this seed, with [`Limits::for_soups`].
    ///
    /// # Errors
    /// If the rule cannot run on the unbounded plane.
    pub fn new(rule: Rule, seed: &str, symmetry: Symmetry) -> Result<Self> {
        rule.check_grid(&Topology::PLANE)?;
        Ok(Self { rule, seed: seed.to_owned(), symmetry, limits: Limits::for_soups() })
    }

    /// Counts a soup as unsettled once it passes these limits.
    #[must_use]
    pub fn limits(mut self, limits: Limits) -> Self {
        self.limits = limits;
        self
    }

    /// The soup with this number.
    ///
    /// # Errors
    /// If memory runs out.
    pub fn soup(&self, number: u64) -> Result<Pattern> {
        let rows = (soup::CORNER..).zip(self.symmetry.soup(&self.seed, number));
        Pattern::from_cells(rows.flat_map(|(y, row)| {
            (0..32).filter(move |x| row >> x & 1 == 1).map(move |x| (soup::CORNER + x, y, 1))
        }))
    }
}

/// Runs the soups with these numbers, of the search that `census` is for, and adds them to it.
///
/// ```
/// use lidka::analysis::{Census, Search, Symmetry, search};
/// use lidka::{Control, Options, Rule};
///
/// let mut census = Census::new(&Search::new(Rule::default(), "my_seed", Symmetry::default())?);
/// search(&mut census, 0..100, &Options::new(), &mut Control::new())?;
/// assert_eq!((census.soups(), census.next_soup()), (100, 100));
/// println!("{census}");
/// # Ok::<(), lidka::Error>(())
/// ```
///
/// # Errors
/// If `control` stops the call. The census then holds an unbroken run of the first soups, and
/// [`Census::next_soup`] is the one to go on from. After any other error, such as a lack of memory
/// or a soup that the census holds already, it is as it was.
pub fn search(
    census: &mut Census,
    soups: Range<u64>,
    options: &Options,
    control: &mut Control,
) -> Result<()> {
    census.check_is_new(&soups)?;
    let threads = options
        .thread_count()
        .min(usize::try_from(soups.end.saturating_sub(soups.start)).unwrap_or(usize::MAX))
        .max(1);
    let share = options.budget().available_bytes() / threads;
    let options = options.clone().threads(1).memory(share as u64);
    let queue =
        Queue { next: AtomicU64::new(soups.start), soups, is_closed: AtomicBool::new(false) };
    let work = |control: Option<&mut Control>| {
        let outcome = Worker::new(census, &options).and_then(|worker| queue.serve(worker, control));
        queue.is_closed.store(true, Relaxed);
        outcome
    };
    let controls = std::iter::once(Some(&mut *control)).chain((1..threads).map(|_| None));
    let outcomes = parallel::together(controls, work).unwrap_or_else(|| vec![work(Some(control))]);

    let mut all = Findings::new(census);
    let mut interruption = None;
    for outcome in outcomes {
        let (findings, stopped_by) = outcome?;
        all.absorb(findings);
        interruption = interruption.or(stopped_by);
    }
    all.rank_candidates(threads, &options)?;
    let done = queue.soups.start..queue.next.into_inner();
    let is_finished = done.end >= queue.soups.end;
    all.census.add_soups(done);
    census.merge(&all.census)?;
    interruption.filter(|_| !is_finished).map_or(Ok(()), Err)
}

struct Queue {
    soups: Range<u64>,
    next: AtomicU64,
    is_closed: AtomicBool,
}

impl Queue {
    /// Runs soups until none are left. Also gives the error with which `control` stopped it.
    fn serve(
        &self,
        mut worker: Worker,
        mut control: Option<&mut Control>,
    ) -> Result<(Findings, Option<Error>)> {
        let mut count = 1;
        while !self.is_closed.load(Relaxed) {
            let end_from = |first: u64| first.saturating_add(count).min(self.soups.end);
            let take = |first| (first < self.soups.end).then(|| end_from(first));
            let Ok(first) = self.next.fetch_update(Relaxed, Relaxed, take) else {
                break;
            };
            let work = worker.run(first..end_from(first))?;
            count =
                (count * WORK_PER_TURN / work.max(1)).clamp(1, MAX_SOUPS_PER_TURN.min(2 * count));
            let reached = || Int::from(self.next.load(Relaxed) - self.soups.start);
            if let Some(Err(error)) = control.as_mut().map(|control| control.spend(work, reached)) {
                return Ok((worker.finish(), Some(error)));
            }
        }
        Ok((worker.finish(), None))
    }
}
