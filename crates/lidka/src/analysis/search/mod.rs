//! Soup search: running numbered random soups and counting what they leave.
//!
//! A [`series`] gives each [`soup`] its cells, from a seed and a [`symmetry`] or from a list of
//! [`patterns`]. A search goes in [`round`]s, in which threads take chunks of soups to a [`worker`].
//! That has each soup [`settle`], and adds its ash to a [`census`]. Last come the [`lifespans`].
//!
//! What a soup adds to a census depends on that soup alone, and adding is commutative, so neither
//! threads nor the order of merging can change a result.

mod census;
mod json;
#[cfg(all(feature = "internal", not(target_family = "wasm")))]
pub(crate) mod keeper;
mod lifespans;
mod patterns;
mod print;
#[cfg(feature = "internal")]
pub(crate) mod request;
mod round;
mod series;
mod settle;
mod soup;
mod symmetry;
mod worker;

pub use census::{Census, LongLived};
pub use series::Search;
pub use symmetry::Symmetry;

use crate::{Control, Error, ErrorKind, Options, Result};
use round::Round;
use std::ops::Range;
use worker::Workers;

/// The least and most work of one thread in a round. The first results come soon. Then rounds get
/// longer, since threads wait for each other at the end of one.
const ROUND_WORK: Range<u64> = 100_000_000..2_000_000_000;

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
    let mut found = census.clone();
    let outcome = search_in_rounds(&mut found, soups, options, control, &mut |_| Ok(()));
    let is_stop = |error: &Error| matches!(error.kind(), ErrorKind::Cancelled | ErrorKind::Paused);
    if outcome.as_ref().err().is_none_or(is_stop) {
        *census = found;
    }
    outcome
}

/// The same, with a call of `after_round` every second or two. After any error the census holds the
/// rounds that have ended.
///
/// # Errors
/// As for [`search`], or if `after_round` fails.
pub fn search_in_rounds(
    census: &mut Census,
    soups: Range<u64>,
    options: &Options,
    control: &mut Control,
    after_round: &mut dyn FnMut(&Census) -> Result<()>,
) -> Result<()> {
    census.check_is_new(&soups)?;
    let threads = options
        .thread_count()
        .min(usize::try_from(soups.end.saturating_sub(soups.start)).unwrap_or(usize::MAX))
        .max(1);
    let share = options.budget().available_bytes() / threads;
    let workers = Workers::new(&census.search, options.clone().threads(1).memory(share as u64));
    let (mut next, work_before) = (soups.start, control.work_done());
    census.add_soups(next..next);
    let mut outcome = Ok(());
    while next < soups.end && outcome.is_ok() {
        let work = (control.work_done() - work_before).clamp(ROUND_WORK.start, ROUND_WORK.end);
        let round = Round::new(
            census,
            &workers,
            soups.start,
            next..soups.end,
            work.min(control.work_left()),
        );
        let part = round.run(threads, control)?;
        census.absorb(&part);
        next = part.next_soup();
        after_round(census)?;
        outcome = control.spend(1, || (next - soups.start).into());
    }
    if next < soups.end { outcome } else { Ok(()) }
}
