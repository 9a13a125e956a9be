//! A stretch of a search, on all its threads, that ends in an exact census however it is stopped.
//!
//! Threads take short ranges of soups, the *turns*, from one counter. A cancel lets each finish its
//! turn if that is soon. Where one cannot, the census ends just before that turn. The lifespans are
//! measured last, and if a cancel leaves too little time for that, the whole round is given up.

use super::lifespans::Lifespans;
use super::worker::Worker;
use super::{Census, tray};
use crate::parallel::{WorkQueue, lock};
use crate::{Control, ErrorKind, Int, Options, Result};
use std::ops::Range;
use std::sync::Mutex;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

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
    soups: WorkQueue<Range<u64>>,
    /// The round goes on until every thread has done this much, so that none waits long for one
    /// that has a slow soup.
    work: u64,
    threads_past_work: AtomicUsize,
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
    pub(super) fn new(earlier: &'a Census, first_soup: u64, soups: Range<u64>, work: u64) -> Self {
        let censuses = vec![no_soups(earlier, soups.start)];
        Self {
            earlier,
            first_soup,
            soups: WorkQueue::new(soups),
            work,
            threads_past_work: AtomicUsize::new(0),
            finished: Mutex::new(Finished { censuses, lifespans: Lifespans::new(earlier) }),
        }
    }

    /// The census of the first soups. Only a cancel can leave it with none, and that is no error.
    pub(super) fn run(
        self,
        threads: usize,
        options: &Options,
        control: &mut Control,
    ) -> Result<Census> {
        has_finished(control.without_pause(self.reached(), 0, |control| {
            self.soups.run(threads, control, &|threads, control| {
                let mut worker = Worker::new(self.earlier, options)?;
                let outcome = self.take_turns(&mut worker, threads, control);
                lock(&self.finished).lifespans.absorb(worker.lifespans);
                outcome
            })
        }))?;

        let Finished { censuses, lifespans } = &mut *lock(&self.finished);
        let mut census = censuses.swap_remove(0);
        let dropped = census.next_soup()..self.soups.rest().start;
        let is_exact = lifespans.forget(dropped)
            && control.without_pause(self.reached(), LIFESPANS_GRACE_WORK, |control| {
                has_finished(lifespans.measure(threads, options, control))
            })?;
        census.absorb(&lifespans.census);
        Ok(if is_exact { census } else { no_soups(self.earlier, census.first_soup()) })
    }

    fn reached(&self) -> Int {
        (self.soups.rest().start - self.first_soup).into()
    }

    fn take_turns(&self, worker: &mut Worker, threads: usize, control: &mut Control) -> Result<()> {
        let (mut count, work_before, mut has_work_left) = (1, control.work_done(), true);
        while let Some(soups) = self.soups.take(|rest| take_front(rest, count)) {
            let turn_start = control.work_done();
            control.without_pause(self.reached(), TURN_GRACE_WORK, |control| {
                let census = worker.run(soups, control)?;
                lock(&self.finished).add(census);
                let work = (control.work_done() - turn_start).max(1);
                count = (count * WORK_PER_TURN / work).clamp(1, MAX_SOUPS_PER_TURN.min(2 * count));
                worker.measure_if_due(control)
            })?;
            let is_due = has_work_left && control.work_done() - work_before > self.work;
            has_work_left &= !is_due;
            let is_last = is_due && self.threads_past_work.fetch_add(1, Relaxed) + 1 == threads;
            if is_last || control.is_cancelled() {
                break;
            }
        }
        Ok(())
    }
}

fn take_front(soups: &mut Range<u64>, count: u64) -> Option<Range<u64>> {
    let front = soups.start..soups.start.saturating_add(count).min(soups.end);
    soups.start = front.end;
    (!front.is_empty()).then_some(front)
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
