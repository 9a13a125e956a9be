//! One round of a search, on all its threads. It gives an exact census however it is stopped.
//!
//! Threads take short ranges of soups, the *chunks*, from one queue. After a cancel each thread
//! gets a little more work to finish its chunk. The census ends just before the first chunk that
//! stays unfinished. Lifespans are measured last, and if a cancel leaves too little time for that,
//! the whole round is discarded.

use super::Census;
use super::lifespans::Lifespans;
use super::worker::Workers;
use crate::parallel::{WorkQueue, lock};
use crate::{Control, ErrorKind, Int, Result};
use std::ops::Range;
use std::sync::Mutex;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

/// A thread takes about this much work at a time, and never more than this many soups.
const WORK_PER_CHUNK: u64 = 4_000_000;
const MAX_SOUPS_PER_CHUNK: u64 = 1024;

/// After a cancel, the work allowed for a chunk under way, and then for the lifespans.
const CHUNK_GRACE_WORK: u64 = 30_000_000;
const LIFESPANS_GRACE_WORK: u64 = 200_000_000;

pub(super) struct Round<'a> {
    /// The census of the earlier rounds. Only lifespans that would rank in it are measured.
    earlier: &'a Census,
    workers: &'a Workers,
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
    /// Each covers consecutive soups, with a gap before the next. The first begins at the start of
    /// the round.
    censuses: Vec<Census>,
    lifespans: Lifespans,
}

impl Finished {
    fn add(&mut self, chunk: Census) {
        let place = self.censuses.partition_point(|run| run.first_soup() <= chunk.first_soup());
        self.censuses.insert(place, chunk);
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
        workers: &'a Workers,
        first_soup: u64,
        soups: Range<u64>,
        work: u64,
    ) -> Self {
        let censuses = vec![Census::covering(&earlier.search, soups.start..soups.start)];
        Self {
            earlier,
            workers,
            first_soup,
            soups: WorkQueue::new(soups),
            work,
            threads_past_work: AtomicUsize::new(0),
            finished: Mutex::new(Finished { censuses, lifespans: Lifespans::new(earlier) }),
        }
    }

    /// The census of an unbroken run of soups from the start of the round. Only a cancel can leave
    /// it empty, and that is not returned as an error.
    pub(super) fn run(self, threads: usize, control: &mut Control) -> Result<Census> {
        has_finished(control.without_pause(self.reached(), 0, |control| {
            self.soups.run(threads, control, &|threads, control| {
                let mut lifespans = Lifespans::new(self.earlier);
                let outcome = self.run_chunks(&mut lifespans, threads, control);
                lock(&self.finished).lifespans.absorb(lifespans);
                outcome
            })
        }))?;

        let Finished { censuses, lifespans } = &mut *lock(&self.finished);
        let mut census = censuses.swap_remove(0);
        let dropped = census.next_soup()..self.soups.rest().start;
        let is_exact = lifespans.forget(dropped)
            && control.without_pause(self.reached(), LIFESPANS_GRACE_WORK, |control| {
                has_finished(lifespans.measure(threads, self.workers, control))
            })?;
        census.absorb(&lifespans.census);
        let start = census.first_soup();
        Ok(if is_exact { census } else { Census::covering(&self.earlier.search, start..start) })
    }

    fn reached(&self) -> Int {
        (self.soups.rest().start - self.first_soup).into()
    }

    fn run_chunks(
        &self,
        lifespans: &mut Lifespans,
        threads: usize,
        control: &mut Control,
    ) -> Result<()> {
        let (mut count, work_before, mut has_work_left) = (1, control.work_done(), true);
        while let Some(soups) = self.soups.take(|rest| take_front(rest, count)) {
            let chunk_start = control.work_done();
            control.without_pause(self.reached(), CHUNK_GRACE_WORK, |control| {
                let census = self.workers.run(soups, lifespans, control)?;
                lock(&self.finished).add(census);
                let work = (control.work_done() - chunk_start).max(1);
                count =
                    (count * WORK_PER_CHUNK / work).clamp(1, MAX_SOUPS_PER_CHUNK.min(2 * count));
                lifespans.measure_if_due(self.workers, control)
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

/// Turns a cancel into `false`.
fn has_finished<T>(outcome: Result<T>) -> Result<bool> {
    match outcome {
        Err(error) if error.kind() == ErrorKind::Cancelled => Ok(false),
        outcome => outcome.map(|_| true),
    }
}
