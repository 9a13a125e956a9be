//! A stretch of a search, on all its threads, that ends in an exact census however it is stopped.
//!
//! Threads take short ranges of soups, the *turns*, from one counter. A cancel lets each finish its
//! turn if that is soon. Where one cannot, the census ends just before that turn. The lifespans are
//! measured last, and if a cancel leaves too little time for that, the whole round is given up.

use super::lifespans::Lifespans;
use super::worker::Worker;
use super::{Census, tray};
use crate::{CancelFlag, Control, ErrorKind, Int, Options, Result, parallel};
use std::ops::Range;
use std::sync::atomic::{AtomicBool, AtomicU64, AtomicUsize, Ordering::Relaxed};
use std::sync::{Mutex, MutexGuard, PoisonError};

/// A thread takes about this much work at a time, and never more than this many soups.
const WORK_PER_TURN: u64 = 4_000_000;
const MAX_SOUPS_PER_TURN: u64 = tray::MAX_PLOTS as u64;

/// After a cancel, the work allowed for a turn under way, and then for the lifespans.
const TURN_GRACE_WORK: u64 = 30_000_000;
const LIFESPANS_GRACE_WORK: u64 = 200_000_000;

pub(super) struct Round<'a> {
    /// It has the lifespans to beat.
    earlier: &'a Census,
    /// The soup from which progress is counted.
    first_soup: u64,
    soups: Range<u64>,
    next: AtomicU64,
    /// The round goes on until every thread has done this much, so that none waits long for one
    /// that has a slow soup.
    work: u64,
    threads: usize,
    threads_with_work_left: AtomicUsize,
    is_closed: AtomicBool,
    finished: Mutex<Finished>,
}

struct Finished {
    /// Each is of an unbroken run of soups, with a gap before the next. The first starts the round.
    censuses: Vec<Census>,
    lifespans: Lifespans,
}

impl Finished {
    fn add(&mut self, turn: Census) {
        let place = self.censuses.partition_point(|run| run.first_soup() <= turn.first_soup());
        self.censuses.insert(place, turn);
        self.censuses.dedup_by(|later, earlier| {
            let touches = earlier.next_soup() == later.first_soup();
            if touches {
                earlier.absorb(later);
            }
            touches
        });
    }
}

impl<'a> Round<'a> {
    pub(super) fn new(
        earlier: &'a Census,
        first_soup: u64,
        soups: Range<u64>,
        work: u64,
        threads: usize,
    ) -> Self {
        let censuses = vec![no_soups(earlier, soups.start)];
        Self {
            earlier,
            first_soup,
            next: AtomicU64::new(soups.start),
            soups,
            work,
            threads,
            threads_with_work_left: AtomicUsize::new(threads),
            is_closed: AtomicBool::new(false),
            finished: Mutex::new(Finished { censuses, lifespans: Lifespans::new(earlier) }),
        }
    }

    /// The census of the first soups. Only a cancel can leave it with none, and that is no error.
    pub(super) fn run(self, options: &Options, control: &mut Control) -> Result<Census> {
        let serve = |_, control: &mut Control| {
            let outcome = Worker::new(self.earlier, options).and_then(|mut worker| {
                let outcome = self.take_turns(&mut worker, control);
                self.finished().lifespans.absorb(worker.lifespans);
                outcome
            });
            self.is_closed.store(true, Relaxed);
            outcome
        };
        let served = control.without_pause(self.reached(), 0, |control| {
            parallel::together_under(0..self.threads, control, &CancelFlag::new(), serve)
                .unwrap_or_else(|| {
                    self.threads_with_work_left.store(1, Relaxed);
                    Ok(vec![serve(0, control)?])
                })
        });
        has_finished(served)?;

        let Finished { censuses, lifespans } = &mut *self.finished();
        let mut census = censuses.swap_remove(0);
        let is_exact = lifespans.forget(census.next_soup()..self.next.load(Relaxed))
            && control.without_pause(self.reached(), LIFESPANS_GRACE_WORK, |control| {
                has_finished(lifespans.measure(self.threads, options, control))
            })?;
        census.absorb(&lifespans.census);
        Ok(if is_exact { census } else { no_soups(self.earlier, self.soups.start) })
    }

    fn finished(&self) -> MutexGuard<'_, Finished> {
        self.finished.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn reached(&self) -> Int {
        (self.next.load(Relaxed) - self.first_soup).into()
    }

    fn take_turns(&self, worker: &mut Worker, control: &mut Control) -> Result<()> {
        let (mut count, work_before, mut has_work_left) = (1, control.work_done(), true);
        while !self.is_closed.load(Relaxed) {
            let end_from = move |first: u64| first.saturating_add(count).min(self.soups.end);
            let take = |first| (first < self.soups.end).then(|| end_from(first));
            let Ok(first) = self.next.fetch_update(Relaxed, Relaxed, take) else {
                break;
            };
            let turn_start = control.work_done();
            control.without_pause(self.reached(), TURN_GRACE_WORK, |control| {
                let census = worker.run(first..end_from(first), control)?;
                self.finished().add(census);
                let work = (control.work_done() - turn_start).max(1);
                count = (count * WORK_PER_TURN / work).clamp(1, MAX_SOUPS_PER_TURN.min(2 * count));
                worker.measure_if_due(control)
            })?;
            let is_due = has_work_left && control.work_done() - work_before > self.work;
            has_work_left &= !is_due;
            let is_last = is_due && self.threads_with_work_left.fetch_sub(1, Relaxed) == 1;
            if is_last || control.is_cancelled() {
                break;
            }
        }
        Ok(())
    }
}

fn no_soups(earlier: &Census, first_soup: u64) -> Census {
    let mut census = Census::new(&earlier.search);
    census.add_soups(first_soup..first_soup);
    census
}

/// Turns a cancel into `false`.
fn has_finished<T>(outcome: Result<T>) -> Result<bool> {
    match outcome {
        Err(error) if error.kind() == ErrorKind::Cancelled => Ok(false),
        outcome => outcome.map(|_| true),
    }
}
