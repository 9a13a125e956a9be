//! Soup search: running numbered random soups and counting what they leave.
//!
//! A search goes in rounds (`round`), in which each thread (`worker`) takes chunks of soups. A soup
//! (`soup`) starts in a `small_box`, and moves on to tiles, where `escaped_gliders` are removed.
//! Under a two-state 3×3 rule it runs in a `soup_batch` and is counted by the `fast_census`.
//! Otherwise, or if it is slow to settle, it runs as a `single_soup`. Last come the `lifespans`.
//!
//! What a soup adds to a census depends on that soup alone, and adding is commutative, so neither
//! threads nor the order of merging can change a result.

mod census;
mod escaped_gliders;
mod fast_census;
mod lifespans;
#[cfg(feature = "internal")]
mod message;
mod print;
mod round;
mod single_soup;
mod small_box;
mod soup;
mod soup_batch;
mod worker;

pub use census::{Census, LongLived};
#[cfg(feature = "internal")]
pub use message::{decode_census, encode_census};
pub use soup::Symmetry;

use super::Limits;
use crate::{Control, Error, Options, Pattern, Result, Rule, Topology};
use round::Round;
use std::ops::Range;

/// The least and most work of one thread in a round. Each round builds its caches again, so rounds
/// get longer as the search goes on.
const ROUND_WORK: Range<u64> = 1_000_000_000..20_000_000_000;
/// Within those bounds, a round takes the work done so far divided by this.
const ROUNDS_PER_DOUBLING: u64 = 4;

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
    /// If the rule cannot run on the unbounded plane, or its cells are triangles.
    pub fn new(rule: Rule, seed: &str, symmetry: Symmetry) -> Result<Self> {
        rule.check_grid(&Topology::PLANE)?;
        if rule.is_triangular() {
            let message =
                format!("{rule} cannot be searched: objects of triangles have no apgcode");
            return Err(Error::unsupported(message));
        }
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
    let (mut found, mut next, work_before) = (census.clone(), soups.start, control.work_done());
    found.add_soups(next..next);
    let mut outcome = Ok(());
    while next < soups.end && outcome.is_ok() {
        let share = (control.work_done() - work_before) / ROUNDS_PER_DOUBLING;
        let work = share.clamp(ROUND_WORK.start, ROUND_WORK.end).min(control.work_left());
        let round = Round::new(&found, soups.start, next..soups.end, work);
        let part = round.run(threads, &options, control)?;
        found.merge(&part)?;
        next = part.next_soup();
        outcome = control.spend(1, || (next - soups.start).into());
    }
    *census = found;
    if next < soups.end { outcome } else { Ok(()) }
}
